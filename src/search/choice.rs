//! Choosing the branching for a constrained board, by estimating the size of both trees.

use super::Branching;
use super::position::Position;
use crate::board::{Board, Square, set_bits};

/// Random walks down each tree.
const WALKS: usize = 200;

/// How many nodes the vector kernel visits in the time of one with the scarcest line.
const VECTOR_ADVANTAGE: f64 = 120.0;

pub fn branching(board: &Board) -> Branching {
    let Some(root) = Position::of(board, false) else { return Branching::Rows };
    let top_row = |position: &Position| {
        let mut rows = set_bits(position.open_rows);
        // Like the kernel, see a dead end three rows ahead.
        let row = rows.clone().next().filter(|_| rows.by_ref().take(3).all(|row| position.free[row] != 0));
        row.into_iter().flat_map(|row| set_bits(position.free[row]).map(move |column| Square { row, column })).collect()
    };
    let scarcest = |position: &Position| position.scarcest_line().collect();
    if nodes(root, scarcest) * VECTOR_ADVANTAGE < nodes(root, top_row) { Branching::Fewest } else { Branching::Rows }
}

/// Knuth's estimate. The seed is fixed, so that every shard of a count makes the same choice.
fn nodes(root: Position, branches: impl Fn(&Position) -> Vec<Square>) -> f64 {
    let mut seed = 0x9e37_79b9_7f4a_7c15_u64;
    let mut nodes = 0.0;
    for _ in 0..WALKS {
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
    nodes / WALKS as f64
}
