//! Which settings a count's time was spent with. A checkpoint may be begun on one machine and finished on another.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::contents::Spent;
use super::provenance::Provenance;
use super::snapshot::Checkpoint;
use crate::run::task::TaskName;

/// The wall time of those runs of a count that had the same kernel and number of threads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunTime {
    kernel: String,
    threads: usize,
    elapsed: Duration,
}

impl RunTime {
    pub(crate) fn new(kernel: &str, threads: usize, elapsed: Duration) -> Self {
        Self { kernel: kernel.to_owned(), threads, elapsed }
    }

    /// Adds up those that are alike. The longest comes first.
    pub(crate) fn by_setting(runs: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut sums: BTreeMap<_, Duration> = BTreeMap::new();
        for Self { kernel, threads, elapsed } in runs {
            let sum = sums.entry((kernel, threads)).or_default();
            *sum = sum.saturating_add(elapsed);
        }
        let mut all: Vec<Self> =
            sums.into_iter().map(|((kernel, threads), elapsed)| Self { kernel, threads, elapsed }).collect();
        all.sort_by_key(|run| Reverse(run.elapsed));
        all
    }

    /// As [`Setup::kernel`](crate::Setup::kernel) names it, or `unknown` for runs that did not describe themselves.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The CPU threads. Runs that did not describe themselves are taken to have had one.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Their wall time together.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

/// The time of each run, with its first task. Of a run that several files have, it takes the longest copy.
pub(crate) fn without_copies<'a>(
    files: &[&'a Checkpoint],
) -> HashMap<(Option<&'a Provenance>, Option<TaskName>), Spent> {
    let mut longest_copies: HashMap<_, Spent> = HashMap::new();
    for (run, first_task, spent) in files.iter().flat_map(|file| file.contents.times()) {
        let longest = longest_copies.entry((run, first_task)).or_default();
        *longest = spent.max(*longest);
    }
    longest_copies
}

/// One for each run that has recorded a task, but for audits.
pub(crate) fn of_files(files: &[&Checkpoint]) -> Vec<RunTime> {
    let mut times = without_copies(files);
    times.retain(|(run, first_task), _| first_task.is_some() && run.is_none_or(|run| run.auditor().is_none()));
    let time = |((run, _), spent): ((Option<&Provenance>, _), Spent)| RunTime {
        kernel: run.map_or("unknown", Provenance::kernel).to_owned(),
        threads: run.map_or(1, Provenance::threads),
        elapsed: spent.wall,
    };
    times.into_iter().map(time).collect()
}
