//! Joining two lists that were built at their homes. Each numbers the diagonals in its own way.

use super::squares::{QuerySquares, SquareBits};
use crate::board::set_bits;
use crate::methods::join::geometry::diagonals::{Diagonals, central};
use crate::methods::join::geometry::home::RowMove;
use crate::methods::join::geometry::lines::Parity;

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
    use super::*;
    use crate::limits::MAX_SIZE;
    use crate::methods::join::geometry::families::Rank;
    use crate::methods::join::geometry::lattice::Lattice;
    use crate::methods::join::geometry::level::Level;
    use crate::methods::join::geometry::lines::Colour;
    use crate::methods::join::geometry::unit::Unit;
    use crate::run::task::{Pass, Scheme};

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
}
