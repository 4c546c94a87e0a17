//! Bands: the runs of groups in which a table is made, so that it stays in the cache.

use std::ops::Range;

/// The groups in a *strip*. Their cells in one row of a table are one vector, and meet a counter at once.
pub const STRIP: usize = 32;

/// Some groups of queries, and the extent of the table that holds their cells.
#[derive(Clone, Debug)]
pub struct Band {
    /// The numbers of its even column sets.
    pub groups: Range<usize>,
    /// The units that it has room for: one for each row set of its heavy tree.
    pub units: usize,
    /// The rows of each unit: its odd column sets, and a spare one for those that it leaves out.
    pub rows: usize,
}

impl Band {
    /// The rows of its table, each one strip wide.
    pub fn len(&self) -> usize {
        self.groups.len().div_ceil(STRIP) * self.units * self.rows
    }

    /// Cuts it into bands of `groups` groups.
    pub fn cut(&self, groups: usize) -> impl ExactSizeIterator<Item = Self> {
        let band = move |first: usize| Self { groups: first..self.groups.end.min(first + groups), ..*self };
        self.groups.clone().step_by(groups).map(band)
    }
}
