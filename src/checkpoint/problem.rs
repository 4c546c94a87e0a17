//! What can be wrong with a checkpoint.

use std::io;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::run::control::Stopped;
use crate::run::task::TaskName;

/// Each displays as the words that follow the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Io(io::Error),

    /// The count was cancelled while the file was read. Nothing is wrong with the file.
    #[error(transparent)]
    Stopped(Stopped),

    #[error("this is not a regular file")]
    NotAFile,

    #[error("another run is writing to it{}", if cfg!(windows) { ", or a program holds it" } else { "" })]
    Locked,

    #[error("it has been begun already")]
    Begun,

    #[error("this file is not a checkpoint")]
    NotACheckpoint,

    #[error("it has format {0:?}, and this version of nqueens reads formats 1 and 2")]
    UnknownFormat(String),

    #[error("its format {0:?} header is damaged")]
    DamagedHeader(String),

    #[error("its tasks are of scheme {0}, which this version lacks: use a later release of nqueens")]
    UnknownScheme(u32),

    #[error("its header names unknown work: {0}")]
    UnknownWork(String),

    #[error("it records task {0}, which this work does not have")]
    UnknownTask(TaskName),

    #[error("it is for other work ({found}), not for this ({wanted})")]
    OtherWork { found: String, wanted: String },

    #[error(
        "its tasks are of scheme {found}, and cannot be added to those of scheme {wanted}: count every part of a total \
         under one scheme"
    )]
    OtherScheme { found: u32, wanted: u32 },

    #[error("its list of tasks has another fingerprint: finish it with the build of nqueens that began it")]
    OtherFingerprint,

    #[error("line {line} starts another checkpoint: {source}")]
    AnotherCheckpoint { line: usize, source: Box<Problem> },

    #[error("cannot write: {0}; what it holds so far is safe")]
    Unwritable(#[source] io::Error),

    #[error("it was moved or changed during the run, and cannot be put back: {0}")]
    Lost(#[source] Box<Problem>),

    #[error("{source}; its records are saved in {}", copy.display())]
    Rescued { source: Box<Problem>, copy: PathBuf },
}

impl Problem {
    /// The error of a count that met this in that file.
    pub fn in_file(self, path: &Path) -> Error {
        match self {
            Self::Stopped(stopped) => stopped.into(),
            _ => Error::Checkpoint { path: path.to_owned(), problem: self.to_string() },
        }
    }
}

impl From<io::Error> for Problem {
    fn from(cause: io::Error) -> Self {
        cause.downcast().map_or_else(Self::Io, Self::Stopped)
    }
}
