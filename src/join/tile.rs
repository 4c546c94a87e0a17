//! Tiles: runs of work whose lists are in memory together.
//!
//! Building a list costs about as much as one join that uses it, so a tile should be many units on a
//! side. It is cut short only by memory, and then it may be part of a task.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use crate::run::{Crew, Halt, Stopped};

/// Lists this small are kept together however many units they serve: each tile ends in a barrier.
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

    /// The part of `room` that lists get, when this is the footprint of one item and each thread can
    /// use `worker` bytes. The threads get what they can use of half the slack, and one always fits.
    pub fn for_lists(self, room: u64, worker: u64, threads: usize) -> u64 {
        room - ((room - self.kept) / 2).clamp(worker, worker * threads as u64)
    }
}

/// The lists that a processor needs for its work.
pub trait Supply: Sync {
    /// The least work that a tile can hold.
    type Item;
    type Key: Copy + Eq + Hash + Send + Sync;
    type List: Send + Sync;

    /// The lists that an item needs. They may repeat.
    fn keys(&self, item: &Self::Item) -> Vec<Self::Key>;

    /// The position of an item's level, and how many units it is worth.
    fn measure(&self, item: &Self::Item) -> (usize, usize);

    /// In the units of a task's cost.
    fn cost(&self, item: &Self::Item) -> f64;

    /// The position of a list's level, and a figure that is in proportion to the time that it takes to build.
    fn building_cost(&self, key: Self::Key) -> (usize, f64);

    fn footprint(&self, key: Self::Key) -> Footprint;

    fn build(&self, key: Self::Key, halt: &Halt) -> Result<Self::List, Stopped>;
}

/// Work, and the lists that it needs.
pub struct Tile<S: Supply> {
    pub items: Vec<S::Item>,
    /// Each list that the items need, once.
    pub lists: Vec<S::Key>,
    /// Those that the tile before did not have.
    pub fresh: Vec<S::Key>,
    pub footprint: Footprint,
}

impl<S: Supply> Tile<S> {
    /// How many of its lists are built at once, when they and the tile share `room`.
    pub fn builders(&self, room: u64, crew: &Crew) -> usize {
        (((room - self.footprint.kept) / self.footprint.building.max(1)) as usize).clamp(1, crew.threads())
    }

    /// The most that the tile takes while it is built.
    pub fn peak(&self, room: u64, crew: &Crew) -> u64 {
        self.footprint.kept + self.footprint.building * self.builders(room, crew) as u64
    }
}

/// How large tiles may grow.
pub struct TileLimits {
    /// By level: the most bytes of lists in a tile with work of that level. One item always fits.
    pub bytes: Vec<u64>,
    /// With this many units, lists cost so little that more memory would be wasted.
    pub enough_units: usize,
}

impl TileLimits {
    /// By level, the cost of building lists for each unit of the items' cost.
    pub fn building_shares<S: Supply>(&self, supply: &S, items: impl Iterator<Item = S::Item>) -> Vec<f64> {
        let mut costs = vec![(0.0, 0.0); self.bytes.len()];
        for tile in self.tiles(supply, items) {
            tile.fresh.iter().map(|&key| supply.building_cost(key)).for_each(|(level, cost)| costs[level].0 += cost);
            tile.items.iter().for_each(|item| costs[supply.measure(item).0].1 += supply.cost(item));
        }
        costs.into_iter().map(|(building, joining)| building / joining).collect()
    }

    /// Cuts the items into tiles, in order.
    pub fn tiles<S: Supply>(&self, supply: &S, items: impl Iterator<Item = S::Item>) -> impl Iterator<Item = Tile<S>> {
        let (mut items, mut earlier) = (items.peekable(), FxHashSet::default());
        std::iter::from_fn(move || {
            let mut tile = Tile { items: vec![], lists: vec![], fresh: vec![], footprint: Footprint::default() };
            let (mut held, mut units, mut limit) = (FxHashSet::default(), 0, u64::MAX);
            while let Some(item) = items.peek() {
                let ((level, own_units), mut keys) = (supply.measure(item), supply.keys(item));
                keys.retain(|&key| held.insert(key));
                let footprint = keys.iter().fold(tile.footprint, |sum, &key| sum.and(supply.footprint(key)));
                limit = limit.min(self.bytes[level]);
                let wasteful = !keys.is_empty() && footprint.kept > SMALL_TILE_BYTES && units >= self.enough_units;
                if units > 0 && (footprint.kept > limit || wasteful) {
                    keys.iter().for_each(|key| _ = held.remove(key));
                    break;
                }
                tile.fresh.extend(keys.iter().filter(|key| !earlier.contains(*key)));
                tile.lists.extend(keys);
                tile.items.extend(items.next());
                (tile.footprint, units) = (footprint, units + own_units);
            }
            earlier = held;
            (units > 0).then_some(tile)
        })
    }
}
