//! Which units a task has. Checkpoints depend on this.
//!
//! A circle is a task by itself. Other units are gathered in square *patches*, taken in Z-order. Units in one row or
//! column of a patch share lists, and any run of patches in that order is nearly square itself, so one order serves
//! tiles and shards of every size.

use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::geometry::unit::Unit;
use crate::run::task::Scheme;

/// The unit at a position in Z-order: its ranks are the even and the odd bits of the position.
fn unit_at(position: u32) -> Unit {
    let every_other_bit = |mut bits: u32| {
        for run in [1, 2, 4, 8] {
            // The mask has ones in the low half of every `2 * run` bits, and the shift closes the gaps.
            bits &= u32::MAX / ((1 << run) + 1);
            bits |= bits >> run;
        }
        bits as Rank
    };
    Unit { even: every_other_bit(position), odd: every_other_bit(position >> 1) }
}

/// The inverse of [`unit_at`].
fn position_of(Unit { even, odd }: Unit) -> u32 {
    let spread = |rank: Rank| (0..Rank::BITS).map(|bit| (u32::from(rank) >> bit & 1) << (2 * bit)).sum::<u32>();
    spread(even) | spread(odd) << 1
}

/// The shape of a level's patches.
#[derive(Clone, Copy)]
pub struct Patch {
    /// The sets of even rows that one has, and as many of odd rows.
    pub side: u32,
    /// The tasks that it is cut into.
    pub tasks: u32,
}

impl Patch {
    pub fn units_in_task(self) -> u32 {
        self.side * self.side / self.tasks
    }
}

impl Level {
    pub fn patch(&self) -> Patch {
        match self.scheme {
            _ if self.slides => Patch { side: 1, tasks: 1 },
            Scheme::Fixed => Patch { side: 8, tasks: 1 },
            // One set of even rows each: its units can share a wide tree, and it takes about a minute at N = 28.
            Scheme::Sliding => Patch { side: 16, tasks: 16 },
        }
    }

    /// A bound on the number of its tasks.
    pub fn most_tasks(&self) -> u64 {
        if self.slides {
            return self.last_of_classes().map(|rank| u64::from(rank) + 1).sum();
        }
        let patches = |parity| self.open_patches(parity).len() as u64;
        patches(Parity::Even) * patches(Parity::Odd) * u64::from(self.patch().tasks)
    }

    /// The rows or the columns of patches that have a set of rows which constraints leave open.
    fn open_patches(&self, rows: Parity) -> Vec<Rank> {
        let side = self.patch().side as Rank;
        let mut patches: Vec<Rank> = self.open_rows(rows).map(|rank| rank / side).collect();
        patches.dedup();
        patches
    }

    /// The rank of the last odd set in each class.
    fn last_of_classes(&self) -> impl Iterator<Item = u32> {
        let odd = self.family(Parity::Odd);
        (0..odd.len() as u32).filter(|&rank| odd.classmates(rank as Rank).end as u32 == rank + 1)
    }

    /// The indices that its tasks may have, ascending.
    pub fn task_indices(&self) -> Vec<u32> {
        let sets = self.family(Parity::Even).len().max(self.family(Parity::Odd).len()) as u32;
        if self.slides {
            // The greatest image of a circle has the last set of some class on its odd rows.
            return self.last_of_classes().flat_map(|odd| (0..=odd).map(move |even| odd * sets + even)).collect();
        }
        let Patch { side, tasks } = self.patch();
        if self.is_constrained() {
            // Its scheme has one task for each patch.
            let [even, odd] = [Parity::Even, Parity::Odd].map(|parity| self.open_patches(parity));
            let patches = even.iter().flat_map(|&even| odd.iter().map(move |&odd| Unit { even, odd }));
            let mut indices: Vec<u32> = patches.map(position_of).collect();
            indices.sort_unstable();
            return indices;
        }
        (0..sets.div_ceil(side).next_power_of_two().pow(2) * tasks).collect()
    }

    /// The unit at a position in a task. It may lie past the last row set.
    pub fn unit_of(&self, index: u32, position: u32) -> Unit {
        let patch = self.patch();
        match self.scheme {
            _ if self.slides => {
                let sets = self.family(Parity::Even).len() as u32;
                Unit { even: (index % sets) as Rank, odd: (index / sets) as Rank }
            }
            Scheme::Fixed => unit_at(index * patch.units_in_task() + position),
            Scheme::Sliding => {
                let corner = unit_at(index / patch.tasks);
                let even = corner.even * patch.side as Rank + (index % patch.tasks) as Rank;
                let odd = corner.odd * patch.side as Rank + position as Rank;
                Unit { even, odd }
            }
        }
    }

    /// Whether it has both of the unit's row sets.
    pub fn has_unit(&self, unit: Unit) -> bool {
        [Parity::Even, Parity::Odd].iter().all(|&parity| usize::from(unit.rows(parity)) < self.family(parity).len())
    }
}
