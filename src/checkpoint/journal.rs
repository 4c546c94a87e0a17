//! Appending to a journal, on a thread of its own so that workers never wait for the disk.

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use super::contents::{Contents, Spent};
use super::file::JournalFile;
use super::header::Header;
use super::line::{Checksummer, JournalLine, RejectedCount, Times};
use super::problem::Problem;
use super::provenance::Provenance;
use super::snapshot::Checkpoint;
use super::stop_check::StopCheck;
use crate::error::Error;
use crate::run::clock::Stopwatch;
use crate::run::control::Halt;
use crate::run::results::MachineFault;
use crate::run::shard::Shard;
use crate::run::task::Record;

const FLUSH_EVERY: Duration = Duration::from_millis(250);
const SYNC_EVERY: Duration = Duration::from_secs(3);
const CLOSE_EVERY: Duration = Duration::from_secs(120);

/// A locked file, and the header of the work that will be recorded in it. Making one changes nothing in the file.
pub struct Journal {
    file: JournalFile,
    header: Header,
    /// The time that the file has under that header, if it is the file's last.
    earlier: Option<Spent>,
    /// The shards that the file names.
    shards: Vec<Shard>,
    /// The run that has been recorded.
    run: Provenance,
}

impl Journal {
    /// `held` is what the file holds.
    pub fn new(file: JournalFile, held: &Checkpoint, header: Header) -> Self {
        let mut journal = Self { file, header, earlier: None, shards: Vec::new(), run: Provenance::default() };
        journal.carry_on_from(&held.contents);
        journal
    }

    fn carry_on_from(&mut self, contents: &Contents) {
        self.earlier = (contents.headers.last() == Some(&self.header)).then_some(contents.spent_in_part);
        self.shards.clone_from(&contents.shards);
    }

    /// What the file holds once a run has been recorded. Another can then follow.
    pub fn read_back(&mut self) -> Result<Checkpoint, Error> {
        let checkpoint = self.file.read(&StopCheck::default())?;
        self.carry_on_from(&checkpoint.contents);
        Ok(checkpoint)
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
        run: Provenance,
        shard: Option<Shard>,
        began: Stopwatch,
        halt: &Halt,
        count: impl FnOnce(Sender<Record>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let checksummer = self.start(run, shard).map_err(|problem| self.file.error(problem))?;
        let (sender, receiver) = mpsc::channel();
        let (counted, written) = thread::scope(|scope| {
            let journal = &mut *self;
            let write = move || journal.append_all(&receiver, checksummer, began).inspect_err(|_| halt.fail());
            let writer =
                thread::Builder::new().spawn_scoped(scope, write).map_err(|cause| Error::Threads(cause.to_string()))?;
            let counted = count(sender);
            writer.thread().unpark();
            writer.join().map(|written| (counted, written)).map_err(|_| Error::Panicked)
        })?;
        written.map_err(|problem| match self.file.rescue(&self.header) {
            Some(copy) => self.file.error(Problem::Rescued { source: Box::new(problem), copy }),
            None => self.file.error(problem),
        })?;
        counted
    }

    /// Appends the records of a count that is already under way, until their sender is dropped. Unparking the
    /// calling thread makes it notice that at once.
    pub fn follow(&mut self, run: Provenance, began: Stopwatch, records: &Receiver<Record>) -> Result<(), Error> {
        let written = self.start(run, None).and_then(|checksummer| self.append_all(records, checksummer, began));
        written.map_err(|problem| self.file.error(problem))
    }

    /// Notes that the run which has been [recorded](Self::record) is at fault, and sets aside its last counts.
    pub fn record_fault(&mut self, MachineFault { reason, records }: MachineFault) -> Result<(), Error> {
        let run = self.run.id.clone();
        let aside =
            |record| RejectedCount { record, run: run.clone(), reason: "its machine then failed a check".to_owned() };
        let asides = records.into_iter().map(aside).map(JournalLine::Aside);
        self.amend([JournalLine::Doubt(reason)].into_iter().chain(asides))
    }

    /// Adds lines to the end of the run that has been recorded.
    pub fn amend(&mut self, lines: impl IntoIterator<Item = JournalLine>) -> Result<(), Error> {
        let checksummer = Checksummer::under(&self.header.text());
        let mut text = String::new();
        lines.into_iter().for_each(|line| checksummer.append(&line.text(), &mut text));
        self.file
            .append(&text, &self.header)
            .and_then(|()| self.file.sync())
            .map_err(|problem| self.file.error(problem))
    }

    /// Leaves the file ending in a whole line, with this header and notes of the run and its shard.
    fn start(&mut self, run: Provenance, shard: Option<Shard>) -> Result<Checksummer, Problem> {
        let mut text = String::new();
        let checksummer = Checksummer::under(&self.header.text());
        if self.earlier.is_none() {
            Checksummer::default().append(&self.header.text(), &mut text);
        }
        let run_line = JournalLine::Run(run.clone()).text();
        self.run = Provenance { id: checksummer.ending(&run_line), ..run };
        checksummer.append(&run_line, &mut text);
        if let Some(shard) = shard.filter(|shard| !self.shards.contains(shard)) {
            checksummer.append(&JournalLine::Shard(shard).text(), &mut text);
        }
        self.file.complete(&self.header)?;
        self.file.append(&text, &self.header).map(|()| checksummer)
    }

    fn append_all(
        &mut self,
        records: &Receiver<Record>,
        checksummer: Checksummer,
        began: Stopwatch,
    ) -> Result<(), Problem> {
        let mut synced = Instant::now();
        let mut unsynced = true;
        let mut closed = Instant::now();
        let line = if self.run.auditor.is_some() { JournalLine::Audit } else { JournalLine::Task };
        loop {
            let mut spent = self.earlier.unwrap_or_default();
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
                self.file.append_unchecked(&text, &self.header)?;
                unsynced = true;
            }
            if ended {
                // Reading it back also finds an edit that kept its length.
                return self.file.complete(&self.header).and_then(|()| self.file.sync());
            }
            let is_due_to_close = closed.elapsed() >= CLOSE_EVERY;
            if is_due_to_close || unsynced && synced.elapsed() >= SYNC_EVERY {
                // This puts the file back if it has lost its name.
                self.file.append("", &self.header)?;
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
