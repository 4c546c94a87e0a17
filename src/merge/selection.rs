//! Which tasks an audit counts again.
//!
//! Each task has a *lot*, which depends on the seed and its name alone, and a sample is the tasks with the lowest. So
//! anyone can see that they were not picked, and a larger sample takes in a smaller one.

use std::collections::{BTreeSet, HashSet};

use sha2::{Digest, Sha256};

use super::audit::{Audit, Each, Seed};
use crate::checkpoint::provenance::run_id;
use crate::checkpoint::recorded::{Claim, Recorded};
use crate::error::Error;
use crate::run::control::{Halt, Stopped};
use crate::run::shard::Shard;
use crate::run::task::{Record, TaskName};

/// The bytes of a seed from the files. Every reader of JSON keeps such a number exactly.
const SEED_BYTES: usize = 6;

/// An audit's shards get runs of neighbouring tasks, which share their lists. Each gets at least this many runs, which
/// evens out their costs.
const RUNS_PER_SHARD: usize = 16;

pub(super) type Lot = [u8; 32];

pub(super) fn lot(seed: u64, name: TaskName) -> Lot {
    Sha256::digest(format!("{seed} {name}")).into()
}

/// The first bytes of the SHA-256 of a line `NAME COUNT` for each recorded task, in order.
pub(super) fn seed_of_files(recorded: &Recorded) -> u64 {
    let mut hash = Sha256::new();
    for (_, Claim { record: Record { name, count }, .. }) in recorded.records() {
        hash.update(format!("{name} {count}\n"));
    }
    hash.finalize()[..SEED_BYTES].iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte))
}

impl Audit {
    /// The seed that is asked for, or the usual one. Every shard and every resumed run must draw the same sample.
    pub(super) fn chosen_seed(&self) -> Seed {
        let random = || Seed::Number(fastrand::Rng::new().u32(..).into());
        self.seed.unwrap_or_else(|| if self.checkpoint.is_some() { Seed::FromFiles } else { random() })
    }

    /// Whether it may count anything.
    pub(super) fn counts(&self) -> bool {
        self.mends || !self.tasks.is_empty() || !self.each.is_empty() || self.sample_size() > 0
    }

    fn sample_size(&self) -> usize {
        let takes_all = self.each.is_empty() && !(self.levels.is_empty() && self.runs.is_empty());
        self.sample.unwrap_or(if takes_all { usize::MAX } else { 0 })
    }

    /// Its tasks, or its shard's, in ascending order.
    pub(super) fn choose(&self, recorded: &Recorded, seed: u64, halt: &Halt) -> Result<Vec<usize>, Error> {
        let mut chosen = self.draw(self.candidates(recorded)?, seed, halt)?;
        for name in &self.tasks {
            let task =
                name.parse().ok().and_then(|name| recorded.position(name)).filter(|&task| recorded.is_recorded(task));
            chosen.insert(task.ok_or_else(|| nothing_recorded(&format!("task {name:?}")))?);
        }
        let Shard { index, of } = self.shard.unwrap_or(Shard { index: 1, of: 1 });
        let chosen = Vec::from_iter(chosen);
        let runs = chosen.chunks((chosen.len() / (RUNS_PER_SHARD * of as usize)).max(1));
        Ok(runs.skip(index as usize - 1).step_by(of as usize).flatten().copied().collect())
    }

    /// The recorded tasks that the sample is kept to. A level or a run that has none is a mistake.
    fn candidates<'a>(&self, recorded: &Recorded<'a>) -> Result<Vec<(usize, Claim<'a>)>, Error> {
        let is_of_run = |source: &Claim, id: &String| run_id(source.run).eq_ignore_ascii_case(id);
        let has = |is_wanted: &dyn Fn(&Claim) -> bool| recorded.records().any(|(_, source)| is_wanted(&source));
        if let Some(level) = self.levels.iter().find(|&&level| !has(&|source| source.record.name.subtotal == level)) {
            return Err(nothing_recorded(&format!("task of level {level}")));
        }
        if let Some(id) = self.runs.iter().find(|id| !has(&|source| is_of_run(source, id))) {
            return Err(nothing_recorded(&format!("task of run {id:?}")));
        }
        let is_wanted = |(_, source): &(usize, Claim)| {
            (self.levels.is_empty() || self.levels.contains(&source.record.name.subtotal))
                && (self.runs.is_empty() || self.runs.iter().any(|id| is_of_run(source, id)))
        };
        Ok(if self.counts() { recorded.records().filter(is_wanted).collect() } else { Vec::new() })
    }

    /// The task with the lowest lot in each group, and the sample.
    fn draw(&self, candidates: Vec<(usize, Claim)>, seed: u64, halt: &Halt) -> Result<BTreeSet<usize>, Stopped> {
        let size = self.sample_size();
        if size >= candidates.len() {
            return Ok(candidates.into_iter().map(|(task, _)| task).collect());
        }
        let mut by_lot = Vec::with_capacity(candidates.len());
        for (task, source) in &candidates {
            halt.check()?;
            by_lot.push((lot(seed, source.record.name), *task, source));
        }
        by_lot.sort_unstable_by_key(|&(lot, ..)| lot);

        let mut chosen = BTreeSet::new();
        let mut runs = HashSet::new();
        let mut levels = HashSet::new();
        for (place, (_, task, source)) in by_lot.into_iter().enumerate() {
            let starts_run = self.each.contains(&Each::Run) && runs.insert(run_id(source.run));
            let starts_level = self.each.contains(&Each::Level) && levels.insert(source.record.name.subtotal);
            if place < size || starts_run || starts_level {
                chosen.insert(task);
            }
        }
        Ok(chosen)
    }
}

fn nothing_recorded(what: &str) -> Error {
    Error::Unsupported(format!("these checkpoints record no {what}"))
}
