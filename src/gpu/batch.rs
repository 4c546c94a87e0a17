//! Turning bands of routes into orders for the kernels.
//!
//! Every light join gets a table of its own. Those of a stretch are weighed into one heavy table, which its heavy
//! join then multiplies. So a batch is three rounds of independent orders.
//!
//! What the host writes fills the scratch space from its start, so that one copy takes it all. What must start as
//! zeros fills it from its end.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};
use rustc_hash::FxHashMap;

use super::kernel_set::Program;
use super::layout::{BlockList, BunchRange, JoinOrder, QueryList, Squares, Sum, Table, WeighOrder};
use super::loaded::{Directory, Outline, taken_by};
use crate::join::home::Renumbering;
use crate::join::level::Level;
use crate::join::route::{Join, Route, Tactics};
use crate::join::{QueryForm, Technique};

/// The most orders in a launch, less those that one more band could add.
const MOST_ORDERS: usize = 65_535 - 128;

/// A batch ends once the host has written so many bytes for it. It holds two for each GPU, in the margin of its budget.
const ENOUGH_WRITTEN: usize = 2 << 20;

/// A band of a route, with its level and that level's position.
pub struct Piece<'a> {
    pub position: usize,
    pub level: &'a Level,
    pub tactics: &'a Tactics,
    pub route: &'a Route,
    pub groups: Range<usize>,
}

/// An order, with what is needed to tell how long it will take.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub order: JoinOrder,
    /// Roughly, in its band.
    pub queries: f64,
    pub is_bunched: bool,
}

/// A piece's sums among those of one kernel, and what their total is multiplied and divided by.
struct Account {
    program: Program,
    sums: Range<usize>,
    weight: u32,
    copies: usize,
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
    pub scan: Vec<Meeting>,
    written: Vec<u8>,
    zeros_start: u64,
    /// By level and join, for the bands of one route to share.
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
            scan: Vec::new(),
            written: Vec::new(),
            zeros_start: directory.scratch.end,
            renumbered: FxHashMap::default(),
            accounts: Vec::new(),
        }
    }

    /// Whether it may take another band, which needs at most `bytes`.
    pub fn has_room(&self, bytes: u64) -> bool {
        let tables = (self.tabulate.len() + self.multiply.len() + self.scan.len()) as u64;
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

    /// Says where so many zero bytes will be.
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

    /// By block of an order, the diagonals that its queries are filtered by.
    pub fn filters(&self, order: &JoinOrder) -> impl Iterator<Item = u32> {
        let words = self.written[(order.blocks.common - self.directory.scratch.start) as usize..].as_chunks().0;
        words[..order.blocks.count as usize].iter().copied().map(u32::from_le_bytes)
    }

    fn table(&mut self, groups: &Range<usize>, rows: usize) -> Table {
        let cells = self.zeros(Table::bytes(groups.len(), rows));
        Table { cells, first_group: groups.start as u32, groups: groups.len() as u32, rows: rows as u32, unused: 0 }
    }

    fn meeting(&mut self, piece: &Piece, join: Join, table: Table) -> Meeting {
        let [queries, tree] = join.recipes().map(|recipe| &self.directory.lists[&(piece.position, recipe)]);
        let (Outline::Queries { squares, mean_queries, band_starts }, Outline::Tree { common }) =
            (&*queries.outline, &*tree.outline)
        else {
            unreachable!("even columns give queries, and odd ones a tree")
        };
        let renumbered = self.renumbered.get(&(piece.position, join)).copied().unwrap_or_else(|| {
            let renumbering = Renumbering::new(squares, join.to_tree);
            let filters: Vec<u32> = common.iter().map(|&common| renumbering.filter(common)).collect();
            Renumbered {
                squares: self.write(&[Squares { in_blocks: renumbering.squares, in_queries: squares.bits }]),
                common: self.write(&filters),
            }
        });
        self.renumbered.insert((piece.position, join), renumbered);

        let &[mut groups, pairs, chunks] = &queries.arrays[..] else { unreachable!("queries have three arrays") };
        let mut groups_read = table.groups as usize;
        if let Some(starts) = band_starts {
            let band_groups = piece.tactics.tuning.band_groups;
            let band = piece.groups.start / band_groups;
            assert!(piece.groups.end <= (band + 1) * band_groups, "bunches serve one band");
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

    pub fn add(&mut self, piece: &Piece) {
        let Piece { position, level, tactics, route, ref groups } = *piece;
        let frame = tactics.frame(level);
        let [faces, has_image] = self.directory.weights[position];
        let mut lights = FxHashMap::<Join, Table>::default();
        let mut heavies = Vec::new();
        // Only a circle has several stretches, and it has one member.
        let mut entering = None;
        for stretch in &route.stretches {
            let first_light = entering;
            entering = stretch.lights.last().copied().or(entering);
            let Some(heavy_join) = stretch.heavy else { continue };
            let heavy = self.table(groups, route.whole.members * route.whole.rows);
            heavies.push(self.meeting(piece, heavy_join, heavy));
            for member in &route.members {
                let range = member.range;
                let own = groups.start..groups.end.min(frame.groups(range.even));
                let joins = [first_light.unwrap_or(member.opening)].into_iter().chain(stretch.lights.iter().copied());
                for join in joins.filter(|_| !own.is_empty()) {
                    let rows = frame.table_rows(level.heavy.other(), range) + 1;
                    // Members may have one join, but different extents.
                    let known = lights.get(&join).filter(|_| route.members.len() == 1).copied();
                    let light = known.unwrap_or_else(|| {
                        let table = self.table(&own, rows);
                        let meeting = self.meeting(piece, join, table);
                        self.tabulate.push(meeting);
                        lights.insert(join, table);
                        table
                    });
                    self.weigh.push(WeighOrder {
                        light,
                        heavy,
                        faces,
                        has_image,
                        first_row: (member.place * route.whole.rows) as u32,
                        odd: range.odd as u32,
                        doubled_odd: range.doubled_odd as u32,
                        doubled_groups: frame.groups(range.doubled_even) as u32,
                        factor: member.factor,
                        unused: 0,
                    });
                }
            }
        }
        let is_scan = tactics.heavy == Technique::Scan || tactics.tuning.query_form == QueryForm::Bunches;
        let (program, meetings) =
            if is_scan { (Program::Scan, &mut self.scan) } else { (Program::Multiply, &mut self.multiply) };
        let sums = meetings.len()..meetings.len() + heavies.len();
        meetings.extend(heavies);
        self.accounts.push(Account { program, sums, weight: route.weight, copies: tactics.tuning.copies });
    }

    /// Each piece's solutions, from the sums of the multiplications and then those of the scans.
    pub fn totals(&self, sums: &[Sum]) -> Vec<u128> {
        let (multiplied, scanned) = sums.split_at(self.multiply.len());
        let total = |Account { program, sums, weight, copies }: &Account| {
            let own = &if *program == Program::Scan { scanned } else { multiplied }[sums.clone()];
            own.iter().map(|&sum| u128::from(sum)).sum::<u128>() * u128::from(*weight) / copies.pow(2) as u128
        };
        self.accounts.iter().map(total).collect()
    }
}
