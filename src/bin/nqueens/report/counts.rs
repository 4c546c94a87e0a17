//! The section for the results of `count`.

use nqueens::{Agreement, Board};

use super::counted::table;
use super::source::Source;
use crate::measure::counted::Counted;
use crate::show::page::{Section, Verdict};
use crate::show::plot::lines::{self, Series};
use crate::show::{describe_board, listed, plural, ranges, time};

pub fn section(sources: &[Source<Counted>]) -> Option<Section> {
    let mut section = Section { title: "Counts".to_owned(), ..Section::default() };
    let mut series = Vec::new();
    for source in sources {
        let results = &source.document.results;
        let entries = || results.iter().map(|counted| &counted.entry);
        let boards = entries().filter_map(|entry| Some(format!("At N = {}: {}", entry.n, entry.constraints.as_ref()?)));
        section.verdicts.push(verdict(source));
        section.tables.push(table(results).with_title(source.shown_name()).with_notes(boards));
        // A logarithmic axis has no zero.
        let entries: Vec<_> = entries().filter(|entry| entry.seconds >= 1e-9).collect();
        series.extend((entries.len() > 1).then(|| Series { name: source.name.clone(), entries }));
    }
    section.plots.extend((!series.is_empty()).then(|| lines::times("Time to count", &series)));
    (!sources.is_empty()).then_some(section)
}

fn verdict(source: &Source<Counted>) -> Verdict {
    let results = &source.document.results;
    let sizes = |agreement| {
        let sizes = results.iter().filter(|own| own.entry.published == agreement).map(|own| own.entry.n);
        Some(ranges(&Vec::from_iter(sizes))).filter(|sizes| !sizes.is_empty())
    };
    if let Some(wrong) = sizes(Agreement::Mismatch) {
        let is_disputed = |counted: &Counted| {
            let solutions = counted.entry.solutions.as_ref().and_then(|digits| digits.parse().ok());
            solutions.zip(Board::new(counted.entry.n).ok()).is_some_and(|(solutions, board)| board.disputes(solutions))
        };
        let doubt = if results.iter().filter(|counted| counted.is_mismatch()).all(is_disputed) {
            ", which was made only once: either may be wrong"
        } else {
            ""
        };
        return Verdict::failure(&source.qualify(&format!("N = {wrong} DOES NOT MATCH the published count{doubt}.")));
    }
    let sentence = if let [Counted { entry, shard, .. }] = &results[..] {
        let board = describe_board(entry);
        let took = time(entry.seconds);
        let published = if entry.published == Agreement::Match { "matches the" } else { "has no" };
        match (&entry.solutions, shard) {
            (Some(solutions), _) => {
                format!("{board} came to {solutions} in {took}, which {published} published count.")
            }
            (None, Some(shard)) => format!("Shard {shard} of {board} took {took}."),
            (None, None) => format!("{board} has no total."),
        }
    } else {
        let matching = sizes(Agreement::Match).map(|sizes| format!("N = {sizes} match the published counts"));
        let unknown = sizes(Agreement::Unknown).map(|sizes| format!("N = {sizes} could not be compared with any"));
        format!(
            "Of {}, {}.",
            plural(results.len(), "count"),
            listed(&Vec::from_iter(matching.into_iter().chain(unknown)))
        )
    };
    Verdict::finding(&source.qualify(&sentence))
}
