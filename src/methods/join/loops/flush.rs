//! Taking a strip's counts to the table: transposed, each lane or slot meets 32 neighbouring cells at once.
//!
//! Counters have `BITS` bits: 8 for lanes, 4 for slots.

use std::cell::Cell as Shared;
use std::hint::black_box;

use super::band::STRIP;
use super::cell::Cell;
use super::counters::Counts;
use crate::simd::picks::Picks;
use crate::simd::{Bits, Routine, Vector};

/// No kernel keeps more sums of products apart.
const MOST_CHAINS: usize = 4;

/// Adds the light colour's counts to the cells.
pub struct AddCounts<'a, C, const BITS: usize> {
    pub counts: &'a Counts,
    /// For each slot, its row of `cells`.
    pub rows: &'a Picks<{ Bits::LEN }>,
    pub cells: &'a mut [[C; STRIP]],
}

impl<C: Cell, const BITS: usize> Routine for AddCounts<'_, C, BITS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { counts, rows, cells } = self;
        // Several slots may have one row.
        let row = rows.within(Shared::from_mut(cells).as_slice_of_cells());
        let mask = V::splat(((1 << BITS) - 1) * 0x0001_0001);
        each_slot::<V, BITS>(
            counts,
            #[inline(always)]
            |Field { slot, word, shift, .. }| {
                let row = row(slot);
                let mut cells = row.get();
                C::add_row(&mut cells, word.shift_right(shift).and(mask));
                row.set(cells);
            },
        );
        if counts.spills().next().is_some() {
            each_spill::<BITS>(counts, |slot, group, count| {
                let row: &Shared<[C]> = row(slot);
                let cell = &row.as_slice_of_cells()[group];
                cell.set(cell.get().plus(count.into()));
            });
        }
    }
}

/// The sum of the heavy colour's counts, each times its cell. Every cell is below 2^15.
pub struct MultiplyCounts<'a, const BITS: usize> {
    pub counts: &'a Counts,
    /// For each slot, its row of `cells`.
    pub rows: &'a Picks<{ Bits::LEN }>,
    pub cells: &'a [[u16; STRIP]],
}

impl<const BITS: usize> Routine for MultiplyCounts<'_, BITS> {
    type Output = u64;
    const GAINS_FROM_EXTENSIONS: bool = true;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let Self { counts, rows, cells } = self;
        let row = rows.within(cells);
        let mask = V::splat(((1 << BITS) - 1) * 0x0001_0001);
        // In a lane, each sum is at most 2 x 64 x 255 for bytes, or 2 x 256 x 240 for high nibbles, times a cell, and so
        // below 2^32.
        let mut once = [V::splat(0); MOST_CHAINS];
        let mut sixteenfold = once;
        each_slot::<V, BITS>(
            counts,
            #[inline(always)]
            |Field { slot, word, shift, chain }| {
                let cells = V::load(&bytemuck::cast(*row(slot)));
                if shift % 8 == 4 {
                    // A byte's high nibble is left where it is, which spares a shift.
                    let counts = word.shift_right(shift - 4).and(mask.shift_left(4));
                    sixteenfold[chain] = sixteenfold[chain].add_products(counts, cells);
                } else {
                    once[chain] = once[chain].add_products(word.shift_right(shift).and(mask), cells);
                }
            },
        );
        let mut sum = total(once) + total(sixteenfold) / 16;
        if counts.spills().next().is_some() {
            each_spill::<BITS>(counts, |slot, group, count| sum += u64::from(count) * u64::from(row(slot)[group]));
        }
        sum
    }
}

#[inline(always)]
fn total<V: Vector>(chains: [V; MOST_CHAINS]) -> u64 {
    let mut sums = chains[0];
    for &other in &chains[1..V::PRODUCT_CHAINS] {
        sums = sums.add(other);
    }
    sums.bits().0.iter().map(|&lane| u64::from(lane)).sum()
}

/// Where a slot's counts are: in each 16 bits of `word`, from bit `shift` on. A lane goes by its first slot.
struct Field<V> {
    slot: usize,
    word: V,
    shift: u32,
    /// Which of the kernel's sums of products should take it.
    chain: usize,
}

#[inline(always)]
fn each_slot<V: Vector, const BITS: usize>(counts: &Counts, mut take: impl FnMut(Field<V>)) {
    let vectors = if BITS == 8 { 1 } else { 4 };
    for (vector, staged) in counts.staged[..vectors].iter().enumerate() {
        for (quarter, staged) in staged.iter().enumerate() {
            each_of_half::<V, BITS, 0>(staged, 128 * quarter + vector, &mut take);
            // Hidden, or the compiler keeps the first half's loads on the stack.
            each_of_half::<V, BITS, 1>(black_box(staged), 128 * quarter + vector, &mut take);
        }
    }
}

/// Takes half of one vector's counters of 128 slots. So much fits in the registers of AVX2.
#[inline(always)]
fn each_of_half<V: Vector, const BITS: usize, const HALF: usize>(
    staged: &[Bits; 8],
    first_slot: usize,
    take: &mut impl FnMut(Field<V>),
) {
    for (i, &word) in transposed::<V, HALF>(staged).iter().enumerate() {
        for field in 0..16 / BITS {
            let shift = BITS * field;
            let slot = first_slot + 64 * HALF + 16 * i + shift;
            take(Field { slot, word, shift: shift as u32, chain: i % V::PRODUCT_CHAINS });
        }
    }
}

/// Hands over what would have made a counter roll over: its slot, its group, and its count.
#[inline(never)]
fn each_spill<const BITS: usize>(counts: &Counts, mut take: impl FnMut(usize, usize, u8)) {
    for (group, spilled) in counts.spills() {
        if BITS == 8 {
            spilled.bytes().iter().enumerate().for_each(|(lane, &count)| take(8 * lane, group, count));
        } else {
            for (lane, &slots) in spilled.0.iter().enumerate() {
                crate::board::set_bits(slots).for_each(|slot| take(32 * lane + slot, group, 16));
            }
        }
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
