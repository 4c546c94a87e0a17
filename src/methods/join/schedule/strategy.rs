//! How a level is counted: by which loops, and with how much memory for speed.

use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::frame::Frame;
use crate::methods::join::geometry::home::RowMove;
use crate::methods::join::geometry::lattice::Lattice;
use crate::methods::join::geometry::lengths::Lengths;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::{Colour, Parity};
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::lists::queries::PADDING;
use crate::methods::join::lists::spec::{Join, ListSpec};
use crate::methods::join::tuning::{QueryForm, Technique, Tuning};

/// The light trees of fixed rows serve many limits on the column sets, so they are built for one of this many.
const LIMITS: usize = 16;

/// A circle's light trees would be built again for each class, which is most of a GPU host's work. So there they too
/// have few limits, at most this many column sets apart. At N = 28 that makes a tree about 1% longer than it need be.
const LIMIT_STEP_ON_GPUS: usize = 58;

/// The choices for one level. No count depends on them.
#[derive(Clone, Debug)]
pub struct LevelStrategy {
    pub tuning: Tuning,
    light: Technique,
    pub heavy: Technique,
    /// The most row sets that a heavy tree spans.
    pub width: usize,
    /// For each row set, how many its own tree spans. It is empty if all trees have the full width.
    pub own_widths: Vec<u8>,
    /// Whether a circle is one route. Otherwise each window is, which takes twice the joins but few lists.
    pub slides: bool,
    pub is_folded: bool,
    /// Whether bands are kept small, for want of memory.
    pub has_small_bands: bool,
    /// Roughly the queries in a roomy group: twice the mean on an empty board. Constraints may leave it all of those.
    pub most_in_group: f64,
    /// A bound on the queries in a whole list.
    pub most_queries: f64,
}

impl LevelStrategy {
    /// The fastest strategy that `fits`. It gives up whole circles, then wide trees, then folded columns, then full
    /// bands.
    pub fn new(level: &Level, tuning: Tuning, fits: impl Fn(&Self) -> bool) -> Self {
        let mut strategy = Self::fastest(level, tuning);
        strategy.slides &= fits(&strategy);
        // A slot's row in the table must fit 16 bits.
        while strategy.width > 1
            && (strategy.most_places(level) * strategy.most_rows(level) > 1 << 16 || !fits(&strategy))
        {
            strategy.width /= 2;
        }
        strategy.is_folded &= fits(&strategy);
        strategy.has_small_bands = !fits(&strategy);
        strategy
    }

    /// The strategy that takes the least memory.
    pub fn smallest(level: &Level, tuning: Tuning) -> Self {
        Self::new(level, tuning, |_| false)
    }

    fn fastest(level: &Level, tuning: Tuning) -> Self {
        let heavy = tuning.technique(level, level.heavy());
        let widest = match heavy {
            _ if level.slides => 1,
            Technique::Lanes | Technique::FilteredLanes => 1,
            Technique::Slots if !tuning.widens_slots => 1,
            Technique::Slots | Technique::Sparse => tuning.widest,
        };
        let [black, white] = [Colour::Black, Colour::White].map(|colour| level.lengths(colour, Parity::Even));
        let longest = |lengths: &Lengths| lengths.bounds[usize::from(lengths.roomiest)];
        let most_queries = longest(black).max(longest(white)) * tuning.copies as f64;
        let on_empty_board = black.bound_on_empty_board.max(white.bound_on_empty_board) * tuning.copies as f64;
        let in_group = 2.0 * on_empty_board / level.column_sets(Parity::Even) as f64;
        Self {
            tuning,
            light: tuning.technique(level, level.light()),
            heavy,
            width: widest.min(level.patch().side as usize),
            own_widths: Vec::new(),
            slides: level.slides,
            is_folded: tuning.folds && !level.is_constrained(),
            has_small_bands: false,
            most_in_group: if level.is_constrained() { in_group.min(most_queries) } else { in_group } + PADDING as f64,
            most_queries,
        }
    }

    /// The same strategy, for one set of rows at a time.
    pub fn single(&self) -> Self {
        Self { slides: false, width: 1, own_widths: Vec::new(), ..*self }
    }

    pub fn frame<'a>(&self, level: &'a Level) -> &'a Frame {
        level.frame(self.is_folded)
    }

    /// The rows that a unit can have in either colour's table, with the spare one.
    pub fn most_rows(&self, level: &Level) -> usize {
        let rows = |colour| self.frame(level).table_rows(colour, level.most_cells());
        rows(Colour::Black).max(rows(Colour::White)) + 1
    }

    /// Whether wide trees may have images. An odd board counts only half of the sets of odd rows, so where black is heavy,
    /// a tree would be only half as wide as its task.
    fn turns_rows(&self, level: &Level) -> bool {
        let is_halved = level.size % 2 == 1 && level.heavy() == Colour::Black && !level.is_constrained();
        is_halved && level.size >= self.tuning.turns_rows_from
    }

    /// A bound on the row sets in any heavy tree. The image of the first may be just before its range.
    pub fn most_places(&self, level: &Level) -> usize {
        self.width + usize::from(self.width > 1 && self.turns_rows(level))
    }

    /// The row sets that the heavy tree with these rows spans. It starts at a multiple of that.
    fn width_at(&self, rows: Rank) -> usize {
        self.own_widths.get(usize::from(rows)).map_or(self.width, |&width| width.into())
    }

    pub fn heavy_lists(&self, level: &Level, unit: Unit) -> HeavyLists {
        let [queries, tree] = level.lattices(level.heavy(), unit, false);
        let width = self.width_at(tree.rows);
        // A unit has the same counts upside down. So if a task has both images of the queries, one list serves.
        let image = level.family(queries.row_parity()).reversed(queries.rows);
        let side = level.patch().side as Rank;
        let has_images =
            width > 1 && self.turns_rows(level) && image != queries.rows && image / side == queries.rows / side;
        HeavyLists {
            tree: tree.rows - tree.rows % width as Rank,
            has_images,
            queries: if has_images { queries.rows.min(image) } else { queries.rows },
        }
    }

    /// The join of some heavy lists, in a level whose rows do not slide.
    pub fn heavy_join(&self, level: &Level, lists: HeavyLists, needed: usize) -> Join {
        let [queries, tree] = level.lattices(level.heavy(), Unit { even: 0, odd: 0 }, false);
        let lattices = [Lattice { rows: lists.queries, ..queries }, Lattice { rows: lists.tree, ..tree }];
        let join = self.join(level, lattices, needed);
        Join { tree: ListSpec { has_images: lists.has_images, ..join.tree }, ..join }
    }

    /// The heavy tree that starts with this row set, at its largest.
    pub fn heavy_tree(&self, level: &Level, tree: Rank) -> ListSpec {
        let has_images = self.width_at(tree) > 1 && self.turns_rows(level);
        self.heavy_join(level, HeavyLists { tree, has_images, queries: 0 }, level.column_sets(Parity::Odd)).tree
    }

    /// The same tree with images if it has none, and without if it has them. Routes take turns with the two, so tiles
    /// hold both, or they would be built again for every task.
    pub fn twin_of(&self, level: &Level, tree: ListSpec) -> Option<ListSpec> {
        (tree.is_wide() && self.turns_rows(level)).then_some(ListSpec { has_images: !tree.has_images, ..tree })
    }

    /// All of the level's wide trees, in order, each at its largest.
    pub fn wide_trees(&self, level: &Level) -> Vec<ListSpec> {
        let row_sets = if self.width > 1 { level.family(level.query_rows().other()).len() } else { 0 };
        let firsts = (0..row_sets as Rank).filter(|&rows| usize::from(rows) % self.width_at(rows) == 0);
        firsts.map(|rows| self.heavy_tree(level, rows)).filter(|tree| tree.is_wide()).collect()
    }

    /// The lists that serve a colour's two lattices, when it needs the first `needed` odd column sets.
    pub(super) fn join(&self, level: &Level, [queries, tree]: [Lattice; 2], needed: usize) -> Join {
        let is_heavy = queries.colour == level.heavy();
        let technique = if is_heavy { self.heavy } else { self.light };
        let width = if is_heavy { self.width_at(tree.rows) } else { 1 };
        let spec = |lattice: Lattice, width: usize, limit| {
            let column_sets = self.frame(level).columns(lattice.colour, lattice.columns).within(limit) as u16;
            ListSpec {
                lattice,
                technique,
                width: width as u8,
                has_images: false,
                is_folded: self.is_folded,
                column_sets,
                fixed_column: None,
            }
        };

        let tree = Lattice { rows: tree.rows - tree.rows % width as Rank, ..tree };
        let limit = self.tree_limit(level, tree, technique, needed);
        let (queries, query_move) = queries.home(level);
        // The row sets of a wide tree have no one home.
        let (tree, tree_move) = if width > 1 { (tree, RowMove::NONE) } else { tree.home(level) };
        Join {
            queries: spec(queries, 1, level.column_sets(Parity::Even)),
            tree: spec(tree, width, limit),
            to_tree: query_move.undone_then(tree_move),
        }
    }

    /// The odd column sets that a tree lists. With more than are `needed`, more joins can share it.
    fn tree_limit(&self, level: &Level, tree: Lattice, technique: Technique, needed: usize) -> usize {
        let all = level.column_sets(Parity::Odd);
        let is_heavy = tree.colour == level.heavy();
        let rounded_up = |step: usize| needed.next_multiple_of(step).min(all);
        match technique {
            // Lanes are in order, so a join stops where it has enough.
            Technique::Lanes => all,
            _ if level.slides && !is_heavy && self.tuning.query_form != QueryForm::Vectors => {
                rounded_up(all.div_ceil(LIMITS).min(LIMIT_STEP_ON_GPUS))
            }
            _ if level.slides || level.size % 2 == 1 => needed,
            // With constraints, a unit's cells depend on the rows of its queries too.
            _ if is_heavy && level.is_constrained() && self.width > 1 => all,
            // The last of its row sets has the most cells.
            _ if is_heavy && !level.is_constrained() => {
                let end =
                    (usize::from(tree.rows) + self.width_at(tree.rows)).min(level.family(tree.row_parity()).len());
                let last = end as Rank - 1;
                level.cells(Unit { even: last, odd: last }).odd
            }
            _ => rounded_up(all.div_ceil(LIMITS)),
        }
    }
}

/// Which of a level's heavy lists a unit needs. Units of one task that need the same share a route, and in this order
/// routes with one tree follow each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HeavyLists {
    /// The first row set of the tree.
    pub tree: Rank,
    /// Whether the tree has the images of its row sets, and so serves the units of the queries' image too.
    pub has_images: bool,
    /// The row set of the queries.
    pub queries: Rank,
}
