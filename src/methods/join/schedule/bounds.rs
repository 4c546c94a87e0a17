//! The most that any one route of a level can take: its lists, and its longest tree's time.

use super::strategy::LevelStrategy;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::{Colour, Parity};
use crate::methods::join::lists::footprint::Footprint;
use crate::methods::join::lists::spec::ListSpec;

impl LevelStrategy {
    /// A colour's longest lists, with a tree of one row set. They are not moved to their homes.
    fn longest_join(&self, level: &Level, colour: Colour) -> [ListSpec; 2] {
        let lattices = [Parity::Even, Parity::Odd].map(|columns| level.roomiest(colour, columns));
        let join = self.join(level, lattices, level.column_sets(Parity::Odd));
        [ListSpec { lattice: lattices[0], ..join.queries }, ListSpec { lattice: lattices[1], width: 1, ..join.tree }]
    }

    /// The most row sets that any heavy tree has. On an odd board that may be only half of its width.
    fn most_row_sets(&self, level: &Level) -> usize {
        self.wide_trees(level).into_iter().map(|tree| tree.lattices(level).count()).max().unwrap_or(1)
    }

    /// The cost of building a long heavy tree.
    pub fn tree_cost(&self, level: &Level) -> f64 {
        let [_, tree] = self.longest_join(level, level.heavy());
        tree.cost(level, &self.tuning) * self.most_row_sets(level) as f64
    }

    /// Bounds on the lists that any one route needs.
    pub fn route_footprint(&self, level: &Level) -> Footprint {
        self.heavy_footprint(level).and(self.light_footprint(level, self.most_row_sets(level)))
    }

    fn heavy_footprint(&self, level: &Level) -> Footprint {
        let [queries, narrow_tree] = self.longest_footprints(level, level.heavy());
        let row_sets = self.most_row_sets(level) as u64;
        // Helpers hold one more set of rows while they build a wide tree.
        let sets_held = row_sets + u64::from(self.width > 1);
        let twins = self.wide_trees(level).into_iter().filter_map(|tree| self.twin_of(level, tree));
        let sets_kept = row_sets + twins.map(|twin| twin.lattices(level).count() as u64).max().unwrap_or(0);
        let tree = Footprint { kept: narrow_tree.kept * sets_kept, building: narrow_tree.building * sets_held };
        // A circle has a join for each queen.
        let joins = if self.slides { level.queens(level.heavy()) } else { level.sums() };
        queries.and(tree).times(joins)
    }

    /// Bounds on the light lists of a route whose heavy tree has `row_sets` sets of rows.
    pub fn light_footprint(&self, level: &Level, row_sets: usize) -> Footprint {
        let [queries, tree] = self.longest_footprints(level, level.light());
        // A circle has a join for each queen. A wide tree has a light one for each of its row sets.
        queries.and(tree).times(if self.slides { level.queens(level.light()) } else { row_sets })
    }

    /// Bounds on a colour's queries, and on its tree of one row set.
    fn longest_footprints(&self, level: &Level, colour: Colour) -> [Footprint; 2] {
        let [queries, tree] = self.longest_join(level, colour);
        let all_rows = self.frame(level).table_rows(colour, level.most_cells()) as u16;
        [queries, ListSpec { column_sets: all_rows, ..tree }].map(|spec| spec.footprint(level, &self.tuning))
    }
}
