//! How large a band is on the CPU, and what a worker needs to count one.

use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::queries::{PADDING, Queries};
use crate::methods::join::loops::band::{Band, STRIP};
use crate::methods::join::loops::buffer::with_slack;
use crate::methods::join::loops::sparse::MOST_SPARSE_GROUPS;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::tuning::Technique;

/// What limits a band, besides the cache.
struct BandLimits {
    /// About this many queries at most, unless one strip has more. A worker holds them several times.
    queries: f64,
    /// Each band makes every block's tables again. So a band takes at least this many strips, even if they are too large
    /// for the cache.
    uncached_strips: usize,
}

const FULL_BANDS: BandLimits = BandLimits { queries: (1 << 20) as f64, uncached_strips: 2 };
const SMALL_BANDS: BandLimits = BandLimits { queries: (1 << 16) as f64, uncached_strips: 1 };

/// The table of a sparse join's band, where memory is short.
pub const SMALL_SPARSE_BAND_BYTES: usize = 1 << 20;

impl LevelStrategy {
    fn band_limits(&self) -> BandLimits {
        if self.has_small_bands { SMALL_BANDS } else { FULL_BANDS }
    }

    /// The bytes that a band's table should keep within.
    fn most_table_bytes(&self) -> usize {
        match self.heavy {
            Technique::Sparse if self.has_small_bands => self.tuning.sparse_band_bytes.min(SMALL_SPARSE_BAND_BYTES),
            Technique::Sparse => self.tuning.sparse_band_bytes,
            Technique::Slots if self.width > 1 => self.tuning.wide_band_bytes,
            Technique::Slots | Technique::Lanes => self.tuning.band_bytes,
        }
    }

    /// The groups in each band, when a table is cut into `pieces` at least, as far as it has strips.
    pub fn band_groups(&self, whole: &Band, pieces: usize) -> usize {
        let strips = whole.groups.len().div_ceil(STRIP);
        let bands = strips.div_ceil(self.most_strips(whole.units * whole.rows)).max(pieces).min(strips);
        (strips.div_ceil(bands) * STRIP).min(self.tuning.band_groups)
    }

    fn most_strips(&self, rows: usize) -> usize {
        let limits = self.band_limits();
        let is_sparse = self.heavy == Technique::Sparse;
        let cached = self.most_table_bytes() / table_bytes(STRIP, rows);
        let by_bytes = cached.max(limits.uncached_strips);
        let by_queries = (limits.queries / self.most_in_group / STRIP as f64) as usize;
        let by_marks = if is_sparse { MOST_SPARSE_GROUPS / STRIP } else { usize::MAX };
        by_bytes.min(by_queries).min(by_marks).max(1)
    }

    /// A bound on what a worker takes: its tables with wide cells, and the queries down a tree.
    pub fn worker_bytes(&self, level: &Level) -> u64 {
        /// Pair tables, hits and counts.
        const FIXED: usize = 512 << 10;
        /// A filter passes under three quarters of its queries, so all the depths hold this many bands.
        const BANDS_OF_QUERIES: f64 = 4.0;
        let limits = self.band_limits();
        let rows = self.width * self.most_rows(level);
        let groups = self.frame(level).all_groups();

        let uncached = table_bytes(STRIP * limits.uncached_strips, rows);
        let whole = table_bytes(groups.next_multiple_of(STRIP), rows);
        let heavy_table = self.most_table_bytes().max(uncached).min(whole);
        // A wide tree may have a single row set, and then the light table is as large as the heavy one.
        let light_table = heavy_table.min(whole / self.width);
        // A circle also keeps its first light table, and a sum of them.
        let light_tables = if self.slides { 3 } else { 1 };
        let narrow_tables = heavy_table + light_tables * light_table;
        let wide_tables = with_slack(narrow_tables * size_of::<u64>() / size_of::<u16>());

        let whole_list = self.most_in_group * groups as f64 / 2.0;
        let mut queries = limits.queries.min(whole_list).max(self.most_in_group * STRIP as f64);
        if level.is_constrained() {
            queries = queries.min(self.most_queries + (PADDING * groups) as f64);
        }
        let each = Queries::bytes_each(level.queens(level.heavy()).div_ceil(2));
        (FIXED + wide_tables) as u64 + (BANDS_OF_QUERIES * queries) as u64 * each as u64
    }
}

/// The bytes of a heavy table with narrow cells.
fn table_bytes(groups: usize, rows: usize) -> usize {
    size_of::<u16>() * groups * rows
}
