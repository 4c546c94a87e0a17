//! Predicting a count, and its time, from a random sample of the work.
//!
//! Tasks are drawn in proportion to their expected cost and scaled up by the inverse of that chance,
//! so the estimate is unbiased however wrong the cost model is. The draws step by the golden ratio
//! from a random start, which spreads any number of them evenly over the levels.

use std::sync::Mutex;
use std::time::Duration;

use super::{Counter, Method, Setup};
use crate::Error;
use crate::board::{Board, published};
use crate::gpu::Device;
use crate::run::clock::Stopwatch;
use crate::run::limits::usable_cpus;
use crate::run::{Pass, Probe, Sampler, Sides};

/// Sampling goes on this long, or until it has this many, whichever is sooner.
const USUAL_TIME: Duration = Duration::from_secs(15);
const PLENTY: usize = 3000;

/// With fewer than this many, it goes on, up to the longest time.
const FEW: usize = 48;
const LONGEST_TIME: Duration = Duration::from_secs(900);

/// GPUs are paid for by the minute, so there it is less: up to N = 28, and past it.
const LONGEST_ON_GPUS: [Duration; 2] = [Duration::from_secs(90), Duration::from_secs(450)];

/// The step between draws: the golden ratio, less 1.
const STEP: f64 = 0.618_033_988_749_895;

/// An estimate with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    estimate: f64,
    low: f64,
    high: f64,
}

impl Interval {
    /// The mean of the samples.
    pub fn estimate(self) -> f64 {
        self.estimate
    }

    /// The lower end, or 0.
    pub fn low(self) -> f64 {
        self.low
    }

    /// The upper end.
    pub fn high(self) -> f64 {
        self.high
    }

    /// Treats the samples as independent. They are better spread than that, so it errs wide.
    fn of(samples: &[f64]) -> Self {
        let count = samples.len() as f64;
        let estimate = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - estimate).powi(2)).sum::<f64>() / (count - 1.0);
        // Student's t, by the start of its series in 1 / (degrees of freedom).
        let t = 1.96 + 2.37 / (count - 1.0) + 2.82 / (count - 1.0).powi(2) + 5.56 / (count - 1.0).powi(3);
        let margin = t * (variance / count).sqrt();
        Self { estimate, low: (estimate - margin).max(0.0), high: estimate + margin }
    }
}

/// What a count would come to, and take. [`Counter::estimate`] makes one.
#[derive(Clone, Debug)]
pub struct Estimate {
    published: Option<u128>,
    setup: Setup,
    solutions: Interval,
    seconds: Interval,
    core_hours: Interval,
    sides: Option<Sides>,
    memory: u64,
    tasks: usize,
    samples: usize,
}

impl Estimate {
    /// How it would run.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The number of solutions.
    pub fn solutions(&self) -> Interval {
        self.solutions
    }

    /// The estimated solutions over the published count, if there is one above zero.
    pub fn ratio_to_published(&self) -> Option<f64> {
        let count = self.published?;
        (count > 0).then(|| self.solutions.estimate / count as f64)
    }

    /// The wall time, on a machine that has nothing else to do.
    pub fn seconds(&self) -> Interval {
        self.seconds
    }

    /// The CPU time. On GPUs, it is the most that the host's threads could use meanwhile.
    pub fn core_hours(&self) -> Interval {
        self.core_hours
    }

    /// On GPUs, the wall time for which they would be counting.
    pub fn gpu_seconds(&self) -> Option<f64> {
        self.sides.map(|sides| sides.gpus)
    }

    /// On GPUs, the wall time for which the host would be building lists and copying them. That goes on while they
    /// count, so the longer of the two sets the pace.
    pub fn host_seconds(&self) -> Option<f64> {
        self.sides.map(|sides| sides.host)
    }

    /// A bound on the memory, in bytes.
    pub fn memory(&self) -> u64 {
        self.memory
    }

    /// The tasks of the whole count.
    pub fn tasks(&self) -> usize {
        self.tasks
    }

    /// The pieces that were timed.
    pub fn samples(&self) -> usize {
        self.samples
    }
}

impl Counter {
    /// Predicts the whole count of an empty board from a sample of its work, which the seed chooses.
    /// That takes up to 15 s, or for the largest boards up to 15 minutes; on GPUs, less. If it is cancelled, it uses the
    /// samples so far.
    ///
    /// ```
    /// let estimate = nqueens::Counter::new().estimate(12, 7)?;
    /// assert!((12_000.0..16_000.0).contains(&estimate.solutions().estimate()));
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn estimate(&self, size: usize, seed: u64) -> Result<Estimate, Error> {
        self.estimate_board(&Board::new(size)?, seed)
    }

    /// The same for any board.
    pub fn estimate_board(&self, board: &Board, seed: u64) -> Result<Estimate, Error> {
        if self.method.is_textbook() {
            return Err(Error::Unsupported(format!("{} has no tasks to sample", self.method)));
        }
        let size = board.size();
        let method = Some(self.method_for(board)?).filter(|method| !method.is_textbook()).unwrap_or(Method::Search);
        let began = Stopwatch::start();
        let pool = self.pool()?;
        let passes = Pass::all(self.double_check);
        let work = self.work(board, method, None);
        let plan = self.plan(&work, passes, &pool)?;
        self.prove_kernel(&work, &pool)?;
        let planning = began.cpu_time(1).as_secs_f64();
        let Sampler { needs, probe } = plan.sampler(&pool)?;
        let tasks = plan.tasks();
        let longest_time =
            if self.device == Device::Cpu { LONGEST_TIME } else { LONGEST_ON_GPUS[usize::from(size > 28)] };

        let ends: Vec<f64> =
            tasks.iter().scan(0.0, |sum, task| Some(*sum + task.cost).inspect(|end| *sum = *end)).collect();
        let start = fastrand::Rng::with_seed(seed).f64();
        let samples = Mutex::new(Vec::new());
        let take_sample = |draw: usize| {
            let time = if draw < FEW { longest_time } else { USUAL_TIME };
            let spent = began.elapsed().div_duration_f64(time);
            if spent >= 1.0 && draw >= 2 {
                return Ok(());
            }
            let mut sample = Probe::new(0.0, 0.0);
            if let Some(&total) = ends.last() {
                let point = (start + draw as f64 * STEP).fract() * total;
                let task = ends.partition_point(|&end| end <= point).min(tasks.len() - 1);
                let probe = probe(task, &mut fastrand::Rng::with_seed(seed.wrapping_add(draw as u64 + 1)))?;
                let scale = total / tasks[task].cost;
                let sides = probe.sides.map(|Sides { gpus, host }| Sides { gpus: gpus * scale, host: host * scale });
                sample = Probe { count: probe.count * scale, seconds: probe.seconds * scale, sides };
            }
            let mut samples = samples.lock().expect("no worker panics");
            samples.push(sample);
            let usual = began.elapsed().div_duration_f64(USUAL_TIME);
            let longest = began.elapsed().div_duration_f64(longest_time);
            let taken = |wanted: usize| samples.len() as f64 / wanted as f64;
            self.control.set_progress(usual.min(taken(FEW)).max(longest).max(taken(PLENTY)));
            Ok(())
        };
        let sampled = if self.device == Device::Cpu {
            pool.share(PLENTY, needs.probes, |(): &mut (), draw| take_sample(draw))
        } else {
            // A probe on GPUs needs every worker for its lists, so none of them may be the one that waits for it.
            (0..PLENTY).try_for_each(|draw| pool.halt().check().map_err(Error::from).and_then(|()| take_sample(draw)))
        };
        let samples = samples.into_inner().expect("no worker panics");
        if !matches!(sampled, Err(Error::Cancelled)) || samples.len() < 2 {
            sampled?;
        }

        let interval = |value: &dyn Fn(&Probe) -> f64| Interval::of(&samples.iter().map(value).collect::<Vec<_>>());
        let mean = |side: fn(Sides) -> f64| interval(&|sample| sample.sides.map_or(0.0, side)).estimate;
        let sides = Sides { gpus: mean(|sides| sides.gpus), host: mean(|sides| sides.host) };
        // Threads beyond the CPUs only take turns.
        let cores = if self.device == Device::Cpu { needs.workers } else { pool.threads() }.min(usable_cpus());
        let workers = if self.device == Device::Cpu { cores } else { needs.workers };
        let seconds = |sample: &Probe| planning + sample.seconds / workers as f64;
        Ok(Estimate {
            sides: Some(sides).filter(|_| self.device != Device::Cpu),
            published: published::total(size).filter(|_| !board.is_constrained()).map(|(count, _)| count),
            setup: self.setup_of(&work)?,
            solutions: interval(&|sample| sample.count / passes.len() as f64),
            seconds: interval(&seconds),
            core_hours: interval(&|sample| seconds(sample) * cores as f64 / 3600.0),
            memory: needs.bytes,
            tasks: tasks.len(),
            samples: samples.len(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        // Mean 14, standard error sqrt(2), and t = 2.776 for four degrees of freedom.
        let Interval { estimate, low, high } = Interval::of(&[10.0, 12.0, 14.0, 16.0, 18.0]);
        assert_eq!(estimate, 14.0);
        assert!((high - 17.93).abs() < 0.1 && (low - 10.07).abs() < 0.1, "{low} to {high}");
    }
}
