//! From the light colour's table to the one that the heavy colour multiplies.
//!
//! The colours fold their columns differently, so each count moves to another row. It also gets its weight.

use super::band::STRIP;
use super::cell::Cell;
use super::table::CellTable;
use crate::methods::join::geometry::frame::Frame;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::unit::CellRange;
use crate::simd::{Bits, LANES, Routine, Vector};

/// One unit's part of a table.
#[derive(Clone, Copy)]
pub struct UnitCells {
    /// The unit's place in a wide tree, and so in the table.
    pub place: usize,
    pub range: CellRange,
    /// Its weight over the least of any unit in the table. It is a power of two.
    pub factor: u32,
}

/// Adds the light colour's counts to a unit's cells in the heavy colour's table, each times the number of
/// cells that it stands for. The result has every bit that some sum has.
pub struct Weigh<'a, 'b, C> {
    pub light: &'a CellTable<'b, C>,
    pub heavy: &'a mut CellTable<'b, C>,
    pub level: &'a Level,
    pub frame: &'a Frame,
    pub unit: UnitCells,
}

impl<C: Cell> Routine for Weigh<'_, '_, C> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let Self { light, heavy, level, frame, unit: UnitCells { place, range, factor } } = self;
        let sources = &frame.rows(level.light())[..range.odd];
        let targets = frame.rows(level.heavy());
        let counted_groups = frame.groups(range.even).min(light.band.groups.end);
        let mut bits_of_sums = V::splat(0);
        let own_rows = place * heavy.band.rows..(place + 1) * heavy.band.rows;
        let heavy_strips = heavy.strips().map(|rows| &mut rows[own_rows.clone()]);
        let strips = light.cells.chunks_exact(light.band.rows).zip(heavy_strips);
        for (first, (light_rows, heavy_rows)) in light.band.groups.clone().step_by(STRIP).zip(strips) {
            // Masks of the strip's cells: those that stand for a transpose, that count, and that have a mirror image.
            let doubled = first_cells::<C>(frame.groups(range.doubled_even).saturating_sub(first));
            let counted = first_cells::<C>(counted_groups.saturating_sub(first));
            let mut mirrored = counted;
            for (cell, &has_image) in bytemuck::cast_slice_mut(&mut mirrored).iter_mut().zip(&frame.has_image[first..])
            {
                *cell = if has_image { *cell } else { C::from(0) };
            }
            let images = if mirrored == first_cells::<C>(0) { &[counted][..] } else { &[counted, mirrored] };
            for (image, counted) in images.iter().enumerate() {
                let rows = sources.iter().zip(targets).zip(level.odd_columns());
                for (odd, ((source, target), columns)) in rows.enumerate() {
                    let source: &[[u32; LANES]] = bytemuck::cast_slice(&light_rows[usize::from(source[image])]);
                    let target: &mut [_] = bytemuck::cast_slice_mut(&mut heavy_rows[usize::from(target[image])]);
                    for vector in 0..C::VECTORS {
                        let mut cells = V::load(&source[vector]).and(V::read(&counted[vector]));
                        if odd < range.doubled_odd {
                            cells = C::plus_each(cells, cells.and(V::read(&doubled[vector])));
                        }
                        // By doubling, since only sums saturate.
                        for _ in 0..(columns.mirrors * factor).trailing_zeros() {
                            cells = C::plus_each(cells, cells);
                        }
                        cells = C::plus_each(cells, V::load(&target[vector]));
                        cells.store(&mut target[vector]);
                        bits_of_sums = bits_of_sums.or(cells);
                    }
                }
            }
        }
        bytemuck::cast_slice::<_, C>(&[bits_of_sums.bits()]).iter().fold(0, |all, &cell| all | cell.into())
    }
}

/// A mask for a row, with every bit set in its first `cells` cells.
#[inline(always)]
fn first_cells<C: Cell>(cells: usize) -> [Bits; u64::VECTORS] {
    let mut mask = [Bits::default(); u64::VECTORS];
    bytemuck::cast_slice_mut(&mut mask)[..cells.min(STRIP)].fill(C::MAX);
    mask
}
