//! Choosing the branching for a constrained board, and telling how long it would take, by estimating both trees.

use super::position::Position;
use crate::board::square::Square;
use crate::board::{Board, set_bits};

/// Random walks down each tree.
const WALKS: usize = 200;

/// How many nodes the vector kernel visits in the time of one with the scarcest line.
const VECTOR_ADVANTAGE: f64 = 120.0;

/// The nanoseconds that it takes for each.
const NODE_TIME: f64 = 2.0;

/// The walks that are enough to tell a small tree.
const FEW_WALKS: usize = 12;

/// Which line gets the next queen in the row search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Branching {
    /// The top open row, on vectors.
    Rows,
    /// The row or column with the fewest free squares.
    Fewest,
}

pub fn branching(board: &Board) -> Branching {
    let Some(root) = Position::of(board, false) else { return Branching::Rows };
    let by_fewest = nodes(root, scarcest, WALKS) * VECTOR_ADVANTAGE;
    if by_fewest < nodes(root, top_row, WALKS) { Branching::Fewest } else { Branching::Rows }
}

/// The time on one core, roughly in nanoseconds. `None` if it is under `least`, which is quick to tell.
pub fn expected_time(board: &Board, least: f64) -> Option<f64> {
    let root = Position::of(board, false)?;
    let time = |walks| {
        let by_rows = Some(NODE_TIME * nodes(root, top_row, walks)).filter(|&time| time >= least)?;
        Some(by_rows.min(NODE_TIME * VECTOR_ADVANTAGE * nodes(root, scarcest, walks))).filter(|&time| time >= least)
    };
    time(FEW_WALKS).and_then(|_| time(WALKS))
}

fn top_row(position: &Position) -> Vec<Square> {
    let mut rows = set_bits(position.open_rows);
    // Like the kernel, see a dead end three rows ahead.
    let row = rows.clone().next().filter(|_| rows.by_ref().take(3).all(|row| position.free[row] != 0));
    row.into_iter().flat_map(|row| set_bits(position.free[row]).map(move |column| Square { row, column })).collect()
}

fn scarcest(position: &Position) -> Vec<Square> {
    position.scarcest_line().collect()
}

/// Knuth's estimate. The seed is fixed, so that every shard of a count makes the same choice.
fn nodes(root: Position, branches: fn(&Position) -> Vec<Square>, walks: usize) -> f64 {
    let mut seed = 0x9e37_79b9_7f4a_7c15_u64;
    let mut nodes = 0.0;
    for _ in 0..walks {
        let mut position = root;
        let mut width = 1.0;
        loop {
            nodes += width;
            let squares = branches(&position);
            if squares.is_empty() {
                break;
            }
            // A generator of our own: a library's sequence may change with its version or platform.
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            width *= squares.len() as f64;
            position = position.with(squares[(seed >> 33) as usize % squares.len()]);
        }
    }
    nodes / walks as f64
}
