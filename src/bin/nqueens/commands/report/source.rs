//! A saved file, under the name that the report gives it.

use serde::Serialize;

use crate::measure::document::Document;
use crate::measure::machine::Machine;
use crate::show::machine::describe_machine;

/// A file that was read.
pub struct SavedFile<T> {
    /// Its label, or else its name.
    pub name: String,
    pub document: Document<T>,
}

/// A result in JSON and CSV.
#[derive(Serialize)]
pub struct Compared<'a, T, More = ()> {
    pub source: &'a str,
    #[serde(flatten)]
    pub result: &'a T,
    /// How many times faster than the first result with the same setting.
    pub ratio: f64,
    pub version: &'a str,
    pub date: Option<&'a str>,
    pub complete: bool,
    /// The machine that measured it, not the one that made the report.
    #[serde(flatten)]
    pub machine: &'a Machine,
    #[serde(flatten)]
    pub more: More,
}

impl<T> SavedFile<T> {
    pub fn add(sources: &mut Vec<Self>, file: String, document: Document<T>) {
        let name = match &document.label {
            Some(label) if sources.iter().any(|source| source.name == *label) => format!("{label} ({file})"),
            label => label.clone().unwrap_or(file),
        };
        sources.push(Self { name, document });
    }

    pub fn compared<'a, More>(&'a self, result: &'a T, ratio: f64, more: More) -> Compared<'a, T, More> {
        let &Document { ref version, ref date, complete, ref machine, .. } = &self.document;
        Compared { source: &self.name, result, ratio, version, date: date.as_deref(), complete, machine, more }
    }

    pub fn note(&self) -> String {
        let Document { version, date, machine, .. } = &self.document;
        let date = date.as_ref().map(|date| format!("; {date}")).unwrap_or_default();
        let ending = if self.document.complete { "" } else { "; INCOMPLETE: its run was stopped" };
        format!("Source {}: {}{date}{ending}", self.name, describe_machine(machine, version))
    }
}
