//! How long the join would take over a board with constraints, without laying out its tasks.

use super::cost::CostModel;
use crate::board::Board;
use crate::methods::join::geometry::allowed::Allowed;
use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::{Colour, Parity};
use crate::methods::join::geometry::unit::Unit;
use crate::run::task::Pass;

/// The sets of even rows that stand for a level, and as many of odd rows.
const SAMPLED: usize = 12;

/// The nanoseconds to lay out a unit whether or not it counts, to plan one that does, and to list a placement.
const LAYING_OUT: f64 = 5.0;
const PLANNING: f64 = 3000.0;
const LISTING: f64 = 40.0;

/// The nanoseconds to start: at least, and in each level for each set of even lines that it ranks.
const STARTING: f64 = 5e6;
const RANKING: f64 = 250.0;

/// The time before any counting, roughly in nanoseconds. It takes only microseconds to tell.
pub fn starting_time(board: &Board) -> f64 {
    let levels = Level::open_numbers(&Allowed::new(board, Pass::First)).len();
    STARTING + RANKING * levels as f64 * f64::from(1u32 << (board.size() / 2))
}

/// The time to count a board's levels on one core, roughly in nanoseconds. It is the same on every machine.
pub fn counting_time(levels: &[Level]) -> f64 {
    levels.iter().map(level_time).sum()
}

fn level_time(level: &Level) -> f64 {
    let model = CostModel::new(level);
    let [even, odd] = [Parity::Even, Parity::Odd].map(|parity| level.open_rows(parity).collect::<Vec<Rank>>());
    let sample = |ranks: &[Rank]| ranks.iter().copied().step_by(ranks.len().div_ceil(SAMPLED)).collect::<Vec<_>>();
    let units: Vec<Unit> = sample(&even)
        .into_iter()
        .flat_map(|even| sample(&odd).into_iter().map(move |odd| Unit { even, odd }))
        .collect();

    let mut joining = 0.0;
    let mut placements = 0.0;
    // On a board that is mostly of one colour, no unit may have the spread, and then no list is built.
    for &unit in units.iter().filter(|&&unit| level.can_spread(unit)) {
        joining += if level.weight(unit) > 0 { PLANNING + model.cost(unit) } else { 0.0 };
        let lattices =
            [Colour::Black, Colour::White].into_iter().flat_map(|colour| level.lattices(colour, unit, false));
        placements += lattices.map(|lattice| lattice.expected_placements(level)).sum::<f64>();
    }
    let all_units = level.most_tasks() as f64 * f64::from(level.patch().units_in_task());
    let open_units = (even.len() * odd.len()) as f64;
    // Each list serves a whole row or column of units.
    let sampled = joining * open_units + LISTING * placements * (even.len() + odd.len()) as f64 / 2.0;
    LAYING_OUT * all_units + sampled / units.len() as f64
}
