//! Saved results of `bench` and `scaling`, side by side.

use std::collections::HashMap;

use anyhow::Result;
use nqueens::Error;
use serde::Serialize;

use super::machines::{Contests, Workload, work};
use super::source::{Compared, SavedFile};
use crate::commands::timing::{cells, depths_vary, series_name, split_cells};
use crate::destination::Destination;
use crate::measure::entry::{Entry, Mode};
use crate::options::Results;
use crate::show::export;
use crate::show::plot::Panel;
use crate::show::plot::lines;
use crate::show::plot::lines::Series;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::{Footnote, Omit};
use crate::show::table::Table;
use crate::show::{describe_board, describe_method, percent, three_figures};

/// Where a result stands for its machine against others.
#[derive(Default, Serialize)]
struct Standing {
    mode: Option<Mode>,
    machine_ratio: Option<f64>,
}

/// What results must share to have a ratio. Release 0.1.0 saved no depth for the row search, so only
/// that of the classic search counts.
fn setting(entry: &Entry) -> (Workload<'_>, usize, Option<(Option<usize>, &str)>) {
    (work(entry), entry.threads, entry.schedule.as_deref().map(|schedule| (entry.split_depth, schedule)))
}

/// Where no count is published, the results can only be compared with each other.
fn refuse_different_counts(sources: &[SavedFile<Entry>]) -> Result<(), Error> {
    let mut firsts = HashMap::new();
    for source in sources {
        for entry in &source.document.results {
            let count = entry.solutions.as_deref().unwrap_or_default();
            let (first, name) = *firsts.entry((entry.n, &entry.constraints)).or_insert((count, &source.name));
            if first != count {
                let board = describe_board(entry);
                return Err(Error::WrongCount(format!("for {board}, {name} has {first}, and {} {count}", source.name)));
            }
        }
    }
    Ok(())
}

pub fn write(sources: &[SavedFile<Entry>], results: &Results, output: &Destination) -> Result<()> {
    refuse_different_counts(sources)?;
    let contests = Contests::new(sources);
    let mut lines = Vec::new();
    let mut firsts = HashMap::new();
    for source in sources {
        for entry in &source.document.results {
            let rivals = contests.0.get(&work(entry)).into_iter().flatten();
            let showings = rivals.flat_map(|rival| Mode::BOTH.into_iter().zip(rival.showings));
            let standing = showings
                .filter_map(|(mode, shown)| Some((mode, shown?)))
                .find(|(_, shown)| std::ptr::eq(shown.entry, entry));
            let standing =
                standing.map(|(mode, shown)| Standing { mode: Some(mode), machine_ratio: Some(shown.ratio) });
            let first = *firsts.entry(setting(entry)).or_insert(entry.seconds);
            lines.push(source.compared(entry, first / entry.seconds, standing.unwrap_or_default()));
        }
    }
    lines.sort_by_key(|line| setting(line.result));

    let ratio = "Ratio is how many times faster than the first source with the same board, method and threads.";
    let is_compared = sources.len() > 1;
    let table = table(&lines, is_compared, sources.iter().any(|source| depths_vary(&source.document.results)));
    let table = table.with_notes(sources.iter().map(SavedFile::note).chain(is_compared.then(|| ratio.to_owned())));
    let tables: Vec<Table> = [table].into_iter().chain((!contests.0.is_empty()).then(|| contests.table())).collect();
    results.write(output, &tables, export::document("report", lines))
}

fn table(lines: &[Compared<Entry, Standing>], is_compared: bool, shows_depth: bool) -> Table {
    let columns = [
        Figures("N"),
        Words("board"),
        Words("method"),
        Figures("threads"),
        Figures("depth"),
        Words("schedule"),
        Words("source"),
        Words("kernel"),
        Figures("median"),
        Figures("spread"),
        Figures("ratio"),
        Figures("speed-up"),
        Figures("efficiency"),
        Words("remarks"),
    ];
    let rows = lines.iter().map(|&Compared { source, result: entry, ratio, .. }| {
        let [_, median, _, spread, _, remarks] = cells(entry);
        let [depth, schedule] = split_cells(entry, shows_depth);
        let [speedup, efficiency] =
            entry.scaling.as_ref().map(|s| [three_figures(s.speedup), percent(s.efficiency)]).unwrap_or_default();
        let n = entry.n.to_string();
        let board = entry.constraints.clone().unwrap_or_default();
        let method = entry.method.clone();
        let threads = entry.threads.to_string();
        let kernel = entry.kernel.clone();
        let source = source.to_owned();
        let ratio = if is_compared { three_figures(ratio) } else { String::new() };
        [
            n, board, method, threads, depth, schedule, source, kernel, median, spread, ratio, speedup, efficiency,
            remarks,
        ]
    });
    Table::new(columns, rows).squeezed_by(&[
        Footnote("board"),
        Footnote("remarks"),
        Footnote("source"),
        Omit("spread"),
        Omit("speed-up"),
        Omit("efficiency"),
        Omit("kernel"),
    ])
}

/// Every result as lines, and under them the machines as bars.
pub fn draw(sources: &[SavedFile<Entry>]) -> Vec<Panel<'static>> {
    let is_scaling = sources.iter().all(|source| source.document.command == "scaling");
    let named = sources.iter().flat_map(|SavedFile { name, document }| {
        let shows_depth = depths_vary(&document.results);
        document.results.iter().map(move |entry| match is_scaling {
            true => (format!("{name}: {}, {}", describe_board(entry), describe_method(entry)), entry),
            false => (format!("{name}: {}", series_name(entry, shows_depth)), entry),
        })
    });
    let series = Series::gather(named);
    let contests = Contests::new(sources);
    let mut panels = if is_scaling {
        lines::speedups("Thread scaling", &series, None)
    } else {
        lines::times("Time to count", &series)
    };
    if !contests.0.is_empty() {
        panels.extend(contests.draw());
    }
    panels
}
