//! The row search, in both branchings, against the textbook solvers.

use std::ops::ControlFlow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::choice::Branching;
use super::plan::{RowSearch, Split};
use super::symmetric::Classes;
use crate::board::Board;
use crate::board::published;
use crate::board::solution::Solution;
use crate::board::square::Square;
use crate::error::Error;
use crate::methods::textbook;
use crate::run::budget::Budget;
use crate::run::control::Control;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::task::Pass;
use crate::simd::kernel::{Isa, Kernel};

fn pool() -> Pool {
    Pool::new(2, &[], Control::new()).unwrap()
}

fn count(board: &Board, split: Split, isa: Isa, pool: &Pool) -> u128 {
    let search = RowSearch::new(board, split, Pass::all(true), isa, Budget::new(board.size(), None), pool).unwrap();
    search.count_all(pool).unwrap().total(Pass::all(true)).unwrap()
}

/// Built from the squares themselves, so that it shares nothing with `Board::allowed`.
fn oracle(size: usize, queens: &[Square], blocked: &[Square]) -> Vec<Solution> {
    let mut found = Vec::new();
    let _ = textbook::bitmask::solve(&vec![(1 << size) - 1; size], &mut |columns: &[u8]| {
        let is_taken = |square: &Square| usize::from(columns[square.row]) == square.column;
        if queens.iter().all(is_taken) && !blocked.iter().any(is_taken) {
            found.push(Solution::new(columns));
        }
        ControlFlow::Continue(())
    });
    found
}

/// The least of a solution's eight images, each as its sorted squares.
fn class(solution: &Solution) -> Option<Vec<(u8, u8)>> {
    let last = solution.columns().len() as u8 - 1;
    let flip = |line: u8, flipped: bool| if flipped { last - line } else { line };
    let images = (0..8).map(|turn| {
        let squares =
            (0..).zip(solution.columns()).map(|(row, &column)| (flip(row, turn & 1 != 0), flip(column, turn & 2 != 0)));
        let mut squares: Vec<_> = squares.map(|(a, b)| if turn & 4 != 0 { (b, a) } else { (a, b) }).collect();
        squares.sort_unstable();
        squares
    });
    images.min()
}

fn positions() -> impl Strategy<Value = (usize, Vec<Square>, Vec<Square>)> {
    (1..=10usize).prop_flat_map(|size| {
        let square = || (0..size, 0..size).prop_map(|(row, column)| Square { row, column });
        (Just(size), prop::collection::vec(square(), 0..3), prop::collection::vec(square(), 0..=size * size / 3))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn constrained_counts_and_lists_agree_with_the_oracle((size, queens, blocked) in positions(), depth in 0..12usize) {
        let mut board = Board::new(size).unwrap();
        let pool = pool();
        queens.iter().for_each(|&square| board.place(square).unwrap());
        blocked.iter().for_each(|&square| board.block(square).unwrap());
        let expected = oracle(size, &queens, &blocked);
        for isa in Isa::available() {
            for branching in [Branching::Rows, Branching::Fewest] {
                prop_assert_eq!(count(&board, Split { branching, depth }, isa, &pool), expected.len() as u128);
            }
        }
        prop_assert_eq!(&board.solutions().collect::<Vec<_>>(), &expected);
        let mut classes = std::collections::HashSet::new();
        let firsts = expected.iter().copied().filter(|solution| classes.insert(class(solution)));
        prop_assert_eq!(board.solutions().unique().collect::<Vec<_>>(), firsts.collect::<Vec<_>>());
        for solve in [textbook::scan::solve, textbook::sets::solve, textbook::bitmask::solve] {
            let mut found = Collect(Vec::new());
            let _ = solve(&board.allowed(), &mut found);
            prop_assert_eq!(&found.0, &expected);
        }
    }
}

struct Collect(Vec<Solution>);

impl textbook::Visitor for Collect {
    fn solution(&mut self, columns: &[u8]) -> ControlFlow<()> {
        self.0.push(Solution::new(columns));
        ControlFlow::Continue(())
    }
}

/// On boards too large to count whole, part of one solution is fixed and the rest is searched.
#[test]
fn the_kernel_is_right_up_to_the_last_bit_of_its_masks() {
    let mut rng = fastrand::Rng::with_seed(32);
    let pool = pool();
    for size in [24, 25, 26, 27, 28, 31, 32] {
        let mut board = Board::new(size).unwrap();
        let empty = Board::new(size).unwrap();
        let solution = empty.solutions().next().unwrap();
        for row in rng.choose_multiple(0..size, size - 14) {
            board.place(Square { row, column: solution.columns()[row].into() }).unwrap();
        }
        let mut expected = Collect(Vec::new());
        let _ = textbook::bitmask::solve(&board.allowed(), &mut expected);
        assert!(expected.0.contains(&solution));
        assert_eq!(board.solutions().threads(3).unwrap().collect::<Vec<_>>(), expected.0);
        for (isa, branching) in Isa::available().flat_map(|isa| [(isa, Branching::Rows), (isa, Branching::Fewest)]) {
            assert_eq!(
                count(&board, Split { branching, depth: 1 }, isa, &pool),
                expected.0.len() as u128,
                "N = {size}"
            );
        }
    }
}

#[test]
fn every_split_depth_gives_the_same_count() {
    let isa = Isa::new(Kernel::Auto).unwrap();
    let pool = pool();
    for size in 0..=13 {
        let board = Board::new(size).unwrap();
        for depth in (0..size + 3).chain([usize::MAX]) {
            assert_eq!(
                Some(count(&board, Split::choose(&board, None, Some(depth)), isa, &pool)),
                published::TOTAL.get(size)
            );
        }
    }
}

#[test]
fn from_18_there_are_tasks_enough_for_a_large_machine() {
    for size in [18, 19, 20] {
        let board = Board::new(size).unwrap();
        let isa = Isa::new(Kernel::Auto).unwrap();
        let search = RowSearch::new(
            &board,
            Split::choose(&board, None, None),
            Pass::all(false),
            isa,
            Budget::new(board.size(), None),
            &pool(),
        )
        .unwrap();
        let whole: f64 = search.tasks().iter().map(|task| task.cost).sum();
        assert!(search.tasks().len() > 20_000 && search.tasks().iter().all(|task| task.cost < whole / 1000.0));
    }
}

#[test]
fn the_branching_suits_the_board() {
    let mut loose = Board::new(18).unwrap();
    let mut tight = Board::new(28).unwrap();
    loose.place(Square { row: 3, column: 3 }).unwrap();
    for square in fastrand::Rng::with_seed(1).choose_multiple(0..28 * 28, 610) {
        tight.block(Square { row: square / 28, column: square % 28 }).unwrap();
    }
    assert_eq!(
        [loose, tight].map(|board| Split::choose(&board, None, None).branching),
        [Branching::Rows, Branching::Fewest]
    );
}

#[test]
fn listing_keeps_its_order_on_any_threads_and_unique_finds_the_classes() {
    for size in [0, 1, 2, 5, 6, 9, 12, 13] {
        let board = Board::new(size).unwrap();
        let expected = oracle(size, &[], &[]);
        for threads in [1, 3, 64] {
            assert_eq!(board.solutions().threads(threads).unwrap().collect::<Vec<_>>(), expected);
        }
        assert_eq!(board.solutions().unique().count() as u128, published::CLASSES.get(size).unwrap_or(1));
    }
}

#[test]
fn symmetric_counts_match_the_published_tables() {
    let pool = pool();
    for size in 1..=22 {
        let Classes { classes, half_turn, quarter_turn } =
            Classes::count(size, published::TOTAL.get(size).unwrap(), &pool).unwrap();
        let expected =
            [published::CLASSES, published::HALF_TURN, published::QUARTER_TURN].map(|table| table.get(size).unwrap());
        assert_eq!([classes, half_turn, quarter_turn], expected, "N = {size}");
    }
}

#[test]
fn a_total_that_does_not_divide_into_classes_is_a_wrong_count() {
    assert!(matches!(Classes::count(8, 94, &pool()), Err(Error::WrongCount(_))));
}
