//! One count, from its checkpoint to its outcome.

use std::time::{Duration, SystemTime};

use super::recorded::Recorded;
use super::run_time::{self, RunTime};
use super::work::Work;
use super::{Checkpoint, Counter, Setup, Total};
use crate::board::Board;
use crate::gpu::Device;
use crate::run::clock::Stopwatch;
use crate::run::journal::{Header, Journal, Provenance};
use crate::run::shard::deal;
use crate::run::{Ending, Halt, Pass, Plan, Pool, Record, Tally, TaskResults, Timeline};
use crate::{Error, host};

/// A count that is ready to run: its options are valid, its kernel is proven, and its checkpoint is
/// read and locked. [`Counter::job`] makes one.
pub struct Job {
    counter: Counter,
    board: Board,
    began: Stopwatch,
    setup: Setup,
    /// The wall time of earlier runs.
    earlier: Duration,
    earlier_runs: Vec<RunTime>,
    damaged: Vec<usize>,
    /// `None` for a textbook solver.
    share: Option<Share>,
}

/// The tasks that fall to a job.
struct Share {
    work: Work,
    pool: Pool,
    plan: Box<dyn Plan>,
    journal: Option<(Journal, Header)>,
    len: usize,
    left: Vec<usize>,
    /// The cost of all its tasks, done or left.
    cost: f64,
    recorded: Tally,
    /// What audits have found for tasks that are left.
    audits: Vec<Record>,
    /// Its tasks that are left although they have a record, since the run that made that is faulty.
    unconfirmed: usize,
    /// Whether the plan has a second pass, which other runs may have begun.
    has_second: bool,
    timeline: Option<Timeline>,
}

/// How a job ended, when nothing went wrong.
#[derive(Clone, Debug)]
#[must_use]
pub struct Outcome {
    total: Option<Total>,
    is_stopped: bool,
    elapsed: Duration,
    run_times: Vec<RunTime>,
    time_at_work: Duration,
    timeline: Option<Timeline>,
    restored_checkpoint: bool,
}

impl Outcome {
    /// `None` if the job was stopped or was a shard. A partial sum is never given.
    pub fn total(&self) -> Option<&Total> {
        self.total.as_ref()
    }

    /// Whether it was [cancelled](crate::Control::cancel) with work left to do.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Wall time, with that of earlier runs on the checkpoint. If those left nothing to count, it is theirs alone.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// That time by the kernel and threads that it was spent with, the longest first. There is at least one.
    pub fn run_times(&self) -> &[RunTime] {
        &self.run_times
    }

    /// The wall time that its threads had work in hand in this run, added up. On a machine with a free
    /// CPU for each, the process gets at least that much CPU time. A textbook solver gives none.
    pub fn time_at_work(&self) -> Duration {
        self.time_at_work
    }

    /// What each thread did, if that was [asked for](Counter::timeline). A stopped job has one too.
    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_ref()
    }

    /// Whether the checkpoint was replaced, moved or cut short during the run, and had to be put back.
    pub fn restored_checkpoint(&self) -> bool {
        self.restored_checkpoint
    }
}

impl Counter {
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
        let method = self.method_for(board)?;
        self.job_of(board, |under_way| (!method.is_textbook()).then(|| self.work(board, method, under_way)))
    }

    /// Whether a count of this board with these options could carry on from that checkpoint.
    pub fn can_resume(&self, board: &Board, file: &Checkpoint) -> bool {
        let (Ok(method), Ok(Some(begun))) =
            (self.clone().checkpoint(&file.name).method_for(board), Checkpoint::first_work([file]))
        else {
            return false;
        };
        self.work(board, method, Some(&begun)) == begun
    }

    /// `work` is given the work that the checkpoints have begun. A textbook solver has none.
    pub(super) fn job_of(&self, board: &Board, work: impl FnOnce(Option<&Work>) -> Option<Work>) -> Result<Job, Error> {
        let began = Stopwatch::start();
        self.control.set_progress(0.0);
        let mut files = Vec::new();
        let mut journal = None;
        if let Some(path) = &self.checkpoint {
            let (opened, own) = self.open_journal(path)?;
            files.push(own);
            journal = Some(opened);
        }
        let earlier = files.first().map_or(Duration::ZERO, Checkpoint::elapsed);
        let earlier_runs = run_time::of_files(&Vec::from_iter(&files));
        let damaged = files.first().map_or_else(Vec::new, |file| file.damaged_lines().to_vec());
        for path in &self.skip {
            files.push(Checkpoint::open_until(path, &self.control).map_err(|error| self.control.or_cancelled(error))?);
        }
        let work = work(Checkpoint::first_work(&files)?.as_ref());
        let share = work.map(|work| self.share(work, &files, journal)).transpose()?;
        let setup = share.as_ref().map_or_else(|| self.setup(board), |share| self.setup_of(&share.work))?;
        Ok(Job { counter: self.clone(), board: board.clone(), began, setup, earlier, earlier_runs, damaged, share })
    }

    fn share(&self, work: Work, files: &[Checkpoint], journal: Option<Journal>) -> Result<Share, Error> {
        // Before the plan, which may take long or be refused for a lesser reason.
        Checkpoint::all_fit(files, &work.header(None))?;
        // A second pass that others began is compared as far as it goes, but counted only on request.
        let has_second = self.double_check || files.iter().any(|file| file.contents.has_double_check());
        let pool = self.pool()?;
        let plan = self.plan(&work, Pass::all(has_second), &pool)?;
        let fingerprint = (!files.is_empty()).then(|| plan.fingerprint(pool.halt())).transpose()?;
        let header = fingerprint.map(|fingerprint| work.header(Some(fingerprint)));
        header.iter().try_for_each(|header| Checkpoint::all_fit(files, header))?;
        self.prove_kernel(&work, &pool)?;

        let recorded = Recorded::new(&work.board, &*plan, files.iter().collect(), pool.halt())?;
        let tasks = plan.tasks();
        if let Some(conflict) = recorded.conflicts.first() {
            return Err(Error::WrongCount(conflict.to_string()));
        }
        let owners = self.shard.map(|shard| (deal(&*plan, shard.of), shard.index));
        let is_own = |&task: &usize| {
            (self.double_check || tasks[task].name.pass == Pass::First)
                && owners.as_ref().is_none_or(|(owners, own)| owners[task] == *own)
        };
        let (done, left): (Vec<usize>, Vec<usize>) =
            (0..tasks.len()).filter(is_own).partition(|&task| recorded.is_done(task));
        let [done_cost, left_cost] = [&done, &left].map(|some| some.iter().map(|&task| tasks[task].cost).sum::<f64>());
        let len = done.len() + left.len();
        let cost = done_cost + left_cost;
        self.control.set_progress(done_cost / cost);
        let unconfirmed = recorded.unconfirmed().filter(|(task, _)| is_own(task)).count();
        let audits = recorded.lone_audits.clone();
        let recorded = recorded.tally();
        let journal = journal.zip(header);
        Ok(Share {
            work,
            pool,
            plan,
            journal,
            len,
            left,
            cost,
            recorded,
            audits,
            unconfirmed,
            has_second,
            timeline: None,
        })
    }

    pub(super) fn provenance(&self, setup: &Setup) -> Result<Provenance, Error> {
        let gpus = |is_used: &dyn Fn(usize) -> bool| {
            let used = (0..).zip(host::gpus()?).filter(|(ordinal, _)| is_used(*ordinal));
            Ok::<_, Error>(used.map(|(_, gpu)| gpu.name().to_owned()).collect::<Vec<_>>().join(" + "))
        };
        let processor = match &self.device {
            Device::Cpu => host::cpu_name(),
            Device::AllGpus => gpus(&|_| true)?,
            Device::Gpus(ordinals) => gpus(&|ordinal| ordinals.contains(&ordinal))?,
        };
        Ok(Provenance {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            date: humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string(),
            processor,
            kernel: setup.kernel().to_owned(),
            threads: setup.threads(),
            double_check: self.double_check,
            label: self.label.clone(),
            ..Provenance::default()
        })
    }
}

impl Job {
    /// How it will run.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// All of its tasks: the count's, or the shard's. A textbook solver has none.
    pub fn tasks(&self) -> usize {
        self.share.as_ref().map_or(0, |share| share.len)
    }

    /// The tasks that checkpoints already hold.
    pub fn tasks_done(&self) -> usize {
        self.share.as_ref().map_or(0, |share| share.len - share.left.len())
    }

    /// The tasks that it will count again, because the run that recorded them has [miscounted](crate::Doubt).
    pub fn tasks_unconfirmed(&self) -> usize {
        self.share.as_ref().map_or(0, |share| share.unconfirmed)
    }

    /// The wall time of the earlier runs on its checkpoint.
    pub fn earlier_time(&self) -> Duration {
        self.earlier
    }

    /// As [`Checkpoint::damaged_lines`].
    pub fn damaged_lines(&self) -> &[usize] {
        &self.damaged
    }

    /// Whether its checkpoint is on a file system without locks. A second run on that file would then
    /// not be refused, and would repeat this one's work; no count would be wrong.
    pub fn lacks_lock(&self) -> bool {
        self.share.iter().flat_map(|share| &share.journal).any(|(journal, _)| !journal.is_locked())
    }

    /// Counts. Whatever ends it, the checkpoint holds every finished task.
    pub fn run(mut self) -> Result<Outcome, Error> {
        let (total, is_stopped) = match self.count() {
            Err(Error::Cancelled) => (None, true),
            total => (total.inspect(|_| self.counter.control.set_progress(1.0))?, false),
        };
        let restored_checkpoint =
            self.share.iter().flat_map(|share| &share.journal).any(|(journal, _)| journal.was_restored());
        let (elapsed, run_times) = self.times();
        Ok(Outcome {
            total,
            is_stopped,
            elapsed,
            run_times,
            time_at_work: self.share.as_ref().map_or(Duration::ZERO, |share| share.pool.time_at_work()),
            timeline: self.share.and_then(|share| share.timeline),
            restored_checkpoint,
        })
    }

    /// Counts, and gives the sums by level.
    pub(super) fn tally(&mut self) -> Result<Tally, Error> {
        let share = self.share.as_mut().expect("only a textbook solver has none");
        let (tally, _) = share.count(&self.counter, &self.setup, self.began)?;
        self.counter.control.set_progress(1.0);
        Ok(tally)
    }

    /// As [`Outcome::elapsed`] and [`Outcome::run_times`].
    pub(super) fn times(&self) -> (Duration, Vec<RunTime>) {
        let was_finished = self.tasks_done() == self.tasks() && !self.earlier_runs.is_empty();
        let own = (!was_finished).then(|| RunTime::new(&self.setup, self.began.elapsed()));
        let elapsed = self.earlier.saturating_add(own.as_ref().map_or(Duration::ZERO, RunTime::elapsed));
        (elapsed, RunTime::by_setting(self.earlier_runs.iter().cloned().chain(own)))
    }

    fn count(&mut self) -> Result<Option<Total>, Error> {
        let Self { counter, board, setup, began, share, .. } = self;
        let (found, twice) = match share {
            None => (setup.method().count_by_textbook(board, &counter.control)?, false),
            Some(share) => {
                let (tally, twice) = share.count(counter, setup, *began)?;
                (tally.total(&[Pass::First])?, twice)
            }
        };
        if counter.shard.is_some() {
            return Ok(None);
        }
        let blamed = format!("{} with kernel {}", setup.method(), setup.kernel());
        let total = Total::new(board, found, None, twice, &blamed);
        Ok(Some(match share {
            _ if !counter.classes => total,
            Some(share) => total.with_classes(board, &blamed, &share.pool)?,
            None => total.with_classes(board, &blamed, &Pool::new(1, &[], counter.control.clone())?)?,
        }))
    }
}

impl Share {
    /// The sums, and whether the second pass confirms all of the first.
    fn count(&mut self, counter: &Counter, setup: &Setup, began: Stopwatch) -> Result<(Tally, bool), Error> {
        let Self { work, pool, plan, journal, left, cost, recorded, audits, has_second, timeline, .. } = self;
        let mut count = |records| {
            let results = TaskResults::new(pool, *cost, records).compared_with(audits.clone());
            let count = || plan.count(left, pool, &results);
            let counted;
            (counted, *timeline) = if counter.timeline { pool.with_timeline(count) } else { (count(), None) };
            results.end(counted, recorded.clone())
        };
        let Ending { counted, fault, tally } = match (&mut *journal, &counter.late_checkpoint) {
            (Some((journal, header)), _) => {
                let run = counter.provenance(setup)?;
                // Reading a finished checkpoint adds nothing to its time.
                let began = if left.is_empty() { Stopwatch::start() } else { began };
                journal.record(header, run, counter.shard, began, pool.halt(), |records| Ok(count(Some(records))))?
            }
            (None, Some(late)) => {
                let describe =
                    || Ok((work.header(Some(plan.fingerprint(&Halt::default())?)), counter.provenance(setup)?));
                let ended;
                (ended, *journal) = late.record(began, describe, |records| count(Some(records)));
                ended
            }
            (None, None) => count(None),
        };
        if let Some((fault, (journal, header))) = fault.zip(journal.as_mut()) {
            // What went wrong with the count matters more than a failure to note it.
            journal.record_fault(header, fault).ok();
            return Err(counted.expect_err("a count whose machine is at fault has failed"));
        }
        let open_levels = tally.open_levels(plan.tasks());
        // Before a stop is reported, since that must not hide what the finished levels show.
        if *has_second {
            tally.compare_passes(&open_levels)?;
        }
        counted?;
        Ok((tally, *has_second && open_levels.is_empty()))
    }
}
