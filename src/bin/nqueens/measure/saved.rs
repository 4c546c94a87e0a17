//! Results as they are saved. Fields may be added; none may be removed or change its meaning.

use std::fmt::Display;
use std::io::Read;

use nqueens::{Agreement, Board, Counter, Setup, Total};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::Machine;

const SCHEMA: u64 = 1;

/// Far above any real file, and soon reached by one of another kind.
const MAX_BYTES: u64 = 64 << 20;

/// `scaling` saves at most one for each number of threads.
const MAX_RESULTS: usize = 20_000;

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
    /// The user's name for these results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Where it ran.
    pub machine: Machine,
    /// One for each line of CSV.
    pub results: Vec<T>,
}

impl<T> Document<T> {
    /// Results from this build.
    pub fn new(command: &str, machine: Machine, results: Vec<T>) -> Self {
        Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            command: command.to_owned(),
            label: None,
            machine,
            results,
        }
    }
}

impl Document {
    /// Reads what `bench` or `scaling` saved. The error says why the input is not that.
    pub fn read_timed(source: impl Read) -> Result<Self, String> {
        const WANTED: &str = "the JSON that bench or scaling saves";
        let (mut bytes, not_json) = (Vec::new(), |cause: &dyn Display| format!("not {WANTED}: {cause}"));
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
        if let Some(command) = command.filter(|command| !["bench", "scaling"].contains(&command.as_str())) {
            return Err(not_json(&format!("it is from {command:?}")));
        }
        if results.len() > MAX_RESULTS {
            return Err(format!("it has {} results, and the limit is {MAX_RESULTS}", results.len()));
        }
        let document: Self = serde_json::from_slice(&bytes).map_err(|cause| not_json(&cause))?;
        let is_time = |seconds: &f64| (1e-9..1e12).contains(seconds);
        let is_sound = |entry: &Entry| {
            let samples = entry.timing.as_ref().map_or(&[][..], |timing| &timing.samples);
            let in_range = entry.n <= Board::MAX_SIZE && (1..=Counter::MAX_THREADS).contains(&entry.threads);
            let scales = entry.scaling.is_some() == (document.command == "scaling");
            in_range && scales && is_time(&entry.seconds) && !samples.is_empty() && samples.iter().all(is_time)
        };
        match document.results.iter().position(|entry| !is_sound(entry)) {
            Some(i) => Err(format!("not {WANTED}: result {} has a figure missing or out of range", i + 1)),
            None if document.results.is_empty() => Err("it holds no results".to_owned()),
            None => Ok(document),
        }
    }
}

/// One count.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "SavedEntry")]
pub struct Entry {
    /// The board's size.
    pub n: usize,
    /// In decimal, as Q(26) is past what JSON's numbers hold. `None` unless it is the whole count.
    pub solutions: Option<String>,
    /// How it stands against OEIS.
    pub published: Agreement,
    /// As in [`Setup`].
    pub method: String,
    /// As in [`Setup`].
    pub kernel: String,
    /// As in [`Setup`].
    pub threads: usize,
    /// Wall time; the median of the samples, if there are any.
    pub seconds: f64,
    /// From `bench` and `scaling`.
    #[serde(flatten)]
    pub timing: Option<Timing>,
    /// From `scaling`.
    #[serde(flatten)]
    pub scaling: Option<Scaling>,
}

/// An [`Entry`] as it is read. Flattened fields would each be buffered, at 16 times their size.
#[derive(Deserialize)]
struct SavedEntry {
    n: usize,
    solutions: Option<String>,
    published: Agreement,
    method: String,
    kernel: String,
    threads: usize,
    seconds: f64,
    samples: Vec<f64>,
    minimum: f64,
    spread: f64,
    solutions_per_second: f64,
    past_physical_cores: bool,
    doubts: Vec<String>,
    speedup: Option<f64>,
    efficiency: Option<f64>,
    serial_fraction: Option<f64>,
    baseline_threads: Option<usize>,
}

impl From<SavedEntry> for Entry {
    fn from(saved: SavedEntry) -> Self {
        let SavedEntry { n, solutions, published, method, kernel, threads, seconds, serial_fraction, .. } = saved;
        let SavedEntry { samples, minimum, spread, solutions_per_second, past_physical_cores, doubts, .. } = saved;
        let timing = Some(Timing { samples, minimum, spread, solutions_per_second, past_physical_cores, doubts });
        let scaling = saved.speedup.zip(saved.efficiency).zip(saved.baseline_threads);
        let scaling = scaling.map(|((speedup, efficiency), baseline_threads)| Scaling {
            speedup,
            efficiency,
            serial_fraction,
            baseline_threads,
        });
        Self { n, solutions, published, method, kernel, threads, seconds, timing, scaling }
    }
}

impl Entry {
    /// An entry with no count yet.
    pub fn new(n: usize, setup: &Setup, seconds: f64) -> Self {
        Self {
            n,
            method: setup.method().to_string(),
            kernel: setup.kernel().to_owned(),
            threads: setup.threads(),
            seconds,
            ..Self::default()
        }
    }

    /// With the whole count.
    pub fn solved(self, total: &Total) -> Self {
        Self { solutions: Some(total.found().to_string()), published: total.published(), ..self }
    }
}

/// Repeated runs of one count.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    /// Every timed run, in seconds and in order.
    pub samples: Vec<f64>,
    /// The least of them.
    pub minimum: f64,
    /// (greatest - least) / median.
    pub spread: f64,
    /// At the median.
    pub solutions_per_second: f64,
    /// Whether some threads shared a core.
    pub past_physical_cores: bool,
    /// Reasons not to trust the figures.
    pub doubts: Vec<String>,
}

/// A time against that with the fewest threads.
#[derive(Clone, Debug, Serialize)]
pub struct Scaling {
    /// The baseline's median over this one.
    pub speedup: f64,
    /// The speed-up over the ideal one.
    pub efficiency: f64,
    /// Karp and Flatt's; `None` for the baseline.
    pub serial_fraction: Option<f64>,
    /// The threads of the run that these are relative to.
    pub baseline_threads: usize,
}
