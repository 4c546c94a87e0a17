//! Adding up checkpoints: any number of files, in any order, from any shards.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use strum::VariantArray;

use super::audit::Seed;
use super::gap::gaps;
use super::mend::mend;
use super::merged::{runs_by_date, share_done, times};
use super::recorded::Recorded;
use super::recount::Recounter;
use super::run_time::{self, RunTime};
use super::selection::seed_of_files;
use super::work::{Approach, Work};
use super::{
    Audit, Auditor, Checkpoint, Conflict, Counter, Doubt, Evidence, Merged, Method, SetAside, Total, evidence,
};
use crate::Error;
use crate::gpu::Device;
use crate::run::journal::Journal;
use crate::run::{Halt, Pass, Tally};

/// What a wrong total is put down to.
const BLAMED: &str = "these checkpoints";

/// What an audit has done.
struct Audited {
    /// Its tasks, or why it ended early.
    tasks: Result<Vec<usize>, Error>,
    seed: u64,
}

/// What the tasks that are done add up to.
struct Sums {
    tally: Tally,
    /// The finished levels in which the passes differ.
    disagreements: Vec<(u8, [u128; 2])>,
    /// `None` if tasks are missing, or counts differ.
    total: Option<Total>,
}

impl Sums {
    fn has_wrong_sum(&self) -> bool {
        !self.disagreements.is_empty() || self.total.as_ref().is_some_and(|total| total.solutions().is_err())
    }
}

impl Counter {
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
        let merged = self.examine(files, &Audit::new(), |_| ())?;
        match merged.disagreements[..] {
            [(level, [first, second]), ..] => Err(Error::PassesDisagree { level, first, second }),
            [] => Ok(merged),
        }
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
        mut report: impl FnMut(&Conflict) + Send,
    ) -> Result<Merged, Error> {
        let (mut journal, own) = audit.checkpoint.as_deref().map(|path| self.open_journal(path)).transpose()?.unzip();
        let work = Checkpoint::first_work(files.iter().chain(&own))?;
        let work = work.ok_or_else(|| Error::Unsupported("every checkpoint is empty".to_owned()))?;
        Checkpoint::all_fit(files.iter().chain(&own), &work.header(None))?;
        self.refuse_unfit(audit, &work)?;
        let has_double_check = files.iter().chain(&own).any(|file| file.contents.has_double_check());

        // Unless the method itself counts, a small machine can merge any size.
        let needs_memory = audit.counts() && audit.auditor == Auditor::Same;
        let counter = &if needs_memory { self.clone() } else { self.clone().memory(u64::MAX) };
        let pool = &counter.pool()?;
        let plan = &*counter.plan(&work, Pass::all(has_double_check), pool)?;
        let header = &work.header(Some(plan.fingerprint(pool.halt())?));
        Checkpoint::all_fit(files.iter().chain(&own), header)?;
        let recounter = Recounter { counter, work: &work, header, plan, pool, has_double_check };

        let mut recorded = Recorded::new(&work.board, plan, files.iter().chain(&own).collect(), pool.halt())?;
        recorded.conflicts.iter().for_each(&mut report);
        let mut audited = recounter.audit(audit, &mut recorded, own.as_ref(), journal.as_mut(), report)?;
        let Some(path) = audit.checkpoint.as_deref().filter(|_| audited.tasks.is_ok()) else {
            return recounter.sum_up(recorded, audited);
        };

        // What the audit wrote is read back, so that the findings are those of any later merge.
        drop((recorded, journal));
        let unstoppable = &Halt::default();
        if audit.mends {
            let (mut journal, contents) = Journal::open(path, unstoppable.control())?;
            let own = Checkpoint { name: path.to_owned(), contents };
            let recorded = Recorded::new(&work.board, plan, files.iter().chain([&own]).collect(), unstoppable)?;
            audited.tasks = mend(&recounter, &recorded, audit, &mut journal).and(audited.tasks);
        }
        let own = Checkpoint::open(path)?;
        let recorded = Recorded::new(&work.board, plan, files.iter().chain([&own]).collect(), unstoppable)?;
        recounter.sum_up(recorded, audited)
    }

    fn refuse_unfit(&self, audit: &Audit, work: &Work) -> Result<(), Error> {
        let problem = if matches!(work.approach, Approach::Squares { .. }) {
            "these checkpoints hold counts by square, which have no total: `squares` reads them".to_owned()
        } else if audit.auditor == Auditor::Plain && work.method() != Method::Join {
            format!("the plain auditor counts the tasks of the join, and these are of {}", work.method())
        } else if audit.auditor == Auditor::Plain && self.device != Device::Cpu {
            "the plain auditor does not run on a GPU".to_owned()
        } else if audit.checkpoint.is_none() && (audit.mends || audit.shard.is_some()) {
            "an audit needs a checkpoint to mend a count, or to be cut into shards".to_owned()
        } else {
            return self.refuse_long_label();
        };
        Err(Error::Unsupported(problem))
    }

    /// Locks a checkpoint, and reads what it holds.
    pub(super) fn open_journal(&self, path: &Path) -> Result<(Journal, Checkpoint), Error> {
        let (journal, contents) =
            Journal::open(path, &self.control).map_err(|error| self.control.or_cancelled(error))?;
        Ok((journal, Checkpoint { name: path.to_owned(), contents }))
    }
}

impl Recounter<'_> {
    /// Counts the audit's tasks again, but for those that its `own` checkpoint has. Any that differ become conflicts.
    fn audit(
        &self,
        audit: &Audit,
        recorded: &mut Recorded,
        own: Option<&Checkpoint>,
        journal: Option<&mut Journal>,
        mut report: impl FnMut(&Conflict) + Send,
    ) -> Result<Audited, Error> {
        let seed = match audit.chosen_seed() {
            Seed::Number(seed) => seed,
            Seed::FromFiles => seed_of_files(recorded),
        };
        let chosen = match audit.choose(recorded, seed, self.pool.halt()) {
            Err(Error::Cancelled) => return Ok(Audited { tasks: Err(Error::Cancelled), seed }),
            chosen => chosen?,
        };
        let left = self.left_to_audit(audit, &chosen, recorded, own)?;
        let compare = |record| recorded.audit(record, audit.auditor).into_iter().for_each(&mut report);
        Ok(Audited { tasks: self.recount(&left, audit, journal, compare).map(|()| chosen), seed })
    }

    /// The chosen tasks, less those that earlier runs of this audit have counted.
    ///
    /// When a sum is wrong and no conflict shows where, an audit on file may be as wrong as the record. A mend then
    /// goes by earlier mends alone. It carries on one that was stopped, and starts again after one that found nothing.
    fn left_to_audit(
        &self,
        audit: &Audit,
        chosen: &[usize],
        recorded: &Recorded,
        own: Option<&Checkpoint>,
    ) -> Result<Vec<usize>, Error> {
        let seeks_fault = audit.mends && self.sums(recorded)?.has_wrong_sum();
        let mut earlier_counts = HashMap::new();
        for entry in own.iter().flat_map(|own| own.contents.audits()) {
            let is_mend = entry.run.is_some_and(|run| run.mends);
            if recorded.is_trusted(entry) && Auditor::of(entry.run) == audit.auditor && (is_mend || !seeks_fault) {
                *earlier_counts.entry(entry.record.name).or_insert(0) += 1;
            }
        }
        let times_counted = |task: usize| earlier_counts.get(&recorded.tasks[task].name).copied().unwrap_or(0);
        let whole_rounds = chosen.iter().map(|&task| times_counted(task)).min().filter(|_| seeks_fault).unwrap_or(0);
        Ok(chosen.iter().copied().filter(|&task| times_counted(task) == whole_rounds).collect())
    }

    fn sums(&self, recorded: &Recorded) -> Result<Sums, Error> {
        let tally = recorded.tally();
        let open_levels = tally.open_levels(recorded.tasks);
        let mut disagreements = Vec::new();
        if self.has_double_check && recorded.conflicts.is_empty() {
            disagreements.extend(tally.disagreements(&open_levels));
        }
        let is_whole = open_levels.is_empty() && recorded.conflicts.is_empty() && disagreements.is_empty();
        let sum = Total::new(&self.work.board, tally.total(&[Pass::First])?, None, self.has_double_check, BLAMED);
        Ok(Sums { tally, disagreements, total: is_whole.then_some(sum) })
    }

    fn sum_up(&self, recorded: Recorded, audited: Audited) -> Result<Merged, Error> {
        let Self { counter, work, plan, pool, has_double_check, .. } = *self;
        let tasks = plan.tasks();
        let Sums { tally, disagreements, mut total } = self.sums(&recorded)?;
        let (done, missing): (Vec<usize>, Vec<usize>) = (0..tasks.len()).partition(|&task| recorded.is_done(task));
        let is_sound = recorded.conflicts.is_empty() && disagreements.is_empty();

        // Whatever is known to be wrong outranks a stop, or any other end of the audit.
        let Audited { tasks: audited, seed } = audited;
        let audited =
            audited.map_err(|cause| finding_or(cause, &recorded.conflicts, &disagreements, total.as_ref()))?;
        if counter.classes && !work.board.is_constrained() {
            total = total.map(|total| total.with_classes(&work.board, BLAMED, pool)).transpose()?;
        }
        let unstoppable = Halt::default();
        let gaps = gaps(plan, &missing, &recorded, if is_sound { pool.halt() } else { &unstoppable })?;

        let evidence = Evidence::new(&recorded, Auditor::VARIANTS, seed);
        let evidence_of = |&auditor: &Auditor| (auditor, Evidence::new(&recorded, &[auditor], seed));
        Ok(Merged {
            setup: counter.setup_of(work)?,
            board: work.board.clone(),
            total,
            has_double_check,
            disagreements,
            gaps,
            runs: runs_by_date(&recorded),
            times: times(&recorded.files),
            run_times: RunTime::by_setting(run_time::of_files(&recorded.files)),
            audited: audited.iter().map(|&task| tasks[task].name).collect(),
            audits: evidence::audits(&recorded),
            seed,
            is_seed_from_files: seed == seed_of_files(&recorded),
            evidence,
            evidence_by_auditor: Auditor::VARIANTS.iter().map(evidence_of).collect(),
            set_aside: SetAside::all(&recorded),
            doubts: Doubt::all(&recorded),
            tasks_done: done.len(),
            tasks: tasks.len(),
            share_done: share_done(tasks, &done, &missing),
            elapsed: recorded.files.iter().fold(Duration::ZERO, |sum, file| sum.saturating_add(file.contents.elapsed)),
            tally,
            conflicts: recorded.conflicts,
        })
    }
}

/// What to report for an audit that ended early: whatever is known to be wrong, or else why it ended.
fn finding_or(cause: Error, conflicts: &[Conflict], disagreements: &[(u8, [u128; 2])], total: Option<&Total>) -> Error {
    match (conflicts, disagreements) {
        ([conflict, ..], _) => Error::WrongCount(format!("{conflict}; the audit did not finish: {cause}")),
        (_, &[(level, [first, second]), ..]) => Error::PassesDisagree { level, first, second },
        _ => total.and_then(|total| total.solutions().err()).unwrap_or(cause),
    }
}
