//! The light colour's counts for a unit, by odd and even column set.
//!
//! A cell is 32 bits. The light colour has at most 16 queens up to N = 32, so a cell counts at most
//! 8! x 8! pairs, and weighted by 2 that is still below 2^32. Odd boards weight by up to 4, but they
//! have at most 15.

use super::level::{CellRange, Level};
use crate::simd::Vector;

/// CellRange that are added to at once. Rows are padded to a multiple of this.
pub const STRIP: usize = 16;

#[derive(Default)]
pub struct CellTable {
    counts: Vec<u32>,
    cells: CellRange,
    stride: usize,
}

impl CellTable {
    /// The entries of a table. A spare row takes the counts of column sets that the unit leaves out.
    pub fn len(cells: CellRange) -> usize {
        (cells.odd + 1) * cells.even.next_multiple_of(STRIP)
    }

    pub fn reset(&mut self, cells: CellRange) {
        (self.cells, self.stride) = (cells, cells.even.next_multiple_of(STRIP));
        self.counts.clear();
        self.counts.reserve_exact(Self::len(cells));
        self.counts.resize(Self::len(cells), 0);
    }

    pub fn cells(&self) -> CellRange {
        self.cells
    }

    #[inline(always)]
    pub fn row_start(&self, odd: u16) -> usize {
        usize::from(odd).min(self.cells.odd) * self.stride
    }

    /// The entries, and the distance between rows.
    #[inline(always)]
    pub fn entries(&self) -> (&[u32], usize) {
        (&self.counts, self.stride)
    }

    #[inline(always)]
    pub fn entries_mut(&mut self) -> &mut [u32] {
        &mut self.counts
    }

    /// Multiplies each cell by the number of cells that it stands for, and empties the spare row.
    /// Returns a bound on the cells.
    #[inline(always)]
    pub fn weigh<V: Vector>(&mut self, level: &Level) -> u32 {
        let (cells, stride) = (self.cells, self.stride);
        let (counted, spare) = self.counts.split_at_mut(cells.odd * stride);
        spare.fill(0);
        // Within the strip where doubling ends, the cells that are doubled.
        let (whole_strips, part) = (cells.doubled_even / STRIP, cells.doubled_even % STRIP);
        let part = V::load(&std::array::from_fn(|i| if i < part { u32::MAX } else { 0 }));
        let mut all = V::splat(0);
        for (odd, (row, &(_, mirrors))) in counted.chunks_exact_mut(stride).zip(&level.odd_columns).enumerate() {
            let (whole_strips, part) = if odd < cells.doubled_odd { (whole_strips, part) } else { (0, V::splat(0)) };
            for (i, strip) in row.as_chunks_mut::<STRIP>().0.iter_mut().enumerate() {
                let counts = V::load(strip);
                let counts = if i == whole_strips { counts.add(counts.and(part)) } else { counts };
                let counts = counts.shift_left(mirrors / 2 + u32::from(i < whole_strips));
                counts.store(strip);
                all = all.or(counts);
            }
        }
        all.bits().0.iter().fold(0, |all, lane| all | lane)
    }
}
