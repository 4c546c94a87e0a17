//! CSPLib's `.param` files: `letting n = 8`, then lists of `[row, column]` pairs. Those of `blocks`
//! (problem 080) count from 1, and those of `init` (problem 079), the fixed queens, from 0.

use std::io::Read;

use nqueens::{Board, Square};

use super::{MAX_BOARD_BYTES, ReadError, TOO_LONG, at};

const LISTS: &str = "expected `letting blocks = [...]` or `letting init = [...]`, with its closing ]";

/// Whether a line is the first statement of such a file.
pub fn starts(line: &[u8]) -> bool {
    String::from_utf8_lossy(line).split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("letting"))
}

pub fn read(source: impl Read, first_line: usize) -> Result<Board, ReadError> {
    let mut bytes = Vec::new();
    if source.take(MAX_BOARD_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(at(first_line))? > MAX_BOARD_BYTES {
        return Err(at(first_line)(TOO_LONG));
    }
    let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
    let text = text.replace("\r\n", "\n").replace('[', " [ ").replace(']', " ] ");
    let lines = text.split(['\n', '\r']).map(|line| line.split(['$', '#']).next().unwrap_or_default());
    let is_separator = |c: char| c.is_whitespace() || ",;=\u{1a}".contains(c);
    let tokens = (first_line..).zip(lines).flat_map(|(i, line)| line.split(is_separator).map(move |token| (i, token)));
    let tokens: Vec<(usize, &str)> = tokens.filter(|(_, token)| !matches!(*token, "" | "be")).collect();
    let statements = tokens.chunk_by(|_, next| next.1 != "letting");
    let (sizes, lists): (Vec<_>, Vec<_>) = statements.partition(|statement| matches!(statement, [_, (_, "n"), ..]));

    let mut board = match sizes[..] {
        [&[_, _, size]] => Board::new(number(size)?).map_err(at(size.0))?,
        _ => return Err(at(sizes.last().map_or(first_line, |last| last[0].0))("expected one `letting n = SIZE`")),
    };
    for statement in lists {
        let (first, mark, list): (usize, fn(&mut Board, Square) -> _, _) = match statement {
            [_, (_, "blocks"), (_, "["), list @ .., (_, "]")] => (1, Board::block, list),
            [_, (_, "init"), (_, "["), list @ .., (_, "]")] => (0, Board::place, list),
            _ => return Err(at(statement[0].0)(LISTS)),
        };
        for pair in list.chunks(4) {
            let &[(line, "["), row, column, (_, "]")] = pair else {
                return Err(at(pair[0].0)("expected a pair, [row, column]"));
            };
            let (row, column) = (number(row)?, number(column)?);
            let off = |_| at(line)(format!("[{row}, {column}] is off the board: this list counts from {first}"));
            mark(&mut board, Square { row: row.wrapping_sub(first), column: column.wrapping_sub(first) })
                .map_err(off)?;
        }
    }
    Ok(board)
}

fn number((line, token): (usize, &str)) -> Result<usize, ReadError> {
    token.parse().map_err(|_| at(line)(format!("\"{token:.40}\" is not a whole number")))
}
