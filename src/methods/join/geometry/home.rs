//! One list for all the sets of rows that are shifts or mirror images of each other.
//!
//! Moving a lattice's queens up or down together, or turning them upside down, changes none of their attacks and
//! none of their columns. So a list is built only for the *home* of its rows: the same pattern, in the middle of
//! the board. A join then needs to know only how its two homes lie to each other, and numbers the diagonals of
//! one as the other does.

use super::lattice::Lattice;
use super::level::Level;
use super::lines::{LineSet, Parity};

/// A tree far from home branches on diagonals that fewer queries take: at N = 24 to 26, up to 7% more of them are
/// tested. From this many placements that costs more than building it again, so its home is at most a row away.
const LONG_TREE: f64 = 50_000.0;

/// Takes each row to `sign` x row + `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowMove {
    sign: i8,
    offset: i8,
}

impl RowMove {
    pub const NONE: Self = Self { sign: 1, offset: 0 };

    /// The move that takes row `from` to row `to`.
    fn taking(from: usize, to: usize, turns_over: bool) -> Self {
        let sign = if turns_over { -1 } else { 1 };
        Self { sign, offset: to as i8 - sign * from as i8 }
    }

    /// This move backwards, and then the other.
    pub fn undone_then(self, other: Self) -> Self {
        let sign = self.sign * other.sign;
        Self { sign, offset: other.offset - sign * self.offset }
    }

    pub fn turns_over(self) -> bool {
        self.sign < 0
    }

    pub fn apply(self, row: usize) -> isize {
        isize::from(self.sign) * row as isize + isize::from(self.offset)
    }
}

impl Lattice {
    /// The lattice whose list serves this one, and the move that takes these rows to its rows.
    pub fn home(self, level: &Level) -> (Self, RowMove) {
        let rows = self.row_set(level);
        // Constraints tie a list to its rows.
        if rows.0 == 0 || level.is_constrained() {
            return (self, RowMove::NONE);
        }
        let own_parity = self.row_parity();
        let first = rows.0.trailing_zeros() as usize;
        let last = rows.0.ilog2() as usize;
        let span = last - first + 1;
        let upright = LineSet(rows.0 >> first);
        let pattern = upright.min(upright.reversed(span));
        let turns_over = pattern != upright;

        let becomes_top = own_parity.line(if turns_over { last } else { first });
        let top_where_it_lies = if turns_over { level.size - 1 - becomes_top } else { becomes_top };

        // On an even board no home has the last row. There, a queen in the column left of the board would have a
        // diagonal that has no number. An odd board has more even rows than odd ones, so a pattern keeps its parity.
        let is_long_tree = self.columns == Parity::Odd && self.expected_placements(level) >= LONG_TREE;
        let top = match (level.size.is_multiple_of(2), is_long_tree) {
            (true, false) => level.size / 2 - span,
            (true, true) => top_where_it_lies - top_where_it_lies % 2,
            (false, false) => own_parity.line((own_parity.lines(level.size) - span) / 2),
            (false, true) => top_where_it_lies,
        };
        let parity = if top % 2 == 0 { Parity::Even } else { Parity::Odd };
        let family = level.family(parity);
        let home = Self {
            rows: family.rank(self.colour.lines(LineSet(pattern.0 << (top / 2)), family.width)),
            slid: self.slid != (parity != own_parity),
            ..self
        };
        (home, RowMove::taking(becomes_top, top, turns_over))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::methods::join::geometry::lines::Colour;
    use crate::run::task::{Pass, Scheme};

    /// Six of twelve rows make C(11, 5) = 462 patterns. Thirty are their own mirror images, and the rest pair off.
    #[test]
    fn each_pattern_and_its_mirror_image_have_one_home() {
        let level = Level::new(24, 6, Pass::First, Scheme::Sliding).unwrap();
        let lattices = (0..924).flat_map(|rows| {
            [false, true].map(|slid| Lattice { colour: Colour::Black, columns: Parity::Even, rows, slid })
        });
        let homes: HashSet<Lattice> = lattices.map(|lattice| lattice.home(&level).0).collect();
        assert_eq!(homes.len(), (462 + 30) / 2);
    }
}
