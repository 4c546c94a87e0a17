//! The section for the results of `scaling`: for each setting a curve, its tables, and why it stops where it does.

use super::diagnosis::diagnose;
use super::source::{Source, plot_title};
use super::times::{Cells, Ratios};
use crate::measure::entry::{Entry, Scaling};
use crate::measure::factors::Factor;
use crate::measure::machine::Machine;
use crate::measure::scaling::curves;
use crate::show::page::{Section, Verdict};
use crate::show::plot::lines::{self, Mark, Series};
use crate::show::plot::losses::draw_losses;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::{Footnote, Omit};
use crate::show::table::Table;
use crate::show::{describe_board, describe_method, gigahertz, percent, plural, three_figures};

pub fn section<'a>(sources: &[&'a Source<Entry>], ratios: &Ratios<'a>) -> Option<Section> {
    let mut section = Section { title: "Thread scaling".to_owned(), ..Section::default() };
    let mut series = Vec::new();
    let mut marks: Vec<Mark> = Vec::new();
    for source in sources {
        let machine = &source.document.machine;
        let curves = curves(&source.document.results);
        let has_several = curves.len() > 1;
        let first_series = source.has_rivals.then_some(series.len());
        for entries in curves {
            let setting = format!("{}, {}", describe_board(entries[0]), describe_method(entries[0]));
            let subject = if has_several { format!("Scaling of {setting}") } else { "Scaling".to_owned() };
            section.verdicts.push(Verdict::finding(&source.qualify(&diagnose(&subject, &entries, machine))));
            section.tables.push(times(&entries, ratios).with_title(&source.qualify(&setting)));
            section.tables.extend(factors(&entries));
            for entry in &entries {
                let threads = plural(entry.threads, "thread");
                let figure = if has_several { format!("{setting}, {threads}") } else { threads };
                section.doubts.add(entry.doubts(), &source.name, &source.name_of(&figure));
            }
            marks.extend(marks_of(entries[entries.len() - 1], machine, first_series));
            series.push(Series { name: source.name_of(&setting), entries });
        }
    }
    let meaning = "Ceiling is the speed-up of as many independent counts; the serial fraction is Karp and Flatt's; \
                   the five factors multiply to the efficiency.";
    let last = section.tables.pop()?.with_legend([meaning.to_owned()]).with_notes(ratios.meaning());
    section.tables.push(last);
    marks.sort();
    marks.dedup();
    section.plots.push(lines::speedups(&plot_title(&section.title, sources), &series, marks));
    section.plots.extend(Some(draw_losses(&series)).filter(|panels| !panels.is_empty()));
    Some(section)
}

/// The boundaries that a curve has crossed by its last result.
fn marks_of(last: &Entry, machine: &Machine, series: Option<usize>) -> impl Iterator<Item = Mark> {
    let boundaries = last.scaling.as_ref().map(|scaling| scaling.boundaries).unwrap_or_default();
    // Releases up to 0.3.0 saved no boundaries.
    let past_the_cores = machine.physical_cores.checked_add(1).filter(|&threads| threads > 1);
    let marks = [
        ("slow cores", boundaries.slow_cores_from),
        ("shared cores", boundaries.shared_cores_from.or(past_the_cores)),
        ("second node", boundaries.second_node_from),
    ];
    let marks = marks.into_iter().filter_map(move |(name, threads)| Some(Mark { threads: threads?, name, series }));
    marks.filter(|mark| (2..=last.threads).contains(&mark.threads))
}

fn with_scaling<'a>(curve: &[&'a Entry]) -> impl Iterator<Item = (&'a Entry, &'a Scaling)> {
    curve.iter().filter_map(|&entry| Some((entry, entry.scaling.as_ref()?)))
}

fn times<'a>(curve: &[&'a Entry], ratios: &Ratios<'a>) -> Table {
    let columns = [
        Figures("threads"),
        Words("CPUs"),
        Figures("runs"),
        Figures("median"),
        Figures("minimum"),
        Figures("spread"),
        Figures("solutions/s"),
        Figures("ratio"),
        Figures("speed-up"),
        Figures("ceiling"),
        Figures("efficiency"),
        Figures("serial fraction"),
        Words("remarks"),
    ];
    let rows = with_scaling(curve).map(|(entry, scaling)| {
        let cells = Cells::of(entry);
        [
            entry.threads.to_string(),
            cells.cpus,
            cells.runs,
            cells.median,
            cells.minimum,
            cells.spread,
            cells.rate,
            ratios.cell(entry),
            three_figures(scaling.speedup),
            scaling.ceiling.map(three_figures).unwrap_or_default(),
            percent(scaling.efficiency),
            scaling.serial_fraction.map(percent).unwrap_or_default(),
            cells.remarks,
        ]
    });
    let baseline = format!("Speed-up is relative to {}.", plural(curve[0].threads, "thread"));
    let board = curve[0].constraints.as_ref().map(|constraints| format!("The board has {constraints}."));
    Table::new(columns, rows)
        .with_notes((curve[0].threads > 1).then_some(baseline).into_iter().chain(board))
        .squeezed_by(&[
            Footnote("remarks"),
            Omit("runs"),
            Omit("solutions/s"),
            Omit("minimum"),
            Omit("serial fraction"),
            Footnote("CPUs"),
        ])
}

/// `None` if the curve has none.
fn factors(curve: &[&Entry]) -> Option<Table> {
    let [first, second, third, fourth, fifth] = Factor::ALL.map(|factor| Figures(factor.words()));
    let columns = [Figures("threads"), first, second, third, fourth, fifth, Figures("GHz"), Words("limited by")];
    let row = |(entry, scaling): (&Entry, &Scaling)| {
        let factors = scaling.factors?;
        let [first, second, third, fourth, fifth] = Factor::ALL.map(|factor| format!("{:.2}", factors.get(factor)));
        let clock = scaling.measured_clock_mhz.map(gigahertz).unwrap_or_default();
        let limit = scaling.limited_by.map(Factor::words).unwrap_or_default().to_owned();
        Some([entry.threads.to_string(), first, second, third, fourth, fifth, clock, limit])
    };
    let rows: Vec<_> = with_scaling(curve).filter_map(row).collect();
    (!rows.is_empty()).then(|| Table::new(columns, rows))
}
