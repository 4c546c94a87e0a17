//! The thresholds that choose among the join's paths. No count depends on them, but for the self-tests' `copies`.

use super::geometry::level::Level;
use super::geometry::lines::Colour;
use crate::machine::layout::cache_share;
use crate::simd::Bits;
use crate::simd::kernel::{Isa, Kernel};

/// How a colour's compatible pairs get to their cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Technique {
    /// Eight placements of one column set share a byte, whose bits are counted. For short lists.
    Lanes,
    /// The same, but the lanes of a block share a diagonal, by which queries are filtered.
    FilteredLanes,
    /// Each placement has a counter of its own, so a deep tree can order them freely.
    Slots,
    /// Each hit is looked up by itself. For a heavy colour whose hits are rare.
    Sparse,
}

impl Technique {
    pub fn has_lanes(self) -> bool {
        matches!(self, Self::Lanes | Self::FilteredLanes)
    }
}

/// How queries are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU asks for the others"))]
pub enum QueryForm {
    /// For the CPU.
    Vectors,
    /// For a GPU, group by group.
    Steps,
    /// For a GPU, with the heavy colour's in bunches, band by band, and the light colour's in steps.
    Bunches,
}

/// One choice of every threshold.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// From this many placements for each column set, filtering the queries pays.
    pub filters_from: f64,
    /// From this many, slots beat filtered lanes.
    pub slots_from: f64,
    /// From this many, slots in a tree of four row sets or more beat lanes, whose trees have only one.
    pub widening_from: f64,
    /// Whether columns are folded, if the memory allows.
    pub folds: bool,
    /// How queries are arranged. A GPU sets this itself.
    pub query_form: QueryForm,
    /// The heavy colour takes the sparse join when it has this many more queens than the light one.
    pub sparse_from: usize,
    /// At that least surplus, lists with this many placements for each column set have hits enough for a wide tree of
    /// slots to be faster.
    pub wide_slots_from: f64,
    /// The most row sets in a wide tree; a power of two.
    pub widest: usize,
    /// Whether heavy trees of slots may be wide, as sparse ones are, where rows do not slide. A GPU sets this itself.
    pub widens_slots: bool,
    /// From this size, an odd board's units may be joined upside down, so that more share a wide tree. Below it, the
    /// further trees cost more than they save. A GPU sets this itself.
    pub turns_rows_from: usize,
    /// The placements in a block of slots or of filtered lanes.
    pub leaf: usize,
    /// One thread's share of the caches.
    pub cache_bytes: usize,
    /// The bytes of a band's table with narrow cells, so that it stays in the nearest cache that can hold one.
    pub band_bytes: usize,
    /// A band has this many strips even so, as far as they fit 4 MiB and the thread's share of the caches.
    pub strips: usize,
    /// From this many bytes, a table is past the second-level cache, and slots fetch its rows ahead.
    pub fetches_ahead_from: usize,
    /// The bytes of a table of the sparse join, which fetches its cells ahead, and so needs no cache.
    pub sparse_band_bytes: usize,
    /// About the most queries in a band, if the memory allows.
    pub band_queries: usize,
    /// The most groups in a band.
    pub band_groups: usize,
    /// A narrow cell overflows at 2 to this power, which is at most 15.
    pub narrow_bits: u32,
    /// Where the light colour of an empty board has this many queens, sums are made in wide cells from the start.
    pub large_cells_from: usize,
    /// Each query is listed `copies` times, which makes counters roll over on a small board. Each
    /// colour's counts grow by that factor.
    pub copies: usize,
}

impl Tuning {
    /// Chosen by timing single levels of N = 18 to 28. Near these values the times differ little.
    pub const USUAL: Self = Self {
        filters_from: 22.0,
        slots_from: 48.0,
        widening_from: 5.0,
        folds: true,
        query_form: QueryForm::Vectors,
        sparse_from: 5,
        wide_slots_from: 120.0,
        widest: 16,
        widens_slots: true,
        turns_rows_from: 19,
        leaf: Bits::LEN,
        cache_bytes: 2 << 20,
        band_bytes: 384 << 10,
        strips: 4,
        fetches_ahead_from: 1 << 20,
        sparse_band_bytes: 32 << 20,
        band_queries: 1 << 23,
        band_groups: 1024,
        narrow_bits: 15,
        large_cells_from: 13,
        copies: 1,
    };

    /// Under schemes 1 and 2 in turn, these make N = 12 take every inner loop that the largest boards do. Only the
    /// second has the unfolded columns that a small budget falls back on.
    pub const LOWERED: [Self; 2] = [
        Self {
            slots_from: 0.0,
            sparse_from: 4,
            widest: 4,
            leaf: 8,
            fetches_ahead_from: 0,
            band_groups: 5,
            narrow_bits: 8,
            copies: 17,
            ..Self::USUAL
        },
        Self {
            filters_from: 0.0,
            folds: false,
            sparse_from: usize::MAX,
            leaf: 8,
            band_groups: 5,
            narrow_bits: 10,
            copies: 40,
            ..Self::USUAL
        },
    ];

    /// The usual thresholds, for a board of this size on `threads` of this machine's CPUs.
    pub fn for_this_cpu(size: usize, threads: usize, kernel: Kernel) -> Self {
        /// With an instruction that counts the bits of each byte, lanes stay ahead for longer.
        const SLOTS_FROM_WITH_BIT_COUNTS: f64 = 70.0;
        /// The tables of smaller boards fit any cache, and looking it up would only slow them.
        const LOOKED_UP_FROM: usize = 21;
        /// A virtual machine may show the whole of a cache that it shares with others.
        const MOST_CACHE_BYTES: usize = 16 << 20;
        let share = (size >= LOOKED_UP_FROM).then(|| cache_share(threads)).flatten();
        let counts_bits = Isa::new(kernel).is_ok_and(Isa::has_extensions);
        Self {
            slots_from: if counts_bits { SLOTS_FROM_WITH_BIT_COUNTS } else { Self::USUAL.slots_from },
            cache_bytes: share.map_or(Self::USUAL.cache_bytes, |bytes| bytes.min(MOST_CACHE_BYTES)),
            ..Self::USUAL
        }
    }

    pub(crate) fn has_large_cells(&self, level: &Level) -> bool {
        // Constraints leave far fewer hits.
        level.queens(level.light()) >= self.large_cells_from && !level.is_constrained()
    }

    /// The factor by which the [`copies`](Self::copies) multiply a count.
    pub(crate) fn inflation(&self) -> u128 {
        (self.copies as u128).pow(2)
    }

    pub(crate) fn technique(&self, level: &Level, colour: Colour) -> Technique {
        let per_column_set = level.placements_per_column_set(colour);
        let has_rare_hits = colour == level.heavy() && level.surplus() >= self.sparse_from;
        let can_widen = colour == level.heavy() && !level.slides && self.widens_slots;
        let suits_wide_slots =
            self.widens_slots && level.surplus() == self.sparse_from && per_column_set >= self.wide_slots_from;
        let suits_filters = per_column_set >= self.filters_from;
        let suits_widening = can_widen && (suits_filters || per_column_set >= self.widening_from && self.widest >= 4);
        if has_rare_hits && !suits_wide_slots {
            Technique::Sparse
        } else if per_column_set >= self.slots_from || suits_widening {
            Technique::Slots
        } else if suits_filters {
            Technique::FilteredLanes
        } else {
            Technique::Lanes
        }
    }
}
