//! A list of queries for a GPU, where hits are few: in bunches that share diagonals, as a tree's blocks do.
//!
//! Each hit is looked up by itself, so a query need not stay beside the others of its group. A block then skips
//! every bunch that shares a diagonal with it.

use bytemuck::{Pod, Zeroable};

use super::block::transpose;
use super::cluster::{cluster, common_to};
use super::partition::bring_forward;
use super::placements::{MAX_ROW_PAIRS, Placement};
use super::squares::QuerySquares;
use crate::methods::join::geometry::diagonals::central;
use crate::run::control::{Halt, Stopped};
use crate::run::helpers::Helpers;
use crate::simd::{Bits, LANES};

const WARP: usize = 32;

/// The queries that a warp filters at once. They are dealt to its threads in turn.
pub const BUNCH: usize = 32 * WARP;

/// By central diagonal, and then by thread: the queries that leave that diagonal free. No query takes diagonal 0,
/// so it says which are there.
type Filters = [[Bits; WARP / LANES]; 32];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Query {
    pairs: [u8; MAX_ROW_PAIRS],
    group: u16,
}

/// Placements on even columns. No bunch has queries of two bands.
#[cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU reads them"))]
pub struct Bunches {
    pub squares: QuerySquares,
    /// Each band's first bunch, and then where the last band ends.
    pub band_starts: Vec<u32>,
    /// For each bunch, the central diagonals that all its queries take. The fields below are by bunch too.
    pub common: Vec<u32>,
    pub queries: Vec<[Query; BUNCH]>,
    pub filters: Vec<Filters>,
}

impl Bunches {
    pub fn new(
        mut placements: &mut [Placement],
        groups: usize,
        band_groups: usize,
        squares: QuerySquares,
        halt: &Halt,
    ) -> Result<Self, Stopped> {
        let bands = groups.div_ceil(band_groups);
        let most = placements.len() / BUNCH + bands;
        let mut list = Self {
            squares,
            band_starts: vec![0],
            common: Vec::with_capacity(most),
            queries: Vec::with_capacity(most),
            filters: Vec::with_capacity(most),
        };
        for band in 1..=bands {
            let is_in_band = |query: &Placement| usize::from(query.column_set) < band * band_groups;
            let len = if band == bands { placements.len() } else { bring_forward(placements, is_in_band, halt)? };
            let (own, later) = placements.split_at_mut(len);
            cluster(own, BUNCH, list.squares.size, Helpers::NONE, halt)?;
            for bunch in own.chunks(BUNCH) {
                halt.check()?;
                list.push(bunch);
            }
            list.band_starts.push(list.common.len() as u32);
            placements = later;
        }
        Ok(list)
    }

    fn push(&mut self, bunch: &[Placement]) {
        let mut queries = [Query::zeroed(); BUNCH];
        // A half warp each. Until they are transposed, they hold each query's own mask.
        let mut halves = [[Bits::default(); 32]; WARP / LANES];
        for (index, placement) in bunch.iter().enumerate() {
            let thread = index % WARP;
            halves[thread / LANES][index / WARP].0[thread % LANES] = !central(placement.diagonals);
            queries[index] = Query { pairs: placement.pairs, group: placement.column_set };
        }
        halves.iter_mut().for_each(transpose);
        self.filters.push(std::array::from_fn(|diagonal| halves.each_ref().map(|half| half[diagonal])));
        self.queries.push(queries);
        self.common.push(common_to(bunch));
    }

    /// A bound for a list of `queries` queries. Each band may end in a bunch that is nearly empty, and one more is for aligning
    /// this and a tree.
    pub fn most_bytes(queries: f64, bands: usize) -> f64 {
        let bunch = size_of::<u32>() + size_of::<[Query; BUNCH]>() + size_of::<Filters>();
        (queries / BUNCH as f64 + bands as f64 + 1.0) * bunch as f64
    }
}
