//! Rule 6, for lists: numbers count from 0 if there is a 0, and otherwise from 1, the same throughout a file.

use nqueens::{Board, Square};

use super::found::Notation;
use super::items::List;

/// Whether a file's numbers count from 0 or from 1, once a 0 or an N has shown that.
#[derive(Default)]
pub struct Numbering(Option<usize>);

impl Numbering {
    /// The board of `size` rows that a list stands for.
    pub fn board(&mut self, list: &List, size: usize) -> Result<(Board, Notation), String> {
        let mut board = Board::new(size).map_err(|error| error.to_string())?;
        let off_board = |square: &str| {
            let hint =
                if list.len() == size { ": unless N is given, a list of N squares is a whole board" } else { "" };
            format!("{square} is off the {size} x {size} board{hint}")
        };
        let (notation, queens) = match list {
            List::Squares(names) => {
                for name in names {
                    Square::parse(name, size).and_then(|square| board.place(square)).map_err(|_| off_board(name))?;
                }
                (Notation::Plain, names.len())
            }
            List::Pairs(pairs) => {
                let (first, notation) = self.first(pairs.as_flattened().iter().copied(), size, 1);
                for &[row, column] in pairs {
                    let square = Square { row: row.wrapping_sub(first), column: column.wrapping_sub(first) };
                    board.place(square).map_err(|_| off_board(&format!("({row}, {column}), counted from {first},")))?;
                }
                (notation, pairs.len())
            }
            List::Columns(columns) => {
                // Programs that mark an open row with -1 or None count from 0.
                let guess = usize::from(!columns.contains(&None));
                let (first, notation) = self.first(columns.iter().flatten().copied(), size, guess);
                for (row, column) in (0..).zip(columns).filter_map(|(row, column)| Some((row, (*column)?))) {
                    board.place(Square { row, column: column.wrapping_sub(first) }).map_err(|_| {
                        let range = format!("a line of {size} has columns {first} to {}", size + first - 1);
                        format!("column {column} is off the board: each line of numbers is one board, and here {range}")
                    })?;
                }
                return Ok((board, notation));
            }
        };
        if board.queens().count() < queens {
            return Err("this list has a square twice".to_owned());
        }
        Ok((board, notation))
    }

    fn first(&mut self, numbers: impl Iterator<Item = usize> + Clone, size: usize, guess: usize) -> (usize, Notation) {
        let has = |wanted| numbers.clone().any(|number| number == wanted);
        self.0 = self.0.or_else(|| has(0).then_some(0)).or_else(|| has(size).then_some(1));
        let first = self.0.unwrap_or(guess);
        (first, Notation::Numbers { first, is_guess: self.0.is_none() })
    }
}
