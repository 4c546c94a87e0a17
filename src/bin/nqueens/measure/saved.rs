//! Reading back a file of results. It may have been edited, so whatever follows from its other fields is worked out again.

use std::fmt::Display;
use std::io::Read;

use nqueens::Board;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::burn_in::BurnIn;
use super::counted::{Check, Counted, Mark, STOPPED};
use super::document::{Document, SCHEMA};
use super::entry::{Entry, Scaling};
use super::figure::Figure;
use super::scaling::compare_with_baselines;

/// Far above any real file, and soon reached by one of another kind.
const MAX_BYTES: u64 = 64 << 20;

/// `bench` and `scaling` refuse to time more.
pub const MAX_RESULTS: usize = 20_000;

/// What is checked before a file's contents take any memory.
#[derive(Deserialize)]
struct Outline {
    schema: Option<serde_json::Number>,
    command: Option<String>,
    #[serde(default)]
    results: Vec<IgnoredAny>,
}

/// What `report` takes.
pub enum Saved {
    Counts(Document<Counted>),
    Checks(Document<Check>),
    Scores(Document<Figure>),
    /// From `bench` or `scaling`.
    Times(Document<Entry>),
}

impl Saved {
    pub fn command(&self) -> &str {
        match self {
            Self::Counts(document) => &document.command,
            Self::Checks(document) => &document.command,
            Self::Scores(document) => &document.command,
            Self::Times(document) => &document.command,
        }
    }

    /// The error says why the input is not such a file.
    pub fn read(source: impl Read) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source);
        if text.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|cause| not_json(&cause))? as u64 > MAX_BYTES {
            return Err(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
        }
        match command_of(&bytes)?.as_deref() {
            Some("count") => read_counts(&bytes).map(Self::Counts),
            Some("verify") => read_checks(&bytes).map(Self::Checks),
            Some("score") => {
                let mut document = parse(&bytes, Figure::is_sound)?;
                Figure::work_out_again(&mut document.results, &document.machine)?;
                Ok(Self::Scores(document))
            }
            Some("scaling") => {
                let mut document = read_times(&bytes, |entry| entry.scaling.as_ref().is_some_and(Scaling::is_sound))?;
                compare_with_baselines(&mut document.results);
                Ok(Self::Times(document))
            }
            Some("bench") | None => read_times(&bytes, |entry| entry.scaling.is_none()).map(Self::Times),
            Some(other) => Err(not_json(&format!("it is from {other:?}"))),
        }
    }
}

/// It fails unless the file is of our schema, and within the limit.
fn command_of(bytes: &[u8]) -> Result<Option<String>, String> {
    let Outline { schema, command, results } = serde_json::from_slice(bytes).map_err(|cause| not_json(&cause))?;
    match schema {
        _ if !bytes.trim_ascii().starts_with(b"{") => return Err(not_json(&"it is no object")),
        Some(schema) if schema.as_f64() == Some(SCHEMA as f64) => {}
        Some(schema) => return Err(format!("unknown schema {schema}: this version reads schema {SCHEMA}")),
        None => return Err(not_json(&"it has no schema")),
    }
    if results.len() > MAX_RESULTS {
        return Err(format!("it has {} results, and the limit is {MAX_RESULTS}", results.len()));
    }
    Ok(command)
}

fn not_json(cause: &dyn Display) -> String {
    format!("not the JSON that count, verify, score, bench or scaling saves: {cause}")
}

fn has_a_time(counted: &Counted) -> bool {
    (0.0..1e12).contains(&counted.entry.seconds)
}

/// A wrong count is no reason to refuse these two: they are how one is reported.
fn read_counts(bytes: &[u8]) -> Result<Document<Counted>, String> {
    let mut document = parse(bytes, has_a_time)?;
    revise(&mut document.results, Counted::compare_again)?;
    Ok(document)
}

fn read_checks(bytes: &[u8]) -> Result<Document<Check>, String> {
    let mut document = parse(bytes, |check: &Check| match check {
        Check::Counted { counted, .. } => has_a_time(counted),
        Check::Uncounted { n, result, .. } => *n <= Board::MAX_SIZE && *result != Mark::Pass,
    })?;
    if !document.burn_in.iter().all(BurnIn::is_sound) {
        return Err(not_json(&"its burn-in has a figure out of range"));
    }
    revise(&mut document.results, |check| {
        if let Some(mut counted) = check.counted().cloned().filter(|_| check.mark() != Mark::Fail) {
            counted.compare_again()?;
            *check = Check::new(counted);
        }
        Ok(())
    })?;
    // Releases up to 0.3.0 saved no other sign of a stop.
    let was_stopped = |check: &Check| matches!(check, Check::Uncounted { reason, .. } if reason == STOPPED);
    document.complete &= !document.results.iter().any(was_stopped);
    Ok(document)
}

fn read_times(bytes: &[u8], is_of_its_command: fn(&Entry) -> bool) -> Result<Document, String> {
    let mut document = parse(bytes, |entry: &Entry| entry.is_sound() && is_of_its_command(entry))?;
    revise(&mut document.results, |entry| entry.work_out_again(&document.machine))?;
    Ok(document)
}

fn revise<T>(results: &mut [T], work_out: impl Fn(&mut T) -> Result<(), String>) -> Result<(), String> {
    let mut numbered = (1..).zip(results);
    numbered
        .try_for_each(|(number, result)| work_out(result).map_err(|problem| format!("its result {number} {problem}")))
}

fn parse<T: DeserializeOwned>(bytes: &[u8], is_sound: impl Fn(&T) -> bool) -> Result<Document<T>, String> {
    let document: Document<T> = serde_json::from_slice(bytes).map_err(|cause| not_json(&cause))?;
    match document.results.iter().position(|result| !is_sound(result)) {
        Some(i) => Err(not_json(&format!("result {} has a figure missing or out of range", i + 1))),
        None if document.results.is_empty() => Err("it holds no results".to_owned()),
        None => Ok(document),
    }
}
