//! The library's way in.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::board::Board;
use crate::checkpoint::late::LateCheckpoint;
use crate::checkpoint::recorded::Conflict;
use crate::checkpoint::snapshot::Checkpoint;
use crate::count::estimate::Estimate;
use crate::count::gpu_time::gpu_time;
use crate::count::job::Job;
use crate::count::request::Request;
use crate::count::setup::Setup;
use crate::count::squares::Squares;
use crate::error::Error;
use crate::limits::MAX_THREADS;
use crate::merge::audit::Audit;
use crate::merge::examine::{examine, merge};
use crate::merge::merged::Merged;
use crate::methods::join::gpu::device::Device;
use crate::methods::method::Method;
use crate::methods::search::choice::Branching;
use crate::run::control::Control;
use crate::run::schedule::Schedule;
use crate::run::shard::Shard;
use crate::simd::kernel::Kernel;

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

/// The description of a count. It gives a [number](Self::count), a [`Job`], an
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
    request: Request,
}

/// Counts an empty board piece by piece, and times each. It fails if the count is not the published one.
#[cfg(feature = "simulator")]
pub fn trace(counter: &Counter, size: usize) -> Result<crate::count::simulator::TracedCount, Error> {
    crate::count::simulator::trace(&counter.request, size)
}

impl Counter {
    /// The most threads that a count may be given.
    pub const MAX_THREADS: usize = MAX_THREADS;

    /// A counter with every option at its default.
    pub fn new() -> Self {
        Self::default()
    }

    fn with(mut self, change: impl FnOnce(&mut Request)) -> Self {
        change(&mut self.request);
        self
    }

    /// The method. The default is [`Method::Auto`].
    pub fn method(self, method: Method) -> Self {
        self.with(|request| request.method = method)
    }

    /// From 1 to 4096. The default is `RAYON_NUM_THREADS`, else the CPUs that this process may use.
    pub fn threads(self, threads: usize) -> Self {
        self.with(|request| request.engine.threads = Some(threads))
    }

    /// The instruction set. One that the CPU lacks makes counting fail.
    pub fn kernel(self, kernel: Kernel) -> Self {
        self.with(|request| request.engine.kernel = kernel)
    }

    /// The rows that [`Method::Search`] and [`Method::Classic`] place before they hand out subtrees.
    pub fn split_depth(self, depth: usize) -> Self {
        self.with(|request| request.split_depth = Some(depth))
    }

    /// How [`Method::Classic`] shares its tasks among the threads.
    pub fn schedule(self, schedule: Schedule) -> Self {
        self.with(|request| request.engine.schedule = Some(schedule))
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
        self.with(|request| request.timeline = timeline)
    }

    /// The most bytes to use. The default is half of what this process may.
    ///
    /// A fifth is left for what the allocator keeps after it is freed. With many threads glibc keeps more, unless the
    /// program sets `MALLOC_ARENA_MAX=1` or trims its heaps, as the command does.
    pub fn memory(self, bytes: u64) -> Self {
        self.with(|request| request.engine.memory = Some(bytes))
    }

    /// Whether to count again over different work, and fail if the answers differ.
    pub fn double_check(self, double_check: bool) -> Self {
        self.with(|request| request.double_check = double_check)
    }

    /// Where the join runs. The default is the CPU.
    pub fn device(self, device: Device) -> Self {
        self.with(|request| request.engine.device = device)
    }

    /// Whether GPUs run the kernels that have not yet counted on a real card. It is no part of the library's
    /// interface, and goes when one set of kernels does.
    #[doc(hidden)]
    pub fn trial_kernels(self, trial_kernels: bool) -> Self {
        self.with(|request| request.engine.trial_kernels = trial_kernels)
    }

    /// The line that [`Method::Search`] fills next. The default suits the board.
    pub fn branching(self, branching: Branching) -> Self {
        self.with(|request| request.branching = Some(branching))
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
        self.with(|request| request.classes = classes)
    }

    /// Records finished tasks in this file, and carries on from it if it exists. Options that are
    /// left at their defaults follow the file.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        self.with(|request| request.files.checkpoint = Some(path.into()))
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
        self.with(|request| request.files.late_checkpoint = Some(late))
    }

    /// Takes the tasks that this other checkpoint records as done. It may be given many times.
    pub fn skip(self, path: impl Into<PathBuf>) -> Self {
        self.with(|request| request.files.skip.push(path.into()))
    }

    /// Does one share only, which needs a checkpoint. [`merge`](Self::merge) adds up the shares.
    pub fn shard(self, shard: Shard) -> Self {
        self.with(|request| request.files.shard = Some(shard))
    }

    /// A name for this run in its checkpoint, of up to 256 bytes.
    pub fn label(self, label: impl Into<String>) -> Self {
        self.with(|request| request.files.label = Some(label.into()))
    }

    /// Binds the workers to these CPUs in order, going round again if there are more workers. A count
    /// fails if the system refuses, as macOS on Arm does. On Windows they must be below 64.
    /// [`Layout::order`](crate::host::Layout::order) gives the usual orders.
    pub fn pin(self, cpus: impl IntoIterator<Item = usize>) -> Self {
        self.with(|request| request.engine.pins = cpus.into_iter().collect())
    }

    /// Whether the workers time their CPUs' clocks between pieces of work, for [`Outcome::activity`](crate::Outcome::activity).
    ///
    /// ```
    /// use nqueens::{Board, Counter};
    ///
    /// let outcome = Counter::new().threads(1).measure_clock(true).job(&Board::new(17)?)?.run()?;
    /// assert!(outcome.activity()[0].clock_mhz().is_some());
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn measure_clock(self, measure_clock: bool) -> Self {
        self.with(|request| request.engine.measures_clock = measure_clock)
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
        self.with(|request| request.engine.control = control.clone())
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
        if self.request.files.shard.is_some() {
            return Err(Error::Unsupported("a shard has no total: run it as a job, and merge the shards".to_owned()));
        }
        self.job(board)?.run()?.total().ok_or(Error::Cancelled)?.solutions()
    }

    /// How a new count of this board would run, or why the options do not go together. It counts
    /// nothing, and opens no file.
    ///
    /// ```
    /// use nqueens::{Board, Counter, Method};
    ///
    /// assert_eq!(Counter::new().setup(&Board::new(20)?)?.method(), Method::Join);
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn setup(&self, board: &Board) -> Result<Setup, Error> {
        self.request.setup(board)
    }

    /// Prepares to count the board.
    ///
    /// ```
    /// use nqueens::{Board, Counter};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("q12.txt");
    /// let counter = Counter::new().checkpoint(path);
    /// let board = Board::new(12)?;
    /// let outcome = counter.job(&board)?.run()?;
    /// assert_eq!(outcome.total().expect("nothing stopped it").solutions()?, 14_200);
    ///
    /// let again = counter.job(&board)?;
    /// assert_eq!(again.tasks_done(), again.tasks());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn job(&self, board: &Board) -> Result<Job, Error> {
        Job::new(&self.request, board)
    }

    /// Whether a count of this board with these options could carry on from that checkpoint.
    pub fn can_resume(&self, board: &Board, file: &Checkpoint) -> bool {
        self.request.can_resume(board, file)
    }

    /// Counts the solutions of an empty board that have a queen on each square: of one row, from 0, or of them all. It
    /// uses the join on the CPU, and takes a [checkpoint](Self::checkpoint).
    ///
    /// Every row and column must add up to the published total, and the whole board must equal its transpose.
    /// Otherwise the error is [`Error::WrongCount`].
    ///
    /// ```
    /// let squares = nqueens::Counter::new().squares(8, Some(0))?;
    /// assert_eq!(squares.rows().collect::<Vec<_>>(), [(0, &[4, 8, 16, 18, 18, 16, 8, 4][..])]);
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn squares(&self, size: usize, row: Option<usize>) -> Result<Squares, Error> {
        Squares::count(&self.request, size, row)
    }

    /// Predicts the whole count of an empty board from a sample of its work, which the seed chooses.
    /// That takes up to 15 s, or for the largest boards up to an hour; on GPUs, less. If it is cancelled, it uses the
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
        Estimate::new(&self.request, board, seed)
    }

    /// Counts an empty board on the counter's [GPUs](Self::device), and gives the time for which their kernels ran,
    /// added up over the cards. What the host does is left out, so this rates the cards alone.
    ///
    /// The count is compared with the published one. If they differ, the error is [`Error::WrongCount`].
    pub fn gpu_time(&self, size: usize) -> Result<Duration, Error> {
        gpu_time(&self.request, size)
    }

    /// Adds up the checkpoints of one count, which may overlap. They decide the board and the method;
    /// this counter only asks for the [classes](Self::classes).
    ///
    /// ```
    /// use nqueens::{Board, Checkpoint, Counter, Shard};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let mut files = Vec::new();
    /// for index in 1..=3 {
    ///     let path = folder.path().join(format!("{index}.txt"));
    ///     let job = Counter::new().shard(Shard::new(index, 3)?).checkpoint(&path).job(&Board::new(14)?)?;
    ///     assert!(job.run()?.total().is_none());
    ///     files.push(Checkpoint::open(path)?);
    /// }
    /// assert_eq!(Counter::new().merge(&files[1..])?.gaps()[0].shard(), Some(Shard::new(1, 3)?));
    /// let merged = Counter::new().merge(&files)?;
    /// assert_eq!(merged.total().expect("no gap and no conflict").solutions()?, 365_596);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn merge(&self, files: &[Checkpoint]) -> Result<Merged, Error> {
        merge(&self.request, files)
    }

    /// The same, with an [`Audit`] that runs on this counter's threads or GPUs. Passes that disagree are no error here,
    /// but one of the [findings](Merged::disagreements). The audit's checkpoint need not be among the files: it is merged
    /// as the last.
    ///
    /// Each conflict is handed to `report` when it is found, since an audit can take hours. If one is cancelled or fails
    /// once something is known to be wrong, the error is that finding.
    ///
    /// ```
    /// use nqueens::{Audit, Auditor, Checkpoint, Counter};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("q14.txt");
    /// Counter::new().checkpoint(&path).count(14)?;
    /// let audit = Audit::new().auditor(Auditor::Plain).sample(5).seed_from_files();
    /// let merged = Counter::new().examine(&[Checkpoint::open(&path)?], &audit, |conflict| eprintln!("{conflict}"))?;
    /// assert_eq!(merged.evidence_of(Auditor::Plain).sample(), 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn examine(
        &self,
        files: &[Checkpoint],
        audit: &Audit,
        report: impl FnMut(&Conflict) + Send,
    ) -> Result<Merged, Error> {
        examine(&self.request, files, audit, report)
    }
}
