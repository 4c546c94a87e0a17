//! Counting recorded tasks again, by either auditor, and keeping a journal of that.

use std::sync::mpsc::{self, Sender};
use std::thread;

use super::setup::NO_KERNEL;
use super::work::Work;
use super::{Audit, Auditor, Counter};
use crate::run::clock::Stopwatch;
use crate::run::journal::{Header, Journal, Provenance};
use crate::run::{Ending, Plan, Pool, Record, Tally, Task, TaskResults};
use crate::{Error, host, plain};

/// A count, laid out so that its tasks can be counted again.
pub(super) struct Recounter<'a> {
    pub counter: &'a Counter,
    pub work: &'a Work,
    pub header: &'a Header,
    pub plan: &'a dyn Plan,
    pub pool: &'a Pool,
    /// Whether the plan has a second pass.
    pub has_double_check: bool,
}

impl Recounter<'_> {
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
            self.counter.prove_kernel(self.work, self.pool)?;
        }
        let Some(journal) = journal else { return self.count(tasks, auditor, None, found)?.counted };
        let run = Provenance { mends: audit.mends, ..self.provenance(auditor)? };
        let count = |lines| self.count(tasks, auditor, Some(lines), found);
        let Ending { counted, fault, .. } =
            journal.record(self.header, run, None, Stopwatch::start(), self.pool.halt(), count)?;
        if let Some(fault) = fault {
            // What went wrong with the count matters more than a failure to note it.
            journal.record_fault(self.header, fault).ok();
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
        let Self { work, plan, pool, .. } = *self;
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
                Auditor::Plain => plain::recount(&work.board, work.scheme, &chosen, pool, &results),
            };
            Ok(results.end(counted, Tally::default()))
        })
    }

    fn provenance(&self, auditor: Auditor) -> Result<Provenance, Error> {
        let mut run = self.counter.provenance(&self.counter.setup_of(self.work)?)?;
        run.auditor = Some(auditor.to_string());
        run.double_check = false;
        if auditor == Auditor::Plain {
            run.processor = host::cpu_name();
            run.kernel = NO_KERNEL.to_owned();
        }
        Ok(run)
    }
}
