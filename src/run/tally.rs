//! The sums of finished tasks.

use std::collections::{BTreeMap, BTreeSet};

use super::task::{Pass, Record, Task};
use crate::error::Error;

/// Solutions by subtotal and pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(BTreeMap<u8, Subtotal>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Subtotal {
    /// One sum for each pass.
    solutions: [u128; 2],
    /// The tasks of both passes.
    tasks: usize,
}

impl Tally {
    /// A sum that saturates is above 32!, and so is never taken for a total.
    pub fn add(&mut self, record: Record) {
        let subtotal = self.0.entry(record.name.subtotal).or_default();
        subtotal.tasks += 1;
        let sum = &mut subtotal.solutions[record.name.pass as usize - 1];
        *sum = sum.saturating_add(record.count);
    }

    pub(super) fn with(mut self, record: Record) -> Self {
        self.add(record);
        self
    }

    pub(super) fn plus(mut self, other: Self) -> Self {
        for (subtotal, other) in other.0 {
            let subtotal = self.0.entry(subtotal).or_default();
            subtotal.tasks += other.tasks;
            for (own, sum) in subtotal.solutions.iter_mut().zip(other.solutions) {
                *own = own.saturating_add(sum);
            }
        }
        self
    }

    /// The first pass's solutions in each subtotal.
    pub fn subtotals(&self) -> impl Iterator<Item = (u8, u128)> {
        self.0.iter().map(|(&subtotal, own)| (subtotal, own.solutions[0]))
    }

    /// The subtotals that lack some of these tasks. No task may have been added twice.
    pub fn open_subtotals(&self, tasks: &[Task]) -> BTreeSet<u8> {
        let mut wanted = BTreeMap::<u8, usize>::new();
        tasks.iter().for_each(|task| *wanted.entry(task.name.subtotal).or_default() += 1);
        wanted.retain(|subtotal, tasks| self.0.get(subtotal).is_none_or(|own| own.tasks < *tasks));
        wanted.into_keys().collect()
    }

    /// The subtotals in which the passes differ, other than those that are still `open`, each with both sums.
    pub fn disagreements(&self, open: &BTreeSet<u8>) -> impl Iterator<Item = (u8, [u128; 2])> {
        let finished = self.0.iter().filter(|(subtotal, _)| !open.contains(subtotal));
        finished.map(|(&subtotal, own)| (subtotal, own.solutions)).filter(|(_, [first, second])| first != second)
    }

    /// Fails if there is any such subtotal.
    pub fn compare_passes(&self, open: &BTreeSet<u8>) -> Result<(), Error> {
        match self.disagreements(open).next() {
            Some((subtotal, [first, second])) => Err(Error::PassesDisagree { level: subtotal, first, second }),
            None => Ok(()),
        }
    }

    /// The number of solutions, given that every task of these passes has been added.
    pub fn total(&self, passes: &[Pass]) -> Result<u128, Error> {
        if passes.contains(&Pass::Second) {
            self.compare_passes(&BTreeSet::new())?;
        }
        Ok(self.subtotals().fold(0, |total, (_, sum)| total.saturating_add(sum)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::task::TaskName;

    fn tally(records: &[(Pass, u8, u128)]) -> Tally {
        let mut tally = Tally::default();
        for &(pass, level, count) in records {
            tally.add(Record { name: TaskName { pass, subtotal: level, index: 0 }, count });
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
