//! Drawing the samples of an estimate.
//!
//! Tasks are drawn in proportion to their expected cost and scaled up by the inverse of that chance,
//! so the estimate is unbiased however wrong the cost model is. The draws step by the golden ratio
//! from a random start, which spreads any number of them evenly over the levels.

use std::sync::Mutex;
use std::time::Duration;

use crate::error::Error;
use crate::run::clock::Stopwatch;
use crate::run::pool::Pool;
use crate::run::sampler::{Probe, Sampler, Sides};
use crate::run::task::Task;

/// Sampling goes on this long, or until it has this many, whichever is sooner.
const USUAL_TIME: Duration = Duration::from_secs(15);
const PLENTY: usize = 3000;

/// With fewer than this many, it goes on, up to the longest time.
const FEW: usize = 48;

/// The step between draws: the golden ratio, less 1.
const STEP: f64 = 0.618_033_988_749_895;

pub struct Sampling<'a> {
    tasks: &'a [Task],
    sampler: Sampler<'a>,
    /// For each task, its cost and that of all before it.
    ends: Vec<f64>,
    seed: u64,
    began: Stopwatch,
    longest_time: Duration,
}

impl<'a> Sampling<'a> {
    pub fn new(tasks: &'a [Task], sampler: Sampler<'a>, seed: u64, began: Stopwatch, longest_time: Duration) -> Self {
        let ends = tasks.iter().scan(0.0, |sum, task| Some(*sum + task.cost).inspect(|end| *sum = *end)).collect();
        Self { tasks, sampler, ends, seed, began, longest_time }
    }

    /// At least two clusters of samples, each sample scaled up to the whole count. Most clusters have only one. After a
    /// stop, they are those that were taken.
    pub fn take_all(&self, pool: &Pool, on_gpu: bool) -> Result<Vec<Vec<Probe>>, Error> {
        let clusters: Mutex<Vec<Vec<Probe>>> = Mutex::default();
        let lock = || clusters.lock().expect("no worker panics");
        let take = |draw: usize| {
            let time = if draw < FEW { self.longest_time } else { USUAL_TIME };
            if self.began.elapsed() < time || draw < FEW && lock().len() < 2 {
                let sample = self.take(draw)?;
                let mut clusters = lock();
                match clusters.iter_mut().find(|own| sample.cluster.is_some() && own[0].cluster == sample.cluster) {
                    Some(cluster) => cluster.push(sample),
                    None => clusters.push(vec![sample]),
                }
                pool.halt().control().set_progress(self.progress(clusters.iter().map(Vec::len).sum()));
            }
            Ok(())
        };
        let sampled = if on_gpu {
            // A probe on GPUs needs every worker for its lists, so none of them may be the one that waits for it.
            (0..PLENTY).try_for_each(|draw| pool.halt().check().map_err(Error::from).and_then(|()| take(draw)))
        } else {
            pool.share(PLENTY, self.sampler.needs.probes, |(): &mut (), draw| take(draw))
        };
        let clusters = clusters.into_inner().expect("no worker panics");
        match sampled {
            Err(Error::Cancelled) if clusters.len() >= 2 => Ok(clusters),
            sampled => sampled.map(|()| clusters),
        }
    }

    fn take(&self, draw: usize) -> Result<Probe, Error> {
        let Some(&total) = self.ends.last() else { return Ok(Probe::new(0.0, 0.0)) };
        let start = fastrand::Rng::with_seed(self.seed).f64();
        let point = (start + draw as f64 * STEP).fract() * total;
        let task = self.ends.partition_point(|&end| end <= point).min(self.tasks.len() - 1);
        let probe = (self.sampler.probe)(task, &mut fastrand::Rng::with_seed(self.seed.wrapping_add(draw as u64 + 1)))?;
        let scale = total / self.tasks[task].cost;
        let sides = probe.sides.map(|Sides { gpus, host }| Sides { gpus: gpus * scale, host: host * scale });
        Ok(Probe { count: probe.count * scale, seconds: probe.seconds * scale, sides, ..probe })
    }

    /// How near the first of the reasons to end is.
    fn progress(&self, samples: usize) -> f64 {
        let spent = |time: Duration| self.began.elapsed().div_duration_f64(time);
        let taken = |wanted: usize| samples as f64 / wanted as f64;
        spent(USUAL_TIME).min(taken(FEW)).max(spent(self.longest_time)).max(taken(PLENTY))
    }
}
