//! Saved scores, side by side.

use anyhow::{Result, bail};

use super::source::SavedFile;
use crate::destination::Destination;
use crate::measure::entry::Mode;
use crate::measure::figure::Figure;
use crate::options::Results;
use crate::show::export;
use crate::show::plot::Panel;
use crate::show::scores::{self, points};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::Footnote;
use crate::show::table::Table;
use crate::show::three_figures;

fn figures(sources: &[SavedFile<Figure>]) -> impl Iterator<Item = (&SavedFile<Figure>, &Figure)> {
    sources.iter().flat_map(|source| source.document.results.iter().map(move |figure| (source, figure)))
}

/// Over the first source's figure for that load and mode.
fn ratio(sources: &[SavedFile<Figure>], figure: &Figure) -> f64 {
    let first = sources.iter().find_map(|source| Figure::find(&source.document.results, &figure.load, figure.mode));
    figure.score / first.unwrap_or(figure).score
}

pub fn write(sources: &[SavedFile<Figure>], results: &Results, output: &Destination) -> Result<()> {
    let first = &sources[0];
    let version = sources[0].document.results[0].score_version;
    if let Some((other, figure)) = figures(sources).find(|(_, figure)| figure.score_version != version) {
        let versions = format!(
            "{} has a score of version {version}, and {} of version {}",
            first.name, other.name, figure.score_version
        );
        bail!("{versions}: their work differs, so they cannot be compared; run one release on both machines");
    }
    let lines = figures(sources).map(|(source, figure)| source.compared(figure, ratio(sources, figure), ()));
    let meaning = format!("Score version {version}; higher is better; ratios are to the first source.");
    let (on_gpus, on_cpus): (Vec<_>, Vec<_>) = figures(sources).partition(|(_, figure)| figure.mode == Mode::Gpu);
    let tables =
        [(!on_cpus.is_empty()).then(|| table(sources)), (!on_gpus.is_empty()).then(|| scores::cards(&named(sources)))];
    let mut tables: Vec<Table> = tables.into_iter().flatten().collect();
    let last = tables.pop().map(|last| last.with_notes(sources.iter().map(SavedFile::note).chain([meaning])));
    tables.extend(last);
    results.write(output, &tables, export::document("report", lines.collect()))
}

/// Each load of the CPU, for each source that has any.
fn table(sources: &[SavedFile<Figure>]) -> Table {
    let columns = [
        Words("load"),
        Words("source"),
        Figures("one thread"),
        Figures("ratio"),
        Figures("threads"),
        Figures("all threads"),
        Figures("ratio"),
        Words("remarks"),
    ];
    let row = |load: &str, source: &SavedFile<Figure>| {
        let both = Mode::BOTH.map(|mode| Figure::find(&source.document.results, load, mode));
        let cells =
            |figure: &Figure| [points(figure), three_figures(ratio(sources, figure)), figure.threads.to_string()];
        let [[one, one_ratio, _], [all, all_ratio, threads]] = both.map(|figure| figure.map(cells).unwrap_or_default());
        [
            load.to_owned(),
            source.name.clone(),
            one,
            one_ratio,
            threads,
            all,
            all_ratio,
            scores::remarks(both.into_iter().flatten()),
        ]
    };
    let is_on_cpu = |figure: &Figure| figure.mode != Mode::Gpu;
    let loads = scores::loads(figures(sources).map(|(_, figure)| figure).filter(|figure| is_on_cpu(figure)));
    let rivals = || sources.iter().filter(|source| source.document.results.iter().any(is_on_cpu));
    let rows = loads.into_iter().flat_map(|load| rivals().map(move |source| row(load, source)));
    Table::new(columns, rows).squeezed_by(&[Footnote("remarks"), Footnote("source")])
}

pub fn draw(sources: &[SavedFile<Figure>]) -> Vec<Panel<'static>> {
    scores::bars(&named(sources))
}

fn named(sources: &[SavedFile<Figure>]) -> Vec<(&str, &[Figure])> {
    sources.iter().map(|source| (&*source.name, &*source.document.results)).collect()
}
