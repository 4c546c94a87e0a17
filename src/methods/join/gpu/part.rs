//! The least part of a count that a GPU can do by itself, and what that is in the plain auditor's terms.

use crate::board::Board;
use crate::methods::join::geometry::lines::{Colour, Parity};
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::schedule::bundle::Bundle;
use crate::methods::join::schedule::plan::JoinPlan;
use crate::methods::plain::level::{PlainLevel, Rows};
use crate::run::control::{Halt, Stopped};

/// One group of a bundle.
pub struct Part {
    pub task: usize,
    /// Each set of rows, with the weight of its unit.
    rows: Vec<(Rows, u32)>,
    /// Ce, and its mirror image if the group stands for that too.
    even_columns: Vec<u32>,
}

impl Part {
    pub fn new(plan: &JoinPlan, bundle: &Bundle, group: usize) -> Self {
        let (level, strategy) = plan.level(bundle.task);
        let lines = |unit: Unit| Rows {
            even: level.family(Parity::Even).set(unit.even).0,
            odd: level.family(Parity::Odd).set(unit.odd).0,
        };
        let mut rows = Vec::new();
        for &unit in &bundle.units {
            for (step, window) in level.windows(unit).enumerate() {
                let window = match bundle.window {
                    Some(only) if only != step => continue,
                    // A whole circle has every other window mirrored. With the same columns, that is the board upside down.
                    None if step % 2 == 1 => level.upside_down(window),
                    _ => window,
                };
                rows.push((lines(window), level.weight(unit)));
            }
        }
        let frame = strategy.frame(level);
        let columns = frame.columns(Colour::Black, Parity::Even);
        let set = columns.sets[group];
        let image = frame.has_image[group].then(|| set.reversed(columns.width));
        Self { task: bundle.task, rows, even_columns: [set].into_iter().chain(image).map(|set| set.0).collect() }
    }

    pub fn count(&self, plan: &JoinPlan, halt: &Halt) -> Result<u128, Stopped> {
        let level = plan.layout.level(self.task);
        let empty = Board::new(level.size).expect("a level's size is a board's");
        let board = level.allowed.as_ref().map_or(&empty, |allowed| &allowed.board);
        let plain = PlainLevel::new(board, level.k, level.pass, level.scheme);
        let mut sum = 0;
        for &(rows, weight) in &self.rows {
            for &even_columns in &self.even_columns {
                sum += u128::from(weight) * plain.solutions(rows, even_columns, halt)?;
            }
        }
        Ok(sum)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::join::cpu::lone_route::LoneRoute;
    use crate::methods::join::geometry::level::Level;
    use crate::methods::join::lists::spec::ListSpec;
    use crate::methods::join::schedule::strategy::LevelStrategy;
    use crate::methods::join::tasks::layout::TaskLayout;
    use crate::methods::join::testing::{pool, random_board};
    use crate::methods::join::tuning::Tuning;
    use crate::run::helpers::Helpers;
    use crate::run::task::{Pass, Scheme};
    use crate::simd::kernel::{Isa, Kernel};

    /// The fastest strategy has whole circles, wide trees and folded columns, and the smallest has none of those.
    #[test]
    fn every_group_of_every_kind_of_bundle_has_the_count_of_its_part() {
        let pool = pool(1);
        let halt = pool.halt();
        let boards = [(12, Scheme::Sliding), (12, Scheme::Fixed), (13, Scheme::Fixed), (14, Scheme::Sliding)];
        let empty = boards.map(|(size, scheme)| (Board::new(size).unwrap(), scheme));
        let mut rng = fastrand::Rng::with_seed(25);
        let constrained =
            [(12, 1), (12, 4), (11, 2)].map(|(size, kind)| (random_board(size, kind, &mut rng), Scheme::Fixed));
        let boards = empty.iter().chain(&constrained);
        for ((board, scheme), is_fastest) in boards.flat_map(|board| [(board, true), (board, false)]) {
            let size = board.size();
            let levels = Level::of_board(board, Pass::all(board.is_constrained()), *scheme);
            let layout = TaskLayout::new(levels, &pool).unwrap();
            let tuning = Tuning { sparse_from: 3, turns_rows_from: 0, ..Tuning::USUAL };
            let strategies =
                layout.levels.iter().map(|level| LevelStrategy::new(level, tuning, |_| is_fastest)).collect();
            let plan = JoinPlan::new(layout, strategies);
            let mut solutions = 0;
            let runs = plan.bundle_runs(&plan.layout.all_tasks(), &pool);
            for bundle in runs.flat_map(|run| run.unwrap().bundles.each) {
                let (level, _) = plan.level(bundle.task);
                let route = plan.route(&bundle);
                let build = |spec: ListSpec| spec.build(level, &tuning, Helpers::NONE, halt);
                let mut lone = LoneRoute::new(level, &tuning, Isa::new(Kernel::Auto).unwrap(), halt);
                lone.load(&route, build).unwrap();
                for band in route.whole.cut(1) {
                    let expected = Part::new(&plan, &bundle, band.groups.start).count(&plan, halt).unwrap();
                    assert_eq!(lone.count(&route, band).unwrap(), expected, "N = {size}, {:?}", bundle.units);
                    solutions += expected;
                }
            }
            assert!(solutions > 0);
        }
    }
}
