//! Machines with any numbers of cores: one thread against one, and all against all.

use std::collections::BTreeMap;

use serde::Serialize;

use super::source::Source;
use super::times::{SHORTER_IS_FASTER, Workload, time_bar, workload};
use crate::measure::entry::{Entry, Mode};
use crate::show::page::Section;
use crate::show::plot::Panel;
use crate::show::plot::bars::{Group, draw_bars};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::Footnote;
use crate::show::table::Table;
use crate::show::{describe_board, plural, three_figures, time};

/// Where a result stands for its machine against others.
#[derive(Default, Serialize)]
pub struct Standing {
    mode: Option<Mode>,
    machine_ratio: Option<f64>,
}

/// The result that stands for a source in one mode.
#[derive(Clone, Copy)]
struct Showing<'a> {
    entry: &'a Entry,
    /// How many times faster than the first source's.
    ratio: f64,
}

/// What one source shows for one work, in each of [`Mode::BOTH`].
struct Rival<'a> {
    position: usize,
    source: &'a str,
    showings: [Option<Showing<'a>>; 2],
}

/// For each work that several sources have timed, those sources.
pub struct Contests<'a>(BTreeMap<Workload<'a>, Vec<Rival<'a>>>);

/// A source's fastest result in a mode. All threads are its usable CPUs, or else the most that were timed.
fn best<'a>(entries: &[&'a Entry], mode: Mode, usable_cpus: usize) -> Option<&'a Entry> {
    let timed = || entries.iter().map(|entry| entry.threads);
    let threads = match mode {
        Mode::OneThread => 1,
        Mode::AllThreads if timed().any(|threads| threads == usable_cpus) => usable_cpus,
        Mode::AllThreads => timed().max().filter(|&most| most > 1)?,
        Mode::Gpu | Mode::PerCore => return None,
    };
    entries.iter().copied().filter(|entry| entry.threads == threads).min_by(|a, b| a.seconds.total_cmp(&b.seconds))
}

impl<'a> Contests<'a> {
    pub fn new(sources: &'a [Source<Entry>]) -> Self {
        let mut contests: BTreeMap<Workload, Vec<Rival>> = BTreeMap::new();
        for (position, Source { name, document, .. }) in sources.iter().enumerate() {
            let mut entries: Vec<&Entry> = document.results.iter().collect();
            entries.sort_by_key(|entry| workload(entry));
            for entries in entries.chunk_by(|a, b| workload(a) == workload(b)) {
                let rivals = contests.entry(workload(entries[0])).or_default();
                let showings = [0, 1].map(|i| {
                    let entry = best(entries, Mode::BOTH[i], document.machine.usable_cpus)?;
                    let first = rivals.iter().find_map(|rival| rival.showings[i]).map_or(entry, |first| first.entry);
                    Some(Showing { entry, ratio: first.seconds / entry.seconds })
                });
                rivals.push(Rival { position, source: name, showings });
            }
        }
        let is_contested = |rivals: &[Rival], i: usize| rivals.iter().filter_map(|rival| rival.showings[i]).count() > 1;
        contests.retain(|_, rivals| is_contested(rivals, 0) || is_contested(rivals, 1));
        Self(contests)
    }

    pub fn standing(&self, entry: &'a Entry) -> Standing {
        let rivals = self.0.get(&workload(entry)).into_iter().flatten();
        let showings = rivals.flat_map(|rival| Mode::BOTH.into_iter().zip(rival.showings));
        let own = showings
            .filter_map(|(mode, shown)| Some((mode, shown?)))
            .find(|(_, shown)| std::ptr::eq(shown.entry, entry));
        own.map(|(mode, shown)| Standing { mode: Some(mode), machine_ratio: Some(shown.ratio) }).unwrap_or_default()
    }

    /// `None` if no two sources have timed the same work.
    pub fn section(&self) -> Option<Section> {
        let mut section = Section { title: "Machine against machine".to_owned(), ..Section::default() };
        for rival in self.0.values().flatten() {
            for Showing { entry, .. } in rival.showings.iter().flatten() {
                let figure =
                    format!("{}, N = {}, {}, {}", rival.source, entry.n, entry.method, plural(entry.threads, "thread"));
                section.doubts.add(entry.doubts(), rival.source, &figure);
            }
        }
        (!self.0.is_empty()).then(|| Section { plots: vec![self.draw()], tables: vec![self.table()], ..section })
    }

    fn table(&self) -> Table {
        let columns = [
            Figures("N"),
            Words("board"),
            Words("method"),
            Words("source"),
            Figures("one thread"),
            Figures("ratio"),
            Figures("threads"),
            Figures("all threads"),
            Figures("ratio"),
        ];
        let row = |&(n, board, method): &Workload, rival: &Rival| {
            let cells =
                |Showing { entry, ratio }| [time(entry.seconds), three_figures(ratio), entry.threads.to_string()];
            let [[one, one_ratio, _], [all, all_ratio, threads]] =
                rival.showings.map(|shown| shown.map(cells).unwrap_or_default());
            let [board, method, source] = [board.unwrap_or_default(), method, rival.source].map(String::from);
            [n.to_string(), board, method, source, one, one_ratio, threads, all, all_ratio]
        };
        let rows = self.0.iter().flat_map(|(work, rivals)| rivals.iter().map(move |rival| row(work, rival)));
        let meaning = "Each source's fastest result on one thread and on all; ratios are to the first source.";
        Table::new(columns, rows).with_notes([meaning.to_owned()]).squeezed_by(&[Footnote("board"), Footnote("source")])
    }

    /// For each method its largest board, which says the most.
    fn draw(&self) -> Vec<Panel<'static>> {
        let largest: BTreeMap<_, _> =
            self.0.iter().map(|(&(_, board, method), rivals)| ((board, method), rivals)).collect();
        let group = |rivals: &[Rival], i: usize| {
            let bar = |rival: &Rival| {
                let Showing { entry, ratio } = rival.showings[i]?;
                let mut bar =
                    time_bar(format!("{}, {}", rival.source, plural(entry.threads, "thread")), rival.position, entry);
                bar.figure += &format!(" ({}x)", three_figures(ratio));
                Some(bar)
            };
            let entry = rivals.iter().find_map(|rival| rival.showings[i])?.entry;
            let name = format!("{}, {}, {}", describe_board(entry), entry.method, Mode::BOTH[i].words());
            Some(Group { name, bars: rivals.iter().filter_map(bar).collect() })
        };
        let groups = largest.values().flat_map(|rivals| [0, 1].map(|i| group(rivals, i))).flatten().collect();
        draw_bars("One thread against one, and all against all", groups, SHORTER_IS_FASTER)
    }
}
