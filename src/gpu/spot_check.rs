//! Checking the GPUs against the CPU on a part of each level of the count itself.
//!
//! Small boards lack what a large one has: long queries, large pair tables, and work for every warp.

use std::ops::Range;
use std::sync::Mutex;

use super::batch::{Batch, Piece};
use super::driver::Gpu;
use super::fit::{band_bytes, band_groups};
use super::kernel_set::GROUPS_AT_ONCE;
use super::launcher::Launcher;
use super::layout::QUEUE;
use super::loaded::{Loaded, bytes_of};
use super::{GpuJoin, KernelSet};
use crate::Error;
use crate::join::bundle::{Key, Routes};
use crate::join::lattice::{Diagonals, Placement};
use crate::join::level::Level;
use crate::join::lines::Parity;
use crate::join::list::{List, Recipe};
use crate::join::route::{Route, Tactics};
use crate::join::{QueryForm, Tuning, count_alone};
use crate::run::{Crew, Halt, Helpers, Stopped};
use crate::simd::{Isa, Kernel};

/// Short lists of queries are repeated until a group has about so many, so that those that pass overflow a queue.
const GROUP_QUERIES: usize = 3 * QUEUE;
const MOST_COPIES: usize = 32;

/// In the top levels most sets of rows have no solution, and 0 = 0 would prove nothing. So a heavy tree gets so
/// many more placements, which keep only a few of their diagonals and meet many queries.
const EASY_PLACEMENTS: usize = 64;

/// The last groups of a route: one more than a thread block takes at once.
fn checked_groups(level: &Level, tactics: &Tactics, route: &Route) -> Range<usize> {
    let band = band_groups(level, tactics);
    let end = route.whole.groups.end;
    let start = end.saturating_sub(band.min(GROUPS_AT_ONCE + 1));
    match tactics.tuning.query_form {
        QueryForm::Bunches => start.max((end - 1) / band * band)..end,
        QueryForm::Steps | QueryForm::Vectors => start..end,
    }
}

/// A list's real placements, as far as some groups need them, and made to take every path of the kernels.
fn demanding(recipe: Recipe, groups: &Range<usize>, level: &Level, halt: &Halt) -> Result<Vec<Placement>, Stopped> {
    let mut placements = recipe.placements(level, &Tuning::USUAL, Helpers::NONE, halt)?;
    if recipe.lattice.columns == Parity::Even {
        placements.retain(|query| groups.contains(&query.column_set.into()));
        let copies = (GROUP_QUERIES * groups.len()).div_ceil(placements.len().max(1));
        return Ok(placements.repeat(copies.min(MOST_COPIES)));
    }
    if recipe.lattice.colour == level.heavy {
        let mut rng = fastrand::Rng::with_seed(0);
        let easy = |_| {
            let diagonals = Diagonals(rng.u64(..) & rng.u64(..) & rng.u64(..));
            Placement { diagonals, column_set: rng.u16(..recipe.column_sets), ..Placement::default() }
        };
        placements.extend((0..EASY_PLACEMENTS).map(easy));
    }
    Ok(placements)
}

/// GPUs, and the count that they are checked on.
pub struct SpotCheck<'a> {
    pub gpus: &'a [Gpu],
    pub kernels: &'a KernelSet,
    pub routes: &'a Routes,
    /// They may have room for only one level's lists.
    pub gpus_in_use: Mutex<()>,
    pub halt: &'a Halt,
}

impl SpotCheck<'_> {
    /// Has the CPU and every GPU count some groups of a task's last set of rows, from the same placements. It gives
    /// the count on which they agree.
    pub fn compare(
        &self,
        task: usize,
        placements: impl Fn(Recipe, &Range<usize>) -> Result<Vec<Placement>, Stopped>,
    ) -> Result<u128, Error> {
        let Self { gpus, routes, halt, .. } = *self;
        let position = routes.layout.level_of(task);
        let level = routes.layout.level(task);
        let tactics = &routes.tactics[position].single();
        let rows = routes.layout.units(task).last().expect("a task has units");
        let route = &tactics.fixed_route(level, &[rows], |_| 1);
        let groups = checked_groups(level, tactics, route);
        let build =
            |recipe: Recipe, tuning| recipe.arrange(placements(recipe, &groups)?, level, tuning, Helpers::NONE, halt);

        let lists = route.recipes().map(|recipe| Ok(((position, recipe), build(recipe, &tactics.tuning)?)));
        let mut lists = lists.collect::<Result<Vec<_>, Stopped>>()?;
        let found = self.count_on_gpus(&Piece { position, level, tactics, route, groups: groups.clone() }, &lists)?;

        // The CPU has the same trees, which are slow to build, but its own form of queries.
        lists.retain(|(_, list)| matches!(list, List::Tree(_)));
        let on_cpu = Tuning { query_form: QueryForm::Vectors, ..tactics.tuning };
        let list = |recipe| match lists.iter().position(|&(key, _)| key == (position, recipe)) {
            Some(tree) => Ok(lists.swap_remove(tree).1),
            None => build(recipe, &on_cpu),
        };
        let expected = count_alone(route, groups.clone(), level, &on_cpu, list, Isa::new(Kernel::Auto)?, halt)?;
        match gpus.iter().zip(found).find(|&(_, found)| found != expected) {
            None => Ok(expected),
            Some((gpu, found)) => Err(Error::WrongCount(format!(
                "GPU {} gave {found} for a part of level {}, but the CPU gave {expected}",
                gpu.limits.ordinal, level.k
            ))),
        }
    }

    /// Each one's count.
    fn count_on_gpus(&self, piece: &Piece, lists: &[(Key, List)]) -> Result<Vec<u128>, Error> {
        let Self { gpus, kernels, routes, halt, .. } = *self;
        let list_bytes = lists.iter().map(|(_, list)| bytes_of(list)).sum();
        let _only_user = self.gpus_in_use.lock().expect("no worker panics");
        let mut loaded = Loaded::new(gpus, None, routes, list_bytes, band_bytes(piece.level, piece.tactics), halt)?;
        loaded.add(lists, halt)?;
        let count = |(gpu, arena)| {
            let mut batch = Batch::new(&loaded.directory);
            batch.add(piece);
            Ok(Launcher::new(gpu, arena, kernels, halt).count(batch, || ())?[0])
        };
        gpus.iter().zip(&loaded.arenas).map(count).collect()
    }
}

impl GpuJoin {
    /// Has every GPU count a band of one set of rows in each level, and compares with the CPU. Returns the counts.
    pub(super) fn spot_check(&self, crew: &Crew) -> Result<Vec<u128>, Error> {
        let routes = &self.fit.routes;
        let halt = crew.halt();
        let tasks = routes.all_tasks();
        let by_level = tasks.chunk_by(|&a, &b| routes.layout.level_of(a) == routes.layout.level_of(b));
        // An early task has short lists.
        let tasks: Vec<usize> = by_level.map(|tasks| tasks[tasks.len() / 12]).collect();

        let footprints = routes.levels().map(|(level, tactics)| tactics.single().route_footprint(level));
        let each = footprints.map(|lists| lists.kept + lists.building).fold(1, u64::max);
        let check = SpotCheck { gpus: &self.gpus, kernels: &self.kernels, routes, gpus_in_use: Mutex::new(()), halt };
        crew.map(tasks.len(), (self.fit.room / each) as usize, |i| {
            check.compare(tasks[i], |recipe, groups| demanding(recipe, groups, routes.layout.level(tasks[i]), halt))
        })
    }
}
