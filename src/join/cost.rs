//! How long a unit should take, for the progress bar and for dealing shards.
//!
//! It uses only arithmetic that IEEE 754 fixes exactly, so that every machine deals the same shards.

use super::lattice::Lattice;
use super::level::{Colour, Level, Unit};
use super::lines::{Parity, Rank};

/// The expected lengths of one colour's lists of queries, or of blocks.
struct Lengths {
    /// By row set.
    whole: Vec<f64>,
    /// The share of a list that falls in its first so many column sets.
    share: Vec<f64>,
}

impl Lengths {
    fn new(level: &Level, colour: Colour, columns: Parity) -> Self {
        let length = |columns, rows| Lattice { colour, columns, rows }.expected_placements(level);
        let row_parity = colour.rows_meeting(columns);
        let whole = (0..level.family(row_parity).len() as Rank).map(|rows| length(columns, rows)).collect();
        // By transposing: a column set is as roomy as the same lines would be as rows.
        let as_rows = |rank| length(row_parity, rank);
        let all: f64 = (0..level.family(columns).len() as Rank).map(as_rows).sum();
        let mut share = vec![0.0];
        for cell in 0..level.column_sets(columns) {
            share.push(share[cell] + as_rows(level.column_set(columns, cell)) / all);
        }
        Self { whole, share }
    }
}

pub struct CostModel {
    /// In the order of [`Level::lattices`].
    lengths: [[Lengths; 2]; 2],
}

impl CostModel {
    pub fn new(level: &Level) -> Self {
        let lattices = level.lattices(Unit { even: 0, odd: 0 });
        Self {
            lengths: lattices.map(|colour| colour.map(|lattice| Lengths::new(level, lattice.colour, lattice.columns))),
        }
    }

    pub fn placements(&self, level: &Level, lattice: Lattice) -> f64 {
        self.lengths[usize::from(lattice.colour == level.heavy)][lattice.columns as usize].whole
            [usize::from(lattice.rows)]
    }

    /// Roughly in nanoseconds, on one core with AVX2. Each term counts the steps of one loop; its
    /// factor and its roots are fitted to timings, and affect no count.
    pub fn cost(&self, level: &Level, unit: Unit) -> f64 {
        let cells = level.cells(unit);
        let mut cost = 2000.0;
        for ([queries, blocks], [query_lengths, block_lengths]) in level.lattices(unit).into_iter().zip(&self.lengths) {
            let colour = queries.colour;
            let queries = query_lengths.whole[usize::from(queries.rows)] * query_lengths.share[cells.even];
            let slots = block_lengths.whole[usize::from(blocks.rows)] * block_lengths.share[cells.odd];
            cost += if level.is_sparse(colour) {
                // The more queens, the more diagonals a block shares, and the fewer hits. Rows that
                // are spread more widely than average have far more hits.
                let (queens, size) = (level.queens(colour) as f64, level.size as f64);
                let crowding = queens - size / 2.0;
                let spread = f64::from(level.spread(unit)) * 12.0 / (queens * (queens - 1.0) * size * (size + 1.0));
                let hits = 1.0 + 1.2 / crowding * (spread * spread * spread - 1.0);
                let blocks = slots / 512.0 + 0.5;
                let surviving = 1.0 / (blocks * blocks.sqrt()).sqrt().sqrt();
                blocks * (800.0 + queries * surviving * hits * 13.0 / (crowding * crowding))
            } else {
                let lanes_per_cell = slots / cells.odd as f64 / 8.0;
                let blocks = (slots + 4.0 * cells.odd as f64) / 512.0 + 0.5;
                (queries + 6.0 * cells.even as f64) * blocks * 1.8 / (lanes_per_cell / 3.0).max(1.0).sqrt().sqrt()
            };
        }
        cost
    }
}
