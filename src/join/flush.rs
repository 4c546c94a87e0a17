//! Taking a strip's counts to the table: transposed, each lane or slot meets 32 neighbouring cells at once.

use super::counters::Counts;
use super::table::{Cell, Products, STRIP};
use crate::simd::{Bits, Routine, Vector};

/// With counters of `BITS` bits: 8 for lanes, 4 for slots. The light colour's counts are added to the
/// cells; the heavy colour's `MULTIPLY` them, and the result is the sum of the products.
pub struct Flush<'a, C, const BITS: usize, const MULTIPLY: bool> {
    pub counts: &'a Counts,
    /// By slot, its row of `cells`.
    pub rows: &'a [u16; Bits::LEN],
    pub cells: &'a mut [[C; STRIP]],
}

impl<C: Cell, const BITS: usize, const MULTIPLY: bool> Routine for Flush<'_, C, BITS, MULTIPLY> {
    type Output = u128;

    #[inline(always)]
    fn run<V: Vector>(self) -> u128 {
        let Self { counts, rows, cells } = self;
        let mask = V::splat(((1 << BITS) - 1) * 0x0001_0001);
        let (mut products, mut sixteenfold) = (Products::<V>::new(), Products::<V>::new());
        for (vector, staged) in counts.staged[..if BITS == 4 { 4 } else { 1 }].iter().enumerate() {
            for (staged, rows) in staged.iter().zip(rows.as_chunks::<128>().0) {
                // Half at a time, so that it all fits in the registers of AVX2.
                let (low, high) = rows.split_at(64);
                for (words, rows) in [(0, low), (1, high)] {
                    for (word, rows) in transposed::<V>(staged, words).into_iter().zip(rows.as_chunks::<16>().0) {
                        for field in 0..16 / BITS {
                            let (row, bits) =
                                (&mut cells[usize::from(rows[BITS * field + vector])], (BITS * field) as u32);
                            if MULTIPLY && bits % 8 == 4 {
                                // A byte's high nibble is left where it is, which spares a shift.
                                C::multiply_row(
                                    row,
                                    word.shift_right(bits - 4).and(mask.shift_left(4)),
                                    &mut sixteenfold,
                                );
                            } else if MULTIPLY {
                                C::multiply_row(row, word.shift_right(bits).and(mask), &mut products);
                            } else {
                                C::add_row(row, word.shift_right(bits).and(mask));
                            }
                        }
                    }
                }
            }
        }
        let spilled =
            if counts.spills().next().is_some() { spill::<C, BITS, MULTIPLY>(counts, rows, cells) } else { 0 };
        products.sum() + sixteenfold.sum() / 16 + spilled
    }
}

/// Three perfect shuffles transpose each 8 x 8 halves. This is the first or the last four of the result.
#[inline(always)]
fn transposed<V: Vector>(staged: &[Bits; 8], words: usize) -> [V; 4] {
    let mut first = [V::splat(0); 4];
    for (i, first) in first.iter_mut().enumerate() {
        *first = V::read(&staged[i]).interleave_halves(V::read(&staged[i + 4]))[words];
    }
    let ([a, b], [c, d]) = (first[0].interleave_halves(first[2]), first[1].interleave_halves(first[3]));
    let ([a, c], [b, d]) = (a.interleave_halves(c), b.interleave_halves(d));
    [a, c, b, d]
}

#[inline(never)]
fn spill<C: Cell, const BITS: usize, const MULTIPLY: bool>(
    counts: &Counts,
    rows: &[u16; Bits::LEN],
    cells: &mut [[C; STRIP]],
) -> u128 {
    let mut sum = 0;
    for (group, spilled) in counts.spills() {
        let mut take = |slot: usize, count: u8| {
            let cell = &mut cells[usize::from(rows[slot])][group];
            if MULTIPLY {
                sum += u128::from(count) * u128::from((*cell).into())
            } else {
                *cell = cell.plus(count.into())
            }
        };
        if BITS == 8 {
            spilled.bytes().iter().enumerate().for_each(|(lane, &count)| take(8 * lane, count));
        } else {
            for (lane, &slots) in spilled.0.iter().enumerate() {
                crate::board::set_bits(slots).for_each(|slot| take(32 * lane + slot, 16));
            }
        }
    }
    sum
}

/// Gives each slot its row: its column set, or the spare row if that is past the unit's.
pub struct TableRows<'a> {
    pub column_sets: &'a [u16; Bits::LEN],
    pub spare: u16,
    pub rows: &'a mut [u16; Bits::LEN],
}

impl Routine for TableRows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { column_sets, spare, rows } = self;
        for (row, &column_set) in rows.iter_mut().zip(column_sets) {
            *row = spare.min(column_set);
        }
    }
}
