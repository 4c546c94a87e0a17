//! The order of a count's bundles, in which neighbours share lists.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bundle::{Bundle, Bundles};
use super::plan::{JoinPlan, ListId};
use super::strategy::HeavyLists;
use crate::error::Error;
use crate::methods::join::geometry::unit::Unit;
use crate::run::pool::Pool;

/// A run of bundles ends once it has this many sets of rows.
const ROW_SETS_IN_RUN: usize = 256;

/// The runs that are worked out in one go, for each thread.
const RUNS_PER_THREAD: usize = 8;

/// A bundle, and the lists that it needs. They may repeat.
pub struct BundleLists {
    pub bundle: Bundle,
    pub lists: Vec<ListId>,
}

/// Neighbouring bundles of one level, which one worker has worked out.
pub struct BundleRun {
    pub bundles: Bundles,
    /// Each list that they need, once.
    pub lists: Vec<ListId>,
    /// The lists of each bundle in turn, as positions in `lists`, and how many each has.
    needs: Vec<usize>,
    lengths: Vec<usize>,
}

impl BundleRun {
    pub fn take_apart(self) -> impl Iterator<Item = BundleLists> {
        let mut needs = self.needs.into_iter().map(move |position| self.lists[position]);
        let with_lists = move |(bundle, length)| BundleLists { bundle, lists: needs.by_ref().take(length).collect() };
        self.bundles.each.into_iter().zip(self.lengths).map(with_lists)
    }
}

/// The part of a patch that one sweep takes.
struct Visit {
    level: usize,
    sweep: usize,
    /// Which patch's worth of query lists it needs, where that decides the order.
    queries: Option<u32>,
    /// Where its tasks are among the chosen ones.
    tasks: Range<usize>,
}

impl JoinPlan {
    /// The bundles of some tasks, in order. The pool works them out a few runs at a time: one thread would take
    /// as long over those of N = 22 as 256 take over a tenth of the count.
    pub fn bundle_runs<'a>(
        &'a self,
        tasks: &[usize],
        pool: &'a Pool,
    ) -> impl Iterator<Item = Result<BundleRun, Error>> + use<'a> {
        let tasks = tasks.to_vec();
        let visits = self.visits(&tasks);
        let runs = self.cut_into_runs(&visits, &tasks);
        let at_once = RUNS_PER_THREAD * pool.threads();
        (0..runs.len()).step_by(at_once).flat_map(move |first| {
            let runs = &runs[first..runs.len().min(first + at_once)];
            let work_out = |i: usize| Ok(self.run_of(&visits[runs[i].clone()], &tasks));
            match pool.map(runs.len(), pool.threads(), work_out) {
                Ok(runs) => runs.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        })
    }

    /// The patches that these tasks are in, each once for every sweep that takes some of its units, in order.
    fn visits(&self, chosen: &[usize]) -> Vec<Visit> {
        let mut visits = Vec::new();
        let mut start = 0;
        for tasks in chosen.chunk_by(|&a, &b| self.layout.share_a_patch(a, b)) {
            let position = self.layout.level_of(tasks[0]);
            let (level, strategy) = self.level(tasks[0]);
            let sweeps = &self.sweeps[position];
            let visit = |sweep, queries| Visit { level: position, sweep, queries, tasks: start..start + tasks.len() };
            let mut units = tasks.iter().flat_map(|&task| self.layout.units(task)).peekable();
            let first = *units.peek().expect("a task has units");
            if sweeps.holds_trees() {
                // The patches that have the same queries follow each other.
                let queries = u32::from(strategy.heavy_lists(level, first).queries) / level.patch().side;
                let own_sweeps: BTreeSet<usize> = units.map(|unit| sweeps.of(level, strategy, unit)).collect();
                visits.extend(own_sweeps.into_iter().map(|sweep| visit(sweep, Some(queries))));
            } else {
                visits.push(visit(sweeps.of(level, strategy, first), None));
            }
            start += tasks.len();
        }
        visits.sort_by_key(|visit| (visit.level, visit.sweep, visit.queries));
        visits
    }

    /// The visits of each run.
    fn cut_into_runs(&self, visits: &[Visit], chosen: &[usize]) -> Vec<Range<usize>> {
        let mut runs = Vec::new();
        let mut start = 0;
        let mut row_sets = 0;
        for (end, visit) in (1..).zip(visits) {
            let units: u32 = chosen[visit.tasks.clone()].iter().map(|&task| self.layout.tasks[task].parts).sum();
            row_sets += units as usize * self.layout.levels[visit.level].window_count();
            if row_sets >= ROW_SETS_IN_RUN || visits.get(end).is_none_or(|next| next.level != visit.level) {
                runs.push(start..end);
                (start, row_sets) = (end, 0);
            }
        }
        runs
    }

    fn run_of(&self, visits: &[Visit], chosen: &[usize]) -> BundleRun {
        let bundles_of = |visit: &Visit| self.bundles_in(&chosen[visit.tasks.clone()], Some(visit.sweep));
        let (mut bundles, mut lists, mut needs, mut lengths) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut positions = FxHashMap::default();
        for own in visits.iter().flat_map(bundles_of) {
            bundles.push(own.bundle);
            lengths.push(own.lists.len());
            for list in own.lists {
                let position = *positions.entry(list).or_insert(lists.len());
                if position == lists.len() {
                    lists.push(list);
                }
                needs.push(position);
            }
        }
        // A tile keeps them as they are.
        bundles.shrink_to_fit();
        BundleRun { bundles: Bundles::new(bundles), lists, needs, lengths }
    }

    /// The bundles of some tasks of one patch: all of them, or those of one sweep.
    pub fn bundles_in(&self, tasks: &[usize], sweep: Option<usize>) -> Vec<BundleLists> {
        let position = self.layout.level_of(tasks[0]);
        let (level, strategy) = self.level(tasks[0]);
        let sweeps = &self.sweeps[position];
        let mut units = Vec::new();
        for &task in tasks {
            let is_wanted = |&unit: &Unit| sweep.is_none_or(|sweep| sweeps.of(level, strategy, unit) == sweep);
            let own = self.layout.units(task).filter(is_wanted);
            units.extend(own.map(|unit| TaskUnit { heavy: strategy.heavy_lists(level, unit), task, unit }));
        }
        units.sort_unstable();
        if sweeps.holds_trees() {
            // Each list of queries meets all the trees, and is then done with.
            units.sort_by_key(|own| own.heavy.queries);
        }

        let is_taken_apart = level.slides && !strategy.slides;
        let windows: Vec<_> = if is_taken_apart { (0..level.window_count()).map(Some).collect() } else { vec![None] };
        let mut bundles = Vec::new();
        for sharing in units.chunk_by(|a, b| a.heavy == b.heavy && a.task == b.task) {
            for &window in &windows {
                let units: SmallVec<_> = sharing.iter().map(|own| own.unit).collect();
                let route = strategy.route(level, &units, window);
                let twin = route.specs().find_map(|spec| strategy.twin_of(level, spec));
                let lists = route.specs().chain(twin).map(|spec| ListId { level: position, spec }).collect();
                let task = sharing[0].task;
                let row_sets = units.len() * level.window_count() / windows.len();
                let cost = self.layout.unit_cost(task) * units.len() as f64 / windows.len() as f64;
                let bundle = Bundle { task, level: position, units, window, whole: route.whole, row_sets, cost };
                bundles.push(BundleLists { bundle, lists });
            }
        }
        bundles
    }
}

/// A unit, after what decides its bundle and its turn.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TaskUnit {
    heavy: HeavyLists,
    task: usize,
    unit: Unit,
}
