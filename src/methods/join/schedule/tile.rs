//! Tiles: runs of work whose lists are in memory together.
//!
//! Building a list costs about as much as one join that uses it, so a tile should be many units on a
//! side. It is cut short only by memory, and then it may be part of a task.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::bundle::{Bundle, Bundles, SweepId};
use super::order::{BundleLists, BundleRun};
use super::plan::{JoinPlan, ListId};
use crate::error::Error;
use crate::methods::join::lists::footprint::Footprint;
use crate::run::pool::Pool;

/// Lists this small are kept together however many units and levels they serve: each tile ends in a barrier.
const SMALL_TILE_BYTES: u64 = 256 << 20;

/// Work, and the lists that it needs.
#[derive(Default)]
pub struct Tile {
    /// Its bundles, in order. They stay where the workers put them, since the thread that cuts tiles works alone.
    pub runs: Vec<Bundles>,
    /// Each list that the bundles need, once.
    pub lists: Vec<ListId>,
    /// The lists that the tile before did not have, the slowest to build first.
    pub fresh: Vec<ListId>,
    pub footprint: Footprint,
    /// The cost of the bundles.
    pub joining: f64,
    /// The cost of the fresh lists.
    pub building: f64,
}

#[cfg(any(test, feature = "cuda"))]
impl Tile {
    pub fn bundles(&self) -> impl Iterator<Item = &Bundle> {
        self.runs.iter().flat_map(|run| &run.each)
    }
}

/// How large tiles may grow.
pub struct TileLimits {
    /// For each level, the most bytes of lists in a tile with work of that level. One bundle always fits.
    pub bytes: Vec<u64>,
    /// With this many sets of rows, lists cost so little that more memory would be wasted.
    pub enough_row_sets: usize,
    /// The most that the first tile's lists may cost to build. It doubles with each tile.
    pub first_building: f64,
}

impl TileLimits {
    /// Cuts some tasks into tiles, in order.
    pub fn tiles<'a>(
        &'a self,
        plan: &'a JoinPlan,
        tasks: &[usize],
        pool: &'a Pool,
    ) -> impl Iterator<Item = Result<Tile, Error>> + use<'a> {
        let mut cutter = TileCutter {
            limits: self,
            plan,
            runs: plan.bundle_runs(tasks, pool),
            waiting: VecDeque::new(),
            earlier: FxHashSet::default(),
            sweep: None,
            sweep_trees: Vec::new(),
            most_building: self.first_building,
        };
        std::iter::from_fn(move || cutter.next_tile().transpose())
    }
}

/// A tile that is still growing.
struct Draft {
    tile: Tile,
    /// The tile's lists again, for looking up.
    held: FxHashSet<ListId>,
    row_sets: usize,
    /// The least limit of any level that it has met.
    most_bytes: u64,
}

impl Draft {
    fn add(&mut self, bundles: Bundles, growth: Growth) {
        self.held.extend(&growth.added);
        self.row_sets += bundles.row_sets;
        self.tile.lists.extend(growth.added);
        self.tile.footprint = growth.footprint;
        self.tile.building = growth.building;
        self.tile.joining += bundles.cost;
        self.tile.runs.push(bundles);
    }
}

/// What a draft would come to with some more lists.
struct Growth {
    added: FxHashSet<ListId>,
    footprint: Footprint,
    building: f64,
}

struct TileCutter<'a, Runs> {
    limits: &'a TileLimits,
    plan: &'a JoinPlan,
    runs: Runs,
    /// What is left of the last run.
    waiting: VecDeque<BundleLists>,
    /// The lists of the tile before.
    earlier: FxHashSet<ListId>,
    /// The sweep of the last bundle, if that holds its trees.
    sweep: Option<SweepId>,
    /// The wide trees that this sweep has needed so far.
    sweep_trees: Vec<ListId>,
    most_building: f64,
}

impl<Runs: Iterator<Item = Result<BundleRun, Error>>> TileCutter<'_, Runs> {
    fn next_tile(&mut self) -> Result<Option<Tile>, Error> {
        let mut draft = Draft { tile: Tile::default(), held: FxHashSet::default(), row_sets: 0, most_bytes: u64::MAX };
        while let Some(next) = self.next_bundle(&mut draft)? {
            draft.most_bytes = draft.most_bytes.min(self.limits.bytes[next.bundle.level]);
            let is_first = draft.tile.runs.is_empty();
            let growth = if is_first { self.first_growth(&draft, &next) } else { self.growth(&draft, &next.lists) };
            if !is_first && self.is_too_much(&draft, &next.bundle, &growth) {
                self.waiting.push_front(next);
                break;
            }
            self.note_sweep(&draft, &next.bundle, &growth);
            draft.add(Bundles::new(vec![next.bundle]), growth);
        }

        let Draft { mut tile, held, .. } = draft;
        tile.fresh = self.plan.slowest_first(tile.lists.iter().copied().filter(|list| !self.earlier.contains(list)));
        self.earlier = held;
        self.most_building = 2.0 * self.most_building.max(tile.building);
        Ok(Some(tile).filter(|tile| !tile.runs.is_empty()))
    }

    /// The next bundle that needs a look of its own. While the tile is small it takes whole runs, which is much quicker.
    fn next_bundle(&mut self, draft: &mut Draft) -> Result<Option<BundleLists>, Error> {
        while self.waiting.is_empty() {
            let Some(run) = self.runs.next().transpose()? else { break };
            let first = run.bundles.first();
            let most_bytes = draft.most_bytes.min(self.limits.bytes[first.level]);
            let is_small = |footprint: Footprint| footprint.kept <= most_bytes.min(SMALL_TILE_BYTES);
            let may_fit = is_small(draft.tile.footprint) && self.plan.holding_sweep(first).is_none();
            let growth = may_fit.then(|| self.growth(draft, &run.lists));
            match growth.filter(|growth| is_small(growth.footprint) && growth.building <= self.most_building) {
                Some(growth) => {
                    draft.most_bytes = most_bytes;
                    self.sweep = None;
                    self.sweep_trees.clear();
                    draft.add(run.bundles, growth);
                }
                None => self.waiting.extend(run.take_apart()),
            }
        }
        Ok(self.waiting.pop_front())
    }

    /// A tile takes over its sweep's trees even if it will not reach them all, since later tiles will. It drops them
    /// if they would leave no room for its first bundle.
    fn first_growth(&self, draft: &Draft, first: &BundleLists) -> Growth {
        if self.plan.holding_sweep(&first.bundle) == self.sweep {
            let with_trees = self.growth(draft, &[&first.lists[..], &self.sweep_trees].concat());
            if with_trees.footprint.kept <= draft.most_bytes {
                return with_trees;
            }
        }
        self.growth(draft, &first.lists)
    }

    fn growth(&self, draft: &Draft, lists: &[ListId]) -> Growth {
        let Tile { footprint, building, .. } = draft.tile;
        let mut growth = Growth { added: FxHashSet::default(), footprint, building };
        for &list in lists {
            if draft.held.contains(&list) || !growth.added.insert(list) {
                continue;
            }
            growth.footprint = growth.footprint.and(self.plan.footprint(list));
            if !self.earlier.contains(&list) {
                growth.building += self.plan.building_cost(list);
            }
        }
        growth
    }

    /// Whether a bundle should start the next tile instead.
    fn is_too_much(&self, draft: &Draft, bundle: &Bundle, growth: &Growth) -> bool {
        // Levels share no lists.
        let is_new_level = draft.tile.runs[0].first().level != bundle.level;
        let has_enough = draft.row_sets >= self.limits.enough_row_sets || is_new_level;
        let is_wasteful = !growth.added.is_empty() && growth.footprint.kept > SMALL_TILE_BYTES && has_enough;
        let is_slow = growth.building > draft.tile.building && growth.building > self.most_building;
        growth.footprint.kept > draft.most_bytes || is_wasteful || is_slow
    }

    fn note_sweep(&mut self, draft: &Draft, bundle: &Bundle, growth: &Growth) {
        let sweep = self.plan.holding_sweep(bundle);
        if sweep != self.sweep || draft.tile.runs.is_empty() {
            self.sweep = sweep;
            self.sweep_trees.clear();
        }
        if sweep.is_some() {
            self.sweep_trees.extend(growth.added.iter().filter(|list| list.spec.is_wide()));
        }
    }
}
