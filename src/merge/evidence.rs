//! What audits have shown about some checkpoints, and what they could have missed.

use std::collections::{HashMap, HashSet};

use super::selection::lot;
use crate::checkpoint::line::RejectedCount;
use crate::checkpoint::provenance::{Auditor, Provenance, run_id};
use crate::checkpoint::recorded::Recorded;

/// The chance with which an audit is said to catch a fault.
const CONFIDENCE: f64 = 0.95;

/// The tasks that have been counted again with the same result, by this merge or by audits that its files record.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    confirmed: usize,
    sample: usize,
    recorded: usize,
}

impl Evidence {
    /// The evidence from some auditors.
    pub(super) fn new(recorded: &Recorded, auditors: &[Auditor], seed: u64) -> Self {
        let tasks = || recorded.records().map(|(task, _)| task);
        let is_confirmed = |&task: &usize| auditors.iter().any(|&auditor| recorded.is_confirmed_by(task, auditor));
        let lot = |task: usize| lot(seed, recorded.tasks[task].name);
        let confirmed: Vec<usize> = tasks().filter(is_confirmed).collect();
        if confirmed.is_empty() {
            return Self::default();
        }
        let first_gap = tasks().filter(|task| !is_confirmed(task)).map(lot).min();
        let sample = confirmed.iter().filter(|&&task| first_gap.is_none_or(|gap| lot(task) < gap)).count();
        Self { confirmed: confirmed.len(), sample, recorded: tasks().count() }
    }

    /// How many they are.
    pub fn confirmed(self) -> usize {
        self.confirmed
    }

    /// The size of the largest sample, by the merge's seed, that is wholly among them. The others may have been picked.
    pub fn sample(self) -> usize {
        self.sample
    }

    /// The least share of wrong tasks, among those recorded, that such a sample catches 19 times in 20. `None` if it
    /// is empty.
    pub fn detects(self) -> Option<f64> {
        least_caught(self.sample, self.recorded).map(|wrong| wrong as f64 / self.recorded as f64)
    }
}

/// The fewest wrong tasks of which such a sample holds one, 19 times in 20.
fn least_caught(sampled: usize, tasks: usize) -> Option<usize> {
    // Each further wrong task must lie among those that are neither sampled nor wrong already.
    let missed = (0..tasks).scan(1.0, |missed, wrong| {
        *missed *= (tasks - wrong).saturating_sub(sampled) as f64 / (tasks - wrong) as f64;
        Some(*missed)
    });
    (1..).zip(missed).find(|&(_, missed)| missed <= 1.0 - CONFIDENCE).map(|(wrong, _)| wrong)
}

/// Each known audit by date, with the number of tasks that it has counted. Faulty ones are left out.
pub(super) fn audits(recorded: &Recorded) -> Vec<(Provenance, usize)> {
    let mut tasks_by_run: HashMap<&Provenance, HashSet<_>> = HashMap::new();
    for entry in recorded.files.iter().flat_map(|file| file.contents.audits()).filter(|&own| recorded.is_trusted(own)) {
        if let Some(run) = entry.run {
            tasks_by_run.entry(run).or_default().insert(entry.record.name);
        }
    }
    let mut audits: Vec<_> = tasks_by_run.into_iter().map(|(run, tasks)| (run.clone(), tasks.len())).collect();
    audits.sort_by(|(a, _), (b, _)| (a.date(), a.id()).cmp(&(b.date(), b.id())));
    audits
}

/// One run's count of one task, which is still in its file but no longer stands.
#[derive(Clone, Debug)]
pub struct SetAside(RejectedCount);

impl SetAside {
    /// Those of some files, each once, in order of task.
    pub(super) fn all(recorded: &Recorded) -> Vec<Self> {
        let mut asides = recorded.asides.clone();
        asides.sort_by_cached_key(|aside| (aside.record.name, aside.record.count, aside.run.clone()));
        asides.into_iter().map(Self).collect()
    }

    /// The task's name.
    pub fn task(&self) -> String {
        self.0.record.name.to_string()
    }

    /// The count that was recorded.
    pub fn count(&self) -> u128 {
        self.0.record.count
    }

    /// The [id](Provenance::id) of the run that recorded it, or `unknown`.
    pub fn run(&self) -> &str {
        &self.0.run
    }

    /// Why it was set aside, for people.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }
}

/// A run that has miscounted. Its audits vouch for nothing, and its other tasks must be counted again.
#[derive(Clone, Debug)]
pub struct Doubt {
    id: String,
    run: Option<Provenance>,
    unconfirmed: usize,
}

impl Doubt {
    /// The runs of some files that have had a count set aside, or have failed a check, in order of id.
    pub(super) fn all(recorded: &Recorded) -> Vec<Self> {
        let doubt = |id: &str| {
            let mut runs = recorded.files.iter().flat_map(|file| file.contents.times()).filter_map(|(run, ..)| run);
            let unconfirmed = recorded.unconfirmed().filter(|(_, source)| run_id(source.run) == id);
            Self { id: id.to_owned(), run: runs.find(|run| run.id() == id).cloned(), unconfirmed: unconfirmed.count() }
        };
        recorded.faulty_runs.iter().copied().map(doubt).collect()
    }

    /// The run's [id](Provenance::id), or `unknown`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The run, if one of the files describes it.
    pub fn run(&self) -> Option<&Provenance> {
        self.run.as_ref()
    }

    /// Its tasks that no sound run has counted again. They are missing from the count.
    pub fn unconfirmed(&self) -> usize {
        self.unconfirmed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_caught_follows_the_hypergeometric_law() {
        // Three of ten all miss k wrong ones with chance C(10 - k, 3) / 120: 10/120 for five, 4/120 for six.
        assert_eq!(least_caught(3, 10), Some(6));
        // Among very many, it is the rule of three.
        assert!((2940..=2960).contains(&least_caught(100, 100_000).unwrap()));
        assert_eq!([least_caught(10, 10), least_caught(0, 10), least_caught(0, 0)], [Some(1), None, None]);
    }
}
