//! Where a count keeps its work, and finds that of others.

use std::path::PathBuf;

use crate::checkpoint::file::JournalFile;
use crate::checkpoint::late::LateCheckpoint;
use crate::checkpoint::snapshot::Checkpoint;
use crate::checkpoint::stop_check::StopCheck;
use crate::error::Error;
use crate::run::control::Control;
use crate::run::shard::Shard;

/// A label shares a line of the checkpoint, whose length is limited.
const LONGEST_LABEL: usize = 256;

/// The options that name checkpoints, or say something only in one.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pub checkpoint: Option<PathBuf>,
    pub late_checkpoint: Option<LateCheckpoint>,
    pub skip: Vec<PathBuf>,
    pub shard: Option<Shard>,
    pub label: Option<String>,
}

/// Those checkpoints, once they are read.
pub struct OpenFiles {
    /// The count's own, which is locked, with what it holds.
    pub own: Option<(JournalFile, Checkpoint)>,
    pub skipped: Vec<Checkpoint>,
}

impl Files {
    pub fn refuse_long_label(&self) -> Result<(), Error> {
        match &self.label {
            Some(label) if label.len() > LONGEST_LABEL => {
                Err(Error::Unsupported(format!("the label is longer than {LONGEST_LABEL} bytes")))
            }
            _ => Ok(()),
        }
    }

    pub fn open(&self, control: &Control) -> Result<OpenFiles, Error> {
        let stop = &StopCheck::new(control);
        let own = self.checkpoint.as_deref().map(|path| JournalFile::open(path, stop)).transpose()?;
        let skipped = self.skip.iter().map(|path| Checkpoint::open_until(path, stop)).collect::<Result<_, _>>()?;
        Ok(OpenFiles { own, skipped })
    }
}

impl OpenFiles {
    /// The count's own comes first.
    pub fn checkpoints(&self) -> impl Iterator<Item = &Checkpoint> {
        self.own.iter().map(|(_, own)| own).chain(&self.skipped)
    }
}
