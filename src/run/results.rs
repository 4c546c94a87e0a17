//! Where workers enter their results: a counter for each, added up at the end.

use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, OnceLock};

use super::control::{Control, Stopped};
use super::pool::Pool;
use super::schedule::Schedule;
use super::tally::Tally;
use super::task::{Record, Task};
use super::threads::current_worker;
use crate::error::Error;

/// A run has found its own machine at fault.
pub struct MachineFault {
    /// One line, for people.
    pub reason: String,
    /// The tasks that were finished since the machine was last seen to be right.
    pub records: Vec<Record>,
}

/// How a run ended.
pub struct Ending {
    pub counted: Result<(), Error>,
    pub fault: Option<MachineFault>,
    /// The tasks that were finished, whether or not all were.
    pub tally: Tally,
}

/// The results and progress of one run.
pub struct TaskResults {
    /// One for each worker. No two share one, so they never wait for these locks.
    tallies: Vec<Mutex<Tally>>,
    control: Control,
    total_cost: f64,
    /// Unbounded, so that a worker never waits for the journal.
    records: Option<Sender<Record>>,
    fault: Mutex<Option<MachineFault>>,
    /// What audits have found for some of the tasks, in order of name.
    audits: Vec<Record>,
    /// The first task to come out otherwise, and its audit.
    contradiction: OnceLock<[Record; 2]>,
}

impl TaskResults {
    /// Results for tasks that cost `total_cost` together. It sends each finished one to `records`.
    pub fn new(pool: &Pool, total_cost: f64, records: Option<Sender<Record>>) -> Self {
        let tallies = (0..pool.threads()).map(|_| Mutex::default()).collect();
        Self {
            tallies,
            control: pool.halt().control().clone(),
            total_cost,
            records,
            fault: Mutex::default(),
            audits: Vec::new(),
            contradiction: OnceLock::new(),
        }
    }

    /// Has each finished task compared with any of these counts of it.
    pub fn compared_with(self, mut audits: Vec<Record>) -> Self {
        audits.sort_unstable_by_key(|audit| audit.name);
        Self { audits, ..self }
    }

    /// Notes that work of this cost is done.
    pub fn advance(&self, cost: f64) {
        self.control.advance(cost / self.total_cost);
    }

    /// Enters a finished task.
    pub fn finish(&self, record: Record) {
        self.own_tally().add(record);
        self.report(record);
    }

    /// Counts the `chosen` of these tasks, each of which is a subtree or a few that one thread can `count` by itself.
    pub fn count_subtrees(
        &self,
        tasks: &[Task],
        chosen: &[usize],
        schedule: Schedule,
        pool: &Pool,
        count: impl Fn(usize) -> Result<u128, Stopped> + Sync,
    ) -> Result<(), Error> {
        let count = |task: usize| {
            let record = Record { name: tasks[task].name, count: count(task)? };
            self.report(record);
            self.advance(tasks[task].cost);
            Ok(record)
        };
        if pool.needs_cursor(schedule) {
            let add = |record| self.own_tally().add(record);
            return pool.share(chosen.len(), pool.threads(), |(): &mut (), i| count(chosen[i]).map(add));
        }
        pool.schedule(chosen, schedule, &mut self.own_tally(), count)
    }

    fn own_tally(&self) -> MutexGuard<'_, Tally> {
        self.tallies[current_worker() % self.tallies.len()].lock().expect("no worker panics")
    }

    /// Compares a finished task with its audits, and sends it to the journal.
    fn report(&self, record: Record) {
        let later = &self.audits[self.audits.partition_point(|audit| audit.name < record.name)..];
        if let Some(&audit) = later.iter().take_while(|audit| audit.name == record.name).find(|&&own| own != record) {
            self.contradiction.get_or_init(|| [record, audit]);
        }
        if let Some(records) = &self.records {
            // The receiver is gone only if the journal has failed, and that halts the run.
            records.send(record).ok();
        }
    }

    /// Takes back some finished tasks. The count must then fail.
    #[cfg(feature = "cuda")]
    pub fn report_fault(&self, fault: MachineFault) {
        *self.fault.lock().expect("no worker panics") = Some(fault);
    }

    /// Ends a run whose counting came to `counted`. A task that differs from its audit is the graver failure.
    pub fn end(mut self, counted: Result<(), Error>, earlier: Tally) -> Ending {
        let contradiction = self.contradiction.take().map(|[Record { name, count }, audit]| {
            Error::WrongCount(format!("task {name} came to {count}, but an audit has found {}", audit.count))
        });
        let fault = self.fault.get_mut().expect("no worker panics").take();
        Ending { counted: contradiction.map_or(counted, Err), fault, tally: self.close(earlier) }
    }

    /// Adds the workers' counters to `tally`.
    pub fn close(self, tally: Tally) -> Tally {
        self.tallies.into_iter().map(|own| own.into_inner().expect("no worker panics")).fold(tally, Tally::plus)
    }
}
