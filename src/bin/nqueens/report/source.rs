//! A file of results, under the name that the report gives it.

use serde::Serialize;

use crate::measure::document::Document;
use crate::measure::machine::Machine;

pub struct Source<T> {
    /// Its label, or else its file's name.
    pub name: String,
    /// Whether the report has no other, so that its name can go without saying.
    pub is_alone: bool,
    /// Whether another comes from the same command, so that the two share plots.
    pub has_rivals: bool,
    pub document: Document<T>,
}

/// A result in a report's JSON and CSV.
#[derive(Serialize)]
pub struct Compared<'a, T, More = ()> {
    source: &'a str,
    #[serde(flatten)]
    pub result: T,
    /// How many times faster than the first source's result with the same setting. Counts and checks have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    ratio: Option<f64>,
    version: &'a str,
    date: Option<&'a str>,
    complete: bool,
    /// The machine that measured it, not the one that made the report.
    #[serde(flatten)]
    machine: &'a Machine,
    #[serde(flatten)]
    more: More,
    command: &'a str,
}

impl<T> Source<T> {
    pub fn compared<R, More>(&self, result: R, ratio: Option<f64>, more: More) -> Compared<'_, R, More> {
        let &Document { ref version, ref date, complete, ref machine, ref command, .. } = &self.document;
        Compared { source: &self.name, result, ratio, version, date: date.as_deref(), complete, machine, more, command }
    }

    /// Its name, where there are others to tell it from.
    pub fn shown_name(&self) -> &str {
        if self.is_alone { "" } else { &self.name }
    }

    /// What a plot calls some of its results.
    pub fn name_of(&self, results: &str) -> String {
        if self.has_rivals { format!("{}: {results}", self.name) } else { results.to_owned() }
    }

    /// A sentence about its results, or a title for them.
    pub fn qualify(&self, words: &str) -> String {
        // A sentence in Markdown must not start with a user's text.
        if self.is_alone { words.to_owned() } else { format!("From {}: {words}", self.name) }
    }
}

/// The title of a plot, which has the name of its source if there is only one.
pub fn plot_title<T>(what: &str, sources: &[&Source<T>]) -> String {
    match sources {
        [only] => format!("{what}: {}", only.name),
        _ => what.to_owned(),
    }
}
