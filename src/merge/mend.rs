//! Settling the tasks that have different counts.
//!
//! Each is counted once more. If that agrees with the count of a sound run, two against one, the others are set aside
//! by a line that gives the reason. Nothing is erased.

use std::collections::{BTreeMap, HashSet};

use super::audit::Audit;
use super::recount::Recounter;
use crate::checkpoint::contents::Entry;
use crate::checkpoint::journal::Journal;
use crate::checkpoint::line::{JournalLine, RejectedCount, Times};
use crate::checkpoint::provenance::{Auditor, run_id};
use crate::checkpoint::recorded::Recorded;
use crate::error::Error;
use crate::run::task::{Record, TaskName};

/// The counts of one task that stand.
#[derive(Default)]
struct Dispute<'a> {
    records: Vec<Entry<'a>>,
    audits: Vec<Entry<'a>>,
}

/// Settles what it can. The journal is among the files of `recorded`, as it is now.
pub(super) fn mend(
    recounter: &Recounter,
    recorded: &Recorded,
    audit: &Audit,
    journal: &mut Journal,
) -> Result<(), Error> {
    let disputes = disputes(recorded);
    // Otherwise a fault in the join would outvote the code that has found it.
    let mut audits = disputes.values().flat_map(|dispute| &dispute.audits);
    let has_plain = audits.any(|entry| Auditor::of(entry.run) == Auditor::Plain);
    let audit = &audit.clone().auditor(if has_plain { Auditor::Plain } else { audit.auditor });

    let mut lines = Vec::new();
    let tasks = Vec::from_iter(recorded.disputed.iter().copied());
    let settle = |fresh: Record| lines.extend(disputes[&fresh.name].settle(fresh, audit.auditor, recorded));
    recounter.recount(&tasks, audit, Some(journal), settle)?;
    if lines.is_empty() { Ok(()) } else { journal.amend(lines) }
}

fn disputes<'a>(recorded: &Recorded<'a>) -> BTreeMap<TaskName, Dispute<'a>> {
    let names = recorded.disputed.iter().map(|&task| recorded.tasks[task].name);
    let mut disputes: BTreeMap<_, _> = names.map(|name| (name, Dispute::default())).collect();
    for &file in &recorded.files {
        for entry in file.contents.tasks().filter(|&entry| recorded.stands(entry)) {
            disputes.entry(entry.record.name).and_modify(|dispute| dispute.records.push(entry));
        }
        for entry in file.contents.audits().filter(|&entry| recorded.stands(entry)) {
            disputes.entry(entry.record.name).and_modify(|dispute| dispute.audits.push(entry));
        }
    }
    disputes
}

impl Dispute<'_> {
    /// The lines that a fresh count calls for. There are none unless a sound run has found the same.
    fn settle(&self, fresh: Record, auditor: Auditor, recorded: &Recorded) -> Vec<JournalLine> {
        let counts = || self.records.iter().chain(&self.audits);
        let is_witness = |entry: &&Entry| entry.record == fresh && recorded.is_trusted(**entry);
        let Some(witness) = counts().find(is_witness) else { return Vec::new() };
        let recount = match auditor {
            Auditor::Same => "a recount",
            Auditor::Plain => "the plain auditor",
        };
        let reason = format!("run {} and then {recount} both found {}", run_id(witness.run), fresh.count);

        let mut lines = Vec::new();
        if !self.records.iter().any(|entry| is_witness(&entry)) {
            // The run's time is on its other lines.
            lines.push(JournalLine::Task(fresh, Times::default()));
        }
        // A file and its copy have the same lines.
        let mut seen = HashSet::new();
        for entry in counts().filter(|entry| entry.record != fresh && seen.insert((entry.record, run_id(entry.run)))) {
            let run = run_id(entry.run).to_owned();
            lines.push(JournalLine::Aside(RejectedCount { record: entry.record, run, reason: reason.clone() }));
        }
        lines
    }
}
