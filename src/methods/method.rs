//! The ways to count.

use std::ops::ControlFlow;

use strum::{Display, EnumString, VariantArray};

use super::textbook::{self, Visitor};
use crate::board::Board;
use crate::board::solution::Solution;
use crate::error::Error;
use crate::run::control::{Control, Stopped};

/// A way to count. All give the same answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Method {
    /// The fastest for the board, unless an option is set that only another method has: a schedule picks `Classic`,
    /// and a branching or a split depth `Search`.
    #[default]
    Auto,
    /// The colour join: parallel, on vectors.
    Join,
    /// The row search: parallel, on vectors.
    Search,
    /// The textbook search with three masks, on one thread.
    Bitmask,
    /// The textbook search with hash sets, on one thread.
    Sets,
    /// The textbook search that scans a board, on one thread.
    Scan,
    /// `Bitmask` in parallel: its first rows are split into tasks. It has no symmetry and no vectors.
    Classic,
}

impl Method {
    /// Whether it is one of the three plain one-thread solvers.
    pub fn is_textbook(self) -> bool {
        matches!(self, Self::Bitmask | Self::Sets | Self::Scan)
    }

    /// Hands `each` the solutions that this method finds on one thread, in lexicographic order, until
    /// it says to stop. The join sees none, and is refused. [`Board::solutions`] is the fast way.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let mut first = None;
    /// nqueens::Method::Scan.visit(&nqueens::Board::new(4)?, |solution| {
    ///     first = Some(solution);
    ///     ControlFlow::Break(())
    /// })?;
    /// assert_eq!(first.expect("there are two").columns(), [1, 3, 0, 2]);
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn visit(self, board: &Board, mut each: impl FnMut(Solution) -> ControlFlow<()>) -> Result<(), Error> {
        let _ = match self {
            Self::Join => return Err(Error::Unsupported("the join never sees a solution".to_owned())),
            Self::Auto | Self::Search => board.solutions().try_for_each(each),
            _ => self.solve_by_textbook(board, &mut |columns: &[u8]| each(Solution::new(columns))),
        };
        Ok(())
    }

    pub(crate) fn count_by_textbook(self, board: &Board, control: &Control) -> Result<u128, Stopped> {
        let mut tally = TextbookTally { solutions: 0, control };
        self.solve_by_textbook(board, &mut tally).continue_value().ok_or(Stopped)?;
        Ok(tally.solutions)
    }

    /// Runs `scan`, `sets`, or else `bitmask`.
    fn solve_by_textbook(self, board: &Board, visitor: &mut impl Visitor) -> ControlFlow<()> {
        match self {
            Self::Scan => textbook::scan::solve(&board.allowed(), visitor),
            Self::Sets => textbook::sets::solve(&board.allowed(), visitor),
            _ => textbook::bitmask::solve(&board.allowed(), visitor),
        }
    }
}

struct TextbookTally<'a> {
    solutions: u128,
    control: &'a Control,
}

impl Visitor for TextbookTally<'_> {
    fn step(&mut self) -> ControlFlow<()> {
        if self.control.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn solution(&mut self, columns: &[u8]) -> ControlFlow<()> {
        self.solutions += 1;
        if self.solutions.is_multiple_of(1024) {
            // Solutions come in order, so the columns read as the digits of the share that is done.
            let base = columns.len() as f64;
            self.control
                .set_progress(columns.iter().rev().fold(0.0, |share, &digit| (share + f64::from(digit)) / base));
        }
        ControlFlow::Continue(())
    }
}
