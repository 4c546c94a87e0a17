//! Appending to a journal, on a thread of its own so that workers never wait for the disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use super::file::JournalFile;
use super::line::{Checksummer, JournalLine, RejectedCount, Times};
use super::{Contents, Header, Provenance, Spent};
use crate::Error;
use crate::run::clock::Stopwatch;
use crate::run::shard::Shard;
use crate::run::{Control, Halt, MachineFault, Record};

const FLUSH_EVERY: Duration = Duration::from_millis(250);
const SYNC_EVERY: Duration = Duration::from_secs(3);
const CLOSE_EVERY: Duration = Duration::from_secs(120);

/// A journal that this process has locked. Opening one changes nothing in it.
pub struct Journal {
    path: PathBuf,
    file: JournalFile,
    /// What the file had when it was opened: its last header, the time under that, and its shards.
    header: Option<Header>,
    earlier: Spent,
    shards: Vec<Shard>,
    /// The run that has been recorded.
    run: Provenance,
}

impl Journal {
    pub fn open(path: &Path, control: &Control) -> Result<(Self, Contents), Error> {
        let (file, contents) =
            JournalFile::open(path, control).map_err(|problem| Error::Checkpoint { path: path.to_owned(), problem })?;
        let header = contents.headers.last().cloned();
        let earlier = contents.spent_in_part;
        let shards = contents.shards.clone();
        Ok((Self { path: path.to_owned(), file, header, earlier, shards, run: Provenance::default() }, contents))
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

    /// Runs `count`, and appends the records that it sends: as finished tasks, or as audited ones if the run has an
    /// auditor. If the disk fails, the count is halted.
    pub fn record<T>(
        &mut self,
        header: &Header,
        run: Provenance,
        shard: Option<Shard>,
        began: Stopwatch,
        halt: &Halt,
        count: impl FnOnce(Sender<Record>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let checksummer = self.start(header, run, shard).map_err(|problem| self.refusal(problem))?;
        let (sender, receiver) = mpsc::channel();
        let (counted, written) = thread::scope(|scope| {
            let journal = &mut *self;
            let write = move || journal.append_all(&receiver, header, checksummer, began).inspect_err(|_| halt.fail());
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

    /// Appends the records of a count that is already under way, until their sender is dropped. Unparking the
    /// calling thread makes it notice that at once.
    pub fn follow(
        &mut self,
        header: &Header,
        run: Provenance,
        began: Stopwatch,
        records: &Receiver<Record>,
    ) -> Result<(), Error> {
        let written =
            self.start(header, run, None).and_then(|checksummer| self.append_all(records, header, checksummer, began));
        written.map_err(|problem| self.refusal(problem))
    }

    /// Notes that the run which has been [recorded](Self::record) is at fault, and sets aside its last counts.
    pub fn record_fault(
        &mut self,
        header: &Header,
        MachineFault { reason, records }: MachineFault,
    ) -> Result<(), Error> {
        let run = self.run.id.clone();
        let aside =
            |record| RejectedCount { record, run: run.clone(), reason: "its machine then failed a check".to_owned() };
        let asides = records.into_iter().map(aside).map(JournalLine::Aside);
        self.amend(header, [JournalLine::Doubt(reason)].into_iter().chain(asides))
    }

    /// Adds lines to the end of the run that has been recorded.
    pub fn amend(&mut self, header: &Header, lines: impl IntoIterator<Item = JournalLine>) -> Result<(), Error> {
        let checksummer = Checksummer::under(&header.text());
        let mut text = String::new();
        lines.into_iter().for_each(|line| checksummer.append(&line.text(), &mut text));
        self.file.append(&text, header).and_then(|()| self.file.sync()).map_err(|problem| self.refusal(problem))
    }

    /// Leaves the file ending in a whole line, with this header and notes of the run and its shard.
    fn start(&mut self, header: &Header, run: Provenance, shard: Option<Shard>) -> Result<Checksummer, String> {
        let mut text = String::new();
        let checksummer = Checksummer::under(&header.text());
        if self.header.as_ref() != Some(header) {
            Checksummer::default().append(&header.text(), &mut text);
            self.earlier = Spent::default();
        }
        let run_line = JournalLine::Run(run.clone()).text();
        self.run = Provenance { id: checksummer.ending(&run_line), ..run };
        checksummer.append(&run_line, &mut text);
        if let Some(shard) = shard.filter(|shard| !self.shards.contains(shard)) {
            checksummer.append(&JournalLine::Shard(shard).text(), &mut text);
        }
        self.file.complete(header)?;
        self.file.append(&text, header).map(|()| checksummer)
    }

    fn append_all(
        &mut self,
        records: &Receiver<Record>,
        header: &Header,
        checksummer: Checksummer,
        began: Stopwatch,
    ) -> Result<(), String> {
        let mut synced = Instant::now();
        let mut unsynced = true;
        let mut closed = Instant::now();
        let line = if self.run.auditor.is_some() { JournalLine::Audit } else { JournalLine::Task };
        loop {
            let mut spent = self.earlier;
            spent.add(Spent { wall: began.elapsed(), cpu: began.cpu_time(self.run.threads) });
            let time = Times { wall: spent.wall, cpu: Some(spent.cpu) };
            let mut text = String::new();
            let ended = loop {
                match records.try_recv() {
                    Ok(record) => checksummer.append(&line(record, time).text(), &mut text),
                    Err(reason) => break reason == TryRecvError::Disconnected,
                }
            };
            if ended {
                checksummer.append(&JournalLine::Time(time).text(), &mut text);
            }
            if !text.is_empty() {
                self.file.append_unchecked(&text, header)?;
                unsynced = true;
            }
            if ended {
                // Reading it back also finds an edit that kept its length.
                return self.file.complete(header).and_then(|()| self.file.sync());
            }
            let is_due_to_close = closed.elapsed() >= CLOSE_EVERY;
            if is_due_to_close || unsynced && synced.elapsed() >= SYNC_EVERY {
                // This puts the file back if it has lost its name.
                self.file.append("", header)?;
                self.file.sync()?;
                synced = Instant::now();
                unsynced = false;
            }
            if is_due_to_close {
                self.file.close()?;
                closed = Instant::now();
            }
            thread::park_timeout(FLUSH_EVERY);
        }
    }
}
