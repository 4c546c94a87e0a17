//! One join within a band: the walk down its tree, and the loop that takes its hits to the table.

use std::ops::Range;

use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::unit::CellRange;
use crate::methods::join::lists::queries::{LiveQueries, Queries};
use crate::methods::join::lists::spec::{Join, List, ListSpec};
use crate::methods::join::lists::tree::Tree;
use crate::methods::join::loops::band::{Band, STRIP};
use crate::methods::join::loops::cell::Cell;
use crate::methods::join::loops::counters::{CountLanes, CountSlots, Counts, Strip};
use crate::methods::join::loops::flush::Flush;
use crate::methods::join::loops::pairs::with_lookups;
use crate::methods::join::loops::sparse::Hits;
use crate::methods::join::loops::table::CellTable;
use crate::methods::join::loops::walk::{TreeWalker, Walk};
use crate::methods::join::schedule::route::Route;
use crate::methods::join::tuning::{Technique, Tuning};
use crate::run::control::{Halt, Stopped};
use crate::simd::kernel::Isa;
use crate::simd::picks::Picks;

/// What a band is counted from.
pub struct BandInputs<'a> {
    pub level: &'a Level,
    pub tuning: &'a Tuning,
    pub route: &'a Route,
    pub band: Band,
    /// Finds each of the route's lists.
    pub list: &'a dyn Fn(ListSpec) -> &'a List,
    pub isa: Isa,
    pub halt: &'a Halt,
}

impl BandInputs<'_> {
    fn lists(&self, join: Join) -> (&Queries, &Tree) {
        match join.specs().map(self.list) {
            [List::Queries(queries), List::Tree(tree)] => (queries, tree),
            _ => unreachable!("even columns give queries, and odd ones a tree"),
        }
    }
}

/// One worker's buffers for its joins.
pub struct Joiner {
    walker: TreeWalker,
    counts: Counts,
    hits: Box<Hits>,
}

impl Default for Joiner {
    fn default() -> Self {
        Self { walker: TreeWalker::default(), counts: Counts::default(), hits: bytemuck::zeroed_box() }
    }
}

impl Joiner {
    /// Fills a table with the light colour's counts.
    pub fn tabulate<C: Cell>(
        &mut self,
        inputs: &BandInputs,
        join: Join,
        table: &mut CellTable<C>,
        range: CellRange,
    ) -> Result<(), Stopped> {
        table.clear();
        // The table has room for any unit of the route. This one may need less of it.
        let frame = inputs.route.frame(inputs.level);
        let groups = table.band.groups.start..table.band.groups.end.min(frame.groups(range.even));
        let spare_row = frame.table_rows(inputs.level.light(), range);
        if !groups.is_empty() {
            self.count::<C, false>(inputs, join, table, groups, spare_row)?;
        }
        Ok(())
    }

    /// The sum of the heavy colour's counts, each times its cell.
    pub fn multiply<C: Cell>(
        &mut self,
        inputs: &BandInputs,
        join: Join,
        table: &mut CellTable<C>,
    ) -> Result<u128, Stopped> {
        let band = table.band;
        match join.queries.technique {
            Technique::Lanes | Technique::Slots => {
                self.count::<C, true>(inputs, join, table, band.groups.clone(), band.units * band.rows - 1)
            }
            Technique::Sparse => self.look_up(inputs, join, table),
        }
    }

    /// Looks up each hit by itself.
    fn look_up<C: Cell>(&mut self, inputs: &BandInputs, join: Join, table: &CellTable<C>) -> Result<u128, Stopped> {
        let Self { walker, hits, .. } = self;
        let (queries, tree) = inputs.lists(join);
        let lookups = queries.squares.lookups();
        let groups = table.band.groups.clone();
        let cells = table.cells.as_flattened();
        hits.prepare(table.band);

        let mut sum = 0;
        let walk = Walk { queries, groups, is_sparse: true, tree, to_tree: join.to_tree, column_sets: usize::MAX };
        walker.walk(walk, inputs.isa, inputs.halt, |block, tables, live| {
            sum += with_lookups!(lookups, LOOKUPS => hits.add_block::<C, LOOKUPS>(block, tables, live, cells, inputs.isa));
        })?;
        Ok(sum + hits.finish(cells))
    }

    /// Counts the hits of each strip of some groups. The counts are added to the cells, or else they `MULTIPLY` them,
    /// and the result is the sum of the products. Slots that belong past the spare row go to that one.
    fn count<C: Cell, const MULTIPLY: bool>(
        &mut self,
        inputs: &BandInputs,
        join: Join,
        table: &mut CellTable<C>,
        groups: Range<usize>,
        spare_row: usize,
    ) -> Result<u128, Stopped> {
        let Self { walker, counts, .. } = self;
        let isa = inputs.isa;
        let (queries, tree) = inputs.lists(join);
        let lookups = queries.squares.lookups();
        let in_lanes = join.queries.technique == Technique::Lanes;
        let column_sets = if in_lanes { spare_row } else { usize::MAX };
        let last_row = u16::try_from(spare_row).expect("a strategy keeps rows within 16 bits");

        let mut sum = 0;
        let walk = Walk { queries, groups, is_sparse: false, tree, to_tree: join.to_tree, column_sets };
        walker.walk(walk, isa, inputs.halt, |block, tables, live| {
            let rows = &Picks::up_to(last_row, &block.column_sets);
            for (first, cells) in (0..live.starts.len() - 1).step_by(STRIP).zip(table.strips()) {
                let starts = &live.starts[first..live.starts.len().min(first + STRIP + 1)];
                let strip = Strip { tables, live: LiveQueries { starts, ..live }, counts };
                sum += if in_lanes {
                    with_lookups!(lookups, LOOKUPS => isa.run(CountLanes::<LOOKUPS>(strip)));
                    isa.run(Flush::<C, 8, MULTIPLY> { counts, rows, cells })
                } else {
                    with_lookups!(lookups, LOOKUPS => isa.run(CountSlots::<LOOKUPS>(strip)));
                    isa.run(Flush::<C, 4, MULTIPLY> { counts, rows, cells })
                };
            }
        })?;
        Ok(sum)
    }
}
