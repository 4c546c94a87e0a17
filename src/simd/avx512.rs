//! AVX-512: a vector is one register, and nearly each operation one instruction.

use std::arch::x86_64::*;

use super::{LANES, Routine, Vector, low_halves};

pub fn detected() -> bool {
    super::avx2::detected() && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw")
}

pub fn has_extensions() -> bool {
    is_x86_feature_detected!("avx512bitalg") && is_x86_feature_detected!("avx512vnni")
}

#[target_feature(enable = "avx512f,avx512bw,bmi1,bmi2,popcnt")]
pub fn run<R: Routine>(routine: R) -> R::Output {
    if R::GAINS_FROM_EXTENSIONS && has_extensions() {
        // SAFETY: the two features that this adds were just detected.
        return unsafe { run_extended(routine) };
    }
    routine.run::<Avx512<false>>()
}

#[target_feature(enable = "avx512f,avx512bw,avx512bitalg,avx512vnni,bmi1,bmi2,popcnt")]
fn run_extended<R: Routine>(routine: R) -> R::Output {
    routine.run::<Avx512<true>>()
}

/// The compiler would take its own intrinsic apart again, into a multiplication and an addition.
#[target_feature(enable = "avx512f,avx512vnni")]
#[inline]
fn add_products_fused(mut sum: __m512i, a: __m512i, b: __m512i) -> __m512i {
    // SAFETY: it touches only these three registers, and the function has the feature that it needs.
    unsafe {
        std::arch::asm!(
            "vpdpwssd {sum}, {a}, {b}",
            sum = inout(zmm_reg) sum,
            a = in(zmm_reg) a,
            b = in(zmm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sum
}

/// From Ice Lake and Zen 4 it is `EXTENDED` by BITALG, which counts the bits of each byte, and by VNNI, which
/// multiplies and adds.
#[derive(Clone, Copy)]
struct Avx512<const EXTENDED: bool>(__m512i);

/// Calls intrinsics that touch only registers.
macro_rules! avx512 {
    ($call:expr) => {
        // SAFETY: `Avx512` is used only under `run`, whose caller has detected these features, and
        // with `EXTENDED` only under `run_extended`.
        unsafe { $call }
    };
}

impl<const EXTENDED: bool> Vector for Avx512<EXTENDED> {
    const PRODUCT_CHAINS: usize = if EXTENDED { 4 } else { 1 };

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
        if EXTENDED {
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
    fn trade(self, other: Self, bits: u32) -> [Self; 2] {
        /// The truth table of "the second if the first, and otherwise the third".
        const SELECT: i32 = 0b1100_1010;
        let low = Self::splat(low_halves(bits)).0;
        let first = avx512!(_mm512_ternarylogic_epi32::<SELECT>(low, self.0, other.shift_left(bits).0));
        let second = avx512!(_mm512_ternarylogic_epi32::<SELECT>(low, self.shift_right(bits).0, other.0));
        [Self(first), Self(second)]
    }

    #[inline(always)]
    fn add_products(self, a: Self, b: Self) -> Self {
        if EXTENDED { avx512!(Self(add_products_fused(self.0, a.0, b.0))) } else { self.add(a.multiply_halves(b)) }
    }

    #[inline(always)]
    fn full_add(self, a: Self, b: impl FnOnce() -> Self) -> [Self; 2] {
        // Truth tables, with a bit for each value of the three inputs. The instruction overwrites its
        // first input, so the carry is worked out from the new sum: a and b if they agree, else its opposite.
        const ODD: i32 = 0b1001_0110;
        const CARRY: i32 = 0b1101_0100;
        let b = b();
        let sum = avx512!(_mm512_ternarylogic_epi32::<ODD>(self.0, a.0, b.0));
        [Self(sum), avx512!(Self(_mm512_ternarylogic_epi32::<CARRY>(a.0, b.0, sum)))]
    }
}
