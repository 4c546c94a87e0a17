//! The entries of a table, narrow or wide.
//!
//! Narrow cells are 16 bits, so that the table stays in the cache. Every sum saturates, and a band whose counts do not
//! fit is counted again with wide cells of 64 bits. Those cannot overflow: a cell counts at most 8! x 8! pairs, for up
//! to 17 windows, and two mirror images, with a weight of at most 8; or by square, 12! x 12! with a weight of
//! at most 4. Only narrow cells are ever multiplied.

use bytemuck::Pod;

use super::band::STRIP;
use crate::simd::{Bits, Vector};

/// A cell, and a row of them as 64-byte vectors.
pub trait Cell: Pod + From<u8> + Into<u64> {
    /// The vectors in a row.
    const VECTORS: usize = size_of::<[Self; STRIP]>() / size_of::<Bits>();
    /// The value at which sums stop.
    const MAX: Self;

    /// A sum that saturates.
    fn plus(self, other: Self) -> Self;
    /// The same, for the cells in two vectors.
    fn plus_each<V: Vector>(a: V, b: V) -> V;
    /// Adds `counts`, which has 16 bits for each cell.
    fn add_row<V: Vector>(row: &mut [Self; STRIP], counts: V);
}

impl Cell for u16 {
    const MAX: Self = Self::MAX;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }

    #[inline(always)]
    fn plus_each<V: Vector>(a: V, b: V) -> V {
        a.add_halves_saturating(b)
    }

    #[inline(always)]
    fn add_row<V: Vector>(row: &mut [Self; STRIP], counts: V) {
        *row = bytemuck::cast(V::load(&bytemuck::cast(*row)).add_halves_saturating(counts).bits());
    }
}

impl Cell for u64 {
    const MAX: Self = Self::MAX;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }

    #[inline(always)]
    fn plus_each<V: Vector>(a: V, b: V) -> V {
        let mut sums = a.bits();
        for (sum, word) in sums.words_mut().iter_mut().zip(b.bits().words()) {
            *sum += word;
        }
        V::read(&sums)
    }

    #[inline(always)]
    fn add_row<V: Vector>(row: &mut [Self; STRIP], counts: V) {
        let counts: [u16; STRIP] = bytemuck::cast(counts.bits());
        row.iter_mut().zip(counts).for_each(|(cell, count)| *cell += u64::from(count));
    }
}
