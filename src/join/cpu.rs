//! The colour join on the CPU: for each tile, build its lists in parallel, then count its bands.

use std::cmp::Reverse;
use std::sync::{Mutex, OnceLock};

use super::alone::{Sample, sample};
use super::bundle::{Bundle, Key, Routes, Slice};
use super::layout::Layout;
use super::level::Level;
use super::open::OpenTasks;
use super::route::Tactics;
use super::shelf::Shelf;
use super::table::STRIP;
use super::tile::{BuildingCosts, Tile, TileLimits};
use super::tuning::Tuning;
use super::workbench::{Piece, Workbench};
use crate::Error;
use crate::run::memory::{Budget, PER_TASK};
use crate::run::{Crew, Ledger, Needs, Plan, Probe, Task};
use crate::simd::Isa;

/// A tile of 128 x 128 units spends under 2% of its time on lists.
const ENOUGH_UNITS: usize = 128 * 128;

/// Each tile ends with some workers idle. With this many units or pieces each, that costs about 1%.
const UNITS_PER_WORKER: usize = 512;
const PIECES_PER_WORKER: f64 = 64.0;

/// One worker builds a tree, so a wide one may cost only this share of a worker's part of the count, or else
/// a few milliseconds.
const TREE_SHARE: f64 = 0.25;
const QUICK_TREE: f64 = 5e6;

pub struct CpuJoin {
    pub(super) routes: Routes,
    isa: Isa,
    pub(super) limits: TileLimits,
    /// The bytes that lists and workers may take together.
    room: u64,
    /// A bound on the bytes that the tasks take besides.
    kept_for_tasks: u64,
    /// The most that one route takes, lists included.
    lone_route: u64,
    /// Worked out with the [needs](Plan::needs), for the probes.
    building_costs: OnceLock<BuildingCosts>,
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
        let layout = Layout::new(levels, crew)?;
        let workers_part = layout.tasks.iter().map(|task| task.cost).sum::<f64>() / crew.threads() as f64;
        let choose = |level: &Level| {
            // A wide tree leaves half for the lists of neighbouring routes, and for more workers.
            let fits = |tactics: &Tactics| lone(level, tactics) <= if level.slides { room } else { room / 2 };
            let mut tactics = Tactics::new(level, tuning, fits);
            while tactics.width > 1 && tactics.tree_cost(level) > (workers_part * TREE_SHARE).max(QUICK_TREE) {
                tactics = Tactics::new(level, Tuning { widest: tactics.width / 2, ..tuning }, fits);
            }
            tactics
        };
        let tactics = layout.levels.iter().map(choose).collect();
        let routes = Routes::new(layout, tactics);
        let bytes = routes.levels().map(|(level, tactics)| needs(level, tactics));
        let limits = TileLimits {
            bytes: bytes.map(|(lists, worker)| lists.for_lists(room, worker, crew.threads())).collect(),
            enough_units: ENOUGH_UNITS.max(UNITS_PER_WORKER * crew.threads()),
            first_building: f64::INFINITY,
        };
        let lone_route = routes.levels().map(|(level, tactics)| lone(level, tactics)).max().unwrap_or(1);
        Ok(Self { routes, isa, limits, room, kept_for_tasks, lone_route, building_costs: OnceLock::new() })
    }

    /// How many workers may count the tile at once, and the bytes that each takes.
    fn workers(&self, tile: &Tile, crew: &Crew) -> (usize, u64) {
        let routes = &self.routes;
        let levels = tile.bundles.chunk_by(|a, b| routes.layout.level_of(a.task) == routes.layout.level_of(b.task));
        let each =
            levels.map(|bundles| routes.level(bundles[0].task)).map(|(level, tactics)| tactics.worker_bytes(level));
        let each = each.max().unwrap_or(1);
        ((((self.room - tile.footprint.kept) / each) as usize).clamp(1, crew.threads()), each)
    }

    /// The lists of the next tile that are built while this one is counted, and the bytes then in use.
    pub(super) fn head_start(&self, tile: &Tile, next: Option<&Tile>, crew: &Crew) -> (Vec<Key>, u64) {
        let (workers, each) = self.workers(tile, crew);
        let used = tile.footprint.kept + workers as u64 * each;
        let (lists, bytes) =
            next.map(|next| next.stragglers(&self.routes, workers, self.room.saturating_sub(used))).unzip();
        (lists.unwrap_or_default(), used + bytes.unwrap_or(0))
    }

    /// Cuts a tile's work finely enough for so many workers.
    fn slices<'a>(&self, tile: &'a Tile, workers: usize) -> Vec<Slice<'a>> {
        let longest = if workers > 1 { tile.joining / (workers as f64 * PIECES_PER_WORKER) } else { f64::INFINITY };
        let cut = |bundle: &'a Bundle| {
            let pieces = (self.routes.cost(bundle) / longest).ceil() as usize;
            self.routes.slices(bundle, self.routes.level(bundle.task).1.band_groups(&bundle.whole, pieces))
        };
        let mut slices: Vec<Slice> = tile.bundles.iter().flat_map(cut).collect();
        // Those that could not be cut so finely must not come last. A slice walks the whole of a wide tree, however
        // few its units, and making the blocks' tables takes about as long as one more strip.
        slices.sort_by_cached_key(|Slice { bundle, band, cost, .. }| {
            let walked = band.members * (band.groups.len() + STRIP);
            let effort = cost * walked as f64 / (bundle.units.len() * band.groups.len()) as f64;
            Reverse(((effort / longest) as u32).checked_ilog2())
        });
        slices
    }
}

impl Plan for CpuJoin {
    fn tasks(&self) -> &[Task] {
        &self.routes.layout.tasks
    }

    fn count(&self, chosen: &[usize], crew: &Crew, ledger: &Ledger) -> Result<(), Error> {
        let open = OpenTasks::new(&self.routes.layout, ledger);
        let mut shelf = Shelf::default();
        let mut tiles = self.limits.tiles(&self.routes, chosen, crew).peekable();
        // The progress that a tile is worth is spread over its lists too.
        let advance = |tile: &Tile, cost: f64| ledger.advance(cost * tile.joining / (tile.joining + tile.building));
        while let Some(tile) = tiles.next().transpose()? {
            shelf
                .stock(&self.routes, &tile, self.room, crew, |key, _| advance(&tile, self.routes.building_cost(key)))?;
            let next = tiles.peek().and_then(|next| next.as_ref().ok());
            let workers = self.workers(&tile, crew).0;
            let (early, slices) = (self.head_start(&tile, next, crew).0, self.slices(&tile, workers));
            let built = Mutex::new(Vec::new());
            crew.share(early.len() + slices.len(), workers, |bench: &mut Workbench, piece| {
                if let Some((&key, next)) = early.get(piece).zip(next) {
                    let list = self.routes.build(key, crew)?;
                    built.lock().expect("no worker panics").push((key, list));
                    advance(next, self.routes.building_cost(key));
                    return Ok(());
                }
                let Slice { bundle, ref band, fraction, cost } = slices[piece - early.len()];
                let ((level, Tactics { tuning, .. }), route) =
                    (self.routes.level(bundle.task), &self.routes.route(bundle));
                let list = &|recipe| shelf.list((self.routes.layout.level_of(bundle.task), recipe));
                let piece = Piece { level, tuning, route, band: band.clone(), list, isa: self.isa, halt: crew.halt() };
                open.add(bundle.task, fraction, bench.count(&piece)?);
                advance(&tile, cost);
                Ok(())
            })?;
            shelf.add(built.into_inner().expect("no worker panics"));
        }
        // Every task is in by now, so a stop changes nothing.
        shelf.clear(crew).ok();
        Ok(())
    }

    fn probe(&self, task: usize, rng: &mut fastrand::Rng, crew: &Crew) -> Result<Probe, Error> {
        let ((level, tactics), bundles) = (self.routes.level(task), self.routes.bundles_in(&[task], None));
        let route = self.routes.route(&bundles[rng.usize(..bundles.len())].0);
        let Sample { count, seconds, building_pace } = sample(route, level, tactics, rng, self.isa, crew.halt())?;
        let costs = self.building_costs.get().expect("the needs come first");
        let building = building_pace * costs.of_task(&self.routes, task);
        Ok(Probe::new(count * bundles.len() as f64, building + seconds * bundles.len() as f64))
    }

    fn needs(&self, crew: &Crew) -> Result<Needs, Error> {
        let mut tiles = self.limits.tiles(&self.routes, &self.routes.all_tasks(), crew).peekable();
        let mut costs = BuildingCosts::default();
        let mut workers = crew.threads();
        let mut peak = 0;
        while let Some(tile) = tiles.next().transpose()? {
            let next = tiles.peek().and_then(|next| next.as_ref().ok());
            costs.add(&self.routes, &tile);
            workers = workers.min(self.workers(&tile, crew).0);
            peak = peak.max(tile.footprint.peak(self.room, crew)).max(self.head_start(&tile, next, crew).1);
        }
        self.building_costs.get_or_init(|| costs);
        Ok(Needs {
            workers,
            probes: (self.room / self.lone_route) as usize,
            bytes: Budget::needed(self.kept_for_tasks + peak, crew.threads()),
        })
    }

    fn rewards_locality(&self) -> bool {
        true
    }
}
