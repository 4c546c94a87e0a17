//! The library's way in.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Method;
use super::late_checkpoint::LateCheckpoint;
use crate::Error;
use crate::board::Board;
use crate::gpu::Device;
use crate::join::tuning::Tuning;
use crate::run::shard::Shard;
use crate::run::{Control, MAX_THREADS, Schedule, Scheme};
use crate::search::Branching;
use crate::simd::Kernel;

/// The number of ways to place `size` queens on a `size` x `size` board with none attacking
/// another, by the fastest method, on every CPU.
///
/// ```
/// assert_eq!(nqueens::count(8)?, 92);
/// # Ok::<(), nqueens::Error>(())
/// ```
pub fn count(size: usize) -> Result<u128, Error> {
    Counter::new().count(size)
}

/// The description of a count. It gives a [number](Self::count), a [`Job`](crate::Job), an
/// [estimate](Self::estimate) or a [merge](Self::merge). Each of those builds its own pool of threads
/// and shares nothing with others.
///
/// ```
/// use nqueens::{Counter, Method};
///
/// let counter = Counter::new().method(Method::Search).threads(2);
/// assert_eq!(counter.count(12)?, 14_200);
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Counter {
    pub(super) method: Method,
    pub(super) threads: Option<usize>,
    pub(super) kernel: Kernel,
    pub(super) device: Device,
    pub(super) trial_kernels: bool,
    pub(super) split_depth: Option<usize>,
    pub(super) branching: Option<Branching>,
    pub(super) schedule: Option<Schedule>,
    pub(super) timeline: bool,
    pub(super) double_check: bool,
    pub(super) classes: bool,
    pub(super) memory: Option<u64>,
    pub(super) checkpoint: Option<PathBuf>,
    pub(super) late_checkpoint: Option<LateCheckpoint>,
    pub(super) skip: Vec<PathBuf>,
    pub(super) shard: Option<Shard>,
    pub(super) label: Option<String>,
    pub(super) pins: Vec<usize>,
    pub(super) control: Control,
    /// Only a benchmark sets it.
    pub(super) tuning: Option<(Tuning, Scheme)>,
}

/// A counter whose join has other thresholds on the CPU, and this scheme, for timing it without one of its techniques.
pub fn tuned(counter: Counter, tuning: Tuning, scheme: Scheme) -> Counter {
    Counter { tuning: Some((tuning, scheme)), ..counter }
}

impl Counter {
    /// The most threads that a count may be given.
    pub const MAX_THREADS: usize = MAX_THREADS;

    /// A counter with every option at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// The method. The default is [`Method::Auto`].
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// From 1 to 4096. The default is `RAYON_NUM_THREADS`, else the CPUs that this process may use.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The instruction set. One that the CPU lacks makes counting fail.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// The rows that [`Method::Search`] and [`Method::Classic`] place before they hand out subtrees.
    pub fn split_depth(self, depth: usize) -> Self {
        Self { split_depth: Some(depth), ..self }
    }

    /// How [`Method::Classic`] shares its tasks among the threads.
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule: Some(schedule), ..self }
    }

    /// Whether a job's outcome has a [`Timeline`](crate::Timeline).
    ///
    /// ```
    /// use nqueens::{Board, Counter, Method, Schedule};
    ///
    /// let counter = Counter::new().method(Method::Classic).split_depth(1).schedule(Schedule::Static);
    /// let outcome = counter.threads(4).timeline(true).job(&Board::new(8)?)?.run()?;
    /// assert!(outcome.timeline().expect("it was asked for").lanes().all(|spans| spans.len() == 2));
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn timeline(self, timeline: bool) -> Self {
        Self { timeline, ..self }
    }

    /// The most bytes to use. The default is half of what this process may.
    ///
    /// A fifth is left for what the allocator keeps after it is freed. With many threads glibc keeps more, unless the
    /// program sets `MALLOC_ARENA_MAX=1` or trims its heaps, as the command does.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Whether to count again over different work, and fail if the answers differ.
    pub fn double_check(self, double_check: bool) -> Self {
        Self { double_check, ..self }
    }

    /// Where the join runs. The default is the CPU.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Whether GPUs run the kernels that have not yet counted on a real card. It is no part of the library's
    /// interface, and goes when one set of kernels does.
    #[doc(hidden)]
    pub fn trial_kernels(self, trial_kernels: bool) -> Self {
        Self { trial_kernels, ..self }
    }

    /// The line that [`Method::Search`] fills next. The default suits the board.
    pub fn branching(self, branching: Branching) -> Self {
        Self { branching: Some(branching), ..self }
    }

    /// Whether a job or a merge also counts an empty board's solutions up to symmetry.
    ///
    /// ```
    /// use nqueens::{Board, Counter};
    ///
    /// let outcome = Counter::new().classes(true).job(&Board::new(8)?)?.run()?;
    /// assert_eq!(outcome.total().and_then(|total| total.classes()).map(|classes| classes.distinct()), Some(12));
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn classes(self, classes: bool) -> Self {
        Self { classes, ..self }
    }

    /// Records finished tasks in this file, and carries on from it if it exists. Options that are
    /// left at their defaults follow the file.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// For a count with no [checkpoint](Self::checkpoint): once it has lasted for `delay`, it begins one in this new
    /// file, with the tasks that are already done, and makes the folder if need be. If that fails, `on_failure` is
    /// told, and the count goes on. A textbook solver has no tasks, and keeps nothing.
    pub fn checkpoint_after(
        self,
        delay: Duration,
        path: impl Into<PathBuf>,
        on_failure: impl Fn(&Error) + Send + Sync + 'static,
    ) -> Self {
        let late = LateCheckpoint { path: path.into(), delay, on_failure: Arc::new(on_failure) };
        Self { late_checkpoint: Some(late), ..self }
    }

    /// Takes the tasks that this other checkpoint records as done. It may be given many times.
    pub fn skip(mut self, path: impl Into<PathBuf>) -> Self {
        self.skip.push(path.into());
        self
    }

    /// Does one share only, which needs a checkpoint. [`merge`](Self::merge) adds up the shares.
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard: Some(shard), ..self }
    }

    /// A name for this run in its checkpoint, of up to 256 bytes.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Binds the workers to these CPUs in order, going round again if there are more workers. A count
    /// fails if the system refuses, as macOS on Arm does. On Windows they must be below 64.
    pub fn pin(self, cpus: impl IntoIterator<Item = usize>) -> Self {
        Self { pins: cpus.into_iter().collect(), ..self }
    }

    /// A handle through which another thread reads the progress, or cancels.
    ///
    /// ```
    /// use nqueens::{Control, Counter, Error};
    ///
    /// let control = Control::new();
    /// let counter = Counter::new().control(&control);
    /// let count = std::thread::spawn(move || counter.count(22));
    /// while control.progress() == 0.0 {
    ///     std::thread::sleep(std::time::Duration::from_millis(10));
    /// }
    /// control.cancel();
    /// assert!(matches!(count.join().unwrap(), Err(Error::Cancelled)));
    /// ```
    pub fn control(self, control: &Control) -> Self {
        Self { control: control.clone(), ..self }
    }

    /// The solutions of the empty board of this size, from 0 to 32.
    pub fn count(&self, size: usize) -> Result<u128, Error> {
        self.count_board(&Board::new(size)?)
    }

    /// The solutions that keep a board's fixed queens and avoid its blocked squares.
    ///
    /// The count of an empty board is compared with the published one, where there is one. If they
    /// differ, the error is [`Error::WrongCount`].
    pub fn count_board(&self, board: &Board) -> Result<u128, Error> {
        if self.shard.is_some() {
            return Err(Error::Unsupported("a shard has no total: run it as a job, and merge the shards".to_owned()));
        }
        self.job(board)?.run()?.total().ok_or(Error::Cancelled)?.solutions()
    }
}
