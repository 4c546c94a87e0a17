//! What a checkpoint's header names: everything that decides what each task covers.

use std::fmt;

use super::Method;
use crate::board::{Board, Square};
use crate::run::Pass;
use crate::search::Split;

/// A board, and how its count is cut into tasks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    /// What is counted.
    pub board: Board,
    /// The row search's split; `None` for the colour join.
    pub split: Option<Split>,
    /// Whether there is a second pass.
    pub double_check: bool,
}

impl Work {
    /// `Join` or `Search`.
    pub fn method(&self) -> Method {
        if self.split.is_some() { Method::Search } else { Method::Join }
    }

    /// The arguments that make `nqueens count` do this work.
    pub fn arguments(&self) -> Vec<String> {
        let mut words = vec![self.board.size().to_string(), "--method".to_owned(), self.method().to_string()];
        let mut option = |name: &str, value: String| words.extend([name.to_owned(), value]);
        if let Some(Split { branching, depth }) = self.split {
            option("--branching", branching.to_string());
            option("--split-depth", depth.to_string());
        }
        self.board.queens().for_each(|square| option("--queen", square.to_string()));
        self.board.blocked().for_each(|square| option("--block", square.to_string()));
        words.extend(self.double_check.then(|| "--double-check".to_owned()));
        words
    }

    pub(super) fn passes(&self) -> &'static [Pass] {
        Pass::all(self.double_check)
    }

    /// Reads what `Display` writes, and nothing else.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let field = |key: &str| text.split(' ').find_map(|field| field.strip_prefix(key)?.strip_prefix('='));
        let read = || {
            let mut board = Board::new(field("n")?.parse().ok()?).ok()?;
            for (key, mark) in [("queens", Board::place as fn(&mut _, _) -> _), ("blocked", Board::block)] {
                for square in field(key).into_iter().flat_map(|list| list.split(';')) {
                    let square = Square::parse(square, board.size()).ok()?;
                    mark(&mut board, square).ok()?;
                }
            }
            let split = match field("method")? {
                "join" if !board.is_constrained() => None,
                _ => Some(Split { branching: field("branching")?.parse().ok()?, depth: field("depth")?.parse().ok()? }),
            };
            Some(Self { board, split, double_check: field("passes")? == "2" })
        };
        read().filter(|work| work.to_string() == text).ok_or_else(|| format!("its header names unknown work: {text}"))
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n={} method={} passes={}", self.board.size(), self.method(), self.passes().len())?;
        if let Some(Split { branching, depth }) = self.split {
            write!(f, " branching={branching} depth={depth}")?;
        }
        let lists: [Vec<Square>; 2] = [self.board.queens().collect(), self.board.blocked().collect()];
        for (key, squares) in ["queens", "blocked"].iter().zip(lists).filter(|(_, squares)| !squares.is_empty()) {
            write!(f, " {key}={}", squares.iter().map(Square::to_string).collect::<Vec<_>>().join(";"))?;
        }
        Ok(())
    }
}
