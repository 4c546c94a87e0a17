//! `nqueens report`.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde::Serialize;

use super::timing::{Drawn, cells, series_name};
use crate::exit::Exit;
use crate::files;
use crate::measure::{Document, Entry, Machine};
use crate::show::plot::{self, Series};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Table;
use crate::show::{describe_machine, export, percent, three_figures};

#[derive(clap::Args)]
pub struct Args {
    /// JSON saved by bench or scaling; ratios are to the first that has the same setting
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    drawn: Drawn,
}

#[derive(Serialize)]
struct Compared<'a> {
    /// The file's label, or else its name.
    source: &'a str,
    #[serde(flatten)]
    entry: &'a Entry,
    /// How many times faster than the first result with the same N, method and threads.
    ratio: f64,
    version: &'a str,
    /// The machine that measured it, not the one that made the report.
    #[serde(flatten)]
    machine: &'a Machine,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (output, plot) = args.drawn.open(&args.files)?;
    let mut sources: Vec<(String, Document)> = Vec::new();
    for path in &args.files {
        let file = files::name(path);
        let document = Document::read_timed(files::open(path)?).map_err(|cause| anyhow!("{file}: {cause}"))?;
        let is_taken = |label: &String| sources.iter().any(|(name, _)| name == label);
        let name = document
            .label
            .clone()
            .map_or(file.clone(), |label| if is_taken(&label) { format!("{label} ({file})") } else { label });
        sources.push((name, document));
    }

    let (mut lines, mut firsts) = (Vec::new(), HashMap::new());
    let setting = |entry: &Entry| (entry.n, entry.method.clone(), entry.threads);
    for (source, Document { results, machine, version, .. }) in &sources {
        for entry in results {
            let first = *firsts.entry(setting(entry)).or_insert(entry.seconds);
            lines.push(Compared { source, entry, ratio: first / entry.seconds, version, machine });
        }
    }
    let all_scaling = lines.iter().all(|line| line.entry.scaling.is_some());
    let name = |Compared { source, entry, .. }: &Compared| {
        if all_scaling {
            format!("{source}: N = {}, {}", entry.n, entry.method)
        } else {
            format!("{source}: {}", series_name(entry))
        }
    };
    let series = Series::gather(lines.iter().map(|line| (name(line), line.entry)));
    lines.sort_by_cached_key(|line| setting(line.entry));

    let machines = sources
        .iter()
        .map(|(name, document)| format!("Source {name}: {}", describe_machine(&document.machine, &document.version)));
    let ratio = "Ratio is how many times faster than the first source with the same N, method and threads.".to_owned();
    let compared = sources.len() > 1;
    let table = table(&lines, compared).with_notes(machines.chain(compared.then_some(ratio)));
    output.write_text(&export::render(args.drawn.results.format, &table, export::document("report", lines))?)?;
    if let Some(plot) = plot {
        let svg = if all_scaling {
            plot::speedups("Thread scaling", &series, None)
        } else {
            plot::times("Time to count", &series)
        };
        plot.write_bytes(svg?.as_bytes())?;
    }
    Ok(Exit::Done)
}

fn table(lines: &[Compared], compared: bool) -> Table {
    let columns = [
        Figures("N"),
        Words("method"),
        Figures("threads"),
        Words("source"),
        Words("kernel"),
        Figures("median"),
        Figures("spread"),
        Figures("ratio"),
        Figures("speed-up"),
        Figures("efficiency"),
        Words("remarks"),
    ];
    Table::new(
        columns,
        lines.iter().map(|&Compared { source, entry, ratio, .. }| {
            let [_, median, _, spread, _, remarks] = cells(entry);
            let [speedup, efficiency] =
                entry.scaling.as_ref().map(|s| [three_figures(s.speedup), percent(s.efficiency)]).unwrap_or_default();
            let (method, threads, kernel) = (entry.method.clone(), entry.threads.to_string(), entry.kernel.clone());
            [
                entry.n.to_string(),
                method,
                threads,
                source.to_owned(),
                kernel,
                median,
                spread,
                if compared { three_figures(ratio) } else { String::new() },
                speedup,
                efficiency,
                remarks,
            ]
        }),
    )
}
