//! Counting one band of a route: the light colour fills a table, and the heavy colour multiplies it.

use std::slice;

use super::joiner::BandInputs;
use super::widths::{TableJoiner, Width};
use crate::methods::join::geometry::circle::HeavyPattern;
use crate::methods::join::lists::spec::Join;
use crate::methods::join::loops::band::Band;
use crate::methods::join::loops::cell::Cell;
use crate::methods::join::loops::table::{Add, CellTable};
use crate::methods::join::loops::weigh::{UnitCells, Weigh};
use crate::methods::join::schedule::route::{Joins, RouteUnit};
use crate::run::control::Stopped;
use crate::simd::Bits;

/// One sum, or one for each square in a level that is counted by square.
pub type Sums = Vec<u128>;

/// One worker's tables and buffers, kept from band to band.
#[derive(Default)]
pub struct BandCounter {
    heavy: Vec<Bits>,
    light: Vec<Bits>,
    /// A circle's first light table, which is also its last.
    first_light: Vec<Bits>,
    /// The sum of the light tables that one heavy pattern meets.
    summed: Vec<Bits>,
    joiner: TableJoiner,
    repeated_bands: usize,
}

impl BandCounter {
    /// The band's solutions, with the weights of its cells and its units.
    pub fn count(&mut self, inputs: &BandInputs) -> Result<Sums, Stopped> {
        let mut sums = None;
        if !inputs.tuning.has_large_cells(inputs.level) {
            sums = self.count_in::<u16>(inputs)?;
            self.repeated_bands += usize::from(sums.is_none());
        }
        let sums = match sums {
            Some(sums) => sums,
            None => self.count_in::<u64>(inputs)?.expect("wide cells hold any count"),
        };
        Ok(sums.into_iter().map(|sum| sum * u128::from(inputs.route.weight)).collect())
    }

    /// How often a band or a join was begun again, because narrow cells were too small.
    pub fn repeats(&self) -> usize {
        self.repeated_bands + self.joiner.repeated_joins
    }

    /// `None` if a cell grows too large.
    fn count_in<C: Width>(&mut self, inputs: &BandInputs) -> Result<Option<Sums>, Stopped> {
        match &inputs.route.joins {
            Joins::Rows { units, heavy } => self.count_rows::<C>(inputs, units, slice::from_ref(heavy)),
            Joins::BySquare { units, heavy } => self.count_rows::<C>(inputs, units, heavy),
            Joins::Circle { unit, patterns } => {
                Ok(self.count_circle::<C>(inputs, unit, patterns)?.map(|sum| vec![sum]))
            }
        }
    }

    /// Each unit has a light join, and they share their heavy joins.
    fn count_rows<C: Width>(
        &mut self,
        inputs: &BandInputs,
        units: &[RouteUnit],
        heavy_joins: &[Join],
    ) -> Result<Option<Sums>, Stopped> {
        let light_band = light_band(inputs);
        let mut light = CellTable::<C>::within(&mut self.light, &light_band);
        let mut heavy = CellTable::<C>::within(&mut self.heavy, &inputs.band);
        heavy.clear();
        let mut bits = 0;
        for unit in units {
            C::tabulate(&mut self.joiner, inputs, unit.first_light, &mut light, unit.cells.range)?;
            bits |= weigh(inputs, &light, &mut heavy, unit.cells);
            if !C::can_multiply(inputs, bits) {
                return Ok(None);
            }
        }
        let sums = heavy_joins.iter().map(|&join| C::multiply(&mut self.joiner, inputs, join, &heavy, bits));
        sums.collect::<Result<_, _>>().map(Some)
    }

    /// While the heavy pattern stays, the light tables are added up, and it is joined once with their sum.
    fn count_circle<C: Width>(
        &mut self,
        inputs: &BandInputs,
        circle: &RouteUnit,
        patterns: &[HeavyPattern<Join>],
    ) -> Result<Option<u128>, Stopped> {
        let range = circle.cells.range;
        let light_band = light_band(inputs);
        let mut light = CellTable::<C>::within(&mut self.light, &light_band);
        let mut heavy = CellTable::<C>::within(&mut self.heavy, &inputs.band);
        let first_light = CellTable::<C>::within(&mut self.first_light, &light_band);
        let summed = CellTable::<C>::within(&mut self.summed, &light_band);

        C::tabulate(&mut self.joiner, inputs, circle.first_light, &mut light, range)?;
        first_light.cells.copy_from_slice(light.cells);
        let mut sum = 0;
        for pattern in patterns {
            if !pattern.lights.is_empty() {
                summed.cells.copy_from_slice(light.cells);
            }
            for &join in &pattern.lights {
                if join == circle.first_light {
                    light.cells.copy_from_slice(first_light.cells);
                } else {
                    C::tabulate(&mut self.joiner, inputs, join, &mut light, range)?;
                }
                inputs.isa.run(Add(summed.cells, light.cells));
            }
            if let Some(join) = pattern.heavy {
                let lights = if pattern.lights.is_empty() { &light } else { &summed };
                heavy.clear();
                let bits = weigh(inputs, lights, &mut heavy, circle.cells);
                if !C::can_multiply(inputs, bits) {
                    return Ok(None);
                }
                sum += C::multiply(&mut self.joiner, inputs, join, &heavy, bits)?;
            }
        }
        Ok(Some(sum))
    }
}

/// The extent of a light table, which has room for any one of the route's units.
fn light_band(BandInputs { level, route, band, .. }: &BandInputs) -> Band {
    let rows = route.units().iter().map(|unit| route.frame(level).table_rows(level.light(), unit.cells.range));
    Band { groups: band.groups.clone(), units: 1, rows: rows.max().unwrap_or(0) + 1 }
}

/// Runs [`Weigh`].
fn weigh<'a, C: Cell>(
    inputs: &BandInputs,
    light: &CellTable<'a, C>,
    heavy: &mut CellTable<'a, C>,
    unit: UnitCells,
) -> u64 {
    inputs.isa.run(Weigh { light, heavy, level: inputs.level, frame: inputs.route.frame(inputs.level), unit })
}
