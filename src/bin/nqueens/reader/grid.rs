//! Rule 6, for grids: N rows of N marks are a board, and one of the marks is a queen.

use nqueens::{Board, Error, Square};

use super::error::{ReadError, Result, at};
use super::found::{Notation, Purpose};
use super::items::{DARK, List, Row};

/// Rows that make a board once there are as many as each has cells.
#[derive(Default)]
pub struct Grid {
    pub line: usize,
    pub width: usize,
    cells: Vec<char>,
    /// Whether a blank line or a divider stands inside it, and none after it. Then it may have swallowed the top of the next.
    pub has_gap: bool,
    pub is_bits: bool,
    /// Whether they are separate numbers.
    is_numbers: bool,
    pub is_numbered: bool,
}

impl Grid {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn is_whole(&self) -> bool {
        !self.is_empty() && self.cells.len() == self.width * self.width
    }

    pub fn add(&mut self, line: usize, row: &Row) -> Result<()> {
        let width = row.cells.len();
        if self.is_empty() {
            // From N = 4, all the squares may stand on one line, if it has N queens.
            let side = width.isqrt();
            let is_flat =
                side >= 4 && side * side == width && row.cells.iter().filter(|&&cell| cell == 'Q').count() == side;
            let width = if is_flat { side } else { width };
            if width > Board::MAX_SIZE {
                return Err(at(line)(Error::BoardTooLarge(width)));
            }
            let cells = Vec::with_capacity(width * width);
            let Row { is_bits, is_spaced, is_numbered, .. } = *row;
            *self = Self { line, width, cells, has_gap: false, is_bits, is_numbers: is_bits && is_spaced, is_numbered };
        } else if width != self.width {
            return Err(at(line)(format!("this row has {width} squares, but the first has {}", self.width)));
        }
        self.cells.extend(&row.cells);
        Ok(())
    }

    /// A lone line such as `0 0 0 0` is a list of columns after all, unless it could be a flat matrix.
    pub fn as_columns(&self) -> Option<List> {
        let side = self.width.isqrt();
        let is_list = self.is_numbers && self.cells.len() == self.width && (side < 3 || side * side != self.width);
        is_list.then(|| List::Columns(self.cells.iter().map(|&cell| Some(usize::from(cell == 'Q'))).collect()))
    }

    pub fn not_square(&self) -> ReadError {
        let flat =
            if self.cells.len() == self.width { "; a flat matrix, on one line, must be a whole board" } else { "" };
        at(self.line)(format!("the grid that starts here is not square: its rows have {} squares{flat}", self.width))
    }

    pub fn into_board(mut self, purpose: Purpose) -> Result<(Board, Notation), String> {
        if self.is_chequered() {
            self.cells.iter_mut().filter(|mark| **mark == DARK).for_each(|mark| *mark = '.');
        }
        let queen = self.queen(purpose)?;
        let mut board = Board::new(self.width).map_err(|error| error.to_string())?;
        let empty = self.cells.iter().find(|&&mark| mark != queen && !is_x(mark));
        for (index, &mark) in self.cells.iter().enumerate().filter(|&(_, mark)| Some(mark) != empty) {
            let square = Square { row: index / self.width, column: index % self.width };
            let marked =
                match mark {
                    _ if mark == queen => board.place(square),
                    _ if is_x(mark) => board.block(square),
                    _ => return Err(
                        "this grid has two marks for empty squares: write Q for a queen, and x for a blocked square"
                            .into(),
                    ),
                };
            marked.map_err(|error| error.to_string())?;
        }
        Ok((board, Notation::Grid { queen }))
    }

    /// Whether black and white squares alternate, so that both are empty.
    fn is_chequered(&self) -> bool {
        let colours = self.cells.iter().enumerate().filter(|&(_, &mark)| mark == DARK || mark == '.');
        let mut phases = colours.map(|(i, &mark)| (i / self.width + i % self.width + usize::from(mark == DARK)) % 2);
        phases.next().is_some_and(|first| phases.all(|phase| phase == first))
    }

    /// With no `Q` and two marks, the rarer may be a queen or a blocked square.
    fn queen(&self, purpose: Purpose) -> Result<char, String> {
        if self.cells.contains(&'Q') {
            return Ok('Q');
        }
        let mut marks = self.cells.clone();
        marks.sort_unstable();
        let mut kinds: Vec<&[char]> = marks.chunk_by(PartialEq::eq).collect();
        kinds.sort_by_key(|kind| (matches!(kind[0], '.' | ' '), kind.len()));
        let [rarer, _] = kinds[..] else { return Ok('Q') };
        let mark = rarer[0];
        match purpose {
            Purpose::Check => Ok(mark),
            // Other programs print X for a queen, but never more than N of them.
            _ if kinds.iter().any(|kind| kind[0] == 'x' || kind[0] == 'X' && kind.len() > self.width) => Ok('Q'),
            _ => Err(format!("{mark} could be a queen or a blocked square: write Q for a queen, or x to block")),
        }
    }
}

pub fn is_x(mark: char) -> bool {
    matches!(mark, 'x' | 'X')
}
