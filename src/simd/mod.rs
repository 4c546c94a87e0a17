//! One 512-bit vector type for each instruction set, and the run-time choice among them.
//!
//! An algorithm is written once, as a [`Routine`] generic over [`Vector`]. The vector types are
//! private to this folder, and the only way to get a routine instantiated with one is [`Isa::run`](kernel::Isa::run).
//! An `Isa` exists only after its CPU features were detected. That is why the vector methods are
//! safe to call, and why all the CPU's `unsafe` is here.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub mod kernel;
#[cfg(target_arch = "aarch64")]
mod neon;
pub mod picks;
mod portable;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};

#[cfg(target_endian = "big")]
compile_error!("the kernels view one vector as bytes and as words, in little-endian order");

/// The 32-bit lanes in a vector.
pub const LANES: usize = 16;

/// A vector at rest: one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Bits(pub [u32; LANES]);

impl Bits {
    /// The bits in one vector.
    pub const LEN: usize = 512;

    #[inline(always)]
    pub fn bytes(&self) -> &[u8; 64] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64; 8] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u64; 8] {
        bytemuck::cast_mut(self)
    }
}

/// Sixteen 32-bit lanes in registers.
pub trait Vector: Copy {
    /// The order in which [`nonzero_words`](Self::nonzero_words) is cheapest.
    const WORD_ORDER: [u8; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

    /// The sums of products that a loop should keep apart, so that [`add_products`](Self::add_products) never waits
    /// for the one before.
    const PRODUCT_CHAINS: usize = 1;

    fn splat(lane: u32) -> Self;
    fn load(lanes: &[u32; LANES]) -> Self;
    fn store(self, lanes: &mut [u32; LANES]);

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// The bits of `self` that are not in `other`.
    fn without(self, other: Self) -> Self;
    /// Wraps within each lane.
    fn add(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// `places` is below 32.
    fn shift_left(self, places: u32) -> Self;
    /// `places` is below 32.
    fn shift_right(self, places: u32) -> Self;

    fn any(self) -> bool;
    /// Bit i is set if lane i is not zero.
    fn nonzero_lanes(self) -> u16;
    /// Bit i is set if the 64-bit word `WORD_ORDER[i]` is not zero.
    fn nonzero_words(self) -> u8;
    /// Writes the lanes chosen by `keep` to the front of `out`, in order, and anything to the rest.
    fn compress(self, keep: u16, out: &mut [u32; LANES]);

    /// Replaces each byte with the number of its set bits.
    fn count_byte_bits(self) -> Self;
    /// Within each 16 bytes, alternates the 16-bit halves of `self` and `other`: first those of their
    /// low 8 bytes, then those of their high 8.
    fn interleave_halves(self, other: Self) -> [Self; 2];
    /// Adds the 16-bit halves apart. A sum stops at `u16::MAX`.
    fn add_halves_saturating(self, other: Self) -> Self;
    /// In each lane, the product of the low halves plus that of the high halves. All are below 2^15.
    fn multiply_halves(self, other: Self) -> Self;

    /// The same value, but worked out by this point. Where registers are few, that stops the compiler from starting
    /// more work than they hold.
    #[inline(always)]
    fn settled(self) -> Self {
        self
    }

    /// In every `2 * bits` bits, swaps the high half of `self` with the low half of `other`.
    #[inline(always)]
    fn trade(self, other: Self, bits: u32) -> [Self; 2] {
        let differing = self.shift_right(bits).xor(other).and(Self::splat(low_halves(bits))).settled();
        [self.xor(differing.shift_left(bits)), other.xor(differing)]
    }

    /// Adds [`multiply_halves`](Self::multiply_halves) of the other two.
    #[inline(always)]
    fn add_products(self, a: Self, b: Self) -> Self {
        self.add(a.multiply_halves(b))
    }

    /// For each bit, the sum of three, as its low and its high bit. The third is asked for only when the second has
    /// left its registers.
    #[inline(always)]
    fn full_add(self, a: Self, b: impl FnOnce() -> Self) -> [Self; 2] {
        let a = a.settled();
        let carry = self.and(a).settled();
        let odd = self.xor(a).settled();
        let b = b().settled();
        let carry = carry.or(odd.and(b)).settled();
        [odd.xor(b).settled(), carry]
    }

    #[inline(always)]
    fn read(bits: &Bits) -> Self {
        Self::load(&bits.0)
    }

    #[inline(always)]
    fn bits(self) -> Bits {
        let mut bits = Bits([0; LANES]);
        self.store(&mut bits.0);
        bits
    }

    /// Clears the lowest set bit of each lane.
    #[inline(always)]
    fn drop_lowest(self) -> Self {
        self.and(self.add(Self::splat(u32::MAX)))
    }
}

/// Ones in the low half of every `2 * bits` bits.
#[inline(always)]
fn low_halves(bits: u32) -> u32 {
    u32::MAX / ((1 << bits) + 1)
}

/// An algorithm that any instruction set can run.
///
/// `run`, and everything it calls that touches a vector, must be `#[inline(always)]`: code is
/// compiled with the CPU's features only where it is inlined into [`Isa::run`](kernel::Isa::run).
pub trait Routine {
    type Output;

    /// Whether it is worth compiling once more, for CPUs that do [`Vector::count_byte_bits`] and
    /// [`Vector::add_products`] in one step each.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only AVX-512 has a second form"))]
    const GAINS_FROM_EXTENSIONS: bool = false;

    fn run<V: Vector>(self) -> Self::Output;
}

/// The vector's worth of lanes that starts at `at`.
#[inline(always)]
pub fn window(lanes: &[u32], at: usize) -> &[u32; LANES] {
    lanes[at..at + LANES].try_into().expect("a whole vector")
}

/// The vector's worth of lanes that starts at `at`.
#[inline(always)]
pub fn window_mut(lanes: &mut [u32], at: usize) -> &mut [u32; LANES] {
    (&mut lanes[at..at + LANES]).try_into().expect("a whole vector")
}

/// Starts to bring an item into the second-level cache, on CPUs that can be asked to. Nothing is read, so any address
/// will do.
#[inline(always)]
pub fn prefetch_item<T>(items: *const T, index: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 CPU has the instruction. It takes any address, and changes nothing that a program can see.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(items.wrapping_add(index).cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, index);
}

/// The same for some vectors.
#[inline(always)]
pub fn prefetch(lines: &[Bits]) {
    (0..lines.len()).for_each(|line| prefetch_item(lines.as_ptr(), line));
}
