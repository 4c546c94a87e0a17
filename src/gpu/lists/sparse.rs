//! The two sides of a sparse join, which looks up each hit in the light colour's table.
//!
//! The placements in a block are chosen to share central diagonals. A query that takes any of those
//! clashes with the whole block, and is never tested.

use bytemuck::Zeroable;

use super::{BLOCKS_TOGETHER, Places};
use crate::join::block::{Block, transpose};
use crate::join::lattice::{Diagonals, Placement};
use crate::join::pairs::QuerySquares;
use crate::join::sort::{POLL_EVERY, histogram, scatter, starts, zeroed};
use crate::run::{Halt, Stopped};
use crate::simd::Bits;

/// Skipping looks only at this many of the longest diagonals.
const CENTRAL: u32 = 32;

/// The placements looked at to choose a diagonal.
const SAMPLE: usize = 64;

/// For 512 queries and each central diagonal, those that leave it free.
pub type Chunk = [Bits; CENTRAL as usize];

/// Placements on even columns, with those that share central diagonals together.
pub struct SparseQueries {
    pub queries: Places,
    /// Each query's even column set. Past the end of the list, one that no unit counts.
    pub column_sets: Vec<u16>,
    pub chunks: Vec<Chunk>,
    /// For each chunk, the central diagonals that all its queries take.
    pub common: Vec<u32>,
}

impl SparseQueries {
    pub fn new(placements: &[Placement], squares: QuerySquares, halt: &Halt) -> Result<Self, Stopped> {
        let bits = (placements.len() / 16).checked_ilog2().unwrap_or(0).min(16);
        let key = |placement: &Placement| placement.diagonals.central(bits) as usize;
        let starts = starts(&histogram(placements, 1 << bits, key, halt)?);
        let mut chunks: Vec<Chunk> = zeroed(placements.len().div_ceil(Bits::LEN), halt)?;
        let mut column_sets = zeroed(chunks.len() * Bits::LEN, halt)?;
        column_sets[placements.len()..].fill(u16::MAX);
        let mut queries = Places::new(squares, column_sets.len(), halt)?;
        // Until it is transposed below, a chunk holds each query's own mask.
        let put = |position: usize, placement: &Placement| {
            let (chunk, slot) = (&mut chunks[position / Bits::LEN], position % Bits::LEN);
            queries.put(position, placement);
            column_sets[position] = placement.column_set;
            chunk[slot % 32].0[slot / 32] = !placement.diagonals.central(CENTRAL);
        };
        scatter(placements, &starts, key, put, halt)?;

        let mut common = Vec::with_capacity(chunks.len());
        for chunk in &mut chunks {
            halt.check()?;
            common.push(!chunk.iter().flat_map(|masks| masks.0).fold(0, |any, free| any | free));
            transpose(chunk);
        }
        Ok(Self { queries, column_sets, chunks, common })
    }
}

/// Placements on odd columns, in blocks that share as many central diagonals as can be found.
pub struct SparseBlocks {
    pub blocks: Vec<Block>,
    /// For each block, the central diagonals that all its placements take.
    pub common: Vec<u32>,
}

impl SparseBlocks {
    pub fn new(mut placements: Vec<Placement>, halt: &Halt) -> Result<Self, Stopped> {
        let together = BLOCKS_TOGETHER * Bits::LEN;
        cluster(&mut placements, together, 0, halt)?;
        let block_count = placements.len().div_ceil(together) * BLOCKS_TOGETHER;
        let (mut blocks, mut common) = (Vec::with_capacity(block_count), Vec::with_capacity(block_count));
        for i in 0..block_count {
            halt.check()?;
            let members = placements.iter().skip(i * Bits::LEN).take(Bits::LEN);
            blocks.push(Block::zeroed());
            members.clone().enumerate().for_each(|(slot, placement)| blocks[i].put(slot, placement));
            blocks[i].seal();
            common.push(members.fold(Diagonals::ALL, |common, p| common.and(p.diagonals)).central(CENTRAL));
        }
        Ok(Self { blocks, common })
    }
}

/// Orders the placements as a k-d tree does, so that each run of `leaf` shares diagonals.
///
/// Only diagonals that a whole run takes are any use. So the takers of the best diagonal get as
/// many whole runs as they fill, and the few left over go on with the rest.
fn cluster(mut placements: &mut [Placement], leaf: usize, shared: u32, halt: &Halt) -> Result<(), Stopped> {
    let mut spent = shared;
    while placements.len() > leaf {
        let Some(diagonal) = best_diagonal(placements, spent) else { break };
        spent |= diagonal;
        let mut takers = 0;
        for i in 0..placements.len() {
            if i % POLL_EVERY == 0 {
                halt.check()?;
            }
            let takes = placements[i].diagonals.central(CENTRAL) & diagonal != 0;
            placements.swap(takers, i);
            takers += usize::from(takes);
        }
        let (takers, rest) = placements.split_at_mut(takers - takers % leaf);
        cluster(takers, leaf, spent, halt)?;
        placements = rest;
    }
    Ok(())
}

/// The diagonal, outside `spent`, that a sample of the placements suggests would skip the most.
fn best_diagonal(placements: &[Placement], spent: u32) -> Option<u32> {
    let mut takers = [0u32; CENTRAL as usize];
    for placement in placements.iter().step_by(placements.len().div_ceil(SAMPLE)) {
        let central = placement.diagonals.central(CENTRAL) & !spent;
        for (bit, takers) in takers.iter_mut().enumerate() {
            *takers += u32::from(central & 1 << bit != 0);
        }
    }
    // Places take a diagonal about in proportion to its length, which grows with its bit.
    let best = (0..CENTRAL).max_by_key(|&bit| takers[bit as usize] * (bit + 8))?;
    (takers[best as usize] > 0).then_some(1 << best)
}
