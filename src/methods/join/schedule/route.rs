//! Routes: the joins that count some units, in order.

use std::slice;

use super::strategy::LevelStrategy;
use crate::methods::join::geometry::circle::HeavyPattern;
use crate::methods::join::geometry::frame::Frame;
use crate::methods::join::geometry::lattice::Lattice;
use crate::methods::join::geometry::level::{Level, RowSquares};
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::lists::spec::{Join, ListSpec};
use crate::methods::join::loops::band::Band;
use crate::methods::join::loops::weigh::UnitCells;
use crate::methods::join::tuning::Technique;

/// One unit of a route.
#[derive(Clone)]
pub struct RouteUnit {
    pub cells: UnitCells,
    /// The light colour's first join. In a circle, later ones follow under each heavy pattern.
    pub first_light: Join,
}

/// The kinds of route.
#[derive(Clone)]
pub enum Joins {
    /// One set of rows, or several that share their heavy queries and a wide tree.
    Rows { units: Vec<RouteUnit>, heavy: Join },
    /// The same in a level that is counted by square. Each square has a heavy join, and they all multiply one table.
    BySquare { units: Vec<RouteUnit>, heavy: Vec<Join> },
    /// The windows of one circle, grouped by the heavy colour's rows.
    Circle { unit: RouteUnit, patterns: Vec<HeavyPattern<Join>> },
}

/// The joins that count some units together.
#[derive(Clone)]
pub struct Route {
    pub joins: Joins,
    /// The least weight of its units.
    pub weight: u32,
    /// The heavy colour's table, if it were one band.
    pub whole: Band,
}

impl Route {
    pub fn units(&self) -> &[RouteUnit] {
        match &self.joins {
            Joins::Rows { units, .. } | Joins::BySquare { units, .. } => units,
            Joins::Circle { unit, .. } => slice::from_ref(unit),
        }
    }

    /// The lists that it needs. They may repeat.
    pub fn specs(&self) -> impl Iterator<Item = ListSpec> {
        let (heavy, patterns): (&[Join], &[HeavyPattern<Join>]) = match &self.joins {
            Joins::Rows { heavy, .. } => (slice::from_ref(heavy), &[]),
            Joins::BySquare { heavy, .. } => (heavy, &[]),
            Joins::Circle { patterns, .. } => (&[], patterns),
        };
        let first_lights = self.units().iter().map(|unit| &unit.first_light);
        let in_patterns = patterns.iter().flat_map(|pattern| pattern.lights.iter().chain(&pattern.heavy));
        first_lights.chain(heavy).chain(in_patterns).flat_map(|join| join.specs())
    }

    pub fn frame<'a>(&self, level: &'a Level) -> &'a Frame {
        level.frame(self.units()[0].first_light.queries.is_folded)
    }
}

impl LevelStrategy {
    /// The route of one circle, of one of its windows, or of units with the same [heavy lists](Self::heavy_lists).
    pub fn route(&self, level: &Level, units: &[Unit], window: Option<usize>) -> Route {
        match window.and_then(|window| level.windows(units[0]).nth(window)) {
            Some(rows) => Route { weight: level.weight(units[0]), ..self.route_of_rows(level, rows) },
            None if level.slides => self.circle_route(level, units[0]),
            None => self.fixed_route(level, units, |unit| level.weight(unit)),
        }
    }

    /// The route of one set of rows, with no weight and no other window.
    pub fn route_of_rows(&self, level: &Level, rows: Unit) -> Route {
        self.fixed_route(level, &[rows], |_| 1)
    }

    fn circle_route(&self, level: &Level, circle: Unit) -> Route {
        let range = level.cells(circle);
        let join = |lattices| self.join(level, lattices, range.odd);
        let (first_light, patterns) = level.circle_joins(circle);
        let patterns = patterns.into_iter().map(|HeavyPattern { lights, heavy }| HeavyPattern {
            lights: lights.into_iter().map(join).collect(),
            heavy: heavy.map(join),
        });
        let unit = RouteUnit { cells: UnitCells { place: 0, range, factor: 1 }, first_light: join(first_light) };
        Route {
            joins: Joins::Circle { unit, patterns: patterns.collect() },
            weight: level.weight(circle),
            whole: self.whole_table(level, &[circle], None),
        }
    }

    /// The route of some row sets, each by itself. Their weights differ by powers of two.
    fn fixed_route(&self, level: &Level, units: &[Unit], weight: impl Fn(Unit) -> u32) -> Route {
        let least_weight = units.iter().map(|&unit| weight(unit)).min().unwrap_or(1);
        let lists = self.heavy_lists(level, units[0]);
        let heavy = self.heavy_join(level, lists, level.cells(units[0]).odd);
        let in_tree: Vec<Lattice> = heavy.tree.lattices(level).collect();
        let route_unit = |&unit: &Unit| {
            let is_upright = unit.rows(level.query_rows()) == lists.queries;
            let [_, own] =
                level.lattices(level.heavy(), if is_upright { unit } else { level.upside_down(unit) }, false);
            // A narrow tree is at its home, and so may have other rows.
            let place = in_tree.iter().position(|&lattice| !heavy.tree.is_wide() || lattice == own);
            let place = place.expect("a wide tree has the rows of every unit that counts");
            let range = level.cells(unit);
            RouteUnit {
                cells: UnitCells { place, range, factor: weight(unit) / least_weight },
                first_light: self.join(level, level.lattices(level.light(), unit, false), range.odd),
            }
        };
        let whole = self.whole_table(level, units, Some(heavy.tree));
        let units = units.iter().map(route_unit).collect();
        let joins = match &level.by_square {
            None => Joins::Rows { units, heavy },
            Some(squares) => Joins::BySquare { units, heavy: by_square(heavy, squares) },
        };
        Route { joins, weight: least_weight, whole }
    }

    /// The table of a route's units, if it were one band. A circle has no one heavy tree.
    fn whole_table(&self, level: &Level, units: &[Unit], tree: Option<ListSpec>) -> Band {
        let frame = self.frame(level);
        let range = level.cells(units[0]);
        let even_sets = units.iter().map(|&unit| level.cells(unit).even).max().unwrap_or(0);
        let rows = match tree {
            // Every slot meets its row, whether or not its unit is among these.
            Some(tree) if tree.is_wide() || self.heavy == Technique::Sparse => tree.column_sets.into(),
            _ => frame.table_rows(level.heavy(), range),
        };
        let places = tree.map_or(1, |tree| tree.lattices(level).count());
        Band { groups: 0..frame.groups(even_sets), units: places, rows: rows + 1 }
    }
}

/// The heavy join with a queen on each square in turn.
fn by_square(join: Join, squares: &RowSquares) -> Vec<Join> {
    let with_queen = |&column: &u8| match squares.parity() {
        Parity::Even => Join { queries: ListSpec { fixed_column: Some(column), ..join.queries }, ..join },
        Parity::Odd => Join { tree: ListSpec { fixed_column: Some(column), ..join.tree }, ..join },
    };
    squares.columns.iter().map(with_queen).collect()
}
