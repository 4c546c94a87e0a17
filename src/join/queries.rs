//! A list of queries, in columns that vectors can filter.

use std::ops::Range;

use super::lattice::{Diagonals, MAX_ROW_PAIRS, Placement};
use super::pairs::{NOWHERE, QuerySquares};
use super::sort::{histogram, scatter, starts, zeroed};
use crate::run::{Halt, Stopped};
use crate::simd::LANES;

/// Trees branch on this many of the longest diagonals. They leave a query's low byte free.
pub const CENTRAL: u32 = 24;

/// The columns that hold a query's places, two in each.
pub const PLACE_COLUMNS: usize = MAX_ROW_PAIRS / 2;

/// For slot counters, each group ends in queries that pass every filter and match nothing, so that it
/// can be read four at a time.
pub const PADDING: usize = 3;

/// The central diagonals among these, as a query or a tree holds them.
#[inline(always)]
pub fn central(diagonals: Diagonals) -> u32 {
    diagonals.central(CENTRAL) << (32 - CENTRAL)
}

/// Placements on even columns, in a group for each column set.
pub struct Queries {
    pub squares: QuerySquares,
    /// Each query's central diagonals, above the low byte of its column set. All columns have room
    /// for a vector to overhang.
    marks: Vec<u32>,
    places: Vec<Vec<u32>>,
    /// Where each group starts, and then where the last one ends.
    starts: Vec<u32>,
}

impl Queries {
    pub fn new(
        placements: &[Placement],
        column_sets: usize,
        padding: usize,
        squares: QuerySquares,
        halt: &Halt,
    ) -> Result<Self, Stopped> {
        let group = |placement: &Placement| usize::from(placement.column_set);
        let mut lengths = histogram(placements, column_sets, group, halt)?;
        lengths.iter_mut().for_each(|length| *length += padding as u32);
        let starts = starts(&lengths);
        let column = || zeroed::<u32>(starts[column_sets] as usize + LANES, halt);
        let mut marks = column()?;
        let mut places = (0..squares.lookups().div_ceil(2)).map(|_| column()).collect::<Result<Vec<_>, _>>()?;
        starts[1..].iter().for_each(|&end| places[0][end as usize - padding..end as usize].fill(NOWHERE.into()));
        let put = |position: usize, placement: &Placement| {
            marks[position] = central(placement.diagonals) | u32::from(placement.column_set as u8);
            let own: [u32; PLACE_COLUMNS] = bytemuck::cast(squares.places(placement));
            places.iter_mut().zip(own).for_each(|(column, two)| column[position] = two);
        };
        scatter(placements, &starts, group, put, halt)?;
        Ok(Self { squares, marks, places, starts })
    }

    /// The bytes that one query with so many lookups takes.
    pub fn bytes_each(lookups: usize) -> usize {
        4 * (1 + lookups.div_ceil(2))
    }

    /// The queries of some groups, taken as those groups or as one. `starts` is room for their bounds.
    pub fn band<'a>(&'a self, groups: Range<usize>, as_one: bool, starts: &'a mut Vec<u32>) -> Live<'a> {
        let (first, step) = (self.starts[groups.start], if as_one { groups.len() } else { 1 });
        starts.clear();
        starts.extend(self.starts[groups.start..=groups.end].iter().step_by(step).map(|start| start - first));
        let places = std::array::from_fn(|i| self.places.get(i).map_or(&[][..], |column| &column[first as usize..]));
        Live { marks: &self.marks[first as usize..], places, starts }
    }

    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        4 * (self.marks.len() * (1 + self.places.len()) + self.starts.len())
    }
}

/// The queries of a band that no diagonal has ruled out so far.
#[derive(Clone, Copy)]
pub struct Live<'a> {
    pub marks: &'a [u32],
    /// Those that the queries do not need are empty.
    pub places: [&'a [u32]; PLACE_COLUMNS],
    pub starts: &'a [u32],
}

impl<'a> Live<'a> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    /// The places of `len` queries, from `first` on.
    #[inline(always)]
    pub fn run<const LOOKUPS: usize>(&self, first: usize, len: usize) -> QueryRun<'a, LOOKUPS> {
        let mut columns = [&[][..]; LOOKUPS];
        for (i, column) in columns.iter_mut().enumerate() {
            *column = &bytemuck::cast_slice(self.places[i / 2])[first..][..len];
        }
        QueryRun(columns)
    }
}

/// Neighbouring queries. All its slices have one length, so one bounds check serves them.
///
/// Its loops are written out because `array::from_fn` is not always inlined.
#[derive(Clone, Copy)]
pub struct QueryRun<'a, const LOOKUPS: usize>([&'a [[u16; 2]]; LOOKUPS]);

impl<const LOOKUPS: usize> QueryRun<'_, LOOKUPS> {
    #[inline(always)]
    pub fn get(&self, query: usize) -> [u16; LOOKUPS] {
        let mut places = [0; LOOKUPS];
        for (i, place) in places.iter_mut().enumerate() {
            *place = self.0[i][query][i % 2];
        }
        places
    }

    /// One of the queries of the `index`-th four.
    #[inline(always)]
    pub fn of_four(&self, index: usize, query: usize) -> [u16; LOOKUPS] {
        let mut places = [0; LOOKUPS];
        for (i, place) in places.iter_mut().enumerate() {
            *place = self.0[i].as_chunks::<4>().0[index][query][i % 2];
        }
        places
    }
}
