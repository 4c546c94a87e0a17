//! Rule 2, for lists: whatever stands in one is a board, a row, a pair or an item, and its bracket must close.
//!
//! JSON, Python, NumPy and C all write their lists so. A line is read as the outermost list, and it goes on for as long
//! as a bracket is open.

use super::boards::Boards;
use super::error::{Result, at, refusal};
use super::found::Purpose;
use super::input::{Input, line_ends};
use super::items::{BRACKETS, Items, List, words};
use super::label;
use super::margin::without_comment;
use super::nesting::Nesting;
use super::object;
use super::remark;

/// What usually stands between two lists.
const GAP: [char; 3] = [',', ' ', '\n'];

/// What has been found between a bracket and its partner.
#[derive(Default)]
struct Contents {
    /// The bracket that it is in. A line has none.
    opening: Option<u8>,
    /// The line of its first item or pair.
    line: Option<usize>,
    /// The items that stand in it by themselves.
    items: String,
    pairs: Vec<[usize; 2]>,
    /// Whether the last pair was in square brackets. Alone, that may be two columns instead.
    is_pair_in_doubt: bool,
    /// The lists in it, which have been handed on.
    lists: usize,
    has_words: bool,
    /// Whether an item had brackets of its own, as a board that is cut down to one would.
    has_bracketed_item: bool,
}

/// Whether the line is a list or the start of one, however much it looks like a remark.
pub fn opens_a_list(text: &str) -> bool {
    let (opening, closing) = BRACKETS.split_at(3);
    let is_open =
        text.matches(opening).count() > text.matches(closing).count() || text.rfind(opening) > text.rfind(closing);
    let is_prose = pattern!(r"\(\pL+ \pL[^()]*$").is_match(text);
    let (label, rest) = label::split(text);
    let items = Items::parse(&rest.replace(BRACKETS, " "));
    let has_items = matches!(items, Ok(Some(items)) if label.is_empty() || items.width() > 0 && rest.contains(opening));
    let has_calls = pattern!(r"\pL{2}\(\d+\)").find_iter(text).count() > 1;
    is_open && !is_prose || has_items || has_calls || text.contains("{\"") || text.contains("([]")
}

pub fn read_line(input: &mut Input, boards: &mut Boards, nesting: Nesting) -> Result<()> {
    let line = input.line;
    let contents = read_contents(input, boards, None, nesting)?;
    if !contents.has_lists() && (contents.has_words || contents.line.is_none()) {
        return Err(at(line)(NO_BOARD));
    }
    contents.hand_on(line, boards)
}

const NO_BOARD: &str = "this could be part of a board, but its brackets hold none; start a remark with \"# \"";

/// Reads up to the partner of `opening`, or with none to the end of the line.
fn read_contents(input: &mut Input, boards: &mut Boards, opening: Option<u8>, nesting: Nesting) -> Result<Contents> {
    let first_line = input.line;
    let mut contents = Contents { opening, ..Contents::default() };
    loop {
        let is_end = |byte| b"[({])}".contains(&byte) || byte == b'\n' && opening.is_none();
        let line = input.line;
        let stretch = input.peek_to(boards.count, is_end)?;
        let mut end = stretch.bytes().next_back().filter(|&byte| is_end(byte));
        let mut text = &stretch[..stretch.len() - usize::from(end.is_some())];
        let length = text.len();
        if opening.is_none() {
            text = without_comment(text);
        }
        if text.len() < length {
            end = None;
        }
        let is_before_list = matches!(end, Some(b'[' | b'(' | b'{'));
        let is_call = end == Some(b'(') && text.ends_with(char::is_alphanumeric);
        contents.add_text(line, text, Place { is_before_list, is_call }, boards)?;
        input.take_bytes(length);

        match end {
            Some(b'{') if object::comes_next(input, boards)? => {
                object::read(input, boards, nesting.inner(input.line)?)?;
                contents.lists += 1;
            }
            Some(bracket @ (b'[' | b'(' | b'{')) => {
                let line = input.line;
                input.take_bytes(1);
                let inner = read_contents(input, boards, Some(bracket), nesting.inner(line)?)?;
                contents.add_inner(line, inner, boards)?;
            }
            None if opening.is_some() => return Err(at(first_line)("a bracket opens here, and never closes")),
            None => {
                let length = input.peek_to(boards.count, |byte| byte == b'\n')?.len();
                input.take_bytes(length);
                return Ok(contents);
            }
            Some(b'\n') => {
                input.take_bytes(1);
                return Ok(contents);
            }
            Some(b')') if opening.is_none() && contents.drop_number() => input.take_bytes(1),
            Some(closing) => {
                input.take_bytes(1);
                let is_partner =
                    matches!((opening, closing), (Some(b'['), b']') | (Some(b'('), b')') | (Some(b'{'), b'}'));
                return if is_partner {
                    Ok(contents)
                } else {
                    Err(at(input.line)("a bracket closes here that is not open"))
                };
            }
        }
    }
}

/// Where a stretch of text stands.
#[derive(Clone, Copy)]
struct Place {
    is_before_list: bool,
    /// Whether it ends in the name of what follows, as in `at(1,2)` or `np.int64(3)`.
    is_call: bool,
}

impl Contents {
    fn has_lists(&self) -> bool {
        self.lists > 0 || !self.pairs.is_empty()
    }

    /// `1)`, `[1]` or `1` may number the lists of a line. Says whether one did.
    fn drop_number(&mut self) -> bool {
        let is_number = !self.has_lists() && pattern!(r"^\s*\d+[ .|-]*$").is_match(&self.items);
        if is_number {
            self.items.clear();
            self.line = None;
            self.has_bracketed_item = false;
        }
        is_number
    }

    /// Takes the text between two brackets.
    fn add_text(&mut self, line: usize, mut text: &str, place: Place, boards: &mut Boards) -> Result<()> {
        if text.trim_start_matches(GAP).is_empty() {
            self.items += text;
            return Ok(());
        }
        let line = line + blank_lines_before(text);
        if place.is_call
            && let Some(name) = pattern!(r"\pL[\w.]*$").find(text)
        {
            boards.push_label(line, name.as_str())?;
            text = &text[..name.start()];
        }
        // A full stop ends a fact in Prolog.
        if self.has_lists() {
            text = text.strip_prefix('.').unwrap_or(text);
        }
        let is_label = place.is_before_list && text.trim_end().ends_with([':', '=', '>']);
        let has_letters = text.bytes().any(|byte| byte.is_ascii_alphabetic() && byte != b'Q' || !byte.is_ascii());
        if is_label || has_letters && parts(text).any(|part| matches!(Items::parse(part), Ok(None))) {
            return self.add_words(line, text, place.is_before_list, boards);
        }
        self.items += text;
        if words(text).next().is_some() {
            self.line.get_or_insert(line);
        }
        Ok(())
    }

    /// Takes a label before a list, or what is said after one.
    fn add_words(&mut self, line: usize, text: &str, is_before_list: bool, boards: &mut Boards) -> Result<()> {
        // Among the boards of a list, only a comment or a named figure such as `dtype=int64` may stand.
        let is_among_boards = self.opening == Some(b'[') && (is_before_list || self.has_lists());
        if is_among_boards && !text.contains([':', '=', '#', '/']) || !remark::is_small(text) {
            return Err(refusal(line, text));
        }
        // Among items, words could be items that are lost. Only the line's label is none.
        let is_line_label = self.opening.is_none() && is_before_list && self.line.is_none() && self.lists == 0;
        self.has_words |= !is_line_label;
        if label::says_there_is_nothing(text) {
            self.lists += 1;
            boards.push_label(line, text).and_then(|()| boards.push_nothing(line))
        } else if self.has_lists() && !is_before_list {
            self.hand_on_pairs(boards).and_then(|()| boards.push_afterword(line, text))
        } else {
            boards.push_label(line, text)
        }
    }

    /// Takes what stood in an inner bracket, which opened on `line`.
    fn add_inner(&mut self, line: usize, inner: Self, boards: &mut Boards) -> Result<()> {
        if !inner.has_lists() && inner.has_words {
            // An aside, such as `(12 ms)` or `[INFO]`.
            let is_aside = self.opening.is_none() && inner.line.is_none();
            self.has_words = true;
            return if is_aside { Ok(()) } else { Err(at(line)(NO_BOARD)) };
        }
        let is_short = !inner.has_lists() && words(&inner.items).nth(2).is_none();
        let items = if is_short { Items::parse(&inner.items).unwrap_or(None) } else { None };
        // `[ ]` is an empty square.
        if inner.items == " " || items.as_ref().is_some_and(|items| items.width() == 1) {
            self.line.get_or_insert(line);
            self.items.extend([" ", words(&inner.items).next().unwrap_or("."), " "]);
            self.has_bracketed_item = true;
            return Ok(());
        }
        if self.opening.is_none() {
            self.drop_number();
        }
        if let Some(&[row, column]) = items.as_ref().and_then(Items::numbers).as_deref() {
            self.line.get_or_insert(line);
            self.pairs.push([row, column]);
            self.is_pair_in_doubt = inner.opening == Some(b'[');
            return Ok(());
        }
        self.lists += 1;
        match items {
            Some(Items::Blank) if [self.opening, inner.opening] == [Some(b'['); 2] => boards.push_empty_board(line),
            Some(Items::Blank) => boards.push_nothing(line),
            _ => inner.hand_on(line, boards),
        }
    }

    /// Whether its loose items only stand beside its lists, as a bullet or a time does, and are no board. In a puzzle
    /// a number may be half of a square.
    fn has_only_trimmings(&self, purpose: Purpose) -> bool {
        let may_be_dropped = purpose == Purpose::Check || !self.items.contains(char::is_numeric);
        self.lists > 0
            && self.opening != Some(b'[')
            && !self.has_bracketed_item
            && may_be_dropped
            && remark::is_small(&self.items)
    }

    /// Hands on what is left of the list that opened on `first_line`.
    fn hand_on(mut self, first_line: usize, boards: &mut Boards) -> Result<()> {
        let mut line = self.line.unwrap_or(first_line);
        if self.lists > 0 && !self.pairs.is_empty() {
            return Err(at(line)("a list of two numbers stands among longer lists"));
        }
        self.hand_on_pairs(boards)?;
        if self.line.is_some() && self.has_only_trimmings(boards.purpose) {
            self.items.clear();
        }
        let mut handed_on = self.lists;
        for part in parts(self.items.trim_start_matches(GAP)) {
            let own_line = line + blank_lines_before(part);
            line += line_ends(part.as_bytes());
            match Items::parse(part).map_err(at(own_line))? {
                Some(Items::Blank) if part.contains(['"', '\'']) => return Err(at(own_line)("this string is empty")),
                Some(Items::Blank) => continue,
                Some(items) if self.lists == 0 => boards.push(own_line, items)?,
                Some(_) if words(part).next().is_none() => continue,
                Some(_) => {
                    return Err(at(own_line)(format!("{:?} stands among lists, but is none", part.trim_matches(GAP))));
                }
                None => return Err(refusal(own_line, part)),
            }
            handed_on += 1;
        }
        // Rows that share a bracket are one grid.
        if handed_on > 1 { boards.end_grid() } else { Ok(()) }
    }

    fn hand_on_pairs(&mut self, boards: &mut Boards) -> Result<()> {
        let (Some(line), pairs @ [_, ..]) = (self.line, &self.pairs[..]) else { return Ok(()) };
        let list = match pairs {
            [pair] if self.is_pair_in_doubt && (self.opening.is_none() || !boards.has_stated_size()) => {
                List::Columns(pair.map(Some).to_vec())
            }
            _ => List::Pairs(pairs.to_vec()),
        };
        self.pairs.clear();
        self.lists += 1;
        boards.push(line, Items::List(list))
    }
}

fn blank_lines_before(text: &str) -> usize {
    line_ends(&text.as_bytes()[..text.len() - text.trim_start_matches(GAP).len()])
}

/// The rows of `".Q", "Q."` or of `0 1; 1 0`. Any other text is one part.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let split = |is_wanted: bool| {
        let mut is_quoted = false;
        text.split(move |c| {
            is_quoted ^= c == '"';
            is_wanted && !is_quoted && (c == ',' || c == ';')
        })
    };
    let first = split(true).next().and_then(|first| Items::parse(first).ok()?);
    split(first.is_some_and(|first| first.width() > 1))
}
