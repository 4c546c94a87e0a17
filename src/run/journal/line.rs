//! The lines of a journal, to text and back.

use std::fmt::Write;
use std::time::Duration;

use super::Provenance;
use crate::run::Record;
use crate::run::shard::Shard;

/// A line after the header. Times are the wall time of all the runs under that header so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JournalLine {
    /// A run started. The tasks that follow are its own.
    Run(Provenance),
    /// A run was given this shard.
    Shard(Shard),
    Task(Record, Duration),
    /// A run ended.
    Time(Duration),
    /// A kind that a later release has added.
    Unknown(String),
}

impl JournalLine {
    pub fn text(self) -> String {
        match self {
            Self::Run(run) => format!("run {}", serde_json::to_string(&run).expect("plain fields")),
            Self::Shard(shard) => format!("shard {shard}"),
            Self::Task(Record { name, count }, time) => format!("task {name} {count} {:.3}", time.as_secs_f64()),
            Self::Time(time) => format!("time {:.3}", time.as_secs_f64()),
            Self::Unknown(text) => text,
        }
    }

    /// Later releases may add fields at the end of a line.
    pub fn parse(text: &str) -> Option<Self> {
        let time = |seconds: &str| Duration::try_from_secs_f64(seconds.parse().ok()?).ok();
        Some(match text.split(' ').collect::<Vec<_>>()[..] {
            ["run", ..] => Self::Run(serde_json::from_str(text.strip_prefix("run")?).ok()?),
            ["shard", shard, ..] => Self::Shard(shard.parse().ok()?),
            ["task", name, count, seconds, ..] => {
                Self::Task(Record { name: name.parse().ok()?, count: count.parse().ok()? }, time(seconds)?)
            }
            ["time", seconds, ..] => Self::Time(time(seconds)?),
            ["shard" | "task" | "time", ..] => return None,
            _ => Self::Unknown(text.to_owned()),
        })
    }
}

/// Checksums lines. A line's sum continues from its header's, so it is valid for no other work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seal(u32);

impl Seal {
    /// The seal for the lines under a header with this text.
    pub fn under(header: &str) -> Self {
        Self(Self::default().checksum(header))
    }

    fn checksum(self, text: &str) -> u32 {
        let mut crc = crc32fast::Hasher::new_with_initial(self.0);
        crc.update(text.as_bytes());
        crc.finalize()
    }

    pub fn append(self, text: &str, out: &mut String) {
        writeln!(out, "{text} {:08x}", self.checksum(text)).expect("a string takes any text");
    }

    /// The text of a line whose checksum is right.
    pub fn open(self, line: &str) -> Option<&str> {
        let (text, checksum) = line.trim().rsplit_once(' ')?;
        (checksum.len() == 8 && u32::from_str_radix(checksum, 16) == Ok(self.checksum(text))).then_some(text)
    }
}
