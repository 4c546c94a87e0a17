//! Scores in tables, and as bars.

use std::collections::BTreeSet;

use super::plot::Panel;
use super::plot::bars::{Bar, Group};
use super::table::Column::{Figures, Words};
use super::table::Squeeze::Footnote;
use super::table::Table;
use super::{percent, plural, three_figures};
use crate::measure::entry::Mode;
use crate::measure::figure::Figure;
use crate::show::plot::bars::draw_bars;

const HIGHER_IS_BETTER: &str = "higher is better";

pub fn points(figure: &Figure) -> String {
    format!("{:.0}", figure.score)
}

/// The doubts of any of these figures.
pub fn remarks<'a>(figures: impl IntoIterator<Item = &'a Figure>) -> String {
    let doubts: BTreeSet<&str> = figures.into_iter().flat_map(|figure| &figure.doubts).map(String::as_str).collect();
    Vec::from_iter(doubts).join(", ")
}

/// The loads that these figures are of, in order.
pub fn loads<'a>(figures: impl IntoIterator<Item = &'a Figure>) -> Vec<&'a str> {
    let mut loads = Vec::new();
    for figure in figures {
        loads.extend(Some(&*figure.load).filter(|load| !loads.contains(load)));
    }
    loads
}

/// The GPUs of some sources, each with its ratio to the first that had the same load.
pub fn cards(sources: &[(&str, &[Figure])]) -> Table {
    let all = sources.iter().flat_map(|&(source, figures)| figures.iter().map(move |figure| (source, figure)));
    let cards: Vec<(&str, &Figure)> = all.filter(|(_, figure)| figure.mode == Mode::Gpu).collect();
    let rows = cards.iter().map(|&(source, figure)| {
        let first = cards.iter().find(|(_, other)| other.load == figure.load).map_or(figure, |&(_, first)| first);
        let ratio = if cards.len() > 1 { three_figures(figure.score / first.score) } else { String::new() };
        let card = figure.card.clone().unwrap_or_default();
        [figure.load.clone(), source.to_owned(), card, points(figure), percent(figure.spread), ratio, remarks([figure])]
    });
    let columns = [
        Words("load"),
        Words("source"),
        Words("card"),
        Figures("score"),
        Figures("spread"),
        Figures("ratio"),
        Words("remarks"),
    ];
    Table::new(columns, rows).squeezed_by(&[Footnote("remarks"), Footnote("source")])
}

/// Several sources are set against each other in each load and mode. One has its loads set against each other.
pub fn bars(sources: &[(&str, &[Figure])]) -> Vec<Panel<'static>> {
    let bar = |name: &str, colour, figure: &Figure| {
        let ends = [f64::min, f64::max].map(|extreme| figure.samples.iter().copied().fold(figure.score, extreme));
        let name = format!("{name}, {}", figure.card.clone().unwrap_or_else(|| plural(figure.threads, "thread")));
        Bar { name, colour, length: figure.score, ends, figure: points(figure) }
    };
    let figures = || sources.iter().flat_map(|(_, figures)| *figures);
    let modes = [Mode::OneThread, Mode::AllThreads, Mode::Gpu];
    let has_bars = |group: &Group| !group.bars.is_empty();
    let title = format!("nqueens score, version {}", figures().next().map_or(0, |figure| figure.score_version));
    if let [(source, figures)] = sources {
        let group = |mode: Mode| {
            let own = figures.iter().filter(|figure| figure.mode == mode).enumerate();
            Group { name: mode.words().to_owned(), bars: own.map(|(i, figure)| bar(&figure.load, i, figure)).collect() }
        };
        return draw_bars(
            &format!("{title}: {source}"),
            modes.map(group).into_iter().filter(has_bars).collect(),
            HIGHER_IS_BETTER,
        );
    }
    let group = |load: &str, mode: Mode| {
        let bars = sources.iter().enumerate().flat_map(|(i, (source, figures))| {
            let own = figures.iter().filter(|figure| figure.load == load && figure.mode == mode);
            own.map(move |figure| bar(source, i, figure))
        });
        Group { name: format!("{load}, {}", mode.words()), bars: bars.collect() }
    };
    let groups = loads(figures()).into_iter().flat_map(|load| modes.map(|mode| group(load, mode)));
    draw_bars(&title, groups.filter(has_bars).collect(), HIGHER_IS_BETTER)
}
