//! Checking the GPUs against the CPU on a part of each level of the count itself.
//!
//! Small boards lack what a large one has: long queries, large pair tables, and work for every warp.

use std::ops::Range;
use std::sync::Mutex;

use super::batch::{Batch, RouteBand};
use super::driver::Gpu;
use super::fit::{band_bytes, band_groups, on_host};
use super::kernel_set::{GROUPS_AT_ONCE, KernelSet};
use super::launcher::Launcher;
use super::layout::QUEUE;
use super::loaded::{Loaded, bytes_of};
use super::plan::GpuJoin;
use crate::error::Error;
use crate::methods::join::cpu::lone_route::LoneRoute;
use crate::methods::join::geometry::diagonals::Diagonals;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::lists::placements::Placement;
use crate::methods::join::lists::spec::{List, ListSpec};
use crate::methods::join::loops::band::Band;
use crate::methods::join::schedule::plan::{JoinPlan, ListId};
use crate::methods::join::schedule::route::Route;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::tuning::{QueryForm, Tuning};
use crate::run::control::{Halt, Stopped};
use crate::run::helpers::Helpers;
use crate::run::pool::Pool;
use crate::simd::kernel::{Isa, Kernel};

/// Short lists of queries are repeated until a group has about this many, so that those that pass overflow a queue.
const GROUP_QUERIES: usize = 3 * QUEUE;
const MOST_COPIES: usize = 32;

/// In the top levels most sets of rows have no solution, and 0 = 0 would prove nothing. So a heavy tree gets this
/// many more placements, which keep only a few of their diagonals and meet many queries.
const EASY_PLACEMENTS: usize = 64;

/// The last groups of a route: one more than a thread block takes at once.
fn checked_groups(level: &Level, strategy: &LevelStrategy, route: &Route) -> Range<usize> {
    let band = band_groups(level, strategy);
    let end = route.whole.groups.end;
    let start = end.saturating_sub(band.min(GROUPS_AT_ONCE + 1));
    match strategy.tuning.query_form {
        QueryForm::Bunches => start.max((end - 1) / band * band)..end,
        QueryForm::Steps | QueryForm::Vectors => start..end,
    }
}

/// A list's real placements, as far as some groups need them, and made to take every path of the kernels.
fn demanding(spec: ListSpec, groups: &Range<usize>, level: &Level, halt: &Halt) -> Result<Vec<Placement>, Stopped> {
    let mut placements = spec.placements(spec.most_placements(level), level, &Tuning::USUAL, Helpers::NONE, halt)?;
    if spec.lattice.columns == Parity::Even {
        placements.retain(|query| groups.contains(&query.column_set.into()));
        let copies = (GROUP_QUERIES * groups.len()).div_ceil(placements.len().max(1));
        return Ok(placements.repeat(copies.min(MOST_COPIES)));
    }
    if spec.lattice.colour == level.heavy() {
        let mut rng = fastrand::Rng::with_seed(0);
        let easy = |_| {
            let diagonals = Diagonals(rng.u64(..) & rng.u64(..) & rng.u64(..));
            Placement { diagonals, column_set: rng.u16(..spec.column_sets), ..Placement::default() }
        };
        placements.extend((0..EASY_PLACEMENTS).map(easy));
    }
    Ok(placements)
}

/// GPUs, and the count that they are checked on.
pub struct SpotCheck<'a> {
    pub gpus: &'a [Gpu],
    pub kernels: &'a KernelSet,
    pub plan: &'a JoinPlan,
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
        placements: impl Fn(ListSpec, &Range<usize>) -> Result<Vec<Placement>, Stopped>,
    ) -> Result<u128, Error> {
        let Self { gpus, plan, halt, .. } = *self;
        let position = plan.layout.level_of(task);
        let level = plan.layout.level(task);
        let strategy = &plan.strategies[position].single();
        let rows = plan.layout.units(task).last().expect("a task has units");
        let route = &strategy.route_of_rows(level, rows);
        let groups = checked_groups(level, strategy, route);
        let build =
            |spec: ListSpec, tuning| spec.arrange(placements(spec, &groups)?, level, tuning, Helpers::NONE, halt);

        let lists = route.specs().map(|spec| Ok((ListId { level: position, spec }, build(spec, &strategy.tuning)?)));
        let mut lists = lists.collect::<Result<Vec<_>, Stopped>>()?;
        let found =
            self.count_on_gpus(&RouteBand { position, level, strategy, route, groups: groups.clone() }, &lists)?;

        // The CPU has the same trees, which are slow to build, but its own form of queries.
        lists.retain(|(_, list)| matches!(list, List::Tree(_)));
        let on_cpu = Tuning { query_form: QueryForm::Vectors, ..strategy.tuning };
        let list = |spec| match lists.iter().position(|&(id, _)| id.spec == spec) {
            Some(tree) => Ok(lists.swap_remove(tree).1),
            None => build(spec, &on_cpu),
        };
        let mut lone = LoneRoute::new(level, &on_cpu, Isa::new(Kernel::Auto)?, halt);
        lone.load(route, list)?;
        let expected = lone.count(route, Band { groups: groups.clone(), ..route.whole })?;
        match gpus.iter().zip(found).find(|&(_, found)| found != expected) {
            None => Ok(expected),
            Some((gpu, found)) => Err(Error::WrongCount(format!(
                "GPU {} gave {found} for a part of level {}, but the CPU gave {expected}",
                gpu.limits.ordinal, level.k
            ))),
        }
    }

    /// Each one's count.
    fn count_on_gpus(&self, band: &RouteBand, lists: &[(ListId, List)]) -> Result<Vec<u128>, Error> {
        let Self { gpus, kernels, plan, halt, .. } = *self;
        let list_bytes = lists.iter().map(|(_, list)| bytes_of(list)).sum();
        let _only_user = self.gpus_in_use.lock().expect("no worker panics");
        let mut loaded = Loaded::new(gpus, None, plan, list_bytes, band_bytes(band.level, band.strategy), halt)?;
        loaded.add(lists, halt)?;
        let count = |(gpu, arena)| {
            let mut batch = Batch::new(&loaded.directory);
            batch.add(band);
            Ok(Launcher::new(gpu, arena, kernels, halt).count(batch, || ())?[0])
        };
        gpus.iter().zip(&loaded.arenas).map(count).collect()
    }
}

impl GpuJoin {
    /// Has every GPU count a band of one set of rows in each level, and compares with the CPU. Returns the counts.
    pub(super) fn spot_check(&self, pool: &Pool) -> Result<Vec<u128>, Error> {
        let plan = &self.fit.plan;
        let halt = pool.halt();
        // An early task has short lists.
        let tasks: Vec<usize> = plan.layout.tasks_by_level().iter().map(|tasks| tasks[tasks.len() / 12]).collect();
        let each = plan.levels().map(|(level, strategy)| on_host(level, &strategy.single())).fold(1, u64::max);
        let check = SpotCheck { gpus: &self.gpus, kernels: &self.kernels, plan, gpus_in_use: Mutex::new(()), halt };
        pool.map(tasks.len(), (self.fit.room / each) as usize, |i| {
            check.compare(tasks[i], |spec, groups| demanding(spec, groups, plan.layout.level(tasks[i]), halt))
        })
    }
}
