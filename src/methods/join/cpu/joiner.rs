//! One join within a band: the walk down its tree, and the loop that takes its hits to the table.

use std::ops::Range;

use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::unit::CellRange;
use crate::methods::join::lists::queries::{LiveQueries, Queries};
use crate::methods::join::lists::spec::{Join, List, ListSpec};
use crate::methods::join::lists::tree::Tree;
use crate::methods::join::loops::band::{Band, STRIP};
use crate::methods::join::loops::cell::Cell;
use crate::methods::join::loops::counters::{CountLanes, CountSlots, Counts, RowsAhead, Strip};
use crate::methods::join::loops::flush::{AddCounts, MultiplyCounts};
use crate::methods::join::loops::pairs::with_lookups;
use crate::methods::join::loops::sparse::{Hits, SparseCells};
use crate::methods::join::loops::table::CellTable;
use crate::methods::join::loops::walk::{TreeWalker, Walk};
use crate::methods::join::schedule::route::Route;
use crate::methods::join::tuning::{Technique, Tuning};
use crate::run::control::{Halt, Stopped};
use crate::simd::Bits;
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
    /// The bytes that it moves from and to the memory, if it finds nothing in the cache at its start. A table that does
    /// not fit the cache is cleared, filled, and read about once.
    #[cfg(feature = "simulator")]
    pub fn traffic(&self) -> usize {
        let of_list = |spec| match (self.list)(spec) {
            List::Queries(queries) => queries.bytes() * self.band.groups.len() / usize::from(spec.column_sets),
            List::Tree(tree) => size_of_val(&tree.blocks[..]),
            List::Steps(_) | List::Bunches(_) => unreachable!("only a GPU has those"),
        };
        let table = self.band.len() * size_of::<[u16; STRIP]>();
        let mut traffic = if table > self.tuning.cache_bytes { 4 * table } else { 0 };
        // The lists in the cache, the last used first. They share it with a heavy table and up to three light ones.
        let room = self.tuning.cache_bytes.saturating_sub(4 * table);
        let mut cached: Vec<ListSpec> = Vec::new();
        for spec in self.route.specs() {
            match cached.iter().position(|&own| own == spec) {
                Some(place) => _ = cached.remove(place),
                None => traffic += of_list(spec),
            }
            cached.insert(0, spec);
            while cached.iter().copied().map(of_list).sum::<usize>() > room {
                cached.pop();
            }
        }
        traffic
    }

    /// Whether a table is so large that its rows should be asked for before they are needed.
    fn fetches_ahead(&self, table: &Band) -> bool {
        table.len() * size_of::<[u16; STRIP]>() >= self.tuning.fetches_ahead_from
    }

    fn lists(&self, join: Join) -> (&Queries, &Tree) {
        match join.specs().map(self.list) {
            [List::Queries(queries), List::Tree(tree)] => (queries, tree),
            _ => unreachable!("even columns give queries, and odd ones a tree"),
        }
    }
}

/// Some bits of each cell in one strip of a heavy table.
#[derive(Clone, Copy)]
pub struct Digit<'a> {
    /// The place of the lowest of those bits.
    pub shift: u32,
    pub cells: &'a [[u16; STRIP]],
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
        if groups.is_empty() {
            return Ok(());
        }
        let strip_len = table.strip_len();
        // A join seldom fills wide cells, so only narrow ones are fetched.
        let is_far = C::VECTORS == 1 && inputs.fetches_ahead(table.band);
        let first_row = table.cells.as_ptr();
        let far_strip = |strip| is_far.then(|| first_row.wrapping_add(strip * strip_len).cast());
        self.count(inputs, join, groups, spare_row, far_strip, |strip, counts, rows| {
            let cells = &mut table.cells[strip * strip_len..];
            match join.queries.technique {
                Technique::Lanes | Technique::FilteredLanes => {
                    inputs.isa.run(AddCounts::<C, 8> { counts, rows, cells })
                }
                Technique::Slots | Technique::Sparse => inputs.isa.run(AddCounts::<C, 4> { counts, rows, cells }),
            }
        })?;
        // It has the hits of many column sets that do not count, and would look like a cell that is too large.
        table.strips().for_each(|rows| rows[spare_row] = [C::from(0); STRIP]);
        Ok(())
    }

    /// The sum of the heavy colour's counts, each times its cell. A table of large cells comes as several digits, and
    /// the hits are still counted only once.
    pub fn multiply<'a, Digits: IntoIterator<Item = Digit<'a>>>(
        &mut self,
        inputs: &BandInputs,
        join: Join,
        digits_of_strip: impl Fn(usize) -> Digits,
    ) -> Result<u128, Stopped> {
        let BandInputs { band, isa, .. } = inputs;
        let in_lanes = join.queries.technique.has_lanes();
        let mut sum = 0;
        let is_far = inputs.fetches_ahead(band);
        let far_strip =
            |strip| digits_of_strip(strip).into_iter().next().filter(|_| is_far).map(|low| low.cells.as_ptr());
        self.count(inputs, join, band.groups.clone(), band.units * band.rows - 1, far_strip, |strip, counts, rows| {
            for Digit { cells, shift } in digits_of_strip(strip) {
                let product = match in_lanes {
                    true => isa.run(MultiplyCounts::<8> { counts, rows, cells }),
                    false => isa.run(MultiplyCounts::<4> { counts, rows, cells }),
                };
                sum += u128::from(product) << shift;
            }
        })?;
        Ok(sum)
    }

    /// The same sum, by looking up each hit by itself.
    pub fn look_up(&mut self, inputs: &BandInputs, join: Join, cells: SparseCells) -> Result<u128, Stopped> {
        let Self { walker, hits, .. } = self;
        let (queries, tree) = inputs.lists(join);
        let lookups = queries.squares.lookups();
        let groups = inputs.band.groups.clone();
        hits.prepare(&inputs.band);

        let mut sum = 0;
        let walk = Walk { queries, groups, is_sparse: true, tree, to_tree: join.to_tree, column_sets: usize::MAX };
        walker.walk(walk, inputs.isa, inputs.halt, |block, tables, live| {
            sum += with_lookups!(lookups, LOOKUPS => hits.add_block::<LOOKUPS>(block, tables, live, cells, inputs.isa));
        })?;
        Ok(sum + hits.finish(cells))
    }

    /// Counts the hits of each block with each strip of some groups. `flush` gets the strip's number, the counts, and
    /// each slot's row. Slots that belong past the spare row have that one. `far_strip` says where a strip's cells are, if
    /// they are to be fetched ahead.
    fn count(
        &mut self,
        inputs: &BandInputs,
        join: Join,
        groups: Range<usize>,
        spare_row: usize,
        far_strip: impl Fn(usize) -> Option<*const [u16; STRIP]>,
        mut flush: impl FnMut(usize, &Counts, &Picks<{ Bits::LEN }>),
    ) -> Result<(), Stopped> {
        let Self { walker, counts, .. } = self;
        let isa = inputs.isa;
        let (queries, tree) = inputs.lists(join);
        let lookups = queries.squares.lookups();
        let in_lanes = join.queries.technique.has_lanes();
        let column_sets = if join.queries.technique == Technique::Lanes { spare_row } else { usize::MAX };
        let last_row = u16::try_from(spare_row).expect("a strategy keeps rows within 16 bits");

        let walk = Walk { queries, groups, is_sparse: false, tree, to_tree: join.to_tree, column_sets };
        walker.walk(walk, isa, inputs.halt, |block, tables, live| {
            let rows = &Picks::up_to(last_row, &block.column_sets);
            for first in (0..live.starts.len() - 1).step_by(STRIP) {
                let starts = &live.starts[first..live.starts.len().min(first + STRIP + 1)];
                let strip = Strip { tables, live: LiveQueries { starts, ..live }, counts };
                if in_lanes {
                    with_lookups!(lookups, LOOKUPS => isa.run(CountLanes::<LOOKUPS>(strip)));
                } else {
                    let ahead = far_strip(first / STRIP).map(|cells| RowsAhead { cells, rows: &block.column_sets });
                    with_lookups!(lookups, LOOKUPS => isa.run(CountSlots::<LOOKUPS>(strip, ahead)));
                }
                flush(first / STRIP, counts, rows);
            }
        })
    }
}
