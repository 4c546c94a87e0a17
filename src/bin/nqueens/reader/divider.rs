//! Rule 6, for lines of marks that have no queen. `- - - -` is a row if the rows before or after it are drawn so, or if
//! four such lines stand together. Otherwise it is a divider, and is skipped.

use nqueens::Board;

use super::grid::is_x;
use super::items::Row;

#[derive(Default)]
pub struct Dividers {
    /// The last row.
    model: Row,
    /// The lines since then that are dividers, unless what follows shows otherwise.
    held: Vec<(usize, Row)>,
    pub skipped: usize,
    /// Whether the line in hand has no end, so that a narrow one may be the start of a row.
    pub may_be_cut: bool,
}

impl Dividers {
    /// Whether the line is held back. If not, `release` it.
    pub fn holds(&self, row: &Row) -> bool {
        let is_cut = self.may_be_cut && row.cells.len() < self.model.cells.len() && has_marks_of(row, &self.model);
        !row.is_numbered && may_divide(row) && !is_drawn_like(row, &self.model) && !is_cut
    }

    /// Returns the held lines that this one makes a square with.
    pub fn hold(&mut self, line: usize, row: Row) -> Vec<(usize, Row)> {
        let width = row.cells.len();
        self.held.push((line, row));
        let is_in_square = |(other_line, other): &(usize, Row)| other.cells.len() == width && other_line + width > line;
        match self.held.len().checked_sub(width) {
            Some(top) if (3..=Board::MAX_SIZE).contains(&width) && self.held[top..].iter().all(is_in_square) => {
                self.held.split_off(top)
            }
            _ => Vec::new(),
        }
    }

    /// Returns the held lines that this row shows to be rows too.
    pub fn release(&mut self, row: &Row) -> Vec<(usize, Row)> {
        let rows = self.held.extract_if(.., |(_, held)| is_drawn_like(held, row)).collect();
        self.skip_held();
        rows
    }

    pub fn skip_held(&mut self) {
        self.skipped += self.held.drain(..).count();
    }

    /// A row with no queen is no better a model than the one before.
    pub fn remember(&mut self, row: Row) {
        if row.cells.contains(&'Q') || !is_drawn_like(&row, &self.model) {
            self.model = row;
        }
    }
}

/// It has no sign of a row: no dot, letter or boxed blank, and no lone mark that could be a queen.
fn may_divide(row: &Row) -> bool {
    let cells = &row.cells;
    let is_frame = |mark: char| matches!(mark, '+' | '-' | '/' | '\\' | '<' | '>' | '─'..='╿');
    let is_lone = |&mark: &char| !is_frame(mark) && cells.iter().filter(|&&other| other == mark).count() == 1;
    let has_queen = || (4..=Board::MAX_SIZE).contains(&cells.len()) && cells[0] != '#' && cells.iter().any(is_lone);
    let is_boxed = || cells.len() > 1 && cells.contains(&' ');
    !cells.iter().any(|mark| ".QoO■".contains(*mark))
        && !cells.iter().all(|&mark| is_x(mark))
        && !is_boxed()
        && !has_queen()
}

fn is_drawn_like(row: &Row, model: &Row) -> bool {
    row.cells.len() == model.cells.len() && has_marks_of(row, model)
}

fn has_marks_of(row: &Row, model: &Row) -> bool {
    (row.is_spaced == model.is_spaced || row.cells.len() == 1)
        && row.cells.iter().all(|mark| model.cells.contains(mark))
}
