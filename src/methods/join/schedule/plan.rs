//! A count's tasks, with the strategy of each level, and the lists that those call for.

use super::sampled::SampledLengths;
use super::strategy::LevelStrategy;
use super::sweeps::Sweeps;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::footprint::Footprint;
use crate::methods::join::lists::spec::{List, ListSpec};
use crate::methods::join::tasks::layout::TaskLayout;
use crate::run::control::Stopped;
use crate::run::helpers::Helpers;
use crate::run::pool::Pool;

/// One list of a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListId {
    /// The position of its level.
    pub level: usize,
    pub spec: ListSpec,
}

/// A count's tasks, and how a CPU or a GPU will go about them.
pub struct JoinPlan {
    pub layout: TaskLayout,
    /// One for each level.
    pub strategies: Vec<LevelStrategy>,
    /// One for each level.
    pub sweeps: Vec<Sweeps>,
    /// One for each level.
    pub lengths: Vec<SampledLengths>,
}

impl JoinPlan {
    /// A plan with a sweep for each patch's wide trees, and the usual bounds on its lists.
    pub fn new(layout: TaskLayout, strategies: Vec<LevelStrategy>) -> Self {
        let sweeps = strategies.iter().map(|_| Sweeps::default()).collect();
        let lengths = strategies.iter().map(|_| SampledLengths::default()).collect();
        Self { layout, strategies, sweeps, lengths }
    }

    #[cfg(any(test, feature = "cuda"))]
    pub fn levels(&self) -> impl Iterator<Item = (&Level, &LevelStrategy)> {
        self.layout.levels.iter().zip(&self.strategies)
    }

    /// A task's level, and its strategy.
    pub fn level(&self, task: usize) -> (&Level, &LevelStrategy) {
        (self.layout.level(task), &self.strategies[self.layout.level_of(task)])
    }

    pub fn building_cost(&self, list: ListId) -> f64 {
        list.spec.cost(&self.layout.levels[list.level], &self.strategies[list.level].tuning)
    }

    /// The order in which to build some lists, so that the workers finish together.
    pub fn slowest_first(&self, lists: impl Iterator<Item = ListId>) -> Vec<ListId> {
        let mut costs: Vec<(ListId, f64)> = lists.map(|list| (list, self.building_cost(list))).collect();
        costs.sort_by(|a, b| b.1.total_cmp(&a.1));
        costs.into_iter().map(|(list, _)| list).collect()
    }

    pub fn footprint(&self, ListId { level, spec }: ListId) -> Footprint {
        self.lengths[level].footprint(spec, &self.layout.levels[level], &self.strategies[level])
    }

    pub fn build(&self, list: ListId, helpers: Helpers, pool: &Pool) -> Result<List, Stopped> {
        #[cfg(feature = "simulator")]
        pool.trace.iter().for_each(|trace| trace.add_traffic(self.footprint(list).peak(u64::MAX, 1) as usize));
        let ListId { level: position, spec } = list;
        let level = &self.layout.levels[position];
        // Even memory that is never touched counts against some limits.
        let room = self.lengths[position].most_placements(spec, level);
        spec.build_in(room, level, &self.strategies[position].tuning, helpers, pool.halt())
    }
}
