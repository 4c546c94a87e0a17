//! What a merge found.

use std::path::PathBuf;

use nqueens::Merged;

use super::input::Inputs;
use crate::measure::counted::Counted;

pub struct Findings<'a> {
    pub inputs: &'a Inputs,
    /// The files and folders as they were named, and the audit's checkpoint if it is not among those.
    pub named: &'a [PathBuf],
    pub merged: &'a Merged,
    pub counted: &'a Counted,
    /// Otherwise the merge's seed is one that nobody asked for, and what it would draw means nothing.
    pub uses_a_seed: bool,
}

impl Findings<'_> {
    /// At the pace so far.
    pub fn core_hours_left(&self) -> Option<f64> {
        let done = self.merged.share_done();
        Some(self.merged.core_hours() * (1.0 - done) / done).filter(|hours| hours.is_finite())
    }
}

pub fn is_contradicted(merged: &Merged) -> bool {
    !merged.conflicts().is_empty() || !merged.disagreements().is_empty()
}
