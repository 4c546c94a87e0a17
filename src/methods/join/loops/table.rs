//! A colour's counts for one band.

use std::ops::BitOr;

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

    /// The rows of one strip.
    pub fn strip_len(&self) -> usize {
        self.band.units * self.band.rows
    }

    /// The rows of each strip.
    pub fn strips(&mut self) -> impl Iterator<Item = &mut [[C; STRIP]]> {
        let len = self.strip_len();
        self.cells.chunks_exact_mut(len)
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

/// Sets each cell of the first table to a function of the second's. The result has every bit that some new cell has.
pub struct Convert<'a, From, To, F>(pub &'a mut [[To; STRIP]], pub &'a [[From; STRIP]], pub F);

impl<From: Cell, To: Cell + BitOr<Output = To>, F: Fn(From) -> To> Routine for Convert<'_, From, To, F> {
    type Output = To;

    #[inline(always)]
    fn run<V: Vector>(self) -> To {
        let Self(targets, sources, function) = self;
        let mut bits = To::from(0);
        for (target, &source) in targets.as_flattened_mut().iter_mut().zip(sources.as_flattened()) {
            *target = function(source);
            bits = bits | *target;
        }
        bits
    }
}
