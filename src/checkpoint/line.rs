//! The lines of a journal, to text and back.

use std::fmt::{self, Write};
use std::time::Duration;

use super::provenance::Provenance;
use crate::run::shard::Shard;
use crate::run::task::Record;

/// The time of all the runs under one header, so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Times {
    pub wall: Duration,
    /// Releases up to 0.3.0 wrote none.
    pub cpu: Option<Duration>,
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.wall.as_secs_f64())?;
        self.cpu.iter().try_for_each(|cpu| write!(f, " {:.3}", cpu.as_secs_f64()))
    }
}

impl Times {
    fn parse(fields: &[&str]) -> Option<Self> {
        let time = |seconds: &&str| Duration::try_from_secs_f64(seconds.parse().ok()?).ok();
        Some(Self { wall: time(fields.first()?)?, cpu: fields.get(1).and_then(time) })
    }
}

/// A line after the header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JournalLine {
    /// A run started. The tasks that follow are its own.
    Run(Provenance),
    /// A run was given this shard.
    Shard(Shard),
    Task(Record, Times),
    /// A task was counted again, to check its record.
    Audit(Record, Times),
    Aside(RejectedCount),
    /// The run has found its own machine at fault, for this reason.
    Doubt(String),
    /// A run ended.
    Time(Times),
    /// A kind that a later release has added.
    Unknown(String),
}

/// One run's count of one task no longer stands, in whichever file it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RejectedCount {
    pub record: Record,
    /// The id of that run.
    pub run: String,
    /// One line, for people.
    pub reason: String,
}

impl JournalLine {
    pub fn text(self) -> String {
        match self {
            Self::Run(run) => format!("run {}", run.to_unique_json()),
            Self::Shard(shard) => format!("shard {shard}"),
            Self::Task(Record { name, count }, time) => format!("task {name} {count} {time}"),
            Self::Audit(Record { name, count }, time) => format!("audit {name} {count} {time}"),
            Self::Aside(RejectedCount { record, run, reason }) => {
                format!("aside {} {} {run} {reason}", record.name, record.count)
            }
            Self::Doubt(reason) => format!("doubt {reason}"),
            Self::Time(time) => format!("time {time}"),
            Self::Unknown(text) => text,
        }
    }

    /// Later releases may add fields at the end of a line.
    pub fn parse(text: &str) -> Option<Self> {
        let record = |name: &str, count: &str| Some(Record { name: name.parse().ok()?, count: count.parse().ok()? });
        Some(match text.split(' ').collect::<Vec<_>>()[..] {
            ["run", ..] => Self::Run(serde_json::from_str(text.strip_prefix("run")?).ok()?),
            ["shard", shard, ..] => Self::Shard(shard.parse().ok()?),
            ["task", name, count, ref times @ ..] => Self::Task(record(name, count)?, Times::parse(times)?),
            ["audit", name, count, ref times @ ..] => Self::Audit(record(name, count)?, Times::parse(times)?),
            ["aside", name, count, run, ref reason @ ..] => Self::Aside(RejectedCount {
                record: record(name, count)?,
                run: run.to_owned(),
                reason: reason.join(" "),
            }),
            ["doubt", ref reason @ ..] => Self::Doubt(reason.join(" ")),
            ["time", ref times @ ..] => Self::Time(Times::parse(times)?),
            ["shard" | "task" | "audit" | "aside", ..] => return None,
            _ => Self::Unknown(text.to_owned()),
        })
    }
}

/// Checksums lines. A line's sum continues from its header's, so it is valid for no other work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checksummer(u32);

impl Checksummer {
    /// The checksummer for the lines under a header with this text.
    pub fn under(header: &str) -> Self {
        Self(Self::default().checksum(header))
    }

    fn checksum(self, text: &str) -> u32 {
        let mut crc = crc32fast::Hasher::new_with_initial(self.0);
        crc.update(text.as_bytes());
        crc.finalize()
    }

    /// The checksum that ends a line with this text.
    pub fn ending(self, text: &str) -> String {
        format!("{:08x}", self.checksum(text))
    }

    pub fn append(self, text: &str, out: &mut String) {
        writeln!(out, "{text} {}", self.ending(text)).expect("a string takes any text");
    }

    /// The text of a line whose checksum is right.
    pub fn open(self, line: &str) -> Option<&str> {
        let (text, checksum) = line.trim().rsplit_once(' ')?;
        (checksum.len() == 8 && u32::from_str_radix(checksum, 16) == Ok(self.checksum(text))).then_some(text)
    }
}
