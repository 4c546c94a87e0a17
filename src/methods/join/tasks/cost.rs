//! How long a unit should take, for the progress bar, for sampling, and for dealing shards of scheme 2.
//!
//! It is a model of release 0.2.0's loops. Each term counts the steps of one, and its factor was fitted to timings
//! with AVX2. Shards of every release must fit together, so nothing here may change, and it asks nothing of the code
//! that is tuned. It uses only arithmetic that IEEE 754 fixes exactly, so that every machine deals the same shards.

use rustc_hash::FxHashSet;

use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::lattice::Lattice;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::{Colour, Parity};
use crate::methods::join::geometry::unit::{CellRange, Unit};

/// The placements in a block.
const BLOCK: f64 = 512.0;

/// The thresholds by which that release chose a colour's loop: the placements for each column set, and the surplus.
const SLOTS_FROM: f64 = 30.0;
const SPARSE_FROM: usize = 5;

#[derive(Clone, Copy)]
enum PricedLoop {
    Lanes,
    Slots,
    Sparse,
}

/// The prices in one level.
pub struct CostModel<'a> {
    level: &'a Level,
    /// The loop of each colour.
    loops: [PricedLoop; 2],
    /// For each limit on the even column sets, the groups of queries that stand for them.
    groups: Vec<usize>,
    /// For each colour and each limit on the odd column sets, the rows of a table.
    table_rows: [Vec<usize>; 2],
}

impl<'a> CostModel<'a> {
    pub fn new(level: &'a Level) -> Self {
        let colours = [Colour::Black, Colour::White];
        let loops = colours.map(|colour| priced_loop(level, colour));
        if level.is_constrained() {
            let rows: Vec<usize> = (0..=level.column_sets(Parity::Odd)).collect();
            return Self { level, loops, groups: open_groups(level), table_rows: [rows.clone(), rows] };
        }
        Self {
            level,
            loops,
            groups: folded_groups(level),
            table_rows: colours.map(|colour| folded_rows(level, colour)),
        }
    }

    /// A unit's time on one core, roughly in nanoseconds, without building the lists.
    pub fn cost(&self, unit: Unit) -> f64 {
        let level = self.level;
        let range = level.cells(unit);
        let cost = |lattices| self.join_cost(lattices, unit, range);
        if !level.slides {
            return cost(level.lattices(level.light(), unit, false)) + cost(level.lattices(level.heavy(), unit, false));
        }
        let (_, patterns) = level.circle_joins(unit);
        patterns.into_iter().flat_map(|pattern| pattern.lights.into_iter().chain(pattern.heavy)).map(cost).sum()
    }

    fn join_cost(&self, [queries, tree]: [Lattice; 2], unit: Unit, range: CellRange) -> f64 {
        let level = self.level;
        let colour = tree.colour;
        let groups = self.groups[range.even] as f64;
        let rows = self.table_rows[colour as usize][range.odd] as f64;
        let unfolded_groups = if level.is_constrained() { groups } else { range.even as f64 };
        let queries = queries.expected_within(level, range.even) * groups / unfolded_groups;
        let slots = tree.expected_within(level, range.odd) * rows / range.odd as f64;
        let per_query = 1.0 + level.queens(colour) as f64 / 12.0;
        // The more queens a colour has, the more diagonals its blocks share, and the fewer hits they have.
        let surplus = (2 * level.queens(colour)).saturating_sub(level.size);
        let join = match self.loops[colour as usize] {
            PricedLoop::Lanes => {
                let blocks = (slots + 4.0 * rows) / BLOCK + 0.5;
                blocks * (400.0 + 1.6 * per_query * queries + 12.0 * groups)
            }
            PricedLoop::Slots => {
                let blocks = slots / BLOCK + 0.5;
                let filtered_by = power(blocks.max(1.0), 12 + surplus.min(19) as u32);
                blocks * (400.0 + 1.8 * per_query * queries / filtered_by + 40.0 * groups)
            }
            PricedLoop::Sparse => {
                let blocks = slots / BLOCK + 0.1;
                let spread = relative_spread(level, unit);
                // Past this surplus the lattices are crowded, and the filters pass far less still.
                let crowded = if level.heavy() == Colour::Black { 7.5 } else { 5.0 };
                let thinning = 6.0 / surplus as f64 * (crowded / surplus as f64).min(1.0);
                let blocks_in_tree = f64::from(level.patch().side) * blocks;
                let tested = queries / power(blocks_in_tree.max(1.0), 14) * 0.55 * thinning * thinning;
                blocks * (400.0 + per_query * tested * (1.5 + 1.5 * spread * spread * spread))
            }
        };
        1000.0 + join + 0.1 * groups * rows
    }
}

fn priced_loop(level: &Level, colour: Colour) -> PricedLoop {
    if colour == level.heavy() && level.surplus() >= SPARSE_FROM {
        PricedLoop::Sparse
    } else if level.placements_per_column_set(colour) >= SLOTS_FROM {
        PricedLoop::Slots
    } else {
        PricedLoop::Lanes
    }
}

/// With constraints there is no folding, but some even column sets are ruled out.
fn open_groups(level: &Level) -> Vec<usize> {
    let mut groups = vec![0];
    for rank in 0..level.family(Parity::Even).len() as Rank {
        groups.push(groups[usize::from(rank)] + usize::from(level.families.is_open(Parity::Even, rank)));
    }
    groups
}

/// Folding keeps the first of each mirror pair of even column sets.
fn folded_groups(level: &Level) -> Vec<usize> {
    let even = level.family(Parity::Even);
    let mut groups = vec![0];
    for rank in 0..even.len() as Rank {
        groups.push(groups[usize::from(rank)] + usize::from(rank <= even.reversed(rank)));
    }
    groups
}

/// Folding needs a row for each odd column set and for its image, which on an even board is shifted by a column.
fn folded_rows(level: &Level, colour: Colour) -> Vec<usize> {
    let odd = level.family(Parity::Odd);
    let shift = usize::from(level.size.is_multiple_of(2));
    let mut seen = FxHashSet::default();
    let mut rows = vec![0];
    for columns in level.odd_columns() {
        let set = colour.lines(odd.set(columns.rank), odd.width);
        seen.extend([set.0 << shift, set.reversed(odd.width).0]);
        rows.push(seen.len());
    }
    rows
}

/// The spread of the heavy colour's rows, over the mean of all sets. Rows that are spread widely have far more hits.
pub fn relative_spread(level: &Level, unit: Unit) -> f64 {
    let queens = level.queens(level.heavy()) as f64;
    let size = level.size as f64;
    f64::from(level.spread(unit)) * 12.0 / (queens * (queens - 1.0) * size * (size + 1.0))
}

/// `x` to the power `numerator / 32`, which is below 1. Unlike `powf`, square roots are the same everywhere.
fn power(x: f64, numerator: u32) -> f64 {
    let mut root = x;
    let mut product = 1.0;
    for bit in [16, 8, 4, 2, 1] {
        root = root.sqrt();
        product *= if numerator & bit != 0 { root } else { 1.0 };
    }
    product
}
