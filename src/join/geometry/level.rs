//! Levels: the solutions, sorted by how many queens they have on (even row, even column) squares.
//!
//! Checkpoints depend on everything in this file. Changing what a level covers needs a new scheme.

use std::sync::OnceLock;

use super::families::{Families, Family, OddColumns};
use super::frame::Frame;
use super::lengths::Lengths;
use super::lines::{Colour, Parity};
use super::spread::{Moments, least_spread};
use super::unit::Unit;
use crate::run::{Pass, Scheme};

/// In scheme 2, a level slides if the heavy colour has at most so many more queens than the light one. With more,
/// hits are so rare that wide trees gain more than sliding does.
const MOST_SLIDING_SURPLUS: usize = 4;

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
    families: Families,
    /// The moments of the heavy colour's lines, by parity and then by rank.
    moments: [Vec<Moments>; 2],
    /// Rows with less spread than this hold no solution.
    least_spread: i32,
    /// The expected lengths of lists, by colour and then by parity of columns.
    lengths: OnceLock<[[Lengths; 2]; 2]>,
    /// The frame of unfolded columns, and that of folded ones.
    frames: [OnceLock<Frame>; 2],
}

impl Level {
    /// The levels that can hold solutions, for each pass. On even boards, the lower ones are left to
    /// their mirror images.
    pub fn all(size: usize, passes: &[Pass], scheme: Scheme) -> Vec<Self> {
        let lowest = if size % 2 == 1 { 1 } else { size.div_ceil(4) };
        let highest = size.div_ceil(2);
        let of_pass = |&pass: &Pass| (lowest..=highest).filter_map(move |k| Self::new(size, k, pass, scheme));
        passes.iter().flat_map(of_pass).collect()
    }

    /// `None` if no rows spread the heavy colour's queens widely enough.
    pub fn new(size: usize, k: usize, pass: Pass, scheme: Scheme) -> Option<Self> {
        let black = 2 * k - size % 2;
        let heavy = if 2 * black >= size { Colour::Black } else { Colour::White };
        let least_spread = least_spread(size, heavy, [k, black - k])?;

        // A circle needs both colours.
        let can_slide = scheme == Scheme::Sliding && size.is_multiple_of(2) && black < size;
        let slides = can_slide && 2 * black <= size + MOST_SLIDING_SURPLUS;
        let is_middle = 4 * k == size;
        let family = |parity: Parity, len| Family::new(parity.lines(size), len, is_middle, slides, pass);
        let families = Families::new(size, family(Parity::Even, k), family(Parity::Odd, black - k));
        let moments = [Parity::Even, Parity::Odd].map(|parity| {
            let family = families.of(parity);
            family.sets.iter().map(|&set| Moments::of(heavy.lines(set, family.width), parity)).collect()
        });
        Some(Self {
            size,
            k,
            pass,
            scheme,
            slides,
            heavy,
            families,
            moments,
            least_spread,
            lengths: OnceLock::new(),
            frames: Default::default(),
        })
    }

    /// Whether the colours have equally many queens. Such a level is its own mirror image.
    pub fn is_middle(&self) -> bool {
        4 * self.k == self.size
    }

    /// The colour with fewer queens; white if they tie.
    pub fn light(&self) -> Colour {
        self.heavy.other()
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

    /// How many more queens the heavy colour has than the light one.
    pub fn surplus(&self) -> usize {
        self.queens(self.heavy) - self.queens(self.light())
    }

    /// The spread of the heavy colour's rows, times its number of queens.
    pub fn spread(&self, unit: Unit) -> i32 {
        let moments = |parity: Parity| self.moments[parity as usize][usize::from(unit.rows(parity))];
        moments(Parity::Even).spread(moments(Parity::Odd), self.queens(self.heavy) as i32)
    }

    /// Whether the heavy colour's rows leave it enough diagonals.
    pub fn can_spread(&self, unit: Unit) -> bool {
        self.spread(unit) >= self.least_spread
    }

    /// The expected lengths of a colour's lists on columns of one parity.
    pub fn lengths(&self, colour: Colour, columns: Parity) -> &Lengths {
        let of_colour = |colour| [Parity::Even, Parity::Odd].map(|parity| Lengths::new(&self.families, colour, parity));
        let all = self.lengths.get_or_init(|| [Colour::Black, Colour::White].map(of_colour));
        &all[colour as usize][columns as usize]
    }

    pub fn frame(&self, is_folded: bool) -> &Frame {
        self.frames[usize::from(is_folded)].get_or_init(|| Frame::new(self.size, &self.families, is_folded))
    }
}
