//! Gathers rows into grids, and hands on each board once the rules have admitted it.

use nqueens::Board;

use super::divider::Dividers;
use super::error::{Result, at};
use super::found::{Found, Notation, Purpose};
use super::grid::Grid;
use super::items::{Items, List, Row};
use super::label::{self, Labels};
use super::list::Numbering;
use super::remark::Remarks;
use super::size::{self, Sizes, Statement};

const COLUMN_NUMBERS: &str = "this may number a grid's columns: number its rows too, or remove it";

pub struct Boards<'a> {
    sink: &'a mut dyn FnMut(Found) -> Result<(), String>,
    pub purpose: Purpose,
    /// How many have been handed on.
    pub count: usize,
    /// How often the input has rightly said that there is no solution.
    nothings: usize,
    pub skipped_lines: usize,
    pub remarks: Remarks,
    sizes: Sizes,
    numbering: Numbering,
    grid: Grid,
    pub dividers: Dividers,
    heading: Option<Heading>,
    pub labels: Labels,
}

/// `a b c d` or `1 2 3 4`. It heads a board that is so wide, if one comes next. Otherwise it may be a board itself.
struct Heading {
    line: usize,
    width: usize,
    numbers: Option<List>,
}

impl<'a> Boards<'a> {
    pub fn new(purpose: Purpose, sink: &'a mut dyn FnMut(Found) -> Result<(), String>) -> Self {
        let mut sizes = Sizes::default();
        if let Purpose::Puzzle { size } = purpose {
            sizes.stated = size;
        }
        Self {
            sink,
            purpose,
            count: 0,
            nothings: 0,
            skipped_lines: 0,
            remarks: Remarks::default(),
            sizes,
            numbering: Numbering::default(),
            grid: Grid::default(),
            dividers: Dividers::default(),
            heading: None,
            labels: Labels::new(purpose),
        }
    }

    /// The boards so far, and the times that there was rightly none.
    pub fn answers(&self) -> usize {
        self.count + self.nothings
    }

    pub fn has_stated_size(&self) -> bool {
        self.sizes.stated.is_some()
    }

    /// The width of the table whose row may come next, under numbered columns.
    pub fn table_width(&self) -> Option<usize> {
        let heading = self.heading.as_ref().filter(|heading| heading.numbers.is_some() && !self.grid.is_whole());
        heading.map(|heading| heading.width)
    }

    /// Takes items that stand alone on a line, and so may be a size, a heading or a divider.
    pub fn push_line(&mut self, line: usize, items: Items) -> Result<()> {
        let counts_up = |columns: &[Option<usize>], first: usize| {
            (first..).map(Some).take(columns.len()).eq(columns.iter().copied())
        };
        match items {
            Items::List(List::Columns(ref columns)) => match columns[..] {
                // `8`, or `8 8`.
                [Some(size)] | [Some(size), _] if columns.last() == columns.first() && size > columns.len() => {
                    self.end_grid()?;
                    if !self.remarks.add_size(line)? {
                        return self.push(line, items);
                    }
                    self.skipped_lines += 1;
                    self.state_size(line, size)
                }
                [Some(first @ (0 | 1)), _, _, ..] if counts_up(columns, first) => self.push_heading(Heading {
                    line,
                    width: columns.len(),
                    numbers: Some(List::Columns(columns.clone())),
                }),
                _ => self.push(line, items),
            },
            Items::Row(row) if self.dividers.holds(&row) => {
                self.grid.has_gap = !self.grid.is_whole();
                self.dividers.hold(line, row).into_iter().try_for_each(|(line, row)| self.add_row(line, row))
            }
            _ => self.push(line, items),
        }
    }

    /// Takes a row or a list.
    pub fn push(&mut self, line: usize, items: Items) -> Result<()> {
        match items {
            Items::Blank if self.grid.is_whole() => self.end_grid(),
            Items::Blank => {
                self.grid.has_gap = true;
                Ok(())
            }
            Items::Row(row) => {
                self.dividers.release(&row).into_iter().try_for_each(|(line, row)| self.add_row(line, row))?;
                self.add_row(line, row)
            }
            Items::List(list) => self.end_grid_and_table().and_then(|()| self.add_list(line, &list)),
        }
    }

    /// Takes `[]` or `None` where a board should be.
    pub fn push_nothing(&mut self, line: usize) -> Result<()> {
        self.end_grid_and_table()?;
        match self.sizes.stated.or(self.sizes.last) {
            // These sizes have no solution.
            Some(2 | 3) if self.purpose == Purpose::Check && self.sizes.stated.is_some() => {
                self.nothings += 1;
                self.remarks.add_board();
                Ok(())
            }
            Some(size) => self.push_board(line, Board::new(size).map_err(at(line))?),
            None => Err(at(line)("an empty list is no board")),
        }
    }

    /// Takes `[]` in a list of boards. If no size is known, it is the one solution for N = 0.
    pub fn push_empty_board(&mut self, line: usize) -> Result<()> {
        self.end_grid_and_table()?;
        self.push_board(line, Board::new(self.sizes.stated.or(self.sizes.last).unwrap_or(0)).map_err(at(line))?)
    }

    pub fn push_board(&mut self, line: usize, board: Board) -> Result<()> {
        self.end_grid_and_table()?;
        self.sizes.admit(board.size()).map_err(at(line))?;
        self.hand_on(line, (board, Notation::Plain))
    }

    /// Takes the names of `width` columns.
    pub fn push_names(&mut self, line: usize, width: usize) -> Result<()> {
        self.push_heading(Heading { line, width, numbers: None })
    }

    /// Takes the words before a row or a list.
    pub fn push_label(&mut self, line: usize, text: &str) -> Result<()> {
        self.end_whole_grid()?;
        self.remarks.add_label(text)?;
        self.labels.add_label(line, text);
        size::in_text(text).map_or(Ok(()), |statement| self.state(line, statement))
    }

    /// Takes the words after a list, which speak of that list.
    pub fn push_afterword(&mut self, line: usize, text: &str) -> Result<()> {
        self.end_whole_grid()?;
        match (size::in_text(text), self.sizes.last) {
            (Some(Statement::Exactly(stated) | Statement::AtLeast(stated)), Some(size)) if stated != size => {
                Err(at(line)(size::differs(stated, size)))
            }
            _ => self.labels.check_afterword(line, text),
        }
    }

    /// Skips the line if it is a remark, and says whether it was.
    pub fn skip_remark(&mut self, line: usize, text: &str) -> Result<bool> {
        self.end_whole_grid()?;
        if label::says_there_is_nothing(text) || !self.remarks.add(line, text, self.count)? {
            return Ok(false);
        }
        self.end_grid_and_table()?;
        self.skipped_lines += 1;
        self.labels.add_remark(line, text)?;
        size::in_text(text).map_or(Ok(()), |statement| self.state(line, statement)).map(|()| true)
    }

    pub fn skip_comment(&mut self, line: usize, text: &str) {
        self.skipped_lines += 1;
        self.labels.add_comment(line, text);
    }

    pub fn state_size(&mut self, line: usize, size: usize) -> Result<()> {
        self.state(line, Statement::Exactly(size))
    }

    fn state(&mut self, line: usize, statement: Statement) -> Result<()> {
        self.end_grid_and_table()?;
        self.sizes.state(statement).map_err(at(line))
    }

    /// Ends a field of JSON, whose name says nothing of the next one.
    pub fn end_field(&mut self) -> Result<()> {
        self.end_grid_and_table()?;
        self.labels.clear();
        Ok(())
    }

    /// Returns how many lines were skipped.
    pub fn finish(mut self) -> Result<usize> {
        self.end_grid_and_table()?;
        if let Some(heading) = self.heading {
            return Err(heading.has_no_board());
        }
        self.remarks.finish()?;
        self.dividers.skip_held();
        Ok(self.skipped_lines + self.dividers.skipped)
    }

    fn push_heading(&mut self, heading: Heading) -> Result<()> {
        let is_under_grid = self.grid.is_whole() && self.grid.width == heading.width;
        if is_under_grid && heading.numbers.is_some() && !self.grid.is_numbered {
            return Err(at(heading.line)(COLUMN_NUMBERS));
        }
        self.end_grid_and_table()?;
        if is_under_grid {
            self.skipped_lines += 1;
            return Ok(());
        }
        self.heading.replace(heading).map_or(Ok(()), |earlier| Err(earlier.has_no_board()))
    }

    fn add_row(&mut self, line: usize, row: Row) -> Result<()> {
        if self.grid.is_whole() && self.grid.has_gap {
            return Err(self.grid.not_square());
        }
        self.end_whole_grid()?;
        if let Some(Heading { line, numbers: Some(_), .. }) = self.heading.as_ref().filter(|_| !row.is_numbered) {
            return Err(at(*line)(COLUMN_NUMBERS));
        }
        self.grid.add(line, &row)?;
        self.dividers.remember(row);
        Ok(())
    }

    fn add_list(&mut self, line: usize, list: &List) -> Result<()> {
        let size = self.sizes.stated.filter(|_| !matches!(list, List::Columns(_))).unwrap_or(list.len());
        let is_square = list.len() == 1 && !matches!(list, List::Columns(_));
        if is_square && self.purpose == Purpose::Check && size > 1 {
            return Err(at(line)("one square to a line is no board: write all the squares of a board on one line"));
        }
        self.labels.check()?;
        self.sizes.admit(size).map_err(at(line))?;
        let board = self.numbering.board(list, size).map_err(at(line))?;
        self.hand_on(line, board)
    }

    /// Ends the grid. Numbers that have turned out to head none are a list.
    fn end_grid_and_table(&mut self) -> Result<()> {
        self.end_grid()?;
        match self.heading.take_if(|heading| heading.numbers.is_some()) {
            Some(Heading { line, numbers: Some(list), .. }) => self.add_list(line, &list),
            _ => Ok(()),
        }
    }

    /// Hands on the grid, which must be whole by now.
    pub fn end_grid(&mut self) -> Result<()> {
        if self.grid.is_empty() {
            return Ok(());
        }
        let grid = std::mem::take(&mut self.grid);
        if !grid.is_whole() {
            return self.add_list(grid.line, &grid.as_columns().ok_or_else(|| grid.not_square())?);
        } else if grid.is_bits {
            self.labels.check()?;
        }
        self.sizes.admit(grid.width).map_err(at(grid.line))?;
        let line = grid.line;
        self.hand_on(line, grid.into_board(self.purpose).map_err(at(line))?)
    }

    /// A whole grid waits for the next line, which may show that it was misread.
    fn end_whole_grid(&mut self) -> Result<()> {
        if self.grid.is_whole() { self.end_grid() } else { Ok(()) }
    }

    fn hand_on(&mut self, line: usize, (board, notation): (Board, Notation)) -> Result<()> {
        if let Some(heading) = self.heading.take() {
            if heading.width != board.size() {
                return Err(heading.has_no_board());
            }
            self.skipped_lines += 1;
        }
        self.count += 1;
        self.dividers.skip_held();
        self.labels.clear();
        self.remarks.add_board();
        (self.sink)(Found { line, board, notation }).map_err(at(line))
    }
}

impl Heading {
    fn has_no_board(&self) -> super::error::ReadError {
        at(self.line)("this could be part of a board, since no columns stand under it")
    }
}
