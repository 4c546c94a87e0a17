//! The join's tasks. Checkpoints depend on their names and contents.
//!
//! A circle is a task by itself. Other units are gathered in squares, taken in Z-order. Units in one
//! row or column of a square share lists, and any run of squares in that order is nearly a square
//! itself, so one order serves tiles and shards of every size.

use super::level::{Level, Unit};
use super::lines::{Parity, Rank};
use crate::Error;
use crate::run::{Crew, Scheme, Task, TaskName};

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

impl Level {
    /// The side of a square of units, and the tasks that it is cut into.
    pub fn square(&self) -> (u32, u32) {
        match self.scheme {
            _ if self.slides => (1, 1),
            Scheme::Fixed => (8, 1),
            // One set of even rows each: its units can share a wide tree, and it takes about a minute at N = 28.
            Scheme::Sliding => (16, 16),
        }
    }

    /// A bound on its tasks.
    pub fn most_tasks(&self) -> u64 {
        let (side, tasks) = self.square();
        let squares = |parity| self.family(parity).len().div_ceil(side as usize) as u64;
        match self.slides {
            true => self.last_of_classes().map(|rank| u64::from(rank) + 1).sum(),
            false => squares(Parity::Even) * squares(Parity::Odd) * u64::from(tasks),
        }
    }

    fn last_of_classes(&self) -> impl Iterator<Item = u32> {
        let odd = self.family(Parity::Odd);
        (0..odd.len() as u32).filter(|&rank| odd.classmates(rank as Rank).end as u32 == rank + 1)
    }

    /// The indices that its tasks may have, ascending.
    fn task_indices(&self) -> Vec<u32> {
        let (odd, (side, tasks)) = (self.family(Parity::Odd), self.square());
        let sets = self.family(Parity::Even).len().max(odd.len()) as u32;
        if self.slides {
            // The greatest image of a circle has the last set of some class on its odd rows.
            return self.last_of_classes().flat_map(|odd| (0..=odd).map(move |even| odd * sets + even)).collect();
        }
        (0..sets.div_ceil(side).next_power_of_two().pow(2) * tasks).collect()
    }

    /// The unit at a position, from 0 to 63, in a task. It may lie past the last row set.
    fn unit_of(&self, index: u32, position: u32) -> Unit {
        match self.scheme {
            _ if self.slides => {
                let sets = self.family(Parity::Even).len() as u32;
                Unit { even: (index % sets) as Rank, odd: (index / sets) as Rank }
            }
            Scheme::Fixed => unit_at(index * 64 + position),
            Scheme::Sliding => {
                let square = unit_at(index / 16);
                Unit { even: square.even * 16 + (index % 16) as Rank, odd: square.odd * 16 + position as Rank }
            }
        }
    }
}

/// Every task of a count.
pub struct Layout {
    pub levels: Vec<Level>,
    pub tasks: Vec<Task>,
    /// For each task, its level's position, and a bit for the position of each unit that counts.
    contents: Vec<(usize, u64)>,
}

impl Layout {
    pub const BYTES_PER_TASK: u64 = size_of::<(Task, (usize, u64))>() as u64;

    pub fn new(levels: Vec<Level>, crew: &Crew) -> Result<Self, Error> {
        let indices: Vec<Vec<u32>> = levels.iter().map(Level::task_indices).collect();
        let pieces: Vec<_> =
            (0..).zip(&indices).flat_map(|(i, all)| all.chunks(16).map(move |some| (i, some))).collect();
        let found = crew.map(pieces.len(), crew.threads(), |piece| {
            let (i, indices) = pieces[piece];
            let tasks = indices.iter().filter_map(|&index| Self::task(&levels[i], index));
            Ok(tasks.map(|(task, units)| (task, (i, units))).collect::<Vec<_>>())
        })?;
        let len = found.iter().map(Vec::len).sum();
        let mut all = (Vec::with_capacity(len), Vec::with_capacity(len));
        // The largest boards have tens of millions of tasks.
        for some in found {
            crew.halt().check()?;
            all.extend(some);
        }
        let (tasks, contents) = all;
        Ok(Self { levels, tasks, contents })
    }

    /// `None` if none of its units counts.
    fn task(level: &Level, index: u32) -> Option<(Task, u64)> {
        let exists =
            |unit: Unit| [Parity::Even, Parity::Odd].iter().all(|&p| usize::from(unit.rows(p)) < level.family(p).len());
        if !exists(level.unit_of(index, 0)) {
            return None;
        }
        let ((side, tasks), mut units, mut cost, mut portion) = (level.square(), 0u64, 0.0, 0.0);
        for position in 0..side * side / tasks {
            let unit = level.unit_of(index, position);
            if exists(unit) && level.weight(unit) > 0 {
                let own = level.cost(unit);
                (units, cost) = (units | 1 << position, cost + own);
                portion += if level.scheme == Scheme::Fixed { level.portion(unit) } else { own };
            }
        }
        let name = TaskName { pass: level.pass, level: level.k as u8, index };
        (units != 0).then_some((Task { name, parts: units.count_ones(), cost, portion }, units))
    }

    /// The position of a task's level in [`Self::levels`].
    pub fn level_of(&self, task: usize) -> usize {
        self.contents[task].0
    }

    pub fn level(&self, task: usize) -> &Level {
        &self.levels[self.level_of(task)]
    }

    pub fn units(&self, task: usize) -> impl Iterator<Item = Unit> {
        let positions = (0..u64::BITS).filter(move |position| self.contents[task].1 >> position & 1 == 1);
        positions.map(move |position| self.level(task).unit_of(self.tasks[task].name.index, position))
    }

    /// The mean cost of a task's units.
    pub fn unit_cost(&self, task: usize) -> f64 {
        self.tasks[task].cost / f64::from(self.tasks[task].parts)
    }

    pub fn share_a_square(&self, a: usize, b: usize) -> bool {
        let square = |task: usize| (self.level_of(task), self.tasks[task].name.index / self.level(task).square().1);
        square(a) == square(b)
    }
}
