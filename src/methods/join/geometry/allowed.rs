//! The squares that queens may take on a board with constraints, and the symmetries that those still have.
//!
//! Checkpoints depend on everything in this file.

use super::lines::{Colour, LineSet, Parity};
use crate::board::{Board, set_bits};
use crate::run::task::Pass;

/// The turns and reflections that leave a board as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Symmetries {
    pub half_turn: bool,
    pub quarter_turn: bool,
    pub left_right: bool,
    pub top_bottom: bool,
    /// The reflection in either long diagonal.
    pub diagonal: bool,
}

impl Symmetries {
    pub const ALL: Self =
        Self { half_turn: true, quarter_turn: true, left_right: true, top_bottom: true, diagonal: true };

    fn of(rows: &[u32]) -> Self {
        let far = |line: usize| rows.len() - 1 - line;
        let keeps = |image: &dyn Fn(usize, usize) -> [usize; 2]| {
            let squares = (0..rows.len()).flat_map(|row| set_bits(rows[row]).map(move |column| (row, column)));
            squares.map(|(row, column)| image(row, column)).all(|[row, column]| rows[row] >> column & 1 == 1)
        };
        Self {
            half_turn: keeps(&|row, column| [far(row), far(column)]),
            quarter_turn: keeps(&|row, column| [column, far(row)]),
            left_right: keeps(&|row, column| [row, far(column)]),
            top_bottom: keeps(&|row, column| [far(row), column]),
            diagonal: keeps(&|row, column| [column, row]) || keeps(&|row, column| [far(column), far(row)]),
        }
    }

    /// Whether one of them would swap the colours of an even board.
    pub fn swaps_colours(self) -> bool {
        self.quarter_turn || self.left_right || self.top_bottom
    }
}

/// A board with constraints, as one pass sees it.
#[derive(Clone)]
pub struct Allowed {
    pub board: Board,
    /// For each row, the columns that its queen may take.
    rows: Vec<u32>,
    /// The same, transposed.
    columns: Vec<u32>,
    pub symmetries: Symmetries,
}

impl Allowed {
    /// The second pass counts the transposed board, which has the same solutions in each level but other lists.
    pub fn new(board: &Board, pass: Pass) -> Self {
        let upright = board.allowed();
        let column = |column: usize| (0..upright.len()).map(|row| (upright[row] >> column & 1) << row).sum();
        let transposed: Vec<u32> = (0..upright.len()).map(column).collect();
        let (rows, columns) = if pass == Pass::First { (upright, transposed) } else { (transposed, upright) };
        Self { board: board.clone(), symmetries: Symmetries::of(&rows), rows, columns }
    }

    /// The squares of a row on columns of one parity.
    pub fn in_row(&self, row: usize, columns: Parity) -> LineSet {
        let own = set_bits(self.rows[row]).filter(|column| column % 2 == columns as usize);
        LineSet(own.map(|column| 1 << (column / 2)).sum())
    }

    /// What black's set of rows of one parity must be like.
    pub fn row_rule(&self, parity: Parity) -> LineRule {
        LineRule::new(&self.rows, parity)
    }

    /// The same for its columns.
    pub fn column_rule(&self, parity: Parity) -> LineRule {
        LineRule::new(&self.columns, parity)
    }

    /// Whether black has rows and columns to take in level `k`. It is quick to tell, before the level is made.
    pub fn has_open_lines(&self, k: usize) -> bool {
        let size = self.rows.len();
        [(Parity::Even, k), (Parity::Odd, k - size % 2)].into_iter().all(|(parity, len)| {
            [self.row_rule(parity), self.column_rule(parity)]
                .iter()
                .all(|rule| rule.admits_any(len, parity.lines(size)))
        })
    }
}

/// A colour can take only lines in which it has a square.
#[derive(Clone, Copy, Default)]
pub struct LineRule {
    /// For each colour, the lines in which it has none.
    closed: [u32; 2],
}

impl LineRule {
    fn new(lines: &[u32], parity: Parity) -> Self {
        const EVEN_BITS: u32 = 0x5555_5555;
        let closed = [Colour::Black, Colour::White].map(|colour| {
            let squares = EVEN_BITS << colour.rows_meeting(parity) as u32;
            let indices = (0..parity.lines(lines.len())).filter(|&index| lines[parity.line(index)] & squares == 0);
            indices.map(|index| 1 << index).sum()
        });
        Self { closed }
    }

    /// Whether it admits any set of `len` among `width` lines.
    fn admits_any(self, len: usize, width: usize) -> bool {
        let [to_black, to_white] = self.closed;
        let [least, most] = [to_white.count_ones() as usize, width - to_black.count_ones() as usize];
        to_black & to_white == 0 && (least..=most).contains(&len)
    }

    /// Whether black may take these lines, and leave white the others.
    pub fn admits(self, black: LineSet) -> bool {
        let [to_black, to_white] = self.closed;
        black.0 & to_black == 0 && !black.0 & to_white == 0
    }
}
