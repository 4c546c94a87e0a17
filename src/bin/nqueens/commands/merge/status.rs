//! What a merge says on standard error: the result, and then what to do. The other formats have the rest.

use nqueens::{Auditor, Error};
use strum::VariantArray;

use super::findings::{Findings, is_contradicted};
use crate::report::counted::verdict;
use crate::show::{hours, note, percent, plural, summary};

/// How many tasks an auditor has confirmed, now or in the audits that the files record, and the seed that would draw
/// them again. `None` if it has confirmed none.
pub fn describe_confirmed(findings: &Findings, auditor: Auditor) -> Option<String> {
    let merged = findings.merged;
    let evidence = merged.evidence_of(auditor);
    let tasks = Some(evidence.confirmed()).filter(|&tasks| tasks > 0)?;
    let by = match auditor {
        Auditor::Plain => "the plain auditor".to_owned(),
        _ => format!("the same method ({})", merged.setup().method()),
    };
    let source = if merged.is_seed_from_files() { ", which the recorded counts give" } else { "" };
    let seed = format!("seed {}{source}", merged.seed());
    let drawn = match evidence.sample() {
        _ if tasks == merged.tasks_done() => "; that is all of them".to_owned(),
        _ if !findings.uses_a_seed => "; if they were a random sample, give its --seed".to_owned(),
        0 => format!("; they were not drawn at random by {seed}"),
        sample if sample == tasks => format!(", with {seed}"),
        sample => format!("; {sample} of them are the sample by {seed}"),
    };
    Some(format!("{} counted again and confirmed by {by}{drawn}", plural(tasks, "task")))
}

pub fn tell(findings: &Findings, quiet: bool) {
    let Findings { inputs, merged, .. } = *findings;
    let size = merged.board().size();
    let done = percent(merged.share_done());
    let basis = format!("{} in {}", plural(merged.tasks_done(), "task"), plural(inputs.paths.len(), "file"));
    for &(level, [first, second]) in merged.disagreements() {
        note!("error: {}", Error::PassesDisagree { level, first, second });
    }
    match merged.total() {
        Some(_) if quiet => {}
        Some(total) => {
            let twice = if total.is_double_checked() { "; the double check agrees" } else { "" };
            summary!("N = {size}: {} solutions from {basis}{twice}; {}", total.found(), verdict(merged.board(), total));
        }
        None if is_contradicted(merged) => summary!("N = {size}: {done} done; there is no total until it is mended."),
        None => {
            let left = findings.core_hours_left().map(|left| format!(", and about {} left", hours(left)));
            summary!("N = {size}: {done} done: {basis}; {} missing.", merged.tasks() - merged.tasks_done());
            summary!("{} core-hours spent{}.", hours(merged.core_hours()), left.unwrap_or_default());
        }
    }
    if !quiet && merged.conflicts().is_empty() {
        for confirmed in Auditor::VARIANTS.iter().filter_map(|&auditor| describe_confirmed(findings, auditor)) {
            summary!("{confirmed}");
        }
    }
}
