//! The portions by which shards of scheme 1 are dealt.
//!
//! They are the times that release 0.1.0 expected of its own kernels, with factors and roots fitted to
//! timings. Any change to the arithmetic would keep new shards from fitting that release's.

use super::cost::relative_spread;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Colour;
use crate::methods::join::geometry::unit::Unit;

/// Whether that release looked up this colour's hits one by one.
fn is_sparse(level: &Level, colour: Colour) -> bool {
    let half = if level.size <= 25 { level.size.div_ceil(2) } else { level.size / 2 };
    level.queens(colour) > half + 1
}

/// A unit's time in that release, roughly in nanoseconds.
pub fn portion(level: &Level, unit: Unit) -> f64 {
    let cells = level.cells(unit);
    let mut cost = 2000.0;
    for colour in [level.light(), level.heavy()] {
        let [queries, tree] = level.lattices(colour, unit, false);
        let queries = queries.expected_within(level, cells.even);
        let slots = tree.expected_within(level, cells.odd);
        cost += if is_sparse(level, colour) {
            // The more queens, the more diagonals a block shares, and the fewer hits.
            let crowding = level.queens(colour) as f64 - level.size as f64 / 2.0;
            let spread = relative_spread(level, unit);
            let hits = 1.0 + 1.2 / crowding * (spread * spread * spread - 1.0);
            let blocks = slots / 512.0 + 0.5;
            let surviving = 1.0 / (blocks * blocks.sqrt()).sqrt().sqrt();
            blocks * (800.0 + queries * surviving * hits * 13.0 / (crowding * crowding))
        } else {
            let lanes_per_cell = slots / cells.odd as f64 / 8.0;
            let blocks = (slots + 4.0 * cells.odd as f64) / 512.0 + 0.5;
            (queries + 6.0 * cells.even as f64) * blocks * 1.8 / (lanes_per_cell / 3.0).max(1.0).sqrt().sqrt()
        };
    }
    cost
}
