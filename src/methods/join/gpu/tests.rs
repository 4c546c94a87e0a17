//! The GPU join against the CPU's. `scripts/test-gpu` runs these on the emulator, and `scripts/check-gpu` on a card.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::sync::{Mutex, mpsc};

use super::device::Device;
use super::kernel_set::KernelSet;
use super::plan::GpuJoin;
use super::proof::open;
use super::spot_check::SpotCheck;
use crate::error::Error;
use crate::methods::join::cpu::plan::CpuJoin;
use crate::methods::join::geometry::diagonals::Diagonals;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::lists::placements::Placement;
use crate::methods::join::lists::spec::ListSpec;
use crate::methods::join::schedule::plan::JoinPlan;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::tasks::layout::TaskLayout;
use crate::methods::join::testing::random_board;
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::control::Control;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::task::{Pass, Scheme, TaskName};
use crate::simd::kernel::{Isa, Kernel};

/// Both, unless an environment variable names one.
fn kernel_sets() -> Vec<KernelSet> {
    match std::env::var("KERNEL_SETS").as_deref() {
        Ok("proven") => vec![KernelSet::PROVEN],
        Ok("trial") => vec![KernelSet::TRIAL],
        _ => vec![KernelSet::PROVEN, KernelSet::TRIAL],
    }
}

fn pool() -> Pool {
    Pool::new(num_cpus::get(), &[], Control::new()).unwrap()
}

fn counts(plan: &dyn Plan, tasks: &[usize], pool: &Pool) -> BTreeMap<TaskName, u128> {
    let (sender, records) = mpsc::channel();
    plan.count(tasks, pool, &TaskResults::new(pool, 1.0, Some(sender))).unwrap();
    records.into_iter().map(|record| (record.name, record.count)).collect()
}

fn on_gpus(
    kernels: &KernelSet,
    levels: Vec<Level>,
    tuning: Tuning,
    budget: Option<u64>,
    pool: &Pool,
) -> Result<GpuJoin, Error> {
    let size = levels.first().map_or(0, |level| level.size);
    GpuJoin::on(open(&Device::AllGpus, kernels, pool)?, kernels, levels, tuning, Budget::new(size, budget), pool)
}

/// Compares some tasks, or all of them, as each set of kernels counts them.
fn assert_matches_cpu(
    levels: impl Fn() -> Vec<Level>,
    tuning: Tuning,
    budget: impl Fn(&KernelSet) -> Option<u64>,
    tasks: Option<&[usize]>,
) {
    let pool = pool();
    let size = levels().first().map_or(0, |level| level.size);
    let cpu =
        CpuJoin::new(levels(), Tuning::USUAL, Isa::new(Kernel::Auto).unwrap(), Budget::new(size, None), &pool).unwrap();
    let all: Vec<usize> = (0..cpu.tasks().len()).collect();
    let tasks = tasks.unwrap_or(&all);
    let mut expected = counts(&cpu, tasks, &pool);
    expected.values_mut().for_each(|count| *count *= tuning.inflation());
    assert_eq!(expected.len(), tasks.len());
    for kernels in &kernel_sets() {
        let gpu = on_gpus(kernels, levels(), tuning, budget(kernels), &pool).unwrap();
        assert_eq!(counts(&gpu, tasks, &pool), expected, "N = {size}, trial: {}, {tuning:?}", kernels.is_trial);
    }
}

#[test]
#[ignore = "needs a GPU or its emulator"]
fn every_task_of_both_passes_and_schemes_matches_the_cpu() {
    let sliding = (0..=14).step_by(2).map(|size| (size, Scheme::Sliding));
    for (size, scheme) in (0..=13).map(|size| (size, Scheme::Fixed)).chain(sliding) {
        assert_matches_cpu(|| Level::all(size, Pass::all(true), scheme), Tuning::USUAL, |_| None, None);
    }
}

#[test]
#[ignore = "needs a GPU or its emulator"]
fn every_task_of_a_board_with_constraints_matches_the_cpu() {
    let mut rng = fastrand::Rng::with_seed(26);
    for kind in 0..20 {
        let board = random_board(9 + kind % 4, kind, &mut rng);
        let tuning = Tuning { sparse_from: [2, 5][kind / 10], ..Tuning::USUAL };
        assert_matches_cpu(|| Level::of_board(&board, Pass::all(true), Scheme::Fixed), tuning, |_| None, None);
    }
}

#[test]
#[ignore = "needs a GPU or its emulator"]
fn no_tuning_changes_a_count() {
    let mut rng = fastrand::Rng::with_seed(13);
    for (size, scheme) in [(12, Scheme::Fixed), (12, Scheme::Sliding), (13, Scheme::Fixed)] {
        for sparse_from in [0, usize::MAX] {
            let widest = 2 << rng.u32(..4);
            let leaf = rng.usize(16..=100);
            let band_groups = rng.usize(3..=20);
            let tuning = Tuning { sparse_from, widest, leaf, band_groups, folds: rng.bool(), ..Tuning::USUAL };
            assert_matches_cpu(|| Level::all(size, Pass::all(false), scheme), tuning, |_| None, None);
        }
    }
}

/// Such a budget holds no whole circle, no wide tree, and a single route in each tile.
#[test]
#[ignore = "needs a GPU or its emulator"]
fn the_least_budget_gives_the_same_counts() {
    for size in [12, 13] {
        let levels = || Level::all(size, Pass::all(false), Scheme::Sliding);
        let least = |kernels: &KernelSet| match on_gpus(kernels, levels(), Tuning::USUAL, Some(1), &pool()) {
            Err(Error::TooLittleMemory { needed, .. }) => Some(needed),
            _ => panic!("no minimum"),
        };
        assert_matches_cpu(levels, Tuning::USUAL, least, None);
    }
}

/// This many copies make each slot's counter roll over thousands of times, and a thread's sum pass 32 bits.
#[test]
#[ignore = "needs a GPU or its emulator"]
fn counters_and_sums_carry() {
    for (size, sparse_from) in [(5, 0), (6, usize::MAX)] {
        let tuning = Tuning { copies: 70_001, sparse_from, ..Tuning::USUAL };
        assert_matches_cpu(|| Level::all(size, Pass::all(false), Scheme::Sliding), tuning, |_| None, None);
    }
}

/// Queries with their queens in random columns, and placements that take a few random diagonals.
fn random_placements(spec: ListSpec, groups: &Range<usize>, level: &Level) -> Vec<Placement> {
    let mut rng = fastrand::Rng::with_seed(spec.lattice.colour as u64);
    let width = level.family(Parity::Even).width;
    let draw = |_| {
        let mut placement = Placement::default();
        if spec.lattice.columns == Parity::Odd {
            placement.diagonals = Diagonals(rng.u64(..) & rng.u64(..) & rng.u64(..));
            placement.column_set = rng.u16(..spec.column_sets);
            return placement;
        }
        let mut columns: Vec<usize> = (0..width).collect();
        rng.shuffle(&mut columns);
        for (index, (row, column)) in spec.lattice.board_rows(level).zip(columns).enumerate() {
            placement.diagonals.0 |= Diagonals::through(level.size, row, 2 * column as isize).0;
            placement.pairs[index / 2] += (if index % 2 == 0 { column } else { column * width }) as u8;
        }
        placement.column_set = rng.usize(groups.clone()) as u16;
        placement
    };
    (0..3000).map(draw).collect()
}

/// Real lists of such long queries take minutes to build.
#[test]
#[ignore = "needs a GPU or its emulator"]
fn queries_of_seven_to_twelve_queens_match_the_cpu() {
    let pool = pool();
    for kernels in &kernel_sets() {
        let gpus = open(&Device::AllGpus, kernels, &pool).unwrap();
        for (size, k) in [(26, 7), (30, 8), (24, 9), (26, 10), (28, 11), (32, 12)] {
            let level = Level::new(size, k, Pass::First, Scheme::Sliding).unwrap();
            if gpus.iter().any(|gpu| gpu.limits.shared_bytes < kernels.most_shared_bytes(&level)) {
                writeln!(std::io::stderr(), "SKIPPED: N = {size} needs more shared memory").unwrap();
                continue;
            }
            let strategies = vec![LevelStrategy::new(&level, kernels.tuning(&level, Tuning::USUAL), |_| true)];
            let plan = &JoinPlan::new(TaskLayout::new(vec![level], &pool).unwrap(), strategies);
            let check = SpotCheck { gpus: &gpus, kernels, plan, gpus_in_use: Mutex::new(()), halt: pool.halt() };
            let placements = |spec, groups: &_| Ok(random_placements(spec, groups, &plan.layout.levels[0]));
            assert!(check.compare(plan.layout.tasks.len() / 2, placements).unwrap() > 0, "N = {size}");
        }
    }
}

/// The sizes in an environment variable, or else these.
fn sizes(variable: &str, usual: &str) -> Vec<usize> {
    std::env::var(variable).as_deref().unwrap_or(usual).split_whitespace().map(|size| size.parse().unwrap()).collect()
}

#[test]
#[ignore = "needs a GPU or its emulator"]
fn bands_of_large_boards_match_the_cpu() {
    let pool = pool();
    for size in sizes("BAND_SIZES", "19 22 24 28") {
        for kernels in &kernel_sets() {
            let levels = Level::all(size, Pass::all(false), Scheme::Sliding);
            let gpu = on_gpus(kernels, levels, Tuning::USUAL, None, &pool).unwrap();
            assert!(gpu.spot_check(&pool).unwrap().iter().all(|&count| count > 0), "N = {size}");
        }
    }
}

#[test]
#[ignore = "needs a GPU or its emulator"]
fn sampled_tasks_of_every_level_match_the_cpu() {
    let mut rng = fastrand::Rng::with_seed(28);
    for size in sizes("TASK_SIZES", "24 28") {
        let levels = || Level::all(size, Pass::all(false), Scheme::Sliding);
        let layout = TaskLayout::new(levels(), &pool()).unwrap();
        let by_level = layout.tasks_by_level().into_iter();
        let mut tasks: Vec<usize> = by_level.flat_map(|tasks| rng.choose_multiple(tasks, 2)).collect();
        tasks.sort_unstable();
        assert_matches_cpu(levels, Tuning::USUAL, |_| None, Some(&tasks));
    }
}
