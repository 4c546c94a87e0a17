//! CSPLib's `.param` files: `letting n = 8`, then lists of `[row, column]` pairs. Those of `blocks`
//! (problem 080) count from 1, and those of `init` (problem 079), the fixed queens, from 0.

use nqueens::{Board, Square};

use super::error::{ReadError, at};

/// Whether a line is the first statement of such a file.
pub fn starts(line: &str) -> bool {
    pattern!(r"(?im)^\s*letting\s").is_match(line)
}

pub fn parse(text: &str, first_line: usize) -> Result<Board, ReadError> {
    let text = pattern!(r"[$#].*|\bbe\b|[=,;\x1a]").replace_all(&text.to_ascii_lowercase(), " ").into_owned();
    let blame = |place: usize, cause: String| at(first_line + text[..place].matches('\n').count())(cause);
    let size = pattern!(r"letting\s+n\s+(\d+)").captures(&text).and_then(|found| found[1].parse().ok());
    let mut board = Board::new(size.ok_or(at(first_line)("expected `letting n = SIZE`"))?).map_err(at(first_line))?;
    // The lowest number of the list that is open.
    let mut first = None;
    for part in pattern!(r"letting\s+(?:n\s+(\d+)|(blocks|init)\s*\[)|\[\s*(\d+)\s+(\d+)\s*\]|\S").captures_iter(&text)
    {
        let place = part.get_match().start();
        let number = |group| part.get(group).and_then(|digits| digits.as_str().parse::<usize>().ok());
        match (first, part.get(2), number(3).zip(number(4))) {
            (None, Some(name), _) => first = Some(usize::from(name.as_str() == "blocks")),
            (None, ..) if number(1) == size => {}
            (Some(_), ..) if &part[0] == "]" => first = None,
            (Some(first), _, Some((row, column))) => {
                let square = Square { row: row.wrapping_sub(first), column: column.wrapping_sub(first) };
                let marked = if first == 1 { board.block(square) } else { board.place(square) };
                marked.map_err(|_| {
                    blame(place, format!("[{row}, {column}] is off the board: this list counts from {first}"))
                })?;
            }
            _ => {
                return Err(blame(
                    place,
                    "expected `letting blocks = [` or `letting init = [`, and then pairs".to_owned(),
                ));
            }
        }
    }
    first.map_or(Ok(board), |_| Err(blame(text.trim_end().len(), "expected a pair, or a closing ]".to_owned())))
}
