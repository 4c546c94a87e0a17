//! Bundles: the units of a task that one route counts.

use super::plan::JoinPlan;
use super::route::Route;
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::loops::band::Band;
use crate::methods::join::tasks::open::Fraction;

/// A route is large, and quick to work out again. So a tile keeps only this.
pub struct Bundle {
    pub task: usize,
    pub units: Vec<Unit>,
    /// Which window of its unit, if a circle is taken apart.
    pub window: Option<usize>,
    /// Its route's table, if that were one band.
    pub whole: Band,
}

/// One band of a bundle: what a worker counts at a time.
pub struct BundleBand<'a> {
    pub bundle: &'a Bundle,
    pub band: Band,
    pub fraction: Fraction,
    pub cost: f64,
}

/// One sweep of a count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SweepId {
    level: usize,
    sweep: usize,
}

impl JoinPlan {
    pub fn route(&self, bundle: &Bundle) -> Route {
        let (level, strategy) = self.level(bundle.task);
        strategy.route(level, &bundle.units, bundle.window)
    }

    /// The position of a bundle's level.
    pub fn level_of(&self, bundle: &Bundle) -> usize {
        self.layout.level_of(bundle.task)
    }

    /// How many bundles share this one's units.
    fn siblings(&self, bundle: &Bundle) -> usize {
        bundle.window.map_or(1, |_| self.layout.level(bundle.task).window_count())
    }

    /// How many sets of rows a bundle has.
    pub fn row_sets(&self, bundle: &Bundle) -> usize {
        bundle.units.len() * self.layout.level(bundle.task).window_count() / self.siblings(bundle)
    }

    /// A bundle's sweep, if that sweep's trees stay in memory throughout.
    pub fn holding_sweep(&self, bundle: &Bundle) -> Option<SweepId> {
        let position = self.level_of(bundle);
        let (level, strategy) = self.level(bundle.task);
        let sweeps = &self.sweeps[position];
        sweeps.holds_trees().then(|| SweepId { level: position, sweep: sweeps.of(level, strategy, bundle.units[0]) })
    }

    /// A bundle's part of its task's cost.
    pub fn cost(&self, bundle: &Bundle) -> f64 {
        self.layout.unit_cost(bundle.task) * bundle.units.len() as f64 / self.siblings(bundle) as f64
    }

    /// Cuts a bundle into bands of `groups` groups.
    pub fn bands<'a>(&self, bundle: &'a Bundle, groups: usize) -> impl Iterator<Item = BundleBand<'a>> + use<'a> {
        let cost = self.cost(bundle);
        let bands = bundle.whole.cut(groups);
        let of = self.siblings(bundle) * bands.len();
        let windows = self.layout.level(bundle.task).window_count();
        let first = bundle.window.unwrap_or(0) * bands.len();
        bands.zip(first..).map(move |(band, index)| BundleBand {
            bundle,
            cost: cost * band.groups.len() as f64 / bundle.whole.groups.len() as f64,
            band,
            fraction: Fraction { units: bundle.units.len(), index, of, repeats: windows },
        })
    }
}
