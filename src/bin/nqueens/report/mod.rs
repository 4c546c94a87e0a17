//! From results to what people see of them. A command shows its own results as `report` would show its file.
//!
//! | Files | Job |
//! | --- | --- |
//! | `source` | One file of results, and its name. |
//! | `counted`, `counts`, `checks` | The results of `count` and `verify`. |
//! | `scores`, `cores` | Those of `score`, and of `score --per-core`. |
//! | `times`, `bench`, `scaling`, `diagnosis` | Those of `bench` and `scaling`, and why scaling stops. |
//! | `machines` | One machine's times against another's. |

mod bench;
pub mod checks;
mod cores;
pub mod counted;
mod counts;
mod diagnosis;
mod machines;
mod scaling;
mod scores;
mod source;
mod times;

use std::collections::HashMap;

use nqueens::Error;
use serde::Serialize;

use crate::measure::counted::{Check, Counted};
use crate::measure::document::Document;
use crate::measure::entry::{Entry, Mode};
use crate::measure::figure::Figure;
use crate::measure::saved::Saved;
use crate::show::describe_board;
use crate::show::machine::Origin;
use crate::show::page::Page;
use machines::{Contests, Standing};
use source::{Compared, Source};
use times::Ratios;

/// Any mix of results, by kind.
#[derive(Default)]
pub struct Report {
    counts: Vec<Source<Counted>>,
    checks: Vec<Source<Check>>,
    scores: Vec<Source<Figure>>,
    /// Of `bench` and `scaling` together, since either can stand for its machine.
    times: Vec<Source<Entry>>,
    origins: Vec<Origin>,
    /// The sources whose runs were stopped.
    stopped: Vec<String>,
}

/// One result in JSON and CSV.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Line<'a> {
    Count(Compared<'a, &'a Counted>),
    Check(Compared<'a, &'a Check>),
    Score(Compared<'a, Box<Figure>>),
    Time(Compared<'a, &'a Entry, Standing>),
}

/// The page of what a command has just found.
pub fn page_of(results: Saved) -> Page {
    Page { origins: Vec::new(), ..Report::new(vec![(None, results)]).page() }
}

impl Report {
    /// Each file has its name. Results that have neither that nor a label are named after their CPU.
    pub fn new(files: Vec<(Option<String>, Saved)>) -> Self {
        let mut report = Self::default();
        let commands: Vec<String> = files.iter().map(|(_, saved)| saved.command().to_owned()).collect();
        for (file, saved) in files {
            match saved {
                Saved::Counts(document) => report.add(|own| &mut own.counts, file, document, &commands),
                Saved::Checks(document) => report.add(|own| &mut own.checks, file, document, &commands),
                Saved::Scores(document) => report.add(|own| &mut own.scores, file, document, &commands),
                Saved::Times(document) => report.add(|own| &mut own.times, file, document, &commands),
            }
        }
        report
    }

    fn add<T>(
        &mut self,
        of_its_kind: fn(&mut Self) -> &mut Vec<Source<T>>,
        file: Option<String>,
        document: Document<T>,
        all_commands: &[String],
    ) {
        let file = file.unwrap_or_else(|| document.machine.cpu.clone());
        let name = match document.shown_label() {
            Some(label) if of_its_kind(self).iter().any(|source| source.name == label) => format!("{label} ({file})"),
            label => label.map_or(file, str::to_owned),
        };
        self.origins.push(Origin::new(&name, &document));
        self.stopped.extend((!document.complete).then(|| name.clone()));
        let is_alone = all_commands.len() == 1;
        let has_rivals = all_commands.iter().filter(|command| **command == document.command).count() > 1;
        of_its_kind(self).push(Source { name, is_alone, has_rivals, document });
    }

    /// Where no count is published, the results can only be compared with each other.
    pub fn refuse_different_counts(&self) -> Result<(), Error> {
        let counted =
            self.counts.iter().flat_map(|own| own.document.results.iter().map(|result| (&own.name, &result.entry)));
        let timed = self.times.iter().flat_map(|own| own.document.results.iter().map(|entry| (&own.name, entry)));
        let mut firsts = HashMap::new();
        for (name, entry) in counted.chain(timed).filter(|(_, entry)| entry.published == nqueens::Agreement::Unknown) {
            let Some(count) = &entry.solutions else { continue };
            let (first, first_name) = *firsts.entry((entry.n, &entry.constraints)).or_insert((count, name));
            if first != count {
                let board = describe_board(entry);
                return Err(Error::WrongCount(format!("for {board}, {first_name} has {first}, and {name} {count}")));
            }
        }
        Ok(())
    }

    pub fn page(&self) -> Page {
        let ratios = Ratios::new(&self.times);
        let (scaled, benched): (Vec<_>, Vec<_>) = self.times.iter().partition(|own| own.document.command == "scaling");
        let (by_core, whole): (Vec<_>, Vec<_>) =
            self.scores.iter().partition(|own| own.document.results[0].mode == Mode::PerCore);

        let mut sections = Vec::new();
        sections.extend(counts::section(&self.counts));
        sections.extend(checks::section(&self.checks));
        sections.extend(scores::sections(&whole));
        sections.extend(cores::section(&by_core));
        sections.extend(bench::section(&benched, &ratios));
        sections.extend(scaling::section(&scaled, &ratios));
        sections.extend(Contests::new(&self.times).section());
        let stops = self.stopped.iter().map(|name| format!("the run of {name} was stopped")).collect();
        Page { sections, origins: self.origins.clone(), notes: Vec::new(), stops }
    }

    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut lines = Vec::new();
        for source in &self.counts {
            lines.extend(source.document.results.iter().map(|own| Line::Count(source.compared(own, None, ()))));
        }
        for source in &self.checks {
            lines.extend(source.document.results.iter().map(|own| Line::Check(source.compared(own, None, ()))));
        }
        let scored = Vec::from_iter(&self.scores);
        for source in &self.scores {
            // In these lines `cpu` is the machine's name.
            let line = |own| {
                source.compared(
                    Box::new(Figure { cpu: None, ..Figure::clone(own) }),
                    Some(scores::ratio(&scored, own)),
                    (),
                )
            };
            lines.extend(source.document.results.iter().map(line).map(Line::Score));
        }
        let ratios = Ratios::new(&self.times);
        let contests = Contests::new(&self.times);
        let line = |(source, entry)| Source::compared(source, entry, Some(ratios.of(entry)), contests.standing(entry));
        lines.extend(times::side_by_side(&Vec::from_iter(&self.times)).into_iter().map(line).map(Line::Time));
        lines
    }
}
