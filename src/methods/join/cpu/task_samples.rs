//! Samples of a count's tasks, for estimates.
//!
//! On the largest boards, building a wide tree takes several times as long as a sample of its work. So some more of the
//! tree's bundles are sampled while it is there, and they stand in for the level's next draws. That adds no bias: the
//! tree was drawn in proportion to the cost of its units, and each bundle in proportion to its part of that.

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::fit::CpuFit;
use super::lone_route::LoneRoute;
use super::sample::{Sample, take_sample};
use crate::error::Error;
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::schedule::building_costs::BuildingCosts;
use crate::methods::join::schedule::bundle::Bundle;
use crate::methods::join::schedule::plan::ListId;
use crate::run::budget::Budget;
use crate::run::helpers::Helpers;
use crate::run::pool::Pool;
use crate::run::sampler::{Needs, Probe};
use crate::simd::kernel::Isa;

/// A wide tree that costs this much, which is some seconds, is shared by this many samples.
const SLOW_TREE: f64 = 5e9;
const SHARING: usize = 6;

/// What a sample suggests about a whole task.
pub struct TaskSample {
    pub sample: Sample,
    /// The time of the task's part of the lists.
    pub building_seconds: f64,
    /// The same for all the samples that shared a tree.
    pub cluster: Option<usize>,
    /// The time of all the samples that were counted for this draw, of which later draws may get some.
    pub sampled_seconds: f64,
}

impl TaskSample {
    pub fn probe(&self) -> Probe {
        Probe { cluster: self.cluster, ..Probe::new(self.sample.count, self.sample.seconds + self.building_seconds) }
    }
}

pub struct TaskSamples<'a> {
    fit: &'a CpuFit,
    isa: Isa,
    pool: &'a Pool,
    building_costs: BuildingCosts,
    /// See [`SLOW_TREE`].
    slow_tree: f64,
    /// For each level, samples of one unit of cost that no draw has used yet, each with its cluster.
    spare: Mutex<FxHashMap<usize, Vec<(Sample, usize)>>>,
}

impl<'a> TaskSamples<'a> {
    /// It also finds what the whole count needs.
    pub fn new(fit: &'a CpuFit, isa: Isa, pool: &'a Pool) -> Result<(Needs, Self), Error> {
        let (needs, building_costs) = survey(fit, pool)?;
        Ok((needs, Self { fit, isa, pool, building_costs, slow_tree: SLOW_TREE, spare: Mutex::default() }))
    }

    /// Tasks must be drawn in proportion to their costs.
    pub fn take(&self, task: usize, rng: &mut fastrand::Rng) -> Result<TaskSample, Error> {
        let plan = &self.fit.plan;
        let position = plan.layout.level_of(task);
        let spare = || self.spare.lock().expect("no worker panics");
        let taken = spare().get_mut(&position).and_then(Vec::pop);
        let (sample, cluster, sampled_seconds) = match taken {
            Some((sample, cluster)) => (sample, Some(cluster), 0.0),
            None => {
                let samples = self.of_one_tree(task, rng)?;
                let sampled_seconds = samples.iter().map(|sample| sample.own_seconds).sum();
                let mut samples = samples.into_iter();
                let first = samples.next().expect("the task itself is sampled");
                let cluster = (samples.len() > 0).then_some(task);
                spare().entry(position).or_default().extend(samples.map(|sample| (sample, task)));
                (first, cluster, sampled_seconds)
            }
        };
        let building_seconds = sample.building_pace * self.building_costs.of_task(plan, task);
        Ok(TaskSample {
            sample: sample.times(plan.layout.tasks[task].cost),
            building_seconds,
            cluster,
            sampled_seconds,
        })
    }

    /// A sample from this task, and more from its tree if that is slow to build. Each is of one unit of cost.
    fn of_one_tree(&self, task: usize, rng: &mut fastrand::Rng) -> Result<Vec<Sample>, Error> {
        let plan = &self.fit.plan;
        let (level, strategy) = plan.level(task);
        let unit = rng.choice(Vec::from_iter(plan.layout.units(task))).expect("a task has units");
        let mut units = vec![(task, unit)];
        if strategy.width > 1 && strategy.tree_cost(level) >= self.slow_tree {
            units.extend(self.draw_from_tree_of(task, unit, rng));
        }
        self.of_units(units, rng)
    }

    /// Samples of this task alone, each of one unit of cost. They are evenly spread, so that neighbours share their lists.
    pub fn of_one_task(&self, task: usize, samples: usize, rng: &mut fastrand::Rng) -> Result<Vec<Sample>, Error> {
        let units = Vec::from_iter(self.fit.plan.layout.units(task));
        let unit = |draw: usize| units[(2 * draw + 1) * units.len() / (2 * samples)];
        self.of_units((0..samples).map(|draw| (task, unit(draw))).collect(), rng)
    }

    /// A sample from each of these units of one level, which come with their tasks.
    fn of_units(&self, units: Vec<(usize, Unit)>, rng: &mut fastrand::Rng) -> Result<Vec<Sample>, Error> {
        let plan = &self.fit.plan;
        let (level, strategy) = plan.level(units[0].0);
        let mut lone = LoneRoute::new(level, &strategy.tuning, self.isa, self.pool.halt());
        let sample = |(task, unit)| {
            let bundles = plan.bundles_in(&[task], None).into_iter().map(|own| own.bundle);
            let windows: Vec<Bundle> = bundles.filter(|bundle| bundle.units.contains(&unit)).collect();
            let bundle = rng.choice(&windows).expect("each unit has a bundle");
            let build = |spec| plan.build(ListId { level: bundle.level, spec }, Helpers::NONE, self.pool);
            Ok(take_sample(plan.route(bundle), level, strategy, &mut lone, build, rng)?.times(1.0 / bundle.cost))
        };
        let samples = units.into_iter().map(sample).collect::<Result<Vec<Sample>, Error>>()?;
        // Only the first is sure to have built a tree, and trees are most of the building.
        let building_pace = samples[0].building_pace;
        Ok(samples.into_iter().map(|sample| Sample { building_pace, ..sample }).collect())
    }

    /// Further units that have this one's heavy tree, each with its task, drawn in proportion to their costs.
    fn draw_from_tree_of(&self, task: usize, unit: Unit, rng: &mut fastrand::Rng) -> Vec<(usize, Unit)> {
        let layout = &self.fit.plan.layout;
        let (level, strategy) = self.fit.plan.level(task);
        let tree = |unit| {
            let lists = strategy.heavy_lists(level, unit);
            (lists.tree, lists.has_images)
        };
        let mut drawn = vec![(task, unit); SHARING - 1];
        let mut cost_so_far = 0.0;
        for other in (0..layout.tasks.len()).filter(|&other| layout.level_of(other) == layout.level_of(task)) {
            let cost = layout.unit_cost(other);
            for sharing in layout.units(other).filter(|&own| tree(own) == tree(unit)) {
                // Reservoir sampling: each place takes a unit with the chance of its share of the cost so far.
                cost_so_far += cost;
                drawn.iter_mut().filter(|_| rng.f64() * cost_so_far < cost).for_each(|place| *place = (other, sharing));
            }
        }
        drawn
    }
}

/// Goes through the tiles of the whole count, without building or counting anything.
fn survey(fit: &CpuFit, pool: &Pool) -> Result<(Needs, BuildingCosts), Error> {
    let CpuFit { plan, limits, room, task_bytes, .. } = fit;
    let mut tiles = limits.tiles(plan, &plan.layout.all_tasks(), pool).peekable();
    let mut costs = BuildingCosts::default();
    let mut fewest_workers = pool.threads();
    let mut peak = 0;
    while let Some(tile) = tiles.next().transpose()? {
        let next = tiles.peek().and_then(|next| next.as_ref().ok());
        let workers = fit.workers(&tile);
        costs.add(plan, &tile);
        fewest_workers = fewest_workers.min(workers.count);
        peak = peak.max(tile.footprint.peak(*room, pool.threads())).max(fit.head_start(&workers, next).bytes);
    }
    let needs = Needs {
        workers: fewest_workers,
        probes: fit.lone_routes(),
        bytes: Budget::needed(task_bytes + peak, pool.threads()),
    };
    Ok((needs, costs))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::published;
    use crate::methods::join::testing::{levels, pool};
    use crate::methods::join::tuning::Tuning;
    use crate::run::task::{Pass, Scheme};
    use crate::simd::kernel::Kernel;

    #[test]
    fn samples_that_share_trees_still_come_to_the_published_count() {
        const DRAWS: usize = 30_000;
        let pool = pool(1);
        let mut levels = levels(13, Scheme::Fixed);
        levels.retain(|level| level.pass == Pass::First);
        let tuning = Tuning { sparse_from: 0, turns_rows_from: 0, ..Tuning::USUAL };
        let fit = CpuFit::new(levels, tuning, Budget::new(13, None), &pool).unwrap();
        let (_, mut samples) = TaskSamples::new(&fit, Isa::new(Kernel::Auto).unwrap(), &pool).unwrap();
        samples.slow_tree = 0.0;

        let tasks = &fit.plan.layout.tasks;
        let cost: f64 = tasks.iter().map(|task| task.cost).sum();
        let mut rng = fastrand::Rng::with_seed(3);
        let mut solutions = 0.0;
        let mut shared = 0;
        for _ in 0..DRAWS {
            let mut point = rng.f64() * cost;
            let is_drawn = |task: &usize| {
                point -= tasks[*task].cost;
                point < 0.0
            };
            let task = (0..tasks.len()).find(is_drawn).unwrap();
            let probe = samples.take(task, &mut rng).unwrap().probe();
            solutions += probe.count * cost / tasks[task].cost / DRAWS as f64;
            shared += usize::from(probe.cluster.is_some());
        }
        let ratio = solutions / published::TOTAL.get(13).unwrap() as f64;
        assert!(shared > DRAWS / 2 && (ratio - 1.0).abs() < 0.03, "{shared} shared, and {ratio} times the count");

        for task in 0..tasks.len() {
            let sharing = samples.of_one_tree(task, &mut rng).unwrap();
            assert!(sharing.iter().all(|own| own.building_pace == sharing[0].building_pace), "each pays for the tree");
        }

        samples.spare = Mutex::default();
        let task = (0..tasks.len()).find(|&task| fit.plan.level(task).1.width > 1).unwrap();
        let draws = Vec::from_iter((0..SHARING).map(|_| samples.take(task, &mut rng).unwrap()));
        let counted: f64 = draws.iter().map(|draw| draw.sample.own_seconds).sum();
        assert!((draws[0].sampled_seconds - counted).abs() < 1e-12, "the first draw counts them all");
        assert!(draws[1..].iter().all(|draw| draw.sampled_seconds == 0.0));
    }
}
