//! Turning bands of routes into orders for the kernels.
//!
//! Every light join gets a table of its own. The tables that one heavy pattern meets are weighed into one heavy table,
//! which its heavy join then multiplies. So a batch is three rounds of independent orders.
//!
//! What the host writes fills the scratch space from its start, so that one copy takes it all. What must start as
//! zeros fills it from its end.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};
use rustc_hash::FxHashMap;

use super::kernel_set::Program;
use super::layout::{BlockList, BunchRange, DeviceTable, JoinOrder, QueryList, Squares, Sum, WeighOrder};
use super::loaded::{Directory, ListOutline, taken_by};
use crate::methods::join::geometry::circle::HeavyPattern;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::renumbering::Renumbering;
use crate::methods::join::lists::spec::Join;
use crate::methods::join::schedule::plan::ListId;
use crate::methods::join::schedule::route::{Joins, Route, RouteUnit};
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::tuning::{QueryForm, Technique};

/// The most orders in a launch, less those that one more band could add.
const MOST_ORDERS: usize = 65_535 - 128;

/// A batch ends once the host has written this many bytes for it. It holds two for each GPU, in the margin of its budget.
const ENOUGH_WRITTEN: usize = 2 << 20;

/// A band of a route, with its level and that level's position.
pub struct RouteBand<'a> {
    pub position: usize,
    pub level: &'a Level,
    pub strategy: &'a LevelStrategy,
    pub route: &'a Route,
    pub groups: Range<usize>,
}

/// An order, with what is needed to tell how long it will take.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub order: JoinOrder,
    /// Roughly the queries in its band.
    pub queries: f64,
    pub is_bunched: bool,
}

/// A band's sums among those of one kernel, and what their total is multiplied by.
struct Account {
    program: Program,
    sums: Range<usize>,
    weight: u32,
}

/// Where the renumbered diagonals of a join are.
#[derive(Clone, Copy)]
struct Renumbered {
    squares: u64,
    common: u64,
}

pub struct Batch<'a> {
    directory: &'a Directory,
    pub tabulate: Vec<Meeting>,
    pub weigh: Vec<WeighOrder>,
    pub multiply: Vec<Meeting>,
    pub sparse: Vec<Meeting>,
    written: Vec<u8>,
    zeros_start: u64,
    /// The renumbering of each level and join, which the bands of one route share.
    renumbered: FxHashMap<(usize, Join), Renumbered>,
    accounts: Vec<Account>,
}

impl<'a> Batch<'a> {
    /// A bound on what one table's orders take: its join, a sum, two weighings, and alignment.
    const ORDER_BYTES: u64 = 1024;

    /// A bound on what one table adds to a batch besides its cells and its blocks' common diagonals.
    pub const BYTES_PER_TABLE: u64 = Self::ORDER_BYTES + size_of::<Squares>() as u64 + 2 * 128;

    pub fn new(directory: &'a Directory) -> Self {
        Self {
            directory,
            tabulate: Vec::new(),
            weigh: Vec::new(),
            multiply: Vec::new(),
            sparse: Vec::new(),
            written: Vec::new(),
            zeros_start: directory.scratch.end,
            renumbered: FxHashMap::default(),
            accounts: Vec::new(),
        }
    }

    /// Whether it may take another band, which needs at most `bytes`.
    pub fn has_room(&self, bytes: u64) -> bool {
        let tables = (self.tabulate.len() + self.multiply.len() + self.sparse.len()) as u64;
        let fits = self.written_end() + tables * Self::ORDER_BYTES + bytes <= self.zeros_start;
        fits && self.weigh.len() <= MOST_ORDERS && self.written.len() < ENOUGH_WRITTEN
    }

    fn written_end(&self) -> u64 {
        self.directory.scratch.start + self.written.len() as u64
    }

    /// Says where the values will be.
    pub fn write<T: Pod>(&mut self, values: &[T]) -> u64 {
        let at = self.written_end();
        self.written.extend_from_slice(cast_slice(values));
        self.written.resize(taken_by(self.written.len()) as usize, 0);
        assert!(self.written_end() <= self.zeros_start, "a batch outgrew its bound");
        at
    }

    /// Reserves `bytes` zero bytes, and says where they will be.
    pub fn zeros(&mut self, bytes: usize) -> u64 {
        assert!(self.written_end() + taken_by(bytes) <= self.zeros_start, "a batch outgrew its bound");
        self.zeros_start -= taken_by(bytes);
        self.zeros_start
    }

    /// Everything that was written, and where it goes.
    pub fn all_written(&self) -> (u64, &[u8]) {
        (self.directory.scratch.start, &self.written)
    }

    pub fn all_zeros(&self) -> Range<u64> {
        self.zeros_start..self.directory.scratch.end
    }

    /// For each block of an order, the diagonals that its queries are filtered by.
    pub fn filters(&self, order: &JoinOrder) -> impl Iterator<Item = u32> {
        let words = self.written[(order.blocks.common - self.directory.scratch.start) as usize..].as_chunks().0;
        words[..order.blocks.count as usize].iter().copied().map(u32::from_le_bytes)
    }

    fn table(&mut self, groups: &Range<usize>, rows: usize) -> DeviceTable {
        let cells = self.zeros(DeviceTable::bytes(groups.len(), rows));
        DeviceTable {
            cells,
            first_group: groups.start as u32,
            groups: groups.len() as u32,
            rows: rows as u32,
            unused: 0,
        }
    }

    fn meeting(&mut self, source: &RouteBand, join: Join, table: DeviceTable) -> Meeting {
        let [queries, tree] = join.specs().map(|spec| &self.directory.lists[&ListId { level: source.position, spec }]);
        let (ListOutline::Queries { squares, mean_queries, band_starts }, ListOutline::Tree { common }) =
            (&*queries.outline, &*tree.outline)
        else {
            unreachable!("even columns give queries, and odd ones a tree")
        };
        let renumbered = self.renumbered.get(&(source.position, join)).copied().unwrap_or_else(|| {
            let renumbering = Renumbering::new(squares, join.to_tree);
            let filters: Vec<u32> = common.iter().map(|&common| renumbering.filter(common)).collect();
            Renumbered {
                squares: self.write(&[Squares { in_blocks: renumbering.squares, in_queries: squares.bits }]),
                common: self.write(&filters),
            }
        });
        self.renumbered.insert((source.position, join), renumbered);

        let &[mut groups, pairs, chunks] = &queries.arrays[..] else { unreachable!("queries have three arrays") };
        let mut groups_read = table.groups as usize;
        if let Some(starts) = band_starts {
            let band_groups = source.strategy.tuning.band_groups;
            let band = source.groups.start / band_groups;
            assert!(source.groups.end <= (band + 1) * band_groups, "bunches serve one band");
            groups = self.write(&[BunchRange { common: groups, first: starts[band], end: starts[band + 1] }]);
            groups_read = band_groups.min(usize::from(join.queries.column_sets) - band * band_groups);
        }
        let order = JoinOrder {
            queries: QueryList {
                squares: renumbered.squares,
                groups,
                pairs,
                chunks,
                rows: squares.board_rows.len() as u32,
                // The kernels divide by the width, even for N = 0.
                width: squares.width.max(1) as u32,
            },
            blocks: BlockList { blocks: tree.arrays[0], common: renumbered.common, count: common.len() as u64 },
            table,
        };
        Meeting { order, queries: mean_queries * groups_read as f64, is_bunched: band_starts.is_some() }
    }

    /// Orders a heavy join, and the weighing of its light tables into its own. `lights` has, for each of those, its unit
    /// and its join. `tables` has the light tables that may be used again.
    fn add_heavy<'u>(
        &mut self,
        source: &RouteBand,
        heavy_join: Join,
        lights: impl Iterator<Item = (&'u RouteUnit, Join)>,
        tables: &mut FxHashMap<(usize, Join), DeviceTable>,
    ) -> Meeting {
        let RouteBand { position, level, strategy, route, ref groups } = *source;
        let frame = strategy.frame(level);
        let [mirror_rows, has_image] = self.directory.weights[position];
        let heavy = self.table(groups, route.whole.units * route.whole.rows);
        let meeting = self.meeting(source, heavy_join, heavy);
        for (RouteUnit { cells, .. }, join) in lights {
            let range = cells.range;
            let own = groups.start..groups.end.min(frame.groups(range.even));
            if own.is_empty() {
                continue;
            }
            // Units may have one join, but different extents.
            let light = *tables.entry((cells.place, join)).or_insert_with(|| {
                let table = self.table(&own, frame.table_rows(level.light(), range) + 1);
                let meeting = self.meeting(source, join, table);
                self.tabulate.push(meeting);
                table
            });
            self.weigh.push(WeighOrder {
                light,
                heavy,
                mirror_rows,
                has_image,
                first_row: (cells.place * route.whole.rows) as u32,
                odd: range.odd as u32,
                doubled_odd: range.doubled_odd as u32,
                doubled_groups: frame.groups(range.doubled_even) as u32,
                factor: cells.factor,
                unused: 0,
            });
        }
        meeting
    }

    pub fn add(&mut self, source: &RouteBand) {
        let RouteBand { strategy, route, .. } = *source;
        let mut tables = FxHashMap::default();
        let mut heavies = Vec::new();
        match &route.joins {
            Joins::Rows { units, heavy } => {
                let lights = units.iter().map(|unit| (unit, unit.first_light));
                heavies.push(self.add_heavy(source, *heavy, lights, &mut tables));
            }
            Joins::Circle { unit, patterns } => {
                let mut entering = unit.first_light;
                for HeavyPattern { lights, heavy } in patterns {
                    let met = [entering].into_iter().chain(lights.iter().copied()).map(|join| (unit, join));
                    heavies.extend(heavy.map(|heavy| self.add_heavy(source, heavy, met, &mut tables)));
                    entering = lights.last().copied().unwrap_or(entering);
                }
            }
            Joins::BySquare { .. } => unreachable!("a count by square is refused on a GPU"),
        }
        let is_sparse = strategy.heavy == Technique::Sparse || strategy.tuning.query_form == QueryForm::Bunches;
        let (program, meetings) =
            if is_sparse { (Program::Sparse, &mut self.sparse) } else { (Program::Multiply, &mut self.multiply) };
        let sums = meetings.len()..meetings.len() + heavies.len();
        meetings.extend(heavies);
        self.accounts.push(Account { program, sums, weight: route.weight });
    }

    /// Each band's solutions, from the sums of the multiplications and then those of the sparse joins.
    pub fn totals(&self, sums: &[Sum]) -> Vec<u128> {
        let (multiplied, looked_up) = sums.split_at(self.multiply.len());
        let total = |Account { program, sums, weight }: &Account| {
            let own = &if *program == Program::Sparse { looked_up } else { multiplied }[sums.clone()];
            own.iter().map(|&sum| u128::from(sum)).sum::<u128>() * u128::from(*weight)
        };
        self.accounts.iter().map(total).collect()
    }
}
