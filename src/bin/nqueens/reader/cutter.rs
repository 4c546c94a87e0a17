//! Cuts the input into pieces: lines, and the contents of the innermost brackets, which may span lines.

use super::assembler::Assembler;
use super::line::{Line, starts_comment};
use super::{MAX_BOARD_BYTES, ReadError, TOO_LONG, at};

struct Bracket {
    mark: u8,
    line: usize,
    /// Where its contents start in the text.
    start: usize,
    /// Whether rows or boards have been taken out of it.
    is_outer: bool,
}

pub struct Cutter<'a> {
    pub assembler: Assembler<'a>,
    pub line: usize,
    /// What has not been handed on yet.
    text: Vec<u8>,
    open: Vec<Bracket>,
    in_comment: bool,
    line_has_list: bool,
    last: u8,
}

impl<'a> Cutter<'a> {
    pub fn new(assembler: Assembler<'a>) -> Self {
        Self { assembler, line: 1, text: vec![], open: vec![], in_comment: false, line_has_list: false, last: b'\n' }
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), ReadError> {
        for (i, &byte) in bytes.iter().enumerate() {
            self.assembler.bytes_since_board += 1;
            match (std::mem::replace(&mut self.last, byte), byte) {
                _ if self.assembler.bytes_since_board > MAX_BOARD_BYTES => return Err(at(self.line)(TOO_LONG)),
                (b'\r', b'\n') => {}
                (_, b'\r' | b'\n') => self.end_line()?,
                (_, b'[' | b'(' | b'{') if !self.in_comment && self.open.len() < 16 => {
                    self.text.push(byte);
                    self.open.push(Bracket { mark: byte, line: self.line, start: self.text.len(), is_outer: false });
                }
                (_, b']' | b')' | b'}') if !self.open.is_empty() => self.close(byte)?,
                (_, b',' | b';') if !self.open.is_empty() => self.end_item(byte)?,
                (last, _) => {
                    self.in_comment |= starts_comment(last, &bytes[i..]) && self.open.is_empty();
                    self.text.push(byte);
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), ReadError> {
        self.end_line()?;
        self.open.last().map_or(Ok(()), |open| Err(at(open.line)("a bracket opens here and never closes")))?;
        self.assembler.finish()
    }

    /// The text from `start` on, and the line where it begins.
    fn parse(&self, start: usize) -> (usize, Result<Line, String>) {
        let text = String::from_utf8_lossy(self.text[start..].trim_ascii_start());
        (self.line - text.matches('\n').count(), Line::parse(text.trim_end()))
    }

    fn end_line(&mut self) -> Result<(), ReadError> {
        // A title's bracket need not close.
        if self.open.last().is_some_and(|open| open.line == self.line && self.parse(open.start).1 == Ok(Line::Title)) {
            self.open.pop();
        }
        if self.open.is_empty() {
            let text = String::from_utf8_lossy(&self.text);
            match std::mem::take(&mut self.line_has_list) {
                true => self.push_beside()?,
                false => self.assembler.push(self.line, Line::parse(&text).map_err(at(self.line))?)?,
            }
            self.text.clear();
        } else {
            self.text.push(b'\n');
        }
        (self.line, self.in_comment) = (self.line + 1, false);
        Ok(())
    }

    /// An item with several cells, such as `".Q.."`, is a row by itself.
    fn end_item(&mut self, separator: u8) -> Result<(), ReadError> {
        let &Bracket { start, is_outer, .. } = self.open.last().expect("a bracket is open");
        match self.text[start..].iter().rposition(|byte| b",;".contains(byte)).is_none().then(|| self.parse(start)) {
            Some((_, Ok(Line::Blank))) if is_outer => self.text.truncate(start),
            Some((line, Ok(row))) if row.width() > 1 => self.take(start, line, row)?,
            _ => self.text.push(separator),
        }
        Ok(())
    }

    fn close(&mut self, mark: u8) -> Result<(), ReadError> {
        let &Bracket { start, is_outer, .. } = self.open.last().expect("a bracket is open");
        let (line, contents) = self.parse(start);
        if is_outer {
            self.push_beside()?;
            self.open.pop();
            return self.assembler.finish();
        }
        self.open.pop();
        match contents.map_err(at(line))? {
            _ if self.text.len() == start && !self.open.is_empty() => {
                self.take(start, line, Line::Queens(Vec::new()))?
            }
            // A `(row, column)` pair, one cell or a remark stays with its line.
            Line::Numbers(pair) if pair.len() == 2 && mark == b')' => self.text.push(mark),
            contents if contents.width() <= 1 => self.text.push(mark),
            contents => self.take(start, line, contents)?,
        }
        Ok(())
    }

    /// Hands on the contents that begin at `start`, after what stands before them.
    fn take(&mut self, start: usize, line: usize, contents: Line) -> Result<(), ReadError> {
        self.text.truncate(start);
        self.push_beside()?;
        self.open.iter_mut().for_each(|open| (open.start, open.is_outer) = (0, true));
        self.line_has_list = true;
        self.assembler.push(line, contents)
    }

    /// Hands on the text around a list: a label or a remark, or in an array one more item.
    fn push_beside(&mut self) -> Result<(), ReadError> {
        let in_array = self.open.last().is_some_and(|open| open.mark == b'[' && open.is_outer);
        let ((line, item), text) =
            (self.parse(0), String::from_utf8_lossy(&std::mem::take(&mut self.text)).into_owned());
        match if in_array { item } else { Line::parse(&format!(":{text}")) }.map_err(at(line))? {
            Line::Title if in_array => Err(at(line)(format!("{:.40} is not a row of a board", text.trim()))),
            Line::Title | Line::Blank => Ok(()),
            contents => self.assembler.push(line, contents),
        }
    }
}
