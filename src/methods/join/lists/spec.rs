//! Which list is which, and building one.

use super::bunches::Bunches;
use super::lanes::FILTERS;
use super::placements::Placement;
use super::queries::{PADDING, Queries};
use super::sort::POLL_EVERY;
use super::squares::QuerySquares;
use super::steps::Steps;
use super::tree::Tree;
use crate::board::square::Square;
use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::home::RowMove;
use crate::methods::join::geometry::lattice::Lattice;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::tuning::{QueryForm, Technique, Tuning};
use crate::run::control::{Halt, Stopped};
use crate::run::helpers::Helpers;
use crate::simd::Bits;

/// All that decides a list within its level. Joins with equal specs share one list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListSpec {
    /// On even columns it gives queries, and on odd ones a tree.
    pub lattice: Lattice,
    pub technique: Technique,
    /// The row sets that a tree spans, from the lattice's on. A tree with more than one is *wide*.
    pub width: u8,
    /// Whether a wide tree also has each of its row sets upside down.
    pub has_images: bool,
    /// Which of the level's frames numbers its column sets.
    pub is_folded: bool,
    /// Only the first `column_sets` sets of columns are listed.
    pub column_sets: u16,
    /// In a level that is counted by square, the column of that row's queen, if this list has it.
    pub fixed_column: Option<u8>,
}

/// The two lists of one colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Join {
    pub queries: ListSpec,
    pub tree: ListSpec,
    /// Takes the queries' rows to where they lie beside the tree's.
    pub to_tree: RowMove,
}

impl Join {
    pub fn specs(self) -> [ListSpec; 2] {
        [self.queries, self.tree]
    }
}

/// A tree, or queries in one of their three forms.
pub enum List {
    Queries(Queries),
    #[cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU reads them"))]
    Steps(Steps),
    #[cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU reads them"))]
    Bunches(Bunches),
    Tree(Tree),
}

impl ListSpec {
    /// Helpers share the building of a wide tree. Other lists are many, and keep the workers busy as they are.
    pub fn is_wide(self) -> bool {
        self.width > 1
    }

    /// One for each of its row sets. A wide tree leaves out those that no unit counts, unless they are its images.
    pub fn lattices(self, level: &Level) -> impl Iterator<Item = Lattice> {
        let first = self.lattice.rows;
        let parity = self.lattice.row_parity();
        let family = level.family(parity);
        let is_listed = move |&rows: &Rank| !self.is_wide() || level.may_count(parity, rows);
        let with_image = move |rows: Rank| {
            let image = self.has_images.then(|| family.reversed(rows)).filter(|&image| image != rows);
            [rows].into_iter().chain(image)
        };
        (first..(family.len() as Rank).min(first + Rank::from(self.width)))
            .filter(is_listed)
            .flat_map(with_image)
            .map(move |rows| Lattice { rows, ..self.lattice })
    }

    /// How it is arranged, if it is a list of queries.
    pub(super) fn query_form(self, level: &Level, tuning: &Tuning) -> QueryForm {
        match tuning.query_form {
            QueryForm::Bunches if self.lattice.colour != level.heavy() => QueryForm::Steps,
            form => form,
        }
    }

    /// A bound on its placements.
    pub fn most_placements(self, level: &Level) -> f64 {
        let all = level.column_sets(Parity::Even);
        let groups = level.frame(self.is_folded).all_groups();
        let share = match self.lattice.columns {
            // Mirror images have equally many. A set that is its own is taken to have up to three times the mean.
            Parity::Even if self.is_folded => ((3 * groups - all) as f64 / all as f64).min(1.0),
            // The placements and their images, which the extra column makes distinct.
            Parity::Odd if self.is_folded && level.size.is_multiple_of(2) => 2.0,
            Parity::Even | Parity::Odd => 1.0,
        };
        share * self.lattices(level).map(|lattice| lattice.most_placements(level)).sum::<f64>()
    }

    /// The column sets that are listed for one of its lattices. On an empty even board, the rows of a wide tree
    /// decide how many their units count.
    pub fn column_sets_of(self, lattice: Lattice, level: &Level) -> usize {
        if self.is_wide() && level.size.is_multiple_of(2) && !level.is_constrained() {
            let cells = level.cells(Unit { even: lattice.rows, odd: lattice.rows });
            level.frame(self.is_folded).table_rows(lattice.colour, cells)
        } else {
            self.column_sets.into()
        }
    }

    #[cfg(any(test, feature = "cuda"))]
    pub fn build(self, level: &Level, tuning: &Tuning, helpers: Helpers, halt: &Halt) -> Result<List, Stopped> {
        self.build_in(self.most_placements(level), level, tuning, helpers, halt)
    }

    /// Builds it, with room reserved for `room` placements.
    pub fn build_in(
        self,
        room: f64,
        level: &Level,
        tuning: &Tuning,
        helpers: Helpers,
        halt: &Halt,
    ) -> Result<List, Stopped> {
        let helpers = if self.is_wide() { helpers } else { Helpers::NONE };
        let placements = self.placements(room, level, tuning, helpers, halt)?;
        self.arrange(placements, level, tuning, helpers, halt)
    }

    /// The first half of [`build_in`](Self::build_in): finding the placements.
    pub fn placements(
        self,
        room: f64,
        level: &Level,
        tuning: &Tuning,
        helpers: Helpers,
        halt: &Halt,
    ) -> Result<Vec<Placement>, Stopped> {
        let frame = level.frame(self.is_folded);
        let fixed = level.by_square.as_ref().zip(self.fixed_column);
        let fixed = fixed.map(|(squares, column)| Square { row: squares.row, column: column.into() });
        let mut all = Vec::with_capacity(room as usize);
        for (place, lattice) in (0..).zip(self.lattices(level)) {
            let first = all.len();
            lattice.add_placements(
                level,
                (frame, self.column_sets_of(lattice, level)),
                fixed,
                &mut all,
                helpers,
                halt,
            )?;
            if place > 0 {
                // Each row set has its own rows in the table, with a spare one after them.
                let earlier_rows = place * (self.column_sets + 1);
                helpers.map(all[first..].chunks_mut(POLL_EVERY).collect(), |placements| {
                    placements.iter_mut().for_each(|placement| placement.column_set += earlier_rows);
                });
            }
        }
        Ok(if tuning.copies > 1 && self.lattice.columns == Parity::Even { all.repeat(tuning.copies) } else { all })
    }

    /// The second half of [`build_in`](Self::build_in): arranging the placements for the inner loops.
    pub fn arrange(
        self,
        mut placements: Vec<Placement>,
        level: &Level,
        tuning: &Tuning,
        helpers: Helpers,
        halt: &Halt,
    ) -> Result<List, Stopped> {
        let column_sets = usize::from(self.column_sets);
        if self.lattice.columns == Parity::Odd {
            return Ok(List::Tree(match self.technique {
                Technique::Lanes => Tree::of_lanes(&placements, column_sets, Bits::LEN, 0, halt)?,
                Technique::FilteredLanes => Tree::of_lanes(&placements, column_sets, tuning.leaf, FILTERS, halt)?,
                Technique::Slots | Technique::Sparse => {
                    Tree::of_slots(&mut placements, tuning.leaf, level.size, helpers, halt)?
                }
            }));
        }
        let squares = QuerySquares::new(level, self.lattice);
        Ok(match self.query_form(level, tuning) {
            QueryForm::Vectors => {
                let padding = if self.technique == Technique::Slots { PADDING } else { 0 };
                List::Queries(Queries::new(&placements, column_sets, padding, squares, halt)?)
            }
            QueryForm::Steps => List::Steps(Steps::new(&placements, column_sets, squares, halt)?),
            QueryForm::Bunches => {
                List::Bunches(Bunches::new(&mut placements, column_sets, tuning.band_groups, squares, halt)?)
            }
        })
    }
}
