//! The lists that routes call for.

use crate::methods::join::geometry::diagonals::{Diagonals, central};
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::lists::block::{Block, transpose};
use crate::methods::join::lists::spec::List;
use crate::methods::join::lists::tree::Tree;
use crate::methods::join::schedule::route::Joins;
use crate::methods::join::schedule::sampled::SampledLengths;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::testing::{level, levels, pool, random_unit};
use crate::methods::join::tuning::{QueryForm, Tuning};
use crate::run::control::{Control, Halt};
use crate::run::helpers::Helpers;
use crate::run::task::{Pass, Scheme};

#[test]
fn footprints_bound_the_lists() {
    let mut rng = fastrand::Rng::with_seed(3);
    for level in (1..=24).flat_map(|size| levels(size, Scheme::Fixed)) {
        let query_form = [QueryForm::Vectors, QueryForm::Steps, QueryForm::Bunches][rng.usize(..3)];
        let tuning = Tuning { widest: 2, query_form, ..Tuning::USUAL };
        let strategy = LevelStrategy::new(&level, tuning, |_| true);
        for spec in strategy.route_of_rows(&level, random_unit(&level, &mut rng)).specs() {
            let bytes = match spec.build(&level, &tuning, Helpers::NONE, &Halt::default()).unwrap() {
                List::Queries(list) => list.bytes(),
                List::Steps(list) => {
                    size_of_val(&list.pairs[..]) + size_of_val(&list.chunks[..]) + 8 * list.groups.len()
                }
                List::Bunches(list) => {
                    size_of_val(&list.queries[..]) + size_of_val(&list.filters[..]) + size_of_val(&list.common[..])
                }
                List::Tree(tree) => size_of_val(&tree.blocks[..]) + size_of_val(&tree.nodes[..]),
            };
            assert!(bytes as u64 <= spec.footprint(&level, &tuning).kept, "N = {}, {spec:?}", level.size);
        }
    }
}

#[test]
fn sampled_footprints_bound_wide_trees_closely() {
    for (size, k) in [(20, 7), (21, 7), (21, 3), (22, 7), (22, 8)] {
        let level = Level::new(size, k, Pass::First, Scheme::Sliding).unwrap();
        let tuning = Tuning { widest: 2, ..Tuning::USUAL };
        let mut built = 0;
        let mut bounds = 0;
        let strategy = LevelStrategy::new(&level, tuning, |_| true);
        let lengths = SampledLengths::new(&level, &strategy, &pool(2)).unwrap();
        for tree in strategy.wide_trees(&level).into_iter().step_by(5) {
            let bytes =
                size_of_val(&tree.placements(0.0, &level, &tuning, Helpers::NONE, &Halt::default()).unwrap()[..]);
            let bound = lengths.footprint(tree, &level, &strategy).kept;
            // A placement takes 16 bytes, and in a tree a little over 10.
            let in_blocks = bytes.div_ceil(16 * 512) * size_of::<Block>();
            assert!(in_blocks as u64 <= bound, "N = {size}: {tree:?}");
            built += in_blocks as u64;
            bounds += bound;
        }
        assert!(built > 0 && bounds < built / 5 * 7, "N = {size}, k = {k}: {bounds} for {built}");
    }
}

#[test]
fn helpers_build_a_wide_tree_of_the_same_placements_and_nearly_as_deep() {
    let level = Level::new(22, 7, Pass::First, Scheme::Sliding).unwrap();
    // With leaves so small, the tree has enough of them to be shared, for more than one round.
    let tuning = Tuning { leaf: 32, ..Tuning::USUAL };
    let route = LevelStrategy::new(&level, tuning, |_| true).route_of_rows(&level, Unit { even: 300, odd: 300 });
    let Joins::Rows { heavy, .. } = route.joins else { panic!("it is one set of rows") };
    let spec = heavy.tree;
    let [alone, helped] = [1, 4].map(|threads| {
        let pool = pool(threads);
        let mut built = pool.map(1, 1, |_| Ok(spec.build(&level, &tuning, pool.helpers(), pool.halt())?)).unwrap();
        let Some(List::Tree(tree)) = built.pop() else { panic!("odd columns give a tree") };
        tree
    });
    let placements = |tree: &Tree| {
        let mut all = Vec::new();
        for node in &tree.nodes {
            for block in &tree.blocks[node.blocks.clone()] {
                let mut masks = block.free;
                transpose(&mut masks);
                for slot in (0..tuning.leaf).filter(|slot| block.present.words()[0] >> slot & 1 == 1) {
                    let diagonals = Diagonals(!masks[slot].words()[0]);
                    assert_eq!(central(diagonals) & node.common, node.common);
                    all.push((diagonals.0, block.column_sets[slot]));
                }
            }
        }
        all
    };
    let [mut expected, mut found] = [&alone, &helped].map(placements);
    assert!(expected.len() > 4 * 4096 * tuning.leaf && found != expected, "the helpers took no part");
    expected.sort_unstable();
    found.sort_unstable();
    assert!(found == expected);
    let shared_diagonals = |tree: &Tree| {
        tree.nodes.iter().map(|node| node.common.count_ones() as usize * node.blocks.len()).sum::<usize>() as f64
    };
    assert!(shared_diagonals(&helped) > 0.97 * shared_diagonals(&alone));
}

#[test]
fn building_a_list_notices_a_stop() {
    let level = level(28, 9);
    let control = Control::new();
    control.cancel();
    let strategy = LevelStrategy::smallest(&level, Tuning::USUAL);
    let halt = Halt::new(control);
    let route = strategy.route_of_rows(&level, Unit { even: 1000, odd: 1000 });
    assert!(route.specs().all(|spec| spec.build(&level, &Tuning::USUAL, Helpers::NONE, &halt).is_err()));
}
