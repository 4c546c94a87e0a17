//! Checking the queens on a board.

use super::Board;
use super::square::Square;
use crate::limits::MAX_SIZE;

/// What is wrong with the queens on a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Two queens share a line.
    #[error("the queens on {0} and {1} attack each other")]
    Attack(Square, Square),
    /// A queen stands on a forbidden square.
    #[error("the queen on {0} stands on a blocked square")]
    Blocked(Square),
    /// A row, counted from 0, has no queen.
    #[error("row {} has no queen", .0 + 1)]
    EmptyRow(usize),
}

impl Board {
    /// Whether its queens are a whole solution. An empty row is reported only if nothing else is wrong.
    ///
    /// ```
    /// use nqueens::{Board, Fault, Square};
    ///
    /// let mut board = Board::new(4)?;
    /// for (row, column) in [(0, 1), (1, 3), (2, 0)] {
    ///     board.place(Square { row, column })?;
    /// }
    /// assert_eq!(board.check(), Err(Fault::EmptyRow(3)));
    /// board.place(Square { row: 3, column: 2 })?;
    /// assert_eq!(board.check(), Ok(()));
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn check(&self) -> Result<(), Fault> {
        // Line masks first: callers check millions of boards, nearly all of them right.
        let mut rows = 0u64;
        let mut columns = 0u64;
        let mut rising = 0u64;
        let mut falling = 0u64;
        for queen @ Square { row, column } in self.queens() {
            let lines = [1 << row, 1 << column, 1 << (row + column), 1 << (row + MAX_SIZE - column)];
            if rows & lines[0] | columns & lines[1] | rising & lines[2] | falling & lines[3] != 0 {
                let other =
                    self.queens().find(|other| other.leaves_free(row) >> column & 1 == 0).expect("an earlier queen");
                return Err(Fault::Attack(other, queen));
            }
            if self.blocked[row] >> column & 1 == 1 {
                return Err(Fault::Blocked(queen));
            }
            rows |= lines[0];
            columns |= lines[1];
            rising |= lines[2];
            falling |= lines[3];
        }
        self.queens.iter().position(|&row| row == 0).map_or(Ok(()), |row| Err(Fault::EmptyRow(row)))
    }
}
