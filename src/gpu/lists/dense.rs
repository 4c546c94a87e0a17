//! The two sides of a dense join, for when compatible pairs are common.
//!
//! Queries are grouped by even column set. A block is cut into lanes, and each lane holds one odd
//! column set, so the bits set in a lane, summed over a group, belong to one cell.

use std::ops::Range;

use super::{BLOCKS_TOGETHER, LANE_SLOTS, Places};
use crate::join::block::Block;
use crate::join::lattice::Placement;
use crate::join::pairs::QuerySquares;
use crate::join::sort::{histogram, scatter, starts, zeroed};
use crate::run::{Halt, Stopped};
use crate::simd::Bits;

/// The most central diagonals that blocks are bucketed by.
pub const MAX_BUCKET_BITS: u32 = 8;

/// Placements on even columns, grouped by column set.
pub struct DenseQueries {
    pub queries: Places,
    /// Where each column set's group starts, and then where the last one ends.
    pub starts: Vec<u32>,
    /// For each 64 queries and each central diagonal, those that leave it free.
    pub free: Vec<[u64; MAX_BUCKET_BITS as usize]>,
}

impl DenseQueries {
    pub fn new(
        placements: &[Placement],
        column_sets: usize,
        squares: QuerySquares,
        halt: &Halt,
    ) -> Result<Self, Stopped> {
        let column_set = |placement: &Placement| usize::from(placement.column_set);
        let starts = starts(&histogram(placements, column_sets, column_set, halt)?);
        let mut queries = Places::new(squares, placements.len(), halt)?;
        // Until it is sliced below, `free` holds each query's own byte.
        let mut free: Vec<[u64; 8]> = zeroed(placements.len().div_ceil(64), halt)?;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut free);
        let put = |position: usize, placement: &Placement| {
            queries.put(position, placement);
            bytes[position] = !placement.diagonals.central(MAX_BUCKET_BITS) as u8;
        };
        scatter(placements, &starts, column_set, put, halt)?;
        for words in &mut free {
            // The mask keeps bit 8i for each byte i, and the factor, with bit 56 - 7i, takes that to 56 + i.
            let slice = |bit: usize| {
                words
                    .map(|word| ((word >> bit & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8)
            };
            *words = std::array::from_fn(|bit| u64::from_le_bytes(slice(bit)));
        }
        Ok(Self { queries, starts, free })
    }
}

/// Blocks whose placements all take some central diagonals, so that queries which take any of
/// those can be skipped.
pub struct Bucket {
    pub common: u8,
    /// Ascending by column set.
    pub blocks: Range<usize>,
}

/// Placements on odd columns, in lanes of one column set each.
pub struct DenseBlocks {
    pub blocks: Vec<Block>,
    pub buckets: Vec<Bucket>,
}

impl DenseBlocks {
    pub fn new(placements: &[Placement], column_sets: usize, halt: &Halt) -> Result<Self, Stopped> {
        let bits = Self::bucket_bits(placements.len() as f64, column_sets);
        let key = |p: &Placement| p.diagonals.central(bits) as usize * column_sets + usize::from(p.column_set);
        let mut slots = histogram(placements, column_sets << bits, key, halt)?;
        let mut buckets = Vec::new();
        let mut block_count = 0;
        for (pattern, slots) in (0u32..).zip(slots.chunks_mut(column_sets)) {
            slots.iter_mut().for_each(|slots| *slots = slots.next_multiple_of(LANE_SLOTS));
            let used = slots.iter().sum::<u32>() as usize;
            let blocks = used.div_ceil(Bits::LEN).next_multiple_of(BLOCKS_TOGETHER);
            slots[column_sets - 1] += (blocks * Bits::LEN - used) as u32;
            if blocks > 0 {
                let common = (pattern << (MAX_BUCKET_BITS - bits)) as u8;
                buckets.push(Bucket { common, blocks: block_count..block_count + blocks });
            }
            block_count += blocks;
        }

        let mut blocks: Vec<Block> = zeroed(block_count, halt)?;
        let put = |slot: usize, placement: &Placement| blocks[slot / Bits::LEN].put(slot % Bits::LEN, placement);
        scatter(placements, &starts(&slots), key, put, halt)?;
        for block in &mut blocks {
            halt.check()?;
            block.seal();
        }
        Ok(Self { blocks, buckets })
    }

    /// Each further diagonal skips about a quarter of the pairs, but halves the runs that fill lanes.
    /// The runs are kept to 1.5 lanes or more, which is fitted to timings.
    fn bucket_bits(placements: f64, column_sets: usize) -> u32 {
        let lanes_per_set = placements / column_sets as f64 / f64::from(LANE_SLOTS);
        ((lanes_per_set / 1.5) as u32).checked_ilog2().unwrap_or(0).min(MAX_BUCKET_BITS)
    }

    /// The most slots that so many placements can take.
    pub fn most_slots(placements: f64, column_sets: usize) -> f64 {
        let padding = column_sets * (LANE_SLOTS as usize - 1) + BLOCKS_TOGETHER * Bits::LEN;
        placements + (padding << Self::bucket_bits(placements, column_sets)) as f64
    }
}
