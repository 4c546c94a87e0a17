//! The join against independent oracles: published tables, the textbook join, and plain searches of
//! single cells.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::mpsc;

use super::block::transpose;
use super::lattice::{Diagonals, Lattice, MAX_ROW_PAIRS, Placement};
use super::layout::Layout;
use super::level::{Colour, Level, Unit};
use super::lines::{Parity, Rank};
use super::list::{List, Recipe};
use super::queries::central;
use super::route::Tactics;
use super::sweeps::Sweeps;
use super::tile::Tile;
use super::tree::Tree;
use super::tuning::{QueryForm, Technique};
use super::workbench::{Piece, Workbench};
use super::{CpuJoin, Tuning};
use crate::board::{MAX_SIZE, published};
use crate::run::memory::Budget;
use crate::run::{Control, Crew, Halt, Helpers, Ledger, Pass, Plan, Scheme, TaskName};
use crate::simd::{Isa, Kernel};

const SCHEMES: [Scheme; 2] = [Scheme::Fixed, Scheme::Sliding];

/// Each technique for every colour that can take it.
const TECHNIQUES: [Tuning; 3] = [
    Tuning { slots_from: f64::INFINITY, scan_from: usize::MAX, ..Tuning::USUAL },
    Tuning { slots_from: 0.0, scan_from: usize::MAX, ..Tuning::USUAL },
    Tuning { scan_from: 0, ..Tuning::USUAL },
];

fn crew(threads: usize) -> Crew {
    Crew::new(threads, &[], Control::new()).unwrap()
}

fn fastest() -> Isa {
    Isa::new(Kernel::Auto).unwrap()
}

fn levels(size: usize, scheme: Scheme) -> Vec<Level> {
    Level::all(size, Pass::all(false), scheme)
}

fn level(size: usize, k: usize) -> Level {
    Level::new(size, k, Pass::First, Scheme::Fixed).unwrap()
}

fn usual(size: usize, budget: Option<u64>, crew: &Crew) -> Result<CpuJoin, crate::Error> {
    CpuJoin::new(levels(size, Scheme::Sliding), Tuning::USUAL, fastest(), Budget(budget), crew)
}

fn tiles(join: &CpuJoin) -> Vec<Tile> {
    join.limits.tiles(&join.routes, &join.routes.all_tasks(), &crew(2)).map(Result::unwrap).collect()
}

fn task_counts(join: &CpuJoin, crew: &Crew) -> BTreeMap<TaskName, u128> {
    let (sender, records) = mpsc::channel();
    join.count(&(0..join.tasks().len()).collect::<Vec<_>>(), crew, &Ledger::new(crew, 1.0, Some(sender))).unwrap();
    records.into_iter().map(|record| (record.name, record.count)).collect()
}

/// The levels that have solutions. Both schemes, and any second pass, must agree on each.
fn solutions_by_level(size: usize, double_check: bool, isa: Isa) -> Vec<(u8, u128)> {
    let (crew, passes) = (crew(2), Pass::all(double_check));
    let count = |&scheme| {
        let join = CpuJoin::new(Level::all(size, passes, scheme), Tuning::USUAL, isa, Budget::default(), &crew);
        let tally = Ledger::count_all(&join.unwrap(), &crew).unwrap();
        assert_eq!(tally.total(passes).ok(), published::TOTAL.get(size), "{scheme:?} on {isa:?}");
        tally.levels().filter(|&(_, solutions)| solutions > 0).collect()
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

#[test]
fn a_tasks_count_depends_on_no_tuning_kernel_or_number_of_threads() {
    let mut rng = fastrand::Rng::with_seed(12);
    for (size, scheme) in [12, 13, 14].into_iter().flat_map(|size| SCHEMES[size % 2..].iter().map(move |&s| (size, s)))
    {
        let count = |tuning, isa, crew: Crew| {
            task_counts(&CpuJoin::new(levels(size, scheme), tuning, isa, Budget::default(), &crew).unwrap(), &crew)
        };
        let expected = count(Tuning::USUAL, fastest(), crew(1));
        for isa in Isa::available() {
            let drawn = TECHNIQUES.map(|technique| Tuning {
                widest: 1 << rng.u32(..5),
                leaf: rng.usize(8..=100),
                folds: rng.bool(),
                band_groups: rng.usize(3..=40),
                narrow_bits: rng.u32(1..=6),
                ..technique
            });
            for tuning in Tuning::LOWERED.into_iter().chain(TECHNIQUES).chain(drawn) {
                assert_eq!(count(tuning, isa, crew(rng.usize(1..=5))), expected, "N = {size}, {isa:?}, {tuning:?}");
            }
        }
    }
}

#[test]
fn the_least_budget_gives_the_same_counts_and_a_byte_less_is_refused() {
    // Such a budget holds no whole circle, and no wide tree.
    for (size, crew) in [14, 15, 16].map(|size| (size, crew(2))) {
        let Err(crate::Error::TooLittleMemory { needed, .. }) = usual(size, Some(1), &crew) else {
            panic!("no minimum")
        };
        assert!(usual(size, Some(needed - 1), &crew).is_err());
        let [least, ample] =
            [Some(needed), None].map(|budget| task_counts(&usual(size, budget, &crew).unwrap(), &crew));
        assert_eq!(least, ample);
    }
}

#[test]
fn large_boards_fit_their_budgets_on_few_threads_or_many() {
    for (size, budget, threads) in [(24, 1 << 30, 2), (24, 1 << 30, 64), (28, 8 << 30, 2)] {
        let needs = usual(size, Some(budget), &crew(threads)).unwrap().needs(&crew(threads)).unwrap();
        assert!(needs.bytes <= budget && needs.workers >= 2, "N = {size}: {needs:?}");
    }
}

#[test]
fn tiles_hold_each_bundle_once_with_its_lists_and_keep_to_their_limit() {
    for (size, slack) in [(17, 1), (17, 3), (18, 1), (18, 3), (18, 40)] {
        let mut join = usual(size, None, &crew(2)).unwrap();
        let lone = |level| Tactics::new(level, Tuning::USUAL, |_| true).route_footprint(level).kept;
        join.limits.bytes = join.routes.layout.levels.iter().map(|level| slack * lone(level)).collect();
        let (mut units, mut earlier) = (0, Vec::new());
        for tile in tiles(&join) {
            assert_eq!(tile.footprint.kept, tile.lists.iter().map(|&key| join.routes.footprint(key).kept).sum::<u64>());
            assert!(tile.lists.iter().all(|key| tile.fresh.contains(key) != earlier.contains(key)));
            for bundle in &tile.bundles {
                let (level, own) = join.routes.measure(bundle);
                assert!(tile.footprint.kept <= join.limits.bytes[level]);
                assert!(join.routes.route(bundle).recipes().all(|recipe| tile.lists.contains(&(level, recipe))));
                units += own / join.routes.layout.levels[level].window_count();
            }
            earlier = tile.lists;
        }
        assert_eq!(units, join.tasks().iter().map(|task| task.parts as usize).sum::<usize>());
    }
}

#[test]
fn tiles_can_start_small_and_double() {
    let mut join = usual(20, None, &crew(2)).unwrap();
    join.limits.first_building = 1e7;
    let tiles = tiles(&join);
    for (tile, most) in tiles.iter().zip([1e7, 2e7, 4e7, 8e7]) {
        assert!((most / 2.0..=most).contains(&tile.building), "{} against {most}", tile.building);
    }
    assert!((4..12).contains(&tiles.len()));
}

#[test]
fn a_wide_tree_is_built_once_even_if_tiles_hold_little_else() {
    for size in [20, 21] {
        let scheme = SCHEMES[1 - size % 2];
        let levels = Level::new(size, 7, Pass::First, scheme).into_iter().collect();
        let mut join = CpuJoin::new(levels, Tuning::USUAL, fastest(), Budget(Some(4 << 30)), &crew(2)).unwrap();
        let level = &join.routes.layout.levels[0];
        join.limits.bytes = vec![Tactics::new(level, Tuning::USUAL, |_| true).route_footprint(level).kept];
        let built = tiles(&join).into_iter().flat_map(|tile| tile.fresh);
        let trees: Vec<_> = built.filter(|(_, recipe)| recipe.width > 1).collect();
        assert!(trees.len() > 4 && trees.iter().collect::<HashSet<_>>().len() == trees.len(), "N = {size}");
    }
}

#[test]
fn lists_that_are_built_a_tile_early_change_no_count() {
    for (size, crew) in [15, 16].map(|size| (size, crew(8))) {
        let mut join = usual(size, None, &crew).unwrap();
        let expected = task_counts(&join, &crew);
        let lone = |level| Tactics::new(level, Tuning::USUAL, |_| true).route_footprint(level).kept;
        join.limits.bytes = join.routes.layout.levels.iter().map(lone).collect();
        let tiles = tiles(&join);
        let early: usize = tiles.windows(2).map(|pair| join.head_start(&pair[0], Some(&pair[1]), &crew).0.len()).sum();
        assert!(early > 0, "N = {size}");
        assert!(tiles.iter().all(|tile| tile.stragglers(&join.routes, 8, 0).0.is_empty()), "they need spare memory");
        assert_eq!(task_counts(&join, &crew), expected);
    }
}

#[test]
fn helpers_build_a_wide_tree_of_the_same_placements_and_nearly_as_deep() {
    let level = Level::new(22, 7, Pass::First, Scheme::Sliding).unwrap();
    // With leaves so small, the tree has enough of them to be shared, for more than one round.
    let tuning = Tuning { leaf: 32, ..Tuning::USUAL };
    let route = Tactics::new(&level, tuning, |_| true).fixed_route(&level, &[Unit { even: 300, odd: 300 }], |_| 1);
    let recipe = route.stretches[0].heavy.unwrap().tree;
    let [alone, helped] = [1, 4].map(|threads| {
        let crew = crew(threads);
        let mut built = crew.map(1, 1, |_| Ok(recipe.build(&level, &tuning, crew.helpers(), crew.halt())?)).unwrap();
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
fn a_tree_is_narrowed_only_if_its_builder_would_hold_up_the_other_threads() {
    let widest = |size, threads| {
        let join = usual(size, Some(64 << 30), &crew(threads)).unwrap();
        (0..join.tasks().len()).map(|task| join.routes.level(task).1.width).max().unwrap()
    };
    assert_eq!([widest(20, 2), widest(24, 256)], [Tuning::USUAL.widest; 2]);
    assert!(widest(20, 256) < Tuning::USUAL.widest);
}

#[test]
fn units_are_as_many_as_designed() {
    let units = |levels| Layout::new(levels, &crew(2)).unwrap().tasks.iter().map(|task| task.parts).sum::<u32>();
    for (size, expected) in [(18, 11_646), (20, 45_399), (22, 174_571), (24, 667_055)] {
        assert_eq!(units(levels(size, Scheme::Fixed)), expected);
    }
    assert_eq!(units(Level::new(18, 5, Pass::First, Scheme::Sliding).into_iter().collect()), 485);
}

#[test]
fn circles_stand_for_every_set_of_rows_once() {
    for level in
        (2..=24).flat_map(|size| Level::all(size, Pass::all(true), Scheme::Sliding)).filter(|level| level.slides)
    {
        let (sets, mirrors) = (level.family(Parity::Even).len(), if 4 * level.k == level.size { 1 } else { 2 });
        let layout = Layout::new(vec![level], &crew(2)).unwrap();
        let units = (0..layout.tasks.len()).flat_map(|task| layout.units(task));
        assert_eq!(units.map(|unit| layout.levels[0].weight(unit) as usize).sum::<usize>(), mirrors * sets * sets);
    }
}

#[test]
fn placements_number_the_ways_to_put_k_queens_on_a_lattice() {
    // OEIS A348129, for lattices of 8 x 8 and 10 x 10.
    for (size, k, expected) in
        [(16, 4, 34_568), (16, 5, 46_736), (16, 6, 22_708), (20, 5, 1_535_440), (20, 7, 2_119_176)]
    {
        let (level, mut found) = (level(size, k), Vec::new());
        let sets = level.column_sets(Parity::Even);
        for rows in 0..sets as Rank {
            let lattice = Lattice { colour: Colour::Black, columns: Parity::Even, rows, slid: rows % 2 == 1 };
            lattice
                .add_placements(&level, level.frame(false), sets, &mut found, Helpers::NONE, &Halt::default())
                .unwrap();
        }
        assert_eq!(found.len(), expected);
    }
}

#[test]
fn footprints_bound_the_lists() {
    let mut rng = fastrand::Rng::with_seed(3);
    for level in (1..=24).flat_map(|size| levels(size, Scheme::Fixed)) {
        let query_form = [QueryForm::Vectors, QueryForm::Steps, QueryForm::Bunches][rng.usize(..3)];
        let tuning = Tuning { widest: 2, query_form, ..Tuning::USUAL };
        let tactics = Tactics::new(&level, tuning, |_| true);
        for recipe in tactics.fixed_route(&level, &[any_rows(&level, &mut rng)], |_| 1).recipes() {
            let bytes = match recipe.build(&level, &tuning, Helpers::NONE, &Halt::default()).unwrap() {
                List::Queries(list) => list.bytes(),
                List::Steps(list) => {
                    size_of_val(&list.pairs[..]) + size_of_val(&list.chunks[..]) + 8 * list.groups.len()
                }
                List::Bunches(list) => {
                    size_of_val(&list.queries[..]) + size_of_val(&list.filters[..]) + size_of_val(&list.common[..])
                }
                List::Tree(tree) => size_of_val(&tree.blocks[..]) + size_of_val(&tree.nodes[..]),
            };
            assert!(bytes as u64 <= recipe.footprint(&level, &tuning).kept, "N = {}, {recipe:?}", level.size);
        }
    }
}

#[test]
fn sampled_footprints_bound_wide_trees_closely() {
    for (size, k) in [(20, 7), (21, 7), (21, 3), (22, 7), (22, 8)] {
        let level = Level::new(size, k, Pass::First, Scheme::Sliding).unwrap();
        let tuning = Tuning { widest: 2, ..Tuning::USUAL };
        let [mut built, mut bounds] = [0, 0];
        for tree in Tactics::new(&level, tuning, |_| true).wide_trees(&level).into_iter().step_by(5) {
            let bytes = size_of_val(&tree.placements(&level, &tuning, Helpers::NONE, &Halt::default()).unwrap()[..]);
            let bound = tree.sampled_footprint(&level, &tuning).kept;
            // A placement takes 16 bytes, and in a tree a little over 10.
            let in_blocks = bytes.div_ceil(16 * 512) * size_of::<super::block::Block>();
            assert!(in_blocks as u64 <= bound, "N = {size}: {tree:?}");
            built += in_blocks as u64;
            bounds += bound;
        }
        assert!(built > 0 && bounds < built / 5 * 7, "N = {size}, k = {k}: {bounds} for {built}");
    }
}

#[test]
fn a_sweep_builds_each_of_its_trees_once_and_changes_no_count() {
    for (size, k) in [(18, 6), (17, 6)] {
        let crew = crew(2);
        let levels = Level::new(size, k, Pass::First, Scheme::Sliding).into_iter().collect();
        let tuning = Tuning { widest: 2, ..Tuning::USUAL };
        let mut join = CpuJoin::new(levels, tuning, fastest(), Budget(Some(1 << 30)), &crew).unwrap();
        let expected = task_counts(&join, &crew);
        let (level, tactics) = join.routes.level(0);
        let bytes = 2 * tactics.route_footprint(level).kept;
        join.routes.sweeps = vec![Sweeps::holding(bytes / 4 * 3, level, tactics, &crew).unwrap()];
        join.limits.bytes = vec![bytes];

        let tiles = tiles(&join);
        let sweeps: HashSet<_> =
            tiles.iter().map(|tile| join.routes.holding_sweep(&tile.bundles[0]).unwrap()).collect();
        let trees: Vec<_> = tiles.iter().flat_map(|tile| &tile.fresh).filter(|key| key.1.is_shared()).collect();
        assert!(tiles.iter().all(|tile| tile.footprint.kept <= bytes));
        assert!(sweeps.len() > 2 && trees.len() > 2 * sweeps.len() && tiles.len() > 2 * sweeps.len(), "N = {size}");
        assert_eq!(trees.iter().collect::<HashSet<_>>().len(), trees.len(), "N = {size}");
        assert_eq!(task_counts(&join, &crew), expected);
    }
}

#[test]
fn no_lattice_has_more_rows_than_a_query_holds() {
    for level in (0..=MAX_SIZE).flat_map(|size| levels(size, Scheme::Fixed)) {
        assert!(level.queens(level.heavy).div_ceil(2) <= 2 * MAX_ROW_PAIRS, "N = {}", level.size);
    }
}

/// The ways to put queens on one colour's squares in exactly these rows and columns.
fn plain_search(colour: Colour, rows: &[usize], columns: u32, sums: u64, differences: u64) -> u128 {
    let Some((&row, rows)) = rows.split_first() else { return 1 };
    let on_colour =
        crate::board::set_bits(columns).filter(|column| ((row + column) % 2 == 0) == (colour == Colour::Black));
    let ways = on_colour.map(|column| {
        let (sum, difference) = (1 << (row + column), 1 << (MAX_SIZE + row - column));
        let is_free = sums & sum == 0 && differences & difference == 0;
        if is_free {
            plain_search(colour, rows, columns ^ 1 << column, sums | sum, differences | difference)
        } else {
            0
        }
    });
    ways.sum()
}

/// One cell's solutions with its weight, by two plain searches.
fn plain_cell(level: &Level, unit: Unit, [even, odd]: [usize; 2]) -> u128 {
    let lines = |colour: Colour, [even, odd]: [Rank; 2]| {
        let of_parity = [(Parity::Even, even), (Parity::Odd, odd)].into_iter().flat_map(move |(parity, rank)| {
            let family = level.family(parity);
            colour.lines(family.set(rank), family.width).indices().map(move |index| parity.line(index))
        });
        of_parity.map(|line| 1u32 << line).sum::<u32>()
    };
    let ways = [Colour::Black, Colour::White].map(|colour| {
        let rows: Vec<usize> = crate::board::set_bits(lines(colour, [unit.even, unit.odd])).collect();
        plain_search(colour, &rows, lines(colour, [even as Rank, level.odd_columns[odd].0]), 0, 0)
    });
    let cells = level.cells(unit);
    let transposes = if even < cells.doubled_even && odd < cells.doubled_odd { 2 } else { 1 };
    ways[0] * ways[1] * transposes * u128::from(level.odd_columns[odd].1)
}

/// The count of one set of rows on each kernel, with its lists cut down by `edit`.
fn count_edited(
    level: &Level,
    rows: Unit,
    tuning: &Tuning,
    edit: impl Fn(Lattice, Vec<Placement>) -> Vec<Placement>,
) -> Vec<u128> {
    let (halt, tactics) = (&Halt::default(), Tactics::new(level, *tuning, |_| true).single());
    let route = &tactics.fixed_route(level, &[rows], |_| 1);
    let build = |recipe: Recipe| {
        let placements = edit(recipe.lattice, recipe.placements(level, tuning, Helpers::NONE, halt).unwrap());
        (recipe, recipe.arrange(placements, level, tuning, Helpers::NONE, halt).unwrap())
    };
    let (lists, groups): (HashMap<_, _>, _) =
        (route.recipes().map(build).collect(), tactics.band_groups(&route.whole, 1));
    let (mut bench, list) = (Workbench::default(), &|recipe| &lists[&recipe]);
    let count = |isa| {
        route
            .whole
            .cut(groups)
            .map(|band| bench.count(&Piece { level, tuning, route, band, list, isa, halt }).unwrap())
            .sum()
    };
    Isa::available().map(count).collect()
}

fn any_rows(level: &Level, rng: &mut fastrand::Rng) -> Unit {
    let [even, odd] = [Parity::Even, Parity::Odd].map(|parity| rng.u16(..level.family(parity).len() as Rank));
    Unit { even, odd }
}

fn random_unit(level: &Level, rng: &mut fastrand::Rng) -> Unit {
    std::iter::repeat_with(|| any_rows(level, rng)).find(|&unit| level.weight(unit) > 0).unwrap()
}

#[test]
fn random_cells_of_24_to_28_agree_with_a_plain_search() {
    let mut rng = fastrand::Rng::with_seed(24);
    for (size, k) in [(24, 6), (24, 7), (25, 5), (25, 7), (26, 7), (26, 8), (27, 7), (27, 8), (28, 7), (28, 8)] {
        let level = level(size, k);
        let (frame, light) = (level.frame(true), level.heavy.other());
        // Only a few of the light colour's groups and rows are kept. Each stands for up to two cells.
        let draw = || {
            let unit = random_unit(&level, &mut rng);
            let cells = level.cells(unit);
            let [groups, rows] = [frame.groups(cells.even), frame.table_rows(light, cells)]
                .map(|len| rng.choose_multiple(0..len as u16, 2));
            let (family, mut expected) = (level.family(Parity::Even), 0);
            for &group in &groups {
                let own = family.rank(frame.columns(Colour::Black, Parity::Even).sets[usize::from(group)]);
                let mut faces = vec![own, family.reversed(own)];
                faces.dedup();
                for (face, even) in faces.into_iter().enumerate() {
                    let odds = (0..cells.odd).filter(|&odd| rows.contains(&frame.rows(light)[odd][face]));
                    expected += odds.map(|odd| plain_cell(&level, unit, [even.into(), odd])).sum::<u128>();
                }
            }
            (expected, unit, groups, rows)
        };
        let (expected, unit, groups, rows) = std::iter::repeat_with(draw).find(|(expected, ..)| *expected > 0).unwrap();
        let meets =
            |heavy: &[u16; 2], light: &[u16; 2]| [0, 1].map(|face| rows.contains(&light[face]).then_some(heavy[face]));
        let heavy_rows: Vec<u16> =
            frame.rows(level.heavy).iter().zip(frame.rows(light)).flat_map(|(a, b)| meets(a, b)).flatten().collect();
        let counts = count_edited(&level, unit, &Tuning::USUAL, |lattice, mut placements| {
            let of_odd = if lattice.colour == light { &rows } else { &heavy_rows };
            let kept = if lattice.columns == Parity::Even { &groups } else { of_odd };
            placements.retain(|placement| kept.contains(&placement.column_set));
            placements
        });
        assert!(counts.iter().all(|&count| count == expected), "N = {size}, k = {k}: {counts:?}, not {expected}");
    }
}

#[test]
fn every_technique_agrees_with_the_textbook_join() {
    let mut rng = fastrand::Rng::with_seed(11);
    for level in (8..=17).flat_map(|size| Level::all(size, Pass::all(true), Scheme::Sliding)) {
        let lines = |[even, odd]: [Rank; 2]| -> u64 {
            let of = |parity: Parity, rank| level.family(parity).set(rank).indices().map(move |i| 1 << parity.line(i));
            of(Parity::Even, even).chain(of(Parity::Odd, odd)).sum()
        };
        let rows = any_rows(&level, &mut rng);
        let (cells, range) =
            (crate::textbook::join::cells(level.size, lines([rows.even, rows.odd])), level.cells(rows));
        let mut expected = 0;
        for (even, odd) in (0..range.even).flat_map(|even| (0..range.odd).map(move |odd| (even, odd))) {
            let (rank, mirrors) = level.odd_columns[odd];
            let weight = mirrors << u32::from(even < range.doubled_even && odd < range.doubled_odd);
            expected += cells.get(&lines([even as Rank, rank])).unwrap_or(&0) * u128::from(weight);
        }
        for tuning in TECHNIQUES.into_iter().flat_map(|own| [true, false].map(|folds| Tuning { folds, ..own })) {
            let counts = count_edited(&level, rows, &tuning, |_, placements| placements);
            assert!(counts.iter().all(|&count| count == expected), "N = {}, k = {}", level.size, level.k);
        }
    }
}

/// Copies of one placement fill every counter and make every pair a hit: the edge of the bytes and the
/// nibbles, of the lists of hits, and of the narrow cells and their sums of products.
#[test]
fn repeated_placements_multiply_the_count() {
    for ((size, k), tuning) in [(12, 3), (13, 5), (14, 5)].into_iter().flat_map(|at| TECHNIQUES.map(|own| (at, own))) {
        let (level, mut rng) = (level(size, k), fastrand::Rng::with_seed(5));
        let once = |unit| count_edited(&level, unit, &tuning, |_, placements| placements)[0];
        let unit = std::iter::repeat_with(|| random_unit(&level, &mut rng)).find(|&unit| once(unit) > 0).unwrap();
        // Light cells of 1 or 2 go to just under 15 bits, over them, and over 16.
        for (light, heavy) in [(127, 255), (128, 15), (181, 16), (182, 17), (256, 64), (600, 1), (1, 600)] {
            let copies = |lattice: Lattice| if lattice.colour == level.heavy { heavy } else { light };
            let counts = count_edited(&level, unit, &tuning, |lattice, placements| placements.repeat(copies(lattice)));
            let expected = ((light * heavy) as u128).pow(2) * once(unit);
            assert!(counts.iter().all(|&count| count == expected), "N = {size}, k = {k}, {light}, {tuning:?}");
        }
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
        let (tactics, last) = (Tactics::new(&level, tuning, |_| true), level.family(Parity::Odd).len() as Rank - 1);
        let route = tactics.fixed_route(&level, &[Unit { even: last, odd: last }], |_| 1);
        let has_bands = tactics.band_groups(&route.whole, 1) < route.whole.groups.len();
        for recipe in route.recipes() {
            if let List::Tree(tree) = recipe.build(&level, &tuning, Helpers::NONE, &Halt::default()).unwrap()
                && tree.nodes.iter().any(|node| node.diagonals != 0)
            {
                seen.push((recipe.technique, recipe.width > 1, has_bands));
            }
        }
    }
    for path in [(Technique::Slots, false, true), (Technique::Scan, true, true)] {
        assert!(seen.contains(&path), "{path:?} is not among {seen:?}");
    }
}

#[test]
fn building_a_list_notices_a_stop() {
    let (level, control) = (level(28, 9), Control::new());
    control.cancel();
    let (tactics, halt) = (Tactics::new(&level, Tuning::USUAL, |_| false), Halt::new(control));
    let route = tactics.fixed_route(&level, &[Unit { even: 1000, odd: 1000 }], |_| 1);
    assert!(route.recipes().all(|recipe| recipe.build(&level, &Tuning::USUAL, Helpers::NONE, &halt).is_err()));
}

#[test]
fn a_queen_left_of_the_board_attacks_just_its_diagonals() {
    for (size, row) in (2..=MAX_SIZE).step_by(2).flat_map(|size| (0..size).map(move |row| (size, row))) {
        let outside = Diagonals::through(size, row, -1);
        let squares = (0..size).flat_map(|r| (0..size).map(move |c| (r, c))).filter(|(r, c)| (r + c + row) % 2 == 1);
        for (r, c) in squares {
            let clashes = outside.and(Diagonals::through(size, r, c as isize)).0 != 0;
            assert_eq!(clashes, r.abs_diff(row) == c + 1, "N = {size}: row {row} and ({r}, {c})");
        }
    }
}

/// Shards that were begun with one release must fit those of the next.
#[test]
fn the_shards_of_scheme_2_never_change() {
    let checksum = |size| {
        let owners = crate::run::shard::deal(&usual(size, None, &crew(2)).unwrap(), 1000);
        crc32fast::hash(bytemuck::cast_slice(&owners))
    };
    assert_eq!([18, 20, 22, 24].map(checksum), [1_181_781_087, 1_185_437_842, 4_236_504_579, 1_139_614_110]);
}
