//! How long the join would take over a board with constraints, without laying out its tasks.

use super::cost::CostModel;
use crate::board::Board;
use crate::join::geometry::families::Rank;
use crate::join::geometry::level::Level;
use crate::join::geometry::lines::{Colour, Parity};
use crate::join::geometry::unit::Unit;
use crate::run::{Pass, Scheme};

/// The sets of even rows that stand for a level, and as many of odd rows.
const SAMPLED: usize = 12;

/// The nanoseconds to lay out a unit whether or not it counts, to plan one that does, and to list a placement.
const LAYING_OUT: f64 = 5.0;
const PLANNING: f64 = 3000.0;
const LISTING: f64 = 40.0;

/// The time on one core, roughly in nanoseconds. It is the same on every machine.
pub fn expected_time(board: &Board) -> f64 {
    Level::of_board(board, &[Pass::First], Scheme::Fixed).iter().map(level_time).sum()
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
    for &unit in &units {
        joining += if level.weight(unit) > 0 { PLANNING + model.cost(unit) } else { 0.0 };
        let lattices =
            [Colour::Black, Colour::White].into_iter().flat_map(|colour| level.lattices(colour, unit, false));
        placements += lattices.map(|lattice| lattice.expected_placements(level)).sum::<f64>();
    }
    let all_units = (level.family(Parity::Even).len() * level.family(Parity::Odd).len()) as f64;
    let open_units = (even.len() * odd.len()) as f64;
    // Each list serves a whole row or column of units.
    let sampled = joining * open_units + LISTING * placements * (even.len() + odd.len()) as f64 / 2.0;
    LAYING_OUT * all_units + sampled / units.len() as f64
}
