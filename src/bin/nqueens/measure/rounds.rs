//! The order of timed runs.
//!
//! Machines drift: they warm up, throttle, and gain neighbours. So each round runs every setting
//! once, and alternate rounds go backwards, which gives each setting the same mean moment.

use std::time::{Duration, Instant};

/// A monotonic clock.
pub trait Clock {
    /// The time since some fixed moment.
    fn now(&self) -> Duration;
}

/// Real elapsed time, never CPU time.
pub struct WallClock(Instant);

impl Default for WallClock {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Clock for WallClock {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }
}

/// How often each setting is run.
#[derive(Clone, Copy, Debug)]
pub struct Rounds {
    /// Rounds whose times are thrown away.
    pub warmup: usize,
    /// Rounds whose times are kept.
    pub timed: usize,
}

impl Rounds {
    /// Times `run` for each setting, and adds the seconds to that setting's `samples`. Only `run`
    /// is on the clock; `after` gets its result and the share of all runs that is done. An error
    /// from either ends the rounds, and the samples so far stay.
    pub fn measure<T, E>(
        self,
        clock: &impl Clock,
        samples: &mut [Vec<f64>],
        mut run: impl FnMut(usize) -> Result<T, E>,
        mut after: impl FnMut(usize, T, f64) -> Result<(), E>,
    ) -> Result<(), E> {
        let settings = samples.len();
        let rounds = self.warmup + self.timed;
        for round in 0..rounds {
            for turn in 0..settings {
                let setting = if round % 2 == 0 { turn } else { settings - 1 - turn };
                let began = clock.now();
                let result = run(setting)?;
                let took = clock.now() - began;
                if round >= self.warmup {
                    // A coarse clock can read zero, and times get divided by.
                    samples[setting].push(took.max(Duration::from_nanos(1)).as_secs_f64());
                }
                after(setting, result, (round * settings + turn + 1) as f64 / (rounds * settings) as f64)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    impl Clock for Cell<u64> {
        fn now(&self) -> Duration {
            Duration::from_secs(self.get())
        }
    }

    /// Each run takes a second longer than the last, and reporting takes 100. Run `failing` fails.
    fn drifting(rounds: Rounds, failing: u64) -> (Vec<Vec<f64>>, Result<(), ()>) {
        let clock = Cell::new(0);
        let mut runs = 0;
        let mut samples = vec![vec![]; 2];
        let run = |_| {
            runs += 1;
            clock.set(clock.get() + runs);
            if runs == failing { Err(()) } else { Ok(()) }
        };
        let report = |_, (), _| {
            clock.set(clock.get() + 100);
            Ok(())
        };
        let ended = rounds.measure(&clock, &mut samples, run, report);
        (samples, ended)
    }

    #[test]
    fn warmup_and_reporting_are_left_out_and_drift_favours_no_setting() {
        let (samples, ended) = drifting(Rounds { warmup: 1, timed: 2 }, 0);
        assert_eq!((samples, ended), (vec![vec![4.0, 5.0], vec![3.0, 6.0]], Ok(())));
    }

    #[test]
    fn an_interruption_keeps_the_finished_runs_only() {
        let (samples, ended) = drifting(Rounds { warmup: 0, timed: 5 }, 4);
        assert_eq!((samples, ended), (vec![vec![1.0], vec![2.0, 3.0]], Err(())));
    }
}
