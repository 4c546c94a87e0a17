//! The lists that are joined, and the memory that they take.

use super::block::Block;
use super::bunches::Bunches;
use super::lattice::{Lattice, Placement};
use super::level::{Level, Unit};
use super::lines::{Parity, Rank};
use super::pairs::{QuerySquares, lookups};
use super::queries::{PADDING, Queries};
use super::sort::POLL_EVERY;
use super::steps::Steps;
use super::tile::Footprint;
use super::tree::{LANE, Node, Tree};
use super::tuning::{QueryForm, Technique, Tuning};
use crate::run::{Halt, Helpers, Stopped};
use crate::simd::Bits;

/// All that decides a list within its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// On even columns it gives queries, and on odd ones a tree.
    pub lattice: Lattice,
    pub technique: Technique,
    /// The row sets in a tree, from the lattice's on.
    pub width: u8,
    /// Which of the level's frames numbers its column sets.
    pub is_folded: bool,
    /// Only the first so many are listed.
    pub column_sets: u16,
}

pub enum List {
    Queries(Queries),
    #[cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU reads them"))]
    Steps(Steps),
    #[cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU reads them"))]
    Bunches(Bunches),
    Tree(Tree),
}

impl Recipe {
    fn lattices(self, level: &Level) -> impl Iterator<Item = Lattice> {
        let (first, sets) = (self.lattice.rows, level.family(self.lattice.row_parity()).len() as Rank);
        (first..sets.min(first + Rank::from(self.width))).map(move |rows| Lattice { rows, ..self.lattice })
    }

    /// Of a list of queries.
    fn form(self, level: &Level, tuning: &Tuning) -> QueryForm {
        match tuning.query_form {
            QueryForm::Bunches if self.lattice.colour != level.heavy => QueryForm::Steps,
            form => form,
        }
    }

    fn most_placements(self, level: &Level) -> f64 {
        let (all, groups) = (level.column_sets(Parity::Even), level.frame(self.is_folded).all_groups());
        let share = match self.lattice.columns {
            // Mirror images have equally many. A set that is its own is taken to have up to three times the mean.
            Parity::Even => ((3 * groups - all) as f64 / all as f64).min(1.0),
            Parity::Odd if self.is_folded && level.size.is_multiple_of(2) => 2.0,
            Parity::Odd => 1.0,
        };
        share * self.lattices(level).map(|lattice| lattice.most_placements(level)).sum::<f64>()
    }

    /// On an even board, the rows of a wide tree decide how many column sets their units count.
    fn column_sets_of(self, member: Lattice, level: &Level) -> usize {
        if self.width > 1 && level.size.is_multiple_of(2) {
            let cells = level.cells(Unit { even: member.rows, odd: member.rows });
            level.frame(self.is_folded).table_rows(member.colour, cells)
        } else {
            self.column_sets.into()
        }
    }

    pub fn placements(
        self,
        level: &Level,
        tuning: &Tuning,
        helpers: Helpers,
        halt: &Halt,
    ) -> Result<Vec<Placement>, Stopped> {
        let frame = level.frame(self.is_folded);
        let mut all = Vec::with_capacity(self.most_placements(level) as usize);
        for (member, lattice) in (0..).zip(self.lattices(level)) {
            let own = self.column_sets_of(lattice, level);
            let first = all.len();
            lattice.add_placements(level, frame, own, &mut all, helpers, halt)?;
            if member > 0 {
                let earlier = member * (self.column_sets + 1);
                helpers.map(all[first..].chunks_mut(POLL_EVERY).collect(), |placements| {
                    placements.iter_mut().for_each(|placement| placement.column_set += earlier);
                });
            }
        }
        Ok(if tuning.copies > 1 && self.lattice.columns == Parity::Even { all.repeat(tuning.copies) } else { all })
    }

    pub fn arrange(
        self,
        mut placements: Vec<Placement>,
        level: &Level,
        tuning: &Tuning,
        helpers: Helpers,
        halt: &Halt,
    ) -> Result<List, Stopped> {
        if self.lattice.columns == Parity::Odd {
            return Ok(List::Tree(match self.technique {
                Technique::Lanes => Tree::of_lanes(&placements, self.column_sets.into(), halt)?,
                Technique::Slots | Technique::Scan => {
                    Tree::of_slots(&mut placements, tuning.leaf, level.size, helpers, halt)?
                }
            }));
        }
        let squares = QuerySquares::new(level, self.lattice);
        let groups = usize::from(self.column_sets);
        Ok(match self.form(level, tuning) {
            QueryForm::Vectors => {
                let padding = if self.technique == Technique::Slots { PADDING } else { 0 };
                List::Queries(Queries::new(&placements, groups, padding, squares, halt)?)
            }
            QueryForm::Steps => List::Steps(Steps::new(&placements, groups, squares, halt)?),
            QueryForm::Bunches => {
                List::Bunches(Bunches::new(&mut placements, groups, tuning.band_groups, squares, halt)?)
            }
        })
    }

    /// Whether helpers share the building. Other lists are many, and keep the workers busy as they are.
    pub fn is_shared(self) -> bool {
        self.width > 1
    }

    pub fn build(self, level: &Level, tuning: &Tuning, helpers: Helpers, halt: &Halt) -> Result<List, Stopped> {
        let helpers = if self.is_shared() { helpers } else { Helpers::NONE };
        self.arrange(self.placements(level, tuning, helpers, halt)?, level, tuning, helpers, halt)
    }

    pub fn footprint(self, level: &Level, tuning: &Tuning) -> Footprint {
        self.footprint_of(self.most_placements(level), level, tuning)
    }

    /// A closer bound, from a sample of the placements that takes a fraction of a millisecond for each set of rows.
    #[cfg(any(test, feature = "cuda"))]
    pub fn sampled_footprint(self, level: &Level, tuning: &Tuning) -> Footprint {
        const GUESSES: usize = 3000;
        const STANDARD_ERRORS: f64 = 6.0;
        /// Of the other bound, for column sets so rare that the sample missed them.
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
            let blocks = match self.technique {
                Technique::Lanes => {
                    (placements + (usize::from(self.column_sets) * (LANE - 1)) as f64) / Bits::LEN as f64
                }
                Technique::Slots | Technique::Scan => placements / tuning.leaf as f64,
            };
            (blocks + 1.0) * (size_of::<Block>() + 2 * size_of::<Node>()) as f64
        } else {
            placements *= tuning.copies as f64;
            let groups = usize::from(self.column_sets);
            match self.form(level, tuning) {
                QueryForm::Vectors => {
                    let each = Queries::bytes_each(lookups(self.lattice.row_set(level).0.count_ones() as usize));
                    (placements + ((PADDING + 1) * (groups + 64)) as f64) * each as f64
                }
                QueryForm::Steps => Steps::most_bytes(placements, groups),
                QueryForm::Bunches => Bunches::most_bytes(placements, groups.div_ceil(tuning.band_groups)),
            }
        };
        // Helpers hold the placements of one set of rows a second time.
        let most_of_one = self.lattices(level).map(|lattice| Self { lattice, width: 1, ..self }.most_placements(level));
        let held_twice = if self.is_shared() { most_of_one.fold(0.0, f64::max) } else { 0.0 };
        Footprint { kept: kept as u64, building: ((placements + held_twice) * size_of::<Placement>() as f64) as u64 }
    }

    /// Roughly in nanoseconds, like [`Level::cost`].
    pub fn cost(self, level: &Level, tuning: &Tuning) -> f64 {
        let mut placements: f64 = self.lattices(level).map(|lattice| lattice.expected_placements(level)).sum();
        if self.lattice.columns == Parity::Odd {
            let rows = level.frame(self.is_folded).table_rows(self.lattice.colour, level.most_cells());
            placements *= rows as f64 / level.family(Parity::Odd).len() as f64;
        }
        let sorting = match (self.lattice.columns, self.technique) {
            (Parity::Even, _) if self.form(level, tuning) != QueryForm::Bunches => 10.0,
            (Parity::Odd, Technique::Lanes) => 15.0,
            _ => 10.0 + 4.0 * (placements / 256.0 + 1.0).log2(),
        };
        3000.0 + 0.65 * placements * (15.0 + sorting)
    }
}
