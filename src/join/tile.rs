//! Tiles: runs of work whose lists are in memory together.
//!
//! Building a list costs about as much as one join that uses it, so a tile should be many units on a
//! side. It is cut short only by memory, and then it may be part of a task.

use std::iter::Peekable;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bundle::{Bundle, Key, Keyed, Routes};
use crate::Error;
use crate::run::Crew;

/// Lists this small are kept together however many units and levels they serve: each tile ends in a barrier.
const SMALL_TILE_BYTES: u64 = 256 << 20;

/// Upper bounds on a list's bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub kept: u64,
    /// Needed besides, while it is built.
    pub building: u64,
}

impl Footprint {
    /// That of keeping both, and building one at a time.
    pub fn and(self, other: Self) -> Self {
        Self { kept: self.kept + other.kept, building: self.building.max(other.building) }
    }

    /// The most that these lists take while they are built.
    pub fn peak(self, room: u64, crew: &Crew) -> u64 {
        room.min(self.kept + self.building * crew.threads() as u64)
    }

    /// The part of `room` that lists get, when this is the footprint of one bundle and each thread can
    /// use `worker` bytes. The threads get what they can use of half the slack, and one always fits.
    pub fn for_lists(self, room: u64, worker: u64, threads: usize) -> u64 {
        room - ((room - self.kept) / 2).clamp(worker, worker * threads as u64)
    }
}

/// Work, and the lists that it needs.
#[derive(Default)]
pub struct Tile {
    pub bundles: Vec<Bundle>,
    /// Each list that the bundles need, once.
    pub lists: Vec<Key>,
    /// Those that the tile before did not have, the slowest to build first.
    pub fresh: Vec<Key>,
    pub footprint: Footprint,
    /// The cost of the bundles, and that of the fresh lists.
    pub joining: f64,
    pub building: f64,
}

impl Tile {
    /// The fresh lists that would keep the other workers waiting, as far as building them all at once fits
    /// in `spare` bytes; and the bytes that it takes.
    pub fn stragglers(&self, routes: &Routes, workers: usize, spare: u64) -> (Vec<Key>, u64) {
        let (mut lists, mut bytes) = (Vec::new(), 0);
        for &key in &self.fresh {
            let Footprint { kept, building } = routes.footprint(key);
            if routes.building_cost(key) * workers as f64 <= self.building || bytes + kept + building > spare {
                break;
            }
            lists.push(key);
            bytes += kept + building;
        }
        (lists, bytes)
    }
}

/// How large tiles may grow.
pub struct TileLimits {
    /// By level: the most bytes of lists in a tile with work of that level. One bundle always fits.
    pub bytes: Vec<u64>,
    /// With this many units, lists cost so little that more memory would be wasted.
    pub enough_units: usize,
    /// The most that the first tile's lists may cost to build. It doubles with each tile.
    pub first_building: f64,
}

impl TileLimits {
    /// Cuts some tasks into tiles, in order.
    pub fn tiles<'a>(
        &'a self,
        routes: &'a Routes,
        tasks: &[usize],
        crew: &'a Crew,
    ) -> impl Iterator<Item = Result<Tile, Error>> + use<'a> {
        let mut cutter = Cutter {
            limits: self,
            routes,
            bundles: routes.bundles(tasks, crew).peekable(),
            earlier: FxHashSet::default(),
            sweep: None,
            sweep_trees: Vec::new(),
            most_building: self.first_building,
        };
        std::iter::from_fn(move || cutter.next_tile().transpose())
    }
}

struct Cutter<'a, Bundles: Iterator> {
    limits: &'a TileLimits,
    routes: &'a Routes,
    bundles: Peekable<Bundles>,
    /// The lists of the tile before.
    earlier: FxHashSet<Key>,
    /// The sweep that it ended in, if that holds its trees, and those so far.
    sweep: Option<(usize, usize)>,
    sweep_trees: Vec<Key>,
    most_building: f64,
}

impl<Bundles: Iterator<Item = Result<Keyed, Error>>> Cutter<'_, Bundles> {
    fn next_tile(&mut self) -> Result<Option<Tile>, Error> {
        let routes = self.routes;
        let mut tile = Tile::default();
        let mut held = FxHashSet::default();
        let mut units = 0;
        let mut most_bytes = u64::MAX;
        while let Some(next) = self.bundles.peek() {
            if let Ok((bundle, keys)) = next {
                let (level, own_units) = routes.measure(bundle);
                let sweep = routes.holding_sweep(bundle);
                // A tile takes over its sweep's trees even if it will not reach them all, since later tiles will.
                let carried = if units == 0 && sweep == self.sweep { &self.sweep_trees[..] } else { &[] };
                let added: Vec<Key> = keys.iter().chain(carried).copied().filter(|&key| held.insert(key)).collect();
                let footprint = added.iter().fold(tile.footprint, |sum, &key| sum.and(routes.footprint(key)));
                let fresh = added.iter().filter(|key| !self.earlier.contains(key));
                let building = tile.building + fresh.map(|&key| routes.building_cost(key)).sum::<f64>();
                most_bytes = most_bytes.min(self.limits.bytes[level]);

                // Levels share no lists.
                let is_new_level = tile.bundles.first().is_some_and(|first| routes.measure(first).0 != level);
                let has_enough = units >= self.limits.enough_units || is_new_level;
                let is_wasteful = !added.is_empty() && footprint.kept > SMALL_TILE_BYTES && has_enough;
                let is_slow = building > tile.building && building > self.most_building;
                if units > 0 && (footprint.kept > most_bytes || is_wasteful || is_slow) {
                    added.iter().for_each(|key| _ = held.remove(key));
                    break;
                }
                if footprint.kept > most_bytes && !carried.is_empty() {
                    // They would leave no room for the bundle's other lists.
                    self.sweep_trees.clear();
                    held.clear();
                    continue;
                }
                if sweep != self.sweep || units == 0 {
                    self.sweep = sweep;
                    self.sweep_trees.clear();
                }
                self.sweep_trees.extend(added.iter().filter(|key| sweep.is_some() && key.1.is_shared()));
                tile.lists.extend(added);
                tile.footprint = footprint;
                tile.building = building;
                tile.joining += routes.cost(bundle);
                units += own_units;
            }
            tile.bundles.extend(self.bundles.next().transpose()?.map(|(bundle, _)| bundle));
        }

        tile.fresh = routes.slowest_first(tile.lists.iter().copied().filter(|key| !self.earlier.contains(key)));
        self.earlier = held;
        self.most_building = 2.0 * self.most_building.max(tile.building);
        Ok(Some(tile).filter(|tile| !tile.bundles.is_empty()))
    }
}

/// What building lists costs in each level, when tiles share them among all the bundles of a count.
#[derive(Default)]
pub struct BuildingCosts {
    /// By the position of a level: the cost of its lists, and that of its bundles.
    levels: FxHashMap<usize, (f64, f64)>,
}

impl BuildingCosts {
    pub fn add(&mut self, routes: &Routes, tile: &Tile) {
        for &key in &tile.fresh {
            self.levels.entry(key.0).or_default().0 += routes.building_cost(key);
        }
        for bundle in &tile.bundles {
            self.levels.entry(routes.measure(bundle).0).or_default().1 += routes.cost(bundle);
        }
    }

    /// A task's part of them.
    pub fn of_task(&self, routes: &Routes, task: usize) -> f64 {
        let (building, joining) = self.levels[&routes.layout.level_of(task)];
        building / joining * routes.layout.tasks[task].cost
    }
}
