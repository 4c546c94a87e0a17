//! The text, with one kind of line end and none of a terminal's codes. It is read in chunks, and its lines are counted.

use std::io::{self, BufRead, Read};

use super::error::{Result, at};

const CHUNK: usize = 64 << 10;

/// The most text between one board and the next. Endless input that holds none is refused when it gets this far.
const MAX_BOARD_BYTES: usize = 1 << 20;

pub struct Input<'a> {
    source: &'a mut dyn BufRead,
    text: String,
    /// How much of `text` has been taken.
    taken: usize,
    /// The line that comes next.
    pub line: usize,
    /// How many boards had been read when the last chunk was, and how many bytes have come since one more was.
    boards: usize,
    bytes_since_board: usize,
}

impl<'a> Input<'a> {
    pub fn new(source: &'a mut dyn BufRead, line: usize) -> Self {
        Self { source, text: String::new(), taken: 0, line, boards: 0, bytes_since_board: 0 }
    }

    /// The text up to the first byte that `is_end` takes, with that byte; or all that is left. It is not taken yet.
    /// `boards` is how many have been read.
    pub fn peek_to(&mut self, boards: usize, mut is_end: impl FnMut(u8) -> bool) -> Result<&str> {
        let mut length = 0;
        loop {
            if let Some(end) = self.text.as_bytes()[self.taken + length..].iter().position(|&byte| is_end(byte)) {
                length += end + 1;
                break;
            }
            length = self.text.len() - self.taken;
            if std::mem::replace(&mut self.boards, boards) != boards {
                self.bytes_since_board = 0;
            }
            if self.bytes_since_board > MAX_BOARD_BYTES {
                return Err(at(self.line)("more than 1 MiB of text for one board"));
            }
            if !self.read_chunk().map_err(at(self.line))? {
                break;
            }
        }
        while !self.text.is_char_boundary(self.taken + length) {
            length += 1;
        }
        Ok(&self.text[self.taken..][..length])
    }

    /// The next line with its end, which is empty after the last. `None` if it is a long one, as a list of boards may be.
    pub fn peek_line(&mut self, boards: usize) -> Result<Option<&str>> {
        let mut room = 0..CHUNK;
        let line = self.peek_to(boards, |byte| byte == b'\n' || room.next().is_none())?;
        Ok(Some(line).filter(|line| line.len() <= CHUNK))
    }

    /// Moves past bytes that have been peeked at.
    pub fn take_bytes(&mut self, length: usize) {
        self.line += line_ends(&self.text.as_bytes()[self.taken..][..length]);
        self.taken += length;
    }

    /// Says whether there was any more.
    fn read_chunk(&mut self) -> io::Result<bool> {
        // It takes what has arrived, so that the boards of a slow program are checked as they come.
        let arrived = self.source.fill_buf()?;
        let mut bytes = arrived[..arrived.len().min(CHUNK)].to_vec();
        self.source.consume(bytes.len());
        // None of these bytes is part of a longer character, line end or code.
        while (1..2 * CHUNK).contains(&bytes.len()) && !matches!(bytes.last(), Some(b'\n' | b',' | b' ' | b'.')) {
            if self.source.take(1).read_to_end(&mut bytes)? == 0 {
                break;
            }
        }
        if bytes.is_empty() {
            return Ok(false);
        }
        self.text.drain(..std::mem::take(&mut self.taken));
        let chunk = String::from_utf8_lossy(&bytes);
        if bytes.contains(&b'\r') || bytes.contains(&b'\x1b') {
            self.text +=
                &pattern!(r"\x1b\[[0-9;?]*[A-Za-z]").replace_all(&chunk, "").replace("\r\n", "\n").replace('\r', "\n");
        } else {
            self.text += &chunk;
        }
        self.bytes_since_board += bytes.len();
        Ok(true)
    }
}

/// For `serde_json`, which takes a byte at a time and none past the end of an object.
impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.taken == self.text.len() && self.read_chunk()? {}
        let length = (&self.text.as_bytes()[self.taken..]).read(buffer)?;
        self.take_bytes(length);
        Ok(length)
    }
}

pub fn line_ends(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}
