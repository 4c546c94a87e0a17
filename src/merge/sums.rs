//! What the tasks that are done add up to.

use crate::board::Board;
use crate::checkpoint::recorded::Recorded;
use crate::count::total::Total;
use crate::error::Error;
use crate::run::tally::Tally;
use crate::run::task::Pass;

/// What a wrong total is put down to.
pub const BLAMED: &str = "these checkpoints";

pub struct Sums {
    pub tally: Tally,
    /// The finished levels in which the passes differ.
    pub disagreements: Vec<(u8, [u128; 2])>,
    /// `None` if tasks are missing, or counts differ.
    pub total: Option<Total>,
}

impl Sums {
    pub fn new(board: &Board, recorded: &Recorded, has_double_check: bool) -> Result<Self, Error> {
        let tally = recorded.tally();
        let open_levels = tally.open_subtotals(recorded.tasks);
        let mut disagreements = Vec::new();
        if has_double_check && recorded.conflicts.is_empty() {
            disagreements.extend(tally.disagreements(&open_levels));
        }
        let is_whole = open_levels.is_empty() && recorded.conflicts.is_empty() && disagreements.is_empty();
        let sum = Total::new(board, tally.total(&[Pass::First])?, None, has_double_check, BLAMED);
        Ok(Self { tally, disagreements, total: is_whole.then_some(sum) })
    }

    /// The error, if the passes differ or the total is not the published one.
    pub fn fault(&self) -> Option<Error> {
        match self.disagreements[..] {
            [(level, [first, second]), ..] => Some(Error::PassesDisagree { level, first, second }),
            [] => self.total.as_ref()?.solutions().err(),
        }
    }
}
