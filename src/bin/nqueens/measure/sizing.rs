//! Choosing a board for `scaling`: large enough to keep the most threads busy, and small enough for the fewest.

use super::rounds::Rounds;

/// The rounds that give a median, and the most that are worth making.
const FEW_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 25;

/// With fewer seconds of work for each thread, starting the threads and planning are much of the time.
const ENOUGH_FOR_A_THREAD: f64 = 0.05;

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
    /// For each thread count, the CPUs that it can use.
    pub cpus: Vec<usize>,
    pub seconds: f64,
    /// `None` leaves their number open.
    pub rounds: Option<Rounds>,
}

impl Sizing {
    fn round_seconds(&self, cost: Cost) -> f64 {
        self.cpus.iter().map(|&cpus| cost.wall.max(cost.cpu / cpus as f64)).sum()
    }

    /// Whether to go on from one board to the next.
    fn prefers(&self, next: Cost, before: Cost) -> bool {
        let most_cpus = self.cpus.iter().copied().max().unwrap_or(1);
        let round = self.round_seconds(next);
        match self.rounds {
            Some(Rounds { warmup, timed }) => round * (warmup + timed) as f64 <= self.seconds,
            None if before.cpu / (most_cpus as f64) < ENOUGH_FOR_A_THREAD => round <= OVERRUN * self.seconds,
            None => round * FEW_ROUNDS as f64 <= self.seconds,
        }
    }

    /// Counts ever larger boards, up to `largest`, for as long as the next is likely to suit. They are the warm-up.
    pub fn choose<E>(
        &self,
        largest: usize,
        mut count: impl FnMut(usize) -> Result<Cost, E>,
    ) -> Result<(usize, Rounds), E> {
        let mut costs = vec![count(SMALLEST)?];
        for size in SMALLEST + 1..=largest {
            let last = costs[costs.len() - 1];
            if forecast(&costs).is_some_and(|next| !self.prefers(next, last)) {
                break;
            }
            let next = count(size)?;
            if !self.prefers(next, last) {
                break;
            }
            costs.push(next);
        }
        let fitting = (self.seconds / self.round_seconds(costs[costs.len() - 1])).round() as usize;
        let rounds = self.rounds.unwrap_or(Rounds { warmup: 0, timed: fitting.clamp(1, MOST_ROUNDS) });
        Ok((SMALLEST + costs.len() - 1, rounds))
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

    /// The board, the timed rounds and the largest board that was tried, where N = 20 takes one core 4 s.
    fn chosen(most_cpus: usize, rounds: Option<Rounds>) -> (usize, usize, usize) {
        let cpus = (0..=most_cpus.ilog2()).map(|power| 1 << power).collect();
        let mut tried = 0;
        let count = |size: usize| {
            tried = size;
            let cpu = 4.0 * 20f64.powi(size as i32 / 2 - 10) * if size % 2 == 1 { 7.0 } else { 1.0 };
            Ok::<_, ()>(Cost { wall: 0.002 + cpu / most_cpus as f64, cpu })
        };
        let (size, rounds) = Sizing { cpus, seconds: 60.0, rounds }.choose(32, count).unwrap();
        (size, rounds.timed, tried)
    }

    #[test]
    fn the_board_fills_a_minute_and_gives_every_thread_work() {
        assert_eq!([1, 2, 64].map(|cpus| chosen(cpus, None)), [(20, 15, 20), (20, 10, 20), (20, 8, 20)]);
        assert_eq!(chosen(256, None), (21, 1, 21));
        assert_eq!(chosen(2, Some(Rounds { warmup: 1, timed: 20 })), (19, 20, 19));
    }
}
