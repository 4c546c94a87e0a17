//! What a merge says on standard error. However many files there are, it fits one screen.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use nqueens::{Auditor, Error, Merged, Provenance};
use strum::VariantArray;

use super::findings::{Findings, is_contradicted};
use super::finish;
use crate::report::counted::verdict;
use crate::show::{fitted, hours, note, one_line, percent, plural, summary, time};

/// The lines for the machines that counted most.
const CREDIT_LINES: usize = 4;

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
pub fn describe_audit(merged: &Merged, auditor: Auditor) -> Option<String> {
    let evidence = merged.evidence_of(auditor);
    let by = match auditor {
        _ if evidence.confirmed() == 0 => return None,
        Auditor::Plain => "by the plain auditor".to_owned(),
        _ => format!("by the same method ({})", merged.setup().method()),
    };
    let confirmed = format!("{} counted again and confirmed {by}", plural(evidence.confirmed(), "task"));
    let source = if merged.is_seed_from_files() { ", which the recorded counts give" } else { "" };
    let seed = format!("seed {}{source}", merged.seed());
    let Some(share) = evidence.detects() else {
        return Some(format!("{confirmed}, now or in the audits on file; they were not drawn at random by {seed}"));
    };
    let sample = match evidence.sample() == evidence.confirmed() {
        true => format!(", with {seed}"),
        false => format!("; {} of them are the sample by {seed}", evidence.sample()),
    };
    let caught = match evidence.sample() == merged.tasks_done() {
        true => "that would catch any wrong task".to_owned(),
        false => format!(
            "if {} of the tasks were wrong, that would catch it 19 times in 20",
            percent((share * 1e3).ceil() / 1e3)
        ),
    };
    Some(format!("{confirmed}{sample}; {caught}"))
}

pub fn tell(findings: &Findings, quiet: bool) {
    let Findings { inputs, merged, counted, .. } = *findings;
    let size = merged.board().size();
    let spent = hours(merged.core_hours());
    let basis = format!("{} in {}", plural(merged.tasks_done(), "task"), plural(inputs.paths.len(), "file"));
    if !quiet {
        credit(merged);
        let audits = Auditor::VARIANTS.iter().filter_map(|&auditor| describe_audit(merged, auditor));
        audits.filter(|_| merged.conflicts().is_empty()).for_each(|audit| summary!("{audit}"));
    }
    for &(level, [first, second]) in merged.disagreements() {
        note!("error: {}", Error::PassesDisagree { level, first, second });
    }
    match merged.total() {
        Some(_) if quiet => {}
        Some(total) => {
            let how =
                format!("counted by {} in {} ({spent} core-hours)", counted.entry.method, time(counted.entry.seconds));
            let twice = if total.is_double_checked() { "; the double check agrees" } else { "" };
            summary!(
                "N = {size}: {} solutions from {basis}; {how}{twice}; {}",
                total.found(),
                verdict(merged.board(), total)
            );
        }
        None if is_contradicted(merged) => {
            let done = percent(merged.share_done());
            summary!(
                "N = {size}: {done} done: {basis}; {spent} core-hours spent; there is no total until it is mended."
            );
        }
        None => {
            let missing = merged.tasks() - merged.tasks_done();
            let left = findings
                .core_hours_left()
                .map_or_else(|| "no telling how many".to_owned(), |left| format!("about {}", hours(left)));
            summary!("N = {size}: {} done: {basis}; {missing} missing.", percent(merged.share_done()));
            summary!("{spent} core-hours spent, and {left} left. To finish:");
            finish::suggest(merged, &inputs.paths);
        }
    }
}

/// Says which machine counted how much.
fn credit(merged: &Merged) {
    let machines = contributions(merged, merged.runs());
    let mut lines = 0;
    let credits = machines
        .iter()
        .map(|machine| fitted(&format!("{} by {}", plural(machine.tasks, "task"), one_line(&machine.run.to_string()))));
    let fits = |credit: &String| {
        lines += credit.lines().count();
        lines <= CREDIT_LINES
    };
    let named = credits.take_while(fits).inspect(|credit| note!("{credit}")).count();
    let others: usize = machines[named..].iter().map(|machine| machine.tasks).sum();
    let rest =
        [(others, plural(machines.len() - named, "other machine")), (uncredited(merged), "unknown runs".to_owned())];
    let rest: Vec<String> = rest
        .iter()
        .filter(|(tasks, _)| *tasks > 0)
        .map(|(tasks, who)| format!("{} by {who}", plural(*tasks, "task")))
        .collect();
    if !rest.is_empty() {
        note!("{}", rest.join("; "));
    }
}
