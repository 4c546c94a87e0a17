//! Placements: non-attacking queens on one lattice, one in each of some rows. A small backtracking search lists them.

use bytemuck::{Pod, Zeroable};

use crate::board::square::Square;
use crate::board::{low_bits, set_bits};
use crate::methods::join::geometry::diagonals::Diagonals;
use crate::methods::join::geometry::frame::{Columns, Frame};
use crate::methods::join::geometry::lattice::Lattice;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::run::control::{Halt, Stopped};
use crate::run::helpers::Helpers;

/// The spread bound leaves no level with more than 12 rows in a lattice, up to N = 32.
pub const MAX_ROW_PAIRS: usize = 6;

/// Queens on one lattice, one in each of its rows.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Placement {
    pub diagonals: Diagonals,
    /// In a query, for each pair of rows, the first queen's column + the lattice's width x the second's.
    pub pairs: [u8; MAX_ROW_PAIRS],
    /// Which column set it takes, as its frame numbers them.
    pub column_set: u16,
}

/// An estimate of a number of placements, and that estimate's variance.
#[derive(Clone, Copy)]
pub struct Guess {
    mean: f64,
    variance: f64,
}

impl Guess {
    /// A bound on the sum of some numbers of placements, which is known to be at most `most`.
    pub fn bound(guesses: &[Self], most: f64) -> f64 {
        const STANDARD_ERRORS: f64 = 6.0;
        /// This share of `most` is added, for column sets so rare that the trials missed them.
        const UNSEEN: f64 = 0.01;
        let mean: f64 = guesses.iter().map(|guess| guess.mean).sum();
        let variance: f64 = guesses.iter().map(|guess| guess.variance).sum();
        most.min(mean + STANDARD_ERRORS * variance.sqrt() + UNSEEN * most)
    }
}

impl Lattice {
    /// For each set of columns, its number among the first `column_sets` of the frame's; and the rows.
    fn prepare(
        self,
        level: &Level,
        columns: &Columns,
        column_sets: usize,
        fixed: Option<Square>,
    ) -> (Vec<u16>, Vec<LatticeRow>) {
        let &Columns { first, width, ref sets, .. } = columns;
        let mut index_of = vec![UNCOUNTED; 1 << width];
        (0..).zip(&sets[..column_sets]).for_each(|(index, set)| index_of[set.0 as usize] = index);

        let board_rows: Vec<usize> = self.board_rows(level).collect();
        let rows = board_rows.iter().enumerate().map(|(i, &row)| {
            let mut queens = [Placement::default(); 32];
            for (j, queen) in queens[..width].iter_mut().enumerate() {
                queen.diagonals = Diagonals::through(level.size, row, first + 2 * j as isize);
                if self.columns == Parity::Even {
                    queen.pairs[i / 2] = (if i % 2 == 0 { j } else { j * width }) as u8;
                }
            }
            let allowed = match (fixed, &level.allowed) {
                (Some(queen), _) if queen.row == row => {
                    let image = if level.symmetries.left_right { level.size - 1 - queen.column } else { queen.column };
                    1 << (queen.column / 2) | 1 << (image / 2)
                }
                (_, Some(allowed)) => allowed.in_row(row, self.columns).0,
                (_, None) => low_bits(width),
            };
            LatticeRow { queens, allowed, step: board_rows.get(i + 1).map_or(0, |next| (next - row) as u32 / 2) }
        });
        (index_of, rows.collect())
    }

    /// Knuth's estimate of how many placements [`add_placements`](Self::add_placements) would find. Each trial puts the
    /// queens on random free squares, and multiplies the choices that it had.
    pub fn guess(self, level: &Level, frame: &Frame, column_sets: usize) -> Guess {
        const TRIALS: usize = 3000;
        let columns = frame.columns(self.colour, self.columns);
        let (index_of, rows) = self.prepare(level, columns, column_sets, None);
        let mut rng = fastrand::Rng::with_seed(self.rows.into());
        let mut trial = || {
            let mut partial = Partial::default();
            let mut ways = 1.0;
            for row in &rows {
                let free = partial.free(row);
                let Some(column) = set_bits(free).nth(rng.usize(..free.count_ones().max(1) as usize)) else {
                    return 0.0;
                };
                ways *= f64::from(free.count_ones());
                partial = partial.with_lowest(1 << column, row);
            }
            if index_of[partial.columns as usize] == UNCOUNTED { 0.0 } else { ways }
        };
        let mut guess = Guess { mean: 0.0, variance: 0.0 };
        for _ in 0..TRIALS {
            let share = trial() / TRIALS as f64;
            guess.mean += share;
            // About zero rather than about the mean, which errs high.
            guess.variance += share * share;
        }
        guess
    }

    /// Appends the placements whose column set is among the first `column_sets` of the frame's, and that have any
    /// `fixed` queen or, if the level uses that symmetry, its mirror image.
    pub fn add_placements(
        self,
        level: &Level,
        (frame, column_sets): (&Frame, usize),
        fixed: Option<Square>,
        found: &mut Vec<Placement>,
        helpers: Helpers,
        halt: &Halt,
    ) -> Result<(), Stopped> {
        let columns = frame.columns(self.colour, self.columns);
        let (index_of, rows) = self.prepare(level, columns, column_sets, fixed);
        let place = |first_columns: u32, found: &mut Vec<Placement>| {
            let waiting = [Placement::default(); WAITING];
            let mut placer = Placer { index_of: &index_of, waiting, kept: 0, found, halt };
            if rows.is_empty() {
                placer.keep(Placement::default(), 0);
            } else {
                placer.extend(&rows, Partial::default(), first_columns & rows[0].allowed)?;
            }
            placer.pass_on();
            Ok(())
        };
        if !helpers.are_there() || rows.is_empty() {
            return place(u32::MAX, found);
        }
        let by_first_column = helpers.map((0..columns.width).collect(), |column| {
            let mut own = Vec::new();
            place(1 << column, &mut own).map(|()| own)
        });
        for own in by_first_column {
            helpers.extend(found, &own?, |&placement| placement);
        }
        Ok(())
    }
}

/// In place of the number of a column set that is not listed.
const UNCOUNTED: u16 = u16::MAX;

/// The placements that are gathered before they are appended together.
const WAITING: usize = 128;

struct LatticeRow {
    /// A lone queen in each column.
    queens: [Placement; 32],
    /// A bit for each column that its queen may take.
    allowed: u32,
    /// The distance to the next row, in the lattice.
    step: u32,
}

/// The queens of the first rows, and the columns that they attack in the next.
#[derive(Clone, Copy, Default)]
struct Partial {
    placement: Placement,
    columns: u32,
    rightward: u32,
    leftward: u32,
}

impl Partial {
    #[inline(always)]
    fn free(self, next: &LatticeRow) -> u32 {
        next.allowed & !(self.columns | self.rightward | self.leftward)
    }

    /// With one more queen, in the lowest of the `free` columns.
    #[inline(always)]
    fn with_lowest(self, free: u32, row: &LatticeRow) -> Self {
        let queen = free & free.wrapping_neg();
        debug_assert!(free != 0, "the remainder below only spares a bounds check");
        // Diagonals are distinct and pairs of columns fit their bytes, so the words simply add.
        let [a, b]: [[u64; 2]; 2] = bytemuck::cast([self.placement, row.queens[free.trailing_zeros() as usize % 32]]);
        Self {
            placement: bytemuck::cast([a[0] + b[0], a[1] + b[1]]),
            columns: self.columns | queen,
            rightward: (self.rightward | queen) << row.step,
            leftward: (self.leftward | queen) >> row.step,
        }
    }
}

struct Placer<'a> {
    /// The number of each set of columns, with its bits as the index.
    index_of: &'a [u16],
    /// Every placement is written here, and the next overwrites one that is not kept. A branch would be mispredicted.
    waiting: [Placement; WAITING],
    kept: usize,
    found: &'a mut Vec<Placement>,
    halt: &'a Halt,
}

impl Placer<'_> {
    /// Puts a queen in each of the `free` columns of the first row in turn, and fills the other rows.
    fn extend(&mut self, rows: &[LatticeRow], partial: Partial, mut free: u32) -> Result<(), Stopped> {
        self.halt.check()?;
        while free != 0 {
            let next = partial.with_lowest(free, &rows[0]);
            match &rows[1..] {
                [] => self.keep(next.placement, next.columns),
                [last] => {
                    let mut free = next.free(last);
                    while free != 0 {
                        let whole = next.with_lowest(free, last);
                        self.keep(whole.placement, whole.columns);
                        free &= free - 1;
                    }
                }
                rest => self.extend(rest, next, next.free(&rest[0]))?,
            }
            free &= free - 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn keep(&mut self, mut placement: Placement, columns: u32) {
        placement.column_set = self.index_of[columns as usize];
        self.waiting[self.kept] = placement;
        self.kept += usize::from(placement.column_set != UNCOUNTED);
        if self.kept == WAITING {
            self.pass_on();
        }
    }

    fn pass_on(&mut self) {
        self.found.extend_from_slice(&self.waiting[..std::mem::take(&mut self.kept)]);
    }
}
