//! Where the join's time goes, level by level, for the benchmark `levels`.

use cpu_time::ProcessTime;
use rustc_hash::FxHashSet;

use super::plan::CpuJoin;
use super::task_samples::{TaskSample, TaskSamples};
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::control::Control;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::task::{Pass, Scheme};
use crate::simd::kernel::{Isa, Kernel};

/// One way to count a board on one thread.
#[derive(Clone, Copy)]
pub struct Profiler {
    /// N.
    pub size: usize,
    /// How the count is cut into tasks.
    pub scheme: Scheme,
    /// The thresholds.
    pub tuning: Tuning,
    /// The kernel.
    pub kernel: Kernel,
    /// The budget, in bytes.
    pub memory: Option<u64>,
    /// Whether to count one task of each sampled level in full, as a check on the samples.
    pub counts_a_task: bool,
}

/// The CPU time of one level.
#[derive(Default)]
pub struct LevelProfile {
    /// How the heavy colour's hits reach the table.
    pub technique: String,
    /// All of its time.
    pub seconds: f64,
    /// The part of that which builds lists. Only samples tell it, and what follows.
    pub building_seconds: f64,
    /// The time for which the samples themselves were counted.
    pub sampled_seconds: f64,
    /// The mean number of groups in a band.
    pub groups: f64,
    /// The mean number of row sets in a heavy tree.
    pub row_sets: f64,
    /// The samples in which narrow cells were too small, so that something was counted twice.
    pub repeated: usize,
    /// The time of one whole task with its lists, and what samples of that task make of it.
    pub task_seconds: Option<[f64; 2]>,
}

impl Profiler {
    /// The k of each level.
    pub fn levels(&self) -> Vec<usize> {
        Level::all(self.size, &[Pass::First], self.scheme).iter().map(|level| level.k).collect()
    }

    /// Estimates a level's time from samples that are evenly spread through it. With none, it counts the whole level.
    pub fn time(&self, k: usize, samples: usize) -> Result<LevelProfile, Error> {
        let pool = Pool::new(1, &[], Control::new())?;
        let began = ProcessTime::now();
        let mut levels = Level::all(self.size, &[Pass::First], self.scheme);
        levels.retain(|level| level.k == k);
        let isa = Isa::new(self.kernel)?;
        let join = CpuJoin::new(levels, self.tuning, isa, Budget::new(self.size, self.memory), &pool)?;
        let plan = &join.fit.plan;
        let technique = plan.strategies.iter().map(|strategy| format!("{:?}", strategy.heavy)).collect();
        let mut profile = LevelProfile { technique, ..LevelProfile::default() };
        let tasks = join.tasks();
        if samples == 0 || tasks.is_empty() {
            join.count_all(&pool)?;
            return Ok(LevelProfile { seconds: began.elapsed().as_secs_f64(), ..profile });
        }

        let (_, sampler) = TaskSamples::new(&join.fit, isa, &pool)?;
        let step = tasks.iter().map(|task| task.cost).sum::<f64>() / samples as f64;
        let mut task = 0;
        let mut end = tasks[0].cost;
        let mut middle = 0;
        for draw in 0..samples {
            while end < (draw as f64 + 0.5) * step {
                task += 1;
                end += tasks[task].cost;
            }
            let TaskSample { sample, building_seconds: building, sampled_seconds, .. } =
                sampler.take(task, &mut fastrand::Rng::with_seed(draw as u64))?;
            let scale = step / tasks[task].cost;
            profile.seconds += (sample.seconds + building) * scale;
            profile.building_seconds += building * scale;
            profile.sampled_seconds += sampled_seconds;
            profile.groups += sample.groups as f64 / samples as f64;
            profile.row_sets += sample.row_sets as f64 / samples as f64;
            profile.repeated += usize::from(sample.was_repeated);
            middle = if draw == samples / 2 { task } else { middle };
        }
        if self.counts_a_task {
            // Tasks stray from their expected costs by up to twice, so the task is held to samples of itself.
            let own = sampler.of_one_task(middle, samples, &mut fastrand::Rng::with_seed(0))?;
            let joining = own.iter().map(|sample| sample.seconds).sum::<f64>() / samples as f64 * tasks[middle].cost;
            let lists = FxHashSet::from_iter(plan.bundles_in(&[middle], None).into_iter().flat_map(|own| own.lists));
            let building = own[0].building_pace * lists.into_iter().map(|list| plan.building_cost(list)).sum::<f64>();
            let began = ProcessTime::now();
            join.count(&[middle], &pool, &TaskResults::new(&pool, 1.0, None))?;
            profile.task_seconds = Some([began.elapsed().as_secs_f64(), joining + building]);
        }
        Ok(profile)
    }
}
