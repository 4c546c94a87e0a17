//! A merge's fields in JSON and CSV.

use std::collections::BTreeMap;

use nqueens::{Auditor, Provenance};
use serde::Serialize;
use strum::VariantArray;

use super::findings::Findings;
use crate::measure::counted::ClassCounts;
use crate::measure::entry::Entry;

/// `seconds` is the time of all the files' runs, and `kernel` and `threads` are those that most of it was spent with.
#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(flatten)]
    entry: &'a Entry,
    files: usize,
    tasks: usize,
    tasks_done: usize,
    share_done: f64,
    audited: usize,
    double_check: bool,
    /// The solutions in each level, once the count is whole.
    levels: Option<BTreeMap<u8, String>>,
    /// The shards that have tasks missing.
    unfinished_shards: Vec<String>,
    scheme: Option<u32>,
    runs: Vec<RunShare<'a>>,
    core_hours: f64,
    core_hours_left: Option<f64>,
    audited_tasks: Vec<String>,
    audit_seed: Option<u64>,
    audit_detects: Option<f64>,
    audit_seed_from_files: bool,
    confirmed: BTreeMap<String, Confirmed>,
    audits: Vec<RunShare<'a>>,
    set_aside: Vec<SetAside<'a>>,
    /// The unconfirmed tasks of each run that has miscounted.
    doubted_runs: BTreeMap<&'a str, usize>,
    #[serde(flatten)]
    classes: &'a Option<ClassCounts>,
}

/// A run, and what it did.
#[derive(Serialize)]
struct RunShare<'a> {
    #[serde(flatten)]
    run: &'a Provenance,
    tasks: usize,
    core_hours: f64,
    id: &'a str,
}

/// What one auditor has confirmed, now or in the audits that the files record.
#[derive(Serialize)]
struct Confirmed {
    tasks: usize,
    sample: usize,
    detects: Option<f64>,
}

#[derive(Serialize)]
struct SetAside<'a> {
    task: String,
    solutions: String,
    run: &'a str,
    reason: &'a str,
}

impl Findings<'_> {
    pub fn summary(&self) -> Summary<'_> {
        let Self { inputs, merged, counted, .. } = *self;
        let levels = merged.levels().map(|(level, sum)| (level, sum.to_string()));
        let share = |(run, tasks)| RunShare { run, tasks, core_hours: merged.core_hours_of(run), id: run.id() };
        let confirmed = Auditor::VARIANTS.iter().map(|&auditor| {
            let own = merged.evidence_of(auditor);
            (auditor.to_string(), Confirmed { tasks: own.confirmed(), sample: own.sample(), detects: own.detects() })
        });
        let set_aside = merged.set_aside().iter().map(|aside| SetAside {
            task: aside.task(),
            solutions: aside.count().to_string(),
            run: aside.run(),
            reason: aside.reason(),
        });
        Summary {
            entry: &counted.entry,
            files: inputs.paths.len(),
            tasks: merged.tasks(),
            tasks_done: merged.tasks_done(),
            share_done: merged.share_done(),
            audited: merged.audited(),
            double_check: merged.has_double_check(),
            levels: merged.total().map(|_| levels.collect()),
            unfinished_shards: merged.gaps().iter().filter_map(|gap| Some(gap.shard()?.to_string())).collect(),
            scheme: merged.setup().scheme(),
            runs: merged.runs().map(share).collect(),
            core_hours: merged.core_hours(),
            core_hours_left: self.core_hours_left(),
            audited_tasks: merged.audited_tasks().collect(),
            audit_seed: (merged.evidence().confirmed() > 0).then_some(merged.seed()),
            audit_detects: merged.evidence().detects(),
            audit_seed_from_files: merged.is_seed_from_files(),
            confirmed: confirmed.collect(),
            audits: merged.audits().map(share).collect(),
            set_aside: set_aside.collect(),
            doubted_runs: merged.doubts().iter().map(|doubt| (doubt.id(), doubt.unconfirmed())).collect(),
            classes: &counted.classes,
        }
    }
}
