//! The colour join in plain code: no vectors, no symmetry and no trees. Tests use it as an oracle.
//!
//! Colour the board so that a square is black if row + column is even:
//!
//! ```text
//!       0 1 2 3
//!    0  B w B w      Black is two lattices: B, on even rows and columns, and b, on odd ones.
//!    1  W b W b      White is the other two, w and W.
//!    2  B w B w      Two lattices of one colour share diagonals, but no row or column.
//!    3  W b W b      The two colours share rows and columns, but no diagonal.
//! ```
//!
//! So once black's rows and columns are chosen, white must take all the others, and any way to fill
//! black's goes with any way to fill white's. The count is a sum of products.
//!
//! For example, `.Q.. / ...Q / Q... / ..Q.` has black queens on (1, 3) and (2, 0). Black can fill rows
//! {1, 2} and columns {0, 3} in that one way. White can fill rows {0, 3} and columns {1, 2} in one
//! way too, (0, 1) and (3, 2). That cell is 1 x 1, its mirror image is another, and Q(4) = 2.

use std::collections::HashMap;

/// Sets of lines, as masks.
pub type Lines = u64;

/// Non-attacking queens on one lattice, as the lines that they take.
#[derive(Clone, Copy, Default)]
struct Queens {
    columns: Lines,
    /// The diagonals that are taken: by row + column, and by row - column + 32.
    rising: Lines,
    falling: Lines,
}

impl Queens {
    fn on(row: usize, column: usize) -> Self {
        Self { columns: 1 << column, rising: 1 << (row + column), falling: 1 << (row + 32 - column) }
    }

    /// Both together, unless they share a line. They never share a row.
    fn with(self, other: Self) -> Option<Self> {
        let shared = self.columns & other.columns | self.rising & other.rising | self.falling & other.falling;
        (shared == 0).then_some(Self {
            columns: self.columns | other.columns,
            rising: self.rising | other.rising,
            falling: self.falling | other.falling,
        })
    }
}

/// Every way to put one queen in each of the rows, on columns of one parity.
fn placements(size: usize, rows: impl Iterator<Item = usize>, parity: usize) -> Vec<Queens> {
    let mut found = vec![Queens::default()];
    for row in rows {
        let squares = || (parity..size).step_by(2).map(move |column| Queens::on(row, column));
        found = found.iter().flat_map(|above| squares().filter_map(|queen| above.with(queen))).collect();
    }
    found
}

/// For each set of columns, the ways to fill those and `rows` with queens of one colour: 0 for black,
/// 1 for white. This is the join: each placement on one lattice meets each on the other.
fn ways(size: usize, colour: usize, rows: Lines) -> HashMap<Lines, u128> {
    let [on_even_columns, on_odd_columns] = [0, 1].map(|parity| {
        let own = (0..size).filter(|row| rows >> row & 1 == 1 && (row + parity) % 2 == colour);
        placements(size, own, parity)
    });
    let mut ways = HashMap::new();
    for first in &on_even_columns {
        for both in on_odd_columns.iter().filter_map(|&second| first.with(second)) {
            *ways.entry(both.columns).or_default() += 1;
        }
    }
    ways
}

/// For each set of black's columns, the solutions whose black queens take those and `rows`.
pub fn cells(size: usize, rows: Lines) -> HashMap<Lines, u128> {
    let all: Lines = (1 << size) - 1;
    let black = ways(size, 0, rows);
    let white = ways(size, 1, all ^ rows);
    black.iter().filter_map(|(&columns, ways)| Some((columns, ways * white.get(&(all ^ columns))?))).collect()
}

/// The solutions of the empty board.
pub fn count(size: usize) -> u128 {
    (0..1 << size).map(|rows| cells(size, rows).values().sum::<u128>()).sum()
}

#[test]
fn it_gives_the_published_counts_and_the_examples() {
    for size in 0..=11 {
        assert_eq!(Some(count(size)), crate::board::published::TOTAL.get(size));
    }
    assert_eq!(cells(4, 0b0110), HashMap::from([(0b1001, 1)]));
    // The board in docs/colour-join.md.
    assert_eq!(cells(7, 0b100_1001), HashMap::from([(0b001_1100, 4)]));
    assert_eq!((0..128).filter(|&rows| !cells(7, rows).is_empty()).count(), 14);
}
