//! Cutting a count into tiles.

use std::collections::HashSet;

use crate::methods::join::geometry::level::Level;
use crate::methods::join::schedule::plan::{JoinPlan, ListId};
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::schedule::tile::{Tile, TileLimits};
use crate::methods::join::tasks::layout::TaskLayout;
use crate::methods::join::testing::{levels, pool};
use crate::methods::join::tuning::Tuning;
use crate::run::task::{Pass, Scheme};

fn fastest_plan(levels: Vec<Level>) -> JoinPlan {
    let strategies = levels.iter().map(|level| LevelStrategy::new(level, Tuning::USUAL, |_| true)).collect();
    JoinPlan::new(TaskLayout::new(levels, &pool(2)).unwrap(), strategies)
}

/// Limits under which a tile has room for the lists of `routes` of the largest routes.
fn room_for(routes: u64, plan: &JoinPlan) -> TileLimits {
    let bytes = plan.levels().map(|(level, strategy)| routes * strategy.route_footprint(level).kept);
    TileLimits { bytes: bytes.collect(), enough_row_sets: usize::MAX, first_building: f64::INFINITY }
}

fn tiles(plan: &JoinPlan, limits: &TileLimits) -> Vec<Tile> {
    limits.tiles(plan, &plan.layout.all_tasks(), &pool(2)).map(Result::unwrap).collect()
}

#[test]
fn tiles_hold_each_bundle_once_with_its_lists_and_keep_to_their_limit() {
    for (size, routes) in [(17, 1), (17, 3), (18, 1), (18, 3), (18, 40)] {
        let plan = fastest_plan(levels(size, Scheme::Sliding));
        let limits = room_for(routes, &plan);
        let mut units = 0;
        let mut earlier = Vec::new();
        for tile in tiles(&plan, &limits) {
            assert_eq!(tile.footprint.kept, tile.lists.iter().map(|&list| plan.footprint(list).kept).sum::<u64>());
            assert!(tile.lists.iter().all(|list| tile.fresh.contains(list) != earlier.contains(list)));
            for bundle in tile.bundles() {
                let level = bundle.level;
                assert!(tile.footprint.kept <= limits.bytes[level]);
                assert!(plan.route(bundle).specs().all(|spec| tile.lists.contains(&ListId { level, spec })));
                units += bundle.row_sets / plan.layout.levels[level].window_count();
            }
            earlier = tile.lists;
        }
        assert_eq!(units, plan.layout.tasks.iter().map(|task| task.parts as usize).sum::<usize>());
    }
}

#[test]
fn tiles_can_start_small_and_double() {
    let plan = fastest_plan(levels(20, Scheme::Sliding));
    let tiles = tiles(&plan, &TileLimits { first_building: 1e7, ..room_for(1 << 20, &plan) });
    for (tile, most) in tiles.iter().zip([1e7, 2e7, 4e7, 8e7]) {
        assert!((most / 2.0..=most).contains(&tile.building), "{} against {most}", tile.building);
    }
    assert!((4..12).contains(&tiles.len()));
}

#[test]
fn a_wide_tree_is_built_once_even_if_tiles_hold_little_else() {
    for (size, scheme) in [(20, Scheme::Sliding), (21, Scheme::Fixed)] {
        let plan = fastest_plan(Level::new(size, 7, Pass::First, scheme).into_iter().collect());
        let built = tiles(&plan, &room_for(1, &plan)).into_iter().flat_map(|tile| tile.fresh);
        let trees: Vec<ListId> = built.filter(|list| list.spec.is_wide()).collect();
        assert!(trees.len() > 4 && trees.iter().collect::<HashSet<_>>().len() == trees.len(), "N = {size}");
    }
}
