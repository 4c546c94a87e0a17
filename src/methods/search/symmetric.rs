//! Solutions that a half or a quarter turn leaves as they are, and the number of symmetry classes.
//!
//! No solution past N = 1 is its own reflection. So by Burnside's lemma the classes number
//! (total + half + 2 x quarter) / 8. Symmetric solutions are rare and each queen places its images,
//! so their search is tiny beside the total's.

use super::position::Position;
use crate::board::square::Square;
use crate::board::{low_bits, set_bits};
use crate::error::Error;
use crate::run::control::{Halt, Stopped};
use crate::run::pool::Pool;

/// Solutions by symmetry. See [`Counter::classes`](crate::Counter::classes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Classes {
    pub(crate) classes: u128,
    pub(crate) half_turn: u128,
    pub(crate) quarter_turn: u128,
}

impl Classes {
    /// The solutions that are distinct under rotation and reflection.
    pub fn distinct(&self) -> u128 {
        self.classes
    }

    /// The solutions that a half turn leaves as they are. These include the next.
    pub fn half_turn(&self) -> u128 {
        self.half_turn
    }

    /// The solutions that a quarter turn leaves as they are.
    pub fn quarter_turn(&self) -> u128 {
        self.quarter_turn
    }

    /// The classes of an empty board that has `total` solutions.
    pub(crate) fn count(size: usize, total: u128, pool: &Pool) -> Result<Self, Error> {
        if size <= 1 {
            // The one solution has every symmetry.
            return Ok(Self { classes: total, half_turn: total, quarter_turn: total });
        }
        let half_turn = half_turn(size, pool)?;
        let quarter_turn = quarter_turn(size, pool.halt())?;
        let fixed = total + half_turn + 2 * quarter_turn;
        if !fixed.is_multiple_of(8) {
            let counts =
                format!("{total} solutions, {half_turn} with a half turn and {quarter_turn} with a quarter turn");
            return Err(Error::WrongCount(format!("N = {size}: {counts} do not divide into classes")));
        }
        Ok(Self { classes: fixed / 8, half_turn, quarter_turn })
    }
}

/// The lines taken by queens in the top half and by their images.
#[derive(Clone, Copy)]
struct HalfBoard {
    size: u32,
    /// Rows left to fill, going up from the middle. This is the current row + 1.
    rows: u32,
    columns: u32,
    /// The diagonals that are taken: by row + column, and by column - row + size - 1.
    rising: u64,
    falling: u64,
}

impl HalfBoard {
    #[inline(always)]
    fn free(self) -> u32 {
        let row = self.rows - 1;
        !(self.columns | (self.rising >> row | self.falling >> (self.size - 1 - row)) as u32)
    }

    #[inline(always)]
    fn with(self, column: u32) -> Self {
        let row = self.rows - 1;
        let last = self.size - 1;
        let with_image = |line: u32| 1 << line | 1 << (2 * last - line);
        Self {
            rows: row,
            columns: self.columns | 1 << column | 1 << (last - column),
            rising: self.rising | with_image(row + column),
            falling: self.falling | with_image(column + last - row),
            ..self
        }
    }

    fn children(self) -> impl Iterator<Item = Self> {
        set_bits(self.free()).map(move |column| self.with(column as u32))
    }

    /// Below 2^64: there are at most 32 x 30 x ... x 2 ways.
    fn completions(self, halt: &Halt) -> Result<u64, Stopped> {
        match self.rows {
            0 => Ok(1),
            1 => Ok(self.free().count_ones().into()),
            2 => Ok(self.children().map(|child| u64::from(child.free().count_ones())).sum()),
            _ => {
                halt.check()?;
                self.children().map(|child| child.completions(halt)).sum()
            }
        }
    }
}

fn half_turn(size: usize, pool: &Pool) -> Result<u128, Error> {
    // A queen on a long diagonal or the middle column would attack its image. On odd boards the
    // centre queen takes exactly those lines.
    let long_diagonal = 1 << (size - 1);
    let columns = !low_bits(size) | (size as u32 % 2) << (size / 2);
    let empty =
        HalfBoard { size: size as u32, rows: size as u32 / 2, columns, rising: long_diagonal, falling: long_diagonal };
    // Mirroring pairs the solutions, so the first queen keeps to the left half.
    let first = set_bits(empty.free() & low_bits(size / 2)).map(|column| empty.with(column as u32));
    let mut subtrees: Vec<HalfBoard> = first.collect();
    for _ in 0..(size / 2).saturating_sub(6).min(3) {
        subtrees = subtrees.into_iter().flat_map(HalfBoard::children).collect();
    }
    let counts = pool.map(subtrees.len(), pool.threads(), |i| Ok(u128::from(subtrees[i].completions(pool.halt())?)))?;
    Ok(2 * counts.iter().sum::<u128>())
}

fn quarter_turn(size: usize, halt: &Halt) -> Result<u128, Stopped> {
    fn completions(position: Position, last: usize, halt: &Halt) -> Result<u128, Stopped> {
        halt.check()?;
        let Some(row) = set_bits(position.open_rows).next() else { return Ok(1) };
        let placed = set_bits(position.free[row]).filter_map(|column| {
            let images = [(row, column), (column, last - row), (last - row, last - column), (last - column, row)];
            images.into_iter().try_fold(position, |position, (row, column)| position.try_with(Square { row, column }))
        });
        placed.map(|position| completions(position, last, halt)).sum()
    }
    // Queens come in fours, but for one in the centre.
    match size % 4 {
        0 => completions(Position::empty(size), size - 1, halt),
        1 => completions(Position::empty(size).with(Square { row: size / 2, column: size / 2 }), size - 1, halt),
        _ => Ok(0),
    }
}
