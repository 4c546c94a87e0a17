//! The squares that queries stand on.

use super::placements::MAX_ROW_PAIRS;
use crate::methods::join::geometry::diagonals::Diagonals;
use crate::methods::join::geometry::lattice::Lattice;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::simd::LANES;

/// For each row and column of some queries, the bits of that square's two diagonals.
pub type SquareBits = [[[u8; 2]; 16]; 2 * MAX_ROW_PAIRS];

/// The table rows that a query of `queens` queens reads. An empty query reads one too.
pub fn lookups(queens: usize) -> usize {
    queens.div_ceil(2).max(1)
}

/// The squares that one lattice's queries are made of.
#[derive(Clone)]
pub struct QuerySquares {
    /// N.
    pub size: usize,
    /// The columns of the lattice.
    pub width: usize,
    /// The board's numbers for the rows.
    pub board_rows: Vec<usize>,
    pub bits: SquareBits,
    /// The same diagonals as masks, of the central ones only.
    pub marks: Vec<[u32; LANES]>,
}

impl QuerySquares {
    pub fn new(level: &Level, lattice: Lattice) -> Self {
        let width = level.family(Parity::Even).width;
        let board_rows: Vec<usize> = lattice.board_rows(level).collect();
        let mut bits = SquareBits::default();
        for (squares, &row) in bits.iter_mut().zip(&board_rows) {
            for (column, square) in squares[..width].iter_mut().enumerate() {
                let own = Diagonals::bits_through(level.size, row as isize, Parity::Even.line(column) as isize);
                *square = own.map(|bit| bit.expect("the square is on the board"));
            }
        }
        let mark = |[rising, falling]: [u8; 2]| Diagonals(1 << rising | 1 << falling).central(u32::BITS);
        let marks = bits[..board_rows.len()].iter().map(|squares| squares.map(mark)).collect();
        Self { size: level.size, width, board_rows, bits, marks }
    }

    pub fn lookups(&self) -> usize {
        lookups(self.board_rows.len())
    }
}

/// A row of the first pair table that stays empty. On the widest lattice it would be two queens in the last column.
pub const NOWHERE: u8 = u8::MAX;
