//! What a checkpoint's header names: everything that decides what each task covers.

use std::fmt;

use super::method::Method;
use super::search::choice::Branching;
use super::search::plan::Split;
use crate::board::Board;
use crate::board::square::Square;
use crate::run::task::Scheme;

/// A board, and how its count is cut into tasks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    pub board: Board,
    pub division: Division,
    pub scheme: Scheme,
}

/// How a count is divided into tasks: by which parallel method, and with which of its choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    Join,
    /// The join, by square: in one row of the board's upper half, or in all.
    Squares {
        row: Option<usize>,
    },
    Search(Split),
    Classic {
        depth: usize,
    },
}

impl Division {
    pub fn branching(self) -> Option<Branching> {
        if let Self::Search(split) = self { Some(split.branching) } else { None }
    }

    pub fn depth(self) -> Option<usize> {
        match self {
            Self::Join | Self::Squares { .. } => None,
            Self::Search(Split { depth, .. }) | Self::Classic { depth } => Some(depth),
        }
    }
}

impl Work {
    pub fn method(&self) -> Method {
        match self.division {
            Division::Join | Division::Squares { .. } => Method::Join,
            Division::Search(_) => Method::Search,
            Division::Classic { .. } => Method::Classic,
        }
    }

    /// Reads what it displays as, and nothing else.
    pub fn parse(text: &str, scheme: Scheme) -> Option<Self> {
        let field = |key: &str| text.split(' ').find_map(|field| field.strip_prefix(key)?.strip_prefix('='));
        let read = || {
            let mut board = Board::new(field("n")?.parse().ok()?).ok()?;
            for (key, mark) in [("queens", Board::place as fn(&mut _, _) -> _), ("blocked", Board::block)] {
                for square in field(key).into_iter().flat_map(|list| list.split(';')) {
                    let square = Square::parse(square, board.size()).ok()?;
                    mark(&mut board, square).ok()?;
                }
            }
            let depth = || field("depth")?.parse().ok();
            let division = match field("method")? {
                "join" => match field("squares") {
                    None => Division::Join,
                    Some("all") => Division::Squares { row: None },
                    Some(row) => Division::Squares { row: Some(row.parse::<usize>().ok()?.checked_sub(1)?) },
                },
                "classic" => Division::Classic { depth: depth()? },
                _ => Division::Search(Split { branching: field("branching")?.parse().ok()?, depth: depth()? }),
            };
            let has_scheme = scheme == Scheme::Fixed || !board.is_constrained();
            has_scheme.then_some(Self { board, division, scheme })
        };
        read().filter(|work| work.to_string() == text)
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n={} method={}", self.board.size(), self.method())?;
        self.division.branching().iter().try_for_each(|branching| write!(f, " branching={branching}"))?;
        self.division.depth().iter().try_for_each(|depth| write!(f, " depth={depth}"))?;
        if let Division::Squares { row } = self.division {
            write!(f, " squares={}", row.map_or("all".to_owned(), |row| (row + 1).to_string()))?;
        }
        let lists: [Vec<Square>; 2] = [self.board.queens().collect(), self.board.blocked().collect()];
        for (key, squares) in ["queens", "blocked"].iter().zip(lists).filter(|(_, squares)| !squares.is_empty()) {
            write!(f, " {key}={}", squares.iter().map(Square::to_string).collect::<Vec<_>>().join(";"))?;
        }
        Ok(())
    }
}
