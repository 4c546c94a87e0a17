//! AVX2: a vector is two 256-bit registers.

use std::arch::x86_64::*;

use super::{LANES, Routine, Vector};

pub fn detected() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn run<R: Routine>(routine: R) -> R::Output {
    routine.run::<Avx2>()
}

#[derive(Clone, Copy)]
struct Avx2([__m256i; 2]);

/// Calls intrinsics that touch only registers.
macro_rules! avx2 {
    ($call:expr) => {
        // SAFETY: `Avx2` is used only under `run`, whose caller has detected AVX2.
        unsafe { $call }
    };
}

macro_rules! lanewise {
    ($intrinsic:ident, $a:expr, $b:expr) => {
        avx2!(Avx2([$intrinsic($a.0[0], $b.0[0]), $intrinsic($a.0[1], $b.0[1])]))
    };
}

pub const BITS_IN_NIBBLE: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

#[repr(align(32))]
struct Permutations([[u32; 8]; 256]);

/// AVX2 cannot compress, so each mask of eight lanes has the permutation that does.
static COMPRESSING: Permutations = {
    let mut table = [[0; 8]; 256];
    let mut keep = 0;
    while keep < 256 {
        let mut left = keep;
        let mut kept = 0;
        while left != 0 {
            table[keep][kept] = left.trailing_zeros();
            left = left & (left - 1);
            kept = kept + 1;
        }
        keep += 1;
    }
    Permutations(table)
};

/// No instruction at all. The compiler keeps such statements in order, and cannot see through them.
#[target_feature(enable = "avx2")]
#[inline]
fn settled(mut register: __m256i) -> __m256i {
    // SAFETY: it is only a comment.
    unsafe { std::arch::asm!("/* {0} */", inout(ymm_reg) register, options(nostack, preserves_flags)) };
    register
}

impl Vector for Avx2 {
    const WORD_ORDER: [u8; 8] = [0, 1, 4, 5, 2, 3, 6, 7];

    #[inline(always)]
    fn splat(lane: u32) -> Self {
        avx2!(Self([_mm256_set1_epi32(lane as i32); 2]))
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
        lanewise!(_mm256_and_si256, self, other)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        lanewise!(_mm256_or_si256, self, other)
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        lanewise!(_mm256_xor_si256, self, other)
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        lanewise!(_mm256_andnot_si256, other, self)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        lanewise!(_mm256_add_epi32, self, other)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        lanewise!(_mm256_min_epu32, self, other)
    }

    #[inline(always)]
    fn shift_left(self, places: u32) -> Self {
        lanewise!(_mm256_sllv_epi32, self, Self::splat(places % 32))
    }

    #[inline(always)]
    fn shift_right(self, places: u32) -> Self {
        lanewise!(_mm256_srlv_epi32, self, Self::splat(places % 32))
    }

    #[inline(always)]
    fn any(self) -> bool {
        let either = avx2!(_mm256_or_si256(self.0[0], self.0[1]));
        avx2!(_mm256_testz_si256(either, either)) == 0
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u16 {
        let Self([low, high]) = lanewise!(_mm256_cmpeq_epi32, self, Self::splat(0));
        let low = avx2!(_mm256_movemask_ps(_mm256_castsi256_ps(low)));
        let high = avx2!(_mm256_movemask_ps(_mm256_castsi256_ps(high)));
        !(low | high << 8) as u16
    }

    #[inline(always)]
    fn nonzero_words(self) -> u8 {
        // Saturation keeps a lane that is not zero from becoming zero.
        let words = avx2!(_mm256_packs_epi32(self.0[0], self.0[1]));
        !avx2!(_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(words, _mm256_setzero_si256())))) as u8
    }

    #[inline(always)]
    fn compress(self, keep: u16, out: &mut [u32; LANES]) {
        let [low, high] = keep.to_le_bytes();
        let order = Self(bytemuck::cast([COMPRESSING.0[usize::from(low)], COMPRESSING.0[usize::from(high)]]));
        let packed = lanewise!(_mm256_permutevar8x32_epi32, self, order);
        let [first, second]: [[u32; 8]; 2] = bytemuck::cast(packed.0);
        out[..8].copy_from_slice(&first);
        out[low.count_ones() as usize..][..8].copy_from_slice(&second);
    }

    #[inline(always)]
    fn settled(self) -> Self {
        avx2!(Self([settled(self.0[0]), settled(self.0[1])]))
    }

    #[inline(always)]
    fn count_byte_bits(self) -> Self {
        let counts = Self(bytemuck::cast([BITS_IN_NIBBLE; 4]));
        let nibble = Self::splat(0x0f0f_0f0f);
        let low = self.and(nibble);
        let high = self.shift_right(4).and(nibble);
        let low = lanewise!(_mm256_shuffle_epi8, counts, low);
        let high = lanewise!(_mm256_shuffle_epi8, counts, high);
        low.add(high)
    }

    #[inline(always)]
    fn interleave_halves(self, other: Self) -> [Self; 2] {
        [lanewise!(_mm256_unpacklo_epi16, self, other), lanewise!(_mm256_unpackhi_epi16, self, other)]
    }

    #[inline(always)]
    fn add_halves_saturating(self, other: Self) -> Self {
        lanewise!(_mm256_adds_epu16, self, other)
    }

    #[inline(always)]
    fn multiply_halves(self, other: Self) -> Self {
        lanewise!(_mm256_madd_epi16, self, other)
    }
}
