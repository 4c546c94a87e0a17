//! Adding up checkpoints: any number of files, in any order, from any shards.

use std::collections::HashMap;
use std::time::Duration;

use super::gap::gaps;
use super::recorded::Recorded;
use super::work::Work;
use super::{Checkpoint, Conflict, Counter, Gap, Setup, Total, audit};
use crate::Error;
use crate::board::Board;
use crate::run::journal::Provenance;
use crate::run::{Crew, Halt, Pass, Plan, Tally, Task, TaskName};

/// What a wrong total is put down to.
const BLAMED: &str = "these checkpoints";

/// What some checkpoints come to. [`Counter::merge`] makes one.
#[derive(Clone, Debug)]
pub struct Merged {
    board: Board,
    setup: Setup,
    total: Option<Total>,
    has_double_check: bool,
    conflicts: Vec<Conflict>,
    gaps: Vec<Gap>,
    runs: Vec<(Provenance, usize)>,
    times: HashMap<Option<Provenance>, Duration>,
    audited: Vec<TaskName>,
    tasks_done: usize,
    tasks: usize,
    share_done: f64,
    elapsed: Duration,
    tally: Tally,
}

impl Counter {
    /// Adds up the checkpoints of one count, which may overlap. They decide the board and the method;
    /// this counter only asks for an [audit](Self::audit) or the [classes](Self::classes), and says what they run on.
    ///
    /// If an audit is cancelled or fails once something is known to be wrong, the error is that finding.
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
    /// let merged = Counter::new().audit(5).merge(&files)?;
    /// assert_eq!(merged.total().expect("no gap and no conflict").solutions()?, 365_596);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn merge(&self, files: &[Checkpoint]) -> Result<Merged, Error> {
        self.merge_reporting(files, |_| ())
    }

    /// The same, but it hands each conflict to `report` when it is found, since an audit can take hours.
    pub fn merge_reporting(
        &self,
        files: &[Checkpoint],
        mut report: impl FnMut(&Conflict) + Send,
    ) -> Result<Merged, Error> {
        let work = Checkpoint::first_work(files)?;
        let work = work.ok_or_else(|| Error::Unsupported("every checkpoint is empty".to_owned()))?;
        Checkpoint::all_fit(files, &work.header(None))?;
        let has_double_check = files.iter().any(|file| file.contents.has_double_check());
        // Without an audit nothing is counted, so a small machine can merge any size.
        let counter = if self.audit == 0 { self.clone().memory(u64::MAX) } else { self.clone() };
        let crew = counter.crew()?;
        let plan = counter.plan(&work, Pass::all(has_double_check), &crew)?;
        Checkpoint::all_fit(files, &work.header(Some(plan.fingerprint(crew.halt())?)))?;

        let mut recorded = Recorded::new(&*plan, files, crew.halt())?;
        recorded.conflicts.iter().for_each(&mut report);
        let tasks = plan.tasks();
        let tally = recorded.tally();
        let (done, missing): (Vec<usize>, Vec<usize>) = (0..tasks.len()).partition(|&task| recorded.has(task));
        let audit = counter.run_audit(&work, &*plan, &done, &crew, &mut recorded, report);

        // Whatever is known to be wrong outranks a stop, or any other end of the audit.
        let is_sound = recorded.conflicts.is_empty();
        if is_sound && has_double_check {
            tally.compare_passes(&tally.open_levels(tasks))?;
        }
        let sum = Total::new(&work.board, tally.total(&[Pass::First])?, None, has_double_check, BLAMED);
        let mut total = (is_sound && missing.is_empty()).then_some(sum);
        let audited = audit.map_err(|cause| finding_or(cause, &recorded.conflicts, total.as_ref()))?;
        if self.classes && !work.board.is_constrained() {
            total = total.map(|total| total.with_classes(&work.board, BLAMED, &crew)).transpose()?;
        }

        // A stop must not take the place of the conflicts.
        let unstoppable = Halt::default();
        let gaps = gaps(&*plan, &missing, files, if is_sound { crew.halt() } else { &unstoppable })?;
        Ok(Merged {
            setup: counter.setup_of(&work)?,
            board: work.board,
            total,
            has_double_check,
            runs: runs_by_date(&recorded),
            conflicts: recorded.conflicts,
            gaps,
            times: times(files),
            audited,
            tasks_done: done.len(),
            tasks: tasks.len(),
            share_done: share_done(tasks, &done, &missing),
            elapsed: files.iter().fold(Duration::ZERO, |sum, file| sum.saturating_add(file.contents.elapsed)),
            tally,
        })
    }

    /// Counts a sample of the tasks that are `done` again, and names them. Any that differ become conflicts.
    fn run_audit(
        &self,
        work: &Work,
        plan: &dyn Plan,
        done: &[usize],
        crew: &Crew,
        recorded: &mut Recorded,
        report: impl FnMut(&Conflict) + Send,
    ) -> Result<Vec<TaskName>, Error> {
        let seed = self.seed.unwrap_or_else(|| fastrand::Rng::new().u64(..));
        let chosen = audit::sample(plan.tasks(), done, self.audit, seed, crew.halt())?;
        if !chosen.is_empty() {
            self.prove_kernel(work, crew)?;
            audit::recount(plan, &chosen, crew, recorded, report)?;
        }
        Ok(chosen.iter().map(|&task| plan.tasks()[task].name).collect())
    }
}

/// What to report for an audit that ended early: whatever is known to be wrong, or else why it ended.
fn finding_or(cause: Error, conflicts: &[Conflict], total: Option<&Total>) -> Error {
    match conflicts.first() {
        Some(conflict) => Error::WrongCount(format!("{conflict}; the audit did not finish: {cause}")),
        None => total.and_then(|total| total.solutions().err()).unwrap_or(cause),
    }
}

/// Each known run, with the number of tasks that it is the first to record.
fn runs_by_date(recorded: &Recorded) -> Vec<(Provenance, usize)> {
    let mut tasks_by_run: HashMap<&Provenance, usize> = HashMap::new();
    for run in recorded.records().filter_map(|(_, run)| run) {
        *tasks_by_run.entry(run).or_default() += 1;
    }
    let mut runs: Vec<_> = tasks_by_run.into_iter().map(|(run, tasks)| (run.clone(), tasks)).collect();
    runs.sort_by_cached_key(|(run, tasks)| (run.date.clone(), run.to_string(), *tasks));
    runs
}

/// The share of the expected cost that is done.
fn share_done(tasks: &[Task], done: &[usize], missing: &[usize]) -> f64 {
    // Not `sum`, which gives -0 for no tasks.
    let cost = |some: &[usize]| some.iter().fold(0.0, |sum, &task| sum + tasks[task].cost);
    if missing.is_empty() { 1.0 } else { cost(done) / (cost(done) + cost(missing)) }
}

/// The wall time of the runs that describe themselves alike, and of those that are not known.
fn times(files: &[Checkpoint]) -> HashMap<Option<Provenance>, Duration> {
    let mut longest_copies: HashMap<_, Duration> = HashMap::new();
    for (run, first_task, time) in files.iter().flat_map(|file| file.contents.times()) {
        let longest = longest_copies.entry((run, first_task)).or_default();
        *longest = time.max(*longest);
    }
    let mut times: HashMap<_, Duration> = HashMap::new();
    for ((run, _), time) in longest_copies {
        let sum = times.entry(run.cloned()).or_default();
        *sum = sum.saturating_add(time);
    }
    times
}

fn core_hours(run: Option<&Provenance>, time: Duration) -> f64 {
    time.as_secs_f64() / 3600.0 * run.map_or(1, |run| run.threads.max(1)) as f64
}

impl Merged {
    /// `None` while there is a [gap](Self::gaps) or a [conflict](Self::conflicts).
    pub fn total(&self) -> Option<&Total> {
        self.total.as_ref()
    }

    /// What the checkpoints count.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The checkpoints' method and tasks, with the kernel and threads of the merge itself.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Whether some run has asked for a double check. The count is then whole only with that too.
    pub fn has_double_check(&self) -> bool {
        self.has_double_check
    }

    /// Records that contradict each other, up to 20, and those that the audit did not reproduce.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The runs that would finish the count.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The known runs by date, each with the number of tasks that it is the first to record.
    pub fn runs(&self) -> impl Iterator<Item = (&Provenance, usize)> {
        self.runs.iter().map(|(run, tasks)| (run, *tasks))
    }

    /// How many tasks the audit counted again.
    pub fn audited(&self) -> usize {
        self.audited.len()
    }

    /// The names of the audited tasks, as in the checkpoints.
    pub fn audited_tasks(&self) -> impl Iterator<Item = String> {
        self.audited.iter().map(TaskName::to_string)
    }

    /// The least share of wrong tasks, among those recorded, that the audit catches 19 times in 20.
    /// `None` without an audit.
    pub fn audit_detects(&self) -> Option<f64> {
        audit::least_caught(self.audited(), self.tasks_done).map(|wrong| wrong as f64 / self.tasks_done as f64)
    }

    /// All the tasks of the count.
    pub fn tasks(&self) -> usize {
        self.tasks
    }

    /// The tasks that have a record.
    pub fn tasks_done(&self) -> usize {
        self.tasks_done
    }

    /// The share of the expected time that is done, from 0 to 1.
    pub fn share_done(&self) -> f64 {
        self.share_done
    }

    /// The wall time of all the runs, added up.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// Each run's wall time by its threads, once however many files have a copy of it. A run that is not
    /// known, as in format 1, is taken to have had one thread.
    pub fn core_hours(&self) -> f64 {
        self.times.iter().fold(0.0, |sum, (run, &time)| sum + core_hours(run.as_ref(), time))
    }

    /// The core-hours that one of the [runs](Self::runs) took.
    pub fn core_hours_of(&self, run: &Provenance) -> f64 {
        self.times.get(&Some(run.clone())).map_or(0.0, |&time| core_hours(Some(run), time))
    }

    /// The solutions in each of the join's levels, once there is a total. The search has one, numbered 0.
    pub fn levels(&self) -> impl Iterator<Item = (u8, u128)> {
        self.tally.levels().filter(|_| self.total.is_some())
    }
}
