//! What the tests of the join's parts share.

use super::geometry::families::Rank;
use super::geometry::level::Level;
use super::geometry::lines::Parity;
use super::geometry::unit::Unit;
use crate::board::Board;
use crate::board::square::Square;
use crate::run::control::Control;
use crate::run::pool::Pool;
use crate::run::task::{Pass, Scheme};

pub const SCHEMES: [Scheme; 2] = [Scheme::Fixed, Scheme::Sliding];

pub fn pool(threads: usize) -> Pool {
    Pool::new(threads, &[], Control::new()).unwrap()
}

pub fn levels(size: usize, scheme: Scheme) -> Vec<Level> {
    Level::all(size, Pass::all(false), scheme)
}

pub fn level(size: usize, k: usize) -> Level {
    Level::new(size, k, Pass::First, Scheme::Fixed).unwrap()
}

pub fn any_rows(level: &Level, rng: &mut fastrand::Rng) -> Unit {
    let [even, odd] = [Parity::Even, Parity::Odd].map(|parity| rng.u16(..level.family(parity).len() as Rank));
    Unit { even, odd }
}

pub fn random_unit(level: &Level, rng: &mut fastrand::Rng) -> Unit {
    std::iter::repeat_with(|| any_rows(level, rng)).find(|&unit| level.weight(unit) > 0).unwrap()
}

/// A board with random constraints, and their images under some of its symmetries. `kind` goes through every group of
/// those, and one in three has fixed queens.
pub fn random_board(size: usize, kind: usize, rng: &mut fastrand::Rng) -> Board {
    /// An image has a bit each for turning the rows over, the columns too, and for exchanging the two.
    const GROUPS: [&[usize]; 10] = [
        &[0],
        &[0, 1],
        &[0, 2],
        &[0, 3],
        &[0, 4],
        &[0, 7],
        &[0, 1, 2, 3],
        &[0, 3, 4, 7],
        &[0, 3, 5, 6],
        &[0, 1, 2, 3, 4, 5, 6, 7],
    ];
    let group = GROUPS[kind % GROUPS.len()];
    let images = |rng: &mut fastrand::Rng| {
        let lines = [rng.usize(..size), rng.usize(..size)];
        group.iter().map(move |image| {
            let [row, column] = [0, 1].map(|i| if image >> i & 1 == 1 { size - 1 - lines[i] } else { lines[i] });
            if image & 4 == 0 { Square { row, column } } else { Square { row: column, column: row } }
        })
    };
    let mut board = Board::new(size).unwrap();
    for _ in 0..rng.usize(1..=(size * size / 4 / group.len()).max(1)) {
        images(rng).for_each(|square| board.block(square).unwrap());
    }
    if kind.is_multiple_of(3) {
        images(rng).for_each(|square| board.place(square).unwrap());
    }
    board
}
