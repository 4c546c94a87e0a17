//! How large a band is on the CPU, and what a worker needs to count one.

use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::queries::{PADDING, Queries};
use crate::methods::join::loops::band::{Band, STRIP};
use crate::methods::join::loops::buffer::with_slack;
use crate::methods::join::loops::sparse::MOST_SPARSE_GROUPS;
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::tuning::{Technique, Tuning};

/// Where memory is short: the most queries in a band, and the table of a sparse join's band.
const SMALL_BAND_QUERIES: usize = 1 << 16;
pub const SMALL_SPARSE_BAND_BYTES: usize = 1 << 20;

/// Many threads in little memory still get bands of this many queries, or else fewer threads count.
pub const FEWEST_BAND_QUERIES: usize = 1 << 20;

/// Even where a larger table would fit the last-level cache, slots are a little slower with it.
const MOST_SLOT_TABLE_BYTES: usize = 4 << 20;

impl LevelStrategy {
    /// About the most queries in a band, unless one strip has more.
    fn most_band_queries(&self) -> f64 {
        (if self.has_small_bands { SMALL_BAND_QUERIES } else { self.tuning.band_queries }) as f64
    }

    /// The most bytes in a band's table, if one strip of it has `strip_bytes`.
    fn most_table_bytes(&self, strip_bytes: usize) -> usize {
        let Tuning { sparse_band_bytes, band_bytes, strips, .. } = self.tuning;
        let bytes = match self.heavy {
            Technique::Sparse if self.has_small_bands => sparse_band_bytes.min(SMALL_SPARSE_BAND_BYTES),
            Technique::Sparse => sparse_band_bytes,
            _ if self.has_small_bands => band_bytes.min(self.cached_bytes()),
            // Each band makes every block's tables again, which is worth going to a farther cache for.
            _ => band_bytes.max(MOST_SLOT_TABLE_BYTES.min(strips * strip_bytes)).min(self.cached_bytes()),
        };
        bytes.max(strip_bytes)
    }

    /// The part of a thread's caches that a table may have. Queries and blocks pass through the rest.
    fn cached_bytes(&self) -> usize {
        self.tuning.cache_bytes / 4 * 3
    }

    /// Whether two strips of a table do. Slots meet every row of it, and would otherwise wait for the memory.
    pub fn fits_the_cache(&self, level: &Level) -> bool {
        self.heavy == Technique::Sparse
            || table_bytes(2 * STRIP, self.most_places(level) * self.most_rows(level)) <= self.cached_bytes()
    }

    /// The groups in each band, when a table is cut into `pieces` at least, as far as it has strips.
    pub fn band_groups(&self, whole: &Band, pieces: usize) -> usize {
        let strips = whole.groups.len().div_ceil(STRIP);
        let bands = strips.div_ceil(self.most_strips(whole.units * whole.rows)).max(pieces).min(strips);
        (strips.div_ceil(bands) * STRIP).min(self.tuning.band_groups)
    }

    fn most_strips(&self, rows: usize) -> usize {
        let is_sparse = self.heavy == Technique::Sparse;
        let strip_bytes = table_bytes(STRIP, rows);
        let by_bytes = self.most_table_bytes(strip_bytes) / strip_bytes;
        let by_queries = (self.most_band_queries() / self.most_in_group / STRIP as f64) as usize;
        let by_marks = if is_sparse { MOST_SPARSE_GROUPS / STRIP } else { usize::MAX };
        by_bytes.min(by_queries).min(by_marks).max(1)
    }

    /// A bound on what a worker takes: its tables with wide cells, and the queries down a tree.
    pub fn worker_bytes(&self, level: &Level) -> u64 {
        /// Pair tables, hits and counts.
        const FIXED: usize = 512 << 10;
        /// A filter passes under three quarters of its queries, so all the depths hold this many bands.
        const BANDS_OF_QUERIES: f64 = 4.0;
        let is_sparse = self.heavy == Technique::Sparse;
        // The narrow tables that are made from a wide one.
        let digits = if is_sparse { 1 } else { 3 };
        let rows = self.most_places(level) * self.most_rows(level);
        let groups = self.frame(level).all_groups();

        let in_band = if is_sparse { groups.min(MOST_SPARSE_GROUPS) } else { groups };
        let whole = table_bytes(in_band.next_multiple_of(STRIP), rows);
        let heavy_table = self.most_table_bytes(table_bytes(STRIP, rows)).min(whole);
        // A wide tree may have a single row set, and then the light table is as large as the heavy one.
        let light_table = heavy_table.min(whole / self.most_places(level));
        // A circle also keeps its first light table, and a sum of them.
        let light_tables = if self.slides { 3 } else { 1 };
        let narrow_tables = heavy_table + light_tables * light_table;
        let wide_tables = with_slack(narrow_tables * size_of::<u64>() / size_of::<u16>() + digits * heavy_table);

        let whole_list = self.most_in_group * groups as f64 / 2.0;
        let mut queries = self.most_band_queries().min(whole_list).max(self.most_in_group * STRIP as f64);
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
