//! Plain Rust: loops over arrays, which the compiler vectorises as far as the target allows.

use std::array;

use super::{LANES, Routine, Vector};

#[inline(never)]
pub fn run<R: Routine, const LOST_BITS: u32>(routine: R) -> R::Output {
    routine.run::<Portable<LOST_BITS>>()
}

/// `LOST_BITS` is 0, but for the tests that need a faulty processor.
#[derive(Clone, Copy)]
struct Portable<const LOST_BITS: u32>([u32; LANES]);

impl<const LOST_BITS: u32> Portable<LOST_BITS> {
    #[inline(always)]
    fn zip(self, other: Self, f: impl Fn(u32, u32) -> u32) -> Self {
        Self(array::from_fn(|lane| f(self.0[lane], other.0[lane])))
    }
}

impl<const LOST_BITS: u32> Vector for Portable<LOST_BITS> {
    #[inline(always)]
    fn splat(lane: u32) -> Self {
        Self([lane; LANES])
    }

    #[inline(always)]
    fn load(lanes: &[u32; LANES]) -> Self {
        Self(*lanes)
    }

    #[inline(always)]
    fn store(self, lanes: &mut [u32; LANES]) {
        *lanes = self.0;
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b & !LOST_BITS)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self.zip(other, |a, b| a ^ b)
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b & !LOST_BITS)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, u32::wrapping_add)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.zip(other, u32::min)
    }

    #[inline(always)]
    fn shift_left(self, places: u32) -> Self {
        Self(self.0.map(|lane| lane << places))
    }

    #[inline(always)]
    fn shift_right(self, places: u32) -> Self {
        Self(self.0.map(|lane| lane >> places))
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0.iter().fold(0, |all, lane| all | lane) != 0
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u16 {
        (0..LANES).fold(0, |mask, lane| mask | u16::from(self.0[lane] != 0) << lane)
    }

    #[inline(always)]
    fn nonzero_words(self) -> u8 {
        (0..8).fold(0, |mask, word| mask | u8::from(self.0[2 * word] | self.0[2 * word + 1] != 0) << word)
    }

    #[inline(always)]
    fn compress(self, keep: u16, out: &mut [u32; LANES]) {
        let mut kept = 0;
        for lane in 0..LANES {
            out[kept] = self.0[lane];
            kept += usize::from(keep >> lane & 1);
        }
    }

    #[inline(always)]
    fn count_byte_bits(self) -> Self {
        let bytes: [u8; 64] = bytemuck::cast(self.0);
        Self(bytemuck::cast(array::from_fn::<u8, 64, _>(|i| bytes[i].count_ones() as u8)))
    }

    #[inline(always)]
    fn interleave_halves(self, other: Self) -> [Self; 2] {
        let sources: [[[u16; 8]; 4]; 2] = bytemuck::cast([self.0, other.0]);
        let mut mixed = [[[0u16; 8]; 4]; 2];
        for part in 0..4 {
            let both: [u16; 16] = array::from_fn(|i| sources[i % 2][part][i / 2]);
            [mixed[0][part], mixed[1][part]] = bytemuck::cast(both);
        }
        mixed.map(|halves| Self(bytemuck::cast(halves)))
    }

    #[inline(always)]
    fn add_halves_saturating(self, other: Self) -> Self {
        let [a, b]: [[u16; 32]; 2] = bytemuck::cast([self.0, other.0]);
        Self(bytemuck::cast(array::from_fn::<u16, 32, _>(|i| a[i].saturating_add(b[i]))))
    }

    #[inline(always)]
    fn multiply_halves(self, other: Self) -> Self {
        // Signed, because more CPUs have one instruction for that.
        let product = |a: u32, b: u32| i32::from(a as i16) * i32::from(b as i16);
        self.zip(other, |a, b| product(a, b).wrapping_add(product(a >> 16, b >> 16)) as u32)
    }
}
