//! What a task covers: its units, their windows and their cells, each with its weight.

use std::collections::BTreeSet;

use super::sets::Sets;
use super::squares::Squares;
use super::ways::{Colour, ways};
use crate::board::Board;
use crate::run::control::{Halt, Stopped};
use crate::run::task::{Pass, Scheme};

/// The rows that black's queens take: Re and Ro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rows {
    pub even: u32,
    pub odd: u32,
}

/// One level of one pass.
pub struct PlainLevel {
    size: usize,
    squares: Squares,
    scheme: Scheme,
    is_middle: bool,
    slides: bool,
    even: Sets,
    odd: Sets,
}

impl PlainLevel {
    pub fn new(board: &Board, k: usize, pass: Pass, scheme: Scheme) -> Self {
        let size = board.size();
        let is_middle = 4 * k == size;
        let slides = scheme == Scheme::Sliding && size.is_multiple_of(2) && 4 * k <= size + 4 && k < size / 2;
        let even = Sets::new(size.div_ceil(2), k, is_middle, slides, pass);
        let odd = Sets::new(size / 2, k - size % 2, is_middle, slides, pass);
        Self { size, squares: Squares::new(board, pass), scheme, is_middle, slides, even, odd }
    }

    /// Every Ce.
    pub fn even_column_sets(&self) -> &[u32] {
        &self.even.ranked
    }

    /// The units of a task that count, each with its weight.
    pub fn units(&self, index: usize) -> Vec<(Rows, u128)> {
        let (even_ranks, odd_ranks) = if self.slides {
            let even = index % self.even.ranked.len();
            let odd = index / self.even.ranked.len();
            (even..even + 1, odd..odd + 1)
        } else if self.scheme == Scheme::Fixed {
            let [a, b] = uninterleaved(index);
            (8 * a..8 * a + 8, 8 * b..8 * b + 8)
        } else {
            let [a, b] = uninterleaved(index / 16);
            let even = 16 * a + index % 16;
            (even..even + 1, 16 * b..16 * b + 16)
        };
        let mut units = Vec::new();
        for &even in even_ranks.filter_map(|rank| self.even.ranked.get(rank)) {
            for &odd in odd_ranks.clone().filter_map(|rank| self.odd.ranked.get(rank)) {
                let unit = Rows { even, odd };
                units.extend(self.unit_weight(unit).map(|weight| (unit, weight)));
            }
        }
        units
    }

    /// The N windows of a circle, or else the unit alone.
    pub fn windows(&self, unit: Rows) -> impl Iterator<Item = Rows> {
        let step = |rows: &Rows| Some(Rows { even: self.odd.rotated(rows.odd), odd: rows.even });
        std::iter::successors(Some(unit), step).take(self.window_count())
    }

    pub fn window_count(&self) -> usize {
        if self.slides { self.size } else { 1 }
    }

    /// `None` unless it is the greatest of its images.
    fn unit_weight(&self, unit: Rows) -> Option<u128> {
        let even = self.even.reversed(unit.even);
        let odd = self.odd.reversed(unit.odd);
        let is_odd_board = self.size % 2 == 1;
        let turned = if is_odd_board { Rows { even, odd } } else { Rows { even: odd, odd: even } };
        let complement =
            |rows: Rows| Rows { even: self.even.complement(rows.even), odd: self.odd.complement(rows.odd) };
        let Squares { half_turn, quarter_turn, left_right, top_bottom, .. } = self.squares;
        let mut images = vec![unit];
        images.extend((half_turn || is_odd_board && top_bottom).then_some(turned));
        images.extend((self.is_middle && left_right).then(|| complement(unit)));
        images.extend((self.is_middle && top_bottom).then(|| complement(turned)));
        let images: BTreeSet<Rows> = images.into_iter().flat_map(|image| self.windows(image)).collect();

        let order = |rows: Rows| (self.odd.rank(rows.odd), self.even.rank(rows.even));
        let is_greatest = images.iter().all(|&image| order(image) <= order(unit));
        let has_twin = !is_odd_board && !self.is_middle && (quarter_turn || left_right || top_bottom);
        let levels = 1 + u128::from(has_twin);
        is_greatest.then_some(images.len() as u128 * levels)
    }

    /// It is 0 for a cell that does not count.
    fn cell_weight(&self, rows: Rows, even_columns: u32, odd_columns: u32) -> u128 {
        // Twice below the limit, once at it, and not at all above it.
        let times = |own: i64, limit: i64| u128::from(own <= limit) + u128::from(own < limit);
        let Squares { quarter_turn, left_right, diagonal, .. } = self.squares;
        if self.size % 2 == 1 {
            let transposes = times(self.even.class(even_columns), self.even.class(rows.even));
            let mirrors = times(odd_columns.into(), self.odd.reversed(odd_columns).into());
            return if diagonal || quarter_turn { transposes } else { 1 } * if left_right { mirrors } else { 1 };
        }
        let of_rows = self.odd.class(rows.odd).max(self.even.class(rows.even));
        let transposes = times(self.even.class(even_columns).max(self.odd.class(odd_columns)), of_rows);
        if diagonal || quarter_turn && self.is_middle { transposes } else { 1 }
    }

    /// The solutions of all the cells that have these rows and this Ce, with the cells' weights.
    pub fn solutions(&self, rows: Rows, even_columns: u32, halt: &Halt) -> Result<u128, Stopped> {
        let weight = |odd_columns| self.cell_weight(rows, even_columns, odd_columns);
        if self.odd.ranked.iter().all(|&odd_columns| weight(odd_columns) == 0) {
            return Ok(0);
        }
        let black = Colour::black(rows.even, rows.odd, even_columns);
        let white = Colour::white(
            self.even.complement(rows.even),
            self.odd.complement(rows.odd),
            self.even.complement(even_columns),
        );
        let black = ways(&self.squares.allowed, black, halt)?;
        let white = ways(&self.squares.allowed, white, halt)?;
        let cell = |&odd_columns: &u32| {
            let white = white[self.odd.complement(odd_columns) as usize];
            weight(odd_columns) * u128::from(black[odd_columns as usize]) * u128::from(white)
        };
        Ok(self.odd.ranked.iter().map(cell).sum())
    }
}

/// The numbers that a number's even bits and its odd bits make.
fn uninterleaved(number: usize) -> [usize; 2] {
    [0, 1].map(|first| (0..16).map(|bit| (number >> (2 * bit + first) & 1) << bit).sum())
}
