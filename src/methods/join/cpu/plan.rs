//! The colour join on the CPU: for each tile, build its lists in parallel, then count its bands.

use std::sync::Mutex;

use super::band_counter::{BandCounter, Sums};
use super::fit::CpuFit;
use super::joiner::BandInputs;
use super::task_samples::TaskSamples;
use super::tile_bands::TileBands;
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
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
use crate::run::sampler::Sampler;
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
            let bands = TileBands::new(plan, &tile, workers.count, pool)?;

            // The early lists are drawn first, and then the bands.
            let built = Mutex::new(Vec::new());
            pool.share(early.len() + bands.len(), workers.count, |counter: &mut BandCounter, piece| {
                if let Some((&id, next)) = early.get(piece).zip(next) {
                    let list = plan.build(id, pool.helpers(), pool)?;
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
            list: &|spec| cache.list(ListId { level: bundle.level, spec }),
            isa: self.isa,
            halt: pool.halt(),
        };
        #[cfg(feature = "simulator")]
        pool.trace.iter().for_each(|trace| trace.add_traffic(inputs.traffic()));
        Ok(counter.count(&inputs)?)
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
        let (needs, samples) = TaskSamples::new(&self.fit, self.isa, pool)?;
        let probe = move |task, rng: &mut fastrand::Rng| Ok(samples.take(task, rng)?.probe());
        Ok(Sampler { needs, probe: Box::new(probe) })
    }

    fn rewards_locality(&self) -> bool {
        true
    }
}
