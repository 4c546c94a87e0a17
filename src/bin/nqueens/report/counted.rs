//! Finished counts in words, as a table and as a sequence. `count` and `merge` share these.

use std::collections::BTreeMap;

use nqueens::{Agreement, Board, Source, Total};

use crate::measure::counted::{Counted, TimeWithSetting};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::Omit;
use crate::show::table::Table;
use crate::show::{export, note, time};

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
