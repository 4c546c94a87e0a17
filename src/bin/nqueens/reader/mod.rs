//! Reading boards as people and programs print them. `docs/boards.md` has the grammar.
//!
//! `cutter` cuts the input at line ends and brackets, `line` parses each piece, and `assembler` gathers the pieces
//! into boards. A piece that is not read is refused, unless `title` knows it to be harmless. Input is streamed, so a
//! file may hold any number of boards.

/// A regular expression, compiled when it is first needed.
macro_rules! pattern {
    ($pattern:literal) => {{
        static PATTERN: std::sync::OnceLock<regex::Regex> = std::sync::OnceLock::new();
        PATTERN.get_or_init(|| regex::Regex::new($pattern).expect("a valid pattern"))
    }};
}

mod assembler;
mod cutter;
mod line;
mod list;
mod param;
#[cfg(test)]
mod tests;
mod title;

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use cutter::Cutter;
use nqueens::Board;

/// The most text that one board may take, with the titles and blank lines before it.
const MAX_BOARD_BYTES: usize = 1 << 20;

/// Text within brackets is cut whenever it has grown by so much.
const CHUNK: usize = 64 << 10;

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

/// What the user should know of a reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remarks {
    /// Titles, rules and comments.
    pub skipped_lines: usize,
    /// Whether a partial list was taken to count from 0 or from 1, if it could be either.
    pub guessed_first: Option<usize>,
}

/// Hands `sink` every board, with the line that it starts on. Its error ends the reading. `size` is N, if that is known.
pub fn read_boards(
    source: impl Read,
    size: Option<usize>,
    mut sink: impl FnMut(usize, Board) -> Result<(), String>,
) -> Result<Remarks, ReadError> {
    let mut source = BufReader::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source));
    let mut cutter = Cutter::default();
    cutter.assembler.size = size;
    let mut bytes = Vec::new();
    let mut bytes_since_board = 0;
    loop {
        let line = cutter.lines_before + 1;
        bytes.clear();
        read_line(&mut source, &mut bytes).map_err(at(line))?;
        // Once it is no `.param` file, the other lines that have arrived go with this one, which is quicker.
        if cutter.assembler.last_size.is_some() {
            let arrived = source.buffer().iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            bytes.extend(&source.buffer()[..arrived]);
            source.consume(arrived);
        }
        let is_param = cutter.assembler.last_size.is_none() && param::starts(&plain(&bytes));
        let fed = if is_param {
            source.by_ref().take(MAX_BOARD_BYTES as u64).read_to_end(&mut bytes).map_err(at(line))?;
            cutter.assembler.finish().and_then(|()| cutter.assembler.emit(line, param::parse(&plain(&bytes), line)?))
        } else if bytes.is_empty() {
            cutter.finish()
        } else {
            plain(&bytes).split_inclusive('\n').try_for_each(|line| cutter.feed(line))
        };
        let has_ended_a_board = !is_param && !cutter.assembler.boards.is_empty();
        bytes_since_board = if has_ended_a_board { 0 } else { bytes_since_board + bytes.len() };
        if bytes_since_board > MAX_BOARD_BYTES {
            return Err(at(line)("more than 1 MiB of text for one board"));
        }
        cutter.assembler.boards.drain(..).try_for_each(|(line, board)| sink(line, board).map_err(at(line)))?;
        // The boards before a fault are handed on first.
        fed?;
        if bytes.is_empty() {
            return Ok(cutter.assembler.remarks);
        }
    }
}

/// JSON may be one endless line. It is cut after a comma, and so not within a character.
fn read_line(source: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<()> {
    if source.take(CHUNK as u64).read_until(b'\n', bytes)? == CHUNK && !bytes.ends_with(b"\n") {
        source.take(MAX_BOARD_BYTES as u64).read_until(b',', bytes)?;
    }
    // The last line may lack its end.
    if bytes.last().is_some_and(|&last| last != b'\n') && source.fill_buf()?.is_empty() {
        bytes.push(b'\n');
    }
    Ok(())
}

/// The text with one kind of line end, and none of a terminal's codes.
fn plain(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes);
    if !bytes.iter().any(|byte| matches!(byte, b'\r' | b'\x1b')) {
        return text;
    }
    pattern!(r"\x1b\[[0-9;?]*[A-Za-z]|\r(\n)").replace_all(&text, "$1").replace('\r', "\n").into()
}
