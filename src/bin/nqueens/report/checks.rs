//! The section for the results of `verify`.

use std::collections::{BTreeMap, BTreeSet};

use nqueens::Board;

use super::source::{Source, plot_title};
use crate::measure::burn_in::{BurnIn, Speed};
use crate::measure::counted::{Check, Counted, LACKING, Mark, STOPPED};
use crate::measure::document::Document;
use crate::measure::factors::LOW;
use crate::measure::statistics::median;
use crate::show::page::{Section, Verdict};
use crate::show::plot::lines;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::Footnote;
use crate::show::table::Table;
use crate::show::{cpu_list, gigahertz, listed, plural, ranges, time, whole_percent};

pub(super) fn section(sources: &[Source<Check>]) -> Option<Section> {
    let mut section = Section { title: "Verification".to_owned(), ..Section::default() };
    for source in sources {
        let Document { results, burn_in, .. } = &source.document;
        let verdicts = [verdict(&source.document)].into_iter().chain(burn_in.as_ref().and_then(speed_verdict));
        section.verdicts.extend(verdicts.map(|own| Verdict { sentence: source.qualify(&own.sentence), ..own }));
        let problems = burn_in.iter().flat_map(|burn_in| &burn_in.miscounts);
        let problems = problems.map(|miscount| format!("On {}: {}", describe_cpu(miscount.cpu), miscount.problem));
        section.tables.push(methods(results).with_title(source.shown_name()).with_notes(problems));
        section.tables.extend(counts(results));
        if let Some(burn_in) = burn_in.as_ref().filter(|burn_in| burn_in.speeds.len() > 1) {
            section.plots.push(lines::speeds(&plot_title("Speed through the burn-in", &[source]), &burn_in.speeds));
        }
    }
    (!sources.is_empty()).then_some(section)
}

fn describe_cpu(cpu: Option<usize>) -> String {
    cpu.map_or("a thread that could not be pinned".to_owned(), |cpu| format!("CPU {cpu}"))
}

/// Whether any count was wrong.
pub fn has_failed(document: &Document<Check>) -> bool {
    let has_miscounted = document.burn_in.as_ref().is_some_and(|burn_in| !burn_in.miscounts.is_empty());
    has_miscounted || document.results.iter().any(|check| check.mark() == Mark::Fail)
}

fn verdict(document: &Document<Check>) -> Verdict {
    let burn_in = document.burn_in.as_ref();
    if has_failed(document) {
        let cpus: Vec<usize> =
            burn_in.iter().flat_map(|own| &own.miscounts).filter_map(|miscount| miscount.cpu).collect();
        let blame = match (&cpus[..], burn_in) {
            ([], Some(own)) if own.miscounts.is_empty() && !own.loaded_cpus.is_empty() => {
                ", but no CPU miscounted by itself".to_owned()
            }
            ([], _) => String::new(),
            _ => format!(" on CPU {}", cpu_list(&cpus)),
        };
        return Verdict::failure(&format!("FAILED: a count was wrong{blame}."));
    }
    let counted: Vec<_> = document.results.iter().filter_map(Check::counted).collect();
    let extent = match burn_in {
        None if counted.is_empty() => "no count was finished".to_owned(),
        None => {
            let seconds = counted.iter().map(|own| own.entry.seconds).fold(0.0, |a, b| a + b);
            format!("{} in {}", plural(counted.len(), "count"), time(seconds))
        }
        Some(burn_in) => {
            let rounds = plural(burn_in.rounds, if document.complete { "round" } else { "whole round" });
            let cpus = match &burn_in.loaded_cpus[..] {
                [] => "the CPUs".to_owned(),
                cpus => plural(cpus.len(), "CPU"),
            };
            let small = plural(burn_in.small_counts, "small count");
            format!("{rounds} in {}; {small} kept {cpus} loaded", time(burn_in.duration_seconds))
        }
    };
    let finding = match document.complete && !counted.is_empty() {
        true => "Every count and symmetry class matches OEIS",
        false => "Nothing was wrong so far",
    };
    Verdict::finding(&format!("{finding}: {extent}."))
}

/// It compares the last quarter of the time with the first twentieth, since a boost may end within a minute.
fn speed_verdict(burn_in: &BurnIn) -> Option<Verdict> {
    let speeds = Some(&burn_in.speeds).filter(|speeds| speeds.len() >= 4)?;
    let ends = [&speeds[..speeds.len().div_ceil(20)], &speeds[speeds.len() - speeds.len() / 4..]];
    let [first, last] = ends.map(|speeds| median(speeds.iter().map(|speed| speed.counts_per_second)));
    let clock = |speeds: &[Speed]| speeds.iter().map(|speed| speed.clock_mhz).collect::<Option<Vec<f64>>>().map(median);
    let clocks = match ends.map(clock) {
        [Some(first), Some(last)] => {
            format!(", and the clock went from {} to {} GHz", gigahertz(first), gigahertz(last))
        }
        _ => String::new(),
    };
    let course = if last < LOW * first { "FELL to" } else { "ended at" };
    Some(Verdict::finding(&format!("The speed {course} {} of its start{clocks}.", whole_percent(last / first))))
}

/// A row for each size, with what was counted beside what is published. `None` if nothing was.
fn counts(checks: &[Check]) -> Option<Table> {
    let mut sizes: BTreeMap<usize, Vec<&Counted>> = BTreeMap::new();
    for counted in checks.iter().filter_map(Check::counted) {
        sizes.entry(counted.entry.n).or_default().push(counted);
    }
    let row = |(&size, all): (&usize, &Vec<&Counted>)| {
        let wrong = Vec::from_iter(all.iter().filter(|counted| counted.is_mismatch()));
        let (shown, result) = match wrong.first() {
            Some(first) => (*first, format!("WRONG in {} of {}", wrong.len(), plural(all.len(), "count"))),
            None => (&all[0], format!("match, in {}", plural(all.len(), "count"))),
        };
        let published = Board::new(size).ok().and_then(|board| board.published_count());
        let published = published.map(|count| count.to_string()).unwrap_or_default();
        [size.to_string(), shown.entry.solutions.clone().unwrap_or_default(), published, result]
    };
    let columns = [Figures("N"), Figures("counted"), Figures("published"), Words("result")];
    (!sizes.is_empty()).then(|| Table::new(columns, sizes.iter().map(row)))
}

/// A row for each method and kernel, and one line for the kernels that could not run.
fn methods(checks: &[Check]) -> Table {
    let is_lacking = |check: &&Check| matches!(check, Check::Uncounted { reason, .. } if reason == LACKING);
    let lacking = BTreeSet::from_iter(checks.iter().filter(is_lacking).map(|check| check.method_and_kernel()[1]));
    let lacking = Vec::from_iter(lacking);
    let note = (!lacking.is_empty()).then(|| format!("Skipped {}, which the CPU lacks.", listed(&lacking)));

    let mut trials: Vec<Vec<&Check>> = Vec::new();
    for check in checks.iter().filter(|check| !is_lacking(check)) {
        match trials.iter_mut().rfind(|trial| trial[0].method_and_kernel() == check.method_and_kernel()) {
            Some(trial) => trial.push(check),
            None => trials.push(vec![check]),
        }
    }
    let columns =
        [Words("method"), Words("kernel"), Words("sizes"), Words("result"), Figures("time"), Words("skipped")];
    Table::new(columns, trials.iter().map(|trial| row(trial)))
        .with_notes(note)
        .squeezed_by(&[Footnote("skipped"), Footnote("sizes")])
}

fn row(trial: &[&Check]) -> [String; 6] {
    let counted: Vec<_> = trial.iter().filter_map(|check| check.counted()).map(|counted| &counted.entry).collect();
    let skipped = trial.iter().filter_map(|check| match check {
        Check::Uncounted { n, result: Mark::Skipped, reason, .. } => Some((*n, &**reason)),
        _ => None,
    });
    let skipped: Vec<(usize, &str)> = skipped.collect();
    let result = match trial.iter().find(|check| check.mark() == Mark::Fail) {
        Some(failed) => format!("FAIL at N = {}", failed.size()),
        None if skipped.iter().any(|(_, reason)| *reason == STOPPED) => "stopped".to_owned(),
        None if counted.is_empty() => "skipped".to_owned(),
        None => "pass".to_owned(),
    };
    let describe = |alike: &[(usize, &str)]| {
        format!("{}: {}", ranges(&Vec::from_iter(alike.iter().map(|(size, _)| *size))), alike[0].1)
    };
    let [method, kernel] = trial[0].method_and_kernel().map(String::from);
    let sizes = ranges(&Vec::from_iter(counted.iter().map(|entry| entry.n)));
    let took = counted.iter().map(|entry| entry.seconds).reduce(|a, b| a + b).map(time).unwrap_or_default();
    let skipped = Vec::from_iter(skipped.chunk_by(|a, b| a.1 == b.1).map(describe)).join("; ");
    [method, kernel, sizes, result, took, skipped]
}

#[cfg(test)]
mod tests {
    use nqueens::Agreement;

    use super::*;
    use crate::measure::entry::Entry;

    #[test]
    fn a_miscount_is_shown_with_its_method_kernel_and_size() {
        let checks = [(7, Agreement::Match), (8, Agreement::Mismatch)].map(|(n, published)| {
            let solutions = Some((if n == 7 { "40" } else { "93" }).to_owned());
            let entry =
                Entry { n, solutions, published, method: "search".into(), kernel: "avx2".into(), ..Entry::default() };
            Check::new(Counted { entry, ..Counted::default() })
        });
        assert!(methods(&checks).markdown().contains("| search | avx2 | 7..8 | FAIL at N = 8 |"));
        let rows = "| 7 | 40 | 40 | match, in 1 count |\n| 8 | 93 | 92 | WRONG in 1 of 1 count |\n";
        assert!(counts(&checks).unwrap().markdown().ends_with(rows));
    }

    #[test]
    fn throttling_after_a_short_boost_is_seen() {
        let sentence = |boosted_for: usize| {
            let speed = |second: usize| {
                let ghz = if second <= boosted_for { 4.0 } else { 3.0 };
                Speed { at_seconds: second as f64, counts_per_second: 5.0 * ghz, clock_mhz: Some(1000.0 * ghz) }
            };
            speed_verdict(&BurnIn { speeds: (1..=100).map(speed).collect(), ..BurnIn::default() }).unwrap().sentence
        };
        assert_eq!(sentence(4), "The speed FELL to 75% of its start, and the clock went from 4.00 to 3.00 GHz.");
        assert!(sentence(100).starts_with("The speed ended at 100%"));
    }
}
