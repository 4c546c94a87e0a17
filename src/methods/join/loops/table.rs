//! A colour's counts for one band.

use super::band::{Band, STRIP};
use super::buffer::at_least;
use super::cell::Cell;
use crate::simd::{Bits, Routine, Vector};

/// Its rows are in order of strip, then of unit, then of odd column set.
pub struct CellTable<'a, C> {
    pub band: &'a Band,
    pub cells: &'a mut [[C; STRIP]],
}

impl<'a, C: Cell> CellTable<'a, C> {
    /// A table in a worker's storage. Its cells may hold anything.
    pub fn within(storage: &'a mut Vec<Bits>, band: &'a Band) -> Self {
        Self { band, cells: bytemuck::cast_slice_mut(at_least(storage, band.len() * C::VECTORS)) }
    }

    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(self.cells);
    }

    /// The rows of each strip.
    pub fn strips(&mut self) -> impl Iterator<Item = &mut [[C; STRIP]]> {
        self.cells.chunks_exact_mut(self.band.units * self.band.rows)
    }
}

/// Adds the second table's cells to the first's.
pub struct Add<'a, C>(pub &'a mut [[C; STRIP]], pub &'a [[C; STRIP]]);

impl<C: Cell> Routine for Add<'_, C> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        for (sums, cells) in bytemuck::cast_slice_mut(self.0).iter_mut().zip(bytemuck::cast_slice(self.1)) {
            C::plus_each(V::load(sums), V::load(cells)).store(sums);
        }
    }
}
