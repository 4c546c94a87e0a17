//! Settling the tasks that have different counts.
//!
//! Each is counted once more. If that agrees with one of its counts, two against one, the others are set aside by a
//! line that gives the reason. Nothing is erased.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use super::Auditor;
use super::recorded::Recorded;
use super::recount::Recounter;
use crate::Error;
use crate::run::journal::{Aside, Entry, Journal, JournalLine, run_id};
use crate::run::{Record, TaskName};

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
    auditor: Auditor,
    journal: &mut Journal,
) -> Result<(), Error> {
    let disputes = disputes(recorded);
    // Otherwise a fault in the join would outvote the code that has found it.
    let mut audits = disputes.values().flat_map(|dispute| &dispute.audits);
    let auditor = if audits.any(|audit| Auditor::of(audit.run) == Auditor::Plain) { Auditor::Plain } else { auditor };

    let mut lines = Vec::new();
    let tasks = Vec::from_iter(recorded.disputed.iter().copied());
    let settle = |fresh: Record| lines.extend(disputes[&fresh.name].settle(fresh, auditor));
    recounter.recount(&tasks, auditor, Some(journal), settle)?;
    if lines.is_empty() { Ok(()) } else { journal.amend(recounter.header, lines) }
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
    /// The lines that a fresh count calls for. There are none if it agrees with no other.
    fn settle(&self, fresh: Record, auditor: Auditor) -> Vec<JournalLine> {
        let (right, wrong): (Vec<&Entry>, Vec<&Entry>) =
            self.records.iter().chain(&self.audits).partition(|entry| entry.record == fresh);
        let Some(witness) = right.first() else { return Vec::new() };
        let recount = match auditor {
            Auditor::Same => "a recount",
            Auditor::Plain => "the plain auditor",
        };
        let reason = format!("run {} and then {recount} both found {}", run_id(witness.run), fresh.count);

        let mut lines = Vec::new();
        if self.records.iter().all(|entry| entry.record != fresh) {
            // The run's time is on its other lines.
            lines.push(JournalLine::Task(fresh, Duration::ZERO));
        }
        // A file and its copy have the same lines.
        let mut seen = HashSet::new();
        for entry in wrong.into_iter().filter(|entry| seen.insert((entry.record, run_id(entry.run)))) {
            let run = run_id(entry.run).to_owned();
            lines.push(JournalLine::Aside(Aside { record: entry.record, run, reason: reason.clone() }));
        }
        lines
    }
}
