//! Lattices: the four quarters of the board, by the parities of row and column.

use super::families::Rank;
use super::level::Level;
use super::lines::{Colour, LineSet, Parity};
use super::unit::Unit;

/// The squares of one colour on columns of one parity, in a set of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lattice {
    pub colour: Colour,
    pub columns: Parity,
    /// Black's set of rows; white has the complement.
    pub rows: Rank,
    /// In a window that has slid by an odd number of rows, the colours have changed squares.
    pub slid: bool,
}

impl Level {
    /// A colour's lattices in some rows: on even columns for its queries, and on odd ones for its tree.
    pub fn lattices(&self, colour: Colour, unit: Unit, slid: bool) -> [Lattice; 2] {
        [Parity::Even, Parity::Odd].map(|columns| {
            let lattice = Lattice { colour, columns, rows: 0, slid };
            Lattice { rows: unit.rows(lattice.row_parity()), ..lattice }
        })
    }

    /// The lattice of this colour and these columns that has the most placements.
    pub fn roomiest(&self, colour: Colour, columns: Parity) -> Lattice {
        Lattice { colour, columns, rows: self.lengths(colour, columns).roomiest, slid: false }
    }

    /// The placements for each column set in a colour's longest lists: the geometric mean of both parities.
    pub fn placements_per_column_set(&self, colour: Colour) -> f64 {
        let of = |parity| self.lengths(colour, parity).most_per_column_set;
        (of(Parity::Even) * of(Parity::Odd)).sqrt()
    }
}

impl Lattice {
    pub fn row_parity(self) -> Parity {
        self.colour.rows_meeting(if self.slid { self.columns.other() } else { self.columns })
    }

    pub fn row_set(self, level: &Level) -> LineSet {
        let family = level.family(self.row_parity());
        self.colour.lines(family.set(self.rows), family.width)
    }

    /// One stands in each of its rows.
    pub fn queens(self, level: &Level) -> usize {
        self.row_set(level).0.count_ones() as usize
    }

    /// The board's numbers for the rows.
    pub fn board_rows(self, level: &Level) -> impl Iterator<Item = usize> + use<> {
        let parity = self.row_parity();
        self.row_set(level).indices().map(move |index| parity.line(index))
    }

    pub fn expected_placements(self, level: &Level) -> f64 {
        level.lengths(self.colour, self.columns).by_rows[usize::from(self.rows)]
    }

    /// A bound on the placements.
    pub fn most_placements(self, level: &Level) -> f64 {
        level.lengths(self.colour, self.columns).bounds[usize::from(self.rows)]
    }

    /// The expected placements that take one of the first `column_sets` sets of columns.
    pub fn expected_within(self, level: &Level, column_sets: usize) -> f64 {
        self.expected_placements(level) * level.lengths(self.colour, self.columns).share_within[column_sets]
    }
}
