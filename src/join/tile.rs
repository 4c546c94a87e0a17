//! Tiles: runs of units whose lists are in memory together.
//!
//! Building a list costs about as much as one unit that uses it, so a tile should be many units on
//! a side. It is cut short only by memory, and then it may be part of a task.

use std::collections::HashSet;

use super::lattice::Lattice;
use super::layout::Layout;
use super::level::Colour;
use super::list::{Footprint, Shape};
use super::patch::Patch;
use crate::run::Crew;

/// Names a list among those of all the levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListKey {
    pub level: usize,
    pub lattice: Lattice,
}

/// Units, and the lists that they need.
#[derive(Default)]
pub struct Tile {
    pub patches: Vec<Patch>,
    /// Each list that the patches need, once.
    pub lists: Vec<(ListKey, Footprint)>,
    /// The bound on those lists' memory.
    pub bytes: u64,
    units: usize,
}

impl Tile {
    /// The most that building one of its lists takes.
    pub fn building(&self) -> u64 {
        self.lists.iter().map(|(_, list)| list.building).max().unwrap_or(0)
    }

    /// How many of its lists are built at once, with so many bytes to spare.
    pub fn builders(&self, spare: u64, crew: &Crew) -> usize {
        ((spare / self.building().max(1)) as usize).clamp(1, crew.threads())
    }

    /// The most that those builders take together.
    pub fn building_at_once(&self, spare: u64, crew: &Crew) -> u64 {
        self.building() * self.builders(spare, crew) as u64
    }
}

/// How large tiles may grow.
pub struct TileLimits {
    pub shape: Shape,
    /// By level: the most bytes of lists in a tile with units of that level. One unit always fits.
    pub bytes: Vec<u64>,
    /// With this many units, lists cost so little that more memory would be wasted.
    pub enough_units: usize,
}

/// Lists this small are kept together however many units they serve: each tile ends in a barrier.
const SMALL_TILE_BYTES: u64 = 256 << 20;

/// Cuts tasks into tiles, in order.
pub struct Tiler<'a> {
    layout: &'a Layout,
    limits: &'a TileLimits,
    /// The next one last.
    waiting: Vec<Patch>,
}

impl<'a> Tiler<'a> {
    pub fn new(layout: &'a Layout, limits: &'a TileLimits, patches: impl DoubleEndedIterator<Item = Patch>) -> Self {
        Self { layout, limits, waiting: patches.rev().collect() }
    }

    /// The tiles of a whole count.
    pub fn whole(layout: &'a Layout, limits: &'a TileLimits) -> Self {
        Self::new(layout, limits, (0..layout.tasks.len()).map(|task| layout.whole(task)))
    }

    /// By level, the bytes of lists that are built for each unit of the tasks' cost.
    pub fn bytes_per_cost(self) -> Vec<f64> {
        let layout = self.layout;
        let (mut totals, mut held) = (vec![(0, 0.0); layout.levels.len()], HashSet::new());
        for tile in self {
            tile.lists
                .iter()
                .filter(|(key, _)| !held.contains(key))
                .for_each(|(key, list)| totals[key.level].0 += list.kept);
            held = tile.lists.iter().map(|&(key, _)| key).collect();
        }
        layout.tasks.iter().enumerate().for_each(|(i, task)| totals[layout.level_of(i)].1 += task.cost);
        totals.into_iter().map(|(bytes, cost)| bytes as f64 / cost).collect()
    }

    /// The patch's lists that a tile does not hold yet, each with its place in `held`.
    fn new_lists(&self, patch: Patch, held: &[bool]) -> Vec<(usize, ListKey, Footprint)> {
        let (index, level) = (self.layout.level_of(patch.task), self.layout.level(patch.task));
        let mut lists = Vec::new();
        for (parity, rows) in self.layout.row_sets(patch) {
            // A set of rows has two lists, one of each colour, and they come and go together.
            let place = (usize::from(rows) * self.layout.levels.len() + index) * 2 + parity as usize;
            if !held.get(place).is_some_and(|&held| held) {
                for colour in [Colour::Black, Colour::White] {
                    let lattice = Lattice { colour, columns: colour.rows_meeting(parity), rows };
                    let placements = self.layout.placements(index, lattice);
                    lists.push((
                        place,
                        ListKey { level: index, lattice },
                        lattice.footprint_of(placements, level, self.limits.shape),
                    ));
                }
            }
        }
        lists
    }
}

impl Iterator for Tiler<'_> {
    type Item = Tile;

    fn next(&mut self) -> Option<Tile> {
        let (mut tile, mut held, mut limit) = (Tile::default(), Vec::new(), u64::MAX);
        while let Some(patch) = self.waiting.pop() {
            let lists = self.new_lists(patch, &held);
            let bytes = tile.bytes + lists.iter().map(|(.., list)| list.kept).sum::<u64>();
            limit = limit.min(self.limits.bytes[self.layout.level_of(patch.task)]);
            let wasteful = !lists.is_empty() && bytes > SMALL_TILE_BYTES && tile.units >= self.limits.enough_units;
            if tile.units > 0 && (bytes > limit || wasteful) {
                self.waiting.push(patch);
                break;
            }
            if let Some([first, second]) = patch.halves().filter(|_| bytes > limit) {
                self.waiting.extend([second, first]);
                continue;
            }
            for (place, key, footprint) in lists {
                held.resize(held.len().max(place + 1), false);
                held[place] = true;
                tile.lists.push((key, footprint));
            }
            tile.patches.push(patch);
            (tile.bytes, tile.units) = (bytes, tile.units + patch.units.count_ones() as usize);
        }
        (tile.units > 0).then_some(tile)
    }
}
