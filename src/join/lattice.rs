//! Placements: non-attacking queens on one quarter of the board, one in each of some rows.

use bytemuck::{Pod, Zeroable};

use super::frame::{Columns, Frame};
use super::level::{Colour, Level, Unit};
use super::lines::{LineSet, Parity, Rank};
use crate::board::low_bits;
use crate::run::{Halt, Helpers, Stopped};

/// The spread bound leaves no level with more than 12 rows in a lattice, up to N = 32.
pub const MAX_ROW_PAIRS: usize = 6;

/// Diagonals of one colour. The longer a diagonal, the higher its bit, so a shift picks the ones
/// that most often settle whether two placements clash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Diagonals(pub u64);

impl Diagonals {
    pub const ALL: Self = Self(u64::MAX);

    /// Those through a square, which may be just left of the board. One that misses the board is left out.
    pub fn through(size: usize, row: usize, column: isize) -> Self {
        Self(Self::bits_through(size, row as isize, column).into_iter().flatten().map(|bit| 1 << bit).sum())
    }

    /// The bits of the rising and the falling diagonal through a square, which may be off the board.
    /// One that misses the board has none.
    #[inline]
    pub fn bits_through(size: usize, row: isize, column: isize) -> [Option<u8>; 2] {
        // One colour's offsets from the centre go in steps of two, so this numbers them 0, 1, 2...
        let outward = |a: isize, b: isize| a.abs_diff(b) - usize::from(a < b);
        let bit = |longest: usize, rank: usize| (rank < size).then(|| (longest - 2 * rank) as u8);
        [bit(63, outward(row + column, size as isize - 1)), bit(62, outward(row, column))]
    }

    /// The `count` longest, as the low bits of a number. `count` is at most 32.
    pub fn central(self, count: u32) -> u32 {
        (self.0 >> 32 >> (32 - count)) as u32
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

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

/// The squares of one colour on columns of one parity, in a set of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lattice {
    pub colour: Colour,
    pub columns: Parity,
    /// Black's set of rows; white has the complement.
    pub rows: Rank,
    /// In a window that has slid by an odd number of rows, the colours have changed squares.
    pub slid: bool,
}

impl Level {
    /// A colour's queries, and the lattice of its blocks.
    pub fn lattices(&self, colour: Colour, unit: Unit, slid: bool) -> [Lattice; 2] {
        [Parity::Even, Parity::Odd].map(|columns| {
            let lattice = Lattice { colour, columns, rows: 0, slid };
            Lattice { rows: unit.rows(lattice.row_parity()), ..lattice }
        })
    }
}

impl Lattice {
    pub fn row_parity(self) -> Parity {
        self.colour.rows_meeting(if self.slid { self.columns.other() } else { self.columns })
    }

    pub fn row_set(self, level: &Level) -> LineSet {
        let family = level.family(self.row_parity());
        self.colour.lines(family.set(self.rows), family.width)
    }

    /// The board's numbers for the rows.
    pub fn board_rows(self, level: &Level) -> impl Iterator<Item = usize> + use<> {
        let parity = self.row_parity();
        self.row_set(level).indices().map(move |index| parity.line(index))
    }

    /// For each set of columns, its number among the first `column_sets` of the frame's; and the rows.
    fn prepare(self, level: &Level, columns: &Columns, column_sets: usize) -> (Vec<u16>, Vec<LatticeRow>) {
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
            LatticeRow { queens, step: board_rows.get(i + 1).map_or(0, |next| (next - row) as u32 / 2) }
        });
        (index_of, rows.collect())
    }

    /// Knuth's estimates of how many placements [`add_placements`](Self::add_placements) would find. Each puts the
    /// queens on random free squares, and multiplies the choices that it had.
    #[cfg(any(test, feature = "cuda"))]
    pub fn guesses(self, level: &Level, frame: &Frame, column_sets: usize) -> impl Iterator<Item = f64> {
        let columns = frame.columns(self.colour, self.columns);
        let (index_of, rows) = self.prepare(level, columns, column_sets);
        let mut rng = fastrand::Rng::with_seed(self.rows.into());
        std::iter::repeat_with(move || {
            let mut partial = Partial::default();
            let mut ways = 1.0;
            for row in &rows {
                let free = partial.free(low_bits(columns.width));
                let Some(column) = crate::board::set_bits(free).nth(rng.usize(..free.count_ones().max(1) as usize))
                else {
                    return 0.0;
                };
                ways *= f64::from(free.count_ones());
                partial = partial.with_lowest(1 << column, row);
            }
            if index_of[partial.columns as usize] == UNCOUNTED { 0.0 } else { ways }
        })
    }

    /// Appends the placements whose column set is among the first `column_sets` of the frame's.
    pub fn add_placements(
        self,
        level: &Level,
        frame: &Frame,
        column_sets: usize,
        found: &mut Vec<Placement>,
        helpers: Helpers,
        halt: &Halt,
    ) -> Result<(), Stopped> {
        let columns = frame.columns(self.colour, self.columns);
        let (index_of, rows) = self.prepare(level, columns, column_sets);
        let all = low_bits(columns.width);
        let place = |first_columns: u32, found: &mut Vec<Placement>| {
            let waiting = [Placement::default(); WAITING];
            let mut placer = Placer { all, index_of: &index_of, waiting, kept: 0, found, halt };
            if rows.is_empty() {
                placer.keep(Placement::default(), 0);
            } else {
                placer.extend(&rows, Partial::default(), first_columns)?;
            }
            placer.pass_on();
            Ok(())
        };
        if !helpers.are_there() || rows.is_empty() {
            return place(all, found);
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

const UNCOUNTED: u16 = u16::MAX;

const WAITING: usize = 128;

struct LatticeRow {
    /// A lone queen in each column.
    queens: [Placement; 32],
    /// The distance to the next row, in the lattice.
    step: u32,
}

#[derive(Clone, Copy, Default)]
struct Partial {
    placement: Placement,
    columns: u32,
    rightward: u32,
    leftward: u32,
}

impl Partial {
    #[inline(always)]
    fn free(self, all: u32) -> u32 {
        all & !(self.columns | self.rightward | self.leftward)
    }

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
    all: u32,
    /// By set of columns.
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
                    let mut free = next.free(self.all);
                    while free != 0 {
                        let whole = next.with_lowest(free, last);
                        self.keep(whole.placement, whole.columns);
                        free &= free - 1;
                    }
                }
                rest => self.extend(rest, next, next.free(self.all))?,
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
