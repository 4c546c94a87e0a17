//! A square, and the two ways to write one.

use std::fmt;

use crate::error::Error;

/// A square, counted from 0 at the top left. It displays as `ROW,COLUMN`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// From 0 at the top.
    pub row: usize,
    /// From 0 at the left.
    pub column: usize,
}

impl Square {
    /// Reads chess notation (`b4`: file `a` is the left column and rank 1 the bottom row) or
    /// `ROW,COLUMN`, counted from 1 at the top left, for a board of `size` rows.
    pub fn parse(text: &str, size: usize) -> Result<Self, Error> {
        let text = text.trim();
        let number = |digits: &str| digits.trim().parse::<usize>().map_err(|_| Error::BadSquare(text.to_owned()));
        let (row, column) = match (text.split_once(','), text.chars().next()) {
            (None, Some(file)) if file.is_ascii_alphabetic() => {
                let column = file.to_ascii_lowercase() as usize - 'a' as usize + 1;
                ((size + 1).saturating_sub(number(&text[1..])?), column)
            }
            (Some((row, column)), _) => (number(row)?, number(column)?),
            _ => return Err(Error::BadSquare(text.to_owned())),
        };
        if [row, column].iter().any(|line| !(1..=size).contains(line)) {
            return Err(Error::OffBoard { square: text.to_owned(), size });
        }
        Ok(Self { row: row - 1, column: column - 1 })
    }

    /// The columns of `row` where a queen may stand once there is one on this square.
    pub(crate) fn leaves_free(self, row: usize) -> u32 {
        let column = 1u32 << self.column;
        let distance = self.row.abs_diff(row);
        if distance == 0 { column } else { !(column | column << distance | column >> distance) }
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.row as u128 + 1, self.column as u128 + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_notations_name_the_same_squares() {
        for (text, row, column) in [("b4", 4, 1), ("B4", 4, 1), ("5, 2", 4, 1), ("a8", 0, 0), ("h1", 7, 7)] {
            assert_eq!(Square::parse(text, 8).unwrap(), Square { row, column }, "{text}");
        }
    }

    #[test]
    fn bad_squares_are_told_from_those_off_the_board() {
        for text in ["i1", "a9", "a0", "0,1", "9,1", "a99"] {
            assert!(matches!(Square::parse(text, 8), Err(Error::OffBoard { .. })), "{text}");
        }
        for text in ["", "b", "4", "é4", "b4,d5", "1,2,3", "-1,2"] {
            assert!(matches!(Square::parse(text, 8), Err(Error::BadSquare(_))), "{text}");
        }
    }
}
