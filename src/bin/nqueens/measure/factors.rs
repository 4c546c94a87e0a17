//! Parallel efficiency as a product of five factors, after the model of the POP centre of excellence.
//!
//! Take p threads, a wall time T, and for each thread its time with work, w. Then
//!
//! ```text
//! p T  =  cycles / (mean w / greatest w) / (greatest w / T) / (CPU time / sum of w) / clock
//!                     load balance             serial               CPU share
//! ```
//!
//! The efficiency is the baseline's p T over this one. So it is the product of those four, each over the baseline's, and
//! of the baseline's cycles over these. That last is the contention, and it is found as what is left.

use std::time::Duration;

use nqueens::Activity;
use serde::{Deserialize, Serialize};

/// A factor below this is worth naming.
pub const LOW: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    LoadBalance,
    Serial,
    CpuShare,
    Clock,
    Contention,
}

impl Factor {
    pub const ALL: [Self; 5] = [Self::LoadBalance, Self::Serial, Self::CpuShare, Self::Clock, Self::Contention];

    pub const fn words(self) -> &'static str {
        match self {
            Self::LoadBalance => "load balance",
            Self::Serial => "serial",
            Self::CpuShare => "CPU share",
            Self::Clock => "clock",
            Self::Contention => "contention",
        }
    }
}

/// The first three factors as they were measured, before they are set against the baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shares {
    pub load_balance: f64,
    pub serial: f64,
    pub cpu_share: f64,
}

impl Shares {
    /// Those of one run. `None` if it was too short to measure.
    pub fn of_run(threads: &[Activity], wall: Duration) -> Option<Self> {
        let at_work: Vec<f64> = threads.iter().map(|thread| thread.at_work().as_secs_f64()).collect();
        let on_cpu = threads.iter().map(|thread| thread.on_cpu().as_secs_f64()).sum();
        Some(Self::new(&at_work, on_cpu, wall.as_secs_f64())).filter(Self::are_sound)
    }

    fn new(at_work: &[f64], on_cpu: f64, wall: f64) -> Self {
        let sum: f64 = at_work.iter().sum();
        let greatest = at_work.iter().copied().fold(0.0, f64::max);
        Self { load_balance: sum / at_work.len() as f64 / greatest, serial: greatest / wall, cpu_share: on_cpu / sum }
    }

    /// Whether they can be divided by. A coarse count of CPU time can put that share above 1.
    pub fn are_sound(&self) -> bool {
        [self.load_balance, self.serial, self.cpu_share].iter().all(|share| (1e-9..1e3).contains(share))
    }
}

/// The mean clock of some threads' CPUs, by the CPU time of each. `None` if none has timed it.
pub fn mean_clock_mhz(threads: &[Activity]) -> Option<f64> {
    let timed = || threads.iter().filter_map(|thread| Some((thread.clock_mhz()?, thread.on_cpu().as_secs_f64())));
    let cycles: f64 = timed().map(|(mhz, seconds)| mhz * seconds).sum();
    let seconds: f64 = timed().map(|(_, seconds)| seconds).sum();
    (seconds > 0.0).then(|| cycles / seconds)
}

/// Each is 1 at the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Factors {
    load_balance: f64,
    serial: f64,
    cpu_share: f64,
    clock: f64,
    contention: f64,
}

impl Factors {
    /// `clock` is this run's over the baseline's.
    pub fn new(efficiency: f64, own: Shares, baseline: Shares, clock: f64) -> Self {
        let load_balance = own.load_balance / baseline.load_balance;
        let serial = own.serial / baseline.serial;
        let cpu_share = own.cpu_share / baseline.cpu_share;
        let contention = efficiency / (load_balance * serial * cpu_share * clock);
        Self { load_balance, serial, cpu_share, clock, contention }
    }

    pub fn get(&self, factor: Factor) -> f64 {
        match factor {
            Factor::LoadBalance => self.load_balance,
            Factor::Serial => self.serial,
            Factor::CpuShare => self.cpu_share,
            Factor::Clock => self.clock,
            Factor::Contention => self.contention,
        }
    }

    pub fn limited_by(&self) -> Option<Factor> {
        let least = Factor::ALL.into_iter().min_by(|&a, &b| self.get(a).total_cmp(&self.get(b)));
        least.filter(|&least| self.get(least) < LOW)
    }

    /// What the efficiency lacks of 1, divided among the factors below 1. They multiply, so it goes by their logarithms.
    pub fn losses(&self) -> [f64; 5] {
        let factors = Factor::ALL.map(|factor| self.get(factor));
        let loss = (1.0 - factors.iter().product::<f64>()).max(0.0);
        let blame = factors.map(|factor| (-factor.ln()).max(0.0));
        let all_blame = blame.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        blame.map(|own| loss * own / all_blame)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The factors of a run on two threads, of work that takes one thread 8 s.
    fn factors(at_work: [f64; 2], on_cpu: f64, wall: f64, clock: f64) -> Factors {
        Factors::new(8.0 / (2.0 * wall), Shares::new(&at_work, on_cpu, wall), Shares::new(&[8.0], 8.0, 8.0), clock)
    }

    #[test]
    fn each_cause_lowers_its_own_factor_and_no_other() {
        let planted = [
            factors([5.0, 3.0], 8.0, 5.0, 1.0),
            factors([4.0, 4.0], 8.0, 5.0, 1.0),
            factors([5.0, 5.0], 8.0, 5.0, 1.0),
            factors([5.0, 5.0], 10.0, 5.0, 0.8),
            factors([5.0, 5.0], 10.0, 5.0, 1.0),
        ];
        for (cause, found) in Factor::ALL.into_iter().zip(planted) {
            let expected = |factor| if factor == cause { 0.8 } else { 1.0 };
            assert!(
                Factor::ALL.iter().all(|&factor| (found.get(factor) - expected(factor)).abs() < 1e-12),
                "{found:?}"
            );
            assert_eq!(found.limited_by(), Some(cause));
        }
        assert_eq!(factors([4.3, 3.7], 8.0, 4.5, 1.0).limited_by(), None);
    }

    #[test]
    fn the_losses_and_the_efficiency_add_up_to_one() {
        // Load balance and serial are each 0.8, and the clock has risen.
        let losses = factors([5.0, 3.0], 8.0, 6.25, 1.0).losses();
        assert!(
            losses.iter().zip([0.18, 0.18, 0.0, 0.0, 0.0]).all(|(found, expected)| (found - expected).abs() < 1e-12)
        );
        assert_eq!(factors([3.0, 3.0], 6.0, 3.0, 1.1).losses(), [0.0; 5]);
    }
}
