//! How some units are counted: which lists are joined, in what order, and in how many bands.

use super::circle::Stretch;
use super::frame::Frame;
use super::home::RowMove;
use super::lattice::Lattice;
use super::level::{CellRange, Colour, Level, Unit};
use super::lines::{Parity, Rank};
use super::list::Recipe;
use super::pairs::lookups;
use super::queries::{PADDING, Queries};
use super::scan::MOST_SCANNED_GROUPS;
use super::table::{Band, STRIP};
use super::tile::Footprint;
use super::tuning::{QueryForm, Technique, Tuning};

/// What limits a band, besides the cache.
#[derive(Clone, Copy, Debug)]
struct BandLimits {
    /// About so many at most, unless one strip has more. A worker holds them several times.
    queries: f64,
    /// Each band makes every block's tables again. So a scan takes at least so many strips, and so do counters
    /// if even one is too large for the cache.
    uncached_strips: usize,
}

const FULL_BANDS: BandLimits = BandLimits { queries: (1 << 20) as f64, uncached_strips: 2 };
const SMALL_BANDS: BandLimits = BandLimits { queries: (1 << 16) as f64, uncached_strips: 1 };

/// The light trees of fixed rows serve many limits on the column sets, so they are built for one of so many.
const LIMITS: usize = 16;

/// A circle's light trees would be built again for each class, which is most of a GPU host's work. So there they too
/// have few limits. Those are at most so many column sets apart, which at N = 28 adds about 1% to a tree.
const LIMIT_STEP_ON_GPUS: usize = 58;

/// A colour's queries and its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Join {
    pub queries: Recipe,
    pub tree: Recipe,
    /// Takes the queries' rows to where they lie beside the tree's.
    pub to_tree: RowMove,
}

impl Join {
    pub fn recipes(self) -> [Recipe; 2] {
        [self.queries, self.tree]
    }
}

/// The choices for one level.
#[derive(Clone, Copy, Debug)]
pub struct Tactics {
    pub tuning: Tuning,
    light: Technique,
    pub heavy: Technique,
    /// The row sets in a heavy tree.
    pub width: usize,
    /// Whether a circle is one route. Otherwise each window is, which takes twice the joins but few lists.
    pub slides: bool,
    pub is_folded: bool,
    bands: BandLimits,
    /// Roughly the queries in a roomy group: twice the mean.
    most_in_group: f64,
}

/// One unit of a route.
#[derive(Clone)]
pub struct Member {
    /// Its place in a wide tree, and so in the table.
    pub place: usize,
    pub range: CellRange,
    /// Its weight over the route's.
    pub factor: u32,
    /// The light colour's first join.
    pub opening: Join,
}

/// A circle, a unit, or units that share their heavy queries and a wide tree.
#[derive(Clone)]
pub struct Route {
    pub members: Vec<Member>,
    pub stretches: Vec<Stretch<Join>>,
    /// The least weight of a member.
    pub weight: u32,
    /// The heavy colour's table, if it were one band.
    pub whole: Band,
}

impl Route {
    pub fn recipes(&self) -> impl Iterator<Item = Recipe> {
        let later = self.stretches.iter().flat_map(|stretch| stretch.lights.iter().chain(&stretch.heavy));
        self.members.iter().map(|member| &member.opening).chain(later).flat_map(|join| join.recipes())
    }

    pub fn frame<'a>(&self, level: &'a Level) -> &'a Frame {
        level.frame(self.members[0].opening.queries.is_folded)
    }
}

impl Tactics {
    /// With whole circles, the widest trees that the level's tasks allow, folded columns and full bands. They are
    /// given up in that order, until `fits` is content.
    pub fn new(level: &Level, tuning: Tuning, fits: impl Fn(&Self) -> bool) -> Self {
        let [light, heavy] = [level.heavy.other(), level.heavy].map(|colour| tuning.technique(level, colour));
        let widest =
            if heavy == Technique::Scan && !level.slides { tuning.widest.min(level.square().0 as usize) } else { 1 };
        let [black, white] =
            [Colour::Black, Colour::White].map(|colour| level.roomiest(colour, Parity::Even).most_placements(level));
        let mut tactics = Self {
            tuning,
            light,
            heavy,
            width: widest,
            slides: level.slides,
            is_folded: tuning.folds,
            bands: FULL_BANDS,
            most_in_group: 2.0 * black.max(white) * tuning.copies as f64 / level.column_sets(Parity::Even) as f64
                + PADDING as f64,
        };
        tactics.slides &= fits(&tactics);
        // A slot's row in the table must fit 16 bits.
        while tactics.width > 1 && (tactics.width * tactics.most_rows(level) > 1 << 16 || !fits(&tactics)) {
            tactics.width /= 2;
        }
        tactics.is_folded &= fits(&tactics);
        if !fits(&tactics) {
            tactics.bands = SMALL_BANDS;
        }
        tactics
    }

    /// The same, for one set of rows at a time.
    #[cfg(any(test, feature = "cuda"))]
    pub fn single(self) -> Self {
        Self { slides: false, width: 1, ..self }
    }

    pub fn frame<'a>(&self, level: &'a Level) -> &'a Frame {
        level.frame(self.is_folded)
    }

    /// The rows that a member can have in either colour's table.
    pub fn most_rows(&self, level: &Level) -> usize {
        let rows = |colour| self.frame(level).table_rows(colour, level.most_cells());
        rows(Colour::Black).max(rows(Colour::White)) + 1
    }

    /// Units of one task share a route if they have the same key. Routes in its order share trees.
    pub fn key(&self, level: &Level, unit: Unit) -> (usize, Rank) {
        let [queries, blocks] = level.lattices(level.heavy, unit, false);
        (usize::from(blocks.rows) / self.width, queries.rows)
    }

    /// All of the level's, in the order of their [keys](Self::key).
    #[cfg(any(test, feature = "cuda"))]
    pub fn wide_trees(&self, level: &Level) -> Vec<Recipe> {
        let [queries, blocks] = level.lattices(level.heavy, Unit { even: 0, odd: 0 }, false);
        let row_sets = if self.width > 1 { level.family(blocks.row_parity()).len() } else { 0 };
        let tree = |rows| self.join(level, [queries, Lattice { rows, ..blocks }], level.column_sets(Parity::Odd)).tree;
        (0..row_sets as Rank).step_by(self.width).map(tree).collect()
    }

    /// `column_sets` is how many odd ones the join needs.
    fn join(&self, level: &Level, [queries, blocks]: [Lattice; 2], column_sets: usize) -> Join {
        let (all, is_heavy) = (level.column_sets(Parity::Odd), queries.colour == level.heavy);
        let (technique, width) = if is_heavy { (self.heavy, self.width) } else { (self.light, 1) };
        let blocks = Lattice { rows: blocks.rows - blocks.rows % width as Rank, ..blocks };
        let last = (usize::from(blocks.rows) + width).min(level.family(blocks.row_parity()).len()) as Rank - 1;
        let column_sets = match technique {
            // Lanes are in order, so a join stops where it has enough.
            Technique::Lanes => all,
            _ if level.slides && !is_heavy && self.tuning.query_form != QueryForm::Vectors => {
                column_sets.next_multiple_of(all.div_ceil(LIMITS).min(LIMIT_STEP_ON_GPUS)).min(all)
            }
            _ if level.slides || level.size % 2 == 1 => column_sets,
            _ if is_heavy => level.cells(Unit { even: last, odd: last }).odd,
            _ => column_sets.next_multiple_of(all.div_ceil(LIMITS)).min(all),
        };
        let recipe = |lattice: Lattice, width: usize, limit| {
            let column_sets = self.frame(level).columns(lattice.colour, lattice.columns).within(limit) as u16;
            Recipe { lattice, technique, width: width as u8, is_folded: self.is_folded, column_sets }
        };
        let (queries, query_move) = queries.home(level);
        // The row sets of a wide tree have no one home.
        let (blocks, tree_move) = if width > 1 { (blocks, RowMove::NONE) } else { blocks.home(level) };
        Join {
            queries: recipe(queries, 1, level.column_sets(Parity::Even)),
            tree: recipe(blocks, width, column_sets),
            to_tree: query_move.undone_then(tree_move),
        }
    }

    /// The route of one circle, of one of its windows, or of units with one [key](Self::key).
    pub fn route(&self, level: &Level, units: &[Unit], window: Option<usize>) -> Route {
        if let Some(rows) = window.and_then(|window| level.windows(units[0]).nth(window)) {
            return self.fixed_route(level, &[rows], |_| level.weight(units[0]));
        } else if !level.slides {
            return self.fixed_route(level, units, |unit| level.weight(unit));
        }
        let (range, (opening, stretches)) = (level.cells(units[0]), level.stretches(units[0]));
        let join = |lattices| self.join(level, lattices, range.odd);
        let stretches = stretches.into_iter().map(|Stretch { lights, heavy }| Stretch {
            lights: lights.into_iter().map(join).collect(),
            heavy: heavy.map(join),
        });
        Route {
            members: vec![Member { place: 0, range, factor: 1, opening: join(opening) }],
            stretches: stretches.collect(),
            weight: level.weight(units[0]),
            whole: self.extent(level, units),
        }
    }

    /// The route of some row sets, each by itself. Their weights differ by powers of two.
    pub fn fixed_route(&self, level: &Level, units: &[Unit], weight: impl Fn(Unit) -> u32) -> Route {
        let join = |colour, unit| self.join(level, level.lattices(colour, unit, false), level.cells(unit).odd);
        let (heavy, least) = (join(level.heavy, units[0]), units.iter().map(|&unit| weight(unit)).min().unwrap_or(1));
        let member = |&unit: &Unit| Member {
            place: usize::from(level.lattices(level.heavy, unit, false)[1].rows) % self.width,
            range: level.cells(unit),
            factor: weight(unit) / least,
            opening: join(level.heavy.other(), unit),
        };

        let (members, stretches) =
            (units.iter().map(member).collect(), vec![Stretch { lights: vec![], heavy: Some(heavy) }]);
        Route { members, stretches, weight: least, whole: self.extent(level, units) }
    }

    /// The table of a route's units, if it were one band.
    fn extent(&self, level: &Level, units: &[Unit]) -> Band {
        let (frame, range) = (self.frame(level), level.cells(units[0]));
        let groups = 0..frame.groups(units.iter().map(|&unit| level.cells(unit).even).max().unwrap_or(0));
        let rows = match self.heavy {
            // Every slot is looked up, whether or not its unit is among these.
            Technique::Scan => {
                self.join(level, level.lattices(level.heavy, units[0], false), range.odd).tree.column_sets.into()
            }
            Technique::Lanes | Technique::Slots => frame.table_rows(level.heavy, range),
        };
        Band { groups, members: self.width, rows: rows + 1 }
    }

    /// The groups in each band, when a table is cut into `pieces` at least, as far as it has strips.
    pub fn band_groups(&self, whole: &Band, pieces: usize) -> usize {
        let (strips, most) = (whole.groups.len().div_ceil(STRIP), self.most_strips(whole.rows));
        let bands = strips.div_ceil(most).max(pieces).min(strips);
        (strips.div_ceil(bands) * STRIP).min(self.tuning.band_groups)
    }

    fn most_strips(&self, rows: usize) -> usize {
        let is_scan = self.heavy == Technique::Scan;
        let by_bytes = self.tuning.band_bytes[usize::from(is_scan)] / (2 * STRIP * self.width * rows);
        let by_queries = (self.bands.queries / self.most_in_group / STRIP as f64) as usize;
        let by_bytes = if by_bytes == 0 || is_scan { by_bytes.max(self.bands.uncached_strips) } else { by_bytes };
        by_bytes.min(by_queries).min(if is_scan { MOST_SCANNED_GROUPS / STRIP } else { usize::MAX }).max(1)
    }

    /// That of building a long heavy tree.
    pub fn tree_cost(&self, level: &Level) -> f64 {
        let lattices = [Parity::Even, Parity::Odd].map(|columns| level.roomiest(level.heavy, columns));
        let tree = self.join(level, lattices, level.column_sets(Parity::Odd)).tree;
        Recipe { lattice: lattices[1], width: 1, ..tree }.cost(level, &self.tuning) * self.width as f64
    }

    /// Bounds on the lists that any one route needs.
    pub fn route_footprint(&self, level: &Level) -> Footprint {
        let of_colour = |colour| {
            let lattices = [Parity::Even, Parity::Odd].map(|columns| level.roomiest(colour, columns));
            let Join { queries, tree, .. } = self.join(level, lattices, level.column_sets(Parity::Odd));
            let queries = Recipe { lattice: lattices[0], ..queries };
            let (all, width) = (self.frame(level).table_rows(colour, level.most_cells()) as u16, u64::from(tree.width));
            let tree =
                Recipe { lattice: lattices[1], width: 1, column_sets: all, ..tree }.footprint(level, &self.tuning);
            // Helpers hold one more set of rows while they build a wide tree.
            let tree = Footprint { kept: tree.kept * width, building: tree.building * (width + u64::from(width > 1)) };
            let both = queries.footprint(level, &self.tuning).and(tree);
            let joins = if self.slides { level.queens(colour) } else { self.width / width as usize };
            Footprint { kept: both.kept * joins as u64, ..both }
        };
        of_colour(Colour::Black).and(of_colour(Colour::White))
    }

    /// A bound on what a worker takes: its tables with wide cells, and the queries down a tree.
    pub fn worker_bytes(&self, level: &Level) -> u64 {
        /// Pair tables, hits and counts.
        const FIXED: usize = 512 << 10;
        /// A filter passes under three quarters of its queries, so all the depths hold this many bands.
        const BANDS_OF_QUERIES: f64 = 4.0;
        let (rows, groups) = (self.most_rows(level), self.frame(level).all_groups());
        let [strip, whole] = [STRIP, groups.next_multiple_of(STRIP)].map(|groups| 2 * groups * self.width * rows);
        let narrow = self.tuning.band_bytes[usize::from(self.heavy == Technique::Scan)]
            .max(strip * self.bands.uncached_strips)
            .min(whole);
        let tables = (narrow + if self.slides { 3 } else { 1 } * narrow / self.width) * 4 * 9 / 8;
        let in_group = self.most_in_group;
        let queries = self.bands.queries.min(in_group * groups as f64 / 2.0).max(in_group * STRIP as f64);
        let each = Queries::bytes_each(lookups(level.queens(level.heavy).div_ceil(2)));
        (FIXED + tables) as u64 + (BANDS_OF_QUERIES * queries) as u64 * each as u64
    }
}
