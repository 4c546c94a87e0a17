//! Counting one band of a route: the light colour fills a table, and the heavy colour multiplies it.

use std::slice;

use super::joiner::{BandInputs, Joiner};
use crate::methods::join::geometry::circle::HeavyPattern;
use crate::methods::join::lists::spec::Join;
use crate::methods::join::loops::band::Band;
use crate::methods::join::loops::cell::Cell;
use crate::methods::join::loops::table::{Add, CellTable};
use crate::methods::join::loops::weigh::{Digit, UnitCells, Weigh};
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
    joiner: Joiner,
}

impl BandCounter {
    /// The band's solutions, with the weights of its cells and its units.
    pub fn count(&mut self, inputs: &BandInputs) -> Result<Sums, Stopped> {
        let sums = match self.count_in::<u16>(inputs, 1 << inputs.tuning.narrow_bits)? {
            Some(sums) => sums,
            None => self.count_in::<u64>(inputs, u64::MAX)?.expect("wide cells hold any count"),
        };
        Ok(sums.into_iter().map(|sum| sum * u128::from(inputs.route.weight)).collect())
    }

    /// `None` if a cell reaches the limit.
    fn count_in<C: Cell>(&mut self, inputs: &BandInputs, limit: u64) -> Result<Option<Sums>, Stopped> {
        match &inputs.route.joins {
            Joins::Rows { units, heavy } => self.count_rows::<C>(inputs, units, slice::from_ref(heavy), limit),
            Joins::BySquare { units, heavy } => self.count_rows::<C>(inputs, units, heavy, limit),
            Joins::Circle { unit, patterns } => {
                Ok(self.count_circle::<C>(inputs, unit, patterns, limit)?.map(|sum| vec![sum]))
            }
        }
    }

    /// Each unit has a light join, and they share their heavy joins.
    fn count_rows<C: Cell>(
        &mut self,
        inputs: &BandInputs,
        units: &[RouteUnit],
        heavy_joins: &[Join],
        limit: u64,
    ) -> Result<Option<Sums>, Stopped> {
        let light_band = light_band(inputs);
        let mut light = CellTable::<C>::within(&mut self.light, &light_band);
        let mut heavy = CellTable::<C>::within(&mut self.heavy, &inputs.band);
        heavy.clear();
        for unit in units {
            self.joiner.tabulate(inputs, unit.first_light, &mut light, unit.cells.range)?;
            if weigh(inputs, &light, &mut heavy, unit.cells, Digit::WHOLE) >= limit {
                return Ok(None);
            }
        }
        heavy_joins
            .iter()
            .map(|&join| self.joiner.multiply(inputs, join, &mut heavy))
            .collect::<Result<_, _>>()
            .map(Some)
    }

    /// While the heavy pattern stays, the light tables are added up, and it is joined once with their sum.
    fn count_circle<C: Cell>(
        &mut self,
        inputs: &BandInputs,
        circle: &RouteUnit,
        patterns: &[HeavyPattern<Join>],
        limit: u64,
    ) -> Result<Option<u128>, Stopped> {
        let range = circle.cells.range;
        let light_band = light_band(inputs);
        let mut light = CellTable::<C>::within(&mut self.light, &light_band);
        let mut heavy = CellTable::<C>::within(&mut self.heavy, &inputs.band);
        let first_light = CellTable::<C>::within(&mut self.first_light, &light_band);
        let summed = CellTable::<C>::within(&mut self.summed, &light_band);

        self.joiner.tabulate(inputs, circle.first_light, &mut light, range)?;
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
                    self.joiner.tabulate(inputs, join, &mut light, range)?;
                }
                inputs.isa.run(Add(summed.cells, light.cells));
            }
            if let Some(join) = pattern.heavy {
                let lights = if pattern.lights.is_empty() { &light } else { &summed };
                let Some(product) = multiply_pattern(&mut self.joiner, inputs, join, lights, &mut heavy, limit)? else {
                    return Ok(None);
                };
                sum += product;
            }
        }
        Ok(Some(sum))
    }
}

/// Joins one heavy pattern of a circle with the sum of its light tables. `None` if that sum is too large.
///
/// From N = 28 the weights take some sums past the limit. Joining those patterns once for each of two digits is
/// quicker than counting the whole circle again with wide cells.
fn multiply_pattern<'a, C: Cell>(
    joiner: &mut Joiner,
    inputs: &BandInputs,
    join: Join,
    lights: &CellTable<'a, C>,
    heavy: &mut CellTable<'a, C>,
    limit: u64,
) -> Result<Option<u128>, Stopped> {
    let mut multiply = |digit: Digit| {
        heavy.clear();
        if weigh(inputs, lights, heavy, inputs.route.units()[0].cells, digit) >= limit {
            return Ok(None);
        }
        Ok(Some(joiner.multiply(inputs, join, heavy)? << digit.shift))
    };
    if let Some(product) = multiply(Digit::WHOLE)? {
        return Ok(Some(product));
    }
    // With the usual limit, this is where a narrow sum stops.
    let saturated = 2 * limit - 1;
    if lights.cells.as_flattened().iter().any(|&sum| sum.into() >= saturated) {
        return Ok(None);
    }
    Digit::split_at(limit.ilog2().div_ceil(2)).into_iter().map(multiply).sum()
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
    digit: Digit,
) -> u64 {
    inputs.isa.run(Weigh { light, heavy, level: inputs.level, frame: inputs.route.frame(inputs.level), unit, digit })
}
