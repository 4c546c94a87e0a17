//! What is left to do after a merge.

use std::collections::{BTreeMap, BTreeSet};

use crate::checkpoint::provenance::run_id;
use crate::checkpoint::recorded::Recorded;
use crate::checkpoint::snapshot::Checkpoint;
use crate::run::control::{Halt, Stopped};
use crate::run::plan::Plan;
use crate::run::shard::{Shard, deal};

/// A run that would count some of the tasks that a merge lacks. It names the merged checkpoints by
/// their positions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    shard: Option<Shard>,
    begun_in: Option<usize>,
    holders: BTreeSet<usize>,
}

impl Gap {
    /// `None` if the count is not in shards.
    pub fn shard(&self) -> Option<Shard> {
        self.shard
    }

    /// The checkpoint that it was begun in, if that was given.
    pub fn begun_in(&self) -> Option<usize> {
        self.begun_in
    }

    /// The checkpoints that have some of its tasks, or show that a run is faulty, and so should be [skipped](crate::Counter::skip).
    pub fn holders(&self) -> impl Iterator<Item = usize> {
        self.holders.iter().copied()
    }
}

/// The runs that would do the missing tasks, in the division into shards that most files use.
pub(super) fn gaps(plan: &dyn Plan, missing: &[usize], recorded: &Recorded, halt: &Halt) -> Result<Vec<Gap>, Stopped> {
    if missing.is_empty() {
        return Ok(Vec::new());
    }
    let files = &recorded.files;
    let shards =
        files.iter().enumerate().flat_map(|(i, file)| file.contents.shards.iter().map(move |&shard| (shard, i)));
    let mut shards: Vec<(Shard, usize)> = shards.collect();
    shards.sort();
    let division = shards.chunk_by(|a, b| a.0.of == b.0.of).max_by_key(|division| division.len());
    let of = division.map(|division| division[0].0.of);
    let owners = deal(plan, of.unwrap_or(1));
    let gap = |index| {
        let shard = of.map(|of| Shard { index, of });
        let begun_in = match shard {
            Some(shard) => shards.binary_search_by_key(&shard, |file| file.0).ok().map(|i| shards[i].1),
            None => (0..files.len()).max_by_key(|&i| files[i].contents.records.len()),
        };
        (index, Gap { shard, begun_in, holders: BTreeSet::new() })
    };
    let mut unfinished = BTreeSet::new();
    for &task in missing {
        halt.check()?;
        unfinished.insert(owners[task]);
    }
    let mut gaps: BTreeMap<u32, Gap> = unfinished.into_iter().map(gap).collect();
    for (i, Checkpoint { contents, .. }) in files.iter().enumerate() {
        // A run must also see which runs are faulty, or it would take their tasks as done.
        let has_faulty_run =
            contents.times().any(|(run, ..)| run.is_some() && recorded.faulty_runs.contains(run_id(run)));
        if has_faulty_run || !contents.asides.is_empty() {
            gaps.values_mut().for_each(|gap| gap.holders.extend([i]));
        }
        for task in contents.tasks().chain(contents.audits()).filter_map(|entry| recorded.position(entry.record.name)) {
            halt.check()?;
            gaps.entry(owners[task]).and_modify(|gap| gap.holders.extend([i]));
        }
    }
    Ok(gaps.into_values().collect())
}
