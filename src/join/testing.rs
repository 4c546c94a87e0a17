//! What the tests of the join's parts share.

use crate::join::geometry::families::Rank;
use crate::join::geometry::level::Level;
use crate::join::geometry::lines::Parity;
use crate::join::geometry::unit::Unit;
use crate::run::{Control, Crew, Pass, Scheme};

pub const SCHEMES: [Scheme; 2] = [Scheme::Fixed, Scheme::Sliding];

pub fn crew(threads: usize) -> Crew {
    Crew::new(threads, &[], Control::new()).unwrap()
}

pub fn levels(size: usize, scheme: Scheme) -> Vec<Level> {
    Level::all(size, Pass::all(false), scheme)
}

pub fn level(size: usize, k: usize) -> Level {
    Level::new(size, k, Pass::First, Scheme::Fixed).unwrap()
}

pub fn any_rows(level: &Level, rng: &mut fastrand::Rng) -> Unit {
    let [even, odd] = [Parity::Even, Parity::Odd].map(|parity| rng.u16(..level.family(parity).len() as Rank));
    Unit { even, odd }
}

pub fn random_unit(level: &Level, rng: &mut fastrand::Rng) -> Unit {
    std::iter::repeat_with(|| any_rows(level, rng)).find(|&unit| level.weight(unit) > 0).unwrap()
}
