//! The sparse join, for rare hits: test the queries against a block, and look up each hit in the table.
//!
//! Hits are too common to predict and too rare to count. So the work goes in stages, each a loop with hardly a branch
//! on the data. The table is too large for the cache, so a hit's cell is asked for at once, but read only much later.

use bytemuck::Zeroable;

use super::band::{Band, STRIP};
use super::pairs::PairTables;
use crate::methods::join::lists::block::Block;
use crate::methods::join::lists::queries::LiveQueries;
use crate::simd::kernel::Isa;
use crate::simd::{Bits, Routine, Vector, prefetch_item};

/// A query's mark has the low byte of its column set, which tells this many groups apart.
pub const MOST_SPARSE_GROUPS: usize = 256;

/// The queries that are tested together. Their results stay in the first-level cache.
const BATCH: usize = 128;

/// The 64-bit words of a batch's results. Each query has eight.
const WORDS: usize = 8 * BATCH;

/// The words with hits that may wait to be taken apart: those of one batch, on top of as many from earlier ones.
const WAITING: usize = 2 * WORDS;

/// The cells that are asked for before any of them is read.
const FETCHED: usize = 1024;

/// The table that hits are looked up in.
#[derive(Clone, Copy)]
pub struct SparseCells<'a> {
    pub narrow: &'a [u16],
    /// A narrow cell that has reached this is one of the few that must be read from `wide`.
    pub limit: u16,
    pub wide: &'a [u64],
}

impl SparseCells<'_> {
    // In line, it would take registers from the loop that calls it.
    #[inline(never)]
    fn sum_of(self, positions: &[u32]) -> u64 {
        let cell = |position: usize| match self.narrow[position] {
            narrow if narrow < self.limit => narrow.into(),
            _ => self.wide[position],
        };
        positions.iter().map(|&position| cell(position as usize)).sum()
    }
}

/// The hits of one join, on their way from the test to the table.
#[derive(Clone, Copy, Zeroable)]
pub struct Hits {
    /// The compatible slots of each query in the batch.
    tested: [Bits; BATCH],
    /// A bit for each word of those, set if it has a hit.
    found: [u64; WORDS / 64],
    /// The positions of those bits, with room to overhang.
    positions: [u16; WORDS + 4],
    /// For each waiting word, the slots that are still to be looked up.
    slots: [u64; WAITING],
    /// For each waiting word, its query's offset x 8 + its place among the eight.
    origins: [u32; WAITING],
    /// The positions of the cells that have been asked for. Only the first `fetching` mean anything.
    fetched: [u32; FETCHED],
    fetching: usize,
    /// For the low byte of each even column set, where its cell is in the table's first row.
    offsets: [u32; MOST_SPARSE_GROUPS],
}

impl Hits {
    /// Starts a join, and notes where the cells of its band's groups are.
    pub fn prepare(&mut self, band: &Band) {
        assert!(
            band.groups.len() <= MOST_SPARSE_GROUPS && band.len() * STRIP < 1 << 29,
            "an origin has 29 bits for a cell"
        );
        self.fetching = 0;
        for (i, group) in band.groups.clone().enumerate() {
            self.offsets[usize::from(group as u8)] = (i / STRIP * band.units * band.rows * STRIP + i % STRIP) as u32;
        }
    }

    /// Finds a block's hits, and gives the sum of the cells that were read meanwhile, which may be of earlier blocks.
    pub fn add_block<const LOOKUPS: usize>(
        &mut self,
        block: &Block,
        tables: &PairTables,
        live: LiveQueries,
        cells: SparseCells,
        isa: Isa,
    ) -> u128 {
        let mut sum = 0;
        let mut waiting = 0;
        for first in (0..live.len()).step_by(BATCH) {
            waiting = isa.run(Test::<LOOKUPS> { tables, live, first, waiting, hits: self });
            if waiting > WAITING - WORDS || first + BATCH >= live.len() {
                sum += u128::from(isa.run(LookUp { block, cells, hits: self, waiting }));
                waiting = 0;
            }
        }
        sum
    }

    /// Ends a join, and gives the sum of the cells that were still to be read.
    pub fn finish(&self, cells: SparseCells) -> u128 {
        cells.sum_of(&self.fetched[..self.fetching]).into()
    }
}

/// Tests a batch of queries, and adds the words that have hits to those that are `waiting`. The result is how many
/// wait then.
struct Test<'a, const LOOKUPS: usize> {
    tables: &'a PairTables,
    live: LiveQueries<'a>,
    first: usize,
    waiting: usize,
    hits: &'a mut Hits,
}

impl<const LOOKUPS: usize> Routine for Test<'_, LOOKUPS> {
    type Output = usize;

    #[inline(always)]
    fn run<V: Vector>(self) -> usize {
        let Self { tables, live, first, waiting, hits } = self;
        let Hits { tested, found, positions, slots, origins, offsets, .. } = hits;
        let len = BATCH.min(live.len() - first);
        let queries = live.run::<LOOKUPS>(first, len);
        let marks = &live.marks[first..][..len];
        let found = &mut found[..len.div_ceil(8)];
        found[(len - 1) / 8] = 0;
        let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(found)[..len];
        for (query, (words, tested)) in bytes.iter_mut().zip(&mut *tested).enumerate() {
            let compatible = tables.compatible::<V, LOOKUPS>(queries.get(query));
            compatible.store(&mut tested.0);
            *words = compatible.nonzero_words();
        }

        let count = list_set_bits(found, positions);
        let words = slots[waiting..].iter_mut().zip(&mut origins[waiting..]);
        for (&position, (slots, origin)) in positions[..count].iter().zip(words) {
            debug_assert!(usize::from(position) < WORDS, "the remainders only spare bounds checks");
            let query = usize::from(position / 8) % BATCH;
            let word = V::WORD_ORDER[usize::from(position % 8)];
            *slots = tested[query].words()[usize::from(word % 8)];
            *origin = offsets[usize::from(marks[query] as u8)] << 3 | u32::from(word);
        }
        waiting + count
    }
}

/// Writes the position of each set bit, and says how many there are. It may write up to four more.
#[inline(always)]
fn list_set_bits(words: &[u64], positions: &mut [u16]) -> usize {
    let mut count = 0;
    for (i, &word) in words.iter().enumerate() {
        let mut left = word;
        let mut next = count;
        count += word.count_ones() as usize;
        // Four at a time, so that their number is seldom mispredicted.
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
    count
}

/// Asks for the cell of every hit in the waiting words. The result is the sum of the cells that it reads.
///
/// The words form a queue. Each gives up its lowest slot, and goes to the back if it has more.
struct LookUp<'a> {
    block: &'a Block,
    cells: SparseCells<'a>,
    hits: &'a mut Hits,
    waiting: usize,
}

impl Routine for LookUp<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let Self { block, cells, hits, waiting } = self;
        let Hits { slots, origins, fetched, .. } = hits;
        // Under 2^18 cells, each below 2^40.
        let mut sum = 0;
        let mut fetching = hits.fetching;
        let mut front = 0;
        let mut back = waiting;
        while front != back {
            let word = slots[front % WAITING];
            let origin = origins[front % WAITING];
            front += 1;

            // The remainder drops the query's offset.
            let slot = (origin as usize * 64 + word.trailing_zeros() as usize) % Bits::LEN;
            let position = u32::from(block.column_sets[slot]) * STRIP as u32 + (origin >> 3);
            prefetch_item(cells.narrow.as_ptr(), position as usize);
            fetched[fetching % FETCHED] = position;
            fetching += 1;

            // It is written in any case, and kept only if it has more. A branch would be mispredicted.
            let rest = word & word.wrapping_sub(1);
            slots[back % WAITING] = rest;
            origins[back % WAITING] = origin;
            back += usize::from(rest != 0);

            if fetching == FETCHED {
                sum += cells.sum_of(fetched);
                fetching = 0;
            }
        }
        hits.fetching = fetching;
        sum
    }
}
