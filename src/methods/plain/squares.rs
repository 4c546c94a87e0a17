//! The squares that queens may take, and which turns and reflections leave those as they are.

use crate::board::Board;
use crate::run::task::Pass;

pub struct Squares {
    /// For each row, a bit for each column.
    pub allowed: Vec<u64>,
    pub half_turn: bool,
    pub quarter_turn: bool,
    pub left_right: bool,
    pub top_bottom: bool,
    /// The reflection in either long diagonal.
    pub diagonal: bool,
}

impl Squares {
    /// The second pass has the board transposed.
    pub fn new(board: &Board, pass: Pass) -> Self {
        let transposed = |rows: &[u64]| -> Vec<u64> {
            let column = |column| (0..rows.len()).map(|row| (rows[row] >> column & 1) << row).sum();
            (0..rows.len()).map(column).collect()
        };
        let upside_down = |rows: &[u64]| -> Vec<u64> { rows.iter().rev().copied().collect() };
        let turned = |rows: &[u64]| transposed(&upside_down(rows));

        let upright: Vec<u64> = board.allowed().into_iter().map(u64::from).collect();
        let allowed = if pass == Pass::First { upright } else { transposed(&upright) };
        let half_turned = turned(&turned(&allowed));
        Self {
            half_turn: half_turned == allowed,
            quarter_turn: turned(&allowed) == allowed,
            left_right: upside_down(&half_turned) == allowed,
            top_bottom: upside_down(&allowed) == allowed,
            diagonal: transposed(&allowed) == allowed || transposed(&half_turned) == allowed,
            allowed,
        }
    }
}
