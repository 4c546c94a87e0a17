//! Squares of 8 x 8 units, in Z-order.
//!
//! Units in one row or column of a square share lists. In Z-order any run of units is nearly a
//! square itself, at every scale, so one order serves tasks, tiles and shards.

use super::level::Unit;
use super::lines::{Parity, Rank};

/// The units in a task's square.
pub const TASK_UNITS: usize = TASK_SIDE * TASK_SIDE;
pub const TASK_SIDE: usize = 8;

/// The unit at a position in Z-order: its ranks are the even and the odd bits of the position.
pub const fn unit_at(position: u32) -> Unit {
    const fn every_other_bit(mut bits: u32) -> Rank {
        // Each step closes the gaps between runs of `run` bits. The mask has ones in the low half of
        // every `2 * run` bits.
        let mut run = 1;
        while run < 16 {
            bits &= u32::MAX / ((1 << run) + 1);
            bits |= bits >> run;
            run *= 2;
        }
        bits as Rank
    }
    Unit { even: every_other_bit(position), odd: every_other_bit(position >> 1) }
}

/// For each parity and each of a square's eight row sets of it, the units that have that set.
const UNITS_WITH: [[u64; TASK_SIDE]; 2] = {
    let (mut masks, mut position) = ([[0; TASK_SIDE]; 2], 0);
    while position < TASK_UNITS as u32 {
        let Unit { even, odd } = unit_at(position);
        masks[Parity::Even as usize][even as usize] |= 1 << position;
        masks[Parity::Odd as usize][odd as usize] |= 1 << position;
        position += 1;
    }
    masks
};

/// Some or all of one task's units.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub task: usize,
    /// Bit i is the task's i-th unit in Z-order.
    pub units: u64,
}

impl Patch {
    /// The units on each side of the coarsest cut between them; `None` for a single unit.
    pub fn halves(self) -> Option<[Self; 2]> {
        let (first, last) = (self.units.trailing_zeros(), self.units.ilog2());
        let cut = (first ^ last).checked_ilog2()?;
        let upper = u64::MAX << (last >> cut << cut);
        Some([!upper, upper].map(|side| Self { units: self.units & side, ..self }))
    }

    pub fn positions(self) -> impl Iterator<Item = usize> {
        (0..TASK_UNITS).filter(move |i| self.units >> i & 1 == 1)
    }

    /// The row sets that its units have, counted from the square's first.
    pub fn row_sets(self) -> impl Iterator<Item = (Parity, Rank)> {
        [Parity::Even, Parity::Odd].into_iter().flat_map(move |parity| {
            let present = (0..).zip(UNITS_WITH[parity as usize]).filter(move |(_, units)| self.units & units != 0);
            present.map(move |(offset, _)| (parity, offset))
        })
    }
}
