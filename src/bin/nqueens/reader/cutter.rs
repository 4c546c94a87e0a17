//! Cuts the input into pieces: lines, the contents of the innermost brackets, and the text beside those.

use std::borrow::Cow;

use super::assembler::Assembler;
use super::line::{Line, comment_start};
use super::{CHUNK, ReadError, at, title};

#[derive(Default)]
pub struct Cutter {
    pub assembler: Assembler,
    /// What has not been handed on yet: a line, or several while a bracket is open.
    text: String,
    pub lines_before: usize,
    open_brackets: usize,
    /// Whether lists have been taken out of the text.
    is_cut: bool,
}

impl Cutter {
    /// Takes a line with its end, or a part of a long one.
    pub fn feed(&mut self, line: &str) -> Result<(), ReadError> {
        // Most lines are a row or a list by themselves.
        if self.text.is_empty()
            && !self.is_cut
            && let Some(listed) = line.strip_suffix('\n').and_then(Line::as_listed)
        {
            self.lines_before += 1;
            return self.assembler.push(self.lines_before, listed);
        }
        let has_brackets = line.bytes().any(|byte| matches!(byte, b'[' | b']' | b'(' | b')' | b'{' | b'}'));
        // Within brackets, `#` is a square or a part of a string.
        let is_outside = |&start: &usize| left_open(self.open_brackets, &line[..start]) == 0;
        let code = &line[..comment_start(line).filter(is_outside).unwrap_or(line.len())];
        // A title's bracket need not close.
        let may_be_title = self.text.is_empty() && self.open_brackets == 0;
        if has_brackets && !(may_be_title && pattern!(r"\(\pL[^)]*$").is_match(line) && title::is_title(line)) {
            self.open_brackets = left_open(self.open_brackets, code);
        }
        let is_whole = self.open_brackets == 0 && line.ends_with('\n');
        let has_grown = self.text.len() % CHUNK + line.len() >= CHUNK;
        self.text.push_str(line);
        if has_grown || is_whole && (has_brackets || self.text.len() > line.len()) {
            self.cut_lists(self.text.len() - line.len() + code.len())?;
        }
        if is_whole { self.end_text(line.len() - code.len()) } else { Ok(()) }
    }

    /// `comment` is the length of the comment that the text ends in.
    fn end_text(&mut self, comment: usize) -> Result<(), ReadError> {
        let mut text = std::mem::take(&mut self.text);
        if std::mem::take(&mut self.is_cut) {
            self.push_beside(&text[..text.len() - comment.max(1)], true)?;
        } else {
            let is_skipped = self.assembler.push_text(self.lines_before + 1, &text[..text.len() - 1])?;
            self.assembler.remarks.skipped_lines += usize::from(is_skipped);
            self.lines_before += line_ends(&text) - 1;
        }
        // Its room serves the next line.
        text.clear();
        self.text = text;
        self.lines_before += 1;
        Ok(())
    }

    pub fn finish(&mut self) -> Result<(), ReadError> {
        if self.open_brackets > 0 {
            let line = self.lines_before + 1 + line_ends(&self.text[..self.text.rfind(['[', '(', '{']).unwrap_or(0)]);
            return Err(at(line)("a bracket opens here or before, and never closes"));
        }
        self.assembler.finish()
    }

    /// Hands on the lists that end before `end`, each after what stands before it.
    fn cut_lists(&mut self, end: usize) -> Result<(), ReadError> {
        let text = std::mem::take(&mut self.text);
        let mut done = 0;
        // Brackets with none inside them, but for those of pairs.
        let innermost =
            pattern!(r#"[\[({](?:[^\[\](){}]|[\[(]\s*["']?[0-9][0-9."']*[\s,]+["']?[0-9][0-9."']*\s*[\])])*[\])}]"#);
        let is_nested = self.is_cut || pattern!(r"[\[{][^\]]*\[").is_match(&text);
        for found in innermost.find_iter(&text[..end]) {
            let before = &text[done..=found.start()];
            let mut contents = Cow::from(&text[found.start() + 1..found.end() - 1]);
            // `[[4, 2]]` holds one square if N is known, and otherwise one board.
            let has_size = || self.assembler.size.or_else(|| items(before).find_map(title::stated_size)).is_some();
            if contents.contains('[') && has_size() {
                contents = contents.replace('[', "(").replace(']', ")").into();
            }
            let first = Line::parse(items(&contents).next().unwrap_or_default());
            let has_items = first.is_ok_and(|first| first.width() > 1) || contents.contains("\":");
            // Elsewhere it is a list of no boards, or of something else.
            let is_empty_board = found.as_str() == "[]" && title::leads_to_a_board(before);
            // A pair, one cell or a remark stays with its line. Among other lists, `[2, 1]` is no pair.
            let may_be_pair = !before.ends_with('[') || !is_nested || self.open_brackets > 0;
            let stays = |list| match list {
                Line::Numbers(numbers) if numbers.len() == 2 => may_be_pair,
                Line::Pairs(_) | Line::Squares(_) => false,
                list => list.width() <= 1,
            };
            if !has_items && !is_empty_board && Line::parse(&contents).is_ok_and(stays) {
                continue;
            }
            self.push_beside(before, self.is_cut)?;
            if is_empty_board {
                self.assembler.push(self.lines_before + 1, Line::Pairs(Vec::new()))?;
            } else if has_items {
                items(&contents).try_for_each(|item| self.push_item(item, false))?;
            } else {
                self.push_item(&contents, false)?;
            }
            done = found.end();
            self.is_cut = true;
        }
        self.text.push_str(&text[done..]);
        Ok(())
    }

    /// Hands on the text around a list: labels and remarks, or further items.
    fn push_beside(&mut self, text: &str, mut is_after_own_board: bool) -> Result<(), ReadError> {
        let is_label = text.bytes().all(|byte| b"[], \n".contains(&byte)) || title::is_label(text);
        for item in items(text) {
            is_after_own_board &= !item.contains('{');
            let size_before = self.assembler.size;
            self.push_item(item, is_label || item.ends_with(['[', '(', '{']) && title::is_label(item))?;
            // An object may state its size last. That says nothing of the next one's.
            if is_after_own_board && item.contains(['"', '\'']) && self.assembler.size != size_before {
                self.assembler.check_size(self.lines_before + 1)?;
                self.assembler.size = size_before;
            }
            if item.contains(']') {
                self.assembler.finish()?;
            }
        }
        Ok(())
    }

    fn push_item(&mut self, item: &str, is_label: bool) -> Result<(), ReadError> {
        let line = self.lines_before + 1 + line_ends(&item[..item.len() - item.trim_ascii_start().len()]);
        self.lines_before += line_ends(item);
        match item.trim_matches(|c: char| c.is_ascii_whitespace() || c == ']' || c == '}') {
            "" | "[" => Ok(()),
            nothing @ ("null" | "None") => Err(at(line)(format!("{nothing} is not a row of a board"))),
            label if is_label => self.assembler.note_size(line, label),
            piece => self.assembler.push_text(line, piece).map(drop),
        }
    }
}

fn left_open(brackets: usize, text: &str) -> usize {
    text.bytes().fold(brackets, |open, byte| match byte {
        b'[' | b'(' | b'{' => open + 1,
        b']' | b')' | b'}' => open.saturating_sub(1),
        _ => open,
    })
}

fn line_ends(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'\n').count()
}

/// The parts between the commas or semicolons that are not in quotes.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split(move |c| {
        is_quoted ^= c == '"';
        !is_quoted && (c == ',' || c == ';')
    })
}
