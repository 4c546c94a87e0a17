//! Rows and columns, which are both *lines*: their parity, sets of them, and the colours that take them.

use crate::board::{low_bits, set_bits};

/// Whether rows or columns are the even or the odd ones, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parity {
    Even = 0,
    Odd = 1,
}

impl Parity {
    pub fn other(self) -> Self {
        match self {
            Self::Even => Self::Odd,
            Self::Odd => Self::Even,
        }
    }

    /// How many lines of a board have this parity.
    pub fn lines(self, size: usize) -> usize {
        (size + 1 - self as usize) / 2
    }

    /// The board's number for line `index` of this parity.
    pub fn line(self, index: usize) -> usize {
        2 * index + self as usize
    }
}

/// Lines of one parity: bit i is the i-th of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineSet(pub u32);

impl LineSet {
    /// The positions of its lines among those of their parity, ascending.
    pub fn indices(self) -> impl Iterator<Item = usize> + Clone {
        set_bits(self.0)
    }

    /// Its mirror image, among `width` lines.
    pub fn reversed(self, width: usize) -> Self {
        Self((u64::from(self.0.reverse_bits()) >> (32 - width)) as u32)
    }

    /// Each line moved on by one, and the last made the first.
    pub fn rotated(self, width: usize) -> Self {
        Self(self.0 << 1 & low_bits(width) | self.0 << 1 >> width)
    }

    pub fn complement(self, width: usize) -> Self {
        Self(!self.0 & low_bits(width))
    }
}

/// A square is black if its row + column is even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Colour {
    Black,
    White,
}

impl Colour {
    pub fn other(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }

    /// The rows in which this colour has squares on columns of the given parity.
    pub fn rows_meeting(self, columns: Parity) -> Parity {
        match self {
            Self::Black => columns,
            Self::White => columns.other(),
        }
    }

    /// This colour's lines, given black's.
    pub fn lines(self, black: LineSet, width: usize) -> LineSet {
        match self {
            Self::Black => black,
            Self::White => black.complement(width),
        }
    }
}
