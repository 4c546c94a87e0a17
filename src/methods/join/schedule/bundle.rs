//! Bundles: the units of a task that one route counts.

use smallvec::SmallVec;

use super::plan::JoinPlan;
use super::route::Route;
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::loops::band::Band;
use crate::methods::join::tasks::open::Fraction;

/// A route is large, and quick to work out again. So a tile keeps only this. One thread frees all of a tile's bundles
/// while the others wait, so most own no memory.
pub struct Bundle {
    pub task: usize,
    /// The position of its level.
    pub level: usize,
    pub units: SmallVec<[Unit; 4]>,
    /// Which window of its unit, if a circle is taken apart.
    pub window: Option<usize>,
    /// Its route's table, if that were one band.
    pub whole: Band,
    /// How many sets of rows it has.
    pub row_sets: usize,
    /// Its part of its task's cost.
    pub cost: f64,
}

/// One or more neighbouring bundles of one level, with their sums.
pub struct Bundles {
    pub each: Vec<Bundle>,
    pub row_sets: usize,
    pub cost: f64,
}

impl Bundles {
    pub fn new(each: Vec<Bundle>) -> Self {
        let row_sets = each.iter().map(|bundle| bundle.row_sets).sum();
        let cost = each.iter().map(|bundle| bundle.cost).sum();
        Self { each, row_sets, cost }
    }

    pub fn first(&self) -> &Bundle {
        &self.each[0]
    }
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

    /// A bundle's sweep, if that sweep's trees stay in memory throughout.
    pub fn holding_sweep(&self, bundle: &Bundle) -> Option<SweepId> {
        let (level, strategy) = self.level(bundle.task);
        let sweeps = &self.sweeps[bundle.level];
        sweeps
            .holds_trees()
            .then(|| SweepId { level: bundle.level, sweep: sweeps.of(level, strategy, bundle.units[0]) })
    }

    /// Cuts a bundle into bands of `groups` groups.
    pub fn bands<'a>(&self, bundle: &'a Bundle, groups: usize) -> impl Iterator<Item = BundleBand<'a>> + use<'a> {
        let bands = bundle.whole.cut(groups);
        let windows = self.layout.level(bundle.task).window_count();
        let of = bundle.window.map_or(1, |_| windows) * bands.len();
        let first = bundle.window.unwrap_or(0) * bands.len();
        bands.zip(first..).map(move |(band, index)| BundleBand {
            bundle,
            cost: bundle.cost * band.groups.len() as f64 / bundle.whole.groups.len() as f64,
            band,
            fraction: Fraction { units: bundle.units.len(), index, of, repeats: windows },
        })
    }
}
