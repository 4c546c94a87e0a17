//! What a merge has found.

use std::collections::HashMap;
use std::time::Duration;

use super::evidence::{Doubt, Evidence, SetAside};
use super::gap::Gap;
use crate::board::Board;
use crate::checkpoint::contents::Spent;
use crate::checkpoint::provenance::{Auditor, Provenance};
use crate::checkpoint::recorded::{Conflict, Recorded};
use crate::checkpoint::run_time::{self, RunTime};
use crate::checkpoint::snapshot::Checkpoint;
use crate::count::setup::Setup;
use crate::count::total::Total;
use crate::run::tally::Tally;
use crate::run::task::{Task, TaskName};

/// What some checkpoints come to. [`Counter::merge`](crate::Counter::merge) makes one.
#[derive(Clone, Debug)]
pub struct Merged {
    pub(super) board: Board,
    pub(super) setup: Setup,
    pub(super) total: Option<Total>,
    pub(super) has_double_check: bool,
    pub(super) conflicts: Vec<Conflict>,
    pub(super) disagreements: Vec<(u8, [u128; 2])>,
    pub(super) gaps: Vec<Gap>,
    pub(super) runs: Vec<(Provenance, usize)>,
    pub(super) times: HashMap<Option<Provenance>, Spent>,
    pub(super) run_times: Vec<RunTime>,
    pub(super) audited: Vec<TaskName>,
    pub(super) audits: Vec<(Provenance, usize)>,
    pub(super) seed: u64,
    pub(super) is_seed_from_files: bool,
    pub(super) evidence: Evidence,
    pub(super) evidence_by_auditor: HashMap<Auditor, Evidence>,
    pub(super) set_aside: Vec<SetAside>,
    pub(super) doubts: Vec<Doubt>,
    pub(super) tasks_done: usize,
    pub(super) tasks: usize,
    pub(super) share_done: f64,
    pub(super) elapsed: Duration,
    pub(super) tally: Tally,
}

/// Each known run, with the number of tasks that it is the first to record.
pub(super) fn runs_by_date(recorded: &Recorded) -> Vec<(Provenance, usize)> {
    let mut tasks_by_run: HashMap<&Provenance, usize> = HashMap::new();
    for run in recorded.done().filter_map(|(_, source)| source.run) {
        *tasks_by_run.entry(run).or_default() += 1;
    }
    let mut runs: Vec<_> = tasks_by_run.into_iter().map(|(run, tasks)| (run.clone(), tasks)).collect();
    runs.sort_by_cached_key(|(run, tasks)| (run.date.clone(), run.to_string(), *tasks));
    runs
}

/// The share of the expected cost that is done.
pub(super) fn share_done(tasks: &[Task], done: &[usize], missing: &[usize]) -> f64 {
    // Not `sum`, which gives -0 for no tasks.
    let cost = |some: &[usize]| some.iter().fold(0.0, |sum, &task| sum + tasks[task].cost);
    if missing.is_empty() { 1.0 } else { cost(done) / (cost(done) + cost(missing)) }
}

/// The time of each known run, and that of all the others.
pub(super) fn times(files: &[&Checkpoint]) -> HashMap<Option<Provenance>, Spent> {
    let mut times: HashMap<_, Spent> = HashMap::new();
    for ((run, _), spent) in run_time::without_copies(files) {
        times.entry(run.cloned()).or_default().add(spent);
    }
    times
}

fn core_hours(spent: &Spent) -> f64 {
    spent.cpu.as_secs_f64() / 3600.0
}

impl Merged {
    /// `None` while there is a [gap](Self::gaps), a [conflict](Self::conflicts) or a [disagreement](Self::disagreements).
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

    /// The finished levels in which the passes differ, each with both sums. [`merge`](crate::Counter::merge) fails
    /// instead.
    pub fn disagreements(&self) -> &[(u8, [u128; 2])] {
        &self.disagreements
    }

    /// The counts that have been found wrong, or that came from a machine just before it failed a check.
    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }

    /// The runs that are known to have miscounted.
    pub fn doubts(&self) -> &[Doubt] {
        &self.doubts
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

    /// The audit's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Whether that is the one [which the recorded counts give](crate::Audit::seed_from_files).
    pub fn is_seed_from_files(&self) -> bool {
        self.is_seed_from_files
    }

    /// What the auditors have confirmed between them.
    pub fn evidence(&self) -> Evidence {
        self.evidence
    }

    /// What one of them has.
    pub fn evidence_of(&self, auditor: Auditor) -> Evidence {
        self.evidence_by_auditor[&auditor]
    }

    /// The audits that the files record, by date, each with the number of tasks that it counted.
    pub fn audits(&self) -> impl Iterator<Item = (&Provenance, usize)> {
        self.audits.iter().map(|(run, tasks)| (run, *tasks))
    }

    /// All the tasks of the count.
    pub fn tasks(&self) -> usize {
        self.tasks
    }

    /// The tasks that have a record, less those that only a [faulty run](Self::doubts) has counted.
    pub fn tasks_done(&self) -> usize {
        self.tasks_done
    }

    /// The share of the expected time that is done, from 0 to 1.
    pub fn share_done(&self) -> f64 {
        self.share_done
    }

    /// The wall time of all the runs, added up. Audits are left out.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// That time by the kernel and threads that it was spent with, the longest first.
    pub fn run_times(&self) -> &[RunTime] {
        &self.run_times
    }

    /// The CPU time of all the runs, each once however many files have a copy of it. Audits are left out.
    ///
    /// Releases up to 0.3.0 recorded none, so for their runs it is the wall time multiplied by the threads. A run that
    /// is not known, as in format 1, is taken to have had one thread.
    pub fn core_hours(&self) -> f64 {
        let counts = self.times.iter().filter(|(run, _)| run.as_ref().is_none_or(|run| run.auditor().is_none()));
        counts.fold(0.0, |sum, (_, spent)| sum + core_hours(spent))
    }

    /// The core-hours that one of the [runs](Self::runs) or the [audits](Self::audits) took.
    pub fn core_hours_of(&self, run: &Provenance) -> f64 {
        self.times.get(&Some(run.clone())).map_or(0.0, core_hours)
    }

    /// The solutions in each of the join's levels, once there is a total. The search has one, numbered 0.
    pub fn levels(&self) -> impl Iterator<Item = (u8, u128)> {
        self.tally.subtotals().filter(|_| self.total.is_some())
    }
}
