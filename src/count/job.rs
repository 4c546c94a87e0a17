//! One count, from its request to its outcome.

use std::time::Duration;

use super::outcome::Outcome;
use super::parallel::ParallelCount;
use super::request::Request;
use super::setup::Setup;
use super::total::Total;
use crate::board::Board;
use crate::checkpoint::journal::Journal;
use crate::checkpoint::run_time::RunTime;
use crate::checkpoint::snapshot::Checkpoint;
use crate::error::Error;
use crate::run::clock::Stopwatch;
use crate::run::pool::Pool;
use crate::run::task::Pass;

/// A count that is ready to run: its options are valid, its kernel is proven, and its checkpoint is
/// read and locked. [`Counter::job`](crate::Counter::job) makes one.
pub struct Job {
    request: Request,
    board: Board,
    setup: Setup,
    began: Stopwatch,
    /// `None` for a textbook solver.
    parallel: Option<ParallelCount>,
}

impl Job {
    pub(crate) fn new(request: &Request, board: &Board) -> Result<Self, Error> {
        let method = request.method_for(board)?;
        let began = Stopwatch::start();
        request.engine.control.set_progress(0.0);
        let (setup, parallel) = if method.is_textbook() {
            (request.engine.textbook_setup(method), None)
        } else {
            let files = request.files.open(&request.engine.control)?;
            let work = request.work(board, method, Checkpoint::first_work(files.checkpoints())?.as_ref());
            let parallel = ParallelCount::new(request, work, files, began)?;
            (parallel.setup.clone(), Some(parallel))
        };
        Ok(Self { request: request.clone(), board: board.clone(), setup, began, parallel })
    }

    /// How it will run.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// All of its tasks: the count's, or the shard's. A textbook solver has none.
    pub fn tasks(&self) -> usize {
        self.parallel.as_ref().map_or(0, |count| count.backlog.len)
    }

    /// The tasks that checkpoints already hold.
    pub fn tasks_done(&self) -> usize {
        self.parallel.as_ref().map_or(0, |count| count.backlog.len - count.backlog.left.len())
    }

    /// The tasks that it will count again, because the run that recorded them has [miscounted](crate::Doubt).
    pub fn tasks_unconfirmed(&self) -> usize {
        self.parallel.as_ref().map_or(0, |count| count.backlog.unconfirmed)
    }

    /// The wall time of the earlier runs on its checkpoint.
    pub fn earlier_time(&self) -> Duration {
        self.parallel.as_ref().map_or(Duration::ZERO, |count| count.earlier.elapsed)
    }

    /// As [`Checkpoint::damaged_lines`].
    pub fn damaged_lines(&self) -> &[usize] {
        self.parallel.as_ref().map_or(&[], |count| &count.earlier.damaged_lines)
    }

    /// Whether its checkpoint is on a file system without locks. A second run on that file would then
    /// not be refused, and would repeat this one's work; no count would be wrong.
    pub fn lacks_lock(&self) -> bool {
        self.journal().is_some_and(|journal| !journal.is_locked())
    }

    fn journal(&self) -> Option<&Journal> {
        self.parallel.as_ref()?.journal.as_ref()
    }

    /// Counts. Whatever ends it, the checkpoint holds every finished task.
    pub fn run(mut self) -> Result<Outcome, Error> {
        let (total, is_stopped) = match self.count() {
            Err(Error::Cancelled) => (None, true),
            total => (total.inspect(|_| self.request.engine.control.set_progress(1.0))?, false),
        };
        let (elapsed, run_times) = self.parallel.as_ref().map_or_else(|| self.time_alone(), ParallelCount::times);
        Ok(Outcome {
            total,
            is_stopped,
            elapsed,
            run_times,
            restored_checkpoint: self.journal().is_some_and(Journal::was_restored),
            activity: self.parallel.as_ref().map(|count| count.pool.meter.activity()).unwrap_or_default(),
            timeline: self.parallel.and_then(|count| count.timeline),
        })
    }

    /// The time of a textbook solver, which has no earlier runs.
    fn time_alone(&self) -> (Duration, Vec<RunTime>) {
        let elapsed = self.began.elapsed();
        (elapsed, vec![RunTime::new(self.setup.kernel(), self.setup.threads(), elapsed)])
    }

    /// `None` for a shard.
    fn count(&mut self) -> Result<Option<Total>, Error> {
        let Self { request, board, setup, parallel, .. } = self;
        let control = &request.engine.control;
        let by_textbook = || Ok::<_, Error>(setup.method().count_by_textbook(board, control)?);
        let lone_worker = || Pool::new(1, setup.cpus(), control.clone());
        let (found, is_double_checked) = match parallel {
            None if setup.cpus().is_empty() => (by_textbook()?, false),
            // The caller's own thread must not be left pinned.
            None => (lone_worker()?.map(1, 1, |_| by_textbook())?[0], false),
            Some(parallel) => {
                let tally = parallel.count(request)?;
                (tally.total(&[Pass::First])?, parallel.is_double_checked(&tally))
            }
        };
        if request.files.shard.is_some() {
            return Ok(None);
        }
        let blamed = format!("{} with kernel {}", setup.method(), setup.kernel());
        let total = Total::new(board, found, None, is_double_checked, &blamed);
        Ok(Some(match parallel {
            _ if !request.classes => total,
            Some(parallel) => total.with_classes(board, &blamed, &parallel.pool)?,
            None => total.with_classes(board, &blamed, &lone_worker()?)?,
        }))
    }
}
