//! The sparse join, for rare hits: test the queries against a block, and look up each hit in the table.
//!
//! Hits are too common to predict and too rare to count. So the work goes in stages, each a loop with
//! hardly a branch on the data, in which the table's cache misses overlap.

use bytemuck::Zeroable;

use super::band::{Band, STRIP};
use super::cell::Cell;
use super::pairs::PairTables;
use crate::join::lists::block::Block;
use crate::join::lists::queries::LiveQueries;
use crate::simd::{Bits, Isa, Routine, Vector};

/// A query's mark has the low byte of its column set, which tells apart so many.
pub const MOST_SPARSE_GROUPS: usize = 256;

/// The queries that are tested before their hits are looked up.
const BATCH: usize = 1024;

/// The 64-bit words of a batch's results. Each query has eight.
const WORDS: usize = 8 * BATCH;

/// The hits of one batch, on their way from the test to the table.
#[derive(Clone, Copy, Zeroable)]
pub struct Hits {
    /// A bit for each word of each query, set if it has a compatible slot.
    found: [u64; WORDS / 64],
    /// The positions of those bits, with room to overhang.
    positions: [u16; WORDS + 4],
    /// For each of those words, the slots still to be looked up, and its query's offset x 8 + the word.
    slots: [u64; WORDS],
    origins: [u32; WORDS],
    /// By the low byte of an even column set, where its cell is in the table's first row.
    offsets: [u32; MOST_SPARSE_GROUPS],
}

impl Hits {
    /// Notes where the cells of a band's groups are.
    pub fn prepare(&mut self, band: &Band) {
        assert!(
            band.groups.len() <= MOST_SPARSE_GROUPS && band.len() * STRIP < 1 << 29,
            "an origin has 29 bits for a cell"
        );
        for (i, group) in band.groups.clone().enumerate() {
            self.offsets[usize::from(group as u8)] = (i / STRIP * band.units * band.rows * STRIP + i % STRIP) as u32;
        }
    }
}

/// Tests a batch of queries, and notes the words that have hits. The result is their number.
struct Test<'a, const LOOKUPS: usize> {
    tables: &'a PairTables,
    live: LiveQueries<'a>,
    first: usize,
    hits: &'a mut Hits,
}

impl<const LOOKUPS: usize> Routine for Test<'_, LOOKUPS> {
    type Output = usize;

    #[inline(always)]
    fn run<V: Vector>(self) -> usize {
        let Self { tables, live, first, hits: Hits { found, positions, slots, origins, offsets } } = self;
        let len = BATCH.min(live.len() - first);
        let queries = live.run::<LOOKUPS>(first, len);
        let marks = &live.marks[first..][..len];
        let found = &mut found[..len.div_ceil(8)];
        found[(len - 1) / 8] = 0;
        let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(found)[..len];
        for (query, words) in bytes.iter_mut().enumerate() {
            *words = tables.compatible::<V, LOOKUPS>(&queries.get(query)).nonzero_words();
        }

        let mut count = 0;
        for (i, &found) in found.iter().enumerate() {
            // Four at a time, so that their number is seldom mispredicted.
            let mut left = found;
            let mut next = count;
            count += found.count_ones() as usize;
            loop {
                for position in &mut positions[next..next + 4] {
                    *position = (64 * i as u32 + left.trailing_zeros()) as u16;
                    left &= left.wrapping_sub(1);
                }
                next += 4;
                if left == 0 {
                    break;
                }
            }
        }

        for ((&position, slots), origin) in positions[..count].iter().zip(slots).zip(origins) {
            let query = usize::from(position / 8);
            let word = V::WORD_ORDER[usize::from(position % 8)];
            *slots = tables.compatible_word(&queries.get(query), word);
            *origin = offsets[usize::from(marks[query] as u8)] << 3 | u32::from(word);
        }
        count
    }
}

/// Sums the cells of all the noted hits: the lowest slot of each word, then the next, and so on.
struct LookUp<'a, C> {
    block: &'a Block,
    cells: &'a [C],
    hits: &'a mut Hits,
    words: usize,
}

impl<C: Cell> Routine for LookUp<'_, C> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let Self { block, cells, hits: Hits { slots, origins, .. }, mut words } = self;
        // At most 2^19 cells, each below 2^40.
        let mut sum = 0;
        while words > 0 {
            let slots = &mut slots[..words];
            let origins = &mut origins[..words];
            for (slots, &origin) in slots.iter_mut().zip(&*origins) {
                debug_assert!(*slots != 0, "the remainder only drops the offset");
                let slot = (origin as usize * 64 + slots.trailing_zeros() as usize) % Bits::LEN;
                sum += cells[usize::from(block.column_sets[slot]) * STRIP + (origin >> 3) as usize].into();
                *slots &= slots.wrapping_sub(1);
            }
            words = 0;
            for i in 0..slots.len() {
                let left = slots[i];
                slots[words] = left;
                origins[words] = origins[i];
                words += usize::from(left != 0);
            }
        }
        sum
    }
}

/// The sum of the cells of all the compatible pairs.
pub fn sum_hits<C: Cell, const LOOKUPS: usize>(
    block: &Block,
    tables: &PairTables,
    live: LiveQueries,
    cells: &[C],
    hits: &mut Hits,
    isa: Isa,
) -> u128 {
    let batch = |first| {
        let words = isa.run(Test::<LOOKUPS> { tables, live, first, hits });
        u128::from(isa.run(LookUp { block, cells, hits, words }))
    };
    (0..live.len()).step_by(BATCH).map(batch).sum()
}
