//! What the reader is asked for, and what it hands on.

use nqueens::Board;

/// What the boards are read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Solutions are to be checked, so a mark that may be a queen is one.
    Check,
    /// A puzzle is to be counted, and a wrong guess would give a wrong count. Its size may be given.
    Puzzle { size: Option<usize> },
}

/// A board, and how it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// The line that it starts on.
    pub line: usize,
    pub board: Board,
    pub notation: Notation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// Rows of marks, of which `queen` stands for a queen.
    Grid { queen: char },
    /// Numbers that count from `first`. That is a guess if no list has had a 0 or an N.
    Numbers { first: usize, is_guess: bool },
    /// One that leaves no doubt.
    Plain,
}
