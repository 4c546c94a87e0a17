//! A finished count, as it is shown. `count`, `verify` and `merge` share it.

use std::collections::BTreeMap;

use cpu_time::ProcessTime;
use nqueens::{Agreement, Board, Outcome, RunTime, Setup, Source, Total};
use serde::Serialize;

use crate::measure::entry::Entry;
use crate::show::export;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::Omit;
use crate::show::table::Table;
use crate::show::{note, time};

#[derive(Default, Serialize)]
pub struct Counted {
    #[serde(flatten)]
    pub entry: Entry,
    #[serde(flatten)]
    pub classes: Option<ClassCounts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
    /// The count's, or the shard's. `None` for a textbook solver.
    pub tasks: Option<usize>,
    /// Empty unless the runs on its checkpoint had different settings.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub run_times: Vec<TimeWithSetting>,
}

#[derive(Serialize)]
pub struct TimeWithSetting {
    kernel: String,
    threads: usize,
    seconds: f64,
}

#[derive(Serialize)]
pub struct ClassCounts {
    classes: String,
    half_turn: String,
    quarter_turn: String,
}

impl Counted {
    /// `cpu` is the process's time from before the job was made. There is a count only if the outcome has a total.
    pub fn of_job(board: &Board, setup: &Setup, tasks: usize, outcome: &Outcome, cpu: ProcessTime) -> Self {
        let entry = Entry::new(board, setup, outcome.elapsed().as_secs_f64());
        let entry = Entry { cpu_seconds: Some(cpu.elapsed().as_secs_f64()), ..entry };
        let tasks = (!setup.method().is_textbook()).then_some(tasks);
        Self { tasks, ..Self::new(entry, outcome.total()) }.made_by(outcome.run_times())
    }

    /// Gives it the kernel and the threads that most of its time was spent with, which need not be this run's.
    pub fn made_by(mut self, runs: &[RunTime]) -> Self {
        if let Some(longest) = runs.first() {
            self.entry.kernel = longest.kernel().to_owned();
            self.entry.threads = longest.threads();
        }
        let with_setting = |run: &RunTime| TimeWithSetting {
            kernel: run.kernel().to_owned(),
            threads: run.threads(),
            seconds: run.elapsed().as_secs_f64(),
        };
        if runs.len() > 1 {
            self.run_times = runs.iter().map(with_setting).collect();
        }
        self
    }

    /// It says at once what differs from the published counts.
    pub fn new(entry: Entry, total: Option<&Total>) -> Self {
        let Some(total) = total else { return Self { entry, ..Self::default() } };
        if let Err(mismatch) = total.solutions() {
            note!("error: {mismatch}");
        }
        let classes = total.classes().map(|counts| ClassCounts {
            classes: counts.distinct().to_string(),
            half_turn: counts.half_turn().to_string(),
            quarter_turn: counts.quarter_turn().to_string(),
        });
        Self { entry: entry.solved(total), classes, ..Self::default() }
    }

    /// The total alone, if that says all. A script would take a wrong one for the answer, so that needs the table.
    pub fn bare(&self) -> Option<String> {
        let says_all = self.classes.is_none() && self.entry.published != Agreement::Mismatch;
        self.entry.solutions.as_ref().filter(|_| says_all).map(|total| format!("{total}\n"))
    }
}

/// The words of a summary for how a board's count stands against the published one.
pub fn verdict(board: &Board, total: &Total) -> String {
    match (total.published(), board.published_source()) {
        (Agreement::Match, Some(source)) => format!("matches {source}"),
        (Agreement::Mismatch, _) if total.is_disputed() => {
            format!("DIFFERS from {}; either may be wrong", Source::OneProgram)
        }
        (Agreement::Mismatch, Some(source)) => format!("DOES NOT MATCH {source}"),
        (Agreement::Mismatch, None) => "IS WRONG".to_owned(),
        _ => "no published count to compare with".to_owned(),
    }
}

/// The counts as a b-file, or their classes if those were asked for.
pub fn sequence(counted: &[Counted]) -> String {
    let mut terms = BTreeMap::new();
    for Counted { entry, classes, .. } in counted {
        let term = classes.as_ref().map(|counts| &counts.classes).or(entry.solutions.as_ref());
        terms.extend(term.map(|term| (entry.n, term)));
    }
    if terms.keys().zip(terms.keys().skip(1)).any(|(size, next)| size + 1 != *next) {
        note!("warning: these sizes have gaps, and OEIS takes only a b-file that has none");
    }
    export::bfile(terms)
}

pub fn table(counted: &[Counted]) -> Table {
    let columns = [
        Figures("N"),
        Figures("solutions"),
        Figures("classes"),
        Figures("half turn"),
        Figures("quarter turn"),
        Words("published"),
        Words("method"),
        Words("kernel"),
        Figures("threads"),
        Figures("time"),
    ];
    Table::new(
        columns,
        counted.iter().map(|Counted { entry, classes, run_times, .. }| {
            let [classes, half_turn, quarter_turn] = classes
                .as_ref()
                .map(|c| [&c.classes, &c.half_turn, &c.quarter_turn].map(String::clone))
                .unwrap_or_default();
            let solutions = entry.solutions.clone().unwrap_or_default();
            let published = entry.published.to_string();
            let method = entry.method.clone();
            let or_mixed = |setting: String, is_same: &dyn Fn(&TimeWithSetting) -> bool| {
                if run_times.iter().all(is_same) { setting } else { "mixed".to_owned() }
            };
            let kernel = or_mixed(entry.kernel.clone(), &|run| run.kernel == entry.kernel);
            let threads = or_mixed(entry.threads.to_string(), &|run| run.threads == entry.threads);
            [
                entry.n.to_string(),
                solutions,
                classes,
                half_turn,
                quarter_turn,
                published,
                method,
                kernel,
                threads,
                time(entry.seconds),
            ]
        }),
    )
    .squeezed_by(&[Omit("threads"), Omit("kernel"), Omit("method"), Omit("time")])
}
