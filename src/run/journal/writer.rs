//! Appending to a journal, on a thread of its own so that workers never wait for the disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use super::file::JournalFile;
use super::line::{JournalLine, Seal};
use super::{Contents, Header, Provenance};
use crate::Error;
use crate::run::shard::Shard;
use crate::run::{Control, Halt, Record};

const FLUSH_EVERY: Duration = Duration::from_millis(250);
const SYNC_EVERY: Duration = Duration::from_secs(3);
const CLOSE_EVERY: Duration = Duration::from_secs(120);

/// A journal that this process has locked. Opening one changes nothing in it.
pub struct Journal {
    path: PathBuf,
    file: JournalFile,
    /// What the file had when it was opened: its last header, the time under that, and its shards.
    header: Option<Header>,
    earlier: Duration,
    shards: Vec<Shard>,
}

impl Journal {
    pub fn open(path: &Path, control: &Control) -> Result<(Self, Contents), Error> {
        let (file, contents) =
            JournalFile::open(path, control).map_err(|problem| Error::Checkpoint { path: path.to_owned(), problem })?;
        let header = contents.headers.last().cloned();
        let earlier = contents.elapsed_in_part;
        Ok((Self { path: path.to_owned(), file, header, earlier, shards: contents.shards.clone() }, contents))
    }

    fn refusal(&self, problem: String) -> Error {
        Error::Checkpoint { path: self.path.clone(), problem }
    }

    /// Whether the file was replaced, moved or cut short during the run, and had to be put back.
    pub fn was_restored(&self) -> bool {
        self.file.was_restored
    }

    pub fn is_locked(&self) -> bool {
        self.file.is_locked()
    }

    /// Runs `count`, and appends the records that it sends. If the disk fails, the count is halted.
    pub fn record<T>(
        &mut self,
        header: &Header,
        run: Provenance,
        shard: Option<Shard>,
        began: Instant,
        halt: &Halt,
        count: impl FnOnce(Sender<Record>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let seal = self.start(header, run, shard).map_err(|problem| self.refusal(problem))?;
        let (sender, receiver) = mpsc::channel();
        let (counted, written) = thread::scope(|scope| {
            let journal = &mut *self;
            let write = move || journal.append_all(&receiver, header, seal, began).inspect_err(|_| halt.fail());
            let writer =
                thread::Builder::new().spawn_scoped(scope, write).map_err(|cause| Error::Threads(cause.to_string()))?;
            let counted = count(sender);
            writer.thread().unpark();
            writer.join().map(|written| (counted, written)).map_err(|_| Error::Panicked)
        })?;
        written.map_err(|problem| match self.file.rescue(header) {
            Some(copy) => self.refusal(format!("{problem}; its records are saved in {}", copy.display())),
            None => self.refusal(problem),
        })?;
        counted
    }

    /// Leaves the file ending in a whole line, with this header and notes of the run and its shard.
    fn start(&mut self, header: &Header, run: Provenance, shard: Option<Shard>) -> Result<Seal, String> {
        let mut text = String::new();
        let seal = Seal::under(&header.text());
        if self.header.as_ref() != Some(header) {
            Seal::default().append(&header.text(), &mut text);
            self.earlier = Duration::ZERO;
        }
        seal.append(&JournalLine::Run(run).text(), &mut text);
        if let Some(shard) = shard.filter(|shard| !self.shards.contains(shard)) {
            seal.append(&JournalLine::Shard(shard).text(), &mut text);
        }
        self.file.complete(header)?;
        self.file.append(&text, header).map(|()| seal)
    }

    fn append_all(
        &mut self,
        records: &Receiver<Record>,
        header: &Header,
        seal: Seal,
        began: Instant,
    ) -> Result<(), String> {
        let mut synced = Instant::now();
        let mut unsynced = true;
        let mut closed = Instant::now();
        loop {
            let time = self.earlier.saturating_add(began.elapsed());
            let mut text = String::new();
            let ended = loop {
                match records.try_recv() {
                    Ok(record) => seal.append(&JournalLine::Task(record, time).text(), &mut text),
                    Err(reason) => break reason == TryRecvError::Disconnected,
                }
            };
            if ended {
                seal.append(&JournalLine::Time(time).text(), &mut text);
            }
            self.file.append(&text, header)?;
            unsynced |= !text.is_empty();
            if ended {
                // Reading it back also finds an edit that kept its length.
                return self.file.complete(header).and_then(|()| self.file.sync());
            }
            if unsynced && synced.elapsed() >= SYNC_EVERY {
                self.file.sync()?;
                synced = Instant::now();
                unsynced = false;
            }
            if closed.elapsed() >= CLOSE_EVERY {
                self.file.close()?;
                closed = Instant::now();
            }
            thread::park_timeout(FLUSH_EVERY);
        }
    }
}
