//! Reading boards as people and programs print them. `docs/boards.md` has the grammar.
//!
//! `cutter` cuts the input at line ends and brackets, `line` parses each piece, and `assembler`
//! gathers the pieces into boards. Whatever could be part of a board is read or refused, never
//! skipped. Input is streamed, so a file may hold any number of boards.

mod assembler;
mod cutter;
mod line;
mod param;
#[cfg(test)]
mod tests;

use std::io::{BufRead, BufReader, Read};

use assembler::Assembler;
use cutter::Cutter;
use nqueens::Board;

/// The most text that one board may take, with the titles and blank lines before it.
const MAX_BOARD_BYTES: usize = 1 << 20;
const TOO_LONG: &str = "more than 1 MiB of text for one board";

/// Why the input is not boards. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ReadError {
    pub line: usize,
    pub cause: String,
}

/// Blames a line for an error.
fn at<E: ToString>(line: usize) -> impl Fn(E) -> ReadError {
    move |cause| ReadError { line, cause: cause.to_string() }
}

/// Hands `sink` every board in the input, with the line that it starts on. Its error ends the reading.
pub fn read_boards(
    source: impl Read,
    mut sink: impl FnMut(usize, Board) -> Result<(), String>,
) -> Result<(), ReadError> {
    let mut source = BufReader::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source));
    let (mut cutter, mut bytes) = (Cutter::new(Assembler::new(&mut sink)), Vec::new());
    loop {
        bytes.clear();
        // JSON may be one endless line.
        source.by_ref().take(MAX_BOARD_BYTES as u64).read_until(b'\n', &mut bytes).map_err(at(cutter.line))?;
        if bytes.is_empty() {
            return cutter.finish();
        } else if cutter.assembler.last_size.is_none() && param::starts(&bytes) {
            cutter.assembler.finish()?;
            return cutter.assembler.emit(cutter.line, param::read(bytes.chain(source), cutter.line)?);
        }
        cutter.feed(&bytes)?;
    }
}

/// The one board that the input holds, or `None`.
pub fn read_board(source: impl Read) -> Result<Option<Board>, ReadError> {
    let (mut only, second) = (None, "a second board starts here, but only one is wanted");
    read_boards(source, |_, board| only.replace(board).map_or(Ok(()), |_| Err(second.to_owned())))?;
    Ok(only)
}
