//! The colour join on the CPU: for each tile, build its lists in parallel, then count its bands.

use std::sync::OnceLock;

use super::alone::{Sample, sample};
use super::layout::Layout;
use super::level::{Level, Unit};
use super::list::{List, Recipe};
use super::open::{Fraction, OpenTasks};
use super::route::{Route, Tactics};
use super::shelf::Shelf;
use super::tile::{Footprint, Supply, Tile, TileLimits};
use super::tuning::Tuning;
use super::workbench::{Piece, Workbench};
use crate::Error;
use crate::run::memory::{Budget, PER_TASK};
use crate::run::{Crew, Halt, Ledger, Needs, Plan, Probe, Stopped, Task};
use crate::simd::Isa;

/// A tile of 128 x 128 units spends under 2% of its time on lists.
const ENOUGH_UNITS: usize = 128 * 128;

/// Each tile ends with some workers idle. With this many units or pieces each, that costs about 1%.
const UNITS_PER_WORKER: usize = 512;
const PIECES_PER_WORKER: f64 = 64.0;

/// Units of one task that are counted by one route.
pub struct Bundle {
    task: usize,
    units: Vec<Unit>,
    /// Which window of its unit, if a circle is taken apart.
    window: Option<usize>,
}

pub struct CpuJoin {
    pub(super) layout: Layout,
    /// By level.
    tactics: Vec<Tactics>,
    isa: Isa,
    pub(super) limits: TileLimits,
    /// The bytes that lists and workers may take together.
    room: u64,
    /// A bound on the bytes that the tasks take besides.
    kept_for_tasks: u64,
    /// The most that one route takes, lists included.
    lone_route: u64,
    /// By level, the cost of building lists for each unit of the tasks' cost.
    building_shares: OnceLock<Vec<f64>>,
}

impl CpuJoin {
    pub fn new(levels: Vec<Level>, tuning: Tuning, isa: Isa, budget: Budget, crew: &Crew) -> Result<Self, Error> {
        let needs = |level: &Level, tactics: &Tactics| {
            let lists = tactics.route_footprint(level);
            (lists, lists.building.max(tactics.worker_bytes(level)))
        };
        let lone = |level: &Level, tactics: &Tactics| {
            let (lists, worker) = needs(level, tactics);
            lists.kept + worker
        };
        let least = crew.map(levels.len(), crew.threads(), |i| {
            Ok(lone(&levels[i], &Tactics::new(&levels[i], tuning, |_| false)))
        })?;
        let size = levels.first().map_or(0, |level| level.size);
        let kept_for_tasks = levels.iter().map(Level::most_tasks).sum::<u64>() * (PER_TASK + Layout::BYTES_PER_TASK);
        let room =
            budget.room(size, kept_for_tasks + least.into_iter().max().unwrap_or(0), crew.threads())? - kept_for_tasks;
        // A wide tree leaves half for the lists of neighbouring routes, and for more workers.
        let fits =
            |level: &Level, tactics: &Tactics| lone(level, tactics) <= if level.slides { room } else { room / 2 };
        let tactics = levels.iter().map(|level| Tactics::new(level, tuning, |tactics| fits(level, tactics)));
        let tactics: Vec<Tactics> = tactics.collect();
        let all = || levels.iter().zip(&tactics);
        let bytes = all().map(|(level, tactics)| needs(level, tactics));
        let limits = TileLimits {
            bytes: bytes.map(|(lists, worker)| lists.for_lists(room, worker, crew.threads())).collect(),
            enough_units: ENOUGH_UNITS.max(UNITS_PER_WORKER * crew.threads()),
        };
        let lone_route = all().map(|(level, tactics)| lone(level, tactics)).max().unwrap_or(1);
        let layout = Layout::new(levels, crew)?;
        Ok(Self { layout, tactics, isa, limits, room, kept_for_tasks, lone_route, building_shares: OnceLock::new() })
    }

    /// In an order in which neighbours share their heavy trees.
    pub(super) fn bundles(&self, tasks: &[usize]) -> impl Iterator<Item = Bundle> {
        let mut squares: Vec<&[usize]> = tasks.chunk_by(|&a, &b| self.layout.share_a_square(a, b)).collect();
        // A wide tree takes as long to build as a hundred lists of queries, so it meets all of its own in one go.
        squares.sort_by_cached_key(|tasks| {
            let ((level, tactics), unit) = (self.level(tasks[0]), self.layout.units(tasks[0]).next());
            let tree = unit.filter(|_| tactics.width > 1).map(|unit| tactics.key(level, unit).0 * tactics.width);
            (self.layout.level_of(tasks[0]), tree.map(|rows| rows / level.square().0 as usize))
        });
        squares.into_iter().flat_map(|tasks| {
            let (level, tactics) = self.level(tasks[0]);
            let keyed =
                |&task: &usize| self.layout.units(task).map(move |unit| ((tactics.key(level, unit), task), unit));
            let mut units: Vec<_> = tasks.iter().flat_map(keyed).collect();
            units.sort_unstable();
            let windows: Vec<_> = match level.slides && !tactics.slides {
                true => (0..level.window_count()).map(Some).collect(),
                false => vec![None],
            };
            let mut bundles = Vec::new();
            for keyed in units.chunk_by(|a, b| a.0 == b.0) {
                let (task, units) = (keyed[0].0.1, keyed.iter().map(|&(_, unit)| unit).collect::<Vec<_>>());
                bundles.extend(windows.iter().map(|&window| Bundle { task, units: units.clone(), window }));
            }
            bundles
        })
    }

    fn level(&self, task: usize) -> (&Level, &Tactics) {
        (self.layout.level(task), &self.tactics[self.layout.level_of(task)])
    }

    fn route(&self, bundle: &Bundle) -> Route {
        let (level, tactics) = self.level(bundle.task);
        match bundle.window.and_then(|window| level.windows(bundle.units[0]).nth(window)) {
            Some(window) => tactics.fixed_route(level, &[window], |_| level.weight(bundle.units[0])),
            None => tactics.route(level, &bundle.units),
        }
    }

    /// How many bundles share this one's units.
    fn siblings(&self, bundle: &Bundle) -> usize {
        bundle.window.map_or(1, |_| self.layout.level(bundle.task).window_count())
    }

    /// How many workers may count the tile at once, and the bytes that each takes.
    fn workers(&self, tile: &Tile<Self>, crew: &Crew) -> (usize, u64) {
        let levels = tile.items.chunk_by(|a, b| self.layout.level_of(a.task) == self.layout.level_of(b.task));
        let each =
            levels.map(|bundles| self.level(bundles[0].task)).map(|(level, tactics)| tactics.worker_bytes(level));
        let each = each.max().unwrap_or(1);
        ((((self.room - tile.footprint.kept) / each) as usize).clamp(1, crew.threads()), each)
    }

    fn all_tasks(&self) -> Vec<usize> {
        (0..self.layout.tasks.len()).collect()
    }
}

impl Supply for CpuJoin {
    type Item = Bundle;
    /// With the position of its level.
    type Key = (usize, Recipe);
    type List = List;

    fn keys(&self, bundle: &Bundle) -> Vec<Self::Key> {
        self.route(bundle).recipes().map(|recipe| (self.layout.level_of(bundle.task), recipe)).collect()
    }

    fn measure(&self, bundle: &Bundle) -> (usize, usize) {
        let windows = self.layout.level(bundle.task).window_count() / self.siblings(bundle);
        (self.layout.level_of(bundle.task), bundle.units.len() * windows)
    }

    fn cost(&self, bundle: &Bundle) -> f64 {
        self.layout.unit_cost(bundle.task) * bundle.units.len() as f64 / self.siblings(bundle) as f64
    }

    fn building_cost(&self, (level, recipe): Self::Key) -> (usize, f64) {
        (level, recipe.cost(&self.layout.levels[level]))
    }

    fn footprint(&self, (level, recipe): Self::Key) -> Footprint {
        recipe.footprint(&self.layout.levels[level], &self.tactics[level].tuning)
    }

    fn build(&self, (level, recipe): Self::Key, halt: &Halt) -> Result<List, Stopped> {
        recipe.build(&self.layout.levels[level], &self.tactics[level].tuning, halt)
    }
}

impl Plan for CpuJoin {
    fn tasks(&self) -> &[Task] {
        &self.layout.tasks
    }

    fn count(&self, chosen: &[usize], crew: &Crew, ledger: &Ledger) -> Result<(), Error> {
        let (open, mut shelf) = (OpenTasks::new(&self.layout, ledger), Shelf::new());
        for tile in self.limits.tiles(self, self.bundles(chosen)) {
            // The progress that the tile is worth is spread over its lists too.
            let joining: f64 = tile.items.iter().map(|bundle| self.cost(bundle)).sum();
            let scale = joining / tile.fresh.iter().fold(joining, |sum, &key| sum + self.building_cost(key).1);
            shelf.stock(self, &tile, self.room, crew, |key| ledger.advance(scale * self.building_cost(key).1))?;

            let workers = self.workers(&tile, crew).0;
            let longest = if workers > 1 { joining / (workers as f64 * PIECES_PER_WORKER) } else { f64::INFINITY };
            let mut pieces = Vec::new();
            for bundle in &tile.items {
                let (level, tactics) = self.level(bundle.task);
                let whole = tactics.extent(level, &bundle.units);
                let groups = tactics.band_groups(level, &whole, (self.cost(bundle) / longest).ceil() as usize);
                let (units, bands) = (bundle.units.len(), whole.groups.len().div_ceil(groups));
                let (first, of) = (bundle.window.unwrap_or(0) * bands, self.siblings(bundle) * bands);
                pieces
                    .extend((0..bands).map(|band| (bundle, band, groups, Fraction { units, index: first + band, of })));
            }
            crew.share(pieces.len(), workers, |bench: &mut Workbench, piece| {
                let (bundle, band, groups, fraction) = pieces[piece];
                let ((level, Tactics { tuning, .. }), route) = (self.level(bundle.task), &self.route(bundle));
                let list = &|recipe| shelf.list((self.layout.level_of(bundle.task), recipe));
                let band = route.band(band, groups);
                let share = band.groups.len() as f64 / route.whole.groups.len() as f64;
                let count =
                    bench.count(&Piece { level, tuning, route, band, list, isa: self.isa, halt: crew.halt() })?;
                open.add(bundle.task, fraction, count);
                ledger.advance(scale * share * self.cost(bundle));
                Ok(())
            })?;
        }
        // Every task is in by now, so a stop changes nothing.
        shelf.clear(crew).ok();
        Ok(())
    }

    fn probe(&self, task: usize, rng: &mut fastrand::Rng, crew: &Crew) -> Result<Probe, Error> {
        let ((level, tactics), bundles) = (self.level(task), self.bundles(&[task]).collect::<Vec<_>>());
        let route = self.route(&bundles[rng.usize(..bundles.len())]);
        let Sample { count, seconds, building_pace } = sample(route, level, tactics, rng, self.isa, crew.halt())?;
        // In a real count, the routes of a tile share their lists.
        let shares =
            self.building_shares.get_or_init(|| self.limits.building_shares(self, self.bundles(&self.all_tasks())));
        let building = building_pace * shares[self.layout.level_of(task)] * self.layout.tasks[task].cost;
        Ok(Probe { count: count * bundles.len() as f64, seconds: building + seconds * bundles.len() as f64 })
    }

    fn needs(&self, crew: &Crew) -> Needs {
        let (mut workers, mut peak) = (crew.threads(), 0);
        for tile in self.limits.tiles(self, self.bundles(&self.all_tasks())) {
            let (at_once, each) = self.workers(&tile, crew);
            workers = workers.min(at_once);
            peak = peak.max(tile.peak(self.room, crew)).max(tile.footprint.kept + at_once as u64 * each);
        }
        Needs {
            workers,
            probes: (self.room / self.lone_route) as usize,
            bytes: Budget::needed(self.kept_for_tasks + peak, crew.threads()),
        }
    }

    fn rewards_locality(&self) -> bool {
        true
    }
}
