//! Counting one band of a route: the light colour fills a table, and the heavy colour multiplies it.

use super::joiner::{BandInputs, Joiner};
use crate::join::geometry::circle::HeavyPattern;
use crate::join::lists::spec::Join;
use crate::join::loops::band::Band;
use crate::join::loops::cell::Cell;
use crate::join::loops::table::{Add, CellTable};
use crate::join::loops::weigh::{UnitCells, Weigh};
use crate::run::Stopped;
use crate::simd::Bits;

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
    pub fn count(&mut self, inputs: &BandInputs) -> Result<u128, Stopped> {
        let sum = match self.count_in::<u16>(inputs, 1 << inputs.tuning.narrow_bits)? {
            Some(sum) => sum,
            None => self.count_in::<u64>(inputs, u64::MAX)?.expect("wide cells hold any count"),
        };
        Ok(sum * u128::from(inputs.route.weight) / inputs.tuning.copies.pow(2) as u128)
    }

    /// `None` if a cell reaches the limit.
    fn count_in<C: Cell>(&mut self, inputs: &BandInputs, limit: u64) -> Result<Option<u128>, Stopped> {
        match &inputs.route.heavy_patterns[..] {
            [HeavyPattern { lights, heavy: Some(join) }] if lights.is_empty() => {
                self.count_fixed::<C>(inputs, *join, limit)
            }
            _ => self.count_circle::<C>(inputs, limit),
        }
    }

    /// Each unit has a light join, and they share one heavy join.
    fn count_fixed<C: Cell>(&mut self, inputs: &BandInputs, join: Join, limit: u64) -> Result<Option<u128>, Stopped> {
        let light_band = light_band(inputs);
        let mut light = CellTable::<C>::within(&mut self.light, &light_band);
        let mut heavy = CellTable::<C>::within(&mut self.heavy, &inputs.band);
        heavy.clear();
        for unit in &inputs.route.units {
            self.joiner.tabulate(inputs, unit.first_light, &mut light, unit.cells.range)?;
            if weigh(inputs, &light, &mut heavy, unit.cells) >= limit {
                return Ok(None);
            }
        }
        self.joiner.multiply(inputs, join, &mut heavy).map(Some)
    }

    /// While the heavy pattern stays, the light tables are added up, and it is joined once with their sum.
    fn count_circle<C: Cell>(&mut self, inputs: &BandInputs, limit: u64) -> Result<Option<u128>, Stopped> {
        let circle = &inputs.route.units[0];
        let range = circle.cells.range;
        let light_band = light_band(inputs);
        let mut light = CellTable::<C>::within(&mut self.light, &light_band);
        let mut heavy = CellTable::<C>::within(&mut self.heavy, &inputs.band);
        let first_light = CellTable::<C>::within(&mut self.first_light, &light_band);
        let summed = CellTable::<C>::within(&mut self.summed, &light_band);

        self.joiner.tabulate(inputs, circle.first_light, &mut light, range)?;
        first_light.cells.copy_from_slice(light.cells);
        let mut sum = 0;
        for pattern in &inputs.route.heavy_patterns {
            summed.cells.copy_from_slice(light.cells);
            for &join in &pattern.lights {
                if join == circle.first_light {
                    light.cells.copy_from_slice(first_light.cells);
                } else {
                    self.joiner.tabulate(inputs, join, &mut light, range)?;
                }
                inputs.isa.run(Add(summed.cells, light.cells));
            }
            if let Some(join) = pattern.heavy {
                heavy.clear();
                if weigh(inputs, &summed, &mut heavy, circle.cells) >= limit {
                    return Ok(None);
                }
                sum += self.joiner.multiply(inputs, join, &mut heavy)?;
            }
        }
        Ok(Some(sum))
    }
}

/// The extent of a light table, which has room for any one of the route's units.
fn light_band(BandInputs { level, route, band, .. }: &BandInputs) -> Band {
    let rows = route.units.iter().map(|unit| route.frame(level).table_rows(level.light(), unit.cells.range));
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
