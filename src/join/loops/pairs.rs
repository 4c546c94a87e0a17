//! The tables that test one query against a whole block.
//!
//! For each pair of query rows and each pair of columns, a table row says which of the block's
//! placements both queens allow. A query is then only the places of its rows, to be ANDed.

use bytemuck::Zeroable;

use crate::board::{low_bits, set_bits};
use crate::join::lists::block::Block;
use crate::join::lists::squares::{QuerySquares, SquareBits};
use crate::simd::{Bits, LANES, Routine, Vector, window};

/// The tables of one block, end to end. They fill at most 6 x 256 rows. The rest is there so that
/// every `u16` is a valid place, which spares the inner loops a bounds check.
#[derive(Clone, Copy, Zeroable)]
pub struct PairTables([Bits; (1 << 16) / LANES + 2]);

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
        let QuerySquares { width, marks, .. } = squares;
        tables[0] = block.present;
        for (pair, (rows, marks)) in in_block.chunks(2).zip(marks.chunks(2)).enumerate() {
            let table = &mut tables[pair * width * width..][..256];
            let mut in_use = [0; 2];
            for (in_use, marks) in in_use.iter_mut().zip(marks) {
                *in_use = low_bits(*width) & !u32::from(V::load(marks).and(V::splat(filtered)).nonzero_lanes());
            }
            // The table's first rows hold the first queen's squares alone, until the rest are made from them.
            for first in set_bits(in_use[0]) {
                safe::<V>(block, rows[0][first]).store(&mut table[first].0);
            }
            while in_use[1] != 0 {
                let second = in_use[1].ilog2() as usize;
                in_use[1] ^= 1 << second;
                let safe = safe::<V>(block, rows[1][second]);
                let mut firsts = in_use[0];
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
    V::read(&block.free[usize::from(rising)]).and(V::read(&block.free[usize::from(falling)]))
}

impl PairTables {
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
        let mut slots = u64::MAX;
        for &place in query {
            slots &= bytemuck::cast::<_, u64>([lanes[usize::from(place)], lanes[usize::from(place) + 1]]);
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
