//! The join against independent oracles: published tables, and plain searches of single cells.

use super::CpuJoin;
use super::lattice::{Lattice, MAX_ROW_PAIRS, Placement};
use super::layout::{Layout, levels};
use super::level::{Colour, Level, Unit};
use super::lines::{Parity, Rank};
use super::list::{List, Shape};
use super::tile::{TileLimits, Tiler};
use super::unit::Workbench;
use crate::board::{MAX_SIZE, published};
use crate::run::memory::Budget;
use crate::run::{Control, Crew, Halt, Ledger, Pass, Plan};
use crate::simd::{Isa, Kernel};

fn crew(threads: usize) -> Crew {
    Crew::new(threads, &[], Control::new()).unwrap()
}

fn layout(size: usize) -> Layout {
    Layout::new(levels(size, Pass::all(false)), &crew(2)).unwrap()
}

/// The levels that have solutions. Both passes must agree on each.
fn solutions_by_level(size: usize, double_check: bool, budget: Budget) -> Vec<(u8, u128)> {
    let (crew, passes) = (crew(2), Pass::all(double_check));
    let join = CpuJoin::new(size, passes, Isa::new(Kernel::Auto).unwrap(), budget, &crew).unwrap();
    let tally = Ledger::count_all(&join, &crew).unwrap();
    assert_eq!(tally.total(passes).ok(), published::TOTAL.get(size));
    tally.levels().filter(|&(_, solutions)| solutions > 0).collect()
}

#[test]
fn levels_of_13_and_16() {
    assert_eq!(solutions_by_level(13, true, Budget::default()), [(2, 16), (3, 14_256), (4, 58_392), (5, 1048)]);
    assert_eq!(solutions_by_level(16, true, Budget::default()), [(4, 12_486_228), (5, 2_286_132), (6, 152)]);
}

#[test]
#[ignore = "slow"]
fn slow_levels_of_19_and_20() {
    let nineteen = [(3, 26_296), (4, 156_210_840), (5, 3_508_201_080), (6, 1_298_380_976), (7, 5_238_656)];
    assert_eq!(solutions_by_level(19, true, Budget::default()), nineteen);
    let twenty = [(5, 30_209_032_792), (6, 8_807_622_928), (7, 12_533_164)];
    assert_eq!(solutions_by_level(20, false, Budget::default()), twenty);
}

#[test]
fn the_least_budget_gives_the_same_count_and_a_byte_less_is_refused() {
    let isa = Isa::new(Kernel::Auto).unwrap();
    for size in [14, 15] {
        let refusal = |bytes| CpuJoin::new(size, Pass::all(false), isa, Budget(Some(bytes)), &crew(2)).err();
        let Some(crate::Error::TooLittleMemory { needed, .. }) = refusal(1) else { panic!("no minimum was named") };
        assert!(refusal(needed - 1).is_some());
        assert_eq!(
            solutions_by_level(size, false, Budget(Some(needed))),
            solutions_by_level(size, false, Budget::default())
        );
    }
}

#[test]
fn large_boards_fit_their_budgets_on_few_threads_or_many() {
    for (size, budget) in [(24, 1 << 30), (28, 8 << 30)] {
        for crew in [crew(2), crew(64)] {
            let join =
                CpuJoin::new(size, Pass::all(false), Isa::new(Kernel::Auto).unwrap(), Budget(Some(budget)), &crew)
                    .unwrap();
            let needs = join.needs(&crew);
            assert!(needs.bytes <= budget && needs.workers >= 2, "N = {size}: {needs:?}");
        }
    }
}

#[test]
fn tiles_hold_each_unit_once_with_its_lists_and_keep_to_their_limit() {
    let layout = layout(17);
    let all: Vec<_> = (0..layout.tasks.len())
        .flat_map(|task| layout.units(layout.whole(task)).map(move |unit| (task, unit)))
        .collect();
    for slack in [1, 3, 40] {
        let bytes = layout.levels.iter().map(|level| slack * level.unit_footprint(Shape::CPU).kept).collect();
        let limits = TileLimits { shape: Shape::CPU, bytes, enough_units: usize::MAX };
        let mut tiled = Vec::new();
        for tile in Tiler::whole(&layout, &limits) {
            assert_eq!(tile.bytes, tile.lists.iter().map(|(_, list)| list.kept).sum::<u64>());
            for &patch in &tile.patches {
                let level = layout.level_of(patch.task);
                assert!(tile.bytes <= limits.bytes[level]);
                for unit in layout.units(patch) {
                    let held = |lattice| tile.lists.iter().any(|(key, _)| (key.level, key.lattice) == (level, lattice));
                    assert!(layout.levels[level].lattices(unit).into_iter().flatten().all(held));
                    tiled.push((patch.task, unit));
                }
            }
        }
        assert_eq!(tiled, all);
    }
}

#[test]
fn units_are_as_many_as_designed_and_none_is_a_thousandth_of_the_work() {
    for (size, expected) in [(18, 11_646), (20, 45_399), (22, 174_571), (24, 667_055)] {
        let layout = &layout(size);
        let costs = (0..layout.tasks.len())
            .flat_map(|task| layout.units(layout.whole(task)).map(move |unit| layout.cost(task, unit)));
        let costs: Vec<f64> = costs.collect();
        let whole: f64 = costs.iter().sum();
        assert_eq!(costs.len(), expected);
        assert!(costs.iter().all(|&cost| cost > 0.0 && cost < whole / 1000.0), "N = {size}");
    }
}

#[test]
fn placements_number_the_ways_to_put_k_queens_on_a_lattice() {
    // OEIS A348129, for lattices of 8 x 8 and 10 x 10.
    for (size, k, expected) in
        [(16, 4, 34_568), (16, 5, 46_736), (16, 6, 22_708), (20, 5, 1_535_440), (20, 7, 2_119_176)]
    {
        let level = Level::new(size, k, Pass::First).unwrap();
        let sets = level.column_sets(Parity::Even);
        let lattice = |rows| Lattice { colour: Colour::Black, columns: Parity::Even, rows };
        let found: usize =
            (0..sets as Rank).map(|rows| lattice(rows).placements(&level, sets, &Halt::default()).unwrap().len()).sum();
        assert_eq!(found, expected);
    }
}

#[test]
fn footprints_bound_the_lists() {
    let mut rng = fastrand::Rng::with_seed(3);
    for level in (1..=25).flat_map(|size| levels(size, Pass::all(false))) {
        let [even, odd] = [Parity::Even, Parity::Odd].map(|parity| rng.u16(..level.family(parity).len() as Rank));
        for lattice in level.lattices(Unit { even, odd }).into_iter().flatten() {
            let bytes = match lattice.build(&level, Shape::CPU, &Halt::default()).unwrap() {
                List::DenseQueries(list) => {
                    size_of_val(&list.queries.places[..]) + size_of_val(&list.free[..]) + size_of_val(&list.starts[..])
                }
                List::DenseBlocks(list) => size_of_val(&list.blocks[..]),
                List::SparseQueries(list) => {
                    size_of_val(&list.queries.places[..])
                        + size_of_val(&list.column_sets[..])
                        + size_of_val(&list.chunks[..])
                }
                List::SparseBlocks(list) => size_of_val(&list.blocks[..]),
            };
            assert!(
                bytes as u64 <= lattice.footprint(&level, Shape::CPU).kept,
                "N = {}, k = {}, {lattice:?}",
                level.size,
                level.k
            );
        }
    }
}

#[test]
fn narrow_counters_hold_their_bounds_up_to_32() {
    let factorial = |n: usize| (1..=n as u64).product::<u64>();
    for level in (0..=MAX_SIZE).flat_map(|size| levels(size, Pass::all(false))) {
        let light = level.heavy.other();
        assert!(level.queens(level.heavy).div_ceil(2) <= 2 * MAX_ROW_PAIRS && !level.is_sparse(light));
        for colour in [light, level.heavy].into_iter().filter(|&colour| !level.is_sparse(colour)) {
            let weight = if colour == light { 2 << (level.size % 2) } else { 1 };
            let queens = level.queens(colour);
            assert!(
                weight * factorial(queens / 2) * factorial(queens.div_ceil(2)) <= u32::MAX.into(),
                "N = {}",
                level.size
            );
        }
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

/// A unit's count on each kernel, with its lists cut down by `edit`.
fn count_edited(level: &Level, unit: Unit, edit: impl Fn(Lattice, Vec<Placement>) -> Vec<Placement>) -> Vec<u128> {
    let halt = Halt::default();
    let build = |lattice: Lattice| {
        let placements = edit(lattice, lattice.placements(level, lattice.column_sets(level), &halt).unwrap());
        (lattice, lattice.arrange(placements, level, Shape::CPU, &halt).unwrap())
    };
    let lists: std::collections::HashMap<_, _> = level.lattices(unit).into_iter().flatten().map(build).collect();
    let list = |lattice| &lists[&lattice];
    Isa::available().map(|isa| Workbench::default().count(level, unit, list, isa, &halt).unwrap()).collect()
}

fn random_unit(level: &Level, rng: &mut fastrand::Rng) -> Unit {
    let draw = || [Parity::Even, Parity::Odd].map(|parity| rng.u16(..level.family(parity).len() as Rank));
    std::iter::repeat_with(draw).map(|[even, odd]| Unit { even, odd }).find(|&unit| level.weight(unit) > 0).unwrap()
}

#[test]
fn random_cells_of_24_to_28_agree_with_a_plain_search() {
    let mut rng = fastrand::Rng::with_seed(24);
    for (size, k) in [(24, 6), (24, 7), (25, 5), (25, 7), (26, 7), (26, 8), (27, 7), (27, 8), (28, 7), (28, 8)] {
        let level = Level::new(size, k, Pass::First).unwrap();
        let draw = || {
            let unit = random_unit(&level, &mut rng);
            let cells = level.cells(unit);
            let [evens, odds] = [cells.even, cells.odd].map(|len| rng.choose_multiple(0..len, 3));
            let chosen = evens.iter().flat_map(|&even| odds.iter().map(move |&odd| [even, odd]));
            (chosen.map(|cell| plain_cell(&level, unit, cell)).sum::<u128>(), unit, evens, odds)
        };
        let (expected, unit, evens, odds) = std::iter::repeat_with(draw).find(|(expected, ..)| *expected > 0).unwrap();
        let counts = count_edited(&level, unit, |lattice, mut placements| {
            let chosen = if lattice.columns == Parity::Even { &evens } else { &odds };
            placements.retain(|placement| chosen.contains(&placement.column_set.into()));
            placements
        });
        assert!(counts.iter().all(|&count| count == expected), "N = {size}, k = {k}: {counts:?}, not {expected}");
    }
}

#[test]
fn units_agree_with_the_textbook_join() {
    let mut rng = fastrand::Rng::with_seed(11);
    for level in (8..=17).flat_map(|size| levels(size, Pass::all(true))) {
        let lines = |[even, odd]: [Rank; 2]| -> u64 {
            let of = |parity: Parity, rank| level.family(parity).set(rank).indices().map(move |i| 1 << parity.line(i));
            of(Parity::Even, even).chain(of(Parity::Odd, odd)).sum()
        };
        let [even, odd] = [Parity::Even, Parity::Odd].map(|parity| rng.u16(..level.family(parity).len() as Rank));
        let unit = Unit { even, odd };
        let (cells, range) = (crate::textbook::join::cells(level.size, lines([even, odd])), level.cells(unit));
        let mut expected = 0;
        for (even, odd) in (0..range.even).flat_map(|even| (0..range.odd).map(move |odd| (even, odd))) {
            let (rank, mirrors) = level.odd_columns[odd];
            let weight = mirrors << u32::from(even < range.doubled_even && odd < range.doubled_odd);
            expected += cells.get(&lines([even as Rank, rank])).unwrap_or(&0) * u128::from(weight);
        }
        let counts = count_edited(&level, unit, |_, placements| placements);
        assert!(counts.iter().all(|&count| count == expected), "N = {}, k = {}", level.size, level.k);
    }
}

/// Copies of one placement fill every lane and make every pair a hit: the edge of the byte counters,
/// of the lists of hits, and of the buckets, and cells too large for 32-bit products. Copies on two sides multiply the count.
#[test]
fn repeated_placements_multiply_the_count() {
    for (size, k) in [(12, 3), (13, 5), (14, 4), (14, 5)] {
        let level = Level::new(size, k, Pass::First).unwrap();
        let mut rng = fastrand::Rng::with_seed(5);
        let once = |unit| count_edited(&level, unit, |_, placements| placements)[0];
        let unit = std::iter::repeat_with(|| random_unit(&level, &mut rng)).find(|&unit| once(unit) > 0).unwrap();
        // Light cells near the bound for 32-bit products, and past it, against full heavy lanes.
        for light in [100, 180, 256, 2000] {
            let copies = |lattice: Lattice| if lattice.colour == level.heavy { 64 } else { light };
            let counts = count_edited(&level, unit, |lattice, placements| placements.repeat(copies(lattice)));
            assert!(
                counts.iter().all(|&count| count == (64 * light as u128).pow(2) * once(unit)),
                "N = {size}, k = {k}, {light}"
            );
        }
        for colour in [Colour::Black, Colour::White] {
            let counts = count_edited(&level, unit, |lattice, placements| {
                placements.repeat(if lattice.colour == colour { 600 } else { 1 })
            });
            assert!(counts.iter().all(|&count| count == 600 * 600 * once(unit)), "N = {size}, k = {k}, {colour:?}");
        }
    }
}

#[test]
fn building_a_list_notices_a_stop() {
    let (level, control) = (Level::new(28, 9, Pass::First).unwrap(), Control::new());
    control.cancel();
    let lattice = Lattice { colour: Colour::Black, columns: Parity::Even, rows: 1000 };
    assert!(lattice.build(&level, Shape::CPU, &Halt::new(control)).is_err());
}
