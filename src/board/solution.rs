//! A solved board and its symmetries.

use std::fmt::{self, Write};

use crate::limits::MAX_SIZE;

/// N queens, none attacking another. Solutions of one size order lexicographically by their
/// columns, and display as rows of `Q` and `.`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Solution {
    size: u8,
    columns: [u8; MAX_SIZE],
}

impl Solution {
    pub(crate) fn new(queens: &[u8]) -> Self {
        let mut columns = [0; MAX_SIZE];
        columns[..queens.len()].copy_from_slice(queens);
        Self { size: queens.len() as u8, columns }
    }

    /// The column of each row's queen, from the top row; the left column is 0.
    pub fn columns(&self) -> &[u8] {
        &self.columns[..usize::from(self.size)]
    }

    /// Whether none of its rotations and reflections comes before it. Each symmetry class has
    /// exactly one such solution.
    pub fn is_least_of_class(&self) -> bool {
        self.is_least_among(|_| true)
    }

    /// Whether none of its `eligible` rotations and reflections comes before it.
    pub(crate) fn is_least_among(&self, eligible: impl Fn(&Self) -> bool) -> bool {
        let mut image = *self;
        // Alternate reflections walk round all eight.
        (0..7).all(|step| {
            let mut columns = [0; MAX_SIZE];
            for (row, &column) in (0..).zip(image.columns()) {
                let (row, column) = if step % 2 == 0 { (row, self.size - 1 - column) } else { (column, row) };
                columns[usize::from(row)] = column;
            }
            image.columns = columns;
            image >= *self || !eligible(&image)
        })
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (row, &queen) in self.columns().iter().enumerate() {
            if row > 0 {
                f.write_char('\n')?;
            }
            (0..self.size).try_for_each(|column| f.write_char(if column == queen { 'Q' } else { '.' }))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Solution").field(&self.columns()).finish()
    }
}
