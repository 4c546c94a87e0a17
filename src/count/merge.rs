//! Adding up checkpoints: any number of files, in any order, from any shards.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use super::{Request, Work};
use crate::Error;
use crate::run::journal::Contents;
use crate::run::shard::{Shard, deal};
use crate::run::{Crew, Ledger, Plan, Record, Tally, Task};

/// Two different counts for one task.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    /// The record that came first.
    pub first: Record,
    /// The other count.
    pub other: u128,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task {} has both {} and {} solutions", self.first.name, self.first.count, self.other)
    }
}

/// The count of each of a plan's tasks, where it is known.
pub(super) struct Results<'a> {
    tasks: &'a [Task],
    counts: Vec<Option<u128>>,
}

impl<'a> Results<'a> {
    pub fn new(plan: &'a dyn Plan) -> Self {
        Self { tasks: plan.tasks(), counts: Vec::new() }
    }

    /// Takes in records, and returns those that contradict earlier ones.
    pub fn add(&mut self, records: &[Record]) -> Result<Vec<Conflict>, String> {
        let mut conflicts = Vec::new();
        for &Record { name, count } in records {
            let task = self.tasks.binary_search_by_key(&name, |task| task.name);
            let task = task.map_err(|_| format!("it records task {name}, which this work does not have"))?;
            self.counts.resize(self.tasks.len(), None);
            let first = *self.counts[task].get_or_insert(count);
            conflicts
                .extend((first != count).then_some(Conflict { first: Record { name, count: first }, other: count }));
        }
        Ok(conflicts)
    }

    pub fn has(&self, task: usize) -> bool {
        self.counts.get(task).is_some_and(Option::is_some)
    }

    pub fn tally(&self, tasks: impl IntoIterator<Item = usize>) -> Tally {
        let mut tally = Tally::default();
        for task in tasks {
            self.counts[task].into_iter().for_each(|count| tally.add(Record { name: self.tasks[task].name, count }));
        }
        tally
    }
}

/// A run that would fill a gap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// `None` if the count is not in shards.
    pub shard: Option<Shard>,
    /// The position of the file that it was begun in, if one was given.
    pub begun_in: Option<usize>,
    /// The positions of the files that have some of its tasks.
    pub holders: BTreeSet<usize>,
}

/// What some checkpoints come to.
#[derive(Debug)]
pub struct Merged {
    /// What they all name.
    pub work: Work,
    /// Records that contradict others, with the files that hold the first and the other.
    pub conflicts: Vec<(Conflict, [PathBuf; 2])>,
    /// Recorded counts that the audit did not reproduce.
    pub failed_audits: Vec<Conflict>,
    /// How many tasks the audit counted again.
    pub audited: usize,
    /// The tasks that have a record.
    pub tasks_done: usize,
    /// All the tasks.
    pub tasks: usize,
    /// The share of the expected time that is done.
    pub share_done: f64,
    /// Empty once every task has a record.
    pub gaps: Vec<Gap>,
    /// The wall time of all the files' runs, added up.
    pub elapsed: Duration,
    tally: Tally,
}

impl Merged {
    /// Merges checkpoints, and counts `audit` of their tasks again, chosen at random.
    pub fn new(files: &[(PathBuf, Contents)], audit: usize, request: &Request) -> Result<Self, Error> {
        let refuse = |path: &PathBuf, problem| Error::Checkpoint { path: path.clone(), problem };
        let mut named = files.iter().filter_map(|(path, contents)| Some((path, contents.work.as_ref()?)));
        let (first_path, name) =
            named.next().ok_or_else(|| Error::Unsupported("every checkpoint is empty".to_owned()))?;
        if let Some((path, other)) = named.find(|(_, other)| *other != name) {
            return Err(refuse(path, format!("it is for other work ({other}) than {} ({name})", first_path.display())));
        }
        let work = Work::parse(name).map_err(|problem| refuse(first_path, problem))?;
        // Without an audit nothing is counted, so a small machine can merge any size.
        let request = Request { memory: if audit == 0 { Some(u64::MAX) } else { request.memory }, ..request.clone() };
        let crew = request.crew()?;
        let plan = request.plan(&work, &crew)?;

        let (mut results, mut conflicts) = (Results::new(&*plan), Vec::new());
        for (path, contents) in files {
            conflicts.extend(
                results
                    .add(&contents.records)
                    .map_err(|problem| refuse(path, problem))?
                    .into_iter()
                    .map(|conflict| (conflict, path)),
            );
        }
        let holder = |record| {
            files.iter().find(|(_, contents)| contents.records.contains(&record)).map(|(path, _)| path.clone())
        };
        let conflicts = conflicts.into_iter().take(MOST_CONFLICTS);
        let conflicts =
            conflicts.map(|(conflict, path)| (conflict, [holder(conflict.first).unwrap_or_default(), path.clone()]));

        let (done, missing): (Vec<usize>, Vec<usize>) = (0..plan.tasks().len()).partition(|&task| results.has(task));
        let cost = |tasks: &[usize]| tasks.iter().fold(0.0, |sum, &task| sum + plan.tasks()[task].cost);
        let mut audited = fastrand::Rng::new().choose_multiple(done.iter().copied(), audit.min(done.len()));
        audited.sort_unstable();
        if audit > 0 {
            request.prove_kernel(work.method(), &crew)?;
        }
        let recounted = recount(&*plan, &audited, cost(&audited), &crew)?;
        Ok(Self {
            work,
            conflicts: conflicts.collect(),
            failed_audits: results.add(&recounted).map_err(Error::WrongCount)?,
            audited: audited.len(),
            tasks_done: done.len(),
            tasks: plan.tasks().len(),
            share_done: if missing.is_empty() { 1.0 } else { cost(&done) / (cost(&done) + cost(&missing)) },
            gaps: gaps(&*plan, &missing, files),
            elapsed: files.iter().fold(Duration::ZERO, |sum, (_, contents)| sum.saturating_add(contents.elapsed)),
            tally: results.tally(done),
        })
    }

    /// The number of solutions; `None` while there is a gap, or a record in doubt.
    pub fn total(&self) -> Result<Option<u128>, Error> {
        let is_sound = self.gaps.is_empty() && self.conflicts.is_empty() && self.failed_audits.is_empty();
        is_sound.then(|| self.tally.total(self.work.passes())).transpose()
    }

    /// The solutions recorded so far in each level.
    pub fn levels(&self) -> impl Iterator<Item = (u8, u128)> {
        self.tally.levels()
    }
}

/// The conflicts that are reported. One is enough to spoil a count.
const MOST_CONFLICTS: usize = 20;

fn recount(plan: &dyn Plan, tasks: &[usize], cost: f64, crew: &Crew) -> Result<Vec<Record>, Error> {
    let (sender, records) = mpsc::channel();
    plan.count(tasks, crew, &Ledger::new(crew, cost, Some(sender)))?;
    Ok(records.into_iter().collect())
}

/// The runs that would do the missing tasks, in the division into shards that most files use.
fn gaps(plan: &dyn Plan, missing: &[usize], files: &[(PathBuf, Contents)]) -> Vec<Gap> {
    if missing.is_empty() {
        return Vec::new();
    }
    let shards = files.iter().enumerate().flat_map(|(i, (_, file))| file.shards.iter().map(move |&shard| (shard, i)));
    let mut shards: Vec<(Shard, usize)> = shards.collect();
    shards.sort();
    let division = shards.chunk_by(|a, b| a.0.of == b.0.of).max_by_key(|division| division.len());
    let of = division.map(|division| division[0].0.of);
    let owners = deal(plan, of.unwrap_or(1));
    let gap = |index| {
        let shard = of.map(|of| Shard { index, of });
        let begun_in = match shard {
            Some(shard) => shards.binary_search_by_key(&shard, |file| file.0).ok().map(|i| shards[i].1),
            None => (0..files.len()).max_by_key(|&i| files[i].1.records.len()),
        };
        (index, Gap { shard, begun_in, holders: BTreeSet::new() })
    };
    let unfinished: BTreeSet<u32> = missing.iter().map(|&task| owners[task]).collect();
    let mut gaps: BTreeMap<u32, Gap> = unfinished.into_iter().map(gap).collect();
    for (i, (_, contents)) in files.iter().enumerate() {
        for task in
            contents.records.iter().flat_map(|record| plan.tasks().binary_search_by_key(&record.name, |task| task.name))
        {
            gaps.entry(owners[task]).and_modify(|gap| gap.holders.extend([i]));
        }
    }
    gaps.into_values().collect()
}
