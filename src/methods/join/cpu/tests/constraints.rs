//! Boards with constraints and counts by square, against the row search.

use std::collections::BTreeMap;
use std::sync::mpsc;

use super::{TECHNIQUES, fastest, task_counts};
use crate::board::Board;
use crate::board::square::Square;
use crate::methods::join::cpu::plan::CpuJoin;
use crate::methods::join::cpu::squares::{SquaresJoin, square_number};
use crate::methods::join::geometry::level::Level;
use crate::methods::join::testing::{pool, random_board};
use crate::methods::join::tuning::Tuning;
use crate::methods::plain;
use crate::run::budget::Budget;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::task::{Pass, Scheme};

fn join(board: &Board, tuning: Tuning, pool: &Pool) -> CpuJoin {
    let levels = Level::of_board(board, Pass::all(true), Scheme::Fixed);
    CpuJoin::new(levels, tuning, fastest(), Budget::new(board.size(), None), pool).unwrap()
}

fn random_tuning(rng: &mut fastrand::Rng) -> Tuning {
    Tuning {
        widest: 1 << rng.u32(..4),
        leaf: rng.usize(4..=100),
        band_groups: rng.usize(3..=40),
        narrow_bits: rng.u32(1..=15),
        ..TECHNIQUES[rng.usize(..TECHNIQUES.len())]
    }
}

#[test]
fn every_level_of_both_passes_has_the_solutions_that_the_search_lists() {
    let pool = pool(2);
    let mut rng = fastrand::Rng::with_seed(26);
    let mut boards_with_solutions = 0;
    for (size, kind) in (1..=13).flat_map(|size| (0..30).map(move |kind| (size, kind))) {
        let board = random_board(size, kind, &mut rng);
        let mut expected = BTreeMap::new();
        for solution in board.solutions() {
            let k = solution.columns().iter().step_by(2).filter(|&column| column % 2 == 0).count();
            *expected.entry(k as u8).or_insert(0u128) += 1;
        }
        let join = join(&board, random_tuning(&mut rng), &pool);
        let tally = join.count_all(&pool).unwrap();
        assert_eq!(tally.total(Pass::all(true)).unwrap(), expected.values().sum(), "{board:?}");
        for (k, found) in tally.subtotals() {
            let own = expected.get(&k).copied().unwrap_or(0);
            assert!(found == own || found == 2 * own && size % 2 == 0, "level {k} of {board:?}");
        }
        boards_with_solutions += usize::from(!expected.is_empty());
    }
    assert!(boards_with_solutions > 150, "{boards_with_solutions}");
}

#[test]
fn the_plain_auditor_gives_every_task_the_same_count() {
    let pool = pool(2);
    let mut rng = fastrand::Rng::with_seed(27);
    for (size, kind) in [10, 11, 12].into_iter().flat_map(|size| (0..20).map(move |kind| (size, kind))) {
        let board = random_board(size, kind, &mut rng);
        let join = join(&board, Tuning::USUAL, &pool);
        let (sender, records) = mpsc::channel();
        plain::recount::recount(
            &board,
            Scheme::Fixed,
            join.tasks(),
            &pool,
            &TaskResults::new(&pool, 1.0, Some(sender)),
        )
        .unwrap();
        let plain: BTreeMap<_, _> = records.into_iter().map(|record| (record.name, record.count)).collect();
        assert_eq!(task_counts(&join, &pool), plain, "{board:?}");
    }
}

#[test]
fn each_symmetry_spares_its_share_of_the_cells() {
    let pool = pool(2);
    for size in [15, 16] {
        let far = size - 1;
        let cells = |blocked: &[(usize, usize)]| {
            let mut board = Board::new(size).unwrap();
            blocked.iter().for_each(|&(row, column)| board.block(Square { row, column }).unwrap());
            let layout = join(&board, Tuning::USUAL, &pool).fit.plan.layout;
            let of_task = |task| layout.units(task).map(|unit| layout.level(task).cells(unit)).collect::<Vec<_>>();
            layout.all_tasks().into_iter().flat_map(of_task).map(|range| range.even * range.odd).sum::<usize>() as f64
        };
        let all = cells(&[(0, 1)]);
        for (blocked, images) in [
            (&[(0, 0)][..], 2.0),
            (&[(0, far)], 2.0),
            (&[(0, 1), (far, 1)], 2.0),
            (&[(0, 1), (0, far - 1)], 2.0),
            (&[(0, 1), (far, far - 1)], 2.0),
            (&[(0, 1), (1, far), (far, far - 1), (far - 1, 0)], 4.0),
            (&[(0, 0), (0, far), (far, 0), (far, far)], 8.0),
        ] {
            let gain = all / cells(blocked);
            assert!(gain > 0.7 * images, "N = {size}, {blocked:?}: {gain}");
        }
    }
}

#[test]
fn rows_that_have_one_colour_each_are_a_single_unit() {
    let mut board = Board::new(16).unwrap();
    for (row, column) in (0..16).flat_map(|row| (0..16).map(move |column| (row, column))) {
        if ((row + column) % 2 == 0) != (0x1cb6 >> row & 1 == 1) {
            board.block(Square { row, column }).unwrap();
        }
    }
    let levels = Level::of_board(&board, &[Pass::First], Scheme::Fixed);
    let pool = pool(2);
    let join = CpuJoin::new(levels, Tuning::USUAL, fastest(), Budget::new(board.size(), None), &pool).unwrap();
    assert_eq!(join.tasks().iter().map(|task| task.parts).collect::<Vec<_>>(), [1]);
    assert_eq!(task_counts(&join, &pool).into_values().sum::<u128>(), board.solutions().count() as u128);
}

#[test]
fn every_square_has_the_solutions_that_the_search_lists() {
    let pool = pool(2);
    let mut rng = fastrand::Rng::with_seed(28);
    for size in 1..=13usize {
        let mut expected = vec![vec![0u128; size]; size];
        for solution in Board::new(size).unwrap().solutions() {
            solution.columns().iter().enumerate().for_each(|(row, &column)| expected[row][usize::from(column)] += 1);
        }
        let rows: Vec<usize> = (0..size.div_ceil(2)).collect();
        for tuning in [Tuning::USUAL, random_tuning(&mut rng), random_tuning(&mut rng)] {
            let join = SquaresJoin::new(size, &rows, tuning, fastest(), Budget::new(size, None), &pool).unwrap();
            let sums: BTreeMap<u8, u128> = join.count_all(&pool).unwrap().subtotals().collect();
            let count = |row, column| sums.get(&square_number(Square { row, column }, size)).copied().unwrap_or(0);
            let found: Vec<Vec<u128>> =
                (0..size).map(|row| (0..size).map(|column| count(row, column)).collect()).collect();
            assert_eq!(found, expected, "N = {size}, {tuning:?}");
        }
    }
}
