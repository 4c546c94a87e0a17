//! What a burn-in records besides its counts.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BurnIn {
    /// How often all its counts were made.
    pub rounds: usize,
    pub duration_seconds: f64,
    /// The counts that kept the CPUs loaded meanwhile.
    pub small_counts: usize,
    /// The CPUs that those were pinned to. It is empty where threads cannot be.
    pub loaded_cpus: Vec<usize>,
    /// How fast they went, in order of time.
    pub speeds: Vec<Speed>,
    /// Those that were wrong.
    pub miscounts: Vec<Miscount>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Speed {
    /// The end of the spell that this is the mean of.
    pub at_seconds: f64,
    /// For each second of CPU time, so that sharing a CPU with the other counts changes nothing.
    pub counts_per_second: f64,
    pub clock_mhz: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Miscount {
    /// `None` where threads cannot be pinned.
    pub cpu: Option<usize>,
    pub problem: String,
}

impl BurnIn {
    /// Whether one that was read can be drawn and divided by.
    pub(super) fn is_sound(&self) -> bool {
        let figures = self.speeds.iter().flat_map(|at| [Some(at.at_seconds), Some(at.counts_per_second), at.clock_mhz]);
        figures.flatten().chain([self.duration_seconds]).all(|figure| (1e-9..1e12).contains(&figure))
    }
}
