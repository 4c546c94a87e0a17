//! AVX-512: a vector is one register, and nearly each operation one instruction.

use std::arch::x86_64::*;

use super::{LANES, Routine, Vector};

pub fn detected() -> bool {
    super::avx2::detected() && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw")
}

#[target_feature(enable = "avx512f,avx512bw,bmi1,bmi2,popcnt")]
pub fn run<R: Routine>(routine: R) -> R::Output {
    if R::COUNTS_BYTE_BITS && is_x86_feature_detected!("avx512bitalg") {
        // SAFETY: the one feature that this adds was just detected.
        return unsafe { run_with_bitalg(routine) };
    }
    routine.run::<Avx512<false>>()
}

#[target_feature(enable = "avx512f,avx512bw,avx512bitalg,bmi1,bmi2,popcnt")]
fn run_with_bitalg<R: Routine>(routine: R) -> R::Output {
    routine.run::<Avx512<true>>()
}

/// Before Ice Lake and Zen 4 there is no BITALG, which counts the bits of each byte.
#[derive(Clone, Copy)]
struct Avx512<const BITALG: bool>(__m512i);

/// Calls intrinsics that touch only registers.
macro_rules! avx512 {
    ($call:expr) => {
        // SAFETY: `Avx512` is used only under `run`, whose caller has detected these features, and
        // with `BITALG` only under `run_with_bitalg`.
        unsafe { $call }
    };
}

impl<const BITALG: bool> Vector for Avx512<BITALG> {
    #[inline(always)]
    fn splat(lane: u32) -> Self {
        avx512!(Self(_mm512_set1_epi32(lane as i32)))
    }

    #[inline(always)]
    fn load(lanes: &[u32; LANES]) -> Self {
        Self(bytemuck::cast(*lanes))
    }

    #[inline(always)]
    fn store(self, lanes: &mut [u32; LANES]) {
        *lanes = bytemuck::cast(self.0);
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        avx512!(Self(_mm512_and_si512(self.0, other.0)))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        avx512!(Self(_mm512_or_si512(self.0, other.0)))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        avx512!(Self(_mm512_xor_si512(self.0, other.0)))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        avx512!(Self(_mm512_andnot_si512(other.0, self.0)))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        avx512!(Self(_mm512_add_epi32(self.0, other.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        avx512!(Self(_mm512_min_epu32(self.0, other.0)))
    }

    #[inline(always)]
    fn shift_left(self, places: u32) -> Self {
        avx512!(Self(_mm512_sllv_epi32(self.0, Self::splat(places % 32).0)))
    }

    #[inline(always)]
    fn shift_right(self, places: u32) -> Self {
        avx512!(Self(_mm512_srlv_epi32(self.0, Self::splat(places % 32).0)))
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.nonzero_lanes() != 0
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u16 {
        avx512!(_mm512_test_epi32_mask(self.0, self.0))
    }

    #[inline(always)]
    fn nonzero_words(self) -> u8 {
        avx512!(_mm512_test_epi64_mask(self.0, self.0))
    }

    #[inline(always)]
    fn compress(self, keep: u16, out: &mut [u32; LANES]) {
        // In a register: compressing straight to memory is microcoded on Zen 4.
        avx512!(Self(_mm512_maskz_compress_epi32(keep, self.0))).store(out);
    }

    #[inline(always)]
    fn count_byte_bits(self) -> Self {
        if BITALG {
            return avx512!(Self(_mm512_popcnt_epi8(self.0)));
        }
        let counts = bytemuck::cast([super::avx2::BITS_IN_NIBBLE; 4]);
        let nibble = Self::splat(0x0f0f_0f0f);
        let low = self.and(nibble);
        let high = self.shift_right(4).and(nibble);
        avx512!(Self(_mm512_shuffle_epi8(counts, low.0)).add(Self(_mm512_shuffle_epi8(counts, high.0))))
    }

    #[inline(always)]
    fn interleave_halves(self, other: Self) -> [Self; 2] {
        avx512!([Self(_mm512_unpacklo_epi16(self.0, other.0)), Self(_mm512_unpackhi_epi16(self.0, other.0))])
    }

    #[inline(always)]
    fn add_halves_saturating(self, other: Self) -> Self {
        avx512!(Self(_mm512_adds_epu16(self.0, other.0)))
    }

    #[inline(always)]
    fn multiply_halves(self, other: Self) -> Self {
        avx512!(Self(_mm512_madd_epi16(self.0, other.0)))
    }

    #[inline(always)]
    fn full_add(self, a: Self, b: Self) -> [Self; 2] {
        // Truth tables, with a bit for each value of the three inputs. The instruction overwrites its
        // first input, so the carry is worked out from the new sum: a and b if they agree, else its opposite.
        const ODD: i32 = 0b1001_0110;
        const CARRY: i32 = 0b1101_0100;
        let sum = avx512!(_mm512_ternarylogic_epi32::<ODD>(self.0, a.0, b.0));
        [Self(sum), avx512!(Self(_mm512_ternarylogic_epi32::<CARRY>(a.0, b.0, sum)))]
    }
}
