//! Which units and cells are counted, and how many each stands for: the arithmetic of `docs/join-tasks.md`.
//!
//! Checkpoints depend on everything in this file. Changing a weight needs a new scheme.

use super::families::{OddColumns, Rank};
use super::level::Level;
use super::lines::Parity;
use super::unit::{CellRange, Unit};

impl Level {
    /// How many sets of rows this unit stands for; 0 if another unit stands for it, or it has no solutions.
    pub fn weight(&self, unit: Unit) -> u32 {
        if self.slides {
            self.circle_weight(unit)
        } else if self.can_spread(unit) && self.is_open(unit) {
            self.fixed_weight(unit)
        } else {
            0
        }
    }

    /// Whether constraints leave it its rows, and any of its cells.
    fn is_open(&self, unit: Unit) -> bool {
        let has_cells = || {
            let range = self.cells(unit);
            range.odd > 0
                && self.families.open_columns(Parity::Even).next().is_some_and(|rank| range.even > rank.into())
        };
        let has_rows = |parity| self.are_rows_open(parity, unit.rows(parity));
        !self.is_constrained() || has_rows(Parity::Even) && has_rows(Parity::Odd) && has_cells()
    }

    /// Whether a unit that counts may have this set of rows. An odd board counts the greater of a unit and its
    /// upside-down image, and the odd rows decide which that is. So half of their sets are never counted.
    pub fn may_count(&self, rows: Parity, rank: Rank) -> bool {
        let is_halved = self.size % 2 == 1 && rows == Parity::Odd && self.turns_rows_over();
        self.are_rows_open(rows, rank) && (!is_halved || self.family(rows).reversed(rank) <= rank)
    }

    /// Whether a symmetry turns the rows upside down, and keeps the colours.
    fn turns_rows_over(&self) -> bool {
        self.symmetries.half_turn || self.size % 2 == 1 && self.symmetries.top_bottom
    }

    /// Whether a symmetry takes rows to columns, and stays within the level.
    fn transposes(&self) -> bool {
        self.symmetries.diagonal || self.symmetries.quarter_turn && (self.size % 2 == 1 || self.is_middle())
    }

    /// The weight of one set of rows. It is 0 unless the set is the greatest of its images.
    fn fixed_weight(&self, unit: Unit) -> u32 {
        let turned = self.upside_down(unit);
        let swapped =
            |image, is_symmetry: bool| (is_symmetry && self.is_middle()).then(|| self.with_colours_swapped(image));
        let images = [
            Some(unit),
            self.turns_rows_over().then_some(turned),
            swapped(unit, self.symmetries.left_right),
            swapped(turned, self.symmetries.top_bottom),
        ];
        self.weight_among(unit, images.into_iter().flatten())
    }

    /// The weight of a circle. It is 0 unless the unit is the greatest window of all the circle's images.
    fn circle_weight(&self, unit: Unit) -> u32 {
        let with_swap = |unit| [Some(unit), self.is_middle().then(|| self.with_colours_swapped(unit))];
        let circles = [unit, self.upside_down(unit)].into_iter().flat_map(with_swap).flatten();
        self.weight_among(unit, circles.flat_map(|first| self.windows(first)))
    }

    /// The distinct images of a unit, with those in another level; or 0 unless it is the greatest.
    fn weight_among(&self, unit: Unit, all_images: impl Iterator<Item = Unit>) -> u32 {
        let mut images = 0;
        let mut repeats = 0;
        for image in all_images {
            if image > unit {
                return 0;
            }
            images += 1;
            repeats += u32::from(image == unit);
        }
        // Outside the middle level, images with the colours swapped are in level N/2 - k.
        let has_twin = self.size.is_multiple_of(2) && !self.is_middle() && self.symmetries.swaps_colours();
        images / repeats * (1 + u32::from(has_twin))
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
        let all_odd = self.column_sets(Parity::Odd);
        if !self.transposes() {
            CellRange { even: self.column_sets(Parity::Even), odd: all_odd, doubled_even: 0, doubled_odd: 0 }
        } else if self.size % 2 == 1 {
            let ties = self.family(Parity::Even).classmates(unit.even);
            CellRange { even: ties.end, odd: all_odd, doubled_even: ties.start, doubled_odd: all_odd }
        } else {
            // Otherwise a unit that counts has the greater class on its odd rows. A circle's windows take turns.
            let rows = if self.slides || self.is_constrained() { unit.odd.max(unit.even) } else { unit.odd };
            let ties = self.family(Parity::Odd).classmates(rows);
            let [doubled_odd, odd] = [ties.start, ties.end].map(|ranks| self.odd_columns_among(ranks));
            CellRange { even: ties.end, odd, doubled_even: ties.start, doubled_odd }
        }
    }

    /// How many of the first `ranks` odd column sets of an even board are counted.
    fn odd_columns_among(&self, ranks: usize) -> usize {
        let is_among = |columns: &OddColumns| usize::from(columns.rank) < ranks;
        if self.is_constrained() { self.odd_columns().partition_point(is_among) } else { ranks }
    }

    /// The cells of the unit that has the most.
    pub fn most_cells(&self) -> CellRange {
        let last = |parity| self.family(parity).len() as Rank - 1;
        self.cells(Unit { even: last(Parity::Even), odd: last(Parity::Odd) })
    }
}
