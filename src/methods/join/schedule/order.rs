//! The order of a count's bundles, in which neighbours share lists.

use std::collections::BTreeSet;

use super::bundle::Bundle;
use super::plan::{JoinPlan, ListId};
use super::strategy::HeavyLists;
use crate::error::Error;
use crate::methods::join::geometry::unit::Unit;
use crate::run::pool::Pool;

/// The patches whose bundles are worked out in one go, for each thread.
const PATCHES_PER_THREAD: usize = 32;

/// A bundle, and the lists that it needs. They may repeat.
pub struct BundleLists {
    pub bundle: Bundle,
    pub lists: Vec<ListId>,
}

/// The part of a patch that one sweep takes.
struct Visit {
    level: usize,
    sweep: usize,
    /// Which patch's worth of query lists it needs, where that decides the order.
    queries: Option<u32>,
    tasks: Vec<usize>,
}

impl JoinPlan {
    /// The bundles of some tasks, in order. The pool works them out a few patches at a time: one thread would take
    /// as long over those of N = 22 as 256 take over a tenth of the count.
    pub fn bundles<'a>(
        &'a self,
        tasks: &[usize],
        pool: &'a Pool,
    ) -> impl Iterator<Item = Result<BundleLists, Error>> + use<'a> {
        let visits = self.visits(tasks);
        let at_once = PATCHES_PER_THREAD * pool.threads();
        (0..visits.len()).step_by(at_once).flat_map(move |first| {
            let visits = &visits[first..visits.len().min(first + at_once)];
            let bundles_of = |i: usize| Ok(self.bundles_in(&visits[i].tasks, Some(visits[i].sweep)));
            let (bundles, failure) = match pool.map(visits.len(), pool.threads(), bundles_of) {
                Ok(bundles) => (bundles, None),
                Err(error) => (Vec::new(), Some(error)),
            };
            bundles.into_iter().flatten().map(Ok).chain(failure.map(Err))
        })
    }

    /// The patches that these tasks are in, each once for every sweep that takes some of its units, in order.
    fn visits(&self, tasks: &[usize]) -> Vec<Visit> {
        let mut visits = Vec::new();
        for tasks in tasks.chunk_by(|&a, &b| self.layout.share_a_patch(a, b)) {
            let position = self.layout.level_of(tasks[0]);
            let (level, strategy) = self.level(tasks[0]);
            let units = || tasks.iter().flat_map(|&task| self.layout.units(task));
            let sweeps: BTreeSet<usize> = units().map(|unit| self.sweeps[position].of(level, strategy, unit)).collect();
            // Where trees are held together, the patches that have the same queries follow each other.
            let first = units().next().filter(|_| self.sweeps[position].holds_trees());
            let queries = first.map(|unit| u32::from(strategy.heavy_lists(level, unit).queries) / level.patch().side);
            for sweep in sweeps {
                visits.push(Visit { level: position, sweep, queries, tasks: tasks.to_vec() });
            }
        }
        visits.sort_by_key(|visit| (visit.level, visit.sweep, visit.queries));
        visits
    }

    /// The bundles of some tasks of one patch: all of them, or those of one sweep.
    pub fn bundles_in(&self, tasks: &[usize], sweep: Option<usize>) -> Vec<BundleLists> {
        let position = self.layout.level_of(tasks[0]);
        let (level, strategy) = self.level(tasks[0]);
        let sweeps = &self.sweeps[position];
        let mut units = Vec::new();
        for &task in tasks {
            let is_wanted = |&unit: &Unit| sweep.is_none_or(|sweep| sweeps.of(level, strategy, unit) == sweep);
            let own = self.layout.units(task).filter(is_wanted);
            units.extend(own.map(|unit| TaskUnit { heavy: strategy.heavy_lists(level, unit), task, unit }));
        }
        units.sort_unstable();
        if sweeps.holds_trees() {
            // Each list of queries meets all the trees, and is then done with.
            units.sort_by_key(|own| own.heavy.queries);
        }

        let is_taken_apart = level.slides && !strategy.slides;
        let windows: Vec<_> = if is_taken_apart { (0..level.window_count()).map(Some).collect() } else { vec![None] };
        let mut bundles = Vec::new();
        for sharing in units.chunk_by(|a, b| a.heavy == b.heavy && a.task == b.task) {
            for &window in &windows {
                let units: Vec<Unit> = sharing.iter().map(|own| own.unit).collect();
                let route = strategy.route(level, &units, window);
                let lists = route.specs().map(|spec| ListId { level: position, spec }).collect();
                let bundle = Bundle { task: sharing[0].task, units, window, whole: route.whole };
                bundles.push(BundleLists { bundle, lists });
            }
        }
        bundles
    }
}

/// A unit, after what decides its bundle and its turn.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TaskUnit {
    heavy: HeavyLists,
    task: usize,
    unit: Unit,
}
