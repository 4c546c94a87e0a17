//! The sections for scores. Those of different versions time different work, so each version has its own.

use std::collections::BTreeSet;

use super::source::{Source, plot_title};
use crate::measure::document::Document;
use crate::measure::entry::Mode;
use crate::measure::figure::{Figure, OVERALL};
use crate::measure::references::references;
use crate::measure::score::VERSION;
use crate::show::page::{Section, Verdict};
use crate::show::plot::Panel;
use crate::show::plot::bars::{Bar, Group, draw_bars};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::{Footnote, Omit};
use crate::show::table::Table;
use crate::show::{cpu_list, percent, plural, three_figures};

pub const HIGHER_IS_BETTER: &str = "higher is better";

/// A place among fewer machines would say more about them than about this one.
const FEWEST_REFERENCES: usize = 5;

type Sources<'a> = [&'a Source<Figure>];

pub fn points(figure: &Figure) -> String {
    format!("{:.0}", figure.score)
}

/// The doubts of any of these figures.
pub fn remarks<'a>(figures: impl IntoIterator<Item = &'a Figure>) -> String {
    let doubts: BTreeSet<&str> = figures.into_iter().flat_map(|figure| &figure.doubts).map(String::as_str).collect();
    Vec::from_iter(doubts).join(", ")
}

pub fn bar(name: String, colour: usize, figure: &Figure) -> Bar {
    Bar { name, colour, length: figure.score, ends: figure.extremes(), figure: points(figure) }
}

fn figures<'a>(sources: &Sources<'a>) -> impl Iterator<Item = (&'a Source<Figure>, &'a Figure)> {
    sources.iter().flat_map(|&source| source.document.results.iter().map(move |figure| (source, figure)))
}

/// Over the first figure for the same work.
pub fn ratio(sources: &Sources, figure: &Figure) -> f64 {
    let is_alike = |other: &&Figure| {
        (other.score_version, other.mode, other.cpu, &other.load)
            == (figure.score_version, figure.mode, figure.cpu, &figure.load)
    };
    figure.score / figures(sources).map(|(_, other)| other).find(is_alike).unwrap_or(figure).score
}

pub fn sections(sources: &Sources) -> Vec<Section> {
    let version = |source: &Source<Figure>| source.document.results[0].score_version;
    let mut sources = sources.to_vec();
    sources.sort_by_key(|source| version(source));
    sources.chunk_by(|a, b| version(a) == version(b)).map(|alike| section(alike, version(alike[0]))).collect()
}

fn section(sources: &Sources, version: u32) -> Section {
    let mut section = Section { title: format!("Score, version {version}"), ..Section::default() };
    for (source, figure) in figures(sources).filter(|(_, figure)| figure.load != OVERALL) {
        section.doubts.add(
            &figure.doubts,
            &source.name,
            &source.name_of(&format!("{}, {}", figure.load, describe_use(figure))),
        );
    }
    section.verdicts = sources.iter().flat_map(|source| verdicts(source, version)).collect();
    section.plots.push(bars(sources, &format!("nqueens score, version {version}")));

    let has = |modes: &[Mode]| figures(sources).any(|(_, figure)| modes.contains(&figure.mode));
    let ratios = if sources.len() > 1 { "; ratios are to the first source" } else { "" };
    let meaning = |rule: &str| {
        [format!("Score version {version}; higher is better; {rule}; spread is (best - worst) / median{ratios}.")]
    };
    let other_version =
        || (version != VERSION).then(|| format!("Score version {version}; this release makes version {VERSION}."));
    if has(&Mode::BOTH) {
        let pinned = sources.iter().filter_map(|source| {
            let all =
                Figure::find(&source.document.results, OVERALL, Mode::AllThreads).filter(|all| !all.cpus.is_empty())?;
            Some(source.qualify(&format!("Threads were pinned to CPUs {}.", cpu_list(&all.cpus))))
        });
        section.tables.push(
            loads(sources)
                .with_legend(meaning("overall sums up the loads"))
                .with_notes(pinned)
                .with_notes(other_version()),
        );
    }
    if has(&[Mode::Gpu]) {
        section
            .tables
            .push(cards(sources).with_legend(meaning("only the card's kernels are timed")).with_notes(other_version()));
    }
    if let [only] = sources
        && version == VERSION
    {
        section.tables.extend(standing(&only.document.results, &references()));
    }
    section
}

/// Its card, or its threads.
fn describe_use(figure: &Figure) -> String {
    figure.card.clone().unwrap_or_else(|| plural(figure.threads, "thread"))
}

fn overall(figures: &[Figure]) -> Option<[&Figure; 2]> {
    let [one, all] = Mode::BOTH.map(|mode| Figure::find(figures, OVERALL, mode));
    Some([one?, all?])
}

fn verdicts(source: &Source<Figure>, version: u32) -> Vec<Verdict> {
    let figures = &source.document.results;
    let of_cpu = overall(figures).map(|[one, all]| {
        format!("The score is {} on one thread and {} on {}", points(one), points(all), describe_use(all))
    });
    let cards = figures.iter().filter(|figure| figure.mode == Mode::Gpu);
    let of_cards = cards.map(|figure| format!("The score of GPU {} is {}", describe_use(figure), points(figure)));
    let sentence =
        |finding| Verdict::finding(&source.qualify(&format!("{finding}; higher is better (version {version}).")));
    of_cpu.into_iter().chain(of_cards).map(sentence).collect()
}

/// The loads that these figures are of, in order.
fn load_names<'a>(figures: impl Iterator<Item = &'a Figure>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    figures.map(|figure| &*figure.load).filter(|load| seen.insert(*load)).collect()
}

/// Each load of the CPU, for each source that has it.
fn loads(sources: &Sources) -> Table {
    let columns = [
        Words("load"),
        Words("source"),
        Words("method"),
        Words("kernel"),
        Figures("one thread"),
        Figures("spread"),
        Figures("ratio"),
        Figures("threads"),
        Figures("all threads"),
        Figures("spread"),
        Figures("ratio"),
        Words("remarks"),
    ];
    let cells = |figure: &Figure| {
        let ratio = if sources.len() > 1 { three_figures(ratio(sources, figure)) } else { String::new() };
        [points(figure), percent(figure.spread), ratio, figure.threads.to_string()]
    };
    let row = |load: &str, source: &Source<Figure>| {
        let both = Mode::BOTH.map(|mode| Figure::find(&source.document.results, load, mode));
        let either = both[0].or(both[1])?;
        let [method, kernel] = [&either.method, &either.kernel].map(|words| words.clone().unwrap_or_default());
        let [[one, one_spread, one_ratio, _], [all, all_spread, all_ratio, threads]] =
            both.map(|figure| figure.map(cells).unwrap_or_default());
        let [load, source] = [load, source.shown_name()].map(String::from);
        let remarks = remarks(both.into_iter().flatten());
        Some([load, source, method, kernel, one, one_spread, one_ratio, threads, all, all_spread, all_ratio, remarks])
    };
    let loads = load_names(figures(sources).map(|(_, figure)| figure));
    let rows = loads.into_iter().flat_map(|load| sources.iter().filter_map(move |source| row(load, source)));
    Table::new(columns, rows).squeezed_by(&[
        Footnote("remarks"),
        Omit("method"),
        Omit("spread"),
        Omit("spread"),
        Omit("kernel"),
        Footnote("source"),
    ])
}

fn cards(sources: &Sources) -> Table {
    let cards: Vec<_> = figures(sources).filter(|(_, figure)| figure.mode == Mode::Gpu).collect();
    let rows = cards.iter().map(|&(source, figure)| {
        let ratio = if cards.len() > 1 { three_figures(ratio(sources, figure)) } else { String::new() };
        let card = figure.card.clone().unwrap_or_default();
        let source = source.shown_name().to_owned();
        [figure.load.clone(), source, card, points(figure), percent(figure.spread), ratio, remarks([figure])]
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

/// A machine's place among the references.
fn standing(own: &[Figure], references: &[Document<Figure>]) -> Option<Table> {
    let others = references.iter().filter_map(|other| Some((other.label.as_deref()?, overall(&other.results)?)));
    let rated = Vec::from_iter([("> this score", overall(own)?)].into_iter().chain(others));
    (rated.len() > FEWEST_REFERENCES).then(|| rank(rated))
}

/// The overall figures of the first machine and of the others: the best on one thread at the top.
fn rank(mut rated: Vec<(&str, [&Figure; 2])>) -> Table {
    let [on_one, on_all] = [0, 1].map(|mode| {
        let own = rated[0].1[mode].score;
        1 + rated.iter().filter(|(_, other)| other[mode].score > own).count()
    });
    let place = format!(
        "Of these {}, this score is number {on_one} on one thread and number {on_all} on all; \
         `nqueens report --references` has the others in full.",
        rated.len()
    );
    rated.sort_by(|(_, [a, _]), (_, [b, _])| b.score.total_cmp(&a.score));
    let rows =
        rated.iter().map(|&(name, [one, all])| [name.to_owned(), points(one), all.threads.to_string(), points(all)]);
    Table::new([Words("overall"), Figures("one thread"), Figures("threads"), Figures("all threads")], rows)
        .with_notes([place])
}

/// Several sources are set against each other in each load and mode. One has its loads set against each other.
fn bars(sources: &Sources, title: &str) -> Vec<Panel<'static>> {
    let named_bar = |name: &str, colour, figure| bar(format!("{name}, {}", describe_use(figure)), colour, figure);
    let modes = [Mode::OneThread, Mode::AllThreads, Mode::Gpu];
    let mut groups = Vec::new();
    if let [only] = sources {
        for mode in modes {
            let own = only.document.results.iter().filter(|figure| figure.mode == mode).enumerate();
            let bars = own.map(|(colour, figure)| named_bar(&figure.load, colour, figure)).collect();
            groups.push(Group { name: mode.words().to_owned(), bars });
        }
    } else {
        for load in load_names(figures(sources).map(|(_, figure)| figure)) {
            for mode in modes {
                let mut bars = Vec::new();
                for (colour, source) in sources.iter().enumerate() {
                    let own =
                        source.document.results.iter().filter(|figure| figure.load == load && figure.mode == mode);
                    bars.extend(own.map(|figure| named_bar(&source.name, colour, figure)));
                }
                groups.push(Group { name: format!("{load}, {}", mode.words()), bars });
            }
        }
    }
    groups.retain(|group| !group.bars.is_empty());
    draw_bars(&plot_title(title, sources), groups, HIGHER_IS_BETTER)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_no_rank_until_there_are_five_references() {
        let reference = references().into_iter().find(|own| overall(&own.results).is_some()).unwrap();
        let is_ranked = |others| standing(&reference.results, &vec![reference.clone(); others]).is_some();
        assert_eq!([0, 4, 5].map(is_ranked), [false, false, true]);
    }

    #[test]
    fn a_machine_is_placed_on_one_thread_and_on_all() {
        let sound = &references()[0].results[0];
        let [own, slow, fast] = [[20.0, 10.0], [10.0, 99.0], [30.0, 30.0]]
            .map(|scores| scores.map(|score| Figure { score, ..sound.clone() }));
        let text = rank(vec![("own", own.each_ref()), ("slow", slow.each_ref()), ("fast", fast.each_ref())]).markdown();
        let [fast, own, slow] = ["| fast | 30 |", "| own | 20 |", "| slow | 10 |"].map(|row| text.find(row).unwrap());
        assert!(fast < own && own < slow && text.contains("number 2 on one thread and number 3 on all"), "{text}");
    }
}
