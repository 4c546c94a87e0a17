//! The sparse join on the CPU.
//!
//! Hits are too common to predict and too rare to count in lanes. So the work goes in stages, each
//! a loop with no branch on the data: test the queries, keep those that hit, take one word from each
//! until none is left, and then one bit from each word.
//!
//! No stage stores to an address that depends on the test it has just made. Where speculative store
//! bypass is off, as on many virtual machines, such a store holds up every later load, and the loop
//! runs at its latency. Results go to fixed places, and a second pass compresses them.

use super::{SparseBlocks, SparseQueries};
use crate::board::set_bits;
use crate::join::block::Block;
use crate::join::query::{PairTables, with_lookups};
use crate::join::table::CellTable;
use crate::run::{Halt, Stopped};
use crate::simd::{Bits, LANES, Routine, Vector, window, window_mut};

/// The most queries that are tested before their hits are looked up.
const BATCH: usize = 2048;

/// A tested query is its position x 256 + its words that are not zero. The position counts from the
/// start of a span of this many chunks, so that it fits.
const SPAN: usize = (1 << 24) / Bits::LEN;

/// A column of a list that is compressed by vectors, with room for the last to overhang.
type HitField = [u32; BATCH + LANES];

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct HitLists {
    tested: HitField,
    /// The halves of words of compatible slots, and for each its query's column set x 512 + its first slot.
    low: HitField,
    high: HitField,
    origins: HitField,
}

pub struct SparseScratch {
    /// For each chunk, the queries whose column set the unit counts.
    counted: Vec<Bits>,
    buffers: Box<HitLists>,
}

impl Default for SparseScratch {
    fn default() -> Self {
        Self { counted: Vec::new(), buffers: bytemuck::zeroed_box() }
    }
}

/// Sums the entries of `light` over all compatible pairs.
pub struct SparseJoin<'a> {
    pub queries: &'a SparseQueries,
    pub blocks: &'a SparseBlocks,
    pub light: &'a CellTable,
    pub pair_tables: &'a mut PairTables,
    pub scratch: &'a mut SparseScratch,
    pub halt: &'a Halt,
}

impl Routine for SparseJoin<'_> {
    type Output = Result<u128, Stopped>;

    #[inline(always)]
    fn run<V: Vector>(mut self) -> Self::Output {
        let limit = self.light.cells().even as u16;
        self.scratch.counted.clear();
        for cells in self.queries.column_sets.as_chunks::<{ Bits::LEN }>().0 {
            let mut counted = [0u16; 32];
            for (counted, cells) in counted.iter_mut().zip(cells.as_chunks::<LANES>().0) {
                *counted = V::load(&std::array::from_fn(|i| limit.saturating_sub(cells[i]).into())).nonzero_lanes();
            }
            self.scratch.counted.push(bytemuck::cast(counted));
        }
        with_lookups!(self.queries.queries.squares.lookups(), self.join::<V>())
    }
}

impl SparseJoin<'_> {
    #[inline(always)]
    fn join<V: Vector, const LOOKUPS: usize>(&mut self) -> Result<u128, Stopped> {
        let SparseQueries { queries, chunks, common: chunk_common, .. } = self.queries;
        let by_chunk = queries.as_arrays::<LOOKUPS>().as_chunks::<{ Bits::LEN }>().0;
        let mut sum = 0;
        for (block, &common) in self.blocks.blocks.iter().zip(&self.blocks.common) {
            self.halt.check()?;
            self.pair_tables.fill::<V>(block, &queries.squares);
            let mut tested = 0;
            for (i, chunk) in chunks.iter().enumerate() {
                if chunk_common[i] & common == 0 {
                    let mut live = V::read(&self.scratch.counted[i]);
                    for diagonal in set_bits(common) {
                        live = live.and(V::read(&chunk[diagonal]));
                    }
                    tested = self.test::<V, LOOKUPS>(&by_chunk[i], i % SPAN, &live.bits(), tested);
                }
                if tested > BATCH - Bits::LEN || i + 1 == chunks.len() || (i + 1) % SPAN == 0 {
                    sum += u128::from(self.look_up::<V, LOOKUPS>(block, i - i % SPAN, std::mem::take(&mut tested)));
                }
            }
        }
        Ok(sum)
    }

    /// Tests the live queries of a chunk against the block, and returns how many are now tested.
    #[inline(always)]
    fn test<V: Vector, const LOOKUPS: usize>(
        &mut self,
        queries: &[[u16; LOOKUPS]; Bits::LEN],
        chunk: usize,
        live: &Bits,
        mut tested: usize,
    ) -> usize {
        let (tables, results) = (&*self.pair_tables, &mut self.scratch.buffers.tested);
        let mut first = (chunk * Bits::LEN) as u32;
        for (&live, queries) in live.words().iter().zip(queries.as_chunks::<64>().0) {
            let mut live = live;
            while live != 0 {
                let slot = live.trailing_zeros();
                live &= live - 1;
                let words = tables.compatible::<V, LOOKUPS>(&queries[slot as usize]).nonzero_words();
                debug_assert!(tested < BATCH, "the remainder only spares a bounds check");
                results[tested % BATCH] = (first + slot) << 8 | u32::from(words);
                tested += 1;
            }
            first += 64;
        }
        tested
    }

    /// The sum of at most 2048 x 512 entries of 32 bits.
    #[inline(always)]
    fn look_up<V: Vector, const LOOKUPS: usize>(&mut self, block: &Block, span: usize, mut len: usize) -> u64 {
        let HitLists { tested, low, high, origins } = &mut *self.scratch.buffers;
        let queries = &self.queries.queries.as_arrays::<LOOKUPS>()[span * Bits::LEN..];
        let cells = &self.queries.column_sets[span * Bits::LEN..][..queries.len()];
        let (mut sum, mut words) = (0, 0);
        loop {
            len = retain::<V, 1>(
                [tested],
                len,
                #[inline(always)]
                |[tested]| tested.and(V::splat(0xff)),
            );
            if len == 0 || words + len > BATCH {
                sum += drain::<V>([low, high, origins], std::mem::take(&mut words), block, self.light);
            }
            if len == 0 {
                return sum;
            }
            let out = low[words..].iter_mut().zip(&mut high[words..]).zip(&mut origins[words..]);
            for (hit, ((low, high), origin)) in tested[..len].iter_mut().zip(out) {
                let position = (*hit >> 8) as usize;
                debug_assert!(*hit & 0xff != 0, "the remainder only spares a bounds check");
                let word = V::WORD_ORDER[hit.trailing_zeros() as usize % 8];
                *hit &= *hit - 1;
                let slots = self.pair_tables.compatible_word(&queries[position], word);
                (*low, *high) = (slots as u32, (slots >> 32) as u32);
                *origin = u32::from(cells[position]) << 9 | u32::from(word) << 6;
            }
            words += len;
        }
    }
}

/// Looks up every slot of the first `len` words: the lowest of each, then the next, and so on.
#[inline(always)]
fn drain<V: Vector>([low, high, origins]: [&mut HitField; 3], mut len: usize, block: &Block, light: &CellTable) -> u64 {
    let (light, stride) = light.entries();
    let mut sum = 0;
    while len > 0 {
        for ((low, high), &origin) in low[..len].iter_mut().zip(&mut high[..len]).zip(&origins[..len]) {
            let slots = u64::from(*low) | u64::from(*high) << 32;
            debug_assert!(slots != 0, "the remainder only drops the column set");
            let slot = (origin + slots.trailing_zeros()) as usize % Bits::LEN;
            sum += u64::from(light[usize::from(block.column_sets[slot]) * stride + (origin >> 9) as usize]);
            let rest = slots & slots.wrapping_sub(1);
            (*low, *high) = (rest as u32, (rest >> 32) as u32);
        }
        len = retain::<V, 3>(
            [low, high, origins],
            len,
            #[inline(always)]
            |[low, high, _]| low.or(high),
        );
    }
    sum
}

/// Keeps the rows, of the first `len`, for which `wanted` is not zero, and returns how many.
#[inline(always)]
fn retain<V: Vector, const COLUMNS: usize>(
    mut columns: [&mut HitField; COLUMNS],
    len: usize,
    wanted: impl Fn([V; COLUMNS]) -> V,
) -> usize {
    let mut keep = [0; BATCH / LANES];
    let keep = &mut keep[..len.div_ceil(LANES)];
    for (i, keep) in keep.iter_mut().enumerate() {
        let mut row = [V::splat(0); COLUMNS];
        for (lanes, column) in row.iter_mut().zip(&columns) {
            *lanes = V::load(window(&column[..], i * LANES));
        }
        *keep = wanted(row).nonzero_lanes();
    }
    if let Some(last) = keep.last_mut() {
        *last &= u16::MAX >> (len.wrapping_neg() % LANES);
    }
    let mut kept = 0;
    for (i, &keep) in keep.iter().enumerate() {
        for column in &mut columns {
            V::load(window(&column[..], i * LANES)).compress(keep, window_mut(&mut column[..], kept));
        }
        kept += keep.count_ones() as usize;
    }
    kept
}
