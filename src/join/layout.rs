//! The join's tasks: the squares of units, in each level, that have something to count.

use super::cost::CostModel;
use super::lattice::Lattice;
use super::level::{Level, Unit};
use super::lines::{Parity, Rank};
use super::patch::{Patch, TASK_SIDE, TASK_UNITS, unit_at};
use crate::Error;
use crate::run::{Crew, Pass, Task, TaskName};

/// The levels of a board that can hold solutions, for each pass.
pub fn levels(size: usize, passes: &[Pass]) -> Vec<Level> {
    let of_pass = |&pass| Level::numbers(size).filter_map(move |k| Level::new(size, k, pass));
    passes.iter().flat_map(of_pass).collect()
}

/// Every task of a count.
pub struct Layout {
    pub levels: Vec<Level>,
    costs: Vec<CostModel>,
    pub tasks: Vec<Task>,
    /// For each task, its level's position and its units.
    contents: Vec<(usize, u64)>,
}

impl Layout {
    pub fn new(levels: Vec<Level>, crew: &Crew) -> Result<Self, Error> {
        /// Squares that a worker looks through at a time.
        const STRETCH: u32 = 16;
        let costs = crew.map(levels.len(), crew.threads(), |i| Ok(CostModel::new(&levels[i])))?;
        let mut stretches = Vec::new();
        for (i, level) in levels.iter().enumerate() {
            let sets = level.family(Parity::Even).len().max(level.family(Parity::Odd).len());
            let squares = sets.div_ceil(TASK_SIDE).next_power_of_two().pow(2) as u32;
            stretches.extend((0..squares).step_by(STRETCH as usize).map(|first| (i, first)));
        }
        let found = crew.map(stretches.len(), crew.threads(), |stretch| {
            let (i, first) = stretches[stretch];
            let tasks = (first..first + STRETCH).filter_map(|index| Self::task(&levels[i], &costs[i], index));
            Ok(tasks.map(|(task, units)| (task, (i, units))).collect::<Vec<_>>())
        })?;
        let (tasks, contents) = found.into_iter().flatten().unzip();
        Ok(Self { levels, costs, tasks, contents })
    }

    /// `None` if no unit of the square is counted.
    fn task(level: &Level, costs: &CostModel, index: u32) -> Option<(Task, u64)> {
        let exists =
            |unit: Unit| [Parity::Even, Parity::Odd].iter().all(|&p| usize::from(unit.rows(p)) < level.family(p).len());
        let first = index * TASK_UNITS as u32;
        if !exists(unit_at(first)) {
            return None;
        }
        let (mut units, mut cost) = (0u64, 0.0);
        for i in 0..TASK_UNITS as u32 {
            let unit = unit_at(first + i);
            if exists(unit) && level.weight(unit) > 0 {
                units |= 1 << i;
                cost += costs.cost(level, unit);
            }
        }
        let name = TaskName { pass: level.pass, level: level.k as u8, index };
        (units != 0).then_some((Task { name, parts: units.count_ones(), cost }, units))
    }

    /// The position of a task's level in [`Self::levels`].
    pub fn level_of(&self, task: usize) -> usize {
        self.contents[task].0
    }

    pub fn level(&self, task: usize) -> &Level {
        &self.levels[self.level_of(task)]
    }

    pub fn whole(&self, task: usize) -> Patch {
        Patch { task, units: self.contents[task].1 }
    }

    pub fn unit(&self, task: usize, position: usize) -> Unit {
        unit_at(self.tasks[task].name.index * TASK_UNITS as u32 + position as u32)
    }

    pub fn units(&self, patch: Patch) -> impl Iterator<Item = Unit> {
        patch.positions().map(move |position| self.unit(patch.task, position))
    }

    /// The even and the odd row sets that a patch's units have.
    pub fn row_sets(&self, patch: Patch) -> impl Iterator<Item = (Parity, Rank)> + use<> {
        let corner = self.unit(patch.task, 0);
        patch.row_sets().map(move |(parity, offset)| (parity, corner.rows(parity) + offset))
    }

    /// [`Lattice::expected_placements`] in the level at this position, without working it out again.
    pub fn placements(&self, level: usize, lattice: Lattice) -> f64 {
        self.costs[level].placements(&self.levels[level], lattice)
    }

    pub fn cost(&self, task: usize, unit: Unit) -> f64 {
        self.costs[self.level_of(task)].cost(self.level(task), unit)
    }
}
