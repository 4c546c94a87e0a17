//! What a checkpoint's header names: everything that decides what each task covers.

use std::fmt;

use super::{Counter, Method};
use crate::board::{Board, Square};
use crate::gpu::Device;
use crate::run::journal::Header;
use crate::run::{Plan, Scheme};
use crate::search::Split;

/// A board, and how its count is cut into tasks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    pub board: Board,
    /// The row search's split; `None` for the colour join.
    pub split: Option<Split>,
    pub scheme: Scheme,
}

impl Counter {
    /// The work of counting by `Join` or `Search`. Where a choice is left open, it follows the work
    /// that is `under_way`, so that new defaults never strand a checkpoint.
    pub(super) fn work(&self, board: &Board, method: Method, under_way: Option<&Work>) -> Work {
        let under_way = under_way.filter(|work| work.board == *board);
        let method = under_way
            .filter(|_| self.method == Method::Auto && self.device == Device::Cpu)
            .map_or(method, Work::method);
        let split = (method == Method::Search).then(|| {
            let begun = under_way.and_then(|work| work.split);
            let branching = self.branching.or(begun.map(|split| split.branching));
            Split::choose(board, branching, self.split_depth.or(begun.map(|split| split.depth)))
        });
        let scheme = match self.scheme.and_then(Scheme::numbered).or(under_way.map(|work| work.scheme)) {
            // Their tasks are the same in both.
            _ if method == Method::Search || board.size() % 2 == 1 => Scheme::Fixed,
            scheme => scheme.unwrap_or(Scheme::Sliding),
        };
        Work { board: board.clone(), split, scheme }
    }
}

impl Work {
    /// `Join` or `Search`.
    pub fn method(&self) -> Method {
        if self.split.is_some() { Method::Search } else { Method::Join }
    }

    /// Without its plan, it has no fingerprint.
    pub fn header(&self, plan: Option<&dyn Plan>) -> Header {
        let fingerprint = plan.map(Plan::fingerprint);
        Header { work: self.to_string(), scheme: self.scheme.number(), fingerprint, double_check: false }
    }

    /// Reads what [`header`](Self::header) writes, and nothing else.
    pub fn of(header: &Header) -> Result<Self, String> {
        let (text, number) = (&header.work, header.scheme);
        let scheme = Scheme::numbered(number).ok_or_else(|| {
            format!("its tasks are of scheme {number}, which this version lacks: use a later release of nqueens")
        })?;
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
            Some(Self { board, split, scheme })
        };
        read().filter(|work| work.to_string() == *text).ok_or_else(|| format!("its header names unknown work: {text}"))
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n={} method={}", self.board.size(), self.method())?;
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
