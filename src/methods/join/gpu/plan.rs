//! The join's tasks on one or more GPUs.
//!
//! Every GPU holds the current tile, and they draw its bands from one queue, a batch at a time. Meanwhile the host
//! builds the next tile's lists, and copies them to the other half of each GPU's memory. It keeps none itself: a list
//! that both tiles need is copied within the GPUs.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::batch::{Batch, RouteBand};
use super::driver::Gpu;
use super::fit::{Fit, Scratch, band_groups};
use super::kernel_set::KernelSet;
use super::launcher::{KernelTimes, Launcher};
use super::loaded::Loaded;
use super::part::Part;
use super::supply::{Delivery, Supplied, deliveries, supply};
use super::threads::{alongside, on_every_gpu};
use super::watch::{Answer, Watch};
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::schedule::building_costs::BuildingCosts;
use crate::methods::join::schedule::bundle::{Bundle, BundleBand};
use crate::methods::join::schedule::plan::ListId;
use crate::methods::join::schedule::tile::Tile;
use crate::methods::join::tasks::open::OpenTasks;
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::clock::without_pause;
use crate::run::plan::Plan;
use crate::run::pool::{Pool, catch_panic};
use crate::run::results::TaskResults;
use crate::run::sampler::{Needs, Probe, Sampler, Sides};
use crate::run::tally::Tally;
use crate::run::task::Task;

/// A batch ends at this cost: 10 s of a core, and so a small part of a second on a GPU. A stop waits for it.
const BATCH_COST: f64 = 1e10;

pub struct GpuJoin {
    pub(super) fit: Fit,
    pub(super) gpus: Vec<Gpu>,
    pub(super) kernels: KernelSet,
    /// Whether each kernel is waited for, and timed.
    pub(super) times_kernels: bool,
    /// If so, the time of all that have run.
    kernel_time: Mutex<Duration>,
}

/// Some time, and the cost of the lists that it went to.
#[derive(Default)]
struct Pace {
    took: Duration,
    cost: f64,
}

impl Pace {
    fn add(&mut self, took: Duration, cost: f64) {
        self.took += took;
        self.cost += cost;
    }

    fn seconds_for(&self, cost: f64) -> f64 {
        self.took.as_secs_f64() * cost / self.cost
    }
}

/// Where the time went.
#[derive(Default)]
pub(super) struct Spent {
    /// Building by one thread, of the lists that it had no help with.
    building: Pace,
    /// Copying to all the GPUs at once.
    copying: Pace,
    /// Counting by the GPUs, added up.
    counting: Duration,
    pub kernels: KernelTimes,
}

/// The bands of a tile that no GPU has taken yet.
struct BandQueue<'a> {
    left: Mutex<std::slice::Iter<'a, BundleBand<'a>>>,
    /// The cost at which a batch ends.
    batch_cost: f64,
}

/// Where the counts of bands go, and what watches the cards meanwhile.
struct Sink<'a> {
    /// Takes each band with its weighted count.
    add: &'a (dyn Fn(&BundleBand, u128) + Sync),
    watch: Option<&'a Watch<'a>>,
}

impl GpuJoin {
    pub(super) fn on(
        gpus: Vec<Gpu>,
        kernels: &KernelSet,
        levels: Vec<Level>,
        tuning: Tuning,
        budget: Budget,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let cards: Vec<_> = gpus.iter().map(|gpu| gpu.limits).collect();
        let fit = Fit::new(&cards, kernels, levels, tuning, budget, pool)?;
        Ok(Self { fit, gpus, kernels: kernels.clone(), times_kernels: false, kernel_time: Mutex::default() })
    }

    /// A tile's bands, in order.
    fn bands<'a>(&self, tile: &'a Tile) -> impl Iterator<Item = BundleBand<'a>> {
        let plan = &self.fit.plan;
        tile.bundles().flat_map(move |bundle| {
            let (level, strategy) = plan.level(bundle.task);
            plan.bands(bundle, band_groups(level, strategy))
        })
    }

    fn scratch(&self, band: &BundleBand) -> Scratch {
        self.fit.scratch[band.bundle.level]
    }

    /// Puts a tile on the GPUs, in the place of one that is done with. They may be counting the `current` one.
    fn load<'a>(
        &'a self,
        tile: &Tile,
        supplied: &mut Supplied,
        current: Option<&Loaded>,
        done_with: Option<Loaded<'a>>,
        pool: &Pool,
        spent: &Mutex<Spent>,
    ) -> Result<Loaded<'a>, Error> {
        let plan = &self.fit.plan;
        let mut for_a_batch = 0;
        let mut for_all_bands = 0;
        for scratch in self.bands(tile).map(|band| self.scratch(&band)) {
            for_a_batch = scratch.batch_bytes.max(for_a_batch);
            for_all_bands += scratch.band_bytes;
        }
        let scratch_bytes = for_a_batch.min(for_all_bands);
        let mut loaded = Loaded::new(&self.gpus, done_with, plan, tile.footprint.kept, scratch_bytes, pool.halt())?;
        if let Some(current) = current {
            loaded.take_over(current, &tile.lists, pool.halt())?;
        }

        let mut missing = tile.fresh.len();
        while missing > 0 {
            let lists = supplied.next_lists(missing)?;
            missing -= lists.len();
            let cost = lists.iter().map(|&(id, _)| plan.building_cost(id)).sum();
            let began = Instant::now();
            loaded.add(&lists, pool.halt())?;
            drop(lists);
            spent.lock().expect("no worker panics").copying.add(began.elapsed(), cost);
        }
        Ok(loaded)
    }

    /// Draws a batch, and says which bands it has. There is none when all are taken.
    fn draw<'a>(&self, queue: &BandQueue<'a>, loaded: &'a Loaded) -> Option<(Batch<'a>, Vec<&'a BundleBand<'a>>)> {
        let mut batch = Batch::new(&loaded.directory);
        let mut drawn = Vec::new();
        let mut cost = 0.0;
        loop {
            let mut left = queue.left.lock().expect("no worker panics");
            let fits = |band: &&BundleBand| {
                drawn.is_empty() || cost < queue.batch_cost && batch.has_room(self.scratch(band).band_bytes)
            };
            let Some(band) = left.as_slice().first().filter(fits) else { break };
            left.next();
            drop(left);

            self.add_to(&mut batch, band.bundle, band.band.groups.clone());
            drawn.push(band);
            cost += band.cost;
        }
        (!drawn.is_empty()).then_some((batch, drawn))
    }

    fn add_to(&self, batch: &mut Batch, bundle: &Bundle, groups: Range<usize>) {
        let plan = &self.fit.plan;
        let (level, strategy) = plan.level(bundle.task);
        batch.add(&RouteBand { position: bundle.level, level, strategy, route: &plan.route(bundle), groups });
    }

    /// Has a GPU count a random group of one of these bands again, for the watch.
    fn answer(
        &self,
        gpu: usize,
        bands: &[&BundleBand],
        loaded: &Loaded,
        launcher: &mut Launcher,
    ) -> Result<Answer, Error> {
        let began = Instant::now();
        let mut rng = fastrand::Rng::new();
        let BundleBand { bundle, band, .. } = bands[rng.usize(..bands.len())];
        let group = rng.usize(band.groups.clone());
        let mut batch = Batch::new(&loaded.directory);
        self.add_to(&mut batch, bundle, group..group + 1);
        let count = launcher.count(batch, || ())?[0];
        Ok(Answer { gpu, part: Part::new(&self.fit.plan, bundle, group), count, took: began.elapsed() })
    }

    /// One GPU's part of a tile. It makes each batch ready while the one before is counted.
    fn count_bands<'a>(
        &self,
        gpu: usize,
        queue: &BandQueue<'a>,
        loaded: &'a Loaded,
        pool: &Pool,
        sink: &Sink,
        spent: &Mutex<Spent>,
    ) -> Result<(), Error> {
        let mut launcher = Launcher::new(&self.gpus[gpu], &loaded.arenas[gpu], &self.kernels, pool.halt());
        launcher.times = self.times_kernels.then(KernelTimes::default);
        let mut next = self.draw(queue, loaded);
        let began = Instant::now();
        while let Some((batch, drawn)) = next.take() {
            pool.halt().check()?;
            let counts = launcher.count(batch, || next = self.draw(queue, loaded))?;
            drawn.iter().zip(counts).for_each(|(band, count)| (sink.add)(band, count));
            if let Some(watch) = sink.watch.filter(|watch| watch.takes_turn(gpu)) {
                watch.submit(self.answer(gpu, &drawn, loaded, &mut launcher)?);
            }
        }
        let mut spent = spent.lock().expect("no worker panics");
        spent.counting += began.elapsed();
        spent.kernels.iter_mut().zip(launcher.times.unwrap_or_default()).for_each(|(sum, own)| *sum += own);
        Ok(())
    }

    /// Counts each tile while it loads the next.
    fn count_tiles(&self, mut supplied: Supplied, pool: &Pool, sink: &Sink, spent: &Mutex<Spent>) -> Result<(), Error> {
        let gpus = self.gpus.len();
        let mut load_next = |current: Option<&Loaded>, done_with| -> Result<_, Error> {
            let Some(tile) = supplied.next_tile() else { return Ok(None) };
            let loaded = self.load(&tile, &mut supplied, current, done_with, pool, spent)?;
            Ok(Some((tile, loaded)))
        };
        let mut next = load_next(None, None)?;
        let mut done_with = None;
        while let Some((tile, loaded)) = next.take() {
            let bands: Vec<BundleBand> = self.bands(&tile).collect();
            // GPUs differ in speed, so each of several gets a few batches, however small the tile.
            let batches = if gpus > 1 { 4 * gpus } else { 1 };
            let queue =
                BandQueue { left: Mutex::new(bands.iter()), batch_cost: BATCH_COST.min(tile.joining / batches as f64) };
            let count = |gpu| self.count_bands(gpu, &queue, &loaded, pool, sink, spent);
            if self.fit.holds_two_tiles {
                on_every_gpu(gpus, pool.halt(), count, || {
                    load_next(Some(&loaded), done_with.take()).map(|own| next = own)
                })?;
                done_with = Some(loaded);
            } else {
                on_every_gpu(gpus, pool.halt(), count, || Ok(()))?;
                next = load_next(None, Some(loaded))?;
            }
        }
        Ok(())
    }

    fn count_tasks(&self, tasks: &[usize], pool: &Pool, sink: Sink) -> Result<Spent, Error> {
        let spent = Mutex::new(Spent::default());
        let built = |id: ListId, took| {
            if !id.spec.is_wide() {
                spent.lock().expect("no worker panics").building.add(took, self.fit.plan.building_cost(id));
            }
        };
        supply(&self.fit, tasks, pool, built, |supplied| self.count_tiles(supplied, pool, &sink, &spent))?;
        let spent = spent.into_inner().expect("no worker panics");
        *self.kernel_time.lock().expect("no worker panics") += spent.kernels.iter().sum();
        Ok(spent)
    }

    /// The total of one pass, with no watch. It is for a board whose total is known, and will be compared.
    pub(super) fn count_known_board(&self, pool: &Pool) -> Result<u128, Error> {
        let results = TaskResults::new(pool, f64::INFINITY, None);
        let open = OpenTasks::new(self.tasks(), &results);
        let add = |band: &BundleBand, count| {
            open.add(band.bundle.task, band.fraction, count);
        };
        self.count_tasks(&self.fit.plan.layout.all_tasks(), pool, Sink { add: &add, watch: None })?;
        results.close(Tally::default()).total(&[])
    }

    /// The same total, and the time of its kernels.
    pub fn count_timing_kernels(mut self, pool: &Pool) -> Result<(u128, Duration), Error> {
        self.times_kernels = true;
        let total = self.count_known_board(pool)?;
        Ok((total, self.kernel_time.into_inner().expect("no worker panics")))
    }

    /// The sum of one task's bands, and where the time went.
    pub(super) fn sum_bands(&self, task: usize, pool: &Pool) -> Result<(u128, Spent), Error> {
        let sum = Mutex::new(0);
        let add = |_: &BundleBand, count| *sum.lock().expect("no worker panics") += count;
        let spent = self.count_tasks(&[task], pool, Sink { add: &add, watch: None })?;
        Ok((sum.into_inner().expect("no worker panics"), spent))
    }

    /// Counts the whole task: less would not fill a GPU.
    fn probe(&self, task: usize, costs: &BuildingCosts, pool: &Pool) -> Result<Probe, Error> {
        let plan = &self.fit.plan;
        let (sum, spent) = without_pause(|| self.sum_bands(task, pool))?;
        let count = sum as f64 / plan.layout.level(task).window_count() as f64;

        let building = costs.of_task(plan, task);
        let sides = Sides {
            gpus: spent.counting.as_secs_f64() / self.gpus.len() as f64,
            host: f64::max(
                spent.building.seconds_for(building) / pool.threads() as f64,
                spent.copying.seconds_for(building),
            ),
        };
        // The host loads lists while the GPUs count, if they have the room, so the slower of the two sets the pace.
        let seconds = if self.fit.holds_two_tiles { sides.gpus.max(sides.host) } else { sides.gpus + sides.host };
        Ok(Probe { count, seconds: seconds * self.gpus.len() as f64, sides: Some(sides), cluster: None })
    }
}

impl Plan for GpuJoin {
    fn tasks(&self) -> &[Task] {
        &self.fit.plan.layout.tasks
    }

    fn count(&self, chosen: &[usize], pool: &Pool, results: &TaskResults) -> Result<(), Error> {
        let open = OpenTasks::new(self.tasks(), results);
        let ordinals: Vec<usize> = self.gpus.iter().map(|gpu| gpu.limits.ordinal).collect();
        let (watch, answers) = Watch::new(&self.fit.plan, &ordinals, pool.threads());
        let add = |band: &BundleBand, count| {
            open.add(band.bundle.task, band.fraction, count).inspect(|&record| watch.note_finished(record));
            results.advance(band.cost);
        };
        let sink = Sink { add: &add, watch: Some(&watch) };
        let count = || {
            let counted = catch_panic(|| self.count_tasks(chosen, pool, sink));
            watch.end();
            counted.map(drop)
        };
        let counted = alongside([|| watch.check_all(answers)], pool.halt(), count).map(drop);
        watch.conclude(results).and(counted)
    }

    fn sampler<'a>(&'a self, pool: &'a Pool) -> Result<Sampler<'a>, Error> {
        let Fit { plan, room, task_bytes, card_bytes_on_host, .. } = &self.fit;
        let mut costs = BuildingCosts::default();
        let mut peak = 0;
        for delivery in deliveries(&self.fit, &plan.layout.all_tasks(), pool) {
            let Delivery { tile, rounds } = delivery?;
            costs.add(plan, &tile);
            for round in rounds {
                peak = peak.max(round.footprint.peak(*room, pool.threads()) + round.beside.unwrap_or(0)).min(*room);
            }
        }
        let needs = Needs {
            workers: self.gpus.len(),
            probes: 1,
            bytes: Budget::needed(task_bytes + card_bytes_on_host + peak, pool.threads()),
        };
        Ok(Sampler { needs, probe: Box::new(move |task, _| self.probe(task, &costs, pool)) })
    }

    fn rewards_locality(&self) -> bool {
        true
    }
}
