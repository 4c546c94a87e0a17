//! Choosing a board for `scaling`: large enough to keep the most threads busy, and small enough for the fewest.
//!
//! On a large machine no board is both. The board then suits the most threads, and the fewest are left out.

use nqueens::Error;

use super::rounds::Rounds;

/// The rounds that give a median, and the most that are worth making.
const FEW_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 25;

/// With fewer seconds of work for each thread, starting the threads and planning are much of the time.
const ENOUGH_FOR_A_THREAD: f64 = 0.25;

/// To give every thread that much, a single round may overrun the time by this factor.
const OVERRUN: f64 = 1.5;

/// Small enough for any method, and large enough to time.
const SMALLEST: usize = 11;

/// The seconds that one count takes on the most threads.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
}

/// What is to be timed, and for how long.
pub struct Sizing {
    /// For each thread count, in ascending order, the CPUs that it can use.
    pub cpus: Vec<usize>,
    /// Whether the first of them may be left out.
    pub may_skip: bool,
    pub seconds: f64,
    /// `None` leaves their number open.
    pub rounds: Option<Rounds>,
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub size: usize,
    /// How many of the first thread counts are left out.
    pub skipped: usize,
    pub rounds: Rounds,
}

impl Sizing {
    fn round_seconds(&self, cost: Cost, skipped: usize) -> f64 {
        self.cpus[skipped..].iter().map(|&cpus| cost.wall.max(cost.cpu / cpus as f64)).sum()
    }

    /// How many thread counts the next board needs left out, or `None` if the one before suits better.
    fn skipped_for(&self, next: Cost, before: Cost) -> Option<usize> {
        let rounds = self.rounds.map_or(FEW_ROUNDS, |rounds| rounds.warmup + rounds.timed);
        let fits = |skipped: &usize| self.round_seconds(next, *skipped) * rounds as f64 <= self.seconds;
        let is_too_small = before.cpu / (self.cpus[self.cpus.len() - 1] as f64) < ENOUGH_FOR_A_THREAD;
        let fits_once = self.rounds.is_none() && self.round_seconds(next, 0) <= OVERRUN * self.seconds;
        if fits(&0) || is_too_small && fits_once {
            return Some(0);
        }
        // A curve needs two.
        (1..self.cpus.len() - 1).find(fits).filter(|_| is_too_small && self.may_skip)
    }

    /// Counts ever larger boards, up to `largest`, for as long as the next is likely to suit. They are the warm-up.
    pub fn choose(&self, largest: usize, mut count: impl FnMut(usize) -> Result<Cost, Error>) -> Result<Choice, Error> {
        let mut costs = vec![count(SMALLEST)?];
        let mut skipped = 0;
        for size in SMALLEST + 1..=largest {
            let last = costs[costs.len() - 1];
            if forecast(&costs).is_some_and(|next| self.skipped_for(next, last).is_none()) {
                break;
            }
            let next = match count(size) {
                Err(Error::TooLittleMemory { .. } | Error::Unsupported(_)) => break,
                cost => cost?,
            };
            let Some(needed) = self.skipped_for(next, last) else { break };
            skipped = needed;
            costs.push(next);
        }
        let fitting = (self.seconds / self.round_seconds(costs[costs.len() - 1], skipped)).round() as usize;
        let rounds = self.rounds.unwrap_or(Rounds { warmup: 0, timed: fitting.clamp(1, MOST_ROUNDS) });
        Ok(Choice { size: SMALLEST + costs.len() - 1, skipped, rounds })
    }
}

/// The next board's cost. The join's steps to odd and to even boards differ, so it repeats the step before the last.
fn forecast(costs: &[Cost]) -> Option<Cost> {
    /// A coarse clock can make a step seem any size.
    const STEEPEST: f64 = 12.0;
    let [.., first, second, last] = costs else { return None };
    let step = (second.cpu / first.cpu.max(f64::MIN_POSITIVE)).clamp(1.0, STEEPEST);
    Some(Cost { wall: last.wall * step, cpu: last.cpu * step })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::machine::Machine;

    /// The board, the fewest threads, the timed rounds and the largest board that was tried, where N = 20 takes one core 4 s.
    fn chosen(cores: usize, may_skip: bool, rounds: Option<Rounds>) -> [usize; 4] {
        let cpus = Machine { physical_cores: cores, usable_cpus: cores, ..Machine::default() }.thread_counts(&[]);
        let mut tried = 0;
        let count = |size: usize| {
            tried = size;
            let cpu = 4.0 * 20f64.powi(size as i32 / 2 - 10) * if size % 2 == 1 { 7.0 } else { 1.0 };
            Ok(Cost { wall: 0.002 + cpu / cores as f64, cpu })
        };
        let sizing = Sizing { cpus, may_skip, seconds: 60.0, rounds };
        let choice = sizing.choose(32, count).unwrap();
        [choice.size, sizing.cpus[choice.skipped], choice.rounds.timed, tried]
    }

    #[test]
    fn the_board_fills_a_minute_and_gives_every_thread_work() {
        assert_eq!(
            [1, 2, 64].map(|cores| chosen(cores, true, None)),
            [[20, 1, 15, 20], [20, 1, 10, 20], [21, 1, 1, 21]]
        );
        assert_eq!(chosen(2, true, Some(Rounds { warmup: 1, timed: 20 })), [19, 1, 20, 19]);
    }

    #[test]
    fn a_large_machine_starts_from_more_threads_unless_they_were_named() {
        assert_eq!([chosen(192, true, None), chosen(512, true, None)], [[22, 8, 3, 22], [23, 64, 4, 23]]);
        assert_eq!(chosen(192, false, None), [21, 1, 1, 21]);
    }

    #[test]
    fn a_board_that_is_refused_leaves_the_one_before() {
        let count = |size| match size {
            14 => Err(Error::TooLittleMemory { size, needed: 2, budget: 1 }),
            _ => Ok(Cost { wall: 0.001, cpu: 0.001 }),
        };
        let sizing = Sizing { cpus: vec![1, 2], may_skip: true, seconds: 60.0, rounds: None };
        assert_eq!(sizing.choose(32, count).unwrap().size, 13);
    }
}
