//! A whole count, compared with what is published.

use crate::Error;
use crate::board::Board;
use crate::board::published::{self, Agreement};
use crate::search::symmetric::Classes;

/// The result of a complete count.
#[derive(Clone, Debug)]
pub struct Total {
    found: u128,
    classes: Option<Classes>,
    is_double_checked: bool,
    published: Agreement,
    /// How it differs from the published counts.
    mismatch: Option<String>,
}

impl Total {
    /// `counter` is what to blame for a mismatch.
    pub(super) fn new(board: &Board, found: u128, classes: Option<Classes>, twice: bool, counter: &str) -> Self {
        let mut counts = vec![(published::TOTAL, found)];
        if let Some(Classes { classes, half_turn, quarter_turn }) = classes {
            counts.extend([
                (published::CLASSES, classes),
                (published::HALF_TURN, half_turn),
                (published::QUARTER_TURN, quarter_turn),
            ]);
        }
        counts.retain(|_| !board.is_constrained());
        let mismatch = counts.iter().find_map(|(sequence, count)| sequence.mismatch(board.size(), *count, counter));
        let published = match mismatch {
            Some(_) => Agreement::Mismatch,
            None if board.has_published_count() => Agreement::Match,
            None => Agreement::Unknown,
        };
        Self { found, classes, is_double_checked: twice, published, mismatch }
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

    /// How it stands against the On-Line Encyclopedia of Integer Sequences.
    pub fn published(&self) -> Agreement {
        self.published
    }

    /// The solutions by symmetry, if they were asked for.
    pub fn classes(&self) -> Option<Classes> {
        self.classes
    }

    /// Whether a second pass, over different work, has given the same.
    pub fn is_double_checked(&self) -> bool {
        self.is_double_checked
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
        assert_eq!(total(28, 1, None).published(), Agreement::Unknown);
        for wrong in [total(8, 93, None), total(8, 92 + (1 << 64), None), total(8, 92, classes(12))] {
            assert!(wrong.published() == Agreement::Mismatch && matches!(wrong.solutions(), Err(Error::WrongCount(_))));
        }
    }
}
