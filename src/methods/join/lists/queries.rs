//! A list of queries, in columns that vectors can filter.

use std::ops::Range;

use super::placements::{MAX_ROW_PAIRS, Placement};
use super::sort::{histogram, scatter, starts, zeroed};
use super::squares::{NOWHERE, QuerySquares, lookups};
use crate::methods::join::geometry::diagonals::central;
use crate::run::control::{Halt, Stopped};
use crate::simd::LANES;

/// The columns that hold a query's [`Placement::pairs`], four in each. Filtering copies every column, so they are few.
pub const PAIR_COLUMNS: usize = MAX_ROW_PAIRS.div_ceil(4);

/// For slot counters, each group ends in queries that pass every filter and match nothing, so that it
/// can be read four at a time.
pub const PADDING: usize = 3;

/// Placements on even columns, in a group for each column set.
pub struct Queries {
    pub squares: QuerySquares,
    /// Each query's central diagonals, above the low byte of its column set. All columns have room
    /// for a vector to overhang.
    marks: Vec<u32>,
    /// Each query's row in each of a block's pair tables, four to a column.
    pairs: Vec<Vec<u32>>,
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
        let mut pairs = (0..squares.lookups().div_ceil(4)).map(|_| column()).collect::<Result<Vec<_>, _>>()?;
        starts[1..].iter().for_each(|&end| pairs[0][end as usize - padding..end as usize].fill(NOWHERE.into()));
        let put = |position: usize, placement: &Placement| {
            marks[position] = central(placement.diagonals) | u32::from(placement.column_set as u8);
            let mut own = [0u32; PAIR_COLUMNS];
            bytemuck::bytes_of_mut(&mut own)[..MAX_ROW_PAIRS].copy_from_slice(&placement.pairs);
            pairs.iter_mut().zip(own).for_each(|(column, four)| column[position] = four);
        };
        scatter(placements, &starts, group, put, halt)?;
        Ok(Self { squares, marks, pairs, starts })
    }

    /// The bytes that one query of `queens` queens takes: its mark, and four pairs in each further column.
    pub fn bytes_each(queens: usize) -> usize {
        size_of::<u32>() * (1 + lookups(queens).div_ceil(4))
    }

    /// A bound for a list of `queries` queries. Each group has its padding and its start.
    pub fn most_bytes(queries: f64, groups: usize, queens: usize) -> f64 {
        /// This many more groups cover the overhang and the squares.
        const SPARE_GROUPS: usize = 64;
        (queries + ((PADDING + 1) * (groups + SPARE_GROUPS)) as f64) * Self::bytes_each(queens) as f64
    }

    /// The queries of some groups, taken as those groups or as one. `starts` is room for their bounds.
    pub fn band<'a>(&'a self, groups: Range<usize>, as_one: bool, starts: &'a mut Vec<u32>) -> LiveQueries<'a> {
        let first = self.starts[groups.start];
        let step = if as_one { groups.len() } else { 1 };
        starts.clear();
        starts.extend(self.starts[groups.start..=groups.end].iter().step_by(step).map(|start| start - first));
        let pairs = std::array::from_fn(|i| self.pairs.get(i).map_or(&[][..], |column| &column[first as usize..]));
        LiveQueries { marks: &self.marks[first as usize..], pairs, starts }
    }

    #[cfg(any(test, feature = "simulator"))]
    pub fn bytes(&self) -> usize {
        4 * (self.marks.len() * (1 + self.pairs.len()) + self.starts.len())
    }
}

/// The queries of a band that no diagonal has ruled out so far.
#[derive(Clone, Copy)]
pub struct LiveQueries<'a> {
    pub marks: &'a [u32],
    /// The columns that the queries do not need are empty.
    pub pairs: [&'a [u32]; PAIR_COLUMNS],
    /// Where each group starts, and then where the last one ends.
    pub starts: &'a [u32],
}

impl<'a> LiveQueries<'a> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    /// The pairs of `len` queries, from `first` on.
    #[inline(always)]
    pub fn run<const LOOKUPS: usize>(&self, first: usize, len: usize) -> QueryRun<'a, LOOKUPS> {
        let column = |index: usize| bytemuck::cast_slice(&self.pairs[index][first..][..len]);
        QueryRun([column(0), column(usize::from(LOOKUPS > 4))])
    }
}

/// A query as the inner loops take it: its row in each pair table. Loading each byte by itself is quicker than
/// taking a word apart.
#[derive(Clone, Copy)]
pub struct QueryPairs<'a, const LOOKUPS: usize>([&'a [u8; 4]; PAIR_COLUMNS]);

impl<const LOOKUPS: usize> QueryPairs<'_, LOOKUPS> {
    #[inline(always)]
    pub fn row_in(self, table: usize) -> usize {
        usize::from(self.0[table / 4][table % 4])
    }
}

/// Neighbouring queries. Both its slices have one length, so one bounds check serves them.
#[derive(Clone, Copy)]
pub struct QueryRun<'a, const LOOKUPS: usize>([&'a [[u8; 4]]; PAIR_COLUMNS]);

impl<'a, const LOOKUPS: usize> QueryRun<'a, LOOKUPS> {
    #[inline(always)]
    pub fn get(&self, query: usize) -> QueryPairs<'a, LOOKUPS> {
        QueryPairs([&self.0[0][query], &self.0[1][query]])
    }

    /// The `index`-th four of the queries.
    #[inline(always)]
    pub fn four(&self, index: usize) -> [QueryPairs<'a, LOOKUPS>; 4] {
        let low = &self.0[0].as_chunks::<4>().0[index];
        let high = &self.0[1].as_chunks::<4>().0[index];
        std::array::from_fn(|query| QueryPairs([&low[query], &high[query]]))
    }
}
