//! Single units and cells.

use std::collections::HashMap;

use super::{TECHNIQUES, fastest};
use crate::limits::MAX_SIZE;
use crate::methods::join::cpu::band_counter::BandCounter;
use crate::methods::join::cpu::joiner::BandInputs;
use crate::methods::join::cpu::lone_route::LoneRoute;
use crate::methods::join::geometry::families::{OddColumns, Rank};
use crate::methods::join::geometry::lattice::Lattice;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::{Colour, Parity};
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::lists::placements::Placement;
use crate::methods::join::lists::spec::ListSpec;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::testing::{any_rows, level, random_unit};
use crate::methods::join::tuning::Tuning;
use crate::run::control::Halt;
use crate::run::helpers::Helpers;
use crate::run::task::{Pass, Scheme};
use crate::simd::kernel::Isa;

/// The ways to put queens on one colour's squares in exactly these rows and columns.
fn plain_search(colour: Colour, rows: &[usize], columns: u32, sums: u64, differences: u64) -> u128 {
    let Some((&row, rows)) = rows.split_first() else { return 1 };
    let on_colour =
        crate::board::set_bits(columns).filter(|column| ((row + column) % 2 == 0) == (colour == Colour::Black));
    let ways = on_colour.map(|column| {
        let sum = 1 << (row + column);
        let difference = 1 << (MAX_SIZE + row - column);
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
        plain_search(colour, &rows, lines(colour, [even as Rank, level.odd_columns()[odd].rank]), 0, 0)
    });
    let cells = level.cells(unit);
    let transposes = if even < cells.doubled_even && odd < cells.doubled_odd { 2 } else { 1 };
    ways[0] * ways[1] * transposes * u128::from(level.odd_columns()[odd].mirrors)
}

/// The count of one set of rows on each kernel, with its lists cut down by `edit`.
fn count_edited(
    level: &Level,
    rows: Unit,
    tuning: &Tuning,
    edit: impl Fn(Lattice, Vec<Placement>) -> Vec<Placement>,
) -> Vec<u128> {
    let halt = &Halt::default();
    let strategy = LevelStrategy::new(level, *tuning, |_| true).single();
    let route = &strategy.route_of_rows(level, rows);
    let build = |spec: ListSpec| {
        let placements = edit(spec.lattice, spec.placements(0.0, level, tuning, Helpers::NONE, halt).unwrap());
        (spec, spec.arrange(placements, level, tuning, Helpers::NONE, halt).unwrap())
    };
    let lists: HashMap<_, _> = route.specs().map(build).collect();
    let groups = strategy.band_groups(&route.whole, 1);
    let mut counter = BandCounter::default();
    let list = &|spec| &lists[&spec];
    let count = |isa| {
        route
            .whole
            .cut(groups)
            .map(|band| counter.count(&BandInputs { level, tuning, route, band, list, isa, halt }).unwrap()[0])
            .sum()
    };
    Isa::available().map(count).collect()
}

/// Compares a few random cells of a random unit's first window.
fn assert_cells_agree_with_a_plain_search(level: &Level, rng: &mut fastrand::Rng) {
    let Level { size, k, .. } = *level;
    let frame = level.frame(true);
    let light = level.light();
    // Only a few of the light colour's groups and rows are kept. Each stands for up to two cells.
    let draw = || {
        let unit = random_unit(level, rng);
        let cells = level.cells(unit);
        let [groups, rows] =
            [frame.groups(cells.even), frame.table_rows(light, cells)].map(|len| rng.choose_multiple(0..len as u16, 2));
        let family = level.family(Parity::Even);
        let mut expected = 0;
        for &group in &groups {
            let own = family.rank(frame.columns(Colour::Black, Parity::Even).sets[usize::from(group)]);
            let mut images = vec![own, family.reversed(own)];
            images.dedup();
            for (image, even) in images.into_iter().enumerate() {
                let odds = (0..cells.odd).filter(|&odd| rows.contains(&frame.rows(light)[odd][image]));
                expected += odds.map(|odd| plain_cell(level, unit, [even.into(), odd])).sum::<u128>();
            }
        }
        (expected, unit, groups, rows)
    };
    let (expected, unit, groups, rows) = std::iter::repeat_with(draw).find(|(expected, ..)| *expected > 0).unwrap();
    let meets =
        |heavy: &[u16; 2], light: &[u16; 2]| [0, 1].map(|image| rows.contains(&light[image]).then_some(heavy[image]));
    let heavy_rows: Vec<u16> =
        frame.rows(level.heavy()).iter().zip(frame.rows(light)).flat_map(|(a, b)| meets(a, b)).flatten().collect();
    let counts = count_edited(level, unit, &Tuning::USUAL, |lattice, mut placements| {
        let of_odd = if lattice.colour == light { &rows } else { &heavy_rows };
        let kept = if lattice.columns == Parity::Even { &groups } else { of_odd };
        placements.retain(|placement| kept.contains(&placement.column_set));
        placements
    });
    assert!(counts.iter().all(|&count| count == expected), "N = {size}, k = {k}: {counts:?}, not {expected}");
}

#[test]
fn random_cells_of_24_to_28_agree_with_a_plain_search() {
    let mut rng = fastrand::Rng::with_seed(24);
    for (size, k) in [(24, 6), (24, 7), (25, 5), (25, 7), (26, 7), (26, 8), (27, 7), (27, 8), (28, 7), (28, 8)] {
        assert_cells_agree_with_a_plain_search(&level(size, k), &mut rng);
    }
}

/// Their sets are ranked otherwise, and so folded otherwise.
#[test]
#[ignore = "slow"]
fn slow_random_cells_of_sliding_levels_agree_with_a_plain_search() {
    let mut rng = fastrand::Rng::with_seed(26);
    for (size, k) in [(26, 7), (28, 7), (28, 8), (30, 8)] {
        assert_cells_agree_with_a_plain_search(&Level::new(size, k, Pass::First, Scheme::Sliding).unwrap(), &mut rng);
    }
}

/// Takes a random circle that has solutions, and at most the given number of odd column sets. Only whole windows can be compared:
/// in a circle every other window is mirrored, which moves its solutions to other cells.
fn assert_a_circle_is_the_sum_of_its_windows(level: &Level, most_column_sets: usize, rng: &mut fastrand::Rng) {
    let halt = &Halt::default();
    let strategy = LevelStrategy::new(level, Tuning::USUAL, |_| true);
    let count = |circle, window| {
        let route = strategy.route(level, &[circle], window);
        let build = |spec: ListSpec| spec.build(level, &strategy.tuning, Helpers::NONE, halt);
        let mut lone = LoneRoute::new(level, &strategy.tuning, fastest(), halt);
        lone.load(&route, build).unwrap();
        let bands = route.whole.cut(strategy.band_groups(&route.whole, 1));
        bands.map(|band| lone.count(&route, band).unwrap()).sum::<u128>()
    };
    let circles = std::iter::repeat_with(|| random_unit(level, rng));
    let small = circles.filter(|&circle| level.cells(circle).odd <= most_column_sets);
    let (circle, whole) = small.map(|circle| (circle, count(circle, None))).find(|&(_, whole)| whole > 0).unwrap();
    let by_windows: u128 = (0..level.size).map(|window| count(circle, Some(window))).sum();
    assert_eq!(whole, by_windows, "N = {}, k = {}: {circle:?}", level.size, level.k);
}

#[test]
fn a_circle_is_the_sum_of_its_windows() {
    let mut rng = fastrand::Rng::with_seed(2);
    for level in (12..=22).flat_map(|size| Level::all(size, Pass::all(true), Scheme::Sliding)) {
        if level.slides {
            assert_a_circle_is_the_sum_of_its_windows(&level, usize::MAX, &mut rng);
        }
    }
}

#[test]
#[ignore = "slow"]
fn slow_a_circle_of_26_or_28_is_the_sum_of_its_windows() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (size, k) in [(26, 7), (28, 7), (28, 8)] {
        let level = Level::new(size, k, Pass::First, Scheme::Sliding).unwrap();
        assert_a_circle_is_the_sum_of_its_windows(&level, 300, &mut rng);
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
        let cells = crate::methods::textbook::join::cells(level.size, lines([rows.even, rows.odd]));
        let range = level.cells(rows);
        let mut expected = 0;
        for (even, odd) in (0..range.even).flat_map(|even| (0..range.odd).map(move |odd| (even, odd))) {
            let OddColumns { rank, mirrors } = level.odd_columns()[odd];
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
        let level = level(size, k);
        let mut rng = fastrand::Rng::with_seed(5);
        let once = |unit| count_edited(&level, unit, &tuning, |_, placements| placements)[0];
        let unit = std::iter::repeat_with(|| random_unit(&level, &mut rng)).find(|&unit| once(unit) > 0).unwrap();
        // Light cells of 1 or 2 go to just under 15 bits, over them, and over 16.
        for (light, heavy) in [(127, 255), (128, 15), (181, 16), (182, 17), (256, 64), (600, 1), (1, 600)] {
            let copies = |lattice: Lattice| if lattice.colour == level.heavy() { heavy } else { light };
            let counts = count_edited(&level, unit, &tuning, |lattice, placements| placements.repeat(copies(lattice)));
            let expected = ((light * heavy) as u128).pow(2) * once(unit);
            assert!(counts.iter().all(|&count| count == expected), "N = {size}, k = {k}, {light}, {tuning:?}");
        }
    }
}

/// The count of a route, and how often a band or a join of it was begun again.
fn count_with_repeats(level: &Level, tuning: Tuning, unit: Unit) -> (u128, usize) {
    let halt = &Halt::default();
    let strategy = LevelStrategy::new(level, tuning, |_| true);
    let route = strategy.route(level, &[unit], None);
    let build = |spec: ListSpec| spec.build(level, &tuning, Helpers::NONE, halt);
    let mut lone = LoneRoute::new(level, &tuning, fastest(), halt);
    lone.load(&route, build).unwrap();
    let count = route.whole.cut(32).map(|band| lone.count(&route, band).unwrap()).sum();
    (count, lone.repeats())
}

#[test]
fn sums_that_pass_a_narrow_cell_repeat_no_join_in_a_level_of_large_cells() {
    // A circle of slots, and a sparse join.
    for (k, scheme) in [(4, Scheme::Sliding), (5, Scheme::Fixed)] {
        let level = Level::new(16, k, Pass::First, scheme).unwrap();
        let usual = Tuning { sparse_from: 4, slots_from: 0.0, ..Tuning::USUAL };
        let mut rng = fastrand::Rng::with_seed(30);
        let mut spared = 0;
        for unit in std::iter::repeat_with(|| random_unit(&level, &mut rng)).take(6) {
            let (expected, _) = count_with_repeats(&level, usual, unit);
            for narrow_bits in 1..=8 {
                let [narrow, wide] = [usize::MAX, 0].map(|large_cells_from| {
                    count_with_repeats(&level, Tuning { narrow_bits, large_cells_from, ..usual }, unit)
                });
                assert_eq!([narrow.0, wide.0], [expected; 2], "k = {k}, {narrow_bits} bits");
                spared += usize::from(expected > 0 && narrow.1 > 0 && wide.1 == 0);
            }
        }
        assert!(spared > 0, "k = {k}");
    }
}
