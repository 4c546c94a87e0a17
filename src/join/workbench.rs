//! Counting one band of a route.

use super::counters::{CountLanes, CountSlots, Counts, Strip};
use super::flush::{Flush, TableRows};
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
    tables: [Vec<Bits>; 3],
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
        let (Self { tables: [light, opening, summed], joiner }, Piece { level, route, band, isa, .. }) = (self, piece);
        let mut light = Table::<C>::within(light, band);
        light.clear();
        for member in &route.members {
            joiner.join::<C, false>(piece, member.opening, &mut light, member.place, member.range)?;
        }
        let range = route.members[0].range;
        let multiply = |joiner: &mut Joiner, table: &mut Table<C>, heavy: Option<Join>| {
            let Some(heavy) = heavy else { return Ok(Some(0)) };
            let weighed = route.members.iter().map(|member| {
                isa.run(Weigh { table, level, member: member.place, range: member.range, factor: member.factor })
            });
            let is_sound = weighed.fold(0, |all, bits| all | bits) < limit;
            is_sound.then(|| joiner.join::<C, true>(piece, heavy, table, 0, range)).transpose()
        };
        if let [stretch] = &route.stretches[..]
            && stretch.lights.is_empty()
        {
            return multiply(joiner, &mut light, stretch.heavy);
        }

        // While the heavy pattern stays, the light tables are added up, and it is joined once with their sum.
        let (opening, mut summed, mut sum) = (Table::<C>::within(opening, band), Table::<C>::within(summed, band), 0);
        opening.cells.copy_from_slice(light.cells);
        for stretch in &route.stretches {
            summed.cells.copy_from_slice(light.cells);
            for &join in &stretch.lights {
                if join == route.members[0].opening {
                    light.cells.copy_from_slice(opening.cells);
                } else {
                    light.clear();
                    joiner.join::<C, false>(piece, join, &mut light, 0, range)?;
                }
                isa.run(Add(summed.cells, light.cells));
            }
            let Some(products) = multiply(joiner, &mut summed, stretch.heavy)? else { return Ok(None) };
            sum += products;
        }
        Ok(Some(sum))
    }
}

impl Joiner {
    /// Adds a colour's counts to a member's cells, or gives the sum of their products with those.
    fn join<C: Cell, const MULTIPLY: bool>(
        &mut self,
        &Piece { list, isa, halt, .. }: &Piece,
        join: Join,
        table: &mut Table<C>,
        member: usize,
        range: CellRange,
    ) -> Result<u128, Stopped> {
        let (Self { sieve, counts, hits }, technique, mut sum) = (self, join[0].technique, 0);
        let [List::Queries(queries), List::Tree(tree)] = join.map(list) else {
            unreachable!("even columns come first")
        };
        let (lookups, groups) = (queries.squares.lookups(), table.band.groups.clone());
        if technique == Technique::Scan {
            hits.prepare(table.band);
            let (walk, cells) =
                (Walk { queries, groups, is_scan: true, tree, column_sets: usize::MAX }, table.cells.as_flattened());
            sieve.walk(walk, isa, halt, |block, tables, live| {
                sum += with_lookups!(lookups, LOOKUPS => scan::<C, LOOKUPS>(block, tables, live, cells, hits, isa));
            })?;
            return Ok(sum);
        }

        let (groups, in_lanes) = (groups.start..groups.end.min(range.even), technique == Technique::Lanes);
        if groups.is_empty() {
            return Ok(0);
        }
        let walk =
            Walk { queries, groups, is_scan: false, tree, column_sets: if in_lanes { range.odd } else { usize::MAX } };
        let rows = &mut [0; Bits::LEN];
        sieve.walk(walk, isa, halt, |block, tables, live| {
            isa.run(TableRows { column_sets: &block.column_sets, spare: range.odd as u16, rows });
            for (first, cells) in (0..live.starts.len() - 1).step_by(STRIP).zip(table.strips(member)) {
                let live = Live { starts: &live.starts[first..live.starts.len().min(first + STRIP + 1)], ..live };
                let strip = Strip { tables, live, counts };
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
