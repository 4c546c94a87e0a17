//! The join's tasks on one or more GPUs.
//!
//! Every GPU holds the current tile, and they draw its bands from one queue, a batch at a time. Meanwhile the host
//! builds the next tile's lists, and copies them to the other half of each GPU's memory. It keeps none itself: a list
//! that both tiles need is copied within the GPUs.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::batch::{Batch, Piece};
use super::driver::Gpu;
use super::fit::{Fit, Scratch, band_groups};
use super::kernel_set::KernelSet;
use super::launcher::{KernelTimes, Launcher};
use super::loaded::Loaded;
use super::supply::{Delivery, Supplied, deliveries, supply};
use super::threads::on_every_gpu;
use crate::Error;
use crate::join::Tuning;
use crate::join::bundle::{Key, Slice};
use crate::join::level::Level;
use crate::join::open::OpenTasks;
use crate::join::tile::{BuildingCosts, Tile};
use crate::run::memory::Budget;
use crate::run::{Crew, Ledger, Needs, Plan, Probe, Sides, Task};

/// A batch ends at this cost: 10 s of a core, and so a small part of a second on a GPU. A stop waits for it.
const BATCH_COST: f64 = 1e10;

pub struct GpuJoin {
    pub(super) fit: Fit,
    pub(super) gpus: Vec<Gpu>,
    pub(super) kernels: KernelSet,
    /// Whether each kernel is waited for, and timed.
    pub(super) times_kernels: bool,
    /// Worked out with the [needs](Plan::needs), for the probes.
    building_costs: OnceLock<BuildingCosts>,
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
    /// By one thread, on the lists that it had no help with.
    building: Pace,
    /// To all the GPUs at once.
    copying: Pace,
    /// By the GPUs, added up.
    counting: Duration,
    pub kernels: KernelTimes,
}

/// The bands of a tile that no GPU has taken yet.
struct Bands<'a> {
    left: Mutex<std::slice::Iter<'a, Slice<'a>>>,
    /// The cost at which a batch ends.
    batch_cost: f64,
}

impl GpuJoin {
    pub(super) fn on(
        gpus: Vec<Gpu>,
        kernels: &KernelSet,
        levels: Vec<Level>,
        tuning: Tuning,
        budget: Budget,
        crew: &Crew,
    ) -> Result<Self, Error> {
        let cards: Vec<_> = gpus.iter().map(|gpu| gpu.limits).collect();
        let fit = Fit::new(&cards, kernels, levels, tuning, budget, crew)?;
        Ok(Self { fit, gpus, kernels: kernels.clone(), times_kernels: false, building_costs: OnceLock::new() })
    }

    /// A tile's bands, in order.
    fn slices<'a>(&self, tile: &'a Tile) -> impl Iterator<Item = Slice<'a>> {
        let routes = &self.fit.routes;
        tile.bundles.iter().flat_map(move |bundle| {
            let (level, tactics) = routes.level(bundle.task);
            routes.slices(bundle, band_groups(level, tactics))
        })
    }

    fn scratch(&self, slice: &Slice) -> Scratch {
        self.fit.scratch[self.fit.routes.layout.level_of(slice.bundle.task)]
    }

    /// Puts a tile on the GPUs, in the place of one that is done with. They may be counting the `current` one.
    fn load<'a>(
        &'a self,
        tile: &Tile,
        supplied: &mut Supplied,
        current: Option<&Loaded>,
        done_with: Option<Loaded<'a>>,
        crew: &Crew,
        spent: &Mutex<Spent>,
    ) -> Result<Loaded<'a>, Error> {
        let routes = &self.fit.routes;
        let for_a_batch = self.slices(tile).map(|slice| self.scratch(&slice).batch_bytes).max().unwrap_or(0);
        let for_all_bands = self.slices(tile).map(|slice| self.scratch(&slice).band_bytes).sum();
        let scratch_bytes = for_a_batch.min(for_all_bands);
        let mut loaded = Loaded::new(&self.gpus, done_with, routes, tile.footprint.kept, scratch_bytes, crew.halt())?;
        if let Some(current) = current {
            loaded.take_over(current, &tile.lists, crew.halt())?;
        }

        let mut missing = tile.fresh.len();
        while missing > 0 {
            let lists = supplied.next_lists(missing)?;
            missing -= lists.len();
            let cost = lists.iter().map(|&(key, _)| routes.building_cost(key)).sum();
            let began = Instant::now();
            loaded.add(&lists, crew.halt())?;
            drop(lists);
            spent.lock().expect("no worker panics").copying.add(began.elapsed(), cost);
        }
        Ok(loaded)
    }

    /// Draws a batch, and says which bands it has. There is none when all are taken.
    fn draw<'a>(&self, bands: &Bands<'a>, loaded: &'a Loaded) -> Option<(Batch<'a>, Vec<&'a Slice<'a>>)> {
        let routes = &self.fit.routes;
        let mut batch = Batch::new(&loaded.directory);
        let mut drawn = Vec::new();
        let mut cost = 0.0;
        loop {
            let mut left = bands.left.lock().expect("no worker panics");
            let fits = |slice: &&Slice| {
                drawn.is_empty() || cost < bands.batch_cost && batch.has_room(self.scratch(slice).band_bytes)
            };
            let Some(slice) = left.as_slice().first().filter(fits) else { break };
            left.next();
            drop(left);

            let (level, tactics) = routes.level(slice.bundle.task);
            let position = routes.layout.level_of(slice.bundle.task);
            let route = &routes.route(slice.bundle);
            batch.add(&Piece { position, level, tactics, route, groups: slice.band.groups.clone() });
            drawn.push(slice);
            cost += slice.cost;
        }
        (!drawn.is_empty()).then_some((batch, drawn))
    }

    /// One GPU's part of a tile. It makes each batch ready while the one before is counted.
    fn count_bands<'a>(
        &self,
        gpu: usize,
        bands: &Bands<'a>,
        loaded: &'a Loaded,
        crew: &Crew,
        sink: &impl Fn(&Slice, u128),
        spent: &Mutex<Spent>,
    ) -> Result<(), Error> {
        let mut launcher = Launcher::new(&self.gpus[gpu], &loaded.arenas[gpu], &self.kernels, crew.halt());
        launcher.times = self.times_kernels.then(KernelTimes::default);
        let mut next = self.draw(bands, loaded);
        let began = Instant::now();
        while let Some((batch, drawn)) = next.take() {
            crew.halt().check()?;
            let counts = launcher.count(batch, || next = self.draw(bands, loaded))?;
            drawn.into_iter().zip(counts).for_each(|(slice, count)| sink(slice, count));
        }
        let mut spent = spent.lock().expect("no worker panics");
        spent.counting += began.elapsed();
        spent.kernels.iter_mut().zip(launcher.times.unwrap_or_default()).for_each(|(sum, own)| *sum += own);
        Ok(())
    }

    /// Counts each tile while it loads the next.
    fn count_tiles(
        &self,
        mut supplied: Supplied,
        crew: &Crew,
        sink: &(impl Fn(&Slice, u128) + Sync),
        spent: &Mutex<Spent>,
    ) -> Result<(), Error> {
        let gpus = self.gpus.len();
        let mut load_next = |current: Option<&Loaded>, done_with| -> Result<_, Error> {
            let Some(tile) = supplied.next_tile() else { return Ok(None) };
            let loaded = self.load(&tile, &mut supplied, current, done_with, crew, spent)?;
            Ok(Some((tile, loaded)))
        };
        let mut next = load_next(None, None)?;
        let mut done_with = None;
        while let Some((tile, loaded)) = next.take() {
            let slices: Vec<Slice> = self.slices(&tile).collect();
            // GPUs differ in speed, so each of several gets a few batches, however small the tile.
            let batches = if gpus > 1 { 4 * gpus } else { 1 };
            let bands =
                Bands { left: Mutex::new(slices.iter()), batch_cost: BATCH_COST.min(tile.joining / batches as f64) };
            let count = |gpu| self.count_bands(gpu, &bands, &loaded, crew, sink, spent);
            if self.fit.holds_two_tiles {
                on_every_gpu(gpus, crew.halt(), count, || {
                    load_next(Some(&loaded), done_with.take()).map(|own| next = own)
                })?;
                done_with = Some(loaded);
            } else {
                on_every_gpu(gpus, crew.halt(), count, || Ok(()))?;
                next = load_next(None, Some(loaded))?;
            }
        }
        Ok(())
    }

    /// Counts the tasks, and hands each band to `sink` with its weighted count.
    pub(super) fn count_tasks(
        &self,
        tasks: &[usize],
        crew: &Crew,
        sink: impl Fn(&Slice, u128) + Sync,
    ) -> Result<Spent, Error> {
        let spent = Mutex::new(Spent::default());
        let built = |key: Key, took| {
            if !key.1.is_shared() {
                spent.lock().expect("no worker panics").building.add(took, self.fit.routes.building_cost(key));
            }
        };
        supply(&self.fit, tasks, crew, built, |supplied| self.count_tiles(supplied, crew, &sink, &spent))?;
        Ok(spent.into_inner().expect("no worker panics"))
    }
}

impl Plan for GpuJoin {
    fn tasks(&self) -> &[Task] {
        &self.fit.routes.layout.tasks
    }

    fn count(&self, chosen: &[usize], crew: &Crew, ledger: &Ledger) -> Result<(), Error> {
        let open = OpenTasks::new(&self.fit.routes.layout, ledger);
        let add = |slice: &Slice, count| {
            open.add(slice.bundle.task, slice.fraction, count);
            ledger.advance(slice.cost);
        };
        self.count_tasks(chosen, crew, add).map(drop)
    }

    /// Counts the whole task: less would not fill a GPU.
    fn probe(&self, task: usize, _: &mut fastrand::Rng, crew: &Crew) -> Result<Probe, Error> {
        let routes = &self.fit.routes;
        let total = Mutex::new(0);
        let spent = self.count_tasks(&[task], crew, |_, count| *total.lock().expect("no worker panics") += count)?;
        let windows = routes.layout.level(task).window_count();
        let count = total.into_inner().expect("no worker panics") as f64 / windows as f64;

        let building = self.building_costs.get().expect("the needs come first").of_task(routes, task);
        let sides = Sides {
            gpus: spent.counting.as_secs_f64() / self.gpus.len() as f64,
            host: f64::max(
                spent.building.seconds_for(building) / crew.threads() as f64,
                spent.copying.seconds_for(building),
            ),
        };
        // The host loads lists while the GPUs count, if they have the room, so the slower of the two sets the pace.
        let seconds = if self.fit.holds_two_tiles { sides.gpus.max(sides.host) } else { sides.gpus + sides.host };
        Ok(Probe { count, seconds: seconds * self.gpus.len() as f64, sides: Some(sides) })
    }

    fn needs(&self, crew: &Crew) -> Result<Needs, Error> {
        let Fit { routes, room, kept_for_tasks, .. } = &self.fit;
        let mut costs = BuildingCosts::default();
        let mut peak = 0;
        for delivery in deliveries(&self.fit, &routes.all_tasks(), crew) {
            let Delivery { tile, rounds } = delivery?;
            costs.add(routes, &tile);
            for round in rounds {
                peak = peak.max(round.footprint.peak(*room, crew) + round.beside.unwrap_or(0)).min(*room);
            }
        }
        self.building_costs.get_or_init(|| costs);
        Ok(Needs { workers: self.gpus.len(), probes: 1, bytes: Budget::needed(kept_for_tasks + peak, crew.threads()) })
    }

    fn rewards_locality(&self) -> bool {
        true
    }
}
