//! Noticing that something else had the machine.
//!
//! There are two signs. Threads that had work in hand were kept off the CPUs, or other processes ran
//! beside them, sharing their caches and their clock speed.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use nqueens::host::logical_cpus;
use sysinfo::MINIMUM_CPU_UPDATE_INTERVAL;

use super::load::CpuUse;

/// Runs were kept waiting if they got less than this share of their due, and each lacked more than
/// the time that waking threads can take. Windows also counts CPU time in ticks of 15.6 ms.
const FAIR_SHARE: f64 = 0.85;
const SLACK_SECONDS: f64 = if cfg!(windows) { 0.021 } else { 0.005 };

/// Other load is high from half a CPU, and from a tenth of a larger machine.
const HIGH_CPUS: f64 = 0.5;
const HIGH_SHARE: f64 = 0.1;

/// The CPU time that a run got, and the least that a free machine would have given it.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub cpu_seconds: f64,
    due_seconds: f64,
}

impl Usage {
    /// `at_work` is the time that its threads had work in hand. One that a bad schedule leaves idle is due nothing.
    pub fn new(cpu: Duration, at_work: Duration, threads: usize, cpus: usize) -> Self {
        let cpus_each = (cpus as f64 / threads as f64).min(1.0);
        Self { cpu_seconds: cpu.as_secs_f64(), due_seconds: at_work.as_secs_f64() * cpus_each }
    }

    pub fn were_kept_waiting(runs: &[Self]) -> bool {
        let (got, due) = runs.iter().fold((0.0, 0.0), |(got, due), run| (got + run.cpu_seconds, due + run.due_seconds));
        got < FAIR_SHARE * due && due - got > SLACK_SECONDS * runs.len() as f64
    }
}

/// Watches the CPU time of all other processes.
pub struct Neighbours {
    load: CpuUse,
    began: (Instant, ProcessTime),
}

impl Neighbours {
    pub fn watch() -> Self {
        Self { load: CpuUse::watch(), began: (Instant::now(), ProcessTime::now()) }
    }

    /// Whether their load has been high, on average, since the watch began.
    pub fn were_busy(self) -> bool {
        let (wall, own) = self.began;
        // The system counts in ticks, so a shorter watch would say nothing.
        std::thread::sleep((MINIMUM_CPU_UPDATE_INTERVAL.mul_f64(1.1)).saturating_sub(wall.elapsed()));
        let all = self.load.busy_cpus();
        let own = own.elapsed().div_duration_f64(wall.elapsed());
        is_high(all - own, logical_cpus() as f64)
    }
}

fn is_high(others: f64, cpus: f64) -> bool {
    others > HIGH_CPUS.max(HIGH_SHARE * cpus)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_time_that_a_free_machine_would_have_given_is_missed() {
        let millis = Duration::from_millis;
        let waited = |cpu, at_work, threads| {
            Usage::were_kept_waiting(&[Usage::new(millis(cpu), millis(at_work), threads, 4); 5])
        };
        assert!(waited(3000, 4000, 4) && waited(500, 1000, 1) && waited(3000, 8000, 8));
        // A little short; twice as many threads as CPUs; too brief to tell.
        assert!(!waited(3600, 4000, 4) && !waited(4000, 8000, 8) && !waited(1, 4, 4));
    }

    #[test]
    fn other_load_is_judged_by_the_size_of_the_machine() {
        assert_eq!(
            [(0.2, 2.0), (1.0, 2.0), (1.0, 64.0), (8.0, 64.0)].map(|(others, cpus)| is_high(others, cpus)),
            [false, true, false, true]
        );
    }
}
