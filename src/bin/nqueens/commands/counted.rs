//! A finished count, as it is shown. `count`, `verify` and `merge` share it.

use nqueens::{Agreement, Total};
use serde::Serialize;

use crate::measure::Entry;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Table;
use crate::show::{note, time};

#[derive(Serialize)]
pub struct Counted {
    #[serde(flatten)]
    pub entry: Entry,
    #[serde(flatten)]
    pub classes: Option<ClassCounts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
}

#[derive(Serialize)]
pub struct ClassCounts {
    classes: String,
    half_turn: String,
    quarter_turn: String,
}

impl Counted {
    /// It says at once what differs from the published counts.
    pub fn new(entry: Entry, total: &Total) -> Self {
        if let Err(mismatch) = total.solutions() {
            note!("error: {mismatch}");
        }
        let classes = total.classes().map(|counts| ClassCounts {
            classes: counts.distinct().to_string(),
            half_turn: counts.half_turn().to_string(),
            quarter_turn: counts.quarter_turn().to_string(),
        });
        Self { entry: entry.solved(total), classes, shard: None }
    }
}

/// The words of a summary for how a count stands against OEIS.
pub fn verdict(agreement: Agreement) -> &'static str {
    match agreement {
        Agreement::Match => "matches OEIS A000170",
        Agreement::Mismatch => "DOES NOT MATCH OEIS",
        _ => "no published count to compare with",
    }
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
        counted.iter().map(|Counted { entry, classes, .. }| {
            let [classes, half_turn, quarter_turn] = classes
                .as_ref()
                .map(|c| [&c.classes, &c.half_turn, &c.quarter_turn].map(String::clone))
                .unwrap_or_default();
            let (solutions, published) = (entry.solutions.clone().unwrap_or_default(), entry.published.to_string());
            let (method, kernel, threads) = (entry.method.clone(), entry.kernel.clone(), entry.threads.to_string());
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
}
