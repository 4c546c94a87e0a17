//! Predicting a count, and its time, from a random sample of the work.

use std::time::Duration;

use super::request::Request;
use super::sampling::Sampling;
use super::setup::Setup;
use crate::board::Board;
use crate::error::Error;
use crate::machine::cpus::usable_cpus;
use crate::methods::method::Method;
use crate::run::clock::Stopwatch;
use crate::run::sampler::{Probe, Sides};
use crate::run::task::Pass;

/// With few samples, sampling goes on for up to this long. On a slow core N = 30 needs most of it, for its trees.
const LONGEST_TIME: Duration = Duration::from_secs(3600);

/// GPUs are paid for by the minute, so there it is less: up to N = 28, and past it.
const LONGEST_ON_GPUS: [Duration; 2] = [Duration::from_secs(90), Duration::from_secs(450)];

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

    /// Treats the clusters of samples as independent. They are better spread than that, so it errs wide.
    fn of(clusters: &[Vec<f64>]) -> Self {
        let count = clusters.iter().map(Vec::len).sum::<usize>() as f64;
        let estimate = clusters.iter().flatten().sum::<f64>() / count;
        let deviation = |cluster: &Vec<f64>| cluster.iter().map(|sample| sample - estimate).sum::<f64>();
        let squares: f64 = clusters.iter().map(|cluster| deviation(cluster).powi(2)).sum();
        let freedom = clusters.len() as f64 - 1.0;
        // Student's t, by the start of its series in 1 / (degrees of freedom).
        let t = 1.96 + 2.37 / freedom + 2.82 / freedom.powi(2) + 5.56 / freedom.powi(3);
        let margin = t * (squares * clusters.len() as f64 / freedom).sqrt() / count;
        Self { estimate, low: (estimate - margin).max(0.0), high: estimate + margin }
    }
}

/// What a count would come to, and take. [`Counter::estimate`](crate::Counter::estimate) makes one.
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

    pub(crate) fn new(request: &Request, board: &Board, seed: u64) -> Result<Self, Error> {
        if request.method.is_textbook() {
            return Err(Error::Unsupported(format!("{} has no tasks to sample", request.method)));
        }
        let engine = &request.engine;
        let method = Some(request.method_for(board)?).filter(|method| !method.is_textbook()).unwrap_or(Method::Search);
        let began = Stopwatch::start();
        let pool = engine.pool()?;
        let passes = Pass::all(request.double_check);
        let work = request.work(board, method, None);
        let plan = engine.plan(&work, passes, &pool)?;
        engine.prove_kernel(&work, &pool)?;
        let planning = began.cpu_time(1).as_secs_f64();

        let sampler = plan.sampler(&pool)?;
        let needs = sampler.needs;
        let on_gpu = engine.is_on_gpu();
        let longest_time = if on_gpu { LONGEST_ON_GPUS[usize::from(board.size() > 28)] } else { LONGEST_TIME };
        let clusters = Sampling::new(plan.tasks(), sampler, seed, began, longest_time).take_all(&pool, on_gpu)?;

        let interval = |value: &dyn Fn(&Probe) -> f64| {
            Interval::of(&Vec::from_iter(clusters.iter().map(|cluster| cluster.iter().map(value).collect())))
        };
        let mean = |side: fn(Sides) -> f64| interval(&|sample| sample.sides.map_or(0.0, side)).estimate;
        // Threads beyond the CPUs only take turns.
        let cores = if on_gpu { pool.threads() } else { needs.workers }.min(usable_cpus());
        let workers = if on_gpu { needs.workers } else { cores };
        let seconds = |sample: &Probe| planning + sample.seconds / workers as f64;
        Ok(Self {
            sides: on_gpu.then(|| Sides { gpus: mean(|sides| sides.gpus), host: mean(|sides| sides.host) }),
            published: board.published_count(),
            setup: engine.setup(&work)?,
            solutions: interval(&|sample| sample.count / passes.len() as f64),
            seconds: interval(&seconds),
            core_hours: interval(&|sample| seconds(sample) * cores as f64 / 3600.0),
            memory: needs.bytes,
            tasks: plan.tasks().len(),
            samples: clusters.iter().map(Vec::len).sum(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLES: [f64; 5] = [10.0, 12.0, 14.0, 16.0, 18.0];

    #[test]
    fn the_interval_is_students() {
        // Mean 14, standard error sqrt(2), and t = 2.776 for four degrees of freedom.
        let Interval { estimate, low, high } = Interval::of(&SAMPLES.map(|sample| vec![sample]));
        assert_eq!(estimate, 14.0);
        assert!((high - 17.93).abs() < 0.1 && (low - 10.07).abs() < 0.1, "{low} to {high}");
    }

    #[test]
    fn samples_that_only_repeat_their_clusters_narrow_nothing() {
        let [alone, repeated] = [1, 6].map(|copies| Interval::of(&SAMPLES.map(|sample| vec![sample; copies])));
        assert!((alone.high - repeated.high).abs() < 1e-9, "{alone:?} and {repeated:?}");
    }
}
