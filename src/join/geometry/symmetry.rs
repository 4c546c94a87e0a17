//! Which units and cells are counted, and how many each stands for: the arithmetic of `docs/join-reference.md`.
//!
//! Checkpoints depend on everything in this file. Changing a weight needs a new scheme.

use super::families::Rank;
use super::level::Level;
use super::lines::Parity;
use super::unit::{CellRange, Unit};

impl Level {
    /// How many sets of rows this unit stands for; 0 if another unit stands for it, or it has no solutions.
    pub fn weight(&self, unit: Unit) -> u32 {
        if self.slides {
            self.circle_weight(unit)
        } else if self.can_spread(unit) {
            self.fixed_weight(unit)
        } else {
            0
        }
    }

    /// Whether a unit that counts may have this set of rows. An odd board counts the greater of a unit and its
    /// upside-down image, and the odd rows decide which that is. So half of their sets are never counted.
    pub fn may_count(&self, rows: Parity, rank: Rank) -> bool {
        self.size.is_multiple_of(2) || rows == Parity::Even || self.family(rows).reversed(rank) <= rank
    }

    /// The weight of one set of rows. It is 0 unless the set is the greatest of its images.
    fn fixed_weight(&self, unit: Unit) -> u32 {
        let turned = self.upside_down(unit);
        if turned > unit {
            return 0;
        }
        let turns = 1 + u32::from(turned != unit);
        if self.size % 2 == 1 {
            return turns;
        }
        if !self.is_middle() {
            // The mirror images are in level N/2 - k.
            return 2 * turns;
        }
        let swapped = [unit, turned].map(|image| self.with_colours_swapped(image));
        if swapped.iter().any(|&image| image > unit) {
            0
        } else if swapped.contains(&unit) {
            turns
        } else {
            2 * turns
        }
    }

    /// The weight of a circle. It is 0 unless the unit is the greatest window of all the circle's images.
    fn circle_weight(&self, unit: Unit) -> u32 {
        let with_swap = |unit| [Some(unit), self.is_middle().then(|| self.with_colours_swapped(unit))];
        let circles = [unit, self.upside_down(unit)].into_iter().flat_map(with_swap).flatten();
        let mut images = 0;
        let mut repeats = 0;
        for image in circles.flat_map(|first| self.windows(first)) {
            if image > unit {
                return 0;
            }
            images += 1;
            repeats += u32::from(image == unit);
        }
        // Outside the middle level, the mirror images are in level N/2 - k.
        let mirrors = if self.is_middle() { 1 } else { 2 };
        images / repeats * mirrors
    }

    /// Turning an even board upside down swaps the parities of its rows.
    pub fn upside_down(&self, unit: Unit) -> Unit {
        let even = self.family(Parity::Even).reversed(unit.even);
        let odd = self.family(Parity::Odd).reversed(unit.odd);
        if self.size % 2 == 1 { Unit { even, odd } } else { Unit { even: odd, odd: even } }
    }

    /// Mirroring an even board swaps the colours. Only in the middle level does that stay within the level.
    fn with_colours_swapped(&self, unit: Unit) -> Unit {
        let even = self.family(Parity::Even).complement(unit.even);
        let odd = self.family(Parity::Odd).complement(unit.odd);
        Unit { even, odd }
    }

    /// The cells that a unit counts. The others are transposes of cells that other units count.
    pub fn cells(&self, unit: Unit) -> CellRange {
        if self.size % 2 == 1 {
            let ties = self.family(Parity::Even).classmates(unit.even);
            let odd = self.column_sets(Parity::Odd);
            CellRange { even: ties.end, odd, doubled_even: ties.start, doubled_odd: odd }
        } else {
            // The windows of a circle take turns to have the greater class on their odd rows.
            let rows = if self.slides { unit.odd.max(unit.even) } else { unit.odd };
            let ties = self.family(Parity::Odd).classmates(rows);
            CellRange { even: ties.end, odd: ties.end, doubled_even: ties.start, doubled_odd: ties.start }
        }
    }

    /// The cells of the unit that has the most.
    pub fn most_cells(&self) -> CellRange {
        let last = |parity| self.family(parity).len() as Rank - 1;
        self.cells(Unit { even: last(Parity::Even), odd: last(Parity::Odd) })
    }
}
