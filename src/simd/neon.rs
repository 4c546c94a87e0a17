//! NEON: a vector is four 128-bit registers.

use std::arch::aarch64::*;

use bytemuck::cast;

use super::{LANES, Routine, Vector};

#[target_feature(enable = "neon")]
pub fn run<R: Routine>(routine: R) -> R::Output {
    routine.run::<Neon>()
}

#[derive(Clone, Copy)]
struct Neon([uint32x4_t; 4]);

/// Calls intrinsics that touch only registers.
macro_rules! neon {
    ($call:expr) => {
        // SAFETY: `Neon` is used only under `run`, whose caller has detected NEON.
        unsafe { $call }
    };
}

/// NEON cannot compress, so each mask of four lanes has the byte shuffle that does.
static COMPRESSING: [[u32; 4]; 16] = {
    let mut table = [[0; 4]; 16];
    let mut keep = 0;
    while keep < 16 {
        let mut left = keep;
        let mut kept = 0;
        while left != 0 {
            table[keep][kept] = 0x0302_0100 + 0x0404_0404 * left.trailing_zeros();
            left = left & (left - 1);
            kept = kept + 1;
        }
        keep += 1;
    }
    table
};

impl Neon {
    #[inline(always)]
    fn zip(self, other: Self, f: impl Fn(uint32x4_t, uint32x4_t) -> uint32x4_t) -> Self {
        let a = self.0;
        let b = other.0;
        Self([f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2]), f(a[3], b[3])])
    }

    /// The OR of the four registers.
    #[inline(always)]
    fn folded(self) -> uint32x4_t {
        let [a, b, c, d] = self.0;
        neon!(vorrq_u32(vorrq_u32(a, b), vorrq_u32(c, d)))
    }
}

impl Vector for Neon {
    #[inline(always)]
    fn splat(lane: u32) -> Self {
        Self([neon!(vdupq_n_u32(lane)); 4])
    }

    #[inline(always)]
    fn load(lanes: &[u32; LANES]) -> Self {
        Self(cast(*lanes))
    }

    #[inline(always)]
    fn store(self, lanes: &mut [u32; LANES]) {
        *lanes = cast(self.0);
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(vandq_u32(a, b)))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(vorrq_u32(a, b)))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(veorq_u32(a, b)))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(vbicq_u32(a, b)))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(vaddq_u32(a, b)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| neon!(vminq_u32(a, b)))
    }

    #[inline(always)]
    fn shift_left(self, places: u32) -> Self {
        self.zip(Self::splat(places), |a, by| neon!(vshlq_u32(a, cast(by))))
    }

    #[inline(always)]
    fn shift_right(self, places: u32) -> Self {
        self.shift_left(places.wrapping_neg())
    }

    #[inline(always)]
    fn any(self) -> bool {
        neon!(vmaxvq_u32(self.folded())) != 0
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u16 {
        let lane_bits = Self::load(&std::array::from_fn(|lane| 1 << lane));
        let nonzero = self.zip(self, |a, b| neon!(vtstq_u32(a, b)));
        neon!(vaddvq_u32(nonzero.and(lane_bits).folded())) as u16
    }

    #[inline(always)]
    fn nonzero_words(self) -> u8 {
        let [a, b, c, d] = self.0;
        let (low, high) = neon!((vpmaxq_u32(a, b), vpmaxq_u32(c, d)));
        let words = neon!(vcombine_u16(vqmovn_u32(low), vqmovn_u32(high)));
        let word_bits = cast([1u16, 2, 4, 8, 16, 32, 64, 128]);
        neon!(vaddvq_u16(vandq_u16(vtstq_u16(words, words), word_bits))) as u8
    }

    #[inline(always)]
    fn compress(self, keep: u16, out: &mut [u32; LANES]) {
        let mut kept = 0;
        for (i, register) in self.0.into_iter().enumerate() {
            let keep = usize::from(keep >> (4 * i) & 15);
            let packed: [u32; 4] = cast(neon!(vqtbl1q_u8(cast(register), cast(COMPRESSING[keep]))));
            out[kept..kept + 4].copy_from_slice(&packed);
            kept += keep.count_ones() as usize;
        }
    }

    #[inline(always)]
    fn count_byte_bits(self) -> Self {
        self.zip(self, |a, _| cast(neon!(vcntq_u8(cast(a)))))
    }

    #[inline(always)]
    fn interleave_halves(self, other: Self) -> [Self; 2] {
        [
            self.zip(other, |a, b| cast(neon!(vzip1q_u16(cast(a), cast(b))))),
            self.zip(other, |a, b| cast(neon!(vzip2q_u16(cast(a), cast(b))))),
        ]
    }

    #[inline(always)]
    fn add_halves_saturating(self, other: Self) -> Self {
        self.zip(other, |a, b| cast(neon!(vqaddq_u16(cast(a), cast(b)))))
    }

    #[inline(always)]
    fn multiply_halves(self, other: Self) -> Self {
        self.zip(other, |a, b| {
            let a = cast(a);
            let b = cast(b);
            neon!(vpaddq_u32(vmull_u16(vget_low_u16(a), vget_low_u16(b)), vmull_high_u16(a, b)))
        })
    }

    #[inline(always)]
    fn full_add(self, a: Self, b: impl FnOnce() -> Self) -> [Self; 2] {
        // Where a and b differ the carry is the third bit, and elsewhere it is either of them.
        let odd = a.xor(b());
        let carry = std::array::from_fn(|i| neon!(vbslq_u32(odd.0[i], self.0[i], a.0[i])));
        [self.xor(odd), Self(carry)]
    }
}
