//! The section for the results of `bench`.

use std::collections::{BTreeMap, HashMap};

use nqueens::Agreement;

use super::source::{Source, plot_title};
use super::times::{Cells, Ratios, SHORTER_IS_FASTER, side_by_side, time_bar, workload};
use crate::measure::entry::Entry;
use crate::show::page::{Section, Verdict};
use crate::show::plot::Panel;
use crate::show::plot::bars::{Group, draw_bars};
use crate::show::plot::lines::{self, Series};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::{Footnote, Omit};
use crate::show::table::Table;
use crate::show::{describe_board, describe_entry, three_figures, time};

pub fn section<'a>(sources: &[&'a Source<Entry>], ratios: &Ratios<'a>) -> Option<Section> {
    let results: Vec<(&Source<Entry>, &Entry)> = match sources {
        [] => return None,
        [only] => only.document.results.iter().map(|entry| (*only, entry)).collect(),
        _ => side_by_side(sources),
    };
    let shows_depth = sources.iter().any(|source| depths_vary(&source.document.results));
    let mut section = Section {
        title: "Times".to_owned(),
        verdicts: sources.iter().filter_map(|source| verdict(source)).collect(),
        plots: vec![draw(&plot_title("Time to count", sources), &results, shows_depth)],
        tables: vec![table(&results, sources.len() == 1, shows_depth, ratios)],
        ..Section::default()
    };
    for (source, entry) in results {
        section.doubts.add(
            entry.doubts(),
            &source.name,
            &source.name_of(&format!("N = {}, {}", entry.n, name(entry, shows_depth))),
        );
    }
    Some(section)
}

/// The fastest way to count the largest board.
fn verdict(source: &Source<Entry>) -> Option<Verdict> {
    let results = &source.document.results;
    let best = results.iter().min_by(|a, b| b.n.cmp(&a.n).then(a.seconds.total_cmp(&b.seconds)))?;
    let at_best = if results.iter().filter(|entry| entry.n == best.n).count() > 1 { " at best" } else { "" };
    let checked = if results.iter().all(|entry| entry.published == Agreement::Match) {
        "every count matches the published one"
    } else {
        "some counts are not published, but each agrees with its other runs"
    };
    let took = format!("{} took {}{at_best} ({})", describe_board(best), time(best.seconds), describe_entry(best));
    Some(Verdict::finding(&source.qualify(&format!("{took}; {checked}."))))
}

/// Whether some of these results differ in their split depth, though not in their board or method.
fn depths_vary(results: &[Entry]) -> bool {
    results
        .windows(2)
        .any(|pair| workload(&pair[0]) == workload(&pair[1]) && pair[0].split_depth != pair[1].split_depth)
}

/// How a count was run. The usual depth changes with N, and must not break a line in a plot.
fn name(entry: &Entry, shows_depth: bool) -> String {
    describe_entry(&Entry { split_depth: entry.split_depth.filter(|_| shows_depth), timing: None, ..entry.clone() })
}

fn table<'a>(
    results: &[(&Source<Entry>, &'a Entry)],
    is_one_source: bool,
    shows_depth: bool,
    ratios: &Ratios<'a>,
) -> Table {
    let columns = [
        Figures("N"),
        Words("board"),
        Words("method"),
        Words("kernel"),
        Figures("threads"),
        Words("CPUs"),
        Figures("depth"),
        Words("schedule"),
        Words("source"),
        Figures("runs"),
        Figures("median"),
        Figures("minimum"),
        Figures("spread"),
        Figures("solutions/s"),
        Figures("speed-up"),
        Figures("ratio"),
        Words("remarks"),
    ];
    let mut slowest: HashMap<usize, f64> = HashMap::new();
    for (_, entry) in results {
        slowest.entry(entry.n).and_modify(|seconds| *seconds = seconds.max(entry.seconds)).or_insert(entry.seconds);
    }
    let has_speedups = is_one_source && slowest.len() < results.len();
    let row = |&(source, entry): &(&Source<Entry>, &'a Entry)| {
        let cells = Cells::of(entry);
        let depth = entry.split_depth.filter(|_| shows_depth || entry.schedule.is_some());
        [
            entry.n.to_string(),
            entry.constraints.clone().unwrap_or_default(),
            entry.method.clone(),
            entry.kernel.clone(),
            entry.threads.to_string(),
            cells.cpus,
            depth.map(|depth| depth.to_string()).unwrap_or_default(),
            entry.schedule.clone().unwrap_or_default(),
            source.shown_name().to_owned(),
            cells.runs,
            cells.median,
            cells.minimum,
            cells.spread,
            cells.rate,
            if has_speedups { three_figures(slowest[&entry.n] / entry.seconds) } else { String::new() },
            ratios.cell(entry),
            cells.remarks,
        ]
    };
    let speedup = has_speedups.then(|| "Speed-up is over the slowest result at the same N.".to_owned());
    Table::new(columns, results.iter().map(row)).with_legend(speedup).with_notes(ratios.meaning()).squeezed_by(&[
        Footnote("board"),
        Footnote("remarks"),
        Footnote("source"),
        Footnote("CPUs"),
        Omit("runs"),
        Omit("minimum"),
        Omit("solutions/s"),
        Omit("spread"),
        Omit("speed-up"),
    ])
}

/// Lines across the sizes, or bars if no line would have two.
fn draw(title: &str, results: &[(&Source<Entry>, &Entry)], shows_depth: bool) -> Vec<Panel<'static>> {
    let series =
        Series::gather(results.iter().map(|&(source, entry)| (source.name_of(&name(entry, shows_depth)), entry)));
    if series.iter().any(|own| own.entries.iter().any(|entry| entry.n != own.entries[0].n)) {
        return lines::times(title, &series);
    }
    let mut groups = BTreeMap::new();
    let mut colours = HashMap::new();
    for &(source, entry) in results {
        let unused = colours.len();
        let colour = *colours.entry((&source.name, &entry.method, entry.threads)).or_insert(unused);
        let group = groups.entry((entry.n, &entry.constraints));
        let group = group.or_insert_with(|| Group { name: describe_board(entry), bars: Vec::new() });
        group.bars.push(time_bar(source.name_of(&describe_entry(entry)), colour, entry));
    }
    draw_bars(title, groups.into_values().collect(), SHORTER_IS_FASTER)
}
