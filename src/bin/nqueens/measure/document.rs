//! A file of results, and reading one back.

use std::fmt::Display;
use std::io::Read;
use std::time::SystemTime;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Scaling};
use super::figure::Figure;
use super::machine::Machine;

const SCHEMA: u64 = 1;

/// Far above any real file, and soon reached by one of another kind.
const MAX_BYTES: u64 = 64 << 20;

/// `scaling` saves at most one for each number of threads, and `bench` refuses to time more.
pub const MAX_RESULTS: usize = 20_000;

/// What is checked before a file's contents take any memory.
#[derive(Deserialize)]
struct Outline {
    schema: Option<serde_json::Number>,
    command: Option<String>,
    #[serde(default)]
    results: Vec<IgnoredAny>,
}

/// One command's results, with where they came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document<T = Entry> {
    /// The format's version.
    pub schema: u64,
    /// The program's version.
    pub version: String,
    /// The command that wrote it.
    #[serde(default)]
    pub command: String,
    /// When it was written, in UTC. Releases up to 0.2.0 saved none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The user's name for these results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// False if the run ended early, or tasks are missing. Releases up to 0.3.0 did not say.
    #[serde(default = "assume_complete")]
    pub complete: bool,
    /// Where it ran.
    pub machine: Machine,
    /// One for each line of CSV.
    pub results: Vec<T>,
}

fn assume_complete() -> bool {
    true
}

impl<T> Document<T> {
    /// Results from this build.
    pub fn new(command: &str, machine: Machine, results: Vec<T>) -> Self {
        Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            command: command.to_owned(),
            date: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
            label: None,
            complete: true,
            machine,
            results,
        }
    }
}

/// What `report` takes.
pub enum Saved {
    Times(Document<Entry>),
    Scores(Document<Figure>),
}

impl Saved {
    /// Reads what `bench`, `scaling` or `score` saved. The error says why the input is not that.
    ///
    /// A file may have been edited, so whatever follows from the samples is worked out again.
    pub fn read(source: impl Read) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source);
        if text.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|cause| not_json(&cause))? as u64 > MAX_BYTES {
            return Err(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
        }
        let Outline { schema, command, results } = serde_json::from_slice(&bytes).map_err(|cause| not_json(&cause))?;
        match schema {
            _ if !bytes.trim_ascii().starts_with(b"{") => return Err(not_json(&"it is no object")),
            Some(schema) if schema.as_f64() == Some(SCHEMA as f64) => {}
            Some(schema) => return Err(format!("unknown schema {schema}: this version reads schema {SCHEMA}")),
            None => return Err(not_json(&"it has no schema")),
        }
        if results.len() > MAX_RESULTS {
            return Err(format!("it has {} results, and the limit is {MAX_RESULTS}", results.len()));
        }
        match command.as_deref() {
            Some("score") => {
                let mut document = parse(&bytes, Figure::is_sound)?;
                Figure::work_out_again(&mut document.results, &document.machine)?;
                Ok(Self::Scores(document))
            }
            Some("scaling") => {
                let mut document = parse_times(&bytes, |entry| entry.is_sound() && entry.scaling.is_some())?;
                Scaling::add_to(&mut document.results);
                Ok(Self::Times(document))
            }
            Some("bench") | None => {
                parse_times(&bytes, |entry| entry.is_sound() && entry.scaling.is_none()).map(Self::Times)
            }
            Some(other) => Err(not_json(&format!("it is from {other:?}"))),
        }
    }
}

fn not_json(cause: &dyn Display) -> String {
    format!("not the JSON that bench, scaling or score saves: {cause}")
}

fn parse_times(bytes: &[u8], is_sound: fn(&Entry) -> bool) -> Result<Document, String> {
    let mut document = parse(bytes, is_sound)?;
    for (number, entry) in (1..).zip(&mut document.results) {
        entry.work_out_again(&document.machine).map_err(|problem| format!("its result {number} {problem}"))?;
    }
    Ok(document)
}

fn parse<T: DeserializeOwned>(bytes: &[u8], is_sound: fn(&T) -> bool) -> Result<Document<T>, String> {
    let document: Document<T> = serde_json::from_slice(bytes).map_err(|cause| not_json(&cause))?;
    match document.results.iter().position(|result| !is_sound(result)) {
        Some(i) => Err(not_json(&format!("result {} has a figure missing or out of range", i + 1))),
        None if document.results.is_empty() => Err("it holds no results".to_owned()),
        None => Ok(document),
    }
}
