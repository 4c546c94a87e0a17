//! What a list will take, in memory and in time, worked out before it is built.

use super::block::Block;
use super::bunches::Bunches;
use super::placements::Placement;
use super::queries::Queries;
use super::spec::ListSpec;
use super::steps::Steps;
use super::tree::{LANE, Node};
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::tuning::{QueryForm, Technique, Tuning};
use crate::simd::Bits;

/// Upper bounds on the bytes of some lists.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub kept: u64,
    /// Needed besides, while a list is built.
    pub building: u64,
}

impl Footprint {
    /// The footprint of keeping both, and building one at a time.
    pub fn and(self, other: Self) -> Self {
        Self { kept: self.kept + other.kept, building: self.building.max(other.building) }
    }

    /// The most that these lists take while `threads` threads build them, as far as `room` allows.
    pub fn peak(self, room: u64, threads: usize) -> u64 {
        room.min(self.kept + self.building * threads as u64)
    }
}

impl ListSpec {
    pub fn footprint(self, level: &Level, tuning: &Tuning) -> Footprint {
        self.footprint_of(self.most_placements(level), level, tuning)
    }

    /// A closer bound, from a sample of the placements that takes a fraction of a millisecond for each set of rows.
    #[cfg(any(test, feature = "cuda"))]
    pub fn sampled_footprint(self, level: &Level, tuning: &Tuning) -> Footprint {
        const GUESSES: usize = 3000;
        const STANDARD_ERRORS: f64 = 6.0;
        /// This share of the other bound is added, for column sets so rare that the sample missed them.
        const UNSEEN: f64 = 0.01;
        let mut mean = 0.0;
        let mut variance = 0.0;
        for lattice in self.lattices(level) {
            let guesses = lattice.guesses(level, level.frame(self.is_folded), self.column_sets_of(lattice, level));
            for share in guesses.take(GUESSES).map(|guess| guess / GUESSES as f64) {
                mean += share;
                // About zero rather than about the mean, which errs high.
                variance += share * share;
            }
        }
        let most = self.most_placements(level);
        self.footprint_of(most.min(mean + STANDARD_ERRORS * variance.sqrt() + UNSEEN * most), level, tuning)
    }

    fn footprint_of(self, mut placements: f64, level: &Level, tuning: &Tuning) -> Footprint {
        let kept = if self.lattice.columns == Parity::Odd {
            self.tree_bytes(placements, tuning)
        } else {
            placements *= tuning.copies as f64;
            self.query_bytes(placements, level, tuning)
        };
        // Helpers hold the placements of one set of rows a second time.
        let most_of_one = self.lattices(level).map(|lattice| Self { lattice, width: 1, ..self }.most_placements(level));
        let held_twice = if self.is_wide() { most_of_one.fold(0.0, f64::max) } else { 0.0 };
        Footprint { kept: kept as u64, building: ((placements + held_twice) * size_of::<Placement>() as f64) as u64 }
    }

    fn tree_bytes(self, placements: f64, tuning: &Tuning) -> f64 {
        let whole_blocks = match self.technique {
            // The last lane of each column set may be nearly empty.
            Technique::Lanes => (placements + (usize::from(self.column_sets) * (LANE - 1)) as f64) / Bits::LEN as f64,
            Technique::Slots | Technique::Sparse => placements / tuning.leaf as f64,
        };
        // A tree has fewer branches than leaves.
        (whole_blocks + 1.0) * (size_of::<Block>() + 2 * size_of::<Node>()) as f64
    }

    fn query_bytes(self, queries: f64, level: &Level, tuning: &Tuning) -> f64 {
        let groups = usize::from(self.column_sets);
        match self.query_form(level, tuning) {
            QueryForm::Vectors => Queries::most_bytes(queries, groups, self.lattice.queens(level)),
            QueryForm::Steps => Steps::most_bytes(queries, groups),
            QueryForm::Bunches => Bunches::most_bytes(queries, groups.div_ceil(tuning.band_groups)),
        }
    }

    /// The time to build it, roughly in nanoseconds like a task's cost. The factors are fitted to timings.
    pub fn cost(self, level: &Level, tuning: &Tuning) -> f64 {
        const FOR_EACH_LIST: f64 = 3000.0;
        const PLACING: f64 = 15.0;
        /// The part of a lattice's placements that a list has, on average.
        const LISTED: f64 = 0.65;
        let mut placements: f64 = self.lattices(level).map(|lattice| lattice.expected_placements(level)).sum();
        if self.lattice.columns == Parity::Odd {
            let rows = level.frame(self.is_folded).table_rows(self.lattice.colour, level.most_cells());
            placements *= rows as f64 / level.family(Parity::Odd).len() as f64;
        }
        if self.fixed_column.is_some() {
            placements /= level.sums() as f64;
        }
        let arranging = match (self.lattice.columns, self.technique) {
            (Parity::Even, _) if self.query_form(level, tuning) != QueryForm::Bunches => 10.0,
            (Parity::Odd, Technique::Lanes) => 15.0,
            // Gathering passes over each placement once for each depth of the tree.
            _ => 10.0 + 4.0 * (placements / 256.0 + 1.0).log2(),
        };
        FOR_EACH_LIST + LISTED * placements * (PLACING + arranging)
    }
}
