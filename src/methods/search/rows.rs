//! The open rows of a position, top to bottom, and the three-mask state that walks down them.

use super::position::Position;
use crate::board::set_bits;
use crate::limits::MAX_SIZE;

/// An open row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub allowed: u32,
    /// The distance to the next open row: diagonals shift by this much. 0 for the last.
    pub step: u32,
}

/// The rows that still need a queen. Those that have one are left out, and cost nothing.
pub struct Rows {
    rows: [Row; MAX_SIZE],
    len: usize,
}

impl Rows {
    pub fn new(position: &Position) -> Self {
        let mut rows = [Row::default(); MAX_SIZE];
        for (slot, row) in rows.iter_mut().zip(set_bits(position.open_rows)) {
            let below = position.open_rows >> row >> 1;
            *slot = Row { allowed: position.free[row], step: if below == 0 { 0 } else { below.trailing_zeros() + 1 } };
        }
        Self { rows, len: position.open_rows.count_ones() as usize }
    }
}

impl std::ops::Deref for Rows {
    type Target = [Row];

    fn deref(&self) -> &[Row] {
        &self.rows[..self.len]
    }
}

/// The columns of the current row that queens above attack: straight down, and along diagonals.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    pub columns: u32,
    pub rightward: u32,
    pub leftward: u32,
}

impl State {
    #[inline(always)]
    pub fn free(self, row: Row) -> u32 {
        row.allowed & !(self.columns | self.rightward | self.leftward)
    }

    /// The state in the next row, given this row's queen as a mask, which may be empty.
    #[inline(always)]
    pub fn after(self, queen: u32, row: Row) -> Self {
        Self {
            columns: self.columns | queen,
            rightward: (self.rightward | queen) << row.step,
            leftward: (self.leftward | queen) >> row.step,
        }
    }

    /// Visits the state after each way to fill these rows, in lexicographic order.
    pub fn descend(self, rows: &[Row], visit: &mut impl FnMut(Self)) {
        match rows {
            [] => visit(self),
            [row, below @ ..] => self.children(*row).for_each(|child| child.descend(below, visit)),
        }
    }

    /// The states in the next row, from left to right.
    pub fn children(self, row: Row) -> impl Iterator<Item = Self> {
        set_bits(self.free(row)).map(move |column| self.after(1 << column, row))
    }
}
