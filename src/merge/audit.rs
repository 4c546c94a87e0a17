//! The description of an audit.

use std::path::PathBuf;

use strum::{Display, EnumString, VariantArray};

use crate::checkpoint::provenance::Auditor;
use crate::run::shard::Shard;

/// Groups of tasks, from each of which an audit can take one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Each {
    /// The tasks that one run recorded. One bad machine spoils many.
    Run,
    /// The tasks of one level. The levels take different paths through the join.
    Level,
}

/// What decides an audit's sample.
#[derive(Clone, Copy, Debug)]
pub(super) enum Seed {
    Number(u64),
    FromFiles,
}

/// Which recorded tasks to count again, by what code, and what to do with the findings.
/// [`Counter::examine`](crate::Counter::examine) makes the audit, and has an example.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Audit {
    pub(super) sample: Option<usize>,
    pub(super) each: Vec<Each>,
    pub(super) levels: Vec<u8>,
    pub(super) runs: Vec<String>,
    pub(super) tasks: Vec<String>,
    pub(super) seed: Option<Seed>,
    pub(super) auditor: Auditor,
    pub(super) checkpoint: Option<PathBuf>,
    pub(super) shard: Option<Shard>,
    pub(super) mends: bool,
}

impl Audit {
    /// An audit that counts nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes this number of `tasks` at random; `usize::MAX` takes them all.
    pub fn sample(self, tasks: usize) -> Self {
        Self { sample: Some(tasks), ..self }
    }

    /// Also takes a task at random from each run or level that the sample lacks.
    pub fn each(mut self, group: Each) -> Self {
        self.each.push(group);
        self
    }

    /// Keeps the sample to this level, and any others that are given. With no sample, it takes all their tasks.
    pub fn level(mut self, level: u8) -> Self {
        self.levels.push(level);
        self
    }

    /// The same for the run with this [id](crate::Provenance::id), or `unknown`.
    pub fn run(mut self, id: impl Into<String>) -> Self {
        self.runs.push(id.into());
        self
    }

    /// Also takes the task with this name, such as `1.4.0`. It may be given many times.
    pub fn task(mut self, name: impl Into<String>) -> Self {
        self.tasks.push(name.into());
        self
    }

    /// The sample is then the tasks whose `SEED NAME`, such as `7 1.4.0`, has the lowest SHA-256. The default is a
    /// random seed or, with a checkpoint, [the files' own](Self::seed_from_files).
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(Seed::Number(seed)), ..self }
    }

    /// Derives the seed from the recorded counts, so that their author cannot choose it.
    pub fn seed_from_files(self) -> Self {
        Self { seed: Some(Seed::FromFiles), ..self }
    }

    /// The code that counts. The default is [`Auditor::Same`].
    pub fn auditor(self, auditor: Auditor) -> Self {
        Self { auditor, ..self }
    }

    /// Records the audit in this file, and carries on from it. Later merges take the file as evidence. It may be one
    /// of the count's own checkpoints.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// Counts one share of the audit's tasks only, which needs a checkpoint.
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard: Some(shard), ..self }
    }

    /// Whether each task whose counts differ is then counted once more. If that agrees with one of them, the others
    /// are set aside. It needs a checkpoint, which is the only file that is written to.
    pub fn mend(self, mends: bool) -> Self {
        Self { mends, ..self }
    }
}
