//! One list for all the sets of rows that are shifts or mirror images of each other.
//!
//! Moving a lattice's queens up or down together, or turning them upside down, changes none of their attacks and
//! none of their columns. So a list is built only for the *home* of its rows: the same pattern, in the middle of
//! the board. A join then needs to know only how its two homes lie to each other, and numbers the diagonals of
//! one as the other does.

use super::lattice::{Diagonals, Lattice, MAX_ROW_PAIRS};
use super::level::Level;
use super::lines::{LineSet, Parity};
use super::pairs::QuerySquares;
use super::queries::central;
use crate::board::set_bits;

/// A tree far from home branches on diagonals that fewer queries take: at N = 24 to 26, up to 7% more of them are
/// tested. From so many placements that costs more than building it again, so its home is at most a row away.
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

    fn turns_over(self) -> bool {
        self.sign < 0
    }

    fn apply(self, row: usize) -> isize {
        isize::from(self.sign) * row as isize + isize::from(self.offset)
    }
}

impl Lattice {
    /// The lattice whose list serves this one, and the move that takes these rows to its rows.
    pub fn home(self, level: &Level) -> (Self, RowMove) {
        let rows = self.row_set(level);
        if rows.0 == 0 {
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

/// For each row and column of some queries, the bits of that square's two diagonals.
pub type SquareBits = [[[u8; 2]; 16]; 2 * MAX_ROW_PAIRS];

/// The diagonals of a join's two lists, each as the other numbers them.
pub struct Renumbering {
    /// The queries' squares, as the tree numbers their diagonals.
    pub squares: SquareBits,
    /// For each of the tree's diagonals, its mark among the queries. It is 0 if they cannot be filtered by it.
    marks: [u32; 64],
}

impl Renumbering {
    /// `to_tree` takes the queries' rows to where they lie beside the tree's.
    pub fn new(queries: &QuerySquares, to_tree: RowMove) -> Self {
        let mut renumbering = Self { squares: SquareBits::default(), marks: [0; 64] };
        for (index, &row) in queries.board_rows.iter().enumerate() {
            for column in 0..queries.width {
                let board_column = Parity::Even.line(column) as isize;
                let mut theirs = Diagonals::bits_through(queries.size, to_tree.apply(row), board_column);
                if to_tree.turns_over() {
                    // Rising diagonals have become falling ones.
                    theirs.reverse();
                }
                for (own, theirs) in queries.bits[index][column].into_iter().zip(theirs) {
                    if let Some(theirs) = theirs {
                        renumbering.marks[usize::from(theirs)] = central(Diagonals(1 << own));
                    }
                }
                // The tree takes no diagonal that misses the board, so the square's other one is tested twice.
                let either = theirs[0].or(theirs[1]).expect("no home is over half a board away");
                renumbering.squares[index][column] = theirs.map(|bit| bit.unwrap_or(either));
            }
        }
        renumbering
    }

    /// Some of the tree's central diagonals, as a filter for the queries.
    #[inline]
    pub fn filter(&self, diagonals: u32) -> u32 {
        set_bits(diagonals).fold(0, |filter, bit| filter | self.marks[32 + bit])
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::board::MAX_SIZE;
    use crate::join::level::{Colour, Unit};
    use crate::join::lines::Rank;
    use crate::run::{Pass, Scheme};

    /// Two queens attack each other where they stand if, and only if, their renumbered diagonals meet.
    #[test]
    fn homes_keep_every_attack_between_two_lists() {
        let mut rng = fastrand::Rng::with_seed(21);
        for level in (1..=MAX_SIZE).flat_map(|size| Level::all(size, Pass::all(false), Scheme::Sliding)) {
            for _ in 0..40 {
                // The first and last ranks are the patterns that lie furthest from their homes.
                let [even, odd] = [Parity::Even, Parity::Odd].map(|parity| {
                    let sets = level.family(parity).len() as Rank;
                    [0, 1 % sets, sets - 1, rng.u16(..sets), rng.u16(..sets)][rng.usize(..5)]
                });
                let colour = if rng.bool() { Colour::Black } else { Colour::White };
                let [queries, tree] = level.lattices(colour, Unit { even, odd }, level.slides && rng.bool());
                assert_keeps_attacks(&level, queries, tree);
            }
        }
    }

    fn assert_keeps_attacks(level: &Level, queries: Lattice, tree: Lattice) {
        let size = level.size;
        let (query_home, query_move) = queries.home(level);
        let (tree_home, tree_move) = tree.home(level);
        let squares = QuerySquares::new(level, query_home);
        let renumbering = Renumbering::new(&squares, query_move.undone_then(tree_move));
        let first_column = if size.is_multiple_of(2) { -1 } else { 1 };
        for tree_row in tree.board_rows(level) {
            let home_row = tree_home.board_rows(level).find(|&row| row as isize == tree_move.apply(tree_row));
            for tree_column in (first_column..size as isize).step_by(2) {
                let taken = Diagonals::through(size, home_row.unwrap(), tree_column);
                let filter = renumbering.filter(central(taken));
                for row in queries.board_rows(level) {
                    let index = squares.board_rows.iter().position(|&own| own as isize == query_move.apply(row));
                    for column in 0..squares.width {
                        let attacks = row.abs_diff(tree_row) == tree_column.abs_diff(2 * column as isize);
                        let meets = renumbering.squares[index.unwrap()][column].map(|bit| taken.0 >> bit & 1 == 1);
                        assert_eq!(meets.contains(&true), attacks, "N = {size}: {queries:?} and {tree:?}");
                        let [rising, falling] = squares.bits[index.unwrap()][column];
                        let is_filtered = central(Diagonals(1 << rising | 1 << falling)) & filter != 0;
                        assert!(attacks || !is_filtered, "N = {size}: {queries:?} and {tree:?}");
                    }
                }
            }
        }
    }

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
