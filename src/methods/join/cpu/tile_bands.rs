//! A tile's bands, in the order in which workers draw them.

use std::cmp::Reverse;

use crate::error::Error;
use crate::methods::join::loops::band::STRIP;
use crate::methods::join::schedule::bundle::{Bundle, BundleBand};
use crate::methods::join::schedule::plan::JoinPlan;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::schedule::tile::Tile;
use crate::run::pool::Pool;

/// Small bands are slow, but each tile ends with some workers idle for part of a band. So bands shrink as the tile goes
/// on: each is at most this share of what is left for a worker, down to the finest share of a worker's whole part.
const SHARE_OF_REST: f64 = 1.0 / 3.0;
const FINEST_SHARE: f64 = 1.0 / 64.0;

/// The runs of bundles that a worker cuts at a time.
const RUNS_IN_PIECE: usize = 8;

/// A worker makes each band as it draws it, so that the others need not wait for a list of them all.
pub struct TileBands<'a> {
    plan: &'a JoinPlan,
    cuts: Vec<Cut<'a>>,
}

/// How a bundle is cut.
#[derive(Clone, Copy)]
struct Cut<'a> {
    bundle: &'a Bundle,
    /// The groups in each band.
    groups: usize,
    bands: usize,
    /// Its bands, with those of all the bundles before.
    end: usize,
    /// The binary logarithm of a band's time over the longest that is wanted; `None` if it is shorter.
    excess: Option<u32>,
}

impl<'a> Cut<'a> {
    /// No band should cost more than `longest`.
    fn new(bundle: &'a Bundle, strategy: &LevelStrategy, longest: f64) -> Self {
        let Bundle { whole, units, cost, .. } = bundle;
        let groups = strategy.band_groups(whole, (cost / longest).ceil() as usize);
        // A band walks the whole of a wide tree, however few its units, and making the blocks' tables takes about as long
        // as one more strip.
        let walked = whole.units * (groups + STRIP);
        let effort = cost * walked as f64 / (units.len() * whole.groups.len()) as f64;
        let excess = ((effort / longest) as u32).checked_ilog2();
        Self { bundle, groups, bands: whole.groups.len().div_ceil(groups), end: 0, excess }
    }
}

impl<'a> TileBands<'a> {
    /// Cuts a tile's work finely enough for `workers` workers.
    pub fn new(plan: &'a JoinPlan, tile: &'a Tile, workers: usize, pool: &Pool) -> Result<Self, Error> {
        let mut rest = tile.joining;
        let mut pieces = Vec::new();
        for runs in tile.runs.chunks(RUNS_IN_PIECE) {
            pieces.push((runs, rest));
            rest -= runs.iter().map(|run| run.cost).sum::<f64>();
        }
        let cuts = pool.map(pieces.len(), workers, |piece| {
            let (runs, mut rest) = pieces[piece];
            let cut = |bundle: &'a Bundle| {
                let for_all = (rest * SHARE_OF_REST).max(tile.joining * FINEST_SHARE);
                rest -= bundle.cost;
                let longest = if workers > 1 { for_all / workers as f64 } else { f64::INFINITY };
                Cut::new(bundle, &plan.strategies[bundle.level], longest)
            };
            Ok(Vec::from_iter(runs.iter().flat_map(|run| &run.each).map(cut)))
        })?;
        let mut cuts = cuts.concat();
        // Bands that could not be cut so finely must not come last.
        cuts.sort_by_key(|cut| Reverse(cut.excess));
        let mut end = 0;
        for cut in &mut cuts {
            end += cut.bands;
            cut.end = end;
        }
        Ok(Self { plan, cuts })
    }

    pub fn len(&self) -> usize {
        self.cuts.last().map_or(0, |cut| cut.end)
    }

    pub fn get(&self, index: usize) -> BundleBand<'a> {
        // Every bundle has a band, and on a small board few have more. That leaves little to search.
        let earliest = index.saturating_sub(self.len() - self.cuts.len());
        let candidates = &self.cuts[earliest..index.min(self.cuts.len())];
        let (before, rest) = self.cuts.split_at(earliest + candidates.partition_point(|cut| cut.end <= index));
        let start = before.last().map_or(0, |cut| cut.end);
        self.plan.bands(rest[0].bundle, rest[0].groups).nth(index - start).expect("the cut has that many")
    }
}
