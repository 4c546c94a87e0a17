//! The dense join on the CPU, with lanes of one byte.
//!
//! Short lanes waste little on padding, but there are 64 in a block, too many to take to the table
//! one at a time. So the counts of sixteen groups are transposed, and each lane then meets
//! sixteen neighbouring cells at once.

use std::array;

use super::{DenseBlocks, DenseQueries};
use crate::board::set_bits;
use crate::join::block::Block;
use crate::join::query::{PairTables, with_lookups};
use crate::join::table::{CellTable, STRIP};
use crate::run::{Halt, Stopped};
use crate::simd::{Routine, Vector, window, window_mut};

/// The slots in a lane.
const LANE: usize = 8;

/// A query adds at most 8 to a byte. So this many fit on top of a count below 64: 63 + 24 x 8 = 255.
const RUN: usize = 24;

/// The top two bits of each byte.
const SIXTY_FOUR_OR_MORE: u32 = 0xc0c0_c0c0;

/// The queries that a bucket does not skip.
#[derive(Default)]
pub struct DenseScratch {
    lookups: Vec<u16>,
    starts: Vec<u32>,
}

impl DenseScratch {
    /// Keeps the queries, of the groups that `starts` marks, that take none of `common`.
    #[inline(always)]
    fn select<const LOOKUPS: usize>(&mut self, all: &DenseQueries, starts: &[u32], common: u8) {
        let source = all.queries.as_arrays::<LOOKUPS>();
        if self.lookups.len() < source.len() * LOOKUPS {
            self.lookups = vec![0; source.len() * LOOKUPS];
        }
        let selected = self.lookups.as_chunks_mut::<LOOKUPS>().0;
        self.starts.clear();
        let (mut kept, mut starts) = (0, starts);
        for (first, free) in (0..).step_by(64).zip(&all.free) {
            let mut live = set_bits(common.into()).fold(u64::MAX, |live, diagonal| live & free[diagonal]);
            while let [start, later @ ..] = starts
                && start - first < 64
            {
                self.starts.push(kept as u32 + (live & !(u64::MAX << (start - first))).count_ones());
                starts = later;
            }
            while live != 0 {
                selected[kept] = source[(first + live.trailing_zeros()) as usize];
                kept += 1;
                live &= live - 1;
            }
            if starts.is_empty() {
                break;
            }
        }
        self.starts.extend(starts.iter().map(|_| kept as u32));
    }
}

/// What is done with the number of compatible pairs in each cell.
#[derive(Clone, Copy)]
pub enum Pairs {
    /// The light colour's are added to the table.
    Tabulate,
    /// The heavy colour's are multiplied by the table's cells, none of which is above this, and summed.
    Multiply { bound: u32 },
}

/// Up to this bound, a strip's 64 products with bytes add up in 32 bits. Real cells stay below it.
const NARROW_BOUND: u32 = u32::MAX / (64 * 255);

/// Joins two lists. The result is the sum of the products, if there are any.
pub struct DenseJoin<'a> {
    pub queries: &'a DenseQueries,
    pub blocks: &'a DenseBlocks,
    pub pairs: Pairs,
    pub table: &'a mut CellTable,
    pub pair_tables: &'a mut PairTables,
    pub scratch: &'a mut DenseScratch,
    pub halt: &'a Halt,
}

impl Routine for DenseJoin<'_> {
    type Output = Result<u128, Stopped>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        with_lookups!(self.queries.queries.squares.lookups(), self.join::<V>())
    }
}

impl DenseJoin<'_> {
    #[inline(always)]
    fn join<V: Vector, const LOOKUPS: usize>(self) -> Result<u128, Stopped> {
        let (cells, mut sum) = (self.table.cells(), 0);
        for bucket in &self.blocks.buckets {
            let (mut queries, mut starts) = (self.queries.queries.as_arrays(), &self.queries.starts[..=cells.even]);
            if bucket.common != 0 {
                self.scratch.select::<LOOKUPS>(self.queries, starts, bucket.common);
                (queries, starts) = (self.scratch.lookups.as_chunks().0, &self.scratch.starts);
            }
            for block in &self.blocks.blocks[bucket.blocks.clone()] {
                if usize::from(block.column_sets[0]) >= cells.odd {
                    break;
                }
                self.halt.check()?;
                self.pair_tables.fill::<V>(block, &self.queries.queries.squares);
                let mut lanes = Lanes::new(block, self.table, self.pairs);
                join_block::<V, LOOKUPS>(queries, starts, self.pair_tables, &mut lanes);
                sum += lanes.sum;
            }
        }
        Ok(sum)
    }
}

#[inline(always)]
fn join_block<V: Vector, const LOOKUPS: usize>(
    queries: &[[u16; LOOKUPS]],
    starts: &[u32],
    pair_tables: &PairTables,
    lanes: &mut Lanes,
) {
    let (mut counts, mut start) = ([V::splat(0); STRIP], 0);
    for (first, ends) in (0..).step_by(STRIP).zip(starts[1..].chunks(STRIP)) {
        for (i, (count, &end)) in counts.iter_mut().zip(ends).enumerate() {
            let mut group = &queries[start..end as usize];
            start = end as usize;
            let mut sum = V::splat(0);
            while let Some((run, rest)) = group.split_first_chunk::<RUN>() {
                (sum, group) = (add_pairs(sum, run, pair_tables), rest);
                if sum.and(V::splat(SIXTY_FOUR_OR_MORE)).any() {
                    lanes.take_one(first + i, sum.bits().bytes());
                    sum = V::splat(0);
                }
            }
            *count = add_pairs(sum, group, pair_tables);
        }
        counts[ends.len()..].fill(V::splat(0));
        lanes.take_strip(first, &counts);
    }
}

/// Adds, for each lane, the placements that are compatible with each of the queries.
#[inline(always)]
fn add_pairs<V: Vector, const LOOKUPS: usize>(mut sum: V, queries: &[[u16; LOOKUPS]], pair_tables: &PairTables) -> V {
    for query in queries {
        sum = sum.add(pair_tables.compatible::<V, LOOKUPS>(query).count_byte_bits());
    }
    sum
}

/// Takes the counts of a block's lanes to their cells.
struct Lanes<'a> {
    /// Where each lane's row of the table starts, in the order that transposing leaves the lanes.
    rows: [[u32; 4]; STRIP],
    entries: &'a mut [u32],
    pairs: Pairs,
    sum: u128,
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    fn new(block: &Block, table: &'a mut CellTable, pairs: Pairs) -> Self {
        let mut rows = [[0; 4]; STRIP];
        for lane in 0..64 {
            rows[lane % STRIP][lane / STRIP] = table.row_start(block.column_sets[lane * LANE]) as u32;
        }
        Self { rows, entries: table.entries_mut(), pairs, sum: 0 }
    }

    /// Takes the counts of sixteen groups, from `first` on.
    #[inline(always)]
    fn take_strip<V: Vector>(&mut self, first: usize, counts: &[V; STRIP]) {
        if matches!(self.pairs, Pairs::Multiply { bound } if bound > NARROW_BOUND) {
            for (even, counts) in (first..).zip(counts) {
                self.take_one(even, counts.bits().bytes());
            }
            return;
        }
        // Four perfect shuffles transpose each 16 x 16 square of bytes.
        let (counts, entries) = (shuffle(shuffle(shuffle(shuffle(*counts)))), &mut self.entries[first..]);
        if let Pairs::Tabulate = self.pairs {
            for (lanes, rows) in counts.into_iter().zip(self.rows) {
                for (strip, row) in lanes.bits().bytes().as_chunks::<STRIP>().0.iter().zip(rows) {
                    let cells = window_mut(entries, row as usize);
                    // Only the table's spare row can wrap.
                    *cells = array::from_fn(|i| cells[i].wrapping_add(strip[i].into()));
                }
            }
        } else {
            let mut sums = V::splat(0);
            for (lanes, rows) in counts.into_iter().zip(self.rows) {
                for (strip, row) in lanes.bits().bytes().as_chunks::<STRIP>().0.iter().zip(rows) {
                    let cells = window(entries, row as usize);
                    sums = sums.add(V::load(&array::from_fn(|i| cells[i] * u32::from(strip[i]))));
                }
            }
            self.sum += u128::from(sums.bits().0.iter().map(|&sum| u64::from(sum)).sum::<u64>());
        }
    }

    /// Takes the counts of one group.
    #[cold]
    fn take_one(&mut self, even: usize, counts: &[u8; 64]) {
        for (lane, &count) in counts.iter().enumerate() {
            let cell = &mut self.entries[self.rows[lane % STRIP][lane / STRIP] as usize + even];
            match self.pairs {
                Pairs::Tabulate => *cell = cell.wrapping_add(count.into()),
                Pairs::Multiply { .. } => self.sum += u128::from(*cell) * u128::from(count),
            }
        }
    }
}

#[inline(always)]
fn shuffle<V: Vector>(rows: [V; STRIP]) -> [V; STRIP] {
    let mut shuffled = rows;
    for i in 0..STRIP / 2 {
        [shuffled[2 * i], shuffled[2 * i + 1]] = rows[i].interleave_bytes(rows[i + STRIP / 2]);
    }
    shuffled
}
