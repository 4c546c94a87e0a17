//! Counting one band of a route.

use super::circle::Stretch;
use super::counters::{CountLanes, CountSlots, Counts, Strip};
use super::flush::Flush;
use super::level::{CellRange, Level};
use super::list::{List, Recipe};
use super::pairs::with_lookups;
use super::queries::Live;
use super::route::{Join, Route};
use super::scan::{Hits, scan};
use super::sieve::{Sieve, Walk};
use super::table::{Add, Band, Cell, STRIP, Table, Weigh};
use super::tuning::{Technique, Tuning};
use crate::run::{Halt, Stopped};
use crate::simd::{Bits, Isa};

/// What a band is counted from.
pub struct Piece<'a> {
    pub level: &'a Level,
    pub tuning: &'a Tuning,
    pub route: &'a Route,
    pub band: Band,
    pub list: &'a dyn Fn(Recipe) -> &'a List,
    pub isa: Isa,
    pub halt: &'a Halt,
}

/// One worker's tables and buffers, kept from piece to piece.
#[derive(Default)]
pub struct Workbench {
    tables: [Vec<Bits>; 4],
    joiner: Joiner,
}

struct Joiner {
    sieve: Sieve,
    counts: Counts,
    hits: Box<Hits>,
}

impl Default for Joiner {
    fn default() -> Self {
        Self { sieve: Sieve::default(), counts: Counts::default(), hits: bytemuck::zeroed_box() }
    }
}

impl Workbench {
    /// The band's solutions, with the weights of its cells and its units.
    pub fn count(&mut self, piece: &Piece) -> Result<u128, Stopped> {
        let sum = match self.count_in::<u16>(piece, 1 << piece.tuning.narrow_bits)? {
            Some(sum) => sum,
            None => self.count_in::<u64>(piece, u64::MAX)?.expect("wide cells hold any count"),
        };
        Ok(sum * u128::from(piece.route.weight) / piece.tuning.copies.pow(2) as u128)
    }

    /// `None` if a cell reaches the limit.
    fn count_in<C: Cell>(&mut self, piece: &Piece, limit: u64) -> Result<Option<u128>, Stopped> {
        let (Self { tables: [heavy, light, opening, summed], joiner }, Piece { level, route, band, isa, .. }) =
            (self, piece);
        let (frame, first) = (route.frame(level), &route.members[0]);
        let rows = route.members.iter().map(|member| frame.table_rows(level.heavy.other(), member.range)).max();
        let light_band = &Band { groups: band.groups.clone(), members: 1, rows: rows.unwrap_or(0) + 1 };
        let (mut heavy, mut light) = (Table::<C>::within(heavy, band), Table::<C>::within(light, light_band));
        let weigh = |light: &_, heavy: &mut _, member| isa.run(Weigh { light, heavy, level, frame, member }) < limit;
        if let [Stretch { lights, heavy: Some(join) }] = &route.stretches[..]
            && lights.is_empty()
        {
            heavy.clear();
            for member in &route.members {
                joiner.tabulate(piece, member.opening, &mut light, member.range)?;
                if !weigh(&light, &mut heavy, member) {
                    return Ok(None);
                }
            }
            return joiner.join::<C, true>(piece, *join, &mut heavy, first.range).map(Some);
        }

        // While the heavy pattern stays, the light tables are added up, and it is joined once with their sum.
        let (opening, summed, mut sum) =
            (Table::<C>::within(opening, light_band), Table::<C>::within(summed, light_band), 0);
        joiner.tabulate(piece, first.opening, &mut light, first.range)?;
        opening.cells.copy_from_slice(light.cells);
        for stretch in &route.stretches {
            summed.cells.copy_from_slice(light.cells);
            for &join in &stretch.lights {
                if join == first.opening {
                    light.cells.copy_from_slice(opening.cells);
                } else {
                    joiner.tabulate(piece, join, &mut light, first.range)?;
                }
                isa.run(Add(summed.cells, light.cells));
            }
            if let Some(join) = stretch.heavy {
                heavy.clear();
                if !weigh(&summed, &mut heavy, first) {
                    return Ok(None);
                }
                sum += joiner.join::<C, true>(piece, join, &mut heavy, first.range)?;
            }
        }
        Ok(Some(sum))
    }
}

impl Joiner {
    fn tabulate<C: Cell>(
        &mut self,
        piece: &Piece,
        join: Join,
        table: &mut Table<C>,
        range: CellRange,
    ) -> Result<(), Stopped> {
        table.clear();
        self.join::<C, false>(piece, join, table, range).map(drop)
    }

    /// Adds a colour's counts to the cells, or gives the sum of their products with those.
    fn join<C: Cell, const MULTIPLY: bool>(
        &mut self,
        &Piece { level, list, isa, halt, .. }: &Piece,
        join: Join,
        table: &mut Table<C>,
        range: CellRange,
    ) -> Result<u128, Stopped> {
        let (Self { sieve, counts, hits }, technique, mut sum) = (self, join.queries.technique, 0);
        let [List::Queries(queries), List::Tree(tree)] = join.recipes().map(list) else {
            unreachable!("even columns come first")
        };
        let (lookups, groups) = (queries.squares.lookups(), table.band.groups.clone());
        if technique == Technique::Scan {
            hits.prepare(table.band);
            let (walk, cells) = (
                Walk { queries, groups, is_scan: true, tree, to_tree: join.to_tree, column_sets: usize::MAX },
                table.cells.as_flattened(),
            );
            sieve.walk(walk, isa, halt, |block, tables, live| {
                sum += with_lookups!(lookups, LOOKUPS => scan::<C, LOOKUPS>(block, tables, live, cells, hits, isa));
            })?;
            return Ok(sum);
        }

        let (frame, in_lanes) = (level.frame(join.queries.is_folded), technique == Technique::Lanes);
        let (groups, spare) = (
            groups.start..groups.end.min(frame.groups(range.even)),
            frame.table_rows(join.queries.lattice.colour, range),
        );
        if groups.is_empty() {
            return Ok(0);
        }
        let walk = Walk {
            queries,
            groups,
            is_scan: false,
            tree,
            to_tree: join.to_tree,
            column_sets: if in_lanes { spare } else { usize::MAX },
        };
        sieve.walk(walk, isa, halt, |block, tables, live| {
            for (first, cells) in (0..live.starts.len() - 1).step_by(STRIP).zip(table.strips(0)) {
                let live = Live { starts: &live.starts[first..live.starts.len().min(first + STRIP + 1)], ..live };
                let (strip, rows, cells) = (Strip { tables, live, counts }, &block.column_sets, &mut cells[..=spare]);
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
