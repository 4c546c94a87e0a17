//! A board part-way through a search, as the free squares of each row.

use crate::board::square::Square;
use crate::board::{Board, low_bits, set_bits};
use crate::limits::MAX_SIZE;

#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The rows without a queen.
    pub open_rows: u32,
    /// For each open row, the columns that its queen may take.
    pub free: [u32; MAX_SIZE],
}

impl Position {
    pub fn empty(size: usize) -> Self {
        Self { open_rows: low_bits(size), free: [low_bits(size); MAX_SIZE] }
    }

    /// The board, or its transpose, with the fixed queens placed. `None` if they cannot be.
    pub fn of(board: &Board, transposed: bool) -> Option<Self> {
        let turn = |square: Square| if transposed { Square { row: square.column, column: square.row } } else { square };
        let mut position = Self::empty(board.size());
        for square in board.blocked().map(turn) {
            position.free[square.row] &= !(1 << square.column);
        }
        board.queens().map(turn).try_fold(position, Self::try_with)
    }

    /// `None` unless the square is free.
    pub fn try_with(self, queen: Square) -> Option<Self> {
        (self.open_rows >> queen.row & self.free[queen.row] >> queen.column & 1 == 1).then(|| self.with(queen))
    }

    /// The position with a queen on a free square.
    pub fn with(mut self, queen: Square) -> Self {
        self.open_rows &= !(1 << queen.row);
        for row in set_bits(self.open_rows) {
            self.free[row] &= queen.leaves_free(row);
        }
        self
    }
}
