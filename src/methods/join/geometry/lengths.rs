//! How long lists are expected to be, before they are built.
//!
//! Shards are dealt by the expected lengths, so they may not change. They use only arithmetic that IEEE 754 fixes exactly,
//! so that every machine gets the same.

use super::allowed::Allowed;
use super::families::{Families, Rank};
use super::lines::{Colour, LineSet, Parity};
use crate::board::most_placements;

/// The expected lengths of one colour's lists on columns of one parity.
pub struct Lengths {
    /// The length for each set of rows.
    pub by_rows: Vec<f64>,
    /// A bound on each of those, for the memory. Constraints make the expected length too unsure for that.
    pub bounds: Vec<f64>,
    /// The greatest that a bound would be without constraints.
    pub bound_on_empty_board: f64,
    /// For each limit, the share of a list that falls in the column sets below it.
    pub share_within: Vec<f64>,
    /// The row set with the greatest bound.
    pub roomiest: Rank,
    /// The placements for each column set in the longest list.
    pub most_per_column_set: f64,
}

impl Lengths {
    pub fn new(families: &Families, allowed: Option<&Allowed>, colour: Colour, columns: Parity) -> Self {
        let lengths = |rows: Parity, columns: Parity| -> Vec<f64> {
            let rows = families.of(rows);
            let length = |&set| expected_length(colour.lines(set, rows.width), families.of(columns).width);
            rows.sets.iter().map(length).collect()
        };
        let rows = colour.rows_meeting(columns);
        let on_empty_board = lengths(rows, columns);
        let family = families.of(rows);
        let queens = colour.lines(family.set(0), family.width).0.count_ones();
        let width = families.of(columns).width;
        let mut bounds: Vec<f64> = on_empty_board.iter().map(|&length| with_margin(length, queens, width)).collect();
        let bound_on_empty_board = bounds.iter().copied().fold(0.0, f64::max);
        if let Some(allowed) = allowed {
            let rule = allowed.row_rule(rows);
            let squares: Vec<u32> =
                (0..family.width).map(|index| allowed.in_row(rows.line(index), columns).0).collect();
            for (bound, &set) in bounds.iter_mut().zip(&family.sets) {
                let own_rows = || colour.lines(set, family.width).indices().map(|index| squares[index]).collect();
                // No list is built for rows that are closed.
                *bound = if rule.admits(set) { bound.min(most_placements(own_rows()) as f64 + 1.0) } else { 0.0 };
            }
        }
        let roomiest = (0..).zip(&bounds).max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(rows, _)| rows);

        let constrained = |allowed: &Allowed| {
            let squares: Vec<u32> =
                (0..family.width).map(|index| allowed.in_row(rows.line(index), columns).0.count_ones()).collect();
            let length = |&set| length_among(colour.lines(set, family.width), &squares, width);
            family.sets.iter().map(length).collect()
        };
        let by_rows: Vec<f64> = allowed.map_or_else(|| on_empty_board.clone(), constrained);
        let most_per_column_set =
            by_rows.iter().copied().fold(0.0, f64::max) / families.open_columns(columns).count() as f64;

        // By transposing: a column set is as roomy as the same lines would be as rows.
        let mut by_columns = lengths(columns, rows);
        for (_, length) in (0..).zip(&mut by_columns).filter(|&(rank, _)| !families.is_open(columns, rank)) {
            *length = 0.0;
        }
        let all: f64 = by_columns.iter().sum();
        let mut share_within = vec![0.0];
        for index in 0..families.column_sets(columns) {
            let rank = if columns == Parity::Even { index } else { families.odd_columns[index].rank.into() };
            share_within.push(share_within[index] + by_columns[rank] / all);
        }
        Self { by_rows, bounds, bound_on_empty_board, share_within, roomiest, most_per_column_set }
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

/// A bound on the placements of a lattice on an empty board, given their expected number.
fn with_margin(expected: f64, queens: u32, width: usize) -> f64 {
    /// The estimate is at most 2% low.
    const MARGIN: f64 = 1.05;
    /// It is less sure for short lists.
    const FOR_SHORT_LISTS: f64 = 64.0;
    // In samples from N = 22 to 28, long and crowded lattices stayed a tenth or more below this line.
    let crowded = 1.8 - 1.4 * f64::from(queens) / width as f64;
    let factor = if queens >= 8 { crowded.min(MARGIN) } else { MARGIN };
    factor * expected + FOR_SHORT_LISTS
}

/// The expected length, if `squares` has the number that are open in each row. A row with one is taken to hold a fixed queen,
/// whose attacks are already among the constraints.
fn length_among(rows: LineSet, squares: &[u32], width: usize) -> f64 {
    let open = LineSet(rows.indices().filter(|&row| squares[row] != 1).map(|row| 1 << row).sum());
    let share: f64 = open.indices().map(|row| f64::from(squares[row]) / width as f64).product();
    (share * expected_length(open, width)).max(1.0)
}
