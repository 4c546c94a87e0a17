//! Fitting a count to the GPUs and their host: to their memory, their shared memory, and cells of 32 bits.

use super::batch::Batch;
use super::device::refuse_unfit;
use super::kernel_set::KernelSet;
use super::layout::{Block, Table};
use super::loaded::weight_bytes;
use crate::Error;
use crate::join::Tuning;
use crate::join::bundle::Routes;
use crate::join::layout::Layout;
use crate::join::level::Level;
use crate::join::route::Tactics;
use crate::join::sweeps::Sweeps;
use crate::join::tile::TileLimits;
use crate::run::Crew;
use crate::run::memory::{Budget, PER_TASK};

/// A GPU is as fast as hundreds of cores, so its tiles must be larger to hide the building of their lists.
const ENOUGH_UNITS: usize = 512 * 512;

/// The GPUs wait for the first tile, so its lists cost each thread only so many nanoseconds.
const FIRST_BUILDING: f64 = 1e7;

/// The most scratch space for a batch, unless one band needs more.
const BATCH_BYTES: u64 = 1 << 30;

/// The host keeps a tile's bundles and an outline of each list, in the margin of its budget. So a tile may be only
/// so many times the room on the host.
const TILE_OVER_ROOM: u64 = 16;

/// What a count must know of a card.
#[derive(Clone, Copy, Debug)]
pub struct CardLimits {
    pub ordinal: usize,
    /// The most shared memory that a thread block may have.
    pub shared_bytes: usize,
    pub free_bytes: u64,
}

impl CardLimits {
    /// The driver needs some for itself.
    fn usable_bytes(self) -> u64 {
        self.free_bytes - self.free_bytes / 10
    }

    /// Why it cannot take a board that needs so much.
    fn problem(self, size: usize, shared_bytes: usize, bytes: u64) -> Option<String> {
        if self.shared_bytes < shared_bytes {
            return Some(format!(
                "has {} bytes of shared memory, but N = {size} needs {shared_bytes}",
                self.shared_bytes
            ));
        }
        let [usable, needed] = [self.usable_bytes(), bytes].map(bytesize::ByteSize);
        (usable < needed).then(|| format!("has {usable} of memory to spare, but N = {size} needs {needed}"))
    }
}

pub fn band_groups(level: &Level, tactics: &Tactics) -> usize {
    tactics.tuning.band_groups.min(tactics.frame(level).all_groups())
}

/// A bound on the scratch space that one band of a route takes.
pub fn band_bytes(level: &Level, tactics: &Tactics) -> u64 {
    let tables = if tactics.slides { level.size } else { 2 * tactics.width } as u64;
    let cells = Table::bytes(band_groups(level, tactics), tactics.most_rows(level)) as u64;
    let most_blocks = tactics.route_footprint(level).kept / size_of::<Block>() as u64;
    tables * (cells + Batch::BYTES_PER_TABLE) + most_blocks * size_of::<u32>() as u64
}

/// A bound on a cell of a heavy table. A light one's is less.
fn most_in_cell(level: &Level, tactics: &Tactics) -> u64 {
    let (queens, factorial) = (level.queens(level.heavy.other()) as u64, |n: u64| (1..=n).product::<u64>());
    let pairs = factorial(queens / 2) * factorial(queens.div_ceil(2)) * tactics.tuning.copies as u64;
    // A stretch has a window for each light row, and one more. The weights of a route's members differ by up to 4.
    let (windows, factor) = (if tactics.slides { queens + 1 } else { 1 }, if tactics.width > 1 { 4 } else { 1 });
    let (faces, transposes, mirrors) = (1 + u64::from(tactics.is_folded), 2, 1 + level.size as u64 % 2);
    pairs * windows * factor * faces * transposes * mirrors
}

fn cells_fit(level: &Level, tactics: &Tactics) -> bool {
    most_in_cell(level, tactics) <= u32::MAX.into()
}

/// What one route takes on the host.
fn on_host(level: &Level, tactics: &Tactics) -> u64 {
    let lists = tactics.route_footprint(level);
    lists.kept + lists.building
}

/// What one route takes on a GPU.
fn on_device(level: &Level, tactics: &Tactics) -> u64 {
    tactics.route_footprint(level).kept + band_bytes(level, tactics)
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
    pub routes: Routes,
    pub limits: TileLimits,
    /// The host's bytes for lists and for building them, and a bound on those for the tasks.
    pub room: u64,
    pub kept_for_tasks: u64,
    /// By level.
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
        crew: &Crew,
    ) -> Result<Self, Error> {
        let size = levels.first().map_or(0, |level| level.size);
        let least = crew.map(levels.len(), crew.threads(), |i| {
            Ok((&levels[i], Tactics::new(&levels[i], kernels.tuning(&levels[i], tuning), |_| false)))
        })?;
        let each_least = |bytes: fn(&Level, &Tactics) -> u64| least.iter().map(move |(level, own)| bytes(level, own));

        let kept_for_tasks = levels.iter().map(Level::most_tasks).sum::<u64>() * (PER_TASK + Layout::BYTES_PER_TASK);
        let least_on_host = kept_for_tasks + each_least(on_host).max().unwrap_or(0);
        let room = budget.room(size, least_on_host, crew.threads())? - kept_for_tasks;

        // Unfolded columns have the most groups, and so the longest weights. The scratch space is aligned too.
        let weights = each_least(weight_bytes).sum::<u64>() + 128;
        let least_arena = weights + each_least(on_device).max().unwrap_or(0);
        let shared_bytes = levels.iter().map(|level| kernels.most_shared_bytes(level)).max().unwrap_or(0);
        let problems = cards.iter().map(|card| (card.ordinal, card.problem(size, shared_bytes, least_arena)));
        refuse_unfit(&problems.collect::<Vec<_>>(), |_| true)?;
        let usable = cards.iter().map(|card| card.usable_bytes()).min().unwrap_or(0);
        let holds_two_tiles = usable >= 2 * least_arena;
        let device_room = if holds_two_tiles { usable / 2 } else { usable } - weights;

        let mut tactics = Vec::new();
        let mut sweeps = Vec::new();
        let mut scratch = Vec::new();
        let mut tile_bytes = Vec::new();
        for &(level, Tactics { tuning, .. }) in &least {
            let fits = |own: &Tactics| {
                cells_fit(level, own) && on_host(level, own) <= room && on_device(level, own) <= device_room
            };
            let own = Tactics::new(level, tuning, fits);
            let route_bytes = own.route_footprint(level).kept;
            let band_bytes = band_bytes(level, &own);
            let batch_bytes = ((device_room - route_bytes) / 4).min(BATCH_BYTES).max(band_bytes);
            let bytes = (device_room - batch_bytes).min(room.saturating_mul(TILE_OVER_ROOM));
            // The rest is for the queries that stream past the trees.
            sweeps.push(Sweeps::holding(bytes / 4 * 3, level, &own, crew)?);
            tactics.push(own);
            scratch.push(Scratch { batch_bytes, band_bytes });
            tile_bytes.push(bytes);
        }
        let limits = TileLimits {
            bytes: tile_bytes,
            enough_units: ENOUGH_UNITS * cards.len().pow(2),
            first_building: FIRST_BUILDING * crew.threads() as f64,
        };
        let routes = Routes { tactics, sweeps, layout: Layout::new(levels, crew)? };
        Ok(Self { routes, limits, room, kept_for_tasks, scratch, holds_two_tiles })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::MAX_SIZE;
    use crate::run::{Pass, Scheme};

    #[test]
    fn cells_fit_on_every_board_and_cost_nothing_up_to_31() {
        for level in (0..=MAX_SIZE).flat_map(|size| Level::all(size, Pass::all(false), Scheme::Sliding)) {
            let tactics = |fits| Tactics::new(&level, Tuning::USUAL, |_| fits);
            assert!(cells_fit(&level, &tactics(false)), "N = {}, k = {}", level.size, level.k);
            assert_eq!(
                cells_fit(&level, &tactics(true)),
                (level.size, level.k) != (32, 8),
                "N = {}, k = {}",
                level.size,
                level.k
            );
        }
    }
}
