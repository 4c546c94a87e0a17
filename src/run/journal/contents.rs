//! Reading a journal.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::Duration;

use super::line::{Entry, MAGIC, Seal, VERSION, header};
use crate::Error;
use crate::run::Record;
use crate::run::shard::Shard;

/// No line that this program writes comes near this, so another kind of file is soon refused.
const LONGEST_LINE: u64 = 1 << 16;

/// What a journal holds.
#[derive(Debug, Default)]
pub struct Contents {
    /// The work that its header names; `None` if the file ends before the header does.
    pub work: Option<String>,
    /// Its finished tasks, in the file's order.
    pub records: Vec<Record>,
    /// The shards that runs on it were given.
    pub shards: Vec<Shard>,
    /// The wall time of those runs together.
    pub elapsed: Duration,
    /// The part of that since the last header, which the next run's times go on from.
    pub(super) elapsed_in_part: Duration,
    /// The lines, from 1, that failed their checksum.
    pub damaged: Vec<usize>,
    /// The length in bytes without a torn last line.
    pub(super) intact_len: u64,
    /// Whether the last intact line has lost its line end.
    pub(super) unterminated: bool,
}

impl Contents {
    /// Reads a file that this process will not write to.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let contents = File::open(path).map_err(|cause| cause.to_string()).and_then(Self::read);
        contents.map_err(|problem| Error::Checkpoint { path: path.to_owned(), problem })
    }

    /// Reads a whole journal. The error says what is wrong with it.
    pub fn read(source: impl Read) -> Result<Self, String> {
        let mut source = BufReader::new(source);
        let (mut contents, mut seal) = (Self::default(), Seal::default());
        let (mut bytes, mut number) = (Vec::new(), 1);
        loop {
            bytes.clear();
            let len =
                source.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes).map_err(|cause| cause.to_string())?;
            let ended = bytes.ends_with(b"\n");
            let is_last = !ended && (len as u64) < LONGEST_LINE;
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_start_matches('\u{feff}').trim();
            let intact = match &contents.work {
                _ if line.is_empty() => true,
                None if is_last && Seal::default().open(line).is_none() && is_start_of_header(line) => false,
                None => {
                    let work = read_header(line)?;
                    (seal, contents.work) = (Seal::under(&header(work)), Some(work.to_owned()));
                    true
                }
                // Journals of one count may be joined end to end, so the header may come again.
                // It may be stuck to a torn line.
                Some(work) if line.contains(MAGIC) => {
                    match line.rfind(MAGIC).map(|at| (at, read_header(&line[at..]))) {
                        Some((_, Ok(other))) if other != work => {
                            return Err(format!("line {number} starts a checkpoint for other work"));
                        }
                        Some((at, Ok(_))) => {
                            contents.elapsed_in_part = Duration::ZERO;
                            at == 0
                        }
                        _ => false,
                    }
                }
                Some(_) => seal.open(line).and_then(Entry::parse).map(|entry| contents.add(entry)).is_some(),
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

    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Shard(shard) => self.shards.push(shard),
            Entry::Time(time) => self.reach(time),
            Entry::Task(record, time) => {
                self.records.push(record);
                self.reach(time);
            }
        }
    }

    fn reach(&mut self, time: Duration) {
        self.elapsed = self.elapsed.saturating_add(time.saturating_sub(self.elapsed_in_part));
        self.elapsed_in_part = self.elapsed_in_part.max(time);
    }
}

/// Whether the input holds a journal of any version, whatever an editor has put before it.
pub fn is_checkpoint(source: impl Read) -> bool {
    let mut start = Vec::new();
    source.take(LONGEST_LINE).read_to_end(&mut start).ok();
    // Dropping the zeros makes ASCII of UTF-16.
    start.retain(|&byte| byte != 0 && byte.is_ascii());
    String::from_utf8_lossy(&start).lines().any(|line| line.trim_start().starts_with(MAGIC))
}

fn is_start_of_header(line: &str) -> bool {
    let start = header("");
    // With a carriage return inside, it is many lines that must not be cut off as one.
    start.starts_with(line) || (line.starts_with(&start) && !line.contains('\r'))
}

/// The work that a header names.
fn read_header(line: &str) -> Result<&str, String> {
    let versioned = line.strip_prefix(MAGIC).ok_or("this file is not a checkpoint")?;
    let version = versioned.split(' ').next().unwrap_or_default();
    if version != VERSION {
        return Err(format!("it has format {version:?}, and this version of nqueens reads format {VERSION}"));
    }
    let work = Seal::default().open(line).and_then(|text| text.strip_prefix(&header("")));
    work.ok_or_else(|| "its header is damaged".to_owned())
}
