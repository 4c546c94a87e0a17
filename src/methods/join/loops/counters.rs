//! Counting a block's compatible pairs with a strip of 32 groups: in byte lanes, or slot by slot.

use std::hint::black_box;

use bytemuck::Zeroable;

use super::band::STRIP;
use super::buffer::at_least;
use super::pairs::PairTables;
use super::slots::SlotCounters;
use crate::methods::join::lists::queries::{LiveQueries, PADDING};
use crate::simd::{Bits, Routine, Vector, prefetch_item};

/// A query adds at most 8 to a lane. So this many fit on top of a count below 64: 63 + 24 x 8 = 255.
const RUN: usize = 24;

/// The top two bits of each byte.
const SIXTY_FOUR_OR_MORE: u32 = 0xc0c0_c0c0;

/// The counts of one strip, on their way to the table.
pub struct Counts {
    /// A group's counts are one vector of bytes, or four of nibbles. Quarter q of its vector v is
    /// quarter `group / 8` of `staged[v][q][group % 8]`: two steps of a transposition, done by stores.
    pub staged: Box<[[[Bits; 8]; 4]; 4]>,
    /// What would have made a counter roll over, and its group: the bytes of all the lanes, or a bit
    /// for each slot that reached 16.
    spills: Vec<Bits>,
    spilling_groups: Vec<u8>,
    spilled: usize,
}

impl Default for Counts {
    fn default() -> Self {
        Self { staged: Box::new(Zeroable::zeroed()), spills: Vec::new(), spilling_groups: Vec::new(), spilled: 0 }
    }
}

impl Counts {
    pub fn spills(&self) -> impl Iterator<Item = (usize, &Bits)> {
        self.spilling_groups.iter().map(|&group| group.into()).zip(&self.spills[..self.spilled])
    }
}

/// Stores a group's vectors where [`Counts::staged`] says.
#[inline(always)]
fn stage<V: Vector, const VECTORS: usize>(counts: [V; VECTORS], group: usize, staged: &mut [[[Bits; 8]; 4]; 4]) {
    /// The quarters from one of a group's to the next, and from its first to its last.
    const STEP: usize = 8 * 4;
    const SPAN: usize = 15 * STEP + 1;
    debug_assert!(group < STRIP, "the remainder only spares a bounds check");
    let all: &mut [[u32; 4]; 16 * STEP] = bytemuck::cast_mut(staged);
    // Hidden, or the compiler keeps sixteen addresses on the stack instead of adding constants to this one.
    let own: &mut [_; SPAN] = black_box(all[group % 8 * 4 + group / 8 % 4..].first_chunk_mut().expect("room"));
    for (vector, counts) in counts.iter().enumerate() {
        for (quarter, lanes) in counts.bits().0.as_chunks().0.iter().enumerate() {
            own[(4 * vector + quarter) * STEP] = *lanes;
        }
    }
}

/// A block's tables, and the queries of a strip.
pub struct Strip<'a> {
    pub tables: &'a PairTables,
    /// The queries of at most 32 groups. Groups past their end keep older counts, whose cells have no weight.
    pub live: LiveQueries<'a>,
    pub counts: &'a mut Counts,
}

/// Each byte of a block holds one column set, so a count of its bits is a cell's hits.
pub struct CountLanes<'a, const LOOKUPS: usize>(pub Strip<'a>);

impl<const LOOKUPS: usize> Routine for CountLanes<'_, LOOKUPS> {
    type Output = ();
    const GAINS_FROM_EXTENSIONS: bool = true;

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Strip { tables, live, counts } = self.0;
        let most = (live.len() - live.starts[0] as usize) / RUN;
        let spills = at_least(&mut counts.spills, most);
        let spilling_groups = at_least(&mut counts.spilling_groups, most);
        let mut next = live.starts[0] as usize;
        let mut spilled = 0;
        let staged = &mut *counts.staged;
        for (group, &end) in live.starts[1..].iter().enumerate() {
            let end = end as usize;
            let mut sum = V::splat(0);
            loop {
                let len = RUN.min(end - next);
                let queries = live.run::<LOOKUPS>(next, len);
                for query in 0..len {
                    sum = sum.add(tables.compatible::<V, LOOKUPS>(queries.get(query)).count_byte_bits());
                }
                if next + RUN >= end {
                    break;
                }
                next += RUN;
                if sum.and(V::splat(SIXTY_FOUR_OR_MORE)).any() {
                    spills[spilled] = sum.bits();
                    spilling_groups[spilled] = group as u8;
                    sum = V::splat(0);
                    spilled += 1;
                }
            }
            next = end;
            stage([sum], group, staged);
        }
        counts.spilled = spilled;
    }
}

/// The rows of a table that a strip's counts will be taken to.
#[derive(Clone, Copy)]
pub struct RowsAhead<'a> {
    /// The strip's first row.
    pub cells: *const [u16; STRIP],
    /// For each slot, its row.
    pub rows: &'a [u16; Bits::LEN],
}

impl RowsAhead<'_> {
    /// Asks for one group's share of the rows. Counting hardly leaves the first-level cache, so it hides the wait.
    #[inline(always)]
    fn fetch(self, group: usize) {
        for &row in &self.rows.as_chunks::<{ Bits::LEN / STRIP }>().0[group] {
            prefetch_item(self.cells, row.into());
        }
    }
}

/// Each slot has a counter of its own, and they take four queries at a time. Any rows ahead are fetched meanwhile.
pub struct CountSlots<'a, const LOOKUPS: usize>(pub Strip<'a>, pub Option<RowsAhead<'a>>);

impl<const LOOKUPS: usize> Routine for CountSlots<'_, LOOKUPS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        // A test within the loop would add 2% to its instructions.
        match self {
            Self(strip, None) => count_slots::<V, LOOKUPS>(strip, |_| ()),
            Self(strip, Some(ahead)) => count_slots::<V, LOOKUPS>(strip, |group| ahead.fetch(group)),
        }
    }
}

#[inline(always)]
fn count_slots<V: Vector, const LOOKUPS: usize>(Strip { tables, live, counts }: Strip, before_group: impl Fn(usize)) {
    let most = (live.len() - live.starts[0] as usize) / 4;
    let spills = at_least(&mut counts.spills, most);
    let spilling_groups = at_least(&mut counts.spilling_groups, most);
    let mut spilled = 0;
    let staged = &mut *counts.staged;
    for (group, bounds) in live.starts.windows(2).enumerate() {
        before_group(group);
        const { assert!(PADDING == 3) };
        let fours_of_queries = (bounds[1] - bounds[0]) as usize / 4;
        let queries = live.run::<LOOKUPS>(bounds[0] as usize, 4 * fours_of_queries);
        let mut counters = SlotCounters::<V>::new();
        if fours_of_queries > 0 {
            counters = SlotCounters::of_four(tables, queries.four(0));
        }
        for four in 1..fours_of_queries {
            let sixteen = counters.add_four(tables, queries.four(four));
            if sixteen.any() {
                rarely();
                spills[spilled] = sixteen.bits();
                spilling_groups[spilled] = group as u8;
                spilled += 1;
            }
        }
        stage(counters.nibbles(), group, staged);
    }
    counts.spilled = spilled;
}

/// Keeps a branch out of the way of the loop around it.
#[cold]
#[inline(always)]
fn rarely() {}
