//! Units, and the cells that each of them counts.

use super::families::Rank;
use super::lines::Parity;

/// The even and the odd rows that black's queens take: the independent piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unit {
    // `odd` comes first because the order of units compares it first.
    pub odd: Rank,
    pub even: Rank,
}

impl Unit {
    pub fn rows(self, parity: Parity) -> Rank {
        match parity {
            Parity::Even => self.even,
            Parity::Odd => self.odd,
        }
    }
}

/// The pairs of column sets that a unit counts: the first `even` by the first `odd`. The rest are
/// transposes of cells that other units count.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellRange {
    pub even: usize,
    pub odd: usize,
    /// A cell within both of these stands for its transpose too.
    pub doubled_even: usize,
    pub doubled_odd: usize,
}
