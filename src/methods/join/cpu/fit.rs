//! Fitting a count to the CPU's memory and threads.

use super::bands::{FEWEST_BAND_QUERIES, SMALL_SPARSE_BAND_BYTES};
use super::tree_sizes::{LevelFit, RouteNeeds};
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::footprint::Footprint;
use crate::methods::join::schedule::plan::{JoinPlan, ListId};
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::schedule::tile::{Tile, TileLimits};
use crate::methods::join::tasks::layout::TaskLayout;
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::pool::Pool;

/// A tile of 128 x 128 sets of rows spends under 2% of its time on lists.
const ENOUGH_ROW_SETS: usize = 128 * 128;

/// Each tile ends with some workers idle. With this many sets of rows each, that costs about 1%.
const ROW_SETS_PER_WORKER: usize = 512;

/// Few workers build a tree, and in the first tile the others wait for them. So a wide one may cost only this share of a
/// worker's part of the count, which is less than all lists take; or else a millisecond.
const TREE_SHARE: f64 = 0.05;
const QUICK_TREE: f64 = 1e6;

fn least_route_bytes(level: &Level, tuning: Tuning) -> u64 {
    RouteNeeds::of(level, &LevelStrategy::smallest(level, tuning)).total()
}

/// Whether a budget is enough for a count of these levels.
pub fn fits(levels: &[Level], budget: Budget, threads: usize) -> bool {
    let route_bytes = levels.iter().map(|level| least_route_bytes(level, Tuning::USUAL)).max().unwrap_or(0);
    budget.room(TaskLayout::most_bytes(levels) + route_bytes, threads).is_ok()
}

/// A plan, and the limits within which its tiles keep to the budget.
pub struct CpuFit {
    pub plan: JoinPlan,
    pub limits: TileLimits,
    /// The bytes that lists and workers may take together.
    pub room: u64,
    /// A bound on the bytes that the tasks take besides.
    pub task_bytes: u64,
    /// A bound on the bytes of any one route, with its worker.
    largest_route: u64,
    threads: usize,
}

/// The workers that count a tile.
pub struct TileWorkers {
    pub count: usize,
    /// What the tile's lists and these workers take together.
    pub bytes: u64,
}

impl CpuFit {
    /// Fails at once if the budget is too small for any strategy.
    pub fn new(levels: Vec<Level>, tuning: Tuning, budget: Budget, pool: &Pool) -> Result<Self, Error> {
        let threads = pool.threads();
        let task_bytes = TaskLayout::most_bytes(&levels);
        let least_routes = pool.map(levels.len(), threads, |i| Ok(least_route_bytes(&levels[i], tuning)))?;
        let least = task_bytes + least_routes.into_iter().max().unwrap_or(0);
        let room = budget.room(least, threads)? - task_bytes;

        let layout = TaskLayout::new(levels, pool)?;
        let workers_part = layout.tasks.iter().map(|task| task.cost).sum::<f64>() / threads as f64;
        let slowest_tree = (workers_part * TREE_SHARE).max(QUICK_TREE);
        let tuning = with_bands_within(tuning, room / threads as u64);
        let fits = layout.levels.iter().map(|level| LevelFit::new(level, tuning, room, slowest_tree, pool));
        let fits = fits.collect::<Result<Vec<_>, _>>()?;
        let largest_route = fits.iter().map(|fit| fit.needs.total()).max().unwrap_or(1);
        let limits = TileLimits {
            bytes: fits.iter().map(|fit| fit.needs.tile_bytes(room, threads)).collect(),
            enough_row_sets: ENOUGH_ROW_SETS.max(ROW_SETS_PER_WORKER * threads),
            first_building: f64::INFINITY,
        };
        let (strategies, lengths) = fits.into_iter().map(|fit| (fit.strategy, fit.lengths)).unzip();
        let plan = JoinPlan { lengths, ..JoinPlan::new(layout, strategies) };
        Ok(Self { plan, limits, room, task_bytes, largest_route, threads })
    }

    /// How many routes fit at once, each with lists of its own.
    pub fn lone_routes(&self) -> usize {
        (self.room / self.largest_route) as usize
    }

    /// As many workers as have room beside a tile's lists.
    pub fn workers(&self, tile: &Tile) -> TileWorkers {
        let by_level = tile.runs.chunk_by(|a, b| a.first().level == b.first().level);
        let levels = by_level.map(|runs| self.plan.level(runs[0].first().task));
        let each = levels.map(|(level, strategy)| strategy.worker_bytes(level)).max().unwrap_or(1);
        let count = (((self.room - tile.footprint.kept) / each) as usize).clamp(1, self.threads);
        TileWorkers { count, bytes: tile.footprint.kept + count as u64 * each }
    }

    /// The next tile's lists that are so slow to build that they would keep the other workers waiting, as far as they
    /// fit beside the present tile. They are built while that one is counted.
    pub fn head_start(&self, present: &TileWorkers, next: Option<&Tile>) -> HeadStart {
        let mut head_start = HeadStart { lists: Vec::new(), bytes: present.bytes };
        let Some(next) = next else { return head_start };
        for &list in &next.fresh {
            let Footprint { kept, building } = self.plan.footprint(list);
            let is_slow = self.plan.building_cost(list) * present.count as f64 > next.building;
            if !is_slow || head_start.bytes + kept + building > self.room {
                break;
            }
            head_start.lists.push(list);
            head_start.bytes += kept + building;
        }
        head_start
    }
}

/// Lists that are built a tile early.
pub struct HeadStart {
    pub lists: Vec<ListId>,
    /// All the bytes that are in use meanwhile.
    pub bytes: u64,
}

/// Large bands gain less than another worker would. So their queries and their tables may each have about a quarter of a
/// worker's part of the room.
fn with_bands_within(tuning: Tuning, workers_room: u64) -> Tuning {
    /// A worker holds a table of wide cells beside the narrow one, and its queries several times.
    const COPIES_OF_TABLE: usize = 6;
    const BYTES_PER_QUERY: usize = 48;
    let quarter = usize::try_from(workers_room / 4).unwrap_or(usize::MAX);
    Tuning {
        sparse_band_bytes: tuning.sparse_band_bytes.min((quarter / COPIES_OF_TABLE).max(SMALL_SPARSE_BAND_BYTES)),
        band_queries: tuning.band_queries.min((quarter / BYTES_PER_QUERY).max(FEWEST_BAND_QUERIES)),
        ..tuning
    }
}
