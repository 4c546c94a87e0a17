//! Results as people see them, before a format is chosen: verdicts, plots, tables and doubts.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::machine::{Origin, provenance};
use super::plot::{self, Panel};
use super::table::{Table, escape_markdown};
use super::{fitted, incomplete, listed, one_line};
use crate::measure::doubts::{BUSY, DEBUG_BUILD, ONE_RUN, TOO_SHORT, WIDE_SPREAD};

pub const BUSY_ADVICE: &str = "The machine was busy with other work: stop that, and measure again.";

/// What to do about each doubt that the user can mend, the gravest first.
const REMEDIES: [(&str, &str); 5] = [
    (BUSY, BUSY_ADVICE),
    (DEBUG_BUILD, "This was a debug build: build with --release, and measure again."),
    (TOO_SHORT, "Some counts were too quick to time well: use a larger N."),
    (WIDE_SPREAD, "The runs differed by over 10%: for steadier figures, measure for longer."),
    (ONE_RUN, "One run does not show how steady the machine is: give more --runs."),
];

/// A doubt names this many of the figures that have it. The tables mark them all.
const MOST_NAMED: usize = 8;

/// What some results come to, in a sentence.
pub struct Verdict {
    pub sentence: String,
    /// Whether it says that a count was wrong.
    pub is_failure: bool,
}

impl Verdict {
    pub fn finding(sentence: &str) -> Self {
        Self { sentence: one_line(sentence), is_failure: false }
    }

    pub fn failure(sentence: &str) -> Self {
        Self { is_failure: true, ..Self::finding(sentence) }
    }
}

/// The reasons not to trust some figures.
#[derive(Default)]
pub struct Doubts {
    /// For each reason, what has it.
    doubted: BTreeMap<String, Doubted>,
    /// With those that have none.
    figures: usize,
}

#[derive(Default)]
struct Doubted {
    figures: Vec<String>,
    sources: BTreeSet<String>,
}

impl Doubts {
    pub fn add(&mut self, doubts: &[String], source: &str, figure: &str) {
        self.figures += 1;
        for doubt in doubts {
            let doubted = self.doubted.entry(one_line(doubt)).or_default();
            doubted.figures.push(one_line(figure));
            doubted.sources.insert(one_line(source));
        }
    }

    /// Each doubt, and where it applies.
    pub(super) fn each(&self) -> impl Iterator<Item = (&str, String)> {
        self.doubted.iter().map(|(doubt, Doubted { figures, .. })| {
            if figures.len() == self.figures {
                return (&**doubt, "every figure".to_owned());
            }
            let (named, more) = figures.split_at(figures.len().min(MOST_NAMED));
            let more = if more.is_empty() { String::new() } else { format!("; and {} more", more.len()) };
            (&**doubt, named.join("; ") + &more)
        })
    }
}

/// The results of one kind.
#[derive(Default)]
pub struct Section {
    pub title: String,
    pub verdicts: Vec<Verdict>,
    pub plots: Vec<Vec<Panel<'static>>>,
    pub tables: Vec<Table>,
    pub doubts: Doubts,
}

#[derive(Default)]
pub struct Page {
    pub sections: Vec<Section>,
    /// The files that the results were read from. There are none if they have just been found.
    pub origins: Vec<Origin>,
    /// How the results were had.
    pub notes: Vec<String>,
    /// Why some are missing.
    pub stops: Vec<String>,
}

impl From<Table> for Page {
    fn from(table: Table) -> Self {
        Self { sections: vec![Section { tables: vec![table], ..Section::default() }], ..Self::default() }
    }
}

impl Page {
    pub fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.sections.iter().flat_map(|section| &section.verdicts)
    }

    pub fn was_busy(&self) -> bool {
        self.sections.iter().any(|section| section.doubts.doubted.contains_key(BUSY))
    }

    /// What a reader must know before trusting any of it.
    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        self.stops.iter().map(|cause| incomplete(cause)).chain(self.advice(BUSY, BUSY_ADVICE))
    }

    /// The remedy for a doubt, if any figure has it. In a report of several files, it names those that have it.
    fn advice(&self, doubt: &str, remedy: &str) -> Option<String> {
        let doubted = self.sections.iter().filter_map(|section| section.doubts.doubted.get(doubt));
        let sources = Vec::from_iter(BTreeSet::from_iter(doubted.flat_map(|own| &own.sources)));
        let from = if self.origins.len() > 1 { format!("From {}: ", listed(&sources)) } else { String::new() };
        (!sources.is_empty()).then(|| from + remedy)
    }

    /// It ends with the verdicts and what to do, where a terminal leaves them in sight. How the results were had is left
    /// to the other formats.
    pub fn text(&self, origins: &[Origin]) -> String {
        let lines = |lines: &[String]| lines.iter().map(|line| fitted(line) + "\n").collect();
        self.in_order(Table::text, &provenance(origins), lines)
    }

    pub fn markdown(&self, origins: &[Origin]) -> String {
        let paragraphs = |lines: &[String]| Vec::from_iter(lines.iter().map(|line| escape_markdown(line) + "\n"));
        let notes = [provenance(origins), self.notes.clone()].concat();
        self.in_order(Table::markdown, &notes, |lines| paragraphs(lines).join("\n"))
    }

    fn in_order(&self, table: fn(&Table) -> String, notes: &[String], lines: impl Fn(&[String]) -> String) -> String {
        let tables = self.sections.iter().flat_map(|section| &section.tables).map(table);
        let notes = Vec::from_iter(notes.iter().map(|note| one_line(note)));
        let stops = self.stops.iter().map(|cause| incomplete(cause));
        let gravest = REMEDIES.into_iter().find_map(|(doubt, remedy)| self.advice(doubt, remedy));
        let ending = stops.chain(self.verdicts().map(|verdict| verdict.sentence.clone())).chain(gravest);
        let blocks = tables.chain([lines(&notes), lines(&Vec::from_iter(ending))]);
        blocks.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// What goes under a section's plots, which may be passed on without its tables.
    pub(super) fn caveats(&self, section: &Section) -> Vec<Panel<'static>> {
        let doubts = section.doubts.each().map(|(doubt, figures)| format!("Doubtful ({doubt}): {figures}"));
        doubts.chain(self.stops.iter().map(|cause| incomplete(cause))).map(|line| Panel::caveat(&line)).collect()
    }

    /// Every plot, on one sheet.
    pub fn svg(&self) -> Result<String> {
        let drawn = self.sections.iter().filter(|section| !section.plots.is_empty());
        let drawn: Vec<_> = drawn.map(|section| (&section.plots, self.caveats(section))).collect();
        if drawn.is_empty() {
            return plot::sheet(&[Panel::key("These results have nothing to plot.")]);
        }
        plot::sheet(drawn.iter().flat_map(|(plots, caveats)| plots.iter().flatten().chain(caveats)))
    }
}
