//! What a checkpoint's header names: everything that decides what each task covers.

use std::fmt;

use super::{Counter, Method};
use crate::board::{Board, Square};
use crate::classic;
use crate::gpu::Device;
use crate::run::Scheme;
use crate::run::journal::Header;
use crate::search::{Branching, Split};

/// A board, and how its count is cut into tasks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    pub board: Board,
    pub approach: Approach,
    pub scheme: Scheme,
}

/// A parallel method, with the choices that decide its tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approach {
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

impl Approach {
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

impl Counter {
    /// The work of counting by a parallel method. Where a choice is left open, it follows the work
    /// that is `under_way`, so that new defaults never strand a checkpoint.
    pub(super) fn work(&self, board: &Board, method: Method, under_way: Option<&Work>) -> Work {
        let under_way = under_way.filter(|work| work.board == *board);
        let method = under_way
            .filter(|_| self.method == Method::Auto && self.device == Device::Cpu)
            .map_or(method, Work::method);
        let begun = under_way.map(|work| work.approach);
        let depth = self.split_depth.or(begun.and_then(Approach::depth));
        let approach = match method {
            Method::Search => {
                Approach::Search(Split::choose(board, self.branching.or(begun.and_then(Approach::branching)), depth))
            }
            Method::Classic => {
                Approach::Classic { depth: depth.unwrap_or(classic::usual_depth(board.size())).min(board.size()) }
            }
            _ => Approach::Join,
        };
        let scheme = match under_way.map(|work| work.scheme).or(self.tuning.map(|(_, scheme)| scheme)) {
            // Their tasks are the same in both.
            _ if method != Method::Join || board.size() % 2 == 1 || board.is_constrained() => Scheme::Fixed,
            scheme => scheme.unwrap_or(Scheme::Sliding),
        };
        Work { board: board.clone(), approach, scheme }
    }
}

impl Work {
    pub fn method(&self) -> Method {
        match self.approach {
            Approach::Join | Approach::Squares { .. } => Method::Join,
            Approach::Search(_) => Method::Search,
            Approach::Classic { .. } => Method::Classic,
        }
    }

    /// Without its plan, it has no fingerprint.
    pub fn header(&self, fingerprint: Option<u32>) -> Header {
        Header { work: self.to_string(), scheme: self.scheme.number(), fingerprint, double_check: false }
    }

    /// Reads what [`header`](Self::header) writes, and nothing else.
    pub fn of(header: &Header) -> Result<Self, String> {
        let text = &header.work;
        let number = header.scheme;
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
            let depth = || field("depth")?.parse().ok();
            let approach = match field("method")? {
                "join" => match field("squares") {
                    None => Approach::Join,
                    Some("all") => Approach::Squares { row: None },
                    Some(row) => Approach::Squares { row: Some(row.parse::<usize>().ok()?.checked_sub(1)?) },
                },
                "classic" => Approach::Classic { depth: depth()? },
                _ => Approach::Search(Split { branching: field("branching")?.parse().ok()?, depth: depth()? }),
            };
            let has_scheme = scheme == Scheme::Fixed || !board.is_constrained();
            has_scheme.then_some(Self { board, approach, scheme })
        };
        read().filter(|work| work.to_string() == *text).ok_or_else(|| format!("its header names unknown work: {text}"))
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n={} method={}", self.board.size(), self.method())?;
        self.approach.branching().iter().try_for_each(|branching| write!(f, " branching={branching}"))?;
        self.approach.depth().iter().try_for_each(|depth| write!(f, " depth={depth}"))?;
        if let Approach::Squares { row } = self.approach {
            write!(f, " squares={}", row.map_or("all".to_owned(), |row| (row + 1).to_string()))?;
        }
        let lists: [Vec<Square>; 2] = [self.board.queens().collect(), self.board.blocked().collect()];
        for (key, squares) in ["queens", "blocked"].iter().zip(lists).filter(|(_, squares)| !squares.is_empty()) {
            write!(f, " {key}={}", squares.iter().map(Square::to_string).collect::<Vec<_>>().join(";"))?;
        }
        Ok(())
    }
}
