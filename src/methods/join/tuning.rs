//! The thresholds that choose among the join's paths. No count depends on them, but for the self-tests' `copies`.

use super::geometry::level::Level;
use super::geometry::lines::Colour;
use crate::simd::Bits;

/// At the least surplus of the sparse join, lists with this many placements for each column set have hits enough for
/// a wide tree of slots to be faster. It was chosen by timing N = 19 to 25.
const WIDE_SLOTS_FROM: f64 = 60.0;

/// How a colour's compatible pairs get to their cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Technique {
    /// Eight placements of one column set share a byte, whose bits are counted. For short lists.
    Lanes,
    /// Each placement has a counter of its own, so a deep tree can order them freely.
    Slots,
    /// Each hit is looked up by itself. For a heavy colour whose hits are rare.
    Sparse,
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
    /// From this many placements for each column set, slots beat lanes.
    pub slots_from: f64,
    /// Whether columns are folded, if the memory allows.
    pub folds: bool,
    /// How queries are arranged. A GPU sets this itself.
    pub query_form: QueryForm,
    /// The heavy colour takes the sparse join when it has this many more queens than the light one.
    pub sparse_from: usize,
    /// Whether heavy trees of slots may be wide, as sparse ones are, where rows do not slide. A GPU sets this itself.
    pub widens_slots: bool,
    /// The most row sets in a wide tree; a power of two.
    pub widest: usize,
    /// The placements in a block of slots.
    pub leaf: usize,
    /// The bytes of a band's table with narrow cells, so that it stays in the cache.
    pub band_bytes: usize,
    /// The same for a wide tree of slots, whose table has several units.
    pub wide_band_bytes: usize,
    /// The same for the sparse join, which fetches its cells ahead, and so needs no cache.
    pub sparse_band_bytes: usize,
    /// The most groups in a band.
    pub band_groups: usize,
    /// A narrow cell overflows at 2 to this power, which is at most 15.
    pub narrow_bits: u32,
    /// Each query is listed `copies` times, which makes counters roll over on a small board. Each
    /// colour's counts grow by that factor.
    pub copies: usize,
}

impl Tuning {
    /// Chosen by timing single levels of N = 18 to 28. Near these values the times differ little.
    pub const USUAL: Self = Self {
        slots_from: 30.0,
        folds: true,
        query_form: QueryForm::Vectors,
        sparse_from: 5,
        widens_slots: true,
        widest: 16,
        leaf: Bits::LEN,
        band_bytes: 384 << 10,
        wide_band_bytes: 1 << 20,
        sparse_band_bytes: 8 << 20,
        band_groups: 1024,
        narrow_bits: 15,
        copies: 1,
    };

    /// Under schemes 1 and 2 in turn, these make N = 12 take every path that the largest boards do. Only the
    /// second has the unfolded columns that a small budget falls back on.
    pub const LOWERED: [Self; 2] = [
        Self {
            slots_from: 0.0,
            sparse_from: 4,
            widest: 4,
            leaf: 8,
            band_groups: 5,
            narrow_bits: 8,
            copies: 17,
            ..Self::USUAL
        },
        Self { folds: false, sparse_from: usize::MAX, narrow_bits: 10, copies: 40, ..Self::USUAL },
    ];

    /// The factor by which the [`copies`](Self::copies) multiply a count.
    pub(crate) fn inflation(&self) -> u128 {
        (self.copies as u128).pow(2)
    }

    pub(crate) fn technique(&self, level: &Level, colour: Colour) -> Technique {
        let per_column_set = level.placements_per_column_set(colour);
        let has_rare_hits = colour == level.heavy() && level.surplus() >= self.sparse_from;
        let suits_wide_slots =
            self.widens_slots && level.surplus() == self.sparse_from && per_column_set >= WIDE_SLOTS_FROM;
        if has_rare_hits && !suits_wide_slots {
            Technique::Sparse
        } else if per_column_set >= self.slots_from {
            Technique::Slots
        } else {
            Technique::Lanes
        }
    }
}
