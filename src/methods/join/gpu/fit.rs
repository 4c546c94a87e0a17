//! Fitting a count to the GPUs and their host: to their memory, their shared memory, and cells of 32 bits.

use super::batch::Batch;
use super::card::{CardLimits, CardMemory};
use super::device::refuse_unfit;
use super::kernel_set::KernelSet;
use super::layout::DeviceTable;
use super::loaded::weight_bytes;
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::block::Block;
use crate::methods::join::schedule::plan::JoinPlan;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::schedule::sweeps::Sweeps;
use crate::methods::join::schedule::tile::TileLimits;
use crate::methods::join::tasks::layout::TaskLayout;
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::pool::Pool;

/// A GPU is as fast as hundreds of cores, so its tiles must be larger to hide the building of their lists.
const ENOUGH_ROW_SETS: usize = 512 * 512;

/// The GPUs wait for the first tile, so its lists cost each thread only this many nanoseconds.
const FIRST_BUILDING: f64 = 1e7;

/// The most scratch space for a batch, unless one band needs more.
const BATCH_BYTES: u64 = 1 << 30;

/// The host keeps a tile's bundles and an outline of each list, in the margin of its budget. So a tile may be only
/// this many times the room on the host.
const TILE_OVER_ROOM: u64 = 16;

pub fn band_groups(level: &Level, strategy: &LevelStrategy) -> usize {
    strategy.tuning.band_groups.min(strategy.frame(level).all_groups())
}

/// A bound on the scratch space that one band of a route takes.
pub fn band_bytes(level: &Level, strategy: &LevelStrategy) -> u64 {
    let tables = if strategy.slides { level.size } else { 2 * strategy.width } as u64;
    let cells = DeviceTable::bytes(band_groups(level, strategy), strategy.most_rows(level)) as u64;
    let most_blocks = strategy.route_footprint(level).kept / size_of::<Block>() as u64;
    tables * (cells + Batch::BYTES_PER_TABLE) + most_blocks * size_of::<u32>() as u64
}

/// A bound on a cell of a heavy table. A light one's is less.
fn most_in_cell(level: &Level, strategy: &LevelStrategy) -> u64 {
    let queens = level.queens(level.light()) as u64;
    let factorial = |n: u64| (1..=n).product::<u64>();
    let pairs = factorial(queens / 2) * factorial(queens.div_ceil(2)) * strategy.tuning.copies as u64;
    // A heavy pattern has a window for each light row, and one more. The weights of a route's units differ by up to 4.
    let windows = if strategy.slides { queens + 1 } else { 1 };
    let factor = if strategy.width > 1 { 4 } else { 1 };
    let images = 1 + u64::from(strategy.is_folded);
    let transposes = 2;
    let mirrors = 1 + level.size as u64 % 2;
    pairs * windows * factor * images * transposes * mirrors
}

fn cells_fit(level: &Level, strategy: &LevelStrategy) -> bool {
    most_in_cell(level, strategy) <= u32::MAX.into()
}

/// What one route takes on the host.
pub fn on_host(level: &Level, strategy: &LevelStrategy) -> u64 {
    let lists = strategy.route_footprint(level);
    lists.kept + lists.building
}

/// What one route takes on a GPU.
fn on_device(level: &Level, strategy: &LevelStrategy) -> u64 {
    strategy.route_footprint(level).kept + band_bytes(level, strategy)
}

/// A level's scratch space on a GPU.
#[derive(Clone, Copy, Default)]
pub struct Scratch {
    /// For one batch. A tile with work of that level leaves room for it.
    pub batch_bytes: u64,
    /// The most that one band takes of that.
    pub band_bytes: u64,
}

pub struct Fit {
    pub plan: JoinPlan,
    pub limits: TileLimits,
    /// The host's bytes for lists and for building them.
    pub room: u64,
    /// A bound on the host's bytes for the tasks.
    pub task_bytes: u64,
    /// A bound on what cards take of the host's memory, if they have none of their own.
    pub card_bytes_on_host: u64,
    /// One for each level.
    pub scratch: Vec<Scratch>,
    /// Whether every GPU has room for the next tile beside the one that it counts.
    pub holds_two_tiles: bool,
}

impl Fit {
    pub fn new(
        cards: &[CardLimits],
        kernels: &KernelSet,
        levels: Vec<Level>,
        tuning: Tuning,
        budget: Budget,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let size = levels.first().map_or(0, |level| level.size);
        let least = pool.map(levels.len(), pool.threads(), |i| {
            Ok((&levels[i], LevelStrategy::smallest(&levels[i], kernels.tuning(&levels[i], tuning))))
        })?;
        let each_least =
            |bytes: fn(&Level, &LevelStrategy) -> u64| least.iter().map(move |(level, own)| bytes(level, own));

        let task_bytes = TaskLayout::most_bytes(&levels);
        let least_on_host = task_bytes + each_least(on_host).max().unwrap_or(0);

        // Unfolded columns have the most groups, and so the longest weights. The scratch space is aligned too.
        let weights = each_least(weight_bytes).sum::<u64>() + 128;
        let least_arena = weights + each_least(on_device).max().unwrap_or(0);

        // Cards that share the host's memory get three quarters of what the budget has to spare.
        let sharing = cards.iter().filter(|card| card.memory == CardMemory::Hosts).count() as u64;
        let least_in_all = least_on_host + sharing * least_arena;
        let room_in_all = budget.room(least_in_all, pool.threads())?;
        let share = least_arena + room_in_all.saturating_sub(least_in_all) / 4 * 3 / sharing.max(1);
        let card_bytes_on_host = sharing * share;
        let room = room_in_all - card_bytes_on_host - task_bytes;

        let shared_bytes = levels.iter().map(|level| kernels.most_shared_bytes(level)).max().unwrap_or(0);
        let problems = cards.iter().map(|card| (card.ordinal, card.problem(size, shared_bytes, least_arena)));
        refuse_unfit(&problems.collect::<Vec<_>>(), |_| true)?;
        let usable = cards.iter().map(|card| card.usable_bytes(share)).min().unwrap_or(0);
        let holds_two_tiles = usable >= 2 * least_arena;
        let device_room = if holds_two_tiles { usable / 2 } else { usable } - weights;

        let mut strategies = Vec::new();
        let mut sweeps = Vec::new();
        let mut lengths = Vec::new();
        let mut scratch = Vec::new();
        let mut tile_bytes = Vec::new();
        for &(level, LevelStrategy { tuning, .. }) in &least {
            let fits = |own: &LevelStrategy| {
                cells_fit(level, own) && on_host(level, own) <= room && on_device(level, own) <= device_room
            };
            let own = LevelStrategy::new(level, tuning, fits);
            let route_bytes = own.route_footprint(level).kept;
            let band_bytes = band_bytes(level, &own);
            let batch_bytes = ((device_room - route_bytes) / 4).min(BATCH_BYTES).max(band_bytes);
            let bytes = (device_room - batch_bytes).min(room.saturating_mul(TILE_OVER_ROOM));
            // The rest is for the queries that stream past the trees.
            let (own_sweeps, own_lengths) = Sweeps::holding(bytes / 4 * 3, level, &own, pool)?;
            sweeps.push(own_sweeps);
            lengths.push(own_lengths);
            strategies.push(own);
            scratch.push(Scratch { batch_bytes, band_bytes });
            tile_bytes.push(bytes);
        }
        let limits = TileLimits {
            bytes: tile_bytes,
            enough_row_sets: ENOUGH_ROW_SETS * cards.len().pow(2),
            first_building: FIRST_BUILDING * pool.threads() as f64,
        };
        let plan = JoinPlan { strategies, sweeps, lengths, layout: TaskLayout::new(levels, pool)? };
        Ok(Self { plan, limits, room, task_bytes, card_bytes_on_host, scratch, holds_two_tiles })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::MAX_SIZE;
    use crate::run::task::{Pass, Scheme};

    #[test]
    fn cells_fit_on_every_board_and_cost_nothing_up_to_31() {
        for level in (0..=MAX_SIZE).flat_map(|size| Level::all(size, Pass::all(false), Scheme::Sliding)) {
            let strategy = |fits| LevelStrategy::new(&level, KernelSet::PROVEN.tuning(&level, Tuning::USUAL), |_| fits);
            assert!(cells_fit(&level, &strategy(false)), "N = {}, k = {}", level.size, level.k);
            assert_eq!(
                cells_fit(&level, &strategy(true)),
                (level.size, level.k) != (32, 8),
                "N = {}, k = {}",
                level.size,
                level.k
            );
        }
    }
}
