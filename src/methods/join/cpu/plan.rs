//! The colour join on the CPU: for each tile, build its lists in parallel, then count its bands.

use std::sync::Mutex;

use super::band_counter::{BandCounter, Sums};
use super::fit::CpuFit;
use super::joiner::BandInputs;
use super::sample::{Sample, take_sample};
use super::tile_bands::TileBands;
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::schedule::building_costs::BuildingCosts;
use crate::methods::join::schedule::bundle::BundleBand;
use crate::methods::join::schedule::cache::ListCache;
use crate::methods::join::schedule::plan::ListId;
use crate::methods::join::schedule::tile::Tile;
use crate::methods::join::tasks::open::OpenTasks;
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::sampler::{Needs, Probe, Sampler};
use crate::run::task::Task;
use crate::simd::kernel::Isa;

pub struct CpuJoin {
    pub(super) fit: CpuFit,
    isa: Isa,
}

impl CpuJoin {
    pub fn new(levels: Vec<Level>, tuning: Tuning, isa: Isa, budget: Budget, pool: &Pool) -> Result<Self, Error> {
        Ok(Self { fit: CpuFit::new(levels, tuning, budget, pool)?, isa })
    }

    /// Counts the tasks, and hands each band to `add` with its sums. The results get only the progress.
    pub(super) fn count_bands(
        &self,
        chosen: &[usize],
        pool: &Pool,
        results: &TaskResults,
        add: impl Fn(&BundleBand, Sums) + Sync,
    ) -> Result<(), Error> {
        let CpuFit { plan, limits, room, .. } = &self.fit;
        let mut cache = ListCache::default();
        let mut tiles = limits.tiles(plan, chosen, pool).peekable();
        // The progress that a tile is worth is spread over its lists too.
        let advance = |tile: &Tile, cost: f64| results.advance(cost * tile.joining / (tile.joining + tile.building));
        while let Some(tile) = tiles.next().transpose()? {
            cache.switch_to(plan, &tile, *room, pool, |list, _| advance(&tile, plan.building_cost(list)))?;
            let next = tiles.peek().and_then(|next| next.as_ref().ok());
            let workers = self.fit.workers(&tile);
            let early = self.fit.head_start(&workers, next).lists;
            let bands = TileBands::new(plan, &tile, workers.count);

            // The early lists are drawn first, and then the bands.
            let built = Mutex::new(Vec::new());
            pool.share(early.len() + bands.len(), workers.count, |counter: &mut BandCounter, piece| {
                if let Some((&id, next)) = early.get(piece).zip(next) {
                    let list = plan.build(id, pool)?;
                    built.lock().expect("no worker panics").push((id, list));
                    advance(next, plan.building_cost(id));
                } else {
                    let band = &bands.get(piece - early.len());
                    add(band, self.count_band(band, &cache, counter, pool)?);
                    advance(&tile, band.cost);
                }
                Ok(())
            })?;
            cache.add(built.into_inner().expect("no worker panics"));
        }
        // Every task is in by now, so a stop changes nothing.
        cache.clear(pool).ok();
        Ok(())
    }

    fn count_band(
        &self,
        BundleBand { bundle, band, .. }: &BundleBand,
        cache: &ListCache,
        counter: &mut BandCounter,
        pool: &Pool,
    ) -> Result<Sums, Error> {
        let plan = &self.fit.plan;
        let (level, strategy) = plan.level(bundle.task);
        let inputs = BandInputs {
            level,
            tuning: &strategy.tuning,
            route: &plan.route(bundle),
            band: band.clone(),
            list: &|spec| cache.list(ListId { level: plan.level_of(bundle), spec }),
            isa: self.isa,
            halt: pool.halt(),
        };
        #[cfg(feature = "simulator")]
        pool.trace.iter().for_each(|trace| trace.add_traffic(inputs.traffic()));
        Ok(counter.count(&inputs)?)
    }

    /// What a random part of a task suggests about the whole task.
    pub(super) fn sample(&self, task: usize, rng: &mut fastrand::Rng, pool: &Pool) -> Result<Sample, Error> {
        let plan = &self.fit.plan;
        let (level, strategy) = plan.level(task);
        let bundles = plan.bundles_in(&[task], None);
        let route = plan.route(&bundles[rng.usize(..bundles.len())].bundle);
        let sample = take_sample(route, level, strategy, rng, self.isa, pool.halt())?;
        let bundles = bundles.len() as f64;
        Ok(Sample { count: sample.count * bundles, seconds: sample.seconds * bundles, ..sample })
    }

    /// Goes through the tiles of the whole count, without building or counting anything.
    pub(super) fn survey(&self, pool: &Pool) -> Result<(Needs, BuildingCosts), Error> {
        let CpuFit { plan, limits, room, task_bytes, .. } = &self.fit;
        let mut tiles = limits.tiles(plan, &plan.layout.all_tasks(), pool).peekable();
        let mut costs = BuildingCosts::default();
        let mut fewest_workers = pool.threads();
        let mut peak = 0;
        while let Some(tile) = tiles.next().transpose()? {
            let next = tiles.peek().and_then(|next| next.as_ref().ok());
            let workers = self.fit.workers(&tile);
            costs.add(plan, &tile);
            fewest_workers = fewest_workers.min(workers.count);
            peak = peak.max(tile.footprint.peak(*room, pool.threads())).max(self.fit.head_start(&workers, next).bytes);
        }
        let needs = Needs {
            workers: fewest_workers,
            probes: self.fit.lone_routes(),
            bytes: Budget::needed(task_bytes + peak, pool.threads()),
        };
        Ok((needs, costs))
    }
}

impl Plan for CpuJoin {
    fn tasks(&self) -> &[Task] {
        &self.fit.plan.layout.tasks
    }

    fn count(&self, chosen: &[usize], pool: &Pool, results: &TaskResults) -> Result<(), Error> {
        let open = OpenTasks::new(self.tasks(), results);
        self.count_bands(chosen, pool, results, |band, sums| {
            open.add(band.bundle.task, band.fraction, sums[0]);
        })
    }

    fn sampler<'a>(&'a self, pool: &'a Pool) -> Result<Sampler<'a>, Error> {
        let (needs, costs) = self.survey(pool)?;
        let probe = move |task, rng: &mut fastrand::Rng| {
            let sample = self.sample(task, rng, pool)?;
            Ok(Probe::new(sample.count, sample.seconds + sample.building_pace * costs.of_task(&self.fit.plan, task)))
        };
        Ok(Sampler { needs, probe: Box::new(probe) })
    }

    fn rewards_locality(&self) -> bool {
        true
    }
}
