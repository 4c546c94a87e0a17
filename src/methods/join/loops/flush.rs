//! Taking a strip's counts to the table: transposed, each lane or slot meets 32 neighbouring cells at once.

use std::cell::Cell as Shared;
use std::hint::black_box;

use super::band::STRIP;
use super::cell::{Cell, Products};
use super::counters::Counts;
use crate::simd::picks::Picks;
use crate::simd::{Bits, Routine, Vector};

/// A row of the table, which several slots may have.
type SharedRow<'a, C> = &'a Shared<[C; STRIP]>;

/// No kernel keeps more sums of products apart.
const MOST_CHAINS: usize = 4;

/// A byte's high nibble is multiplied where it is, so its products are sixteen times too large.
#[derive(Clone, Copy)]
struct NibbleProducts<V> {
    once: Products<V>,
    sixteenfold: Products<V>,
}

/// Empties counters of `BITS` bits: 8 for lanes, 4 for slots. The light colour's counts are added to the
/// cells; the heavy colour's `MULTIPLY` them, and the result is the sum of the products.
pub struct Flush<'a, C, const BITS: usize, const MULTIPLY: bool> {
    pub counts: &'a Counts,
    /// For each slot, its row of `cells`.
    pub rows: &'a Picks<{ Bits::LEN }>,
    pub cells: &'a mut [[C; STRIP]],
}

impl<C: Cell, const BITS: usize, const MULTIPLY: bool> Routine for Flush<'_, C, BITS, MULTIPLY> {
    type Output = u128;
    const GAINS_FROM_EXTENSIONS: bool = MULTIPLY;

    #[inline(always)]
    fn run<V: Vector>(self) -> u128 {
        let Self { counts, rows, cells } = self;
        let cells = Shared::from_mut(cells).as_slice_of_cells();
        let row = rows.within(cells);
        let mut products = [NibbleProducts::<V> { once: Products::new(), sixteenfold: Products::new() }; MOST_CHAINS];
        if BITS == 8 {
            for (quarter, staged) in counts.staged[0].iter().enumerate() {
                let row = |slot| row(128 * quarter + slot);
                Self::take::<V, 0>(staged, row, &mut products);
                Self::take::<V, 1>(black_box(staged), row, &mut products);
            }
        } else {
            for (vector, staged) in counts.staged.iter().enumerate() {
                for (quarter, staged) in staged.iter().enumerate() {
                    let row = |slot| row(128 * quarter + vector + slot);
                    Self::take::<V, 0>(staged, row, &mut products);
                    // Hidden, or the compiler keeps the first half's loads on the stack.
                    Self::take::<V, 1>(black_box(staged), row, &mut products);
                }
            }
        }
        let spilled = if counts.spills().next().is_some() { Self::spill(counts, &row) } else { 0 };
        let NibbleProducts { mut once, mut sixteenfold } = products[0];
        for other in &products[1..V::PRODUCT_CHAINS] {
            once = once.plus(other.once);
            sixteenfold = sixteenfold.plus(other.sixteenfold);
        }
        once.sum() + sixteenfold.sum() / 16 + spilled
    }
}

impl<C: Cell, const BITS: usize, const MULTIPLY: bool> Flush<'_, C, BITS, MULTIPLY> {
    /// Takes half of 128 slots' counters to the table. So much fits in the registers of AVX2.
    #[inline(always)]
    fn take<'a, V: Vector, const HALF: usize>(
        staged: &[Bits; 8],
        row: impl Fn(usize) -> SharedRow<'a, C>,
        products: &mut [NibbleProducts<V>; MOST_CHAINS],
    ) {
        let mask = V::splat(((1 << BITS) - 1) * 0x0001_0001);
        let words = transposed::<V, HALF>(staged);
        for (i, &word) in words.iter().enumerate() {
            let NibbleProducts { once, sixteenfold } = &mut products[i % V::PRODUCT_CHAINS];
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
