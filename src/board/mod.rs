//! The puzzle itself: squares, constraints, solutions, their notations and the published counts.

pub mod check;
pub mod published;
pub mod solution;
pub mod square;

use square::Square;

use crate::error::Error;
use crate::limits::MAX_SIZE;

/// The mask with a bit for each of `count` columns.
pub fn low_bits(count: usize) -> u32 {
    ((1u64 << count) - 1) as u32
}

/// The positions of the set bits, lowest first.
pub fn set_bits(mut mask: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// A bound on the ways to give each row one of its columns, with no column taken twice.
pub fn most_placements(mut rows: Vec<u32>) -> u128 {
    let columns = rows.iter().fold(0, |all, row| all | row).count_ones();
    // Any order gives a bound, and this one the lowest.
    rows.sort_unstable_by_key(|row| row.count_ones());
    (0..).zip(rows).map(|(taken, row)| u128::from(row.count_ones().min(columns.saturating_sub(taken)))).product()
}

/// An N x N board, with any queens that are already placed and squares that none may take.
///
/// ```
/// use nqueens::{Board, Counter, Square};
///
/// let mut board = Board::new(8)?;
/// board.place(Square::parse("b4", 8)?)?;
/// board.place(Square::parse("d5", 8)?)?;
/// assert_eq!(Counter::new().count_board(&board)?, 2);
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    /// A mask for each row; bit 0 is the left column.
    queens: Vec<u32>,
    blocked: Vec<u32>,
}

impl Board {
    /// The most rows that a board may have.
    pub const MAX_SIZE: usize = MAX_SIZE;

    /// An empty board of `size` rows and columns, from 0 to 32.
    pub fn new(size: usize) -> Result<Self, Error> {
        if size > MAX_SIZE {
            return Err(Error::BoardTooLarge(size));
        }
        Ok(Self { queens: vec![0; size], blocked: vec![0; size] })
    }

    /// The number of rows, and of columns.
    pub fn size(&self) -> usize {
        self.queens.len()
    }

    /// Fixes a queen on the square.
    pub fn place(&mut self, square: Square) -> Result<(), Error> {
        let bit = self.bit(square)?;
        self.queens[square.row] |= bit;
        Ok(())
    }

    /// Forbids the square.
    pub fn block(&mut self, square: Square) -> Result<(), Error> {
        let bit = self.bit(square)?;
        self.blocked[square.row] |= bit;
        Ok(())
    }

    fn bit(&self, square: Square) -> Result<u32, Error> {
        if square.row.max(square.column) >= self.size() {
            return Err(Error::OffBoard { square: square.to_string(), size: self.size() });
        }
        Ok(1 << square.column)
    }

    /// Whether it has any fixed queen or blocked square.
    pub fn is_constrained(&self) -> bool {
        self.queens.iter().chain(&self.blocked).any(|&row| row != 0)
    }

    /// Whether its count is published, and so will be compared with that.
    pub fn has_published_count(&self) -> bool {
        self.published_source().is_some()
    }

    /// The count that others have published for it, to show beside a result. Nothing is counted.
    pub fn published_count(&self) -> Option<u128> {
        self.published().map(|(count, _)| count)
    }

    /// Who published its count.
    pub fn published_source(&self) -> Option<published::Source> {
        self.published().map(|(_, source)| source)
    }

    fn published(&self) -> Option<(u128, published::Source)> {
        published::total(self.size()).filter(|_| !self.is_constrained())
    }

    /// How a number of solutions stands against the published one. One that no such board could have is a mismatch too.
    pub fn compare(&self, solutions: u128) -> published::Agreement {
        match self.published_count() {
            Some(count) if count == solutions => published::Agreement::Match,
            None if solutions <= self.most_solutions() => published::Agreement::Unknown,
            _ => published::Agreement::Mismatch,
        }
    }

    /// The same for the counts that [`Classes`](crate::Classes) has, in the order of its methods.
    pub fn compare_classes(&self, distinct: u128, half_turn: u128, quarter_turn: u128) -> published::Agreement {
        if self.is_constrained() {
            published::Agreement::Unknown
        } else if published::classes_mismatch(self.size(), [distinct, half_turn, quarter_turn], "it").is_some() {
            published::Agreement::Mismatch
        } else if published::CLASSES.get(self.size()).is_none() {
            published::Agreement::Unknown
        } else {
            published::Agreement::Match
        }
    }

    /// Whether a number of solutions differs from a count that has been made only once, and nothing shows which of them
    /// is wrong.
    pub fn disputes(&self, solutions: u128) -> bool {
        self.published_source() == Some(published::Source::OneProgram)
            && self.compare(solutions) == published::Agreement::Mismatch
            && solutions <= self.most_solutions()
            && published::is_divisible(self.size(), solutions) == Some(true)
    }

    /// A bound on its solutions that needs no search: each row's queen has only the columns that are left. It is at
    /// most 32!, which is below 2^118.
    pub(crate) fn most_solutions(&self) -> u128 {
        most_placements(self.allowed())
    }

    /// The fixed queens, row by row.
    pub fn queens(&self) -> impl Iterator<Item = Square> + Clone {
        squares(&self.queens)
    }

    /// The forbidden squares, row by row.
    pub fn blocked(&self) -> impl Iterator<Item = Square> {
        squares(&self.blocked)
    }

    /// For each row, the columns that its queen may take. Every solver starts from these.
    pub(crate) fn allowed(&self) -> Vec<u32> {
        let mut rows: Vec<u32> = self.blocked.iter().map(|blocked| low_bits(self.size()) & !blocked).collect();
        for queen in self.queens() {
            for (row, allowed) in rows.iter_mut().enumerate() {
                *allowed &= queen.leaves_free(row);
            }
        }
        rows
    }
}

fn squares(rows: &[u32]) -> impl Iterator<Item = Square> + Clone {
    rows.iter().enumerate().flat_map(|(row, &mask)| set_bits(mask).map(move |column| Square { row, column }))
}
