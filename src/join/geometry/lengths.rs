//! How long lists are expected to be, before they are built.
//!
//! Shards are dealt by these figures, so they may not change. They use only arithmetic that IEEE 754 fixes exactly,
//! so that every machine gets the same.

use super::families::{Families, Rank};
use super::lines::{Colour, LineSet, Parity};

/// The expected lengths of one colour's lists on columns of one parity.
pub struct Lengths {
    /// The length for each set of rows.
    pub by_rows: Vec<f64>,
    /// For each limit, the share of a list that falls in the first so many column sets.
    pub share_within: Vec<f64>,
    /// The row set with the longest list.
    pub roomiest: Rank,
}

impl Lengths {
    pub fn new(families: &Families, colour: Colour, columns: Parity) -> Self {
        let lengths = |rows: Parity, columns: Parity| -> Vec<f64> {
            let rows = families.of(rows);
            let length = |&set| expected_length(colour.lines(set, rows.width), families.of(columns).width);
            rows.sets.iter().map(length).collect()
        };
        let rows = colour.rows_meeting(columns);
        let by_rows = lengths(rows, columns);
        let roomiest = (0..).zip(&by_rows).max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(rows, _)| rows);

        // By transposing: a column set is as roomy as the same lines would be as rows.
        let by_columns = lengths(columns, rows);
        let all: f64 = by_columns.iter().sum();
        let mut share_within = vec![0.0];
        for index in 0..families.column_sets(columns) {
            let rank = if columns == Parity::Even { index } else { families.odd_columns[index].rank.into() };
            share_within.push(share_within[index] + by_columns[rank] / all);
        }
        Self { by_rows, share_within, roomiest }
    }
}

/// Roughly how many placements a lattice has in these rows: the ways to choose distinct columns, times the chance
/// for each pair of rows that its queens share no diagonal. From N = 19 it is at most 2% low, and it is high for
/// crowded lattices, so with a margin it also bounds the memory.
fn expected_length(rows: LineSet, width: usize) -> f64 {
    let mut ways = 1.0;
    for (placed, row) in rows.indices().enumerate() {
        ways *= (width - placed) as f64;
        for earlier in rows.indices().take(placed) {
            let clashing_pairs = 2 * width.saturating_sub(row - earlier);
            ways *= 1.0 - clashing_pairs as f64 / (width * (width - 1)) as f64;
        }
    }
    ways.max(1.0)
}
