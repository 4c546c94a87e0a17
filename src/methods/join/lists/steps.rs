//! A list of queries as a GPU reads it: eight bytes each, and bit-sliced so that a thread filters 32 at once.

use bytemuck::{Pod, Zeroable};

use super::block::transpose;
use super::placements::{MAX_ROW_PAIRS, Placement};
use super::sort::{histogram, scatter, starts, zeroed};
use super::squares::QuerySquares;
use crate::methods::join::geometry::diagonals::central;
use crate::run::control::{Halt, Stopped};
use crate::simd::{Bits, LANES};

/// The threads that take one group together.
pub const TEAM: usize = 4;

/// The queries that a team filters at once. They are dealt to its threads in turn.
pub const STEP: usize = 32 * TEAM;

/// The steps in a chunk.
const STEPS: usize = LANES / TEAM;

/// By central diagonal, then by step, then by thread: the queries that leave that diagonal free. No query takes
/// diagonal 0, so it says which are there.
type Chunk = [Bits; 32];

/// Where a group starts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    pub query: u32,
    pub step: u32,
}

/// Placements on even columns, in a group for each column set.
#[cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU reads them"))]
pub struct Steps {
    pub squares: QuerySquares,
    /// Where each group starts, and then where the last one ends.
    pub groups: Vec<Group>,
    /// Each query's [`Placement::pairs`].
    pub pairs: Vec<[u8; 8]>,
    pub chunks: Vec<Chunk>,
}

impl Steps {
    pub fn new(
        placements: &[Placement],
        column_sets: usize,
        squares: QuerySquares,
        halt: &Halt,
    ) -> Result<Self, Stopped> {
        let group = |placement: &Placement| usize::from(placement.column_set);
        let lengths = histogram(placements, column_sets, group, halt)?;
        assert!(lengths.iter().all(|&length| length < 1 << 25), "a thread's sum over one group must fit 64 bits");
        let steps: Vec<u32> = lengths.iter().map(|length| length.div_ceil(STEP as u32)).collect();
        let queries = starts(&lengths);
        let steps = starts(&steps);
        let mut pairs: Vec<[u8; 8]> = zeroed(placements.len(), halt)?;
        let mut chunks: Vec<Chunk> = zeroed((steps[column_sets] as usize).div_ceil(STEPS), halt)?;
        // Until it is transposed below, a chunk holds each query's own mask.
        let put = |position: usize, placement: &Placement| {
            let index = position - queries[group(placement)] as usize;
            let step = steps[group(placement)] as usize + index / STEP;
            chunks[step / STEPS][index % STEP / TEAM].0[step % STEPS * TEAM + index % TEAM] =
                !central(placement.diagonals);
            pairs[position][..MAX_ROW_PAIRS].copy_from_slice(&placement.pairs);
        };
        scatter(placements, &queries, group, put, halt)?;
        for chunk in &mut chunks {
            halt.check()?;
            transpose(chunk);
        }
        let groups = queries.into_iter().zip(steps).map(|(query, step)| Group { query, step }).collect();
        Ok(Self { squares, groups, pairs, chunks })
    }

    /// A bound for a list of `queries` queries. Each group may end in a step that is nearly empty. One more chunk rounds those
    /// up, and another covers the aligning of this list's arrays and of a tree's.
    pub fn most_bytes(queries: f64, column_sets: usize) -> f64 {
        let chunks = (queries / STEP as f64 + column_sets as f64) / STEPS as f64 + 2.0;
        8.0 * queries + chunks * size_of::<Chunk>() as f64 + ((column_sets + 1) * size_of::<Group>()) as f64
    }
}
