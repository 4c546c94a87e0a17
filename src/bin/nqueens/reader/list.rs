//! The board that a list of columns or squares stands for.

use nqueens::{Board, Square};

use super::Remarks;
use super::line::Line;

/// `size` is N, if that is known. It lets a list of squares be a part of a board.
pub fn board(list: Line, size: Option<usize>, remarks: &mut Remarks) -> Result<Board, String> {
    let hint = if size.is_none() { ": unless N is given, a list of N squares is a whole board" } else { "" };
    let size = size.filter(|_| matches!(list, Line::Pairs(_) | Line::Squares(_))).unwrap_or(list.width());
    let mut board = Board::new(size).map_err(|error| error.to_string())?;
    let off_board = || format!("a square is off the {size} x {size} board{hint}");
    let columns: Vec<Option<usize>> = match list {
        Line::Numbers(columns) => columns.into_iter().map(Some).collect(),
        Line::Partial(columns) => columns,
        Line::Squares(names) => {
            let placed = names.iter().try_for_each(|name| board.place(Square::parse(name, size)?));
            return placed.map(|()| board).map_err(|_| off_board());
        }
        Line::Pairs(pairs) => {
            let first = counts_from(pairs.as_flattened(), size, (pairs.len() < size).then_some(1), remarks);
            let place = |&[row, column]: &[usize; 2]| board.place(Square { row: row - first, column: column - first });
            return pairs.iter().try_for_each(place).map(|()| board).map_err(|_| off_board());
        }
        _ => return Err("this could be part of a board, since no columns stand under it".to_owned()),
    };
    // Programs that mark an open row with -1 or None count from 0.
    let mut given = Vec::with_capacity(size);
    given.extend(columns.iter().flatten());
    let first = counts_from(&given, size, (given.len() < size).then_some(0), remarks);
    for (row, column) in (0..).zip(columns).filter_map(|(row, column)| Some((row, column?))) {
        board.place(Square { row, column: column - first }).map_err(|_| {
            let range = format!("a line of {size} has columns {first} to {}", size + first - 1);
            format!("column {column} is off the board: each line of numbers is one board, and {range}")
        })?;
    }
    Ok(board)
}

/// From 0 if there is a 0, and otherwise from 1. A partial list need not show which, and then `guess` is taken.
fn counts_from(numbers: &[usize], size: usize, guess: Option<usize>, remarks: &mut Remarks) -> usize {
    remarks.guessed_first = guess.filter(|_| !numbers.is_empty() && !numbers.contains(&0) && !numbers.contains(&size));
    remarks.guessed_first.unwrap_or(usize::from(!numbers.contains(&0)))
}
