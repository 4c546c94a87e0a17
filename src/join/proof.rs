//! The join's self-test.

use super::level::Level;
use super::{CpuJoin, Tuning};
use crate::Error;
use crate::board::published;
use crate::run::memory::Budget;
use crate::run::{Crew, Ledger, Pass, Scheme};
use crate::simd::Isa;

/// The least board with a middle level and a level of rare hits.
const PROVING_SIZE: usize = 12;

/// The proving board's rarest hits are a step short of the usual scan.
const SCANNING: Tuning = Tuning { scan_from: 4, ..Tuning::USUAL };

/// Smaller boards take only the techniques of that one count, and take no longer than
/// proving the rest would.
const ALL_PATHS_FROM: usize = 19;

/// Has a kernel count a small board whose answer is known, by the paths that a board of this size takes.
pub fn prove(size: usize, scheme: Scheme, isa: Isa, crew: &Crew, name: &str) -> Result<(), Error> {
    let lowered = Tuning::LOWERED.into_iter().zip([Scheme::Fixed, Scheme::Sliding]).filter(|_| size >= ALL_PATHS_FROM);
    for (tuning, scheme) in [(SCANNING, scheme)].into_iter().chain(lowered) {
        let levels = Level::all(PROVING_SIZE, Pass::all(false), scheme);
        let join = CpuJoin::new(levels, tuning, isa, Budget(Some(Budget::needed(16 << 20, crew.threads()))), crew)?;
        published::TOTAL.prove(PROVING_SIZE, Ledger::count_all(&join, crew)?.total(&[])?, name)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::join::level::Colour;

    #[test]
    fn small_boards_take_no_technique_that_the_proving_board_lacks() {
        let techniques = |size, tuning: Tuning| {
            let levels = Level::all(size, Pass::all(false), Scheme::Sliding);
            let of = |level: &Level| [Colour::Black, Colour::White].map(|colour| tuning.technique(level, colour));
            levels.iter().flat_map(of).collect::<std::collections::HashSet<_>>()
        };
        for size in 0..ALL_PATHS_FROM {
            let own = techniques(size, Tuning::USUAL);
            assert!(own.is_subset(&techniques(PROVING_SIZE, SCANNING)), "N = {size}: {own:?}");
        }
    }
}
