//! Pieces, gathered into boards.

use nqueens::{Board, Error, Square};

use super::line::Line;
use super::{ReadError, Remarks, at, list, title};

const ONE_CELL: &str = "one cell to a line is no board, nor is an empty list: write . or 0 for the empty squares";
const ONE_SQUARE: &str = "one square to a line is no board: write all the squares of a board on one line";
const COLUMN_NUMBERS: &str = "this may number a grid's columns: remove it, or set it off by a blank line";
const TWO_MARKS: &str = "this grid has two marks for empty squares: Q is a queen, and x a blocked square";

/// A grid that is still being read. It is whole when it has as many rows as columns.
#[derive(Default)]
struct Grid {
    line: usize,
    width: usize,
    rows: usize,
    cells: Vec<char>,
    /// Whether some row is certainly no rule.
    is_certain: bool,
    /// Whether it has a blank line inside, or a row that may have been a rule.
    is_loose: bool,
    /// Its only row so far, if that was numbers. Left alone, they were a list of columns after all.
    lone_numbers: Option<Vec<usize>>,
}

impl Grid {
    fn not_square(&self) -> ReadError {
        let flat = if self.rows == 1 { "; a flat matrix, on one line, must be a whole board" } else { "" };
        at(self.line)(format!("the grid that starts here is not square: its rows have {} squares{flat}", self.width))
    }
}

/// `- - - -` is a rule, except among rows whose empty squares are dashes. `- * - -` is none.
fn may_be_rule(row: &[char]) -> bool {
    let is_piece = |mark: &char| !matches!(mark, '+' | '-' | '/' | '\\' | '<' | '>' | '─'..='╿');
    let is_alone = |mark: &char| row.iter().filter(|other| *other == mark).count() == 1;
    let has_piece =
        || row.len() > 3 && row[0] != '#' && row.iter().take(Board::MAX_SIZE).any(|c| is_piece(c) && is_alone(c));
    !row.contains(&'.') && !row.contains(&'Q') && row.iter().any(|&mark| mark != 'x') && !has_piece()
}

#[derive(Default)]
pub struct Assembler {
    /// The boards that are whole, each with its line.
    pub boards: Vec<(usize, Board)>,
    pub remarks: Remarks,
    /// The N that is given or stated, and that of the last board.
    pub size: Option<usize>,
    pub last_size: Option<usize>,
    boards_so_far: usize,
    /// The number of the last board that was a list of one square.
    lone_square: Option<usize>,
    grid: Grid,
    /// `8`, `8 8`, `1 2 3 4` or `a b c d`, until what follows shows whether it heads a board.
    heading: Option<(usize, Line)>,
    titles: title::Titles,
}

impl Assembler {
    pub fn emit(&mut self, line: usize, board: Board) -> Result<(), ReadError> {
        if self.last_size.replace(board.size()).is_some_and(|last| last * board.size() <= 1) {
            return Err(at(line)(ONE_CELL));
        }
        self.boards_so_far += 1;
        self.titles.0.clear();
        self.check_size(line).map(|()| self.boards.push((line, board)))
    }

    pub fn check_size(&self, line: usize) -> Result<(), ReadError> {
        match (self.size, self.last_size) {
            (Some(n), Some(read)) if n != read => Err(at(line)(format!("N is {n}, but the board is {read} x {read}"))),
            _ => Ok(()),
        }
    }

    /// If the text states a size, that holds from here on.
    pub fn note_size(&mut self, line: usize, text: &str) -> Result<(), ReadError> {
        let Some(size) = title::stated_size(text) else { return Ok(()) };
        self.finish()?;
        Board::new(size).map(|_| self.size = Some(size)).map_err(at(line))
    }

    /// Says whether it was a title or a comment.
    pub fn push_text(&mut self, line: usize, text: &str) -> Result<bool, ReadError> {
        let text = title::with_short_serial(text, self.boards_so_far);
        let text = text.as_ref();
        let content = Line::parse(text).map_err(at(line))?;
        if content == Line::Title {
            self.titles.add(text).map_err(at(line))?;
            self.note_size(line, text)?;
        } else if let Some(colon) = text.bytes().position(|byte| byte == b':').filter(|_| content.width() > 0) {
            self.note_size(line, &text[..colon])?;
        }
        let is_skipped = content.width() == 0 && !text.trim().is_empty();
        self.push(line, content).map(|()| is_skipped)
    }

    pub fn push(&mut self, line: usize, content: Line) -> Result<(), ReadError> {
        let is_size = |all: &[usize]| all.len() <= 2 && all.iter().all(|&size| size == all[0] && size > all.len());
        let counts_up = |all: &[usize]| all.len() > 2 && all.is_sorted_by(|a, b| b.wrapping_sub(*a) == 1);
        let width = content.width();
        let is_rule = matches!(&content, Line::Row(row) if may_be_rule(row));
        let is_bits = matches!(&content, Line::Numbers(all) if all.iter().all(|&number| number <= 1));
        let is_row = is_bits || matches!(content, Line::Row(_));
        let ends_columns = |own: &Line| width > 0 || matches!(own, Line::Numbers(all) if !is_size(all));
        match self.heading.take_if(|(_, own)| !is_rule && ends_columns(own)) {
            Some((_, Line::Numbers(size))) if is_size(&size) && size[0] == width => self.remarks.skipped_lines += 1,
            Some((_, Line::Heading(columns))) if columns == width => self.remarks.skipped_lines += 1,
            Some((line, own)) if is_row && own.width() == width => return Err(at(line)(COLUMN_NUMBERS)),
            Some((line, own)) => self.push_list(line, own)?,
            None => {}
        }
        let is_under_grid = self.grid.is_certain && width == self.grid.width;
        match content {
            Line::Blank if self.grid.is_certain && self.grid.rows < self.grid.width => self.grid.is_loose = true,
            Line::Blank | Line::Title => self.end_grid()?,
            Line::Row(row) => self.push_row(line, row, None)?,
            Line::Numbers(bits) if is_bits => {
                self.push_row(line, bits.iter().map(|&bit| ['.', 'Q'][bit]).collect(), Some(bits))?
            }
            Line::Numbers(all) if counts_up(&all) && is_under_grid => return Err(at(line)(COLUMN_NUMBERS)),
            Line::Heading(_) if is_under_grid => self.end_grid().map(|()| self.remarks.skipped_lines += 1)?,
            Line::Numbers(ref all) if is_size(all) || counts_up(all) => {
                self.heading = self.end_grid().map(|()| Some((line, content)))?
            }
            Line::Heading(_) => self.heading = self.end_grid().map(|()| Some((line, content)))?,
            list => self.end_grid().and_then(|()| self.push_list(line, list))?,
        }
        Ok(())
    }

    fn push_row(&mut self, line: usize, row: Vec<char>, numbers: Option<Vec<usize>>) -> Result<(), ReadError> {
        let Grid { width, rows, ref cells, is_certain, is_loose, .. } = self.grid;
        let is_whole = rows == width;
        let is_rule = may_be_rule(&row);
        let belongs = || row.len() == width && row.iter().any(|mark| cells[..width].contains(mark) && *mark != 'Q');
        if is_rule && is_certain && (is_whole || !belongs()) {
            self.remarks.skipped_lines += 1;
            return Ok(());
        } else if is_whole && is_certain && is_loose {
            // It has swallowed a rule, or the top of the next board.
            return Err(self.grid.not_square());
        } else if is_whole || !is_certain && !belongs() {
            self.end_grid()?;
        } else if row.len() != width {
            return Err(at(line)(format!("this row has {} squares, but the first has {width}", row.len())));
        }
        if self.grid.rows == 0 {
            let side = row.len().isqrt();
            let is_flat = side >= 3 && side * side == row.len();
            if is_flat && side >= 4 && row.iter().filter(|&&mark| mark == 'Q').count() == side {
                return self.push_cells(line, side, &row);
            }
            self.grid = Grid { line, width: row.len(), lone_numbers: numbers.filter(|_| !is_flat), ..Grid::default() };
        }
        if !is_rule && row.len() > Board::MAX_SIZE {
            return Err(at(line)(Error::BoardTooLarge(row.len())));
        }
        self.grid.is_certain |= !is_rule;
        self.grid.is_loose |= is_rule;
        self.grid.rows += 1;
        self.grid.cells.extend(row);
        Ok(())
    }

    fn push_cells(&mut self, line: usize, size: usize, cells: &[char]) -> Result<(), ReadError> {
        let mut board = Board::new(size).map_err(at(line))?;
        let empty = cells.iter().find(|mark| !matches!(mark, 'Q' | 'x'));
        for (index, mark) in cells.iter().enumerate().filter(|&(_, mark)| Some(mark) != empty) {
            match mark {
                'Q' => board.place(Square { row: index / size, column: index % size }).map_err(at(line))?,
                'x' => board.block(Square { row: index / size, column: index % size }).map_err(at(line))?,
                _ => return Err(at(line)(TWO_MARKS)),
            }
        }
        self.emit(line, board)
    }

    fn push_list(&mut self, line: usize, list: Line) -> Result<(), ReadError> {
        let is_lone_square = matches!(list, Line::Pairs(_) | Line::Squares(_)) && list.width() == 1;
        if is_lone_square && self.lone_square.replace(self.boards_so_far + 1) == Some(self.boards_so_far) {
            return Err(at(line)(ONE_SQUARE));
        }
        let board = list::board(list, self.size, &mut self.remarks).map_err(at(line))?;
        self.emit(line, board)
    }

    /// Ends whatever is being read.
    pub fn finish(&mut self) -> Result<(), ReadError> {
        self.heading.take().map_or(Ok(()), |(line, list)| self.push_list(line, list))?;
        self.end_grid()
    }

    fn end_grid(&mut self) -> Result<(), ReadError> {
        match std::mem::take(&mut self.grid) {
            Grid { is_certain: false, rows, width, .. } if rows != width || width < 3 => {
                self.remarks.skipped_lines += rows;
                Ok(())
            }
            Grid { line, rows, width, cells, .. } if rows == width => self.push_cells(line, width, &cells),
            Grid { line, rows: 1, lone_numbers: Some(all), .. } => self.push_list(line, Line::Numbers(all)),
            grid => Err(grid.not_square()),
        }
    }
}
