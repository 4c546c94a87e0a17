//! The four lists that a unit joins, and the memory they take.

use std::collections::HashMap;

use super::block::Block;
use super::dense::{DenseBlocks, DenseQueries};
use super::lattice::{Lattice, Placement, with_margin};
use super::level::{Colour, Level, Unit};
use super::lines::{Parity, Rank};
use super::query::{self, QuerySquares};
use super::sparse::{Chunk, SparseBlocks, SparseQueries};
use crate::run::{Halt, Stopped};
use crate::simd::Bits;

/// How the processor that will read the blocks wants them laid out.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The slots in a lane of the dense join.
    pub lane_slots: u32,
    /// The blocks that are tested as one.
    pub blocks_together: usize,
}

impl Shape {
    pub const CPU: Self = Self { lane_slots: 8, blocks_together: 1 };
}

/// A lattice's placements, arranged for their part in a join. Those on even columns are the
/// queries, and those on odd columns the blocks.
pub enum List {
    DenseQueries(DenseQueries),
    DenseBlocks(DenseBlocks),
    SparseQueries(SparseQueries),
    SparseBlocks(SparseBlocks),
}

/// Upper bounds on a list's bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub kept: u64,
    /// Needed besides, while it is built.
    pub building: u64,
}

impl Footprint {
    /// The part of `room` that lists get, when this is the footprint of one unit and each thread can
    /// use `worker` bytes. The threads get what they can use of half the slack, and one always fits.
    pub fn for_lists(self, room: u64, worker: u64, threads: usize) -> u64 {
        room - ((room - self.kept) / 2).clamp(worker, worker * threads as u64)
    }
}

impl Level {
    /// Whether this colour's compatible pairs are rare enough for the sparse join.
    pub fn is_sparse(&self, colour: Colour) -> bool {
        // Measured level by level. Hits grow rarer with the board, so the sparse join starts sooner.
        let half = if self.size <= 25 { self.size.div_ceil(2) } else { self.size / 2 };
        self.queens(colour) > half + 1
    }

    /// A bound on the placements of this colour and column parity, whatever the rows.
    pub fn most_placements(&self, colour: Colour, columns: Parity) -> u64 {
        let row_sets = 0..self.family(colour.rows_meeting(columns)).len() as Rank;
        row_sets
            .map(|rows| with_margin(Lattice { colour, columns, rows }.expected_placements(self)) as u64)
            .max()
            .unwrap_or(0)
    }

    /// Bounds on what any one unit needs: its four lists, and the building of the largest.
    pub fn unit_footprint(&self, shape: Shape) -> Footprint {
        let mut unit = Footprint::default();
        for lattice in self.lattices(Unit { even: 0, odd: 0 }).into_iter().flatten() {
            let row_sets = self.family(lattice.colour.rows_meeting(lattice.columns)).len() as Rank;
            let lists = (0..row_sets).map(|rows| Lattice { rows, ..lattice }.footprint(self, shape));
            let (kept, building) = lists.fold((0, 0), |most, list| (list.kept.max(most.0), list.building.max(most.1)));
            unit = Footprint { kept: unit.kept + kept, building: unit.building.max(building) };
        }
        unit
    }

    /// One unit's four lists.
    pub fn lists(&self, unit: Unit, shape: Shape, halt: &Halt) -> Result<HashMap<Lattice, List>, Stopped> {
        self.lattices(unit)
            .into_iter()
            .flatten()
            .map(|lattice| Ok((lattice, lattice.build(self, shape, halt)?)))
            .collect()
    }

    /// The light colour's queries and blocks, then the heavy colour's.
    pub fn lattices(&self, unit: Unit) -> [[Lattice; 2]; 2] {
        [self.heavy.other(), self.heavy].map(|colour| {
            [Parity::Even, Parity::Odd].map(|columns| Lattice {
                colour,
                columns,
                rows: unit.rows(colour.rows_meeting(columns)),
            })
        })
    }
}

impl Lattice {
    /// How many column sets some unit with these rows counts.
    pub fn column_sets(self, level: &Level) -> usize {
        // A unit's limit follows from black's even rows on odd boards, and its odd rows on even ones.
        let deciding = if level.size % 2 == 1 { Parity::Even } else { Parity::Odd };
        let decides = self.colour.rows_meeting(self.columns) == deciding;
        let cells = if decides { level.cells(Unit { even: self.rows, odd: self.rows }) } else { level.most_cells() };
        if self.columns == Parity::Even { cells.even } else { cells.odd }
    }

    pub fn build(self, level: &Level, shape: Shape, halt: &Halt) -> Result<List, Stopped> {
        self.arrange(self.placements(level, self.column_sets(level), halt)?, level, shape, halt)
    }

    pub fn arrange(
        self,
        placements: Vec<Placement>,
        level: &Level,
        shape: Shape,
        halt: &Halt,
    ) -> Result<List, Stopped> {
        let cells = self.column_sets(level);
        Ok(match (level.is_sparse(self.colour), self.columns) {
            (false, Parity::Even) => {
                List::DenseQueries(DenseQueries::new(&placements, cells, QuerySquares::new(level, self), halt)?)
            }
            (false, Parity::Odd) => List::DenseBlocks(DenseBlocks::new(&placements, cells, shape, halt)?),
            (true, Parity::Even) => {
                List::SparseQueries(SparseQueries::new(&placements, QuerySquares::new(level, self), halt)?)
            }
            (true, Parity::Odd) => List::SparseBlocks(SparseBlocks::new(placements, shape, halt)?),
        })
    }

    pub fn footprint(self, level: &Level, shape: Shape) -> Footprint {
        self.footprint_of(self.expected_placements(level), level, shape)
    }

    pub fn footprint_of(self, expected_placements: f64, level: &Level, shape: Shape) -> Footprint {
        let (placements, cells) = (with_margin(expected_placements), self.column_sets(level));
        let query = 2 * query::lookups(self.row_set(level).0.count_ones() as usize);
        let sliced =
            |slots: f64, bytes: usize| (slots / Bits::LEN as f64 + shape.blocks_together as f64) * (bytes + 4) as f64;
        let kept = match (level.is_sparse(self.colour), self.columns) {
            (false, Parity::Even) => placements * (query + 1) as f64 + (4 * (cells + 1) + 64) as f64,
            (false, Parity::Odd) => sliced(DenseBlocks::most_slots(placements, cells, shape), size_of::<Block>()),
            (true, Parity::Even) => sliced(placements, size_of::<Chunk>() + Bits::LEN * (query + 2)),
            (true, Parity::Odd) => sliced(placements, size_of::<Block>()),
        };
        // The sort's counters take at most a byte for each placement.
        Footprint { kept: kept as u64, building: (placements * (size_of::<Placement>() + 1) as f64) as u64 }
    }
}
