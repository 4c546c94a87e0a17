//! Taking a strip's counts to the table: transposed, each lane or slot meets 32 neighbouring cells at once.

use std::cell::Cell as Shared;
use std::hint::black_box;

use super::band::STRIP;
use super::cell::Cell;
use super::cell::Products;
use super::counters::Counts;
use crate::simd::{Bits, Routine, Vector};

/// A row of the table, which several slots may have.
type SharedRow<'a, C> = &'a Shared<[C; STRIP]>;

/// Empties counters of `BITS` bits: 8 for lanes, 4 for slots. The light colour's counts are added to the
/// cells; the heavy colour's `MULTIPLY` them, and the result is the sum of the products.
pub struct Flush<'a, C, const BITS: usize, const MULTIPLY: bool> {
    pub counts: &'a Counts,
    /// For each slot, its row of `cells`. Those past the end share the last, which is a spare.
    pub rows: &'a [u16; Bits::LEN],
    pub cells: &'a mut [[C; STRIP]],
}

impl<C: Cell, const BITS: usize, const MULTIPLY: bool> Routine for Flush<'_, C, BITS, MULTIPLY> {
    type Output = u128;

    #[inline(always)]
    fn run<V: Vector>(self) -> u128 {
        let Self { counts, rows, cells } = self;
        let cells = Shared::from_mut(cells).as_slice_of_cells();
        let spare = u16::try_from(cells.len().checked_sub(1).expect("a spare row")).expect("rows have 16 bits");
        let row = |slot: usize| &cells[usize::from(rows[slot].min(spare))];
        let mut products = [Products::<V>::new(), Products::new()];
        if BITS == 8 {
            for (quarter, staged) in counts.staged[0].iter().enumerate() {
                let row = |slot| row(128 * quarter + slot);
                Self::take::<V, 0>(staged, row, &mut products);
                Self::take::<V, 1>(black_box(staged), row, &mut products);
            }
        } else {
            // Vectors can work out all the addresses at once.
            let mut found = [&cells[0]; Bits::LEN];
            for (slot, found) in found.iter_mut().enumerate() {
                *found = row(slot);
            }
            for (vector, staged) in counts.staged.iter().enumerate() {
                for (quarter, staged) in staged.iter().enumerate() {
                    let found: &[_; 125] = found[128 * quarter + vector..].first_chunk().expect("128 slots");
                    Self::take::<V, 0>(staged, |slot| found[slot], &mut products);
                    // Hidden, or the compiler keeps the first half's loads on the stack.
                    Self::take::<V, 1>(black_box(staged), |slot| found[slot], &mut products);
                }
            }
        }
        let spilled = if counts.spills().next().is_some() { Self::spill(counts, &row) } else { 0 };
        let [once, sixteenfold] = products;
        once.sum() + sixteenfold.sum() / 16 + spilled
    }
}

impl<C: Cell, const BITS: usize, const MULTIPLY: bool> Flush<'_, C, BITS, MULTIPLY> {
    /// Takes half of 128 slots' counters to the table. So much fits in the registers of AVX2.
    #[inline(always)]
    fn take<'a, V: Vector, const HALF: usize>(
        staged: &[Bits; 8],
        row: impl Fn(usize) -> SharedRow<'a, C>,
        [once, sixteenfold]: &mut [Products<V>; 2],
    ) {
        let mask = V::splat(((1 << BITS) - 1) * 0x0001_0001);
        let words = transposed::<V, HALF>(staged);
        for (i, &word) in words.iter().enumerate() {
            for field in 0..16 / BITS {
                let bits = BITS * field;
                let row = row(64 * HALF + 16 * i + bits);
                let bits = bits as u32;
                if MULTIPLY && bits % 8 == 4 {
                    // A byte's high nibble is left where it is, which spares a shift.
                    C::multiply_row(&row.get(), word.shift_right(bits - 4).and(mask.shift_left(4)), sixteenfold);
                } else if MULTIPLY {
                    C::multiply_row(&row.get(), word.shift_right(bits).and(mask), once);
                } else {
                    let mut cells = row.get();
                    C::add_row(&mut cells, word.shift_right(bits).and(mask));
                    row.set(cells);
                }
            }
        }
    }

    /// Takes what would have made a counter roll over to the table.
    #[inline(never)]
    fn spill<'a>(counts: &Counts, row: &impl Fn(usize) -> SharedRow<'a, C>) -> u128 {
        let mut sum = 0;
        for (group, spilled) in counts.spills() {
            let mut take = |slot: usize, count: u8| {
                let row: &Shared<[C]> = row(slot);
                let cell = &row.as_slice_of_cells()[group];
                if MULTIPLY {
                    sum += u128::from(count) * u128::from(cell.get().into())
                } else {
                    cell.set(cell.get().plus(count.into()))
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
}

/// Three perfect shuffles transpose each 8 x 8 halves. This is the first or the last four of the result.
#[inline(always)]
fn transposed<V: Vector, const HALF: usize>(staged: &[Bits; 8]) -> [V; 4] {
    let mut first = [V::splat(0); 4];
    for (i, first) in first.iter_mut().enumerate() {
        *first = V::read(&staged[i]).interleave_halves(V::read(&staged[i + 4]))[HALF];
    }
    let [a, b] = first[0].interleave_halves(first[2]);
    let [c, d] = first[1].interleave_halves(first[3]);
    let [a, c] = a.interleave_halves(c);
    let [b, d] = b.interleave_halves(d);
    [a, c, b, d]
}
