//! Whole counts.

use std::collections::BTreeMap;

use super::{TECHNIQUES, fastest, task_counts};
use crate::board::published;
use crate::methods::join::cpu::plan::CpuJoin;
use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::lists::spec::List;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::testing::{SCHEMES, levels, pool};
use crate::methods::join::tuning::{Technique, Tuning};
use crate::run::budget::Budget;
use crate::run::control::Halt;
use crate::run::helpers::Helpers;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::task::{Pass, Scheme, TaskName};
use crate::simd::kernel::Isa;

/// The levels that have solutions. Both schemes, and any second pass, must agree on each.
fn solutions_by_level(size: usize, double_check: bool, isa: Isa) -> Vec<(u8, u128)> {
    let pool = pool(2);
    let passes = Pass::all(double_check);
    let count = |&scheme| {
        let join = CpuJoin::new(Level::all(size, passes, scheme), Tuning::USUAL, isa, Budget::new(size, None), &pool);
        let tally = join.unwrap().count_all(&pool).unwrap();
        assert_eq!(tally.total(passes).ok(), published::TOTAL.get(size), "{scheme:?} on {isa:?}");
        tally.subtotals().filter(|&(_, solutions)| solutions > 0).collect()
    };
    let by_scheme: Vec<Vec<_>> = SCHEMES[size % 2..].iter().map(count).collect();
    assert_eq!(by_scheme.first(), by_scheme.last());
    by_scheme[0].clone()
}

#[test]
fn both_schemes_give_the_published_counts_on_every_kernel() {
    for (size, isa) in (0..=15).flat_map(|size| Isa::available().map(move |isa| (size, isa))) {
        solutions_by_level(size, true, isa);
    }
}

#[test]
fn levels_of_13_and_16() {
    assert_eq!(solutions_by_level(13, true, fastest()), [(2, 16), (3, 14_256), (4, 58_392), (5, 1048)]);
    assert_eq!(solutions_by_level(16, true, fastest()), [(4, 12_486_228), (5, 2_286_132), (6, 152)]);
}

#[test]
#[ignore = "slow"]
fn slow_levels_of_17_to_20() {
    for (size, isa) in (17..=18).flat_map(|size| Isa::available().map(move |isa| (size, isa))) {
        solutions_by_level(size, false, isa);
    }
    let nineteen = [(3, 26_296), (4, 156_210_840), (5, 3_508_201_080), (6, 1_298_380_976), (7, 5_238_656)];
    assert_eq!(solutions_by_level(19, true, fastest()), nineteen);
    let twenty = [(5, 30_209_032_792), (6, 8_807_622_928), (7, 12_533_164)];
    assert_eq!(solutions_by_level(20, false, fastest()), twenty);
}

fn inflated(counts: &BTreeMap<TaskName, u128>, factor: u128) -> BTreeMap<TaskName, u128> {
    counts.iter().map(|(&name, count)| (name, count * factor)).collect()
}

#[test]
fn a_tasks_count_depends_on_no_tuning_kernel_or_number_of_threads() {
    let mut rng = fastrand::Rng::with_seed(12);
    for (size, scheme) in [12, 13, 14].into_iter().flat_map(|size| SCHEMES[size % 2..].iter().map(move |&s| (size, s)))
    {
        let count = |tuning, isa, pool: Pool| {
            task_counts(
                &CpuJoin::new(levels(size, scheme), tuning, isa, Budget::new(size, None), &pool).unwrap(),
                &pool,
            )
        };
        let expected = count(Tuning::USUAL, fastest(), pool(1));
        for isa in Isa::available() {
            let drawn = TECHNIQUES.map(|technique| Tuning {
                widest: 1 << rng.u32(..5),
                leaf: rng.usize(8..=100),
                folds: rng.bool(),
                widens_slots: rng.bool(),
                turns_rows_from: rng.usize(..20),
                large_cells_from: rng.usize(..10),
                band_groups: rng.usize(3..=40),
                narrow_bits: rng.u32(1..=6),
                ..technique
            });
            for tuning in Tuning::LOWERED.into_iter().chain(TECHNIQUES).chain(drawn) {
                let expected = inflated(&expected, tuning.inflation());
                assert_eq!(count(tuning, isa, pool(rng.usize(1..=5))), expected, "N = {size}, {isa:?}, {tuning:?}");
            }
        }
    }
}

/// Copies of the queries take the sums of a circle's light tables over 15 bits, and some of them over 16.
#[test]
fn circles_keep_their_counts_when_narrow_cells_fill() {
    let pool = pool(2);
    let count = |copies, isa| {
        let tuning = Tuning { copies, ..Tuning::USUAL };
        let circles = levels(12, Scheme::Sliding).into_iter().filter(|level| level.slides).collect();
        task_counts(&CpuJoin::new(circles, tuning, isa, Budget::new(12, None), &pool).unwrap(), &pool)
    };
    for (copies, isa) in [1001, 4097].into_iter().flat_map(|copies| Isa::available().map(move |isa| (copies, isa))) {
        assert_eq!(
            count(copies, isa),
            inflated(&count(1, isa), (copies * copies) as u128),
            "{copies} copies on {isa:?}"
        );
    }
}

#[test]
fn trees_with_images_and_trees_of_mixed_widths_change_no_count() {
    let pool = pool(2);
    let mut rng = fastrand::Rng::with_seed(15);
    for (size, scheme) in [(13, Scheme::Fixed), (15, Scheme::Fixed), (16, Scheme::Sliding)] {
        let join = |turns_rows_from| {
            let tuning = Tuning { turns_rows_from, filters_from: 0.0, ..Tuning::USUAL };
            let levels = Level::all(size, Pass::all(true), scheme);
            CpuJoin::new(levels, tuning, fastest(), Budget::new(size, None), &pool).unwrap()
        };
        let bundles = |join: &CpuJoin| {
            let runs = join.fit.plan.bundle_runs(&join.fit.plan.layout.all_tasks(), &pool);
            runs.map(|run| run.unwrap().bundles.each.len()).sum::<usize>()
        };
        let upright = join(usize::MAX);
        let expected = task_counts(&upright, &pool);
        let mut turning = join(0);
        let whole_trees = bundles(&turning);
        assert_eq!(whole_trees < bundles(&upright), size % 2 == 1, "N = {size}");
        assert_eq!(task_counts(&turning, &pool), expected, "N = {size}");

        let plan = &mut turning.fit.plan;
        for (level, strategy) in plan.layout.levels.iter().zip(&mut plan.strategies) {
            while strategy.own_widths.len() < level.family(level.query_rows().other()).len() {
                let width = (strategy.width >> rng.u32(..4)).max(1);
                strategy.own_widths.extend(vec![width as u8; strategy.width]);
            }
        }
        assert!(bundles(&turning) > whole_trees);
        assert_eq!(task_counts(&turning, &pool), expected, "N = {size}");
    }
}

#[test]
fn the_self_test_takes_deep_and_wide_trees_in_bands() {
    let mut seen = Vec::new();
    for (tuning, level) in Tuning::LOWERED
        .into_iter()
        .zip(SCHEMES)
        .flat_map(|(own, scheme)| levels(12, scheme).into_iter().map(move |l| (own, l)))
    {
        let strategy = LevelStrategy::new(&level, tuning, |_| true);
        let last = level.family(Parity::Odd).len() as Rank - 1;
        let route = strategy.route_of_rows(&level, Unit { even: last, odd: last });
        let has_bands = strategy.band_groups(&route.whole, 1) < route.whole.groups.len();
        for spec in route.specs() {
            if let List::Tree(tree) = spec.build(&level, &tuning, Helpers::NONE, &Halt::default()).unwrap()
                && tree.nodes.iter().any(|node| node.diagonals != 0)
            {
                seen.push((spec.technique, spec.width > 1, has_bands));
            }
        }
    }
    for path in [
        (Technique::Slots, false, true),
        (Technique::Slots, true, true),
        (Technique::Sparse, true, true),
        (Technique::FilteredLanes, false, true),
    ] {
        assert!(seen.contains(&path), "{path:?} is not among {seen:?}");
    }
}
