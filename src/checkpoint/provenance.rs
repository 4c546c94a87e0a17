//! Who counted the tasks that follow.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// One run on a checkpoint, as it described itself there. It displays as its machine and settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    pub(crate) version: String,
    pub(crate) date: String,
    pub(crate) processor: String,
    pub(crate) kernel: String,
    pub(crate) threads: usize,
    pub(crate) double_check: bool,
    pub(crate) label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) auditor: Option<String>,
    /// Whether it was an audit that was asked to mend.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) mends: bool,
    /// It is known once the run's line has been written.
    #[serde(skip)]
    pub(crate) id: String,
}

/// The code that counts tasks again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Auditor {
    /// The method that made the count, on any kernel or device. It finds faults of hardware.
    #[default]
    Same,
    /// Backtracking that shares no code with the join, and so finds the join's own faults too. It is fifty or more
    /// times slower, and runs only on the CPU.
    Plain,
}

impl Auditor {
    /// The auditor of a run. One that this release does not know is given the less credit.
    pub(crate) fn of(run: Option<&Provenance>) -> Self {
        run.and_then(Provenance::auditor).and_then(|name| name.parse().ok()).unwrap_or_default()
    }
}

/// In place of the [id](Provenance::id) of a run that did not describe itself.
const UNKNOWN_RUN: &str = "unknown";

/// The id of a run that may not be known.
pub fn run_id(run: Option<&Provenance>) -> &str {
    run.map_or(UNKNOWN_RUN, Provenance::id)
}

impl Provenance {
    /// The JSON of its line, with a random field. Without that, two runs that began in one second on like machines
    /// would have one id, and a fault of either would be blamed on both.
    pub(super) fn to_unique_json(&self) -> String {
        #[derive(Serialize)]
        struct Unique<'a> {
            #[serde(flatten)]
            run: &'a Provenance,
            nonce: u32,
        }
        serde_json::to_string(&Unique { run: self, nonce: fastrand::u32(..) }).expect("plain fields")
    }

    /// Its name: the checksum that ends its `run` line, such as `5eee36c0`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name of its [`Auditor`], if it was an audit.
    pub fn auditor(&self) -> Option<&str> {
        self.auditor.as_deref()
    }

    /// The release of this package.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// When it began, in UTC, as in `2026-12-26T06:43:20Z`.
    pub fn date(&self) -> &str {
        &self.date
    }

    /// The name of the CPU, or those of the GPUs.
    pub fn processor(&self) -> &str {
        &self.processor
    }

    /// As [`Setup::kernel`](crate::Setup::kernel) names it.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The CPU threads.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// What [`Counter::label`](crate::Counter::label) was given.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, processor, kernel, threads, label, .. } = self;
        label.iter().try_for_each(|label| write!(f, "{label:?} on "))?;
        let plural = if *threads == 1 { "" } else { "s" };
        write!(f, "{processor} ({kernel}, {threads} thread{plural}, nqueens {version})")
    }
}
