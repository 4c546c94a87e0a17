//! Queries, and the tables that test one of them against a whole block.
//!
//! For each pair of query rows and each pair of columns, a table row says which of the block's
//! placements both queens allow. A query is then only the places of its rows, to be ANDed.

use bytemuck::Zeroable;

use super::block::Block;
use super::lattice::{Diagonals, Lattice, Placement};
use super::level::Level;
use super::lines::Parity;
use super::sort::zeroed;
use crate::run::{Halt, Stopped};
use crate::simd::{Bits, LANES, Vector, window};

/// The table rows that a query of so many queens reads. An empty query reads one too.
pub fn lookups(queens: usize) -> usize {
    queens.div_ceil(2).max(1)
}

/// The squares that one lattice's queries are made of.
pub struct QuerySquares {
    pub width: usize,
    /// For each row and column, the bits of its two diagonals.
    pub rows: Vec<[[u8; 2]; 16]>,
}

impl QuerySquares {
    pub fn new(level: &Level, lattice: Lattice) -> Self {
        let width = level.family(Parity::Even).width;
        let rows = lattice.board_rows(level).map(|row| {
            let mut squares = [[0; 2]; 16];
            for (j, square) in squares[..width].iter_mut().enumerate() {
                *square = Diagonals::bits_through(level.size, row, Parity::Even.line(j)).map(|bit| bit as u8);
            }
            squares
        });
        Self { width, rows: rows.collect() }
    }

    pub fn lookups(&self) -> usize {
        lookups(self.rows.len())
    }
}

/// A list of queries.
pub struct Queries {
    pub squares: QuerySquares,
    /// For each query, where its table rows start, counted in lanes: an address with no shift.
    pub places: Vec<u16>,
}

impl Queries {
    pub fn new(squares: QuerySquares, len: usize, halt: &Halt) -> Result<Self, Stopped> {
        Ok(Self { places: zeroed(len * squares.lookups(), halt)?, squares })
    }

    #[inline(always)]
    pub fn put(&mut self, position: usize, placement: &Placement) {
        let (lookups, table_rows) = (self.squares.lookups(), self.squares.width.pow(2));
        for (pair, (place, columns)) in
            self.places[position * lookups..][..lookups].iter_mut().zip(placement.pairs).enumerate()
        {
            *place = ((pair * table_rows + usize::from(columns)) * LANES) as u16;
        }
    }

    #[inline(always)]
    pub fn as_arrays<const LOOKUPS: usize>(&self) -> &[[u16; LOOKUPS]] {
        self.places.as_chunks().0
    }
}

/// The tables of one block, end to end. They fill at most 6 x 256 rows. The rest is there so that
/// every `u16` is a valid place, which spares the inner loops a bounds check.
#[derive(Clone, Copy, Zeroable)]
pub struct PairTables([Bits; (1 << 16) / LANES + 2]);

impl PairTables {
    #[inline(always)]
    pub fn fill<V: Vector>(&mut self, block: &Block, squares: &QuerySquares) {
        let width = squares.width;
        self.0[0] = block.present;
        for (pair, rows) in squares.rows.chunks(2).enumerate() {
            let mut safe = [[V::splat(u32::MAX); 16]; 2];
            for (safe, row) in safe.iter_mut().zip(rows) {
                for (safe, &[rising, falling]) in safe.iter_mut().zip(&row[..width]) {
                    debug_assert!(rising < 64 && falling < 64, "the remainders only spare bounds checks");
                    let [rising, falling] = [usize::from(rising % 64), usize::from(falling % 64)];
                    *safe = V::read(&block.free[rising]).and(V::read(&block.free[falling]));
                }
            }
            let seconds = &safe[1][..if rows.len() == 2 { width } else { 1 }];
            for (entries, &second) in self.0[pair * width * width..].chunks_exact_mut(width).zip(seconds) {
                for (entry, &first) in entries.iter_mut().zip(&safe[0]) {
                    first.and(second).store(&mut entry.0);
                }
            }
        }
    }

    #[inline(always)]
    fn lanes(&self) -> &[u32] {
        bytemuck::cast_slice(&self.0)
    }

    /// The slots whose placement shares no diagonal with the query.
    #[inline(always)]
    pub fn compatible<V: Vector, const LOOKUPS: usize>(&self, query: &[u16; LOOKUPS]) -> V {
        let mut slots = V::load(window(self.lanes(), query[0].into()));
        for &place in &query[1..] {
            slots = slots.and(V::load(window(self.lanes(), place.into())));
        }
        slots
    }

    /// One 64-bit word of [`compatible`](Self::compatible).
    #[inline(always)]
    pub fn compatible_word<const LOOKUPS: usize>(&self, query: &[u16; LOOKUPS], word: u8) -> u64 {
        debug_assert!(word < 8, "the remainder only spares a bounds check");
        let lanes = &self.lanes()[2 * usize::from(word % 8)..];
        query
            .iter()
            .map(|&place| bytemuck::cast([lanes[usize::from(place)], lanes[usize::from(place) + 1]]))
            .fold(u64::MAX, |a, b: u64| a & b)
    }
}

/// Calls `$function::<V, LOOKUPS>`, so that the loop over a query's lookups is unrolled.
macro_rules! with_lookups {
    ($lookups:expr, $self:ident . $function:ident::<$vector:ty>()) => {
        match $lookups {
            1 => $self.$function::<$vector, 1>(),
            2 => $self.$function::<$vector, 2>(),
            3 => $self.$function::<$vector, 3>(),
            4 => $self.$function::<$vector, 4>(),
            5 => $self.$function::<$vector, 5>(),
            _ => $self.$function::<$vector, 6>(),
        }
    };
}
pub(super) use with_lookups;
