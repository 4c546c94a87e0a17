//! The colour join on the CPU: for each tile, build its lists in parallel, then count its units.

use std::sync::OnceLock;
use std::time::Instant;

use super::layout::{Layout, levels};
use super::list::Shape;
use super::open::OpenTasks;
use super::patch::TASK_UNITS;
use super::shelf::Shelf;
use super::tile::{Tile, TileLimits, Tiler};
use super::unit::Workbench;
use crate::Error;
use crate::run::memory::Budget;
use crate::run::{Crew, Ledger, Needs, Pass, Plan, Probe, Task};
use crate::simd::Isa;

/// A tile of 128 x 128 units spends under 2% of its time on lists.
const ENOUGH_UNITS: usize = 128 * 128;

/// Each tile ends with some workers idle. With this many units each, that costs under 1%.
const UNITS_PER_WORKER: usize = 256;

pub struct CpuJoin {
    layout: Layout,
    isa: Isa,
    limits: TileLimits,
    /// The bytes that lists and workers may take together.
    room: u64,
    /// By level, the most that a worker takes.
    benches: Vec<u64>,
    /// The most that one unit takes, lists included.
    lone_unit: u64,
    bytes_per_cost: OnceLock<Vec<f64>>,
}

impl CpuJoin {
    pub fn new(size: usize, passes: &[Pass], isa: Isa, budget: Budget, crew: &Crew) -> Result<Self, Error> {
        let levels = levels(size, passes);
        let needs = crew.map(levels.len(), crew.threads(), |i| {
            Ok((levels[i].unit_footprint(Shape::CPU), Workbench::bytes(&levels[i])))
        })?;
        let lone_unit = needs.iter().map(|&(unit, bench)| unit.kept + unit.building.max(bench)).max().unwrap_or(0);
        let room = budget.room(size, lone_unit, crew.threads())?;
        let benches = needs.iter().map(|&(_, bench)| bench).collect();
        let limits = TileLimits {
            shape: Shape::CPU,
            bytes: needs
                .iter()
                .map(|&(unit, bench)| unit.for_lists(room, unit.building.max(bench), crew.threads()))
                .collect(),
            enough_units: ENOUGH_UNITS.max(UNITS_PER_WORKER * crew.threads()),
        };
        Ok(Self {
            layout: Layout::new(levels, crew)?,
            isa,
            limits,
            room,
            benches,
            lone_unit,
            bytes_per_cost: OnceLock::new(),
        })
    }

    /// How many workers may count the tile at once, and the bytes that each takes.
    fn workers(&self, tile: &Tile, crew: &Crew) -> (usize, u64) {
        let each = tile.patches.iter().map(|patch| self.benches[self.layout.level_of(patch.task)]).max().unwrap_or(1);
        ((((self.room - tile.bytes) / each) as usize).min(crew.threads()), each)
    }
}

impl Plan for CpuJoin {
    fn tasks(&self) -> &[Task] {
        &self.layout.tasks
    }

    fn count(&self, chosen: &[usize], crew: &Crew, ledger: &Ledger) -> Result<(), Error> {
        let layout = &self.layout;
        let (open, mut shelf) = (OpenTasks::new(layout, ledger), Shelf::default());
        for tile in Tiler::new(layout, &self.limits, chosen.iter().map(|&task| layout.whole(task))) {
            shelf.stock(&tile, layout, Shape::CPU, self.room - tile.bytes, crew)?;
            let pieces = tile.patches.len() * TASK_UNITS;
            crew.share(pieces, self.workers(&tile, crew).0, |bench: &mut Workbench, piece| {
                let (patch, position) = (tile.patches[piece / TASK_UNITS], piece % TASK_UNITS);
                if patch.units >> position & 1 == 1 {
                    let unit = layout.unit(patch.task, position);
                    let list = |lattice| shelf.list(layout.level_of(patch.task), lattice);
                    open.add(
                        patch.task,
                        unit,
                        bench.count(layout.level(patch.task), unit, list, self.isa, crew.halt())?,
                    );
                }
                Ok(())
            })?;
        }
        // Every task is in by now, so a stop changes nothing.
        shelf.clear(crew).ok();
        Ok(())
    }

    fn probe(&self, task: usize, rng: &mut fastrand::Rng, crew: &Crew) -> Result<Probe, Error> {
        let (layout, level) = (&self.layout, self.layout.level(task));
        let units: Vec<_> = layout.units(layout.whole(task)).collect();
        let unit = units[rng.usize(..units.len())];

        let began = Instant::now();
        let lists = level.lists(unit, Shape::CPU, crew.halt())?;
        let bytes: u64 = lists.keys().map(|lattice| lattice.footprint(level, Shape::CPU).kept).sum();
        let seconds_per_byte = began.elapsed().as_secs_f64() / bytes as f64;
        // In a real count, the units of a tile share their lists.
        let bytes_per_cost = self.bytes_per_cost.get_or_init(|| Tiler::whole(layout, &self.limits).bytes_per_cost());
        let building = seconds_per_byte * bytes_per_cost[layout.level_of(task)] * layout.tasks[task].cost;

        // A real count pays for its first touch of this memory only once.
        let mut bench = Workbench::warmed(level, unit);
        let list = |lattice| &lists[&lattice];
        let began = Instant::now();
        let count = bench.count(level, unit, list, self.isa, crew.halt())? * u128::from(level.weight(unit));
        let joining = began.elapsed().as_secs_f64() * units.len() as f64;
        Ok(Probe { count: count as f64 * units.len() as f64, seconds: building + joining })
    }

    fn needs(&self, crew: &Crew) -> Needs {
        let (mut workers, mut peak) = (crew.threads(), 0);
        for tile in Tiler::whole(&self.layout, &self.limits) {
            let (at_once, each) = self.workers(&tile, crew);
            let building = tile.building_at_once(self.room - tile.bytes, crew);
            workers = workers.min(at_once);
            peak = peak.max(tile.bytes + building.max(at_once as u64 * each));
        }
        let probes = (self.room / self.lone_unit.max(1)) as usize;
        Needs { workers, probes, bytes: Budget::needed(peak, crew.threads()) }
    }

    fn rewards_locality(&self) -> bool {
        true
    }
}
