//! Shifted rows: the units of scheme 3.
//!
//! An odd board has no circles. But where the heavy colour leaves the last two rows empty, its queens can move down by
//! two rows and keep their table. So a unit has the heavy colour at the top of the board, and is joined once, with the
//! sum of the light tables of all its *shifts*.
//!
//! Checkpoints depend on everything in this file. Changing a weight needs a new scheme.

use std::cmp::Ordering;

use super::families::Rank;
use super::level::Level;
use super::lines::{LineSet, Parity};
use super::unit::Unit;
use crate::run::task::Scheme;

impl Level {
    /// The sets of rows that share a unit's heavy join, each with its weight. The first is the unit, and outside
    /// scheme 3 there is no other.
    pub fn shifts(&self, unit: Unit) -> impl Iterator<Item = (Unit, u32)> {
        let next = |&(rows, _): &(Unit, u32)| {
            let rows = self.shifted(rows)?;
            Some((rows, self.shift_weight(rows))).filter(|&(_, weight)| weight > 0)
        };
        std::iter::successors(Some((unit, self.weight(unit))), next)
    }

    /// The most shifts that any unit can have.
    pub fn most_shifts(&self) -> usize {
        let empty_rows = |parity| self.family(parity).width - self.heavy_rows(parity, 0).indices().count();
        if self.scheme == Scheme::Shifting { 1 + empty_rows(Parity::Even).min(empty_rows(Parity::Odd)) } else { 1 }
    }

    /// The parity of the rows of the heavy colour's queries. Its tree has the others.
    pub fn query_rows(&self) -> Parity {
        self.heavy().rows_meeting(Parity::Even)
    }

    /// Whether the heavy colour has the first row of this parity, when black has these rows.
    pub fn has_first_row(&self, parity: Parity, rank: Rank) -> bool {
        self.heavy_rows(parity, rank).has(0)
    }

    /// The weight of a unit of scheme 3. It is 0 if the heavy colour could move up.
    pub(super) fn shifting_weight(&self, unit: Unit) -> u32 {
        let is_at_top = self.has_first_row(Parity::Even, unit.even) || self.has_first_row(Parity::Odd, unit.odd);
        if is_at_top { self.shift_weight(unit) } else { 0 }
    }

    /// Of a set of rows and its upside-down image, the queries' rows decide which counts. They do so by their shape if
    /// they can, so that all the shifts of one unit count.
    fn shift_weight(&self, rows: Unit) -> u32 {
        let parity = self.query_rows();
        let upright = self.heavy_rows(parity, rows.rows(parity));
        let turned = upright.reversed(self.family(parity).width);
        match (upright.shape(), upright).cmp(&(turned.shape(), turned)) {
            Ordering::Less => 2,
            Ordering::Equal => 1,
            Ordering::Greater => 0,
        }
    }

    /// With the heavy colour two rows further down, if the scheme and the board allow that.
    fn shifted(&self, rows: Unit) -> Option<Unit> {
        let down = |parity: Parity| {
            let family = self.family(parity);
            let moved = LineSet(self.heavy_rows(parity, rows.rows(parity)).0 << 1);
            let can_move = self.scheme == Scheme::Shifting && family.width > 0 && !moved.has(family.width);
            can_move.then(|| family.rank(self.heavy().lines(moved, family.width)))
        };
        Some(Unit { even: down(Parity::Even)?, odd: down(Parity::Odd)? })
    }

    fn heavy_rows(&self, parity: Parity, rank: Rank) -> LineSet {
        let family = self.family(parity);
        self.heavy().lines(family.set(rank), family.width)
    }
}
