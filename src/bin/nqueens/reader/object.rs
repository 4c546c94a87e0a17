//! Rule 2, for JSON's objects: each must hold a board, and so must each field that is named for one.

use std::fmt;
use std::io::Read;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::boards::Boards;
use super::error::{ReadError, Result, at};
use super::found::Purpose;
use super::input::{Input, line_ends};
use super::items::{Items, List};
use super::label;
use super::nesting::Nesting;
use super::remark;
use super::size;

/// An object is held whole, since its size may come last.
const MAX_BYTES: u64 = 256 << 20;

/// Whether the brace that comes next opens an object, rather than a list as in C.
pub fn comes_next(input: &mut Input, boards: &Boards) -> Result<bool> {
    let mut is_first = true;
    let start = input.peek_to(boards.count, |byte| !std::mem::take(&mut is_first) && !byte.is_ascii_whitespace())?;
    if !start.ends_with('"') {
        return Ok(false);
    }
    let start = input.peek_to(boards.count, |byte| b":,}".contains(&byte))?;
    Ok(start.ends_with(':'))
}

pub fn read(input: &mut Input, boards: &mut Boards, nesting: Nesting) -> Result<()> {
    let line = input.line;
    let mut text = input.take(MAX_BYTES);
    let parsed = Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(&mut text));
    if text.limit() == 0 {
        return Err(at(line)("this object has more than 256 MiB: write a list of boards, or an object for each"));
    }
    read_fields(parsed.map_err(|error| not_json(line, &error))?.get(), line, true, boards, nesting)
}

fn not_json(first_line: usize, error: &serde_json::Error) -> ReadError {
    let message = error.to_string();
    let cause = message.split(" at line").next().unwrap_or_default();
    if error.is_eof() {
        return at(first_line)("an object opens here, and never closes");
    }
    at(first_line + error.line().saturating_sub(1))(format!("this is not JSON: {cause}"))
}

fn read_fields(
    object: &str,
    first_line: usize,
    needs_board: bool,
    boards: &mut Boards,
    nesting: Nesting,
) -> Result<()> {
    let Fields(fields) = serde_json::from_str(object).map_err(|error| not_json(first_line, &error))?;
    let stated = fields.iter().find_map(|(name, value)| size::in_field(name, value.get()));
    if let Some(size) = stated {
        boards.state_size(first_line, size)?;
    }
    let before = boards.answers();
    let mut line = first_line;
    let mut counted = 0;
    for (name, value) in &fields {
        // The value is a part of the object's text.
        let start = value.get().as_ptr().addr() - object.as_ptr().addr();
        line += line_ends(&object.as_bytes()[counted..start]);
        counted = start;
        read_field(name, value.get(), line, boards, nesting)?;
    }
    if needs_board && boards.answers() == before {
        return Err(at(first_line)("this object holds no board"));
    }
    Ok(())
}

fn read_field(name: &str, value: &str, line: usize, boards: &mut Boards, nesting: Nesting) -> Result<()> {
    let was_label = boards.remarks.was_label(name);
    let needs_board = was_label || label::names_boards(name);
    let is_nothing =
        value == "null" || value.bytes().all(|byte| b"[]{}\" \t\n".contains(&byte)) && value.matches('[').count() < 2;
    let string: Option<String> = serde_json::from_str(value).ok();
    let is_puzzle = boards.purpose != Purpose::Check;
    let is_board = |text: &str| {
        text.lines().any(|line| matches!(Items::parse(line), Ok(Some(items)) if items.width() > 1 || is_puzzle && matches!(items, Items::List(List::Squares(_)))))
    };
    let before = boards.answers();
    if is_nothing {
        return if needs_board { boards.push_nothing(line) } else { Ok(()) };
    } else if (is_puzzle || value.starts_with(['[', '{', '"'])) && label::says_blocked(name) {
        return Err(at(line)(label::not_queens(name)));
    } else if let Some(kind) = string.as_deref().filter(|text| is_puzzle && label::says_blocked(text)) {
        return Err(at(line)(label::not_queens(kind)));
    } else if value.starts_with('{') {
        boards.labels.add_label(line, name);
        return read_fields(value, line, needs_board, boards, nesting.inner(line)?).and_then(|()| boards.end_field());
    } else if value.starts_with('[') && (needs_board || !remark::is_small(value))
        || string.as_deref().is_some_and(|text| needs_board || is_board(text))
    {
        let skipped_lines = boards.skipped_lines;
        boards.push_label(line, name)?;
        let mut text = string.as_deref().unwrap_or(value).as_bytes();
        nesting.inner(line)?.read_lines(&mut Input::new(&mut text, line), boards)?;
        boards.end_field()?;
        boards.skipped_lines = skipped_lines;
    } else if !was_label {
        // A figure, even under such a name as `solutions`.
        return Ok(());
    }
    if needs_board && boards.answers() == before {
        return Err(at(line)(format!("the field {name:?} holds no board")));
    }
    Ok(())
}

/// The fields in their order. A map would lose one of two that have the same name.
struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
