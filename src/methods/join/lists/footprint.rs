//! What a list will take, in memory and in time, worked out before it is built.

use super::block::Block;
use super::bunches::Bunches;
use super::lanes::LANE;
use super::placements::{Guess, Placement};
use super::queries::Queries;
use super::spec::ListSpec;
use super::steps::Steps;
use super::tree::Node;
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

    /// A bound on either.
    pub fn or(self, other: Self) -> Self {
        Self { kept: self.kept.max(other.kept), building: self.building.max(other.building) }
    }

    /// The footprint of `lists` lists like this one.
    pub fn times(self, lists: usize) -> Self {
        Self { kept: self.kept * lists as u64, ..self }
    }

    /// The most that these lists take while `threads` threads build them, as far as `room` allows.
    pub fn peak(self, room: u64, threads: usize) -> u64 {
        room.min(self.kept + self.building * threads as u64)
    }
}

impl ListSpec {
    pub fn footprint(self, level: &Level, tuning: &Tuning) -> Footprint {
        let each = self.lattices(level).map(|lattice| Self { lattice, width: 1, ..self }.most_placements(level));
        self.footprint_of(self.most_placements(level), each.fold(0.0, f64::max), level, tuning)
    }

    /// A closer bound, from a guess at each of its lattices.
    pub fn sampled_footprint(self, guesses: &[Guess], level: &Level, tuning: &Tuning) -> Footprint {
        let most = self.most_placements(level);
        let each = guesses.chunks(1).map(|one| Guess::bound(one, most));
        self.footprint_of(Guess::bound(guesses, most), each.fold(0.0, f64::max), level, tuning)
    }

    /// `most_of_one` bounds the placements of any one of its row sets.
    fn footprint_of(self, mut placements: f64, most_of_one: f64, level: &Level, tuning: &Tuning) -> Footprint {
        let kept = if self.lattice.columns == Parity::Odd {
            self.tree_bytes(placements, tuning)
        } else {
            placements *= tuning.copies as f64;
            self.query_bytes(placements, level, tuning)
        };
        // Helpers hold the placements of one set of rows a second time, and so does sorting them into lanes.
        let held_twice = if self.is_wide() || self.technique.has_lanes() { most_of_one } else { 0.0 };
        Footprint { kept: kept as u64, building: ((placements + held_twice) * size_of::<Placement>() as f64) as u64 }
    }

    fn tree_bytes(self, placements: f64, tuning: &Tuning) -> f64 {
        // One lane of each column set may be nearly empty.
        let padded = placements + (usize::from(self.column_sets) * (LANE - 1)) as f64;
        let whole_blocks = match self.technique {
            Technique::Lanes => padded / Bits::LEN as f64,
            Technique::FilteredLanes => padded / (tuning.leaf / LANE * LANE) as f64,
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
            (Parity::Odd, Technique::FilteredLanes) => 25.0,
            // Gathering passes over each placement once for each depth of the tree.
            _ => 10.0 + 4.0 * (placements / 256.0 + 1.0).log2(),
        };
        FOR_EACH_LIST + LISTED * placements * (PLACING + arranging)
    }
}
