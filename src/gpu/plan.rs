//! The join's tasks on one or more GPUs.
//!
//! Every GPU holds the current tile, and they draw its batches from one queue. Once a tile is on
//! the devices its lists are no longer needed on the host, whose cores build the next meanwhile.

use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::Instant;

use super::station::{Batch, LEVEL_OVERHEAD, LIST_OVERHEAD, SHAPE, Station, unit_bytes};
use crate::Error;
use crate::join::layout::{Layout, levels};
use crate::join::level::Unit;
use crate::join::lines::Parity;
use crate::join::open::OpenTasks;
use crate::join::patch::Patch;
use crate::join::shelf::Shelf;
use crate::join::tile::{Tile, TileLimits, Tiler};
use crate::run::memory::Budget;
use crate::run::{Crew, Ledger, Needs, Pass, Plan, Probe, Task, catch_panic};

/// A GPU is hundreds of times faster than a core, so its tiles must be larger to hide their lists.
const ENOUGH_UNITS: usize = 256 * 256;

/// A batch ends at so many units, or at this cost: 20 s of a core, and so a small part of a second
/// on a GPU. A stop waits for the batch.
const BATCH_UNITS: usize = 1024;
const BATCH_COST: f64 = 2e10;

/// The most scratch space for a batch's light tables, unless one alone needs more.
const BATCH_BYTES: u64 = 1 << 30;

pub struct GpuJoin {
    pub(super) layout: Layout,
    pub(super) stations: Vec<Mutex<Station>>,
    pub(super) limits: TileLimits,
    /// The host's bytes for lists and for building them.
    pub(super) room: u64,
    /// The device's bytes for one batch.
    scratch: u64,
    bytes_per_cost: OnceLock<Vec<f64>>,
}

impl GpuJoin {
    pub(super) fn on(
        mut stations: Vec<Mutex<Station>>,
        size: usize,
        passes: &[Pass],
        budget: Budget,
        crew: &Crew,
    ) -> Result<Self, Error> {
        let levels = levels(size, passes);
        let units = crew.map(levels.len(), crew.threads(), |i| Ok(levels[i].unit_footprint(SHAPE)))?;
        let room =
            budget.room(size, units.iter().map(|unit| unit.kept + unit.building).max().unwrap_or(0), crew.threads())?;

        let lone_table = levels.iter().map(|level| unit_bytes(level.most_cells())).max().unwrap_or(0);
        let lone_lists = units.iter().map(|unit| unit.kept).max().unwrap_or(0);
        // No tile has more lists than the levels have.
        let lists: usize =
            levels.iter().map(|level| 2 * (level.family(Parity::Even).len() + level.family(Parity::Odd).len())).sum();
        let overhead = LIST_OVERHEAD * lists as u64 + LEVEL_OVERHEAD * levels.len() as u64;
        let mut device_room = u64::MAX;
        for station in &mut stations {
            let station = station.get_mut().expect("no worker panics");
            for level in &levels {
                station.width(level.queens(level.heavy).div_ceil(2), level.family(Parity::Even).width)?;
            }
            // The driver needs some for itself.
            let (usable, needed) = (station.gpu.free_bytes / 10 * 9, lone_lists + lone_table + overhead);
            if usable < needed {
                let [usable, needed] = [usable >> 20, needed.div_ceil(1 << 20)];
                return Err(Error::Gpu(format!(
                    "GPU {} has {usable} MiB of memory to spare, but N = {size} needs {needed} MiB",
                    station.gpu.ordinal
                )));
            }
            device_room = device_room.min(usable - overhead);
        }
        let scratch = ((device_room - lone_lists) / 4).min(BATCH_BYTES).max(lone_table);
        let bytes =
            units.iter().map(|unit| unit.for_lists(room, unit.building, crew.threads()).min(device_room - scratch));
        let limits =
            TileLimits { shape: SHAPE, bytes: bytes.collect(), enough_units: ENOUGH_UNITS * stations.len().pow(2) };
        Ok(Self {
            layout: Layout::new(levels, crew)?,
            stations,
            limits,
            room,
            scratch,
            bytes_per_cost: OnceLock::new(),
        })
    }

    pub(super) fn batches(&self, tile: &Tile) -> Vec<Batch> {
        let (layout, mut batches, mut cost) = (&self.layout, Vec::<Batch>::new(), 0.0);
        for &patch in &tile.patches {
            let level = layout.level_of(patch.task);
            for unit in layout.units(patch) {
                let bytes = unit_bytes(layout.levels[level].cells(unit));
                let has_room = |batch: &Batch| {
                    batch.level == level
                        && batch.units.len() < BATCH_UNITS
                        && cost < BATCH_COST
                        && batch.bytes + bytes <= self.scratch
                };
                if !batches.last().is_some_and(has_room) {
                    batches.push(Batch { level, units: Vec::new(), bytes: 0 });
                    cost = 0.0;
                }
                let batch = batches.last_mut().expect("one was just made");
                batch.units.push((patch.task, unit));
                batch.bytes += bytes;
                cost += layout.cost(patch.task, unit);
            }
        }
        batches
    }

    /// Runs `work` for every station, each on a thread of its own, and `meanwhile` on this one.
    pub(super) fn on_every_station(
        &self,
        crew: &Crew,
        work: impl Fn(&mut Station) -> Result<(), Error> + Sync,
        meanwhile: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let work = |station: &Mutex<Station>| {
            catch_panic(|| work(&mut station.lock().expect("no worker panics"))).inspect_err(|_| crew.halt().fail())
        };
        thread::scope(|scope| {
            let spawn = |station| thread::Builder::new().spawn_scoped(scope, move || work(station));
            let threads = self.stations.iter().map(spawn).collect::<Result<Vec<_>, _>>();
            let threads =
                threads.map_err(|cause| Error::Threads(cause.to_string())).inspect_err(|_| crew.halt().fail())?;
            let own = meanwhile();
            let results = threads.into_iter().map(|thread| thread.join().expect("no worker panics")).chain([own]);
            // The cause comes before the stops that follow from it.
            results.filter_map(Result::err).min_by_key(|error| matches!(error, Error::Cancelled)).map_or(Ok(()), Err)
        })
    }

    /// Counts the patches' units, and hands each to `sink` with its task.
    fn count_units(
        &self,
        patches: impl DoubleEndedIterator<Item = Patch>,
        crew: &Crew,
        sink: impl Fn(usize, Unit, u128) + Sync,
    ) -> Result<Spent, Error> {
        let (layout, halt) = (&self.layout, crew.halt());
        let (mut tiles, mut shelf, mut spent) =
            (Tiler::new(layout, &self.limits, patches), Shelf::default(), Spent::default());
        let mut stock_next = |shelf: &mut Shelf| {
            let Some(tile) = tiles.next() else { return Ok(None) };
            shelf.stock(&tile, layout, SHAPE, self.room - tile.bytes, crew).map(|()| Some((self.batches(&tile), tile)))
        };
        let began = Instant::now();
        let mut next = stock_next(&mut shelf)?;
        spent.building = began.elapsed().as_secs_f64() / next.as_ref().map_or(1, |(_, tile)| tile.bytes) as f64;
        while let Some((batches, tile)) = next.take() {
            let scratch = batches.iter().map(|batch| batch.bytes).max().unwrap_or(0);
            self.on_every_station(crew, |station| station.load(&tile, layout, &shelf, scratch, halt), || Ok(()))?;
            let (began, queue) = (Instant::now(), Mutex::new(batches.iter()));
            let draw = || queue.lock().expect("no worker panics").next();
            let count = |station: &mut Station| {
                while let Some(batch) = draw() {
                    halt.check()?;
                    let counts = station.count(batch, &layout.levels[batch.level])?;
                    batch.units.iter().zip(counts).for_each(|(&(task, unit), count)| sink(task, unit, count));
                }
                Ok(())
            };
            self.on_every_station(crew, count, || stock_next(&mut shelf).map(|tile| next = tile))?;
            spent.counting += began.elapsed().as_secs_f64() * batches.len().min(self.stations.len()) as f64;
        }
        Ok(spent)
    }
}

/// Where the time went.
#[derive(Default)]
struct Spent {
    /// The host's seconds for each byte of the first tile's lists.
    building: f64,
    /// The GPUs' seconds, added up.
    counting: f64,
}

impl Plan for GpuJoin {
    fn tasks(&self) -> &[Task] {
        &self.layout.tasks
    }

    fn count(&self, chosen: &[usize], crew: &Crew, ledger: &Ledger) -> Result<(), Error> {
        let open = OpenTasks::new(&self.layout, ledger);
        let patches = chosen.iter().map(|&task| self.layout.whole(task));
        self.count_units(patches, crew, |task, unit, count| open.add(task, unit, count)).map(drop)
    }

    /// Counts the whole task: one unit would not fill a GPU.
    fn probe(&self, task: usize, _: &mut fastrand::Rng, crew: &Crew) -> Result<Probe, Error> {
        let (layout, total) = (&self.layout, Mutex::new(0));
        let add = |_, unit, count| {
            *total.lock().expect("no worker panics") += count * u128::from(layout.level(task).weight(unit))
        };
        let spent = self.count_units(std::iter::once(layout.whole(task)), crew, add)?;
        // The host builds lists while the GPUs count, so the slower of the two sets the pace.
        let bytes_per_cost = self.bytes_per_cost.get_or_init(|| Tiler::whole(layout, &self.limits).bytes_per_cost());
        let building = spent.building * bytes_per_cost[layout.level_of(task)] * layout.tasks[task].cost;
        let count = total.into_inner().expect("no worker panics") as f64;
        Ok(Probe { count, seconds: spent.counting.max(building * self.stations.len() as f64) })
    }

    fn needs(&self, crew: &Crew) -> Needs {
        let tiles = Tiler::whole(&self.layout, &self.limits);
        let peak =
            tiles.map(|tile| tile.bytes + tile.building_at_once(self.room - tile.bytes, crew)).max().unwrap_or(0);
        Needs { workers: self.stations.len(), probes: 1, bytes: Budget::needed(peak, crew.threads()) }
    }

    fn rewards_locality(&self) -> bool {
        true
    }
}
