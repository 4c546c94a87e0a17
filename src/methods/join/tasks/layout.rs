//! The list of a count's tasks, each with its units and its expected cost.

use super::cost::CostModel;
use super::portion::portion;
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::unit::Unit;
use crate::run::budget::PER_TASK;
use crate::run::pool::Pool;
use crate::run::task::{Scheme, Task, TaskName};

/// The indices that a worker tries at a time. One alone is too quick to be worth drawing.
const INDICES_IN_PIECE: usize = 16;

/// What a task has.
#[derive(Clone, Copy)]
struct TaskUnits {
    /// The position of its level in [`TaskLayout::levels`].
    level: usize,
    /// A bit for the position of each unit that counts.
    positions: u64,
}

/// Every task of a count. Elsewhere a task is referred to by its position in `tasks`.
pub struct TaskLayout {
    pub levels: Vec<Level>,
    pub tasks: Vec<Task>,
    units: Vec<TaskUnits>,
}

impl TaskLayout {
    /// A bound on what the tasks of these levels take, here and in the runner.
    pub fn most_bytes(levels: &[Level]) -> u64 {
        let each = PER_TASK + size_of::<(Task, TaskUnits)>() as u64;
        levels.iter().map(|level| level.most_tasks() * level.sums() as u64).sum::<u64>() * each
    }

    pub fn new(levels: Vec<Level>, pool: &Pool) -> Result<Self, Error> {
        let prepare = |i: usize| Ok((CostModel::new(&levels[i]), levels[i].task_indices()));
        let (models, indices): (Vec<_>, Vec<_>) = pool.map(levels.len(), pool.threads(), prepare)?.into_iter().unzip();
        let mut pieces = Vec::new();
        for (level, indices) in indices.iter().enumerate() {
            pieces.extend(indices.chunks(INDICES_IN_PIECE).map(|some| (level, some)));
        }
        let found = pool.map(pieces.len(), pool.threads(), |piece| {
            let (level, indices) = pieces[piece];
            let tasks = indices.iter().filter_map(|&index| task_at(index, &levels[level], &models[level]));
            Ok(tasks.map(|(task, positions)| (task, TaskUnits { level, positions })).collect::<Vec<_>>())
        })?;

        let len = found.iter().map(Vec::len).sum();
        let mut layout = Self { levels, tasks: Vec::with_capacity(len), units: Vec::with_capacity(len) };
        for some in found {
            // The largest boards have tens of millions of tasks.
            pool.halt().check()?;
            layout.tasks.extend(some.iter().map(|&(task, _)| task));
            layout.units.extend(some.iter().map(|&(_, units)| units));
        }
        Ok(layout)
    }

    pub fn all_tasks(&self) -> Vec<usize> {
        (0..self.tasks.len()).collect()
    }

    /// The tasks of each level that has some.
    #[cfg(feature = "cuda")]
    pub fn tasks_by_level(&self) -> Vec<Vec<usize>> {
        self.all_tasks().chunk_by(|&a, &b| self.level_of(a) == self.level_of(b)).map(<[usize]>::to_vec).collect()
    }

    /// The position of a task's level in [`Self::levels`].
    pub fn level_of(&self, task: usize) -> usize {
        self.units[task].level
    }

    pub fn level(&self, task: usize) -> &Level {
        &self.levels[self.level_of(task)]
    }

    /// The units of a task that count.
    pub fn units(&self, task: usize) -> impl Iterator<Item = Unit> {
        let positions = (0..u64::BITS).filter(move |position| self.units[task].positions >> position & 1 == 1);
        positions.map(move |position| self.level(task).unit_of(self.tasks[task].name.index, position))
    }

    /// The mean cost of a task's units.
    pub fn unit_cost(&self, task: usize) -> f64 {
        self.tasks[task].cost / f64::from(self.tasks[task].parts)
    }

    pub fn share_a_patch(&self, a: usize, b: usize) -> bool {
        let patch = |task: usize| (self.level_of(task), self.tasks[task].name.index / self.level(task).patch().tasks);
        patch(a) == patch(b)
    }
}

/// A task, and a bit for the position of each of its units that counts. `None` if none does.
fn task_at(index: u32, level: &Level, model: &CostModel) -> Option<(Task, u64)> {
    if !level.has_unit(level.unit_of(index, 0)) {
        return None;
    }
    let name = TaskName { pass: level.pass, subtotal: level.k as u8, index };
    let mut task = Task { name, parts: 0, cost: 0.0, portion: 0.0 };
    let mut positions = 0;
    for position in 0..level.patch().units_in_task() {
        let unit = level.unit_of(index, position);
        if level.has_unit(unit) && level.weight(unit) > 0 {
            let cost = model.cost(unit);
            positions |= 1 << position;
            task.parts += 1;
            task.cost += cost;
            task.portion +=
                if level.scheme == Scheme::Fixed && !level.is_constrained() { portion(level, unit) } else { cost };
        }
    }
    (positions != 0).then_some((task, positions))
}
