//! Checkpoints that are only read.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::contents::{Contents, is_checkpoint, starts_with_header};
use super::header::Header;
use super::lock::Lock;
use super::problem::Problem;
use super::stop_check::StopCheck;
use crate::error::Error;
use crate::methods::work::Work;
use crate::run::task::Pass;

/// What a checkpoint held when it was read. [`Counter::merge`](crate::Counter::merge) has an example.
#[derive(Debug)]
pub struct Checkpoint {
    pub(crate) name: PathBuf,
    pub(crate) contents: Contents,
}

/// A checkpoint is [reserved](Checkpoint::reserve) until this is dropped.
pub struct Reservation {
    _lock: Option<Lock>,
}

impl Checkpoint {
    /// Reads a file, which a run may be writing to.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_until(path.as_ref(), &StopCheck::default())
    }

    /// The same, but it gives up soon after a stop.
    pub(crate) fn open_until(path: &Path, stop: &StopCheck) -> Result<Self, Error> {
        let file = File::open(path).map_err(|cause| Problem::Io(cause).in_file(path))?;
        Self::read(path, stop.watch(file))
    }

    /// Reads any source. The name is for messages.
    pub fn read(name: impl Into<PathBuf>, source: impl Read) -> Result<Self, Error> {
        let name = name.into();
        let contents = Contents::read(source).map_err(|problem| problem.in_file(&name))?;
        Ok(Self { name, contents })
    }

    /// Whether the source holds a checkpoint of any format, even a damaged one. It reads only the start.
    pub fn is_in(source: impl Read) -> bool {
        is_checkpoint(source)
    }

    /// Whether the source starts with one. A log that quotes a checkpoint does not.
    pub fn is_at_start_of(source: impl Read) -> bool {
        starts_with_header(source)
    }

    /// Keeps every run off this file, unless one is using it already. Where the file system has no locks, it does nothing.
    pub fn reserve(path: impl AsRef<Path>) -> Option<Reservation> {
        Lock::take(path.as_ref()).ok().map(|_lock| Reservation { _lock })
    }

    /// Whether both have been begun, for one board by one method, so that their tasks can be compared.
    pub fn has_same_work(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|file| Self::first_work([file]).ok().flatten());
        own.is_some() && own == other
    }

    /// Whether it has any task of a double check.
    pub fn has_second_pass(&self) -> bool {
        self.contents.records.iter().any(|record| record.name.pass == Pass::Second)
    }

    /// The lines that record a finished task.
    pub fn records(&self) -> usize {
        self.contents.records.len()
    }

    /// The wall time of its runs together. Audits are left out.
    pub fn elapsed(&self) -> Duration {
        self.contents.elapsed
    }

    /// The lines, from 1, that failed their checksum. Any task on them has to be counted again.
    pub fn damaged_lines(&self) -> &[usize] {
        &self.contents.damaged
    }

    /// The work of the first of these that has been begun.
    pub(crate) fn first_work<'a>(files: impl IntoIterator<Item = &'a Self>) -> Result<Option<Work>, Error> {
        let work = |file: &Self| {
            Some(file.contents.headers.first()?.parse_work().map_err(|problem| problem.in_file(&file.name)))
        };
        files.into_iter().find_map(work).transpose()
    }

    /// Fails unless the tasks of all of these may be added to those of `wanted`.
    pub(crate) fn all_fit(files: &[&Self], wanted: &Header) -> Result<(), Error> {
        files.iter().try_for_each(|file| file.contents.fits(wanted).map_err(|problem| problem.in_file(&file.name)))
    }
}
