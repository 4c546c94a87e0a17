//! The four lists that a GPU joins for a set of rows, and the memory that they take.

mod dense;
mod sparse;

use dense::{DenseBlocks, DenseQueries};
use sparse::{Chunk, SparseBlocks, SparseQueries};

use crate::join::block::Block;
use crate::join::lattice::{Lattice, Placement};
use crate::join::level::{Colour, Level, Unit};
use crate::join::lines::Parity;
use crate::join::pairs::{QuerySquares, lookups};
use crate::join::sort::zeroed;
use crate::join::tile::Footprint;
use crate::run::{Halt, Stopped};
use crate::simd::Bits;

/// Lanes of 32 slots suit `popc`.
const LANE_SLOTS: u32 = 32;

/// The blocks that are tested as one. Two make a table row free of bank conflicts.
const BLOCKS_TOGETHER: usize = 2;

/// A lattice's placements, arranged for their part in a join.
pub enum DeviceList {
    DenseQueries(DenseQueries),
    DenseBlocks(DenseBlocks),
    SparseQueries(SparseQueries),
    SparseBlocks(SparseBlocks),
}

/// For each query in turn, the places of its table rows.
pub struct Places {
    pub squares: QuerySquares,
    pub places: Vec<u16>,
}

impl Places {
    fn new(squares: QuerySquares, len: usize, halt: &Halt) -> Result<Self, Stopped> {
        Ok(Self { places: zeroed(len * squares.lookups(), halt)?, squares })
    }

    #[inline(always)]
    fn put(&mut self, position: usize, placement: &Placement) {
        let own = self.places[position * self.squares.lookups()..][..self.squares.lookups()].iter_mut();
        own.zip(self.squares.places(placement)).for_each(|(own, place)| *own = place);
    }
}

/// Names a list among those of all the levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListKey {
    /// The position of its level.
    pub level: usize,
    lattice: Lattice,
    /// Only the first so many are listed.
    column_sets: usize,
}

/// The light colour's queries and blocks, then the heavy colour's.
pub fn keys(position: usize, level: &Level, rows: Unit) -> [[ListKey; 2]; 2] {
    // A unit's limit follows from black's even rows on odd boards, and its odd rows on even ones.
    let deciding = if level.size % 2 == 1 { Parity::Even } else { Parity::Odd };
    let key = |lattice: Lattice| {
        // The sparse kernel takes every slot of a block to be one that the unit counts.
        let must_fit = level.is_sparse(lattice.colour) && lattice.columns == Parity::Odd;
        let is_limited = must_fit || lattice.row_parity() == deciding && !level.slides;
        let cells = if is_limited { level.cells(rows) } else { level.most_cells() };
        let column_sets = if lattice.columns == Parity::Even { cells.even } else { cells.odd };
        ListKey { level: position, lattice, column_sets }
    };
    [level.heavy.other(), level.heavy].map(|colour| level.lattices(colour, rows, false).map(key))
}

pub fn build(level: &Level, key: ListKey, halt: &Halt) -> Result<DeviceList, Stopped> {
    let ListKey { lattice, column_sets: sets, .. } = key;
    let squares = || QuerySquares::new(level, lattice);
    let mut placements = Vec::with_capacity(lattice.most_placements(level) as usize);
    lattice.add_placements(level, level.frame(false), sets, &mut placements, halt)?;
    Ok(match (level.is_sparse(lattice.colour), lattice.columns) {
        (false, Parity::Even) => DeviceList::DenseQueries(DenseQueries::new(&placements, sets, squares(), halt)?),
        (false, Parity::Odd) => DeviceList::DenseBlocks(DenseBlocks::new(&placements, sets, halt)?),
        (true, Parity::Even) => DeviceList::SparseQueries(SparseQueries::new(&placements, squares(), halt)?),
        (true, Parity::Odd) => DeviceList::SparseBlocks(SparseBlocks::new(placements, level.size, halt)?),
    })
}

pub fn footprint(level: &Level, key: ListKey) -> Footprint {
    bound(level, key.lattice, key.column_sets)
}

/// Bounds on what any one set of rows needs: its four lists, and the building of the largest.
pub fn largest_footprint(level: &Level) -> Footprint {
    let lists = [Colour::Black, Colour::White].into_iter().flat_map(|colour| {
        [Parity::Even, Parity::Odd].map(|columns| {
            let lattice = level.roomiest(colour, columns);
            // Fewer column sets may be cut into more buckets, each with its padding.
            let bounds = (1..=level.column_sets(columns)).map(|sets| bound(level, lattice, sets));
            bounds.max_by_key(|bound| bound.kept).unwrap_or_default()
        })
    });
    lists.fold(Footprint::default(), Footprint::and)
}

fn bound(level: &Level, lattice: Lattice, sets: usize) -> Footprint {
    let placements = lattice.most_placements(level);
    let query = 2 * lookups(lattice.row_set(level).0.count_ones() as usize);
    let sliced = |slots: f64, bytes: usize| (slots / Bits::LEN as f64 + BLOCKS_TOGETHER as f64) * (bytes + 4) as f64;
    let kept = match (level.is_sparse(lattice.colour), lattice.columns) {
        (false, Parity::Even) => placements * (query + 1) as f64 + (4 * (sets + 1) + 64) as f64,
        (false, Parity::Odd) => sliced(DenseBlocks::most_slots(placements, sets), size_of::<Block>()),
        (true, Parity::Even) => sliced(placements, size_of::<Chunk>() + Bits::LEN * (query + 2)),
        (true, Parity::Odd) => sliced(placements, size_of::<Block>()),
    };
    // The sort's counters take at most a byte for each placement.
    Footprint { kept: kept as u64, building: (placements * (size_of::<Placement>() + 1) as f64) as u64 }
}
