//! Levels, their units, and the symmetry weights: the arithmetic of `docs/join-reference.md`.
//!
//! Checkpoints depend on everything in this file. Changing what a unit covers needs a new scheme.

use std::sync::OnceLock;

use super::frame::Frame;
use super::lengths::Lengths;
use super::lines::{Family, LineSet, Parity, Rank};
use crate::board::low_bits;
use crate::run::{Pass, Scheme};

/// A square is black if its row + column is even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Colour {
    Black,
    White,
}

impl Colour {
    pub fn other(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }

    /// The rows in which this colour has squares on columns of the given parity.
    pub fn rows_meeting(self, columns: Parity) -> Parity {
        match self {
            Self::Black => columns,
            Self::White => columns.other(),
        }
    }

    /// This colour's lines, given black's.
    pub fn lines(self, black: LineSet, width: usize) -> LineSet {
        match self {
            Self::Black => black,
            Self::White => black.complement(width),
        }
    }
}

/// The even and the odd rows that black's queens take: the independent piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unit {
    // `odd` comes first because the order of units compares it first.
    pub odd: Rank,
    pub even: Rank,
}

impl Unit {
    pub fn rows(self, parity: Parity) -> Rank {
        match parity {
            Parity::Even => self.even,
            Parity::Odd => self.odd,
        }
    }
}

/// The pairs of column sets that a unit counts: the first `even` by the first `odd`. The rest are
/// transposes of cells that other units count.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellRange {
    pub even: usize,
    pub odd: usize,
    /// A cell within both of these stands for its transpose too.
    pub doubled_even: usize,
    pub doubled_odd: usize,
}

/// The sum of some line numbers, and of their squares.
#[derive(Clone, Copy)]
struct Moments {
    sum: i32,
    squares: i32,
}

impl Moments {
    fn of(set: LineSet, parity: Parity) -> Self {
        let lines = set.indices().map(|index| parity.line(index) as i32);
        Self { sum: lines.clone().sum(), squares: lines.map(|line| line * line).sum() }
    }

    /// `queens` times the sum of the squared distances of both sets' lines from their mean.
    fn spread(self, other: Self, queens: i32) -> i32 {
        queens * (self.squares + other.squares) - (self.sum + other.sum).pow(2)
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
    /// The colour with more queens; black if they tie.
    pub heavy: Colour,
    even: Family,
    odd: Family,
    /// The odd column sets that are counted, with their weights. Odd boards keep one of each mirror pair.
    pub odd_columns: Vec<(Rank, u32)>,
    /// Of the heavy colour's lines, by rank.
    even_moments: Vec<Moments>,
    odd_moments: Vec<Moments>,
    /// The least spread of rows for which the widest columns leave enough diagonals.
    least_spread: i32,
    pub(super) lengths: OnceLock<[[Lengths; 2]; 2]>,
    pub(super) frames: [OnceLock<Frame>; 2],
}

impl Level {
    /// The levels that can hold solutions, for each pass. On even boards, the lower ones are left to
    /// their mirror images.
    pub fn all(size: usize, passes: &[Pass], scheme: Scheme) -> Vec<Self> {
        let numbers = || (if size % 2 == 1 { 1 } else { size.div_ceil(4) })..=size.div_ceil(2);
        passes.iter().flat_map(|&pass| numbers().filter_map(move |k| Self::new(size, k, pass, scheme))).collect()
    }

    /// `None` if no rows spread the heavy colour's queens widely enough.
    pub fn new(size: usize, k: usize, pass: Pass, scheme: Scheme) -> Option<Self> {
        let black = 2 * k - size % 2;
        let heavy = if 2 * black >= size { Colour::Black } else { Colour::White };
        let queens = black.max(size - black) as i32;

        // Spread is convex in each line, so the widest sets are some lines from each end.
        let outermost = |parity: Parity, black_len: usize| {
            let width = parity.lines(size);
            let len = if heavy == Colour::Black { black_len } else { width - black_len };
            (0..=len).map(move |low| Moments::of(LineSet(low_bits(width) ^ low_bits(width - len) << low), parity))
        };
        let spreads = outermost(Parity::Even, k)
            .flat_map(|even| outermost(Parity::Odd, black - k).map(move |odd| even.spread(odd, queens)));
        let widest = spreads.max()?;
        let least_spread = queens.pow(2) * (queens.pow(2) - 1) / 3 - widest;
        if widest < least_spread {
            return None;
        }

        // With more of a surplus, hits are so rare that wide trees gain more than sliding does. A circle
        // needs both colours.
        let slides = scheme == Scheme::Sliding && size.is_multiple_of(2) && black < size && 2 * black <= size + 4;
        let family = |parity: Parity, len| Family::new(parity.lines(size), len, 4 * k == size, slides, pass);
        let (even, odd) = (family(Parity::Even, k), family(Parity::Odd, black - k));
        let moments = |family: &Family, parity| {
            family.sets.iter().map(|&set| Moments::of(heavy.lines(set, family.width), parity)).collect()
        };
        let (even_moments, odd_moments) = (moments(&even, Parity::Even), moments(&odd, Parity::Odd));
        let odd_columns = (0..odd.len() as Rank).filter_map(|rank| match odd.reversed(rank) {
            mirror if size.is_multiple_of(2) || mirror == rank => Some((rank, 1)),
            mirror => (rank < mirror).then_some((rank, 2)),
        });
        let odd_columns = odd_columns.collect();
        Some(Self {
            size,
            k,
            pass,
            scheme,
            slides,
            heavy,
            even,
            odd,
            odd_columns,
            even_moments,
            odd_moments,
            least_spread,
            lengths: OnceLock::new(),
            frames: Default::default(),
        })
    }

    pub fn family(&self, parity: Parity) -> &Family {
        match parity {
            Parity::Even => &self.even,
            Parity::Odd => &self.odd,
        }
    }

    /// How many column sets of this parity are counted.
    pub fn column_sets(&self, parity: Parity) -> usize {
        match parity {
            Parity::Even => self.even.len(),
            Parity::Odd => self.odd_columns.len(),
        }
    }

    /// The cells of the unit that has the most.
    pub fn most_cells(&self) -> CellRange {
        self.cells(Unit { even: self.even.len() as Rank - 1, odd: self.odd.len() as Rank - 1 })
    }

    pub fn queens(&self, colour: Colour) -> usize {
        let black = 2 * self.k - self.size % 2;
        if colour == Colour::Black { black } else { self.size - black }
    }

    /// How many more queens the heavy colour has than the light one.
    pub fn surplus(&self) -> usize {
        self.queens(self.heavy) - self.queens(self.heavy.other())
    }

    /// The spread of the heavy colour's rows, times its number of queens.
    pub fn spread(&self, unit: Unit) -> i32 {
        let (even, odd) = (self.even_moments[usize::from(unit.even)], self.odd_moments[usize::from(unit.odd)]);
        even.spread(odd, self.queens(self.heavy) as i32)
    }

    /// Whether the heavy colour's rows leave it enough diagonals.
    pub fn can_spread(&self, unit: Unit) -> bool {
        self.spread(unit) >= self.least_spread
    }

    /// How many units this one stands for; 0 if another stands for it, or it has no solutions.
    pub fn weight(&self, unit: Unit) -> u32 {
        if self.slides {
            return self.circle_weight(unit);
        } else if !self.can_spread(unit) {
            return 0;
        }
        let (even, odd) = (self.even.reversed(unit.even), self.odd.reversed(unit.odd));
        let odd_board = self.size % 2 == 1;
        // Turning an even board upside down swaps the parities of its rows.
        let turned = if odd_board { Unit { even, odd } } else { Unit { even: odd, odd: even } };
        let turns = 1 + u32::from(turned != unit);
        if turned > unit {
            return 0;
        }
        if odd_board {
            return turns;
        }
        if 4 * self.k != self.size {
            // The mirror images are in level N/2 - k.
            return 2 * turns;
        }
        // The middle level is its own mirror image, with the colours swapped.
        let swapped =
            [unit, turned].map(|u| Unit { even: self.even.complement(u.even), odd: self.odd.complement(u.odd) });
        if swapped.iter().any(|&image| image > unit) {
            0
        } else if swapped.contains(&unit) {
            turns
        } else {
            2 * turns
        }
    }

    pub fn cells(&self, unit: Unit) -> CellRange {
        if self.size % 2 == 1 {
            let (ties, odd) = (self.even.classmates(unit.even), self.odd_columns.len());
            CellRange { even: ties.end, odd, doubled_even: ties.start, doubled_odd: odd }
        } else {
            // The windows of a circle take turns to have the greater class on their odd rows.
            let ties = self.odd.classmates(if self.slides { unit.odd.max(unit.even) } else { unit.odd });
            CellRange { even: ties.end, odd: ties.end, doubled_even: ties.start, doubled_odd: ties.start }
        }
    }
}
