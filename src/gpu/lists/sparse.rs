//! The two sides of a sparse join, which looks up each hit in the light colour's table.
//!
//! The placements in a block are chosen to share central diagonals. A query that takes any of those
//! clashes with the whole block, and is never tested.

use bytemuck::Zeroable;

use super::{BLOCKS_TOGETHER, Places};
use crate::join::block::{Block, transpose};
use crate::join::cluster::cluster;
use crate::join::lattice::{Diagonals, Placement};
use crate::join::pairs::QuerySquares;
use crate::join::sort::{histogram, scatter, starts, zeroed};
use crate::run::{Halt, Stopped};
use crate::simd::Bits;

/// Skipping looks only at this many of the longest diagonals.
const CENTRAL: u32 = 32;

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
    pub fn new(mut placements: Vec<Placement>, size: usize, halt: &Halt) -> Result<Self, Stopped> {
        let together = BLOCKS_TOGETHER * Bits::LEN;
        cluster(&mut placements, together, size, halt)?;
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
