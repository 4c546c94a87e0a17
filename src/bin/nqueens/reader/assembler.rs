//! Pieces, gathered into boards.

use nqueens::{Board, Square};

use super::line::Line;
use super::{ReadError, at};

const ONE_CELL: &str = "one cell to a line is no board: write . or 0 for the empty squares";
const COLUMN_NUMBERS: &str = "this may number a grid's columns: remove it, or set it off by a blank line";
const TWO_MARKS: &str = "this grid has two marks for empty squares: Q is a queen, and x a blocked square";

/// A grid that is still being read. It is whole when it has as many rows as columns.
#[derive(Default)]
struct Grid {
    line: usize,
    width: usize,
    rows: Vec<Vec<char>>,
    /// Whether some row is certainly no rule.
    is_certain: bool,
    /// Whether it has a blank line inside, or a row that may have been a rule.
    is_loose: bool,
    /// Its only row so far, if that was numbers. Left alone, they were a list of columns after all.
    lone_numbers: Option<Vec<usize>>,
}

impl Grid {
    fn not_square(&self) -> ReadError {
        let flat = if self.rows.len() == 1 { "; a flat matrix, on one line, must be a whole board" } else { "" };
        at(self.line)(format!("the grid that starts here is not square: its rows have {} squares{flat}", self.width))
    }
}

/// `- - - -` is a rule, except among rows whose empty squares are dashes. `- * - -` is none.
fn may_be_rule(row: &[char]) -> bool {
    let has_piece = row.iter().filter(|mark| "*#@oO".contains(**mark)).count() == 1 && row[0] != '#' && row.len() > 3;
    !has_piece && !row.contains(&'Q') && !row.contains(&'.') && row.iter().any(|&mark| mark != 'x')
}

pub struct Assembler<'a> {
    sink: &'a mut dyn FnMut(usize, Board) -> Result<(), String>,
    grid: Grid,
    /// `8`, `8 8` or `1 2 3 4`, until what follows shows whether it heads a board.
    heading: Option<(usize, Vec<usize>)>,
    pub last_size: Option<usize>,
    pub bytes_since_board: usize,
}

impl<'a> Assembler<'a> {
    pub fn new(sink: &'a mut dyn FnMut(usize, Board) -> Result<(), String>) -> Self {
        Self { sink, grid: Grid::default(), heading: None, last_size: None, bytes_since_board: 0 }
    }

    pub fn emit(&mut self, line: usize, board: Board) -> Result<(), ReadError> {
        if self.last_size.replace(board.size()).is_some_and(|last| last <= 1 && last == board.size()) {
            return Err(at(line)(ONE_CELL));
        }
        self.bytes_since_board = 0;
        (self.sink)(line, board).map_err(at(line))
    }

    pub fn push(&mut self, line: usize, content: Line) -> Result<(), ReadError> {
        let is_size = |all: &[usize]| all.len() <= 2 && all.iter().all(|&size| size == all[0] && size > all.len());
        let counts_up = |all: &[usize]| all.len() > 2 && all.is_sorted_by(|a, b| b.wrapping_sub(*a) == 1);
        let (width, is_rule) = (content.width(), matches!(&content, Line::Row(row) if may_be_rule(row)));
        let is_bits = matches!(&content, Line::Numbers(all) if all.iter().all(|&number| number <= 1));
        let is_row = is_bits || matches!(content, Line::Row(_));
        match self.heading.take_if(|(_, all)| !is_rule && (width > 0 || !is_size(all))) {
            Some((_, size)) if is_size(&size) && size[0] == width => {}
            Some((line, columns)) if is_row && columns.len() == width => return Err(at(line)(COLUMN_NUMBERS)),
            Some((line, columns)) => self.push_columns(line, &columns)?,
            None => {}
        }
        let is_under_grid = self.grid.is_certain && width == self.grid.width;
        match content {
            Line::Blank if self.grid.is_certain && self.grid.rows.len() < self.grid.width => self.grid.is_loose = true,
            Line::Blank | Line::Title => self.end_grid()?,
            Line::Row(row) => self.push_row(line, row, None)?,
            Line::Numbers(bits) if is_bits => {
                self.push_row(line, bits.iter().map(|&bit| ['.', 'Q'][bit]).collect(), Some(bits))?
            }
            Line::Numbers(all) if counts_up(&all) && is_under_grid => return Err(at(line)(COLUMN_NUMBERS)),
            Line::Numbers(all) if is_size(&all) || counts_up(&all) => {
                self.heading = self.end_grid().map(|()| Some((line, all)))?
            }
            Line::Numbers(columns) => self.end_grid().and_then(|()| self.push_columns(line, &columns))?,
            Line::Queens(queens) => self.end_grid().and_then(|()| self.push_queens(line, queens.into_iter()))?,
        }
        Ok(())
    }

    fn push_row(&mut self, line: usize, row: Vec<char>, numbers: Option<Vec<usize>>) -> Result<(), ReadError> {
        let Grid { width, ref rows, is_certain, is_loose, .. } = self.grid;
        let (is_whole, is_rule) = (rows.len() == width, may_be_rule(&row));
        let belongs = row.len() == width && row.iter().any(|mark| rows[0].contains(mark) && *mark != 'Q');
        if is_rule && is_certain && (is_whole || !belongs) {
            return Ok(());
        } else if is_whole && is_certain && is_loose {
            // It has swallowed a rule, or the top of the next board.
            return Err(self.grid.not_square());
        } else if is_whole || !is_certain && !belongs {
            self.end_grid()?;
        } else if row.len() != width {
            return Err(at(line)(format!("this row has {} squares, but the first has {width}", row.len())));
        }
        let (grid, side, queens) = (&mut self.grid, row.len().isqrt(), row.iter().filter(|&&mark| mark == 'Q').count());
        grid.lone_numbers = numbers.filter(|_| grid.rows.is_empty() && (side < 3 || side * side != row.len()));
        if grid.rows.is_empty() && side >= 4 && side * side == row.len() && queens == side {
            return self.push_cells(line, side, &row);
        } else if grid.rows.is_empty() {
            (grid.line, grid.width) = (line, row.len());
        }
        Board::new(if is_rule { 0 } else { row.len() }).map_err(at(line))?;
        (grid.is_certain, grid.is_loose) = (grid.is_certain || !is_rule, grid.is_loose || is_rule);
        grid.rows.push(row);
        Ok(())
    }

    fn push_cells(&mut self, line: usize, size: usize, cells: &[char]) -> Result<(), ReadError> {
        let (mut board, mut empty) = (Board::new(size).map_err(at(line))?, None);
        for (square, &mark) in (0..).map(|i| Square { row: i / size, column: i % size }).zip(cells) {
            match mark {
                'Q' => board.place(square).map_err(at(line))?,
                'x' => board.block(square).map_err(at(line))?,
                _ if *empty.get_or_insert(mark) == mark => {}
                _ => return Err(at(line)(TWO_MARKS)),
            }
        }
        self.emit(line, board)
    }

    /// Columns count from 1, or from 0 when there is a 0.
    fn push_columns(&mut self, line: usize, columns: &[usize]) -> Result<(), ReadError> {
        let (size, first) = (columns.len(), usize::from(!columns.contains(&0)));
        if let Some(column) = columns.iter().find(|&&column| column - first >= size) {
            let range = format!("a line of {size} has columns {first} to {}", size + first - 1);
            return Err(at(line)(format!(
                "column {column} is off the board: each line of numbers is one board, and {range}"
            )));
        }
        self.push_queens(line, (0..size).map(|row| [row, columns[row] - first]))
    }

    fn push_queens(
        &mut self,
        line: usize,
        mut all: impl ExactSizeIterator<Item = [usize; 2]>,
    ) -> Result<(), ReadError> {
        let mut board = Board::new(all.len()).map_err(at(line))?;
        let placed = all.try_for_each(|[row, column]| board.place(Square { row, column }));
        placed.map_err(|_| at(line)("a square is off the board: a list of N squares is a whole N x N board"))?;
        self.emit(line, board)
    }

    /// Ends whatever is being read.
    pub fn finish(&mut self) -> Result<(), ReadError> {
        self.heading.take().map_or(Ok(()), |(line, columns)| self.push_columns(line, &columns))?;
        self.end_grid()
    }

    fn end_grid(&mut self) -> Result<(), ReadError> {
        match std::mem::take(&mut self.grid) {
            Grid { is_certain: false, rows, width, .. } if rows.len() != width || width < 3 => Ok(()),
            Grid { line, rows, width, .. } if rows.len() == width => self.push_cells(line, width, &rows.concat()),
            Grid { line, lone_numbers: Some(columns), .. } => self.push_columns(line, &columns),
            grid => Err(grid.not_square()),
        }
    }
}
