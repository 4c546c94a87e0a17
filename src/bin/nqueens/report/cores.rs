//! The section for `score --per-core`.

use std::collections::HashMap;

use super::scores::{HIGHER_IS_BETTER, bar, points, remarks};
use super::source::{Source, plot_title};
use crate::measure::figure::{Figure, OVERALL};
use crate::measure::score::LOADS;
use crate::measure::statistics::median;
use crate::show::page::{Section, Verdict};
use crate::show::plot::bars::{Group, draw_bars};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::{Footnote, Omit};
use crate::show::table::Table;
use crate::show::{listed, percent, plural, whole_percent};

/// The overall figures of the CPUs of one kind.
type Kind<'a> = Vec<&'a Figure>;

pub fn section(sources: &[&Source<Figure>]) -> Option<Section> {
    let mut section = Section { title: "Each CPU by itself".to_owned(), ..Section::default() };
    for &source in sources {
        let figures = &source.document.results;
        let kinds = by_kind(figures);
        if kinds.is_empty() {
            continue;
        }
        let mut bars = Vec::new();
        for (colour, kind) in kinds.iter().enumerate() {
            for figure in kind {
                section.doubts.add(&figure.doubts, &source.name, &source.name_of(&name(figure)));
                let slow = if is_slow(figure) { ", SLOW" } else { "" };
                let kind = figure.kind.as_ref().map(|kind| format!(", {kind}")).unwrap_or_default();
                bars.push(bar(format!("{}{kind}{slow}", name(figure)), colour, figure));
            }
        }
        let group = Group { name: format!("overall score, version {}", figures[0].score_version), bars };
        section.plots.push(draw_bars(&plot_title(&section.title, &[source]), vec![group], HIGHER_IS_BETTER));
        section.tables.push(table(figures, &kinds).with_title(source.shown_name()));
        section.verdicts.push(Verdict::finding(&source.qualify(&verdict(&kinds))));
    }
    (!section.tables.is_empty()).then_some(section)
}

fn name(figure: &Figure) -> String {
    format!("CPU {}", figure.cpu.unwrap_or_default())
}

fn is_slow(figure: &Figure) -> bool {
    figure.slower_than_kind == Some(true)
}

fn by_kind(figures: &[Figure]) -> Vec<Kind<'_>> {
    let mut kinds: Vec<Kind> = Vec::new();
    for figure in figures.iter().filter(|figure| figure.load == OVERALL && figure.cpu.is_some()) {
        match kinds.iter_mut().find(|kind| kind[0].kind == figure.kind) {
            Some(kind) => kind.push(figure),
            None => kinds.push(vec![figure]),
        }
    }
    kinds.iter_mut().for_each(|kind| kind.sort_by_key(|figure| figure.cpu));
    kinds
}

fn verdict(kinds: &[Kind]) -> String {
    let usual = |kind: &Kind| {
        let noun = kind[0].kind.as_ref().map_or("CPU".to_owned(), |name| format!("{name} CPU"));
        format!("{:.0} for {}", median(kind.iter().map(|figure| figure.score)), plural(kind.len(), &noun))
    };
    let slow = kinds.iter().flatten().filter(|figure| is_slow(figure));
    let slow = slow.map(|figure| format!("{} ({})", name(figure), whole_percent(figure.of_kind.unwrap_or_default())));
    let finding = match &Vec::from_iter(slow)[..] {
        [] if kinds.iter().all(|kind| kind.len() == 1) => {
            "no two CPUs of one kind were rated, so none was compared".to_owned()
        }
        [] => "no CPU is much slower than its kind".to_owned(),
        [one] => format!("{one} is SLOWER than its kind"),
        several => format!("{} are SLOWER than their kind", listed(several)),
    };
    format!("The median score is {}; {finding}.", listed(&Vec::from_iter(kinds.iter().map(usual))))
}

fn table(figures: &[Figure], kinds: &[Kind]) -> Table {
    let columns = [
        Words("kind"),
        Figures("CPU"),
        Figures(LOADS[0].name),
        Figures(LOADS[1].name),
        Figures(LOADS[2].name),
        Figures(OVERALL),
        Figures("spread"),
        Figures("of its kind"),
        Words("remarks"),
    ];
    let loads: HashMap<_, &Figure> = figures.iter().map(|figure| ((figure.cpu, &*figure.load), figure)).collect();
    let row = |overall: &&Figure| {
        let [scalar, vector, memory] =
            LOADS.map(|load| loads.get(&(overall.cpu, load.name)).map(|figure| points(figure)).unwrap_or_default());
        let remarks = [if is_slow(overall) { "SLOW".to_owned() } else { String::new() }, remarks([*overall])];
        [
            overall.kind.clone().unwrap_or_default(),
            overall.cpu.unwrap_or_default().to_string(),
            scalar,
            vector,
            memory,
            points(overall),
            percent(overall.spread),
            overall.of_kind.map(whole_percent).unwrap_or_default(),
            remarks.join(", ").trim_matches([',', ' ']).to_owned(),
        ]
    };
    let meaning = format!(
        "Score version {}; higher is better; a CPU is set against the median of the others of its kind.",
        figures[0].score_version
    );
    Table::new(columns, kinds.iter().flatten().map(row))
        .with_legend([meaning])
        .squeezed_by(&[Footnote("remarks"), Omit("spread")])
}
