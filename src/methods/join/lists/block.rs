//! Bit-sliced placements: one vector for each diagonal, with a bit for each placement.

use bytemuck::{Pod, Zeroable};

use super::placements::Placement;
use crate::simd::Bits;

/// Up to 512 placements, one in each bit position, or slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    /// For each diagonal, the slots whose placement leaves it free.
    pub free: [Bits; 64],
    /// The slots that hold a placement.
    pub present: Bits,
    /// Each slot's odd column set. In a wide tree, each row set's are numbered after those of the one before.
    pub column_sets: [u16; Bits::LEN],
}

/// Turns masks by placement into masks by diagonal: with `BITS` of 32 or 64, bit j of row i becomes bit i of row j, in each
/// lane of that many bits.
pub fn transpose<const BITS: usize>(matrix: &mut [Bits; BITS]) {
    let mut half = BITS / 2;
    while half > 0 {
        // Ones in the low half of every `2 * half` bits.
        let low = u64::MAX / ((1 << half) + 1);
        for square in matrix.chunks_exact_mut(2 * half) {
            let (upper, lower) = square.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                for (a, b) in upper.words_mut().iter_mut().zip(lower.words_mut()) {
                    let differing = (*a >> half ^ *b) & low;
                    *a ^= differing << half;
                    *b ^= differing;
                }
            }
        }
        half /= 2;
    }
}

impl Block {
    /// A block with these placements in its first slots.
    pub fn of(placements: &[Placement]) -> Self {
        let mut block = Self::zeroed();
        placements.iter().enumerate().for_each(|(slot, placement)| block.put(slot, placement));
        block.seal();
        block
    }

    /// Fills an empty slot. Until [`seal`](Self::seal), `free` holds each slot's own mask.
    #[inline(always)]
    pub fn put(&mut self, slot: usize, placement: &Placement) {
        self.free[slot % 64].words_mut()[slot / 64] = !placement.diagonals.0;
        self.present.words_mut()[slot / 64] |= 1 << (slot % 64);
        self.column_sets[slot] = placement.column_set;
    }

    /// Slices the masks by diagonal, once every slot is filled.
    pub fn seal(&mut self) {
        transpose(&mut self.free);
    }
}
