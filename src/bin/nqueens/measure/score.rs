//! The score: how fast a machine repeats three fixed counts, on one thread and on all.
//!
//! On all threads, each thread counts its own copy. One shared count would have to be short enough
//! for two cores and long enough for 256, and none is both. Copies keep any number of cores busy,
//! and still compete for the caches and the memory.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use nqueens::{Control, Counter, Error, Kernel, Method, Setup};
use serde::{Deserialize, Serialize};

use super::statistics::{median, spread};
use super::{Conditions, Mode};

/// It rises with any change to the loads, or to the speed of their methods.
pub const VERSION: u32 = 2;

/// The name of the figure that sums up the loads.
pub const OVERALL: &str = "overall";

const POLL_EVERY: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Load {
    pub name: &'static str,
    pub method: Method,
    pub size: usize,
    /// A thread that takes this long over one count scores 1,000.
    par: Duration,
}

/// The pars are round figures near the times of a Zen 3 core, so that the three scores are of one size.
pub const LOADS: [Load; 3] = [
    Load { name: "scalar", method: Method::Classic, size: 14, par: Duration::from_millis(350) },
    Load { name: "vector", method: Method::Search, size: 16, par: Duration::from_millis(250) },
    Load { name: "memory", method: Method::Join, size: 18, par: Duration::from_millis(400) },
];

/// The most that one copy of any load may take.
pub const BYTES_PER_THREAD: u64 = 64 << 20;

impl Load {
    pub fn counter(self, kernel: Kernel) -> Counter {
        Counter::new().method(self.method).kernel(kernel).threads(1).memory(BYTES_PER_THREAD)
    }

    /// The score of one spell. The counter compares every count with the published one.
    pub fn score(self, kernel: Kernel, threads: usize, spell: Duration, stop: &Control) -> Result<f64, Error> {
        let count = |control: &Control| self.counter(kernel).control(control).count(self.size).map(drop);
        Ok(1000.0 * self.par.as_secs_f64() * rate(threads, spell, stop, count)?)
    }
}

/// The counts that these threads finish in a second. They all go on until `spell` has passed and each has
/// finished one, so none is timed on a machine that has begun to empty. Unfinished counts are left out, with their time.
fn rate(
    threads: usize,
    spell: Duration,
    stop: &Control,
    count: impl Fn(&Control) -> Result<(), Error> + Sync,
) -> Result<f64, Error> {
    let control = Control::new();
    let with_a_count = AtomicUsize::new(0);
    let repeat = || {
        let began = Instant::now();
        let mut counts = 0u32;
        let mut rate = 0.0;
        loop {
            match count(&control) {
                Ok(()) => counts += 1,
                Err(Error::Cancelled) => return Ok(rate),
                Err(error) => return Err(error).inspect_err(|_| control.cancel()),
            }
            rate = f64::from(counts) / began.elapsed().as_secs_f64();
            with_a_count.fetch_add(usize::from(counts == 1), Relaxed);
        }
    };
    thread::scope(|scope| {
        let copies: Result<Vec<_>, _> =
            (0..threads).map(|_| thread::Builder::new().spawn_scoped(scope, repeat)).collect();
        let began = Instant::now();
        let is_over = || began.elapsed() >= spell && with_a_count.load(Relaxed) == threads;
        while copies.is_ok() && !(is_over() || control.is_cancelled() || stop.is_cancelled()) {
            thread::sleep(POLL_EVERY);
        }
        control.cancel();
        let copies = copies.map_err(|cause| Error::Threads(cause.to_string()))?;
        let rates = copies.into_iter().map(|copy| copy.join().unwrap_or(Err(Error::Panicked)));
        let rate = rates.sum::<Result<f64, Error>>()?;
        if stop.is_cancelled() { Err(Error::Cancelled) } else { Ok(rate) }
    })
}

/// One figure of a score, as it is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    pub score_version: u32,
    /// A load's name, or [`OVERALL`].
    pub load: String,
    pub mode: Mode,
    pub threads: usize,
    /// The median of the samples.
    pub score: f64,
    /// (greatest - least) / median.
    pub spread: f64,
    /// The score of each round.
    pub samples: Vec<f64>,
    /// Reasons not to trust it.
    pub doubts: Vec<String>,
    /// The CPU time of all its spells together.
    pub cpu_seconds: f64,
    /// The rest describe a load's count, and are `None` overall.
    pub n: Option<usize>,
    pub method: Option<String>,
    pub kernel: Option<String>,
    pub split_depth: Option<usize>,
    pub schedule: Option<String>,
}

impl Figure {
    fn new(load: &str, mode: Mode, threads: usize, samples: Vec<f64>, doubts: Vec<String>, cpu_seconds: f64) -> Self {
        Self {
            score_version: VERSION,
            load: load.to_owned(),
            mode,
            threads,
            score: median(samples.iter().copied()),
            spread: spread(&samples),
            samples,
            doubts,
            cpu_seconds,
            n: None,
            method: None,
            kernel: None,
            split_depth: None,
            schedule: None,
        }
    }

    pub fn of_load(
        load: Load,
        setup: &Setup,
        mode: Mode,
        threads: usize,
        samples: Vec<f64>,
        conditions: Conditions,
    ) -> Self {
        let doubts = conditions.doubts(&samples, threads, false);
        Self {
            n: Some(load.size),
            method: Some(setup.method().to_string()),
            kernel: Some(setup.kernel().to_owned()),
            split_depth: setup.split_depth(),
            schedule: setup.schedule().map(|schedule| schedule.to_string()),
            ..Self::new(
                load.name,
                mode,
                threads,
                samples,
                doubts,
                conditions.usage.iter().map(|run| run.cpu_seconds).sum(),
            )
        }
    }

    /// Each round's sample is the geometric mean of the loads', so no load counts for more than another.
    pub fn overall(loads: &[Self]) -> Self {
        let mean =
            |round: usize| (loads.iter().map(|load| load.samples[round].ln()).sum::<f64>() / loads.len() as f64).exp();
        let mut doubts: Vec<String> = loads.iter().flat_map(|load| load.doubts.clone()).collect();
        doubts.sort();
        doubts.dedup();
        let samples = (0..loads[0].samples.len()).map(mean).collect();
        let cpu_seconds = loads.iter().map(|load| load.cpu_seconds).sum();
        Self::new(OVERALL, loads[0].mode, loads[0].threads, samples, doubts, cpu_seconds)
    }

    pub fn find<'a>(figures: &'a [Self], load: &str, mode: Mode) -> Option<&'a Self> {
        figures.iter().find(|figure| figure.load == load && figure.mode == mode)
    }

    /// Whether one that was read can be drawn and divided by.
    pub(super) fn is_sound(&self) -> bool {
        self.samples.iter().chain([&self.score]).all(|score| (1e-3..1e12).contains(score))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use nqueens::Board;

    use super::*;

    fn unless_cancelled(control: &Control) -> Result<(), Error> {
        thread::sleep(POLL_EVERY);
        if control.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    #[test]
    fn each_of_256_threads_is_counting_at_once() {
        let calls = AtomicUsize::new(0);
        let meeting = Barrier::new(256);
        let count = |control: &Control| {
            if calls.fetch_add(1, Relaxed) < 256 {
                meeting.wait();
            }
            unless_cancelled(control)
        };
        // No thread can finish more than one for each sleep.
        let rate = rate(256, Duration::ZERO, &Control::new(), count).unwrap();
        assert!(0.0 < rate && rate <= 256.0 / POLL_EVERY.as_secs_f64());
    }

    #[test]
    fn one_wrong_count_on_one_thread_leaves_no_score() {
        let calls = AtomicUsize::new(0);
        let count = |control: &Control| match calls.fetch_add(1, Relaxed) {
            5 => Err(Error::WrongCount("injected".to_owned())),
            _ => unless_cancelled(control),
        };
        assert!(matches!(rate(3, Duration::MAX, &Control::new(), count), Err(Error::WrongCount(_))));
    }

    /// If this fails, the work has changed, and `VERSION` must too.
    #[test]
    fn the_work_is_that_of_its_version_and_has_published_counts() {
        let tasks = LOADS.map(|load| {
            let board = Board::new(load.size).unwrap();
            assert!(board.has_published_count());
            load.counter(Kernel::Auto).job(&board).unwrap().tasks()
        });
        assert_eq!((VERSION, tasks), (2, [9632, 3206, 835]));
    }

    #[test]
    fn the_overall_figure_is_the_median_of_each_rounds_geometric_mean() {
        let load =
            |samples: [f64; 3]| Figure::new("load", Mode::OneThread, 1, samples.into(), vec!["busy".into()], 1.0);
        let overall = Figure::overall(&[load([1.0, 2.0, 30.0]), load([4.0, 8.0, 30.0]), load([2.0, 4.0, 30.0])]);
        assert!((overall.score - 4.0).abs() < 1e-9 && (overall.spread - 7.0).abs() < 1e-9);
        assert_eq!((overall.doubts, overall.cpu_seconds), (vec!["busy".to_owned()], 3.0));
    }
}
