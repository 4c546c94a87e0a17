//! Where workers enter their results: a counter for each, added up at the end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, OnceLock};

use super::threads::current_worker;
use super::{Control, Pass, Plan, Pool, Record, Schedule, Stopped, Task};
use crate::Error;

/// Solutions by level and pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(BTreeMap<u8, LevelTally>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct LevelTally {
    /// One sum for each pass.
    solutions: [u128; 2],
    /// The tasks of both passes.
    tasks: usize,
}

impl Tally {
    /// A sum that saturates is above 32!, and so is never taken for a total.
    pub fn add(&mut self, record: Record) {
        let level = self.0.entry(record.name.level).or_default();
        level.tasks += 1;
        let sum = &mut level.solutions[record.name.pass as usize - 1];
        *sum = sum.saturating_add(record.count);
    }

    pub(super) fn with(mut self, record: Record) -> Self {
        self.add(record);
        self
    }

    pub(super) fn plus(mut self, other: Self) -> Self {
        for (level, other) in other.0 {
            let level = self.0.entry(level).or_default();
            level.tasks += other.tasks;
            for (own, sum) in level.solutions.iter_mut().zip(other.solutions) {
                *own = own.saturating_add(sum);
            }
        }
        self
    }

    /// The first pass's solutions in each level.
    pub fn levels(&self) -> impl Iterator<Item = (u8, u128)> {
        self.0.iter().map(|(&level, own)| (level, own.solutions[0]))
    }

    /// The levels that lack some of these tasks. No task may have been added twice.
    pub fn open_levels(&self, tasks: &[Task]) -> BTreeSet<u8> {
        let mut wanted = BTreeMap::<u8, usize>::new();
        tasks.iter().for_each(|task| *wanted.entry(task.name.level).or_default() += 1);
        wanted.retain(|level, tasks| self.0.get(level).is_none_or(|own| own.tasks < *tasks));
        wanted.into_keys().collect()
    }

    /// The levels in which the passes differ, other than those that are still `open`, each with both sums.
    pub fn disagreements(&self, open: &BTreeSet<u8>) -> impl Iterator<Item = (u8, [u128; 2])> {
        let finished = self.0.iter().filter(|(level, _)| !open.contains(level));
        finished.map(|(&level, own)| (level, own.solutions)).filter(|(_, [first, second])| first != second)
    }

    /// Fails if there is any such level.
    pub fn compare_passes(&self, open: &BTreeSet<u8>) -> Result<(), Error> {
        match self.disagreements(open).next() {
            Some((level, [first, second])) => Err(Error::PassesDisagree { level, first, second }),
            None => Ok(()),
        }
    }

    /// The number of solutions, given that every task of these passes has been added.
    pub fn total(&self, passes: &[Pass]) -> Result<u128, Error> {
        if passes.contains(&Pass::Second) {
            self.compare_passes(&BTreeSet::new())?;
        }
        Ok(self.levels().fold(0, |total, (_, sum)| total.saturating_add(sum)))
    }
}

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

    /// Counts every task of a plan, and leaves the progress as it is.
    pub fn count_all(plan: &dyn Plan, pool: &Pool) -> Result<Tally, Error> {
        let results = Self::new(pool, f64::INFINITY, None);
        plan.count(&(0..plan.tasks().len()).collect::<Vec<_>>(), pool, &results)?;
        Ok(results.close(Tally::default()))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::TaskName;

    fn tally(records: &[(Pass, u8, u128)]) -> Tally {
        let mut tally = Tally::default();
        for &(pass, level, count) in records {
            tally.add(Record { name: TaskName { pass, level, index: 0 }, count });
        }
        tally
    }

    #[test]
    fn sums_pass_64_bits() {
        let most = u128::from(u64::MAX);
        let tally = tally(&[(Pass::First, 1, most), (Pass::First, 1, most), (Pass::First, 2, 2)]);
        assert_eq!(tally.total(Pass::all(false)).unwrap(), 1 << 65);
    }

    #[test]
    fn passes_must_agree_in_each_level_not_only_in_total() {
        let tally = tally(&[(Pass::First, 1, 5), (Pass::First, 2, 7), (Pass::Second, 1, 7), (Pass::Second, 2, 5)]);
        assert!(matches!(tally.total(Pass::all(true)), Err(Error::PassesDisagree { level: 1, first: 5, second: 7 })));
    }
}
