//! A list of queries, in columns that vectors can filter.

use std::ops::Range;

use super::placements::{MAX_ROW_PAIRS, Placement};
use super::sort::{histogram, scatter, starts, zeroed};
use super::squares::{NOWHERE, QuerySquares, lookups};
use crate::join::geometry::diagonals::central;
use crate::run::{Halt, Stopped};
use crate::simd::LANES;

/// The columns that hold a query's places, two in each.
pub const PLACE_COLUMNS: usize = MAX_ROW_PAIRS / 2;

/// For slot counters, each group ends in queries that pass every filter and match nothing, so that it
/// can be read four at a time.
pub const PADDING: usize = 3;

/// Placements on even columns, in a group for each column set.
pub struct Queries {
    pub squares: QuerySquares,
    /// Each query's central diagonals, above the low byte of its column set. All columns have room
    /// for a vector to overhang.
    marks: Vec<u32>,
    /// Where each query's rows are in a block's pair tables, two to a column.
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

    /// The bytes that one query of so many queens takes: its mark, and two places in each further column.
    pub fn bytes_each(queens: usize) -> usize {
        size_of::<u32>() * (1 + lookups(queens).div_ceil(2))
    }

    /// A bound for so many queries. Each group has its padding and its start.
    pub fn most_bytes(queries: f64, groups: usize, queens: usize) -> f64 {
        /// So many more groups cover the overhang and the squares.
        const SPARE_GROUPS: usize = 64;
        (queries + ((PADDING + 1) * (groups + SPARE_GROUPS)) as f64) * Self::bytes_each(queens) as f64
    }

    /// The queries of some groups, taken as those groups or as one. `starts` is room for their bounds.
    pub fn band<'a>(&'a self, groups: Range<usize>, as_one: bool, starts: &'a mut Vec<u32>) -> LiveQueries<'a> {
        let first = self.starts[groups.start];
        let step = if as_one { groups.len() } else { 1 };
        starts.clear();
        starts.extend(self.starts[groups.start..=groups.end].iter().step_by(step).map(|start| start - first));
        let places = std::array::from_fn(|i| self.places.get(i).map_or(&[][..], |column| &column[first as usize..]));
        LiveQueries { marks: &self.marks[first as usize..], places, starts }
    }

    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        4 * (self.marks.len() * (1 + self.places.len()) + self.starts.len())
    }
}

/// The queries of a band that no diagonal has ruled out so far.
#[derive(Clone, Copy)]
pub struct LiveQueries<'a> {
    pub marks: &'a [u32],
    /// The columns that the queries do not need are empty.
    pub places: [&'a [u32]; PLACE_COLUMNS],
    /// Where each group starts, and then where the last one ends.
    pub starts: &'a [u32],
}

impl<'a> LiveQueries<'a> {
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
