//! Reading boards as people and programs print them.
//!
//! `docs/boards.md` has the rules. Each is in one place:
//!
//! | Rule | File |
//! | --- | --- |
//! | 1. A line is a label and items, or a remark. Anything else is refused. | `line`, with `items` and `margin` |
//! | 2. Whatever stands in a list, or in a field that is named for boards, is a board. | `brackets`, `object`, with `nesting` |
//! | 3. No board is smaller than the one before, unless its size is stated. | `size` |
//! | 4. A remark is too small to hold a board, and does not stand in the place of one. | `remark` |
//! | 5. A puzzle takes a label only if it says that queens follow. | `label` |
//! | 6. What the marks and numbers of a board mean. | `grid`, `divider`, `list` |
//!
//! `input` supplies the text, and `boards` gathers the items into boards. Each is handed on as soon as it is whole, so
//! a file may hold any number. CSPLib's files have a grammar of their own, in `param`. `found` and `error` are what
//! comes out.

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
mod error;
pub mod found;
mod grid;
mod input;
mod items;
mod label;
mod line;
mod list;
mod margin;
mod nesting;
mod object;
mod param;
mod remark;
mod size;
#[cfg(test)]
mod tests;

use std::io::{BufReader, Read};

use boards::Boards;
use encoding_rs_io::DecodeReaderBytesBuilder;
use error::Result;
use found::{Found, Purpose};
use input::Input;
use nesting::Nesting;

/// Hands every board to `sink`, whose error ends the reading. Returns how many lines were skipped, but for blank ones.
pub fn read_boards(
    source: impl Read,
    purpose: Purpose,
    mut sink: impl FnMut(Found) -> Result<(), String>,
) -> Result<usize> {
    let mut decoded = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(source));
    let mut boards = Boards::new(purpose, &mut sink);
    Nesting::outermost(line::read_all).read_lines(&mut Input::new(&mut decoded, 1), &mut boards)?;
    boards.finish()
}
