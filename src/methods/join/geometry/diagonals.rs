//! Sets of diagonals, numbered by their length.

use bytemuck::{Pod, Zeroable};

/// Trees branch on this many of the longest diagonals. They leave a query's low byte free.
pub const CENTRAL: u32 = 24;

/// Diagonals of one colour. The longer a diagonal, the higher its bit, so a shift picks the ones
/// that most often settle whether two placements clash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Diagonals(pub u64);

impl Diagonals {
    pub const ALL: Self = Self(u64::MAX);

    /// The diagonals through a square, which may be just left of the board. One that misses the board is left out.
    pub fn through(size: usize, row: usize, column: isize) -> Self {
        Self(Self::bits_through(size, row as isize, column).into_iter().flatten().map(|bit| 1 << bit).sum())
    }

    /// The bits of the rising and the falling diagonal through a square, which may be off the board.
    /// One that misses the board has none.
    #[inline]
    pub fn bits_through(size: usize, row: isize, column: isize) -> [Option<u8>; 2] {
        // One colour's offsets from the centre go in steps of two, so this numbers them 0, 1, 2...
        let outward = |a: isize, b: isize| a.abs_diff(b) - usize::from(a < b);
        let bit = |longest: usize, rank: usize| (rank < size).then(|| (longest - 2 * rank) as u8);
        [bit(63, outward(row + column, size as isize - 1)), bit(62, outward(row, column))]
    }

    /// The `count` longest, as the low bits of a number. `count` is at most 32.
    pub fn central(self, count: u32) -> u32 {
        (self.0 >> 32 >> (32 - count)) as u32
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// The central diagonals among these, as a query or a tree holds them.
#[inline(always)]
pub fn central(diagonals: Diagonals) -> u32 {
    diagonals.central(CENTRAL) << (32 - CENTRAL)
}
