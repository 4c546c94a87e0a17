//! Each task's part of the cost of building lists, for estimates.

use rustc_hash::FxHashMap;

use super::plan::JoinPlan;
use super::tile::Tile;

/// What building lists costs in each level, when tiles share them among all the bundles of a count.
#[derive(Default)]
pub struct BuildingCosts {
    /// The key is the position of the level.
    levels: FxHashMap<usize, LevelCosts>,
}

#[derive(Default)]
struct LevelCosts {
    building: f64,
    joining: f64,
}

impl BuildingCosts {
    pub fn add(&mut self, plan: &JoinPlan, tile: &Tile) {
        for &list in &tile.fresh {
            self.levels.entry(list.level).or_default().building += plan.building_cost(list);
        }
        for run in &tile.runs {
            self.levels.entry(run.first().level).or_default().joining += run.cost;
        }
    }

    /// A task's part, which is in proportion to its own cost.
    pub fn of_task(&self, plan: &JoinPlan, task: usize) -> f64 {
        let level = &self.levels[&plan.layout.level_of(task)];
        level.building / level.joining * plan.layout.tasks[task].cost
    }
}
