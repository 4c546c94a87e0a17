//! One result, as it is saved. Fields may be added; none may be removed or change its meaning.

use nqueens::host::Boundaries;
use nqueens::{Agreement, Board, Counter, Setup, Square, Total};
use serde::{Deserialize, Serialize};

use super::factors::{Factor, Factors, Shares};

/// One count.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    /// What the process got in this run, or the median of the timed runs. `None` where nothing was run.
    pub cpu_seconds: Option<f64>,
    /// As in [`Setup`].
    pub split_depth: Option<usize>,
    /// As in [`Setup`].
    pub schedule: Option<String>,
    /// Any fixed queens and blocked squares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constraints: Option<String>,
    /// As in [`Setup`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cpus: Vec<usize>,
    /// From `bench` and `scaling`.
    #[serde(flatten)]
    pub timing: Option<Timing>,
    /// From `scaling`.
    #[serde(flatten)]
    pub scaling: Option<Scaling>,
}

impl Entry {
    /// An entry with no count yet.
    pub fn new(board: &Board, setup: &Setup, seconds: f64) -> Self {
        let lists: [(_, Vec<Square>); 2] =
            [("queens", board.queens().collect()), ("blocked", board.blocked().collect())];
        let lists = lists.iter().filter(|(_, squares)| !squares.is_empty());
        let lists =
            lists.map(|(name, squares)| squares.iter().fold(name.to_string(), |list, at| format!("{list} {at}")));
        Self {
            n: board.size(),
            method: setup.method().to_string(),
            kernel: setup.kernel().to_owned(),
            threads: setup.threads(),
            cpus: setup.cpus().to_vec(),
            seconds,
            split_depth: setup.split_depth(),
            schedule: setup.schedule().map(|schedule| schedule.to_string()),
            constraints: lists.reduce(|queens, blocked| format!("{queens} {blocked}")),
            ..Self::default()
        }
    }

    /// The same entry, with the whole count.
    pub fn solved(self, total: &Total) -> Self {
        Self { solutions: Some(total.found().to_string()), published: total.published(), ..self }
    }

    /// Results with the same setting differ only in their threads.
    pub fn setting(&self) -> (usize, Option<&str>, &str, &str, Option<usize>, Option<&str>) {
        (self.n, self.constraints.as_deref(), &self.method, &self.kernel, self.split_depth, self.schedule.as_deref())
    }

    pub fn doubts(&self) -> &[String] {
        self.timing.as_ref().map_or(&[], |timing| &timing.doubts)
    }

    /// The times of the fastest and the slowest run.
    pub fn extremes(&self) -> [f64; 2] {
        let samples = self.timing.iter().flat_map(|timing| &timing.samples).copied();
        [f64::min, f64::max].map(|extreme| samples.clone().fold(self.seconds, extreme))
    }

    /// Whether a result that was read has timed runs, and figures that can be drawn and divided by.
    pub(super) fn is_sound(&self) -> bool {
        let is_time = |seconds: &f64| (1e-9..1e12).contains(seconds);
        let samples = self.timing.as_ref().map_or(&[][..], |timing| &timing.samples);
        let in_range = self.n <= Board::MAX_SIZE && (1..=Counter::MAX_THREADS).contains(&self.threads);
        in_range && is_time(&self.seconds) && !samples.is_empty() && samples.iter().all(is_time)
    }
}

/// Repeated runs of one count.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scaling {
    /// The baseline's median over this one.
    pub speedup: f64,
    /// The speed-up over the ideal one.
    pub efficiency: f64,
    /// Karp and Flatt's; `None` for the baseline, and where more threads are slower.
    pub serial_fraction: Option<f64>,
    /// The threads of the run that these are relative to.
    pub baseline_threads: usize,
    /// Their product is the efficiency. `None` unless both this and the baseline have their `shares`.
    pub factors: Option<Factors>,
    /// The least of them, if that is low.
    pub limited_by: Option<Factor>,
    /// The speed-up of as many independent counts.
    pub ceiling: Option<f64>,
    /// The mean clock of the workers' CPUs, as they timed it.
    pub measured_clock_mhz: Option<f64>,
    /// `None` on GPUs. Releases up to 0.3.0 saved none.
    pub shares: Option<Shares>,
    /// Where threads begin to be worse placed.
    #[serde(default)]
    pub boundaries: Boundaries,
}

/// The ways in which machines are compared, whatever their numbers of cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    OneThread,
    AllThreads,
    /// Only a score has these two.
    Gpu,
    PerCore,
}

impl Mode {
    /// Those of the CPU.
    pub const BOTH: [Self; 2] = [Self::OneThread, Self::AllThreads];

    pub fn words(self) -> &'static str {
        match self {
            Self::OneThread => "one thread",
            Self::AllThreads => "all threads",
            Self::Gpu => "one GPU",
            Self::PerCore => "one CPU",
        }
    }
}
