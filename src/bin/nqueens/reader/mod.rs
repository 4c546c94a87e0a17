//! Reading boards as people and programs print them.
//!
//! `docs/boards.md` has the rules. Each is in one place:
//!
//! | Rule | File |
//! | --- | --- |
//! | 1. A line is a label and items, or a remark. Anything else is refused. | `line`, with `items` and `margin` |
//! | 2. Whatever stands in a list, or in a field that is named for boards, is a board. | `brackets`, `object` |
//! | 3. No board is smaller than the one before, unless its size is stated. | `size` |
//! | 4. A remark is too small to hold a board, and does not stand in the place of one. | `remark` |
//! | 5. A puzzle takes a label only if it says that queens follow. | `label` |
//! | 6. What the marks and numbers of a board mean. | `grid`, `divider`, `list` |
//!
//! `input` supplies the text, and `boards` gathers the items into boards. Each is handed on as soon as it is whole, so
//! a file may hold any number. CSPLib's files have a grammar of their own, in `param`.

/// A regular expression, compiled when it is first needed.
macro_rules! pattern {
    ($pattern:literal) => {{
        static PATTERN: std::sync::OnceLock<regex::Regex> = std::sync::OnceLock::new();
        PATTERN.get_or_init(|| regex::Regex::new($pattern).expect("a valid pattern"))
    }};
}

mod boards;
mod brackets;
mod divider;
mod grid;
mod input;
mod items;
mod label;
mod line;
mod list;
mod margin;
mod object;
mod param;
mod remark;
mod size;
#[cfg(test)]
mod tests;

use std::io::{BufReader, Read};

use boards::Boards;
use encoding_rs_io::DecodeReaderBytesBuilder;
use input::Input;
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

/// Why the input is not boards. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ReadError {
    pub line: usize,
    pub cause: String,
}

type Result<T, E = ReadError> = std::result::Result<T, E>;

/// Blames a line for an error.
fn at<E: ToString>(line: usize) -> impl Fn(E) -> ReadError {
    move |cause| ReadError { line, cause: cause.to_string() }
}

/// Hands every board to `sink`, whose error ends the reading. Returns how many lines were skipped, but for blank ones.
pub fn read_boards(
    source: impl Read,
    purpose: Purpose,
    mut sink: impl FnMut(Found) -> Result<(), String>,
) -> Result<usize> {
    let mut decoded = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(source));
    let mut boards = Boards::new(purpose, &mut sink);
    line::read_all(&mut Input::new(&mut decoded, 1), &mut boards, 0)?;
    boards.finish()
}
