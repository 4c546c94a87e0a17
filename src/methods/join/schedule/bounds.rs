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
        self.colour_footprint(level, Colour::Black).and(self.colour_footprint(level, Colour::White))
    }

    fn colour_footprint(&self, level: &Level, colour: Colour) -> Footprint {
        let [queries, tree] = self.longest_join(level, colour);
        let all_rows = self.frame(level).table_rows(colour, level.most_cells()) as u16;
        let narrow_tree = ListSpec { column_sets: all_rows, ..tree }.footprint(level, &self.tuning);
        let row_sets = self.most_row_sets(level) as u64;
        let in_tree = if colour == level.heavy() { row_sets } else { 1 };
        // Helpers hold one more set of rows while they build a wide tree.
        let sets_held = in_tree + u64::from(colour == level.heavy() && self.width > 1);
        let tree = Footprint { kept: narrow_tree.kept * in_tree, building: narrow_tree.building * sets_held };
        let one_join = queries.footprint(level, &self.tuning).and(tree);

        // A circle has a join for each queen. A wide tree has a light one for each of its row sets.
        let joins = match colour == level.heavy() {
            _ if self.slides => level.queens(colour) as u64,
            true => level.sums() as u64,
            false => row_sets,
        };
        Footprint { kept: one_join.kept * joins, ..one_join }
    }
}
