//! The spread bound, which rules out sets of rows that are too close together to hold a solution.
//!
//! The q queens of one colour need q distinct diagonals in each direction. So their rows and columns cannot both be
//! bunched: the two spreads add up to at least q(q^2 - 1)/3. Spreads are multiplied by q here, which makes them whole.

use super::lines::{Colour, LineSet, Parity};
use crate::board::low_bits;

/// The sum of some line numbers, and of their squares.
#[derive(Clone, Copy)]
pub struct Moments {
    sum: i32,
    squares: i32,
}

impl Moments {
    pub fn of(set: LineSet, parity: Parity) -> Self {
        let lines = set.indices().map(|index| parity.line(index) as i32);
        Self { sum: lines.clone().sum(), squares: lines.map(|line| line * line).sum() }
    }

    /// `queens` times the sum of the squared distances of both sets' lines from their mean.
    pub fn spread(self, other: Self, queens: i32) -> i32 {
        queens * (self.squares + other.squares) - (self.sum + other.sum).pow(2)
    }
}

/// The least spread of rows for which the widest columns leave the heavy colour enough diagonals. `None` if no rows
/// reach it. Black takes `black_lines` even lines and odd ones.
pub fn least_spread(size: usize, heavy: Colour, black_lines: [usize; 2]) -> Option<i32> {
    let len = |parity: Parity| match heavy {
        Colour::Black => black_lines[parity as usize],
        Colour::White => parity.lines(size) - black_lines[parity as usize],
    };
    let queens = (len(Parity::Even) + len(Parity::Odd)) as i32;
    // Spread is convex in each line, so the widest sets are some lines from each end.
    let outermost = |parity: Parity| {
        let width = parity.lines(size);
        let gap = low_bits(width - len(parity));
        (0..=len(parity)).map(move |low| Moments::of(LineSet(low_bits(width) ^ gap << low), parity))
    };
    let spreads =
        outermost(Parity::Even).flat_map(|even| outermost(Parity::Odd).map(move |odd| even.spread(odd, queens)));
    let widest = spreads.max()?;
    let least = queens.pow(2) * (queens.pow(2) - 1) / 3 - widest;
    (least <= widest).then_some(least)
}
