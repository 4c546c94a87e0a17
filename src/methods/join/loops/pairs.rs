//! The tables that test one query against a whole block.
//!
//! For each pair of query rows and each pair of columns, a table row says which of the block's
//! placements both queens allow. A query is then only the numbers of its rows, to be ANDed.

use bytemuck::Zeroable;

use crate::board::{low_bits, set_bits};
use crate::methods::join::lists::block::Block;
use crate::methods::join::lists::placements::MAX_ROW_PAIRS;
use crate::methods::join::lists::queries::QueryPairs;
use crate::methods::join::lists::squares::{QuerySquares, SquareBits};
use crate::simd::{Bits, Routine, Vector};

/// The tables of one block. Every byte is a valid row, which spares the inner loops a bounds check.
#[derive(Clone, Copy, Zeroable)]
pub struct PairTables([[Bits; 256 + STAGGER]; MAX_ROW_PAIRS]);

/// Unused rows. Only a table's first rows are read, and without these all the tables' would share the same cache sets.
const STAGGER: usize = 21;

/// Makes the tables of a block, as far as its queries will read them.
pub struct Fill<'a> {
    pub tables: &'a mut PairTables,
    pub block: &'a Block,
    pub squares: &'a QuerySquares,
    /// The same squares' diagonals, as the block numbers them.
    pub in_block: &'a SquareBits,
    /// The central diagonals that no query takes.
    pub filtered: u32,
}

impl Routine for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { tables: PairTables(tables), block, squares, in_block, filtered } = self;
        let &QuerySquares { width, ref marks, .. } = squares;
        tables[0][0] = block.present;
        for (pair, (rows, marks)) in in_block.chunks(2).zip(marks.chunks(2)).enumerate() {
            let table = &mut tables[pair];
            let mut in_use = [0; 2];
            for (in_use, marks) in in_use.iter_mut().zip(marks) {
                *in_use = low_bits(width) & !u32::from(V::load(marks).and(V::splat(filtered)).nonzero_lanes());
            }
            // The table's first rows hold the first queen's squares alone, until the rest are made from them.
            for first in set_bits(in_use[0]) {
                safe::<V>(block, rows[0][first]).store(&mut table[first].0);
            }
            while in_use[1] != 0 {
                let second = in_use[1].ilog2() as usize;
                in_use[1] ^= 1 << second;
                let safe = safe::<V>(block, rows[1][second]);
                // Two queens never share a column. That also keeps the row `NOWHERE` empty.
                let mut firsts = in_use[0] & !(1 << second);
                while firsts != 0 {
                    let first = firsts.trailing_zeros() as usize;
                    debug_assert!(second * width + first < 256, "the remainder only spares a bounds check");
                    V::read(&table[first]).and(safe).store(&mut table[(second * width + first) % 256].0);
                    firsts &= firsts - 1;
                }
            }
        }
    }
}

/// The slots that leave both diagonals of a square free.
#[inline(always)]
fn safe<V: Vector>(block: &Block, [rising, falling]: [u8; 2]) -> V {
    debug_assert!(rising.max(falling) < 64, "the remainders only spare bounds checks");
    V::read(&block.free[usize::from(rising % 64)]).and(V::read(&block.free[usize::from(falling % 64)]))
}

impl PairTables {
    /// The slots whose placement shares no diagonal with the query.
    #[inline(always)]
    pub fn compatible<V: Vector, const LOOKUPS: usize>(&self, query: QueryPairs<LOOKUPS>) -> V {
        let mut slots = V::read(&self.0[0][query.row_in(0)]);
        for table in 1..LOOKUPS {
            slots = slots.and(V::read(&self.0[table][query.row_in(table)]));
        }
        slots
    }
}

/// Evaluates `$body` with a constant `$name` for the lookups, so that the loop over them is unrolled.
macro_rules! with_lookups {
    ($lookups:expr, $name:ident => $body:expr) => {
        with_lookups!($lookups, $name => $body, 1 2 3 4 5 6)
    };
    ($lookups:expr, $name:ident => $body:expr, $($value:literal)*) => {
        match $lookups {
            $($value => {
                const $name: usize = $value;
                $body
            })*
            _ => unreachable!("no lattice has more rows"),
        }
    };
}
pub(crate) use with_lookups;
