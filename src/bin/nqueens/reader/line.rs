//! Rule 1: a line is a label and items, or a remark. Anything else is refused.

use super::boards::Boards;
use super::brackets;
use super::error::{Result, at, refusal};
use super::input::Input;
use super::items::{BRACKETS, Items};
use super::label;
use super::margin::{without_comment, without_number};
use super::nesting::Nesting;
use super::param;
use super::remark;

/// Reads to the end of the input.
pub fn read_all(input: &mut Input, boards: &mut Boards, nesting: Nesting) -> Result<()> {
    loop {
        let line = input.line;
        let Some(whole) = input.peek_line(boards.count)? else {
            brackets::read_line(input, boards, nesting)?;
            continue;
        };
        let length = whole.len();
        let text = whole.strip_suffix('\n').unwrap_or(whole);
        boards.dividers.may_be_cut = text.len() == length;
        if whole.is_empty() {
            return Ok(());
        } else if let Some(items) = Items::as_listed(text).filter(|_| boards.table_width().is_none()) {
            boards.push_line(line, items)?;
        } else if boards.count == 0 && param::starts(text) {
            let board = param::parse(input.peek_to(0, |_| false)?, line)?;
            return boards.push_board(line, board);
        } else {
            let code = without_comment(text);
            if !without_number(code, None).1.contains(BRACKETS) {
                read_plain(line, text, code, boards)?;
            } else if brackets::opens_a_list(code) || !boards.skip_remark(line, code)? {
                brackets::read_line(input, boards, nesting)?;
                continue;
            }
        }
        input.take_bytes(length);
    }
}

/// Reads a line that has no brackets. `text` is the `whole` without its comment.
fn read_plain(line: usize, whole: &str, text: &str, boards: &mut Boards) -> Result<()> {
    let (is_numbered, rest) = without_number(text, boards.table_width());
    match Items::parse(rest).map_err(at(line))? {
        Some(Items::Blank) if is_numbered => Err(refusal(line, text)),
        Some(Items::Blank) => {
            if text.len() < whole.len() {
                boards.skip_comment(line, whole);
            }
            boards.push_line(line, Items::Blank)
        }
        Some(Items::Row(mut row)) => {
            row.is_numbered = is_numbered;
            boards.push_line(line, Items::Row(row))
        }
        Some(list) if is_numbered => {
            boards.push_label(line, text.split_inclusive([':', ')', ' ']).next().unwrap_or_default())?;
            boards.push(line, list)
        }
        Some(list) => boards.push_line(line, list),
        None => read_words(line, text, boards),
    }
}

/// Reads a line that is not items alone.
fn read_words(line: usize, text: &str, boards: &mut Boards) -> Result<()> {
    if let Some(width) = label::names_of_columns(text) {
        return boards.push_names(line, width);
    } else if label::says_there_is_nothing(text) {
        return boards.push_label(line, text).and_then(|()| boards.push_nothing(line));
    } else if boards.skip_remark(line, text)? {
        return Ok(());
    }
    let (label, rest) = label::split(text);
    match Items::parse(rest).map_err(at(line))? {
        Some(items)
            if remark::is_small(label) && (items.width() > 1 || label::names_boards(label) && items.width() == 1) =>
        {
            boards.push_label(line, label)?;
            boards.push(line, items)
        }
        _ => Err(refusal(line, text)),
    }
}
