//! The entries of a table, narrow or wide.
//!
//! Narrow cells are 16 bits, so that the table stays in the cache. Every sum saturates, and a band whose
//! counts do not fit is counted again with wide cells of 64 bits. Those cannot overflow: a cell counts
//! at most 8! x 8! pairs, for up to 17 windows, and two mirror images, with a weight of at most 8.

use bytemuck::Pod;

use super::band::STRIP;
use crate::simd::{Bits, Vector};

/// A cell, and a row of them as 64-byte vectors.
pub trait Cell: Pod + From<u8> + Into<u64> {
    /// The vectors in a row.
    const VECTORS: usize = size_of::<[Self; STRIP]>() / size_of::<Bits>();
    /// The value at which sums stop.
    const MAX: Self;

    /// The low bits of a number.
    fn truncated(bits: u64) -> Self;
    /// A sum that saturates.
    fn plus(self, other: Self) -> Self;
    /// The same, for the cells in two vectors.
    fn plus_each<V: Vector>(a: V, b: V) -> V;
    /// Adds `counts`, which has 16 bits for each cell.
    fn add_row<V: Vector>(row: &mut [Self; STRIP], counts: V);
    /// Adds each cell times its count to the products.
    fn multiply_row<V: Vector>(row: &[Self; STRIP], counts: V, products: &mut Products<V>);
}

/// The sum of one flush's products. In a lane that is at most 2 x 64 x 255 for bytes, or 2 x 256 x 240 for
/// high nibbles, times a narrow cell, and so below 2^32.
#[derive(Clone, Copy)]
pub struct Products<V> {
    narrow: V,
    wide: u128,
}

impl<V: Vector> Products<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { narrow: V::splat(0), wide: 0 }
    }

    /// Two parts of one flush, added up.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { narrow: self.narrow.add(other.narrow), wide: self.wide + other.wide }
    }

    #[inline(always)]
    pub fn sum(self) -> u128 {
        self.wide + u128::from(self.narrow.bits().0.iter().map(|&lane| u64::from(lane)).sum::<u64>())
    }
}

impl Cell for u16 {
    const MAX: Self = Self::MAX;

    #[inline(always)]
    fn truncated(bits: u64) -> Self {
        bits as Self
    }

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

    #[inline(always)]
    fn multiply_row<V: Vector>(row: &[Self; STRIP], counts: V, products: &mut Products<V>) {
        products.narrow = products.narrow.add_products(counts, V::load(&bytemuck::cast(*row)));
    }
}

impl Cell for u64 {
    const MAX: Self = Self::MAX;

    #[inline(always)]
    fn truncated(bits: u64) -> Self {
        bits
    }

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

    #[inline(always)]
    fn multiply_row<V: Vector>(row: &[Self; STRIP], counts: V, products: &mut Products<V>) {
        let counts: [u16; STRIP] = bytemuck::cast(counts.bits());
        products.wide += u128::from(row.iter().zip(counts).map(|(cell, count)| cell * u64::from(count)).sum::<u64>());
    }
}
