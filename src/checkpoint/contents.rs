//! Reading a journal.

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use super::header::{Header, MAGIC};
use super::line::{Checksummer, JournalLine, RejectedCount, Times};
use super::problem::Problem;
use super::provenance::Provenance;
use crate::limits::MAX_THREADS;
use crate::run::shard::Shard;
use crate::run::task::{Pass, Record, TaskName};

/// No line that this program writes comes near this, so another kind of file is soon refused.
const LONGEST_LINE: u64 = 1 << 16;

#[derive(Debug)]
struct Run {
    /// The position that its first record has, or would have.
    first: usize,
    /// The same among the audited tasks.
    first_audit: usize,
    /// `None` stands for runs that are not known.
    provenance: Option<Provenance>,
    spent: Spent,
    /// Whether it has found its own machine at fault.
    is_doubted: bool,
}

/// The time that some runs took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spent {
    pub wall: Duration,
    /// Where a file does not say, it is the wall time multiplied by the threads.
    pub cpu: Duration,
}

impl Spent {
    pub fn add(&mut self, more: Self) {
        self.wall = self.wall.saturating_add(more.wall);
        self.cpu = self.cpu.saturating_add(more.cpu);
    }
}

/// A count of a task, and the run that made it.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub record: Record,
    pub run: Option<&'a Provenance>,
}

/// What a journal holds.
#[derive(Debug, Default)]
pub struct Contents {
    /// Its distinct headers, which all fit each other, the latest last. There is none if the file
    /// ends before its first does.
    pub headers: Vec<Header>,
    /// One for each header.
    checksummers: Vec<Checksummer>,
    /// Its finished tasks, in the file's order.
    pub records: Vec<Record>,
    /// The tasks that audits have counted again.
    audits: Vec<Record>,
    /// The counts that it sets aside, which may be in other files.
    pub asides: Vec<RejectedCount>,
    runs: Vec<Run>,
    /// The shards that runs on it were given.
    pub shards: Vec<Shard>,
    /// The wall time of those runs together, less that of audits.
    pub elapsed: Duration,
    /// The time since the last header, which the next run's times go on from.
    pub(super) spent_in_part: Spent,
    /// The lines, from 1, that failed their checksum.
    pub damaged: Vec<usize>,
    /// The length in bytes without a torn last line.
    pub(super) intact_len: u64,
    /// Whether the last intact line has lost its line end.
    pub(super) unterminated: bool,
}

impl Contents {
    /// Reads a whole journal.
    pub fn read(source: impl Read) -> Result<Self, Problem> {
        let mut source = BufReader::new(source);
        let mut contents = Self::default();
        let mut bytes = Vec::new();
        let mut number = 1;
        loop {
            bytes.clear();
            let len = source.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)?;
            let ended = bytes.ends_with(b"\n");
            let is_last = !ended && (len as u64) < LONGEST_LINE;
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_start_matches('\u{feff}').trim();
            let intact = match contents.headers[..] {
                _ if line.is_empty() => true,
                [] if is_last && Header::is_torn(line) => false,
                [] => contents.start_part(Header::parse(line)?).map(|()| true)?,
                _ => contents
                    .add(line)
                    .map_err(|problem| Problem::AnotherCheckpoint { line: number, source: Box::new(problem) })?,
            };
            if is_last {
                contents.unterminated = intact && len > 0;
                contents.intact_len += if intact { len as u64 } else { 0 };
                return Ok(contents);
            }
            if !intact && contents.damaged.last() != Some(&number) {
                contents.damaged.push(number);
            }
            contents.intact_len += len as u64;
            number += usize::from(ended);
        }
    }

    /// The run that counted the record at this position.
    fn run_of(&self, record: usize) -> Option<&Provenance> {
        self.runs[..self.runs.partition_point(|run| run.first <= record)].last()?.provenance.as_ref()
    }

    /// Its finished tasks, in order.
    pub fn tasks(&self) -> impl Iterator<Item = Entry<'_>> {
        self.records.iter().enumerate().map(|(position, &record)| Entry { record, run: self.run_of(position) })
    }

    /// Its audited tasks, in order.
    pub fn audits(&self) -> impl Iterator<Item = Entry<'_>> {
        self.audits.iter().enumerate().map(|(position, &record)| {
            let begun = &self.runs[..self.runs.partition_point(|run| run.first_audit <= position)];
            Entry { record, run: begun.last().and_then(|run| run.provenance.as_ref()) }
        })
    }

    /// The runs that have found their own machines at fault.
    pub fn doubted_runs(&self) -> impl Iterator<Item = Option<&Provenance>> {
        self.runs.iter().filter(|run| run.is_doubted).map(|run| run.provenance.as_ref())
    }

    /// The time of each run. With its first task, a run can be told from all others, and known in a copy.
    pub fn times(&self) -> impl Iterator<Item = (Option<&Provenance>, Option<TaskName>, Spent)> {
        let ends = self.runs.iter().skip(1).map(|next| next.first).chain([self.records.len()]);
        self.runs.iter().zip(ends).map(|(run, end)| {
            (run.provenance.as_ref(), self.records[run.first..end].first().map(|record| record.name), run.spent)
        })
    }

    /// Whether some run on it has asked for the second pass.
    pub fn has_double_check(&self) -> bool {
        self.headers.iter().any(|header| header.double_check)
            || self.runs.iter().flat_map(|run| &run.provenance).any(|run| run.double_check)
            || self.records.iter().any(|record| record.name.pass == Pass::Second)
    }

    /// Whether its tasks may be added to those of `wanted`.
    pub fn fits(&self, wanted: &Header) -> Result<(), Problem> {
        self.headers.iter().try_for_each(|header| header.fits(wanted))
    }

    /// Journals of one count may be joined end to end, and format 2 goes on after format 1.
    fn start_part(&mut self, (header, checksummer): (Header, Checksummer)) -> Result<(), Problem> {
        self.headers.iter().try_for_each(|earlier| header.fits(earlier))?;
        if let Some(known) = self.checksummers.iter().position(|&known| known == checksummer) {
            self.headers.remove(known);
            self.checksummers.remove(known);
        }
        self.headers.push(header);
        self.checksummers.push(checksummer);
        self.start_run(None);
        self.spent_in_part = Spent::default();
        Ok(())
    }

    /// Takes in a line after the first, and says whether it is intact.
    fn add(&mut self, line: &str) -> Result<bool, Problem> {
        let text = self.checksummers.iter().rev().find_map(|checksummer| checksummer.open(line));
        match text.and_then(JournalLine::parse) {
            Some(JournalLine::Run(run)) => {
                let checksum = line.rsplit(' ').next().unwrap_or_default();
                self.start_run(Some(Provenance { id: checksum.to_ascii_lowercase(), ..run }));
            }
            Some(JournalLine::Shard(shard)) => self.shards.push(shard),
            Some(JournalLine::Time(time)) => self.reach(time),
            Some(JournalLine::Task(record, time)) => {
                self.records.push(record);
                self.reach(time);
            }
            Some(JournalLine::Audit(record, time)) => {
                self.audits.push(record);
                self.reach(time);
            }
            Some(JournalLine::Aside(aside)) => self.asides.push(aside),
            Some(JournalLine::Doubt(_)) => self.runs.last_mut().expect("a header starts one").is_doubted = true,
            Some(JournalLine::Unknown(_)) => {}
            None => {
                // A header may be stuck to a torn line.
                if let Some((at, Ok(header))) = line.rfind(MAGIC).map(|at| (at, Header::parse(&line[at..]))) {
                    return self.start_part(header).map(|()| at == 0);
                }
                // It may have named a run, whose tasks must not be credited to the one before.
                if !(line.starts_with("task ") || line.starts_with("audit ")) || line.contains("run ") {
                    self.start_run(None);
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn start_run(&mut self, provenance: Option<Provenance>) {
        let first = self.records.len();
        self.runs.push(Run {
            first,
            first_audit: self.audits.len(),
            provenance,
            spent: Spent::default(),
            is_doubted: false,
        });
    }

    fn reach(&mut self, times: Times) {
        let run = self.runs.last_mut().expect("a header starts one");
        let threads = run.provenance.as_ref().map_or(1, |run| run.threads.clamp(1, MAX_THREADS));
        let wall = times.wall.saturating_sub(self.spent_in_part.wall);
        let cpu = match times.cpu {
            Some(cpu) => cpu.saturating_sub(self.spent_in_part.cpu),
            None => wall.saturating_mul(threads as u32),
        };
        run.spent.add(Spent { wall, cpu });
        self.spent_in_part.add(Spent { wall, cpu });
        if run.provenance.as_ref().is_none_or(|run| run.auditor.is_none()) {
            self.elapsed = self.elapsed.saturating_add(wall);
        }
    }
}

/// Whether the input starts with a header of any format, even as an editor has saved it.
pub fn starts_with_header(source: impl Read) -> bool {
    start_of(source).trim_start().starts_with(MAGIC)
}

/// Whether it does, or has a header further on with a task under it. A log may quote a header by itself.
pub fn is_checkpoint(source: impl Read) -> bool {
    let start = start_of(source);
    let mut from_header = start.lines().map(str::trim).skip_while(|line| !line.starts_with(MAGIC));
    start.trim_start().starts_with(MAGIC)
        || from_header.any(|line| line.starts_with("task ") || line.starts_with("audit "))
}

fn start_of(source: impl Read) -> String {
    let mut start = Vec::new();
    source.take(LONGEST_LINE).read_to_end(&mut start).ok();
    // Dropping the zeros makes ASCII of UTF-16.
    start.into_iter().filter(|&byte| byte != 0 && byte.is_ascii()).map(char::from).collect()
}
