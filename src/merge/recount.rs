//! Counting recorded tasks again, by either auditor, and keeping a journal of that.

use std::collections::HashMap;
use std::sync::mpsc::{self, Sender};
use std::thread;

use super::audit::{Audit, Seed};
use crate::checkpoint::journal::Journal;
use crate::checkpoint::provenance::{Auditor, Provenance};
use crate::checkpoint::recorded::{Conflict, Recorded};
use crate::checkpoint::snapshot::Checkpoint;
use crate::count::engine::Engine;
use crate::count::request::Request;
use crate::count::setup::NO_KERNEL;
use crate::error::Error;
use crate::merge::selection::seed_of_files;
use crate::merge::sums::Sums;
use crate::methods::plain;
use crate::methods::work::Work;
use crate::run::clock::Stopwatch;
use crate::run::control::Halt;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::{Ending, TaskResults};
use crate::run::tally::Tally;
use crate::run::task::{Pass, Record, Task};

/// A count, laid out so that its tasks can be counted again.
pub struct Recounter {
    pub engine: Engine,
    pub work: Work,
    pub plan: Box<dyn Plan>,
    pub pool: Pool,
    /// Whether the plan has a second pass.
    pub has_double_check: bool,
    label: Option<String>,
}

/// What an audit has done.
pub struct Audited {
    /// Its tasks, or why it ended early.
    pub tasks: Result<Vec<usize>, Error>,
    pub seed: u64,
}

impl Recounter {
    pub fn new(request: &Request, work: Work, has_double_check: bool, audit: &Audit) -> Result<Self, Error> {
        let mut engine = request.engine.clone();
        // Unless the method itself counts, a small machine can merge any size.
        if !audit.counts() || audit.auditor != Auditor::Same {
            engine.memory = Some(u64::MAX);
        }
        let pool = engine.pool()?;
        let plan = engine.plan(&work, Pass::all(has_double_check), &pool)?;
        Ok(Self { engine, work, plan, pool, has_double_check, label: request.files.label.clone() })
    }

    /// What some files say about each of its tasks.
    pub fn compare<'a>(&'a self, files: Vec<&'a Checkpoint>, halt: &Halt) -> Result<Recorded<'a>, Error> {
        Recorded::new(&self.work.board, &*self.plan, files, halt)
    }

    /// Counts the audit's tasks again, but for those that its `own` checkpoint has. Any that differ become conflicts.
    pub fn audit(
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
        let seeks_fault =
            audit.mends && Sums::new(&self.work.board, recorded, self.has_double_check)?.fault().is_some();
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

    /// Counts the tasks. Each goes to `found` as soon as it is finished, and to any journal.
    pub fn recount(
        &self,
        tasks: &[usize],
        audit: &Audit,
        journal: Option<&mut Journal>,
        found: impl FnMut(Record) + Send,
    ) -> Result<(), Error> {
        if tasks.is_empty() {
            return Ok(());
        }
        let auditor = audit.auditor;
        if auditor == Auditor::Same {
            self.engine.prove_kernel(&self.work, &self.pool)?;
        }
        let Some(journal) = journal else { return self.count(tasks, auditor, None, found)?.counted };
        let run = Provenance { mends: audit.mends, ..self.provenance(auditor)? };
        let count = |lines| self.count(tasks, auditor, Some(lines), found);
        let Ending { counted, fault, .. } = journal.record(run, None, Stopwatch::start(), self.pool.halt(), count)?;
        if let Some(fault) = fault {
            // What went wrong with the count matters more than a failure to note it.
            journal.record_fault(fault).ok();
        }
        counted
    }

    fn count(
        &self,
        tasks: &[usize],
        auditor: Auditor,
        lines: Option<Sender<Record>>,
        mut found: impl FnMut(Record) + Send,
    ) -> Result<Ending, Error> {
        let Self { work, plan, pool, .. } = self;
        let (sender, records) = mpsc::channel();
        let pass_on = move || {
            for record in records {
                // The journal is gone only if it has failed, and that halts the run.
                if let Some(lines) = &lines {
                    lines.send(record).ok();
                }
                found(record);
            }
        };
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, pass_on).map_err(|cause| Error::Threads(cause.to_string()))?;
            let chosen: Vec<Task> = tasks.iter().map(|&task| plan.tasks()[task]).collect();
            pool.halt().control().set_progress(0.0);
            let results = TaskResults::new(pool, chosen.iter().map(|task| task.cost).sum(), Some(sender));
            let counted = match auditor {
                Auditor::Same => plan.count(tasks, pool, &results),
                Auditor::Plain => plain::recount::recount(&work.board, work.scheme, &chosen, pool, &results),
            };
            Ok(results.end(counted, Tally::default()))
        })
    }

    fn provenance(&self, auditor: Auditor) -> Result<Provenance, Error> {
        let mut run = self.engine.provenance(&self.work, self.label.as_deref())?;
        run.auditor = Some(auditor.to_string());
        if auditor == Auditor::Plain {
            run.kernel = NO_KERNEL.to_owned();
        }
        Ok(run)
    }
}
