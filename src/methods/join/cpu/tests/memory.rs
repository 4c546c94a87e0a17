//! Counts within a budget.

use std::collections::{BTreeSet, HashSet};

use super::{fastest, task_counts, usual};
use crate::methods::join::cpu::fit::TileWorkers;
use crate::methods::join::cpu::plan::CpuJoin;
use crate::methods::join::cpu::tree_sizes::{LevelFit, RouteNeeds};
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::placements::Placement;
use crate::methods::join::lists::spec::ListSpec;
use crate::methods::join::loops::band::STRIP;
use crate::methods::join::schedule::sampled::heavy_queries;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::schedule::sweeps::Sweeps;
use crate::methods::join::schedule::tile::Tile;
use crate::methods::join::testing::{pool, random_unit};
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::helpers::Helpers;
use crate::run::plan::Plan;
use crate::run::task::{Pass, Scheme};

fn tiles(join: &CpuJoin) -> Vec<Tile> {
    join.fit.limits.tiles(&join.fit.plan, &join.fit.plan.layout.all_tasks(), &pool(2)).map(Result::unwrap).collect()
}

#[test]
fn the_least_budget_gives_the_same_counts_and_a_byte_less_is_refused() {
    // Such a budget holds no whole circle, and no wide tree.
    let pool = pool(2);
    for size in [14, 15, 16] {
        let Err(crate::error::Error::TooLittleMemory { needed, .. }) = usual(size, Some(1), &pool) else {
            panic!("no minimum")
        };
        assert!(usual(size, Some(needed - 1), &pool).is_err());
        let [least, ample] =
            [Some(needed), None].map(|budget| task_counts(&usual(size, budget, &pool).unwrap(), &pool));
        assert_eq!(least, ample);
    }
}

#[test]
fn large_boards_fit_their_budgets_on_few_threads_or_many() {
    for (size, budget, threads) in [(24, 1 << 30, 2), (24, 1 << 30, 64), (28, 8 << 30, 2)] {
        let needs = usual(size, Some(budget), &pool(threads)).unwrap().sampler(&pool(threads)).unwrap().needs;
        assert!(needs.bytes <= budget && needs.workers >= 2, "N = {size}: {needs:?}");
    }
}

#[test]
fn a_tree_is_narrowed_only_if_its_builder_would_hold_up_the_other_threads() {
    let widest = |size, threads| {
        let join = usual(size, Some(64 << 30), &pool(threads)).unwrap();
        (0..join.tasks().len()).map(|task| join.fit.plan.level(task).1.width).max().unwrap()
    };
    assert_eq!([widest(20, 2), widest(24, 256)], [Tuning::USUAL.widest; 2]);
    assert!(widest(20, 256) < Tuning::USUAL.widest);
}

#[test]
fn each_tree_is_as_wide_as_its_own_rows_allow() {
    let pool = pool(1);
    let level = Level::new(26, 8, Pass::First, Scheme::Sliding).unwrap();
    let room = 1 << 30;
    let by_the_roomiest = LevelStrategy::new(&level, Tuning::USUAL, |own| RouteNeeds::of(&level, own).total() <= room);
    let LevelFit { strategy, lengths, needs } =
        LevelFit::new(&level, Tuning::USUAL, room, f64::INFINITY, &pool).unwrap();
    assert!(needs.total() <= room);
    let trees = strategy.wide_trees(&level);
    let widths = BTreeSet::from_iter(trees.iter().map(|tree| usize::from(tree.width)));
    assert!(widths.len() > 1 && widths.iter().all(|&width| width >= by_the_roomiest.width), "{widths:?}");
    assert!(widths.last() > Some(&by_the_roomiest.width));

    // The last tree has the most columns, and the last queries the widest rows.
    let queries = heavy_queries(&level, &strategy).last().unwrap();
    for spec in [ListSpec { width: 2, ..trees[trees.len() - 1] }, queries] {
        let room = lengths.most_placements(spec, &level);
        let placements = spec.placements(room, &level, &strategy.tuning, Helpers::NONE, pool.halt()).unwrap();
        let bound = lengths.footprint(spec, &level, &strategy).building;
        assert!(
            (placements.capacity() * size_of::<Placement>()) as u64 <= bound
                && bound < spec.footprint(&level, &strategy.tuning).building
        );
    }
}

#[test]
fn tables_of_slots_keep_within_a_threads_share_of_the_caches() {
    let pool = pool(1);
    let mut rng = fastrand::Rng::with_seed(8);
    for (size, k, scheme) in [(25, 6, Scheme::Fixed), (27, 8, Scheme::Fixed), (28, 8, Scheme::Sliding)] {
        let level = Level::new(size, k, Pass::First, scheme).unwrap();
        let unit = std::iter::repeat_with(|| random_unit(&level, &mut rng)).take(20).max().unwrap();
        let table_bytes = |cache_bytes| {
            let tuning = Tuning { cache_bytes, ..Tuning::USUAL };
            let strategy = LevelFit::new(&level, tuning, 1 << 40, f64::INFINITY, &pool).unwrap().strategy;
            let whole = strategy.route(&level, &[unit], None).whole;
            let band = whole.cut(strategy.band_groups(&whole, 1)).next().unwrap();
            band.len() * size_of::<[u16; STRIP]>()
        };
        let [small, large] = [1 << 20, 16 << 20].map(table_bytes);
        assert!(small < 1 << 20 && small < large && large < 16 << 20, "N = {size}: {small} and {large}");
    }
}

#[test]
fn lists_that_are_built_a_tile_early_change_no_count() {
    let pool = pool(8);
    for size in [15, 16] {
        let mut join = usual(size, None, &pool).unwrap();
        let expected = task_counts(&join, &pool);
        let one_route = |level| LevelStrategy::new(level, Tuning::USUAL, |_| true).route_footprint(level).kept;
        join.fit.limits.bytes = join.fit.plan.layout.levels.iter().map(one_route).collect();
        let mut early = 0;
        for pair in tiles(&join).windows(2) {
            early += join.fit.head_start(&join.fit.workers(&pair[0]), Some(&pair[1])).lists.len();
            let filling_the_room = TileWorkers { count: 8, bytes: join.fit.room };
            assert!(join.fit.head_start(&filling_the_room, Some(&pair[1])).lists.is_empty(), "they need spare memory");
        }
        assert!(early > 0, "N = {size}");
        assert_eq!(task_counts(&join, &pool), expected);
    }
}

#[test]
fn a_sweep_builds_each_of_its_trees_once_and_changes_no_count() {
    let pool = pool(2);
    // An odd board's wide tree is a smaller part of its route, so the rest of a tile needs more room.
    for (size, routes) in [(17, 3), (18, 2)] {
        let levels = Level::new(size, 6, Pass::First, Scheme::Sliding).into_iter().collect();
        let tuning = Tuning { widest: 2, ..Tuning::USUAL };
        let mut join = CpuJoin::new(levels, tuning, fastest(), Budget::new(size, Some(1 << 30)), &pool).unwrap();
        let expected = task_counts(&join, &pool);
        let (level, strategy) = join.fit.plan.level(0);
        let bytes = routes * strategy.route_footprint(level).kept;
        let (sweeps, lengths) = Sweeps::holding(bytes / 4 * 3, level, strategy, &pool).unwrap();
        (join.fit.plan.sweeps, join.fit.plan.lengths) = (vec![sweeps], vec![lengths]);
        join.fit.limits.bytes = vec![bytes];

        let tiles = tiles(&join);
        let sweeps: HashSet<_> =
            tiles.iter().map(|tile| join.fit.plan.holding_sweep(tile.runs[0].first()).unwrap()).collect();
        let trees: Vec<_> = tiles.iter().flat_map(|tile| &tile.fresh).filter(|list| list.spec.is_wide()).collect();
        assert!(tiles.iter().all(|tile| tile.footprint.kept <= bytes));
        assert!(sweeps.len() > 2 && trees.len() > 2 * sweeps.len() && tiles.len() > 2 * sweeps.len(), "N = {size}");
        assert_eq!(trees.iter().collect::<HashSet<_>>().len(), trees.len(), "N = {size}");
        assert_eq!(task_counts(&join, &pool), expected);
    }
}
