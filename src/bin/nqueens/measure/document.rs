//! A file of results.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::burn_in::BurnIn;
use super::entry::Entry;
use super::machine::Machine;

pub const SCHEMA: u64 = 1;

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
    /// Only from `verify --time-limit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub burn_in: Option<BurnIn>,
    /// One for each line of CSV.
    pub results: Vec<T>,
}

fn assume_complete() -> bool {
    true
}

impl<T> Document<T> {
    /// Its label, unless that is blank.
    pub fn shown_label(&self) -> Option<&str> {
        self.label.as_deref().filter(|label| !label.trim().is_empty())
    }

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
            burn_in: None,
            results,
        }
    }
}
