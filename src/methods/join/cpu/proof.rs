//! The join's self-test.

use super::plan::CpuJoin;
use crate::board::published;
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::task::{Pass, Scheme};
use crate::simd::kernel::Isa;

/// The least board with a middle level and a level of rare hits.
const PROVING_SIZE: usize = 12;

/// Ample for that board. Giving a budget spares it asking the system for one.
const PROVING_BYTES: u64 = 16 << 20;

/// So that every worker can take part. Each uses far less than its bound.
const PER_WORKER: u64 = 1 << 20;

/// With these, the proving board takes the sparse join, filtered lanes and wide slots, as slightly larger boards do.
const AS_IF_LARGER: Tuning = Tuning { sparse_from: 4, filters_from: 2.5, widening_from: 0.0, ..Tuning::USUAL };

/// Smaller boards take only the techniques of that one count, and take no longer than
/// proving the rest would.
const ALL_PATHS_FROM: usize = 19;

/// Has a kernel count a small board whose answer is known, with the inner loops that a board of this size takes.
pub fn prove(size: usize, scheme: Scheme, isa: Isa, pool: &Pool, name: &str) -> Result<(), Error> {
    let lowered = Tuning::LOWERED.into_iter().zip([Scheme::Fixed, Scheme::Sliding]).filter(|_| size >= ALL_PATHS_FROM);
    for (tuning, scheme) in [(AS_IF_LARGER, scheme)].into_iter().chain(lowered) {
        let levels = Level::all(PROVING_SIZE, Pass::all(false), scheme);
        let budget =
            Budget::new(size, Some(Budget::needed(PROVING_BYTES + PER_WORKER * pool.threads() as u64, pool.threads())));
        let join = CpuJoin::new(levels, tuning, isa, budget, pool)?;
        published::TOTAL.prove_multiple(PROVING_SIZE, tuning.inflation(), join.count_all(pool)?.total(&[])?, name)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::join::geometry::lines::Colour;

    #[test]
    fn small_boards_take_no_technique_that_the_proving_board_lacks() {
        let techniques = |size, scheme, tuning: Tuning| {
            let levels = Level::all(size, Pass::all(false), scheme);
            let of = |level: &Level| [Colour::Black, Colour::White].map(|colour| tuning.technique(level, colour));
            levels.iter().flat_map(of).collect::<std::collections::HashSet<_>>()
        };
        for size in 0..ALL_PATHS_FROM {
            let schemes = [Scheme::Fixed, Scheme::Sliding];
            // An odd board has only the first.
            for &scheme in &schemes[..2 - size % 2] {
                let own = techniques(size, scheme, Tuning::USUAL);
                let proven = techniques(PROVING_SIZE, scheme, AS_IF_LARGER);
                assert!(own.is_subset(&proven), "N = {size}, {scheme:?}: {own:?}, but {proven:?}");
            }
        }
    }
}
