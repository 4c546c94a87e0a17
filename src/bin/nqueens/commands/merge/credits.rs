//! Who counted what, and what the audits have shown, for the report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use nqueens::{Auditor, Merged, Provenance};

use super::findings::Findings;
use super::status::describe_confirmed;
use crate::show::percent;

/// The runs of one machine with one setting.
pub struct Contribution<'a> {
    /// The first of them.
    pub run: &'a Provenance,
    pub tasks: usize,
    pub core_hours: f64,
}

/// The largest first.
pub fn contributions<'a>(
    merged: &Merged,
    runs: impl Iterator<Item = (&'a Provenance, usize)>,
) -> Vec<Contribution<'a>> {
    let mut machines = BTreeMap::new();
    for (run, tasks) in runs {
        let machine =
            machines.entry((run.to_string(), run.auditor())).or_insert(Contribution { run, tasks: 0, core_hours: 0.0 });
        machine.tasks += tasks;
        machine.core_hours += merged.core_hours_of(run);
    }
    let mut machines: Vec<Contribution> = machines.into_values().collect();
    machines.sort_by_key(|machine| Reverse(machine.tasks));
    machines
}

/// The tasks that no known run has counted.
pub fn uncredited(merged: &Merged) -> usize {
    merged.tasks_done() - merged.runs().map(|(_, tasks)| tasks).sum::<usize>()
}

/// What an auditor has shown, now or in the audits that the files record. `None` if it has confirmed no task.
pub fn describe_audit(findings: &Findings, auditor: Auditor) -> Option<String> {
    let evidence = findings.merged.evidence_of(auditor);
    let confirmed = describe_confirmed(findings, auditor)?;
    Some(match evidence.detects() {
        _ if evidence.confirmed() == findings.merged.tasks_done() => {
            format!("{confirmed}, which would catch any wrong task")
        }
        Some(share) if findings.uses_a_seed => {
            let share = percent((share * 1e3).ceil() / 1e3);
            format!("{confirmed}; if {share} of the tasks were wrong, that would catch it 19 times in 20")
        }
        _ => confirmed,
    })
}
