//! What is worked out from the samples, and when not to trust it.

use nqueens::{Agreement, Board};

use super::busy::Usage;
use super::doubts::{BUSY, DEBUG_BUILD, ONE_RUN, TOO_MANY_THREADS, TOO_SHORT, WIDE_SPREAD};
use super::entry::{Entry, Timing};
use super::machine::Machine;

/// Past this, the machine was not steady.
const STEADY_SPREAD: f64 = 0.10;

/// Below this, starting the threads is much of the time.
const TOO_SHORT_SECONDS: f64 = 0.02;

/// How far a saved figure may be from what its parts give. That lets it be rounded.
const TOLERANCE: f64 = 0.002;

pub(super) fn differs(saved: f64, expected: f64) -> bool {
    (saved / expected - 1.0).abs() > TOLERANCE
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

/// (greatest - least) / median.
pub fn spread(samples: &[f64]) -> f64 {
    let [least, greatest] = [f64::min, f64::max].map(|extreme| samples.iter().copied().fold(samples[0], extreme));
    (greatest - least) / median(samples.iter().copied())
}

/// Where runs were made, and how the machine treated them.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub machine: &'a Machine,
    /// The CPUs that the threads were pinned to, if any.
    pub pins: &'a [usize],
    /// One for each sample.
    pub usage: &'a [Usage],
    pub had_busy_neighbours: bool,
}

impl<'a> Conditions<'a> {
    /// All that a saved file says of them, apart from its doubts.
    pub(super) fn saved(machine: &'a Machine, pins: &'a [usize]) -> Self {
        Self { machine, pins, usage: &[], had_busy_neighbours: false }
    }

    /// The reasons not to trust these samples.
    pub fn doubts(self, samples: &[f64], threads: usize, is_too_short: bool) -> Vec<String> {
        let doubts = [
            (spread(samples) > STEADY_SPREAD, WIDE_SPREAD),
            (samples.len() == 1, ONE_RUN),
            (is_too_short, TOO_SHORT),
            (threads > self.machine.cpus_within(self.pins), TOO_MANY_THREADS),
            (self.machine.debug_build, DEBUG_BUILD),
            (self.had_busy_neighbours || Usage::were_kept_waiting(self.usage), BUSY),
        ];
        doubts.iter().filter(|(applies, _)| *applies).map(|(_, doubt)| (*doubt).to_owned()).collect()
    }
}

/// Adds those doubts that are not there yet.
pub(super) fn add_doubts(doubts: &mut Vec<String>, more: Vec<String>) {
    let new: Vec<String> = more.into_iter().filter(|doubt| !doubts.contains(doubt)).collect();
    doubts.extend(new);
}

impl Timing {
    fn new(samples: Vec<f64>, solutions: u128, threads: usize, conditions: Conditions) -> Self {
        let seconds = median(samples.iter().copied());
        Self {
            minimum: samples.iter().copied().fold(seconds, f64::min),
            spread: spread(&samples),
            solutions_per_second: solutions as f64 / seconds,
            past_physical_cores: threads > conditions.machine.physical_cores,
            doubts: conditions.doubts(&samples, threads, seconds < TOO_SHORT_SECONDS),
            samples,
        }
    }
}

impl Entry {
    /// Makes this the result of these timed runs: `seconds` becomes their median.
    pub fn with_samples(self, samples: Vec<f64>, solutions: u128, conditions: Conditions) -> Self {
        let seconds = median(samples.iter().copied());
        let timing = Timing::new(samples, solutions, self.threads, conditions);
        let cpu_seconds = Some(median(conditions.usage.iter().map(|run| run.cpu_seconds)));
        Self { seconds, cpu_seconds, timing: Some(timing), ..self }
    }

    /// For a result that was read: compares any count with the published one, and gives it.
    pub(super) fn compare_again(&mut self) -> Result<Option<u128>, String> {
        let board = Board::new(self.n).map_err(|error| error.to_string())?;
        let solutions = self.solutions.as_deref().map(str::parse).transpose().map_err(|_| "has no count")?;
        let comparable = solutions.filter(|_| self.constraints.is_none());
        self.published = comparable.map_or(Agreement::Unknown, |solutions| board.compare(solutions));
        Ok(solutions)
    }

    /// For a sound result that was read. It fails if the count is wrong, or the time is not that of the samples.
    pub(super) fn work_out_again(&mut self, machine: &Machine) -> Result<(), String> {
        let solutions = self.compare_again()?.ok_or("has no count")?;
        if self.published == Agreement::Mismatch {
            return Err(format!("has a wrong count for N = {}: {solutions}", self.n));
        }
        let saved = self.timing.take().ok_or("has no samples")?;
        let seconds = median(saved.samples.iter().copied());
        if differs(self.seconds, seconds) {
            return Err(format!("has a median of {} s, but its samples give {seconds} s", self.seconds));
        }
        let mut timing = Timing::new(saved.samples, solutions, self.threads, Conditions::saved(machine, &self.cpus));
        add_doubts(&mut timing.doubts, saved.doubts);
        self.seconds = seconds;
        self.timing = Some(timing);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn timed(threads: usize, samples: &[f64]) -> Entry {
        let machine = Machine { usable_cpus: 8, physical_cores: 4, ..Machine::default() };
        let usage = &[Usage::new(Duration::ZERO, Duration::ZERO, threads, 8)];
        let conditions = Conditions { machine: &machine, pins: &[], usage, had_busy_neighbours: false };
        Entry { threads, ..Entry::default() }.with_samples(samples.to_vec(), 1000, conditions)
    }

    #[test]
    fn median_minimum_spread_and_rate() {
        let odd = timed(1, &[5.0, 2.0, 4.0]);
        let timing = odd.timing.unwrap();
        assert_eq!((odd.seconds, timing.minimum, timing.spread, timing.solutions_per_second), (4.0, 2.0, 0.75, 250.0));
        assert_eq!(timing.samples, [5.0, 2.0, 4.0]);
        assert_eq!(timed(1, &[9.0, 1.0, 2.0, 3.0]).seconds, 2.5);
    }

    #[test]
    fn doubts_are_named() {
        let doubts = |threads, samples| timed(threads, samples).timing.unwrap().doubts;
        assert!(doubts(8, &[1.0, 1.05]).is_empty());
        assert_eq!(doubts(1, &[1.0, 1.2]), ["wide spread"]);
        assert_eq!(doubts(9, &[0.001]), ["one run only", "too short to time", "more threads than CPUs"]);
        assert_eq!([4, 5].map(|threads| timed(threads, &[1.0]).timing.unwrap().past_physical_cores), [false, true]);
    }
}
