//! A whole count, compared with what is published.

use crate::board::Board;
use crate::board::published::{self, Agreement, Source};
use crate::error::Error;
use crate::methods::search::symmetric::Classes;
use crate::run::pool::Pool;

/// The result of a complete count.
#[derive(Clone, Debug)]
pub struct Total {
    found: u128,
    classes: Option<Classes>,
    is_double_checked: bool,
    is_divisible: Option<bool>,
    published: Agreement,
    is_disputed: bool,
    /// How it differs from the published counts.
    mismatch: Option<String>,
}

impl Total {
    /// `counter` is what to blame for a mismatch.
    pub(crate) fn new(board: &Board, found: u128, classes: Option<Classes>, twice: bool, counter: &str) -> Self {
        let is_divisible = published::is_divisible(board.size(), found).filter(|_| !board.is_constrained());
        let is_indivisible = is_divisible == Some(false);
        let mismatch = if found > board.most_solutions() {
            Some(format!("{counter} gave more solutions than this board of N = {} could have", board.size()))
        } else if board.is_constrained() {
            None
        } else {
            mismatch(board.size(), found, classes, is_indivisible, counter)
        };
        let published = match mismatch {
            Some(_) => Agreement::Mismatch,
            None if board.has_published_count() => Agreement::Match,
            None => Agreement::Unknown,
        };
        let is_disputed = board.disputes(found);
        Self { found, classes, is_double_checked: twice, is_divisible, published, is_disputed, mismatch }
    }

    /// Adds the solutions by symmetry, unless it is known to be wrong. They take long, and a stop among them must not
    /// hide a mismatch.
    pub(crate) fn with_classes(self, board: &Board, counter: &str, pool: &Pool) -> Result<Self, Error> {
        if self.mismatch.is_some() {
            return Ok(self);
        }
        let classes = Classes::count(board.size(), self.found, pool)?;
        Ok(Self::new(board, self.found, Some(classes), self.is_double_checked, counter))
    }

    /// The number of solutions. If it, or a count of classes, differs from the published one, the
    /// error is [`Error::WrongCount`].
    pub fn solutions(&self) -> Result<u128, Error> {
        self.mismatch.clone().map_or(Ok(self.found), |mismatch| Err(Error::WrongCount(mismatch)))
    }

    /// The number that was found, even if it is known to be wrong. It is for reporting a mismatch.
    pub fn found(&self) -> u128 {
        self.found
    }

    /// How it stands against the [published](Board::published_source) count.
    pub fn published(&self) -> Agreement {
        self.published
    }

    /// Whether it differs from a count that has been made only once, and nothing shows which of them is wrong.
    pub fn is_disputed(&self) -> bool {
        self.is_disputed
    }

    /// The solutions by symmetry, if they were asked for and the total is not known to be wrong.
    pub fn classes(&self) -> Option<Classes> {
        self.classes
    }

    /// Whether a second pass, over different work, has given the same.
    pub fn is_double_checked(&self) -> bool {
        self.is_double_checked
    }

    /// Whether it divides into symmetry classes, given the published counts of symmetric solutions. Those
    /// go up to N = 32, so this checks counts that are new. If it does not, it is a mismatch. `None` for
    /// a board with constraints, or below N = 2.
    pub fn is_divisible(&self) -> Option<bool> {
        self.is_divisible
    }
}

/// How the counts of an empty board differ from the published ones.
fn mismatch(size: usize, found: u128, classes: Option<Classes>, is_indivisible: bool, counter: &str) -> Option<String> {
    let gave = format!("{counter} gave {found} for N = {size}");
    match published::total(size).filter(|&(count, _)| count != found) {
        Some((count, Source::Oeis)) => Some(format!("{gave}, but {} has {count}", Source::Oeis)),
        // This settles which side is wrong, so it comes before the totals that are less sure.
        _ if is_indivisible => {
            let tables = [published::HALF_TURN.id, published::QUARTER_TURN.id].join(" and ");
            Some(format!("{gave}, which by OEIS {tables} does not divide into classes"))
        }
        Some((count, source @ Source::TwoPrograms)) => Some(format!("{gave}, but {source} is {count}")),
        Some((count, source @ Source::OneProgram)) => {
            Some(format!("{gave}, but {source}, is {count}: either may be wrong"))
        }
        None => {
            let Classes { classes, half_turn, quarter_turn } = classes?;
            published::classes_mismatch(size, [classes, half_turn, quarter_turn], counter)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_that_is_off_by_one_or_by_an_overflow_or_in_its_classes_is_a_mismatch() {
        let total = |size, found, classes| Total::new(&Board::new(size).unwrap(), found, classes, false, "it");
        let classes = |half_turn| Some(Classes { classes: 12, half_turn, quarter_turn: 0 });
        assert_eq!(total(8, 92, classes(4)).published(), Agreement::Match);
        assert_eq!(total(30, 800, None).published(), Agreement::Unknown);
        assert_eq!([total(1, 1, None), total(8, 92, None)].map(|total| total.is_divisible()), [None, Some(true)]);
        for wrong in
            [total(30, 804, None), total(8, 93, None), total(8, 92 + (1 << 64), None), total(8, 92, classes(12))]
        {
            assert!(wrong.published() == Agreement::Mismatch && matches!(wrong.solutions(), Err(Error::WrongCount(_))));
        }
    }

    #[test]
    fn only_a_divisible_count_that_differs_from_a_lone_computation_may_be_the_right_one() {
        let total = |size, found| Total::new(&Board::new(size).unwrap(), found, None, false, "it");
        let complaint = |size, found| total(size, found).solutions().unwrap_err().to_string();
        let q28 = 2_564_269_152_506_723_832;
        let q29 = 28_898_919_943_828_158_328;
        assert_eq!([total(28, q28), total(29, q29)].map(|total| total.published()), [Agreement::Match; 2]);
        assert!(complaint(28, q28 + 8).ends_with("pnqueens and ColorSplit is 2564269152506723832"));
        assert!(complaint(29, q29 + 8).ends_with("is 28898919943828158328: either may be wrong"));
        let disputed = [(28, q28 + 8), (29, q29), (29, q29 + 1), (29, q29 + 8)];
        assert_eq!(disputed.map(|(size, found)| total(size, found).is_disputed()), [false, false, false, true]);
        assert!(complaint(29, q29 + 1).ends_with("does not divide into classes"));
    }
}
