//! Bundles: the units of a task that one route counts, in an order in which neighbours share lists.

use std::collections::BTreeSet;

use super::layout::Layout;
use super::level::{Level, Unit};
use super::list::{List, Recipe};
use super::open::Fraction;
use super::route::{Route, Tactics};
use super::sweeps::Sweeps;
use super::table::Band;
use super::tile::Footprint;
use crate::Error;
use crate::run::{Crew, Stopped};

/// The squares whose bundles are worked out in one go, for each thread.
const SQUARES_PER_THREAD: usize = 32;

/// A list, with the position of its level.
pub type Key = (usize, Recipe);

/// A bundle, and the lists that it needs. They may repeat.
pub type Keyed = (Bundle, Vec<Key>);

pub struct Bundle {
    pub task: usize,
    pub units: Vec<Unit>,
    /// Which window of its unit, if a circle is taken apart.
    pub window: Option<usize>,
    /// Its route's table, if that were one band.
    pub whole: Band,
}

/// One band of a bundle.
pub struct Slice<'a> {
    pub bundle: &'a Bundle,
    pub band: Band,
    pub fraction: Fraction,
    pub cost: f64,
}

/// The part of a square that one sweep takes.
struct Visit {
    level: usize,
    sweep: usize,
    /// Which square's worth of query lists it needs, where that decides the order.
    queries: Option<u32>,
    tasks: Vec<usize>,
}

/// A count's tasks, and how a CPU or a GPU will go about them.
pub struct Routes {
    pub layout: Layout,
    /// By level.
    pub tactics: Vec<Tactics>,
    /// Also by level.
    pub sweeps: Vec<Sweeps>,
}

impl Routes {
    /// With a sweep for each square's wide trees.
    pub fn new(layout: Layout, tactics: Vec<Tactics>) -> Self {
        Self { sweeps: tactics.iter().map(|_| Sweeps::default()).collect(), layout, tactics }
    }

    pub fn levels(&self) -> impl Iterator<Item = (&Level, &Tactics)> {
        self.layout.levels.iter().zip(&self.tactics)
    }

    pub fn level(&self, task: usize) -> (&Level, &Tactics) {
        (self.layout.level(task), &self.tactics[self.layout.level_of(task)])
    }

    /// The squares that these tasks are in, each once for every sweep that takes some of its units, in order.
    fn visits(&self, tasks: &[usize]) -> Vec<Visit> {
        let mut visits = Vec::new();
        for tasks in tasks.chunk_by(|&a, &b| self.layout.share_a_square(a, b)) {
            let position = self.layout.level_of(tasks[0]);
            let (level, tactics) = self.level(tasks[0]);
            let units = || tasks.iter().flat_map(|&task| self.layout.units(task));
            let sweeps: BTreeSet<usize> = units().map(|unit| self.sweeps[position].of(level, tactics, unit)).collect();
            // Where trees are held together, the squares that have the same queries follow each other.
            let first = units().next().filter(|_| self.sweeps[position].holds_trees());
            let queries = first.map(|unit| u32::from(tactics.key(level, unit).1) / level.square().0);
            visits.extend(sweeps.into_iter().map(|sweep| Visit {
                level: position,
                sweep,
                queries,
                tasks: tasks.to_vec(),
            }));
        }
        visits.sort_by_key(|visit| (visit.level, visit.sweep, visit.queries));
        visits
    }

    /// Those of some tasks of one square: all of them, or those of one sweep.
    pub fn bundles_in(&self, tasks: &[usize], sweep: Option<usize>) -> Vec<Keyed> {
        let position = self.layout.level_of(tasks[0]);
        let (level, tactics) = self.level(tasks[0]);
        let keyed = |&task: &usize| self.layout.units(task).map(move |unit| ((tactics.key(level, unit), task), unit));
        let mut units: Vec<_> = tasks.iter().flat_map(keyed).collect();
        units.retain(|&(_, unit)| sweep.is_none_or(|sweep| self.sweeps[position].of(level, tactics, unit) == sweep));
        units.sort_unstable();
        if self.sweeps[position].holds_trees() {
            // Each list of queries meets all the trees, and is then done with.
            units.sort_by_key(|&(((_, queries), _), _)| queries);
        }
        let windows: Vec<_> = match level.slides && !tactics.slides {
            true => (0..level.window_count()).map(Some).collect(),
            false => vec![None],
        };
        let mut bundles = Vec::new();
        for keyed in units.chunk_by(|a, b| a.0 == b.0) {
            for &window in &windows {
                let (task, units) = (keyed[0].0.1, keyed.iter().map(|&(_, unit)| unit).collect::<Vec<_>>());
                let route = tactics.route(level, &units, window);
                let keys = route.recipes().map(|recipe| (position, recipe)).collect();
                bundles.push((Bundle { task, units, window, whole: route.whole }, keys));
            }
        }
        bundles
    }

    /// The bundles of some tasks, in order. The crew works them out a few squares at a time: one thread would take
    /// as long over those of N = 22 as 256 take over a tenth of the count.
    pub fn bundles<'a>(
        &'a self,
        tasks: &[usize],
        crew: &'a Crew,
    ) -> impl Iterator<Item = Result<Keyed, Error>> + use<'a> {
        let visits = self.visits(tasks);
        let at_once = SQUARES_PER_THREAD * crew.threads();
        (0..visits.len()).step_by(at_once).flat_map(move |first| {
            let visits = &visits[first..visits.len().min(first + at_once)];
            let bundles_of = |i: usize| Ok(self.bundles_in(&visits[i].tasks, Some(visits[i].sweep)));
            let (bundles, failure) = match crew.map(visits.len(), crew.threads(), bundles_of) {
                Ok(bundles) => (bundles, None),
                Err(error) => (Vec::new(), Some(error)),
            };
            bundles.into_iter().flatten().map(Ok).chain(failure.map(Err))
        })
    }

    pub fn all_tasks(&self) -> Vec<usize> {
        (0..self.layout.tasks.len()).collect()
    }

    pub fn route(&self, bundle: &Bundle) -> Route {
        let (level, tactics) = self.level(bundle.task);
        tactics.route(level, &bundle.units, bundle.window)
    }

    /// How many bundles share this one's units.
    fn siblings(&self, bundle: &Bundle) -> usize {
        bundle.window.map_or(1, |_| self.layout.level(bundle.task).window_count())
    }

    /// The position of a bundle's level, and how many sets of rows it has.
    pub fn measure(&self, bundle: &Bundle) -> (usize, usize) {
        let windows = self.layout.level(bundle.task).window_count() / self.siblings(bundle);
        (self.layout.level_of(bundle.task), bundle.units.len() * windows)
    }

    /// A bundle's level and sweep, if that sweep's trees stay in memory throughout.
    pub fn holding_sweep(&self, bundle: &Bundle) -> Option<(usize, usize)> {
        let position = self.layout.level_of(bundle.task);
        let (level, tactics) = self.level(bundle.task);
        let sweeps = &self.sweeps[position];
        sweeps.holds_trees().then(|| (position, sweeps.of(level, tactics, bundle.units[0])))
    }

    /// In the units of a task's cost.
    pub fn cost(&self, bundle: &Bundle) -> f64 {
        self.layout.unit_cost(bundle.task) * bundle.units.len() as f64 / self.siblings(bundle) as f64
    }

    /// Cuts a bundle into bands of so many groups.
    pub fn slices<'a>(&self, bundle: &'a Bundle, groups: usize) -> impl Iterator<Item = Slice<'a>> + use<'a> {
        let (cost, bands) = (self.cost(bundle), bundle.whole.cut(groups));
        let (first, of) = (bundle.window.unwrap_or(0) * bands.len(), self.siblings(bundle) * bands.len());
        bands.zip(first..).map(move |(band, index)| Slice {
            bundle,
            cost: cost * band.groups.len() as f64 / bundle.whole.groups.len() as f64,
            band,
            fraction: Fraction { units: bundle.units.len(), index, of },
        })
    }

    pub fn building_cost(&self, (level, recipe): Key) -> f64 {
        recipe.cost(&self.layout.levels[level], &self.tactics[level].tuning)
    }

    /// The order in which to build some lists, so that the workers finish together.
    pub fn slowest_first(&self, keys: impl Iterator<Item = Key>) -> Vec<Key> {
        let mut costs: Vec<(Key, f64)> = keys.map(|key| (key, self.building_cost(key))).collect();
        costs.sort_by(|a, b| b.1.total_cmp(&a.1));
        costs.into_iter().map(|(key, _)| key).collect()
    }

    pub fn footprint(&self, (level, recipe): Key) -> Footprint {
        let sampled = self.sweeps[level].footprint(recipe);
        sampled.unwrap_or_else(|| recipe.footprint(&self.layout.levels[level], &self.tactics[level].tuning))
    }

    pub fn build(&self, (level, recipe): Key, crew: &Crew) -> Result<List, Stopped> {
        recipe.build(&self.layout.levels[level], &self.tactics[level].tuning, crew.helpers(), crew.halt())
    }
}
