//! A checkpoint that is begun only once a count has lasted a while.
//!
//! Until then the finished tasks wait in a channel, so a short count touches no file. Nobody asked for this checkpoint,
//! so a failure to write it does not stop the count.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use super::file::JournalFile;
use super::header::Header;
use super::journal::Journal;
use super::problem::Problem;
use super::provenance::Provenance;
use super::stop_check::StopCheck;
use crate::error::Error;
use crate::run::clock::Stopwatch;
use crate::run::task::Record;

#[derive(Clone)]
pub struct LateCheckpoint {
    pub path: PathBuf,
    pub delay: Duration,
    pub on_failure: Arc<dyn Fn(&Error) + Send + Sync>,
}

impl fmt::Debug for LateCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LateCheckpoint").field("path", &self.path).field("delay", &self.delay).finish_non_exhaustive()
    }
}

impl LateCheckpoint {
    /// Runs `count`, and gives the journal too if one came to be written. `describe` is called only then, since the
    /// header's fingerprint takes time.
    pub fn record<T>(
        &self,
        began: Stopwatch,
        describe: impl FnOnce() -> Result<(Header, Provenance), Error> + Send,
        count: impl FnOnce(Sender<Record>) -> T,
    ) -> (T, Option<Journal>) {
        let (sender, records) = mpsc::channel();
        let (counting, ended) = mpsc::channel::<()>();
        let keep = move || {
            ended.recv_timeout(self.delay.saturating_sub(began.elapsed())).ok();
            if began.elapsed() < self.delay {
                return None;
            }
            self.write(began, describe, &records).inspect_err(|error| (self.on_failure)(error)).ok()
        };
        thread::scope(|scope| {
            let keeper = thread::Builder::new().spawn_scoped(scope, keep);
            let keeper = keeper.inspect_err(|cause| (self.on_failure)(&Error::Threads(cause.to_string())));
            let counted = count(sender);
            drop(counting);
            let journal = keeper.ok().and_then(|keeper| {
                keeper.thread().unpark();
                keeper.join().ok()?
            });
            (counted, journal)
        })
    }

    fn write(
        &self,
        began: Stopwatch,
        describe: impl FnOnce() -> Result<(Header, Provenance), Error>,
        records: &Receiver<Record>,
    ) -> Result<Journal, Error> {
        let made = self.path.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.map_err(|cause| Problem::Io(cause).in_file(&self.path))?;
        let (file, held) = JournalFile::open(&self.path, &StopCheck::default())?;
        if !held.contents.headers.is_empty() {
            return Err(file.error(Problem::Begun));
        }
        let (header, run) = describe()?;
        let mut journal = Journal::new(file, &held, header);
        journal.follow(run, began, records)?;
        Ok(journal)
    }
}
