//! Cuts the input into pieces: lines, the contents of the innermost brackets, and the text beside those.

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
        let starts_outside = has_brackets && self.text.is_empty() && self.open_brackets == 0;
        let comment = starts_outside.then(|| comment_start(line).filter(|&start| left_open(0, &line[..start]) == 0));
        let code = &line[..comment.flatten().unwrap_or(line.len())];
        // A title's bracket need not close.
        if has_brackets && !(starts_outside && pattern!(r"\(\pL[^)]*$").is_match(line) && title::is_title(line)) {
            self.open_brackets = left_open(self.open_brackets, code);
        }
        let is_whole = self.open_brackets == 0 && line.ends_with('\n');
        let has_grown = self.text.len() % CHUNK + line.len() >= CHUNK;
        self.text.push_str(line);
        if has_grown || is_whole && (has_brackets || self.text.len() > line.len()) {
            self.cut_lists(self.text.len() - line.len() + code.len())?;
        }
        if is_whole { self.end_text() } else { Ok(()) }
    }

    fn end_text(&mut self) -> Result<(), ReadError> {
        let mut text = std::mem::take(&mut self.text);
        text.pop();
        if self.is_cut {
            let comment = comment_start(&text).filter(|_| !text.contains('\n'));
            self.push_beside(&text[..comment.unwrap_or(text.len())])?;
        } else {
            let is_skipped = self.assembler.push_text(self.lines_before + 1, &text)?;
            self.assembler.remarks.skipped_lines += usize::from(is_skipped);
            self.lines_before += line_ends(&text);
        }
        self.lines_before += 1;
        self.is_cut = false;
        // Its room serves the next line.
        text.clear();
        self.text = text;
        Ok(())
    }

    pub fn finish(&mut self) -> Result<(), ReadError> {
        self.feed("\n")?;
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
        for found in innermost.find_iter(&text[..end]) {
            // Pairs in either kind of bracket are alike.
            let contents = &text[found.start() + 1..found.end() - 1].replace('[', "(").replace(']', ")");
            let first = Line::parse(items(contents).next().unwrap_or_default());
            let has_items = first.is_ok_and(|first| first.width() > 1) || contents.contains("\":");
            let before = &text[done..=found.start()];
            // Elsewhere it is a list of no boards, or of something else.
            let is_empty_board = found.as_str() == "[]" && title::leads_to_a_board(before);
            // A pair, one cell or a remark stays with its line.
            let stays = |list| match list {
                Line::Numbers(numbers) => numbers.len() <= 2,
                Line::Pairs(_) | Line::Squares(_) => false,
                list => list.width() <= 1,
            };
            if !has_items && !is_empty_board && Line::parse(contents).is_ok_and(stays) {
                continue;
            }
            self.push_beside(before)?;
            if is_empty_board {
                self.assembler.push(self.lines_before + 1, Line::Pairs(Vec::new()))?;
            } else if has_items {
                items(contents).try_for_each(|item| self.push_item(item, false))?;
            } else {
                self.push_item(contents, false)?;
            }
            done = found.end();
            self.is_cut = true;
        }
        self.text.push_str(&text[done..]);
        Ok(())
    }

    /// Hands on the text around a list: labels and remarks, or further items.
    fn push_beside(&mut self, text: &str) -> Result<(), ReadError> {
        let is_label = text.bytes().all(|byte| b"[], \n".contains(&byte)) || title::is_label(text);
        let mut is_after_own_board = self.is_cut;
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
