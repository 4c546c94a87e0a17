//! Levels: the solutions, sorted by how many queens they have on (even row, even column) squares.
//!
//! Checkpoints depend on everything in this file. Changing what a level covers needs a new scheme.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use super::allowed::{Allowed, LineRule, Symmetries};
use super::families::{Families, Family, OddColumns, Rank};
use super::frame::Frame;
use super::lengths::Lengths;
use super::lines::{Colour, Parity};
use super::spread::{Moments, least_spread};
use super::unit::Unit;
use crate::board::Board;
use crate::board::square::Square;
use crate::run::task::{Pass, Scheme};

/// In scheme 2, a level slides if the heavy colour has at most this many more queens than the light one. With more,
/// hits are so rare that wide trees gain more than sliding does.
const MOST_SLIDING_SURPLUS: usize = 4;

/// Squares of one row and one colour, whose solutions are counted apart.
#[derive(Clone)]
pub struct RowSquares {
    pub row: usize,
    /// They have one parity.
    pub columns: Vec<u8>,
}

impl RowSquares {
    pub fn parity(&self) -> Parity {
        if self.columns[0].is_multiple_of(2) { Parity::Even } else { Parity::Odd }
    }

    fn colour(&self) -> Colour {
        if (self.row + self.parity() as usize).is_multiple_of(2) { Colour::Black } else { Colour::White }
    }
}

/// The solutions that have `k` queens on (even row, even column) squares.
pub struct Level {
    pub size: usize,
    pub k: usize,
    pub pass: Pass,
    pub scheme: Scheme,
    /// Whether a unit stands for its whole circle.
    pub slides: bool,
    /// The colour that has more queens, or black if they tie.
    majority: Colour,
    /// `None` on an empty board.
    pub allowed: Option<Allowed>,
    pub symmetries: Symmetries,
    pub by_square: Option<RowSquares>,
    pub families: Families,
    /// What constraints ask of black's even and odd rows.
    row_rules: [LineRule; 2],
    /// The moments of the majority's lines, by parity and then by rank.
    moments: [Vec<Moments>; 2],
    /// Rows with less spread than this hold no solution.
    least_spread: i32,
    /// The expected lengths of lists, by colour and then by parity of columns.
    lengths: OnceLock<[[Lengths; 2]; 2]>,
    /// The frame of unfolded columns, and that of folded ones.
    frames: [OnceLock<Frame>; 2],
}

impl Level {
    /// The levels of an empty board that can hold solutions, for each pass.
    pub fn all(size: usize, passes: &[Pass], scheme: Scheme) -> Vec<Self> {
        let of_pass =
            |&pass: &Pass| numbers(size, Symmetries::ALL).filter_map(move |k| Self::new(size, k, pass, scheme));
        passes.iter().flat_map(of_pass).collect()
    }

    /// The same for any board. One with constraints has only scheme 1.
    pub fn of_board(board: &Board, passes: &[Pass], scheme: Scheme) -> Vec<Self> {
        if !board.is_constrained() {
            return Self::all(board.size(), passes, scheme);
        }
        passes.iter().flat_map(|&pass| Self::constrained(Allowed::new(board, pass), pass)).collect()
    }

    /// The levels of the solutions that have a queen on one of these squares, and no other constraint. On an odd board,
    /// each square's sum takes in its mirror image, which halves the cells.
    pub fn of_squares(size: usize, squares: &RowSquares) -> Vec<Self> {
        let mut board = Board::new(size).expect("the size has been checked");
        let is_counted = |column: usize| squares.columns.contains(&(column as u8));
        let has_mirror = size % 2 == 1;
        for column in (0..size).filter(|&column| !(is_counted(column) || has_mirror && is_counted(size - 1 - column))) {
            board.block(Square { row: squares.row, column }).expect("it is on the board");
        }
        // Any other symmetry would mix the squares up.
        let mut allowed = Allowed::new(&board, Pass::First);
        allowed.symmetries = Symmetries { left_right: has_mirror, ..Symmetries::default() };
        let levels = Self::constrained(allowed, Pass::First);
        levels.map(|level| Self { by_square: Some(squares.clone()), ..level }).collect()
    }

    fn constrained(allowed: Allowed, pass: Pass) -> impl Iterator<Item = Self> {
        let size = allowed.board.size();
        let open = Self::open_numbers(&allowed);
        open.into_iter().filter_map(move |k| Self::within(Some(allowed.clone()), size, k, pass, Scheme::Fixed))
    }

    /// The values of k for which constraints leave some rows and columns open.
    pub fn open_numbers(allowed: &Allowed) -> Vec<usize> {
        numbers(allowed.board.size(), allowed.symmetries).filter(|&k| allowed.has_open_lines(k)).collect()
    }

    /// A level of an empty board. `None` if no rows spread the majority's queens widely enough.
    pub fn new(size: usize, k: usize, pass: Pass, scheme: Scheme) -> Option<Self> {
        Self::within(None, size, k, pass, scheme)
    }

    fn within(allowed: Option<Allowed>, size: usize, k: usize, pass: Pass, scheme: Scheme) -> Option<Self> {
        let black = 2 * k - size % 2;
        let majority = if 2 * black >= size { Colour::Black } else { Colour::White };
        let least_spread = least_spread(size, majority, [k, black - k])?;

        // A circle needs both colours.
        let can_slide = scheme == Scheme::Sliding && size.is_multiple_of(2) && black < size;
        let slides = can_slide && 2 * black <= size + MOST_SLIDING_SURPLUS;
        let is_middle = 4 * k == size;
        let symmetries = allowed.as_ref().map_or(Symmetries::ALL, |allowed| allowed.symmetries);
        let rules = |rule: fn(&Allowed, Parity) -> LineRule| {
            [Parity::Even, Parity::Odd].map(|parity| allowed.as_ref().map(|own| rule(own, parity)).unwrap_or_default())
        };
        let family = |parity: Parity, len| Family::new(parity.lines(size), len, is_middle, slides, pass);
        let even = family(Parity::Even, k);
        let odd = family(Parity::Odd, black - k);
        let families = Families::new(even, odd, size % 2 == 1 && symmetries.left_right, rules(Allowed::column_rule));
        let moments = [Parity::Even, Parity::Odd].map(|parity| {
            let family = families.of(parity);
            family.sets.iter().map(|&set| Moments::of(majority.lines(set, family.width), parity)).collect()
        });
        Some(Self {
            size,
            k,
            pass,
            scheme,
            slides,
            majority,
            row_rules: rules(Allowed::row_rule),
            allowed,
            symmetries,
            by_square: None,
            families,
            moments,
            least_spread,
            lengths: OnceLock::new(),
            frames: Default::default(),
        })
    }

    pub fn is_constrained(&self) -> bool {
        self.allowed.is_some()
    }

    /// Whether constraints let black take this set of rows.
    pub fn are_rows_open(&self, rows: Parity, rank: Rank) -> bool {
        self.row_rules[rows as usize].admits(self.family(rows).set(rank))
    }

    /// The ranks of all such sets.
    pub fn open_rows(&self, rows: Parity) -> impl Iterator<Item = Rank> {
        (0..self.family(rows).len() as Rank).filter(move |&rank| self.are_rows_open(rows, rank))
    }

    /// The sums that each of its units gives: one for each square, if it is counted by square.
    pub fn sums(&self) -> usize {
        self.by_square.as_ref().map_or(1, |squares| squares.columns.len())
    }

    /// Whether the colours have equally many queens. Such a level is its own mirror image.
    pub fn is_middle(&self) -> bool {
        4 * self.k == self.size
    }

    /// The colour whose hits multiply the other's table. It is the majority, whose hits are the rarer, unless squares are
    /// counted apart: each of those needs a multiplication of its own.
    pub fn heavy(&self) -> Colour {
        self.by_square.as_ref().map_or(self.majority, RowSquares::colour)
    }

    /// The colour whose table is kept.
    pub fn light(&self) -> Colour {
        self.heavy().other()
    }

    /// The parity of the rows of the heavy colour's queries. Its tree has the others.
    pub fn query_rows(&self) -> Parity {
        self.heavy().rows_meeting(Parity::Even)
    }

    pub fn family(&self, parity: Parity) -> &Family {
        self.families.of(parity)
    }

    /// The odd column sets that are counted.
    pub fn odd_columns(&self) -> &[OddColumns] {
        &self.families.odd_columns
    }

    /// How many column sets of this parity are counted.
    pub fn column_sets(&self, parity: Parity) -> usize {
        self.families.column_sets(parity)
    }

    pub fn queens(&self, colour: Colour) -> usize {
        let black = 2 * self.k - self.size % 2;
        if colour == Colour::Black { black } else { self.size - black }
    }

    /// How many more queens the heavy colour has than the light one, if any.
    pub fn surplus(&self) -> usize {
        self.queens(self.heavy()).saturating_sub(self.queens(self.light()))
    }

    /// The spread of the majority's rows, times their number.
    pub fn spread(&self, unit: Unit) -> i32 {
        let moments = |parity: Parity| self.moments[parity as usize][usize::from(unit.rows(parity))];
        moments(Parity::Even).spread(moments(Parity::Odd), self.queens(self.majority) as i32)
    }

    /// Whether those rows leave it enough diagonals.
    pub fn can_spread(&self, unit: Unit) -> bool {
        self.spread(unit) >= self.least_spread
    }

    /// The expected lengths of a colour's lists on columns of one parity.
    pub fn lengths(&self, colour: Colour, columns: Parity) -> &Lengths {
        let new = |colour, parity| Lengths::new(&self.families, self.allowed.as_ref(), colour, parity);
        let of_colour = |colour| [Parity::Even, Parity::Odd].map(|parity| new(colour, parity));
        let all = self.lengths.get_or_init(|| [Colour::Black, Colour::White].map(of_colour));
        &all[colour as usize][columns as usize]
    }

    pub fn frame(&self, is_folded: bool) -> &Frame {
        self.frames[usize::from(is_folded)].get_or_init(|| Frame::new(self.size, &self.families, is_folded))
    }
}

/// The values of k. On an even board, the lower ones are left to their images if a symmetry swaps the colours.
fn numbers(size: usize, symmetries: Symmetries) -> RangeInclusive<usize> {
    let lowest = match size % 2 {
        0 if symmetries.swaps_colours() => size.div_ceil(4),
        parity => parity,
    };
    lowest..=size.div_ceil(2)
}
