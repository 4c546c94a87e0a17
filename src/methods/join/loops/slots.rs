//! A counter of four bits for each of a block's slots, kept by carry-save adders.

use super::pairs::PairTables;
use crate::methods::join::lists::queries::QueryPairs;
use crate::simd::Vector;

/// The counters, as one vector for each of their bits.
pub struct SlotCounters<V> {
    ones: V,
    twos: V,
    fours: V,
    eights: V,
}

impl<V: Vector> SlotCounters<V> {
    #[inline(always)]
    pub fn new() -> Self {
        let zero = V::splat(0);
        Self { ones: zero, twos: zero, fours: zero, eights: zero }
    }

    /// The hits of a group's first four queries. They take half the steps of later ones, and few groups have over 16.
    #[inline(always)]
    pub fn of_four<const LOOKUPS: usize>(tables: &PairTables, [a, b, c, d]: [QueryPairs<LOOKUPS>; 4]) -> Self {
        let [ones, twos] = add_two(tables.compatible::<V, LOOKUPS>(a), tables, [b, c]);
        let [ones, two] = half_add(ones, tables.compatible(d));
        let [twos, fours] = half_add(twos, two);
        Self { ones, twos, fours, eights: V::splat(0) }
    }

    /// Adds the hits of four more queries. The result is the slots whose counter has passed 15.
    #[inline(always)]
    pub fn add_four<const LOOKUPS: usize>(&mut self, tables: &PairTables, [a, b, c, d]: [QueryPairs<LOOKUPS>; 4]) -> V {
        let [ones, first_two] = add_two(self.ones, tables, [a, b]);
        let [ones, second_two] = add_two(ones, tables, [c, d]);
        let [twos, four] = self.twos.full_add(
            first_two,
            #[inline(always)]
            || second_two,
        );
        let [fours, eight] = half_add(self.fours, four);
        let [eights, sixteen] = half_add(self.eights, eight);
        *self = Self { ones, twos, fours, eights };
        sixteen
    }

    /// Transposes each 4 x 4 bits, so that nibble i of vector j is the count of slot 4i + j.
    #[inline(always)]
    pub fn nibbles(self) -> [V; 4] {
        let [a, b] = self.ones.trade(self.twos, 1);
        let [c, d] = self.fours.trade(self.eights, 1);
        let [a, c] = a.trade(c, 2);
        let [b, d] = b.trade(d, 2);
        [a, b, c, d]
    }
}

/// Adds the hits of two queries to one bit of the counters, and gives that bit and its carry.
#[inline(always)]
fn add_two<V: Vector, const LOOKUPS: usize>(bit: V, tables: &PairTables, [a, b]: [QueryPairs<LOOKUPS>; 2]) -> [V; 2] {
    bit.full_add(
        tables.compatible(a),
        #[inline(always)]
        || tables.compatible(b),
    )
}

/// For each bit, the sum of two, as its low and its high bit.
#[inline(always)]
fn half_add<V: Vector>(a: V, b: V) -> [V; 2] {
    [a.xor(b), a.and(b)]
}
