//! Every solution, in lexicographic order.
//!
//! The top rows are walked in order to make subtrees of a few milliseconds each. A batch of them is
//! searched in parallel, and the results are handed out in the subtrees' order. A batch is searched
//! only when the last is used up, so a slow reader costs no memory.

use super::position::Position;
use super::rows::{Row, State};
use crate::board::solution::Solution;
use crate::board::square::Square;
use crate::board::{Board, low_bits, set_bits};
use crate::error::Error;
use crate::limits::MAX_SIZE;
use crate::run::control::Control;
use crate::run::pool::Pool;

/// The rows in a subtree. Their columns fit one `u64`, and it has at most some thousands of solutions.
const SUBTREE_ROWS: usize = 11;

/// With more rows left than this, it pays to make sure of a solution before going down.
const UNCHECKED_ROWS: usize = 15;

/// The most subtrees in a batch.
const MOST_SUBTREES: usize = 2048;

/// The top rows of some solutions.
#[derive(Clone, Copy)]
struct Prefix {
    queens: [u8; MAX_SIZE],
    len: usize,
    state: State,
}

impl Prefix {
    fn with(mut self, column: u32, row: Row) -> Self {
        self.queens[self.len] = column as u8;
        Self { len: self.len + 1, state: self.state.after(1 << column, row), ..self }
    }
}

/// The solutions of a board, in lexicographic order. See [`Board::solutions`].
pub struct Solutions {
    rows: Vec<Row>,
    /// `None` if the fixed queens attack each other.
    root: Option<Position>,
    /// Prefixes still to be searched, the next one last.
    waiting: Vec<Prefix>,
    batch: usize,
    ready: std::iter::Flatten<std::vec::IntoIter<Vec<Solution>>>,
    /// The columns that the board allows in each row, if only one solution of each class is wanted.
    unique_within: Option<Vec<u32>>,
    /// With no pool, the caller's thread does the searching.
    pool: Option<Pool>,
}

impl Board {
    /// Its solutions, in lexicographic order. They are found as they are asked for.
    ///
    /// ```
    /// let first = nqueens::Board::new(4)?.solutions().next().unwrap();
    /// assert_eq!(first.columns(), [1, 3, 0, 2]);
    /// assert_eq!(first.to_string(), ".Q..\n...Q\nQ...\n..Q.");
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn solutions(&self) -> Solutions {
        let rows = self.allowed().into_iter().map(|allowed| Row { allowed, step: 1 }).collect();
        let waiting = vec![Prefix { queens: [0; MAX_SIZE], len: 0, state: State::default() }];
        let ready = Vec::new().into_iter().flatten();
        Solutions { rows, root: Position::of(self, false), waiting, batch: 1, ready, unique_within: None, pool: None }
    }
}

impl Solutions {
    /// Searches on this many threads. The order stays the same.
    pub fn threads(mut self, threads: usize) -> Result<Self, Error> {
        self.pool = Some(Pool::new(threads, &[], Control::new())?);
        Ok(self)
    }

    /// Keeps one solution of each symmetry class that occurs: the least that the board allows. On an
    /// empty board that is the [least of its class](Solution::is_least_of_class).
    #[must_use]
    pub fn unique(mut self) -> Self {
        self.unique_within.get_or_insert_with(|| self.rows.iter().map(|row| row.allowed).collect());
        let size = self.rows.len();
        // A solution with its top queen on the right comes after its mirror image.
        if size > 0 && self.rows.iter().all(|row| row.allowed == low_bits(size)) {
            self.rows[0].allowed = low_bits(size.div_ceil(2));
        }
        self
    }

    fn next_subtree(&mut self) -> Option<Prefix> {
        let root = self.root?;
        loop {
            let prefix = self.waiting.pop()?;
            let left = self.rows.len() - prefix.len;
            if left <= SUBTREE_ROWS {
                return Some(prefix);
            }
            if left > UNCHECKED_ROWS {
                let queens = (0..prefix.len).map(|row| Square { row, column: prefix.queens[row].into() });
                let open = queens.filter(|queen| root.open_rows >> queen.row & 1 == 1);
                if !open.fold(root, Position::with).has_solution() {
                    continue;
                }
            }
            let row = self.rows[prefix.len];
            let columns = (0..MAX_SIZE as u32).rev().filter(|column| prefix.state.free(row) >> column & 1 == 1);
            self.waiting.extend(columns.map(|column| prefix.with(column, row)));
        }
    }
}

impl Iterator for Solutions {
    type Item = Solution;

    fn next(&mut self) -> Option<Solution> {
        loop {
            if let Some(solution) = self.ready.next() {
                return Some(solution);
            }
            let subtrees: Vec<Prefix> = (0..self.batch).map_while(|_| self.next_subtree()).collect();
            if subtrees.is_empty() {
                return None;
            }
            // Small at first, for a reader who wants only a few.
            self.batch = (2 * self.batch).min(MOST_SUBTREES);
            let rows = &self.rows[..];
            let unique_within = &self.unique_within;
            let search = |i: usize| {
                let mut found = search(rows, subtrees[i]);
                if let Some(allowed) = unique_within {
                    let fits = |image: &Solution| {
                        image.columns().iter().zip(allowed).all(|(column, row)| row >> column & 1 == 1)
                    };
                    found.retain(|solution| solution.is_least_among(fits));
                }
                found
            };
            // Only a failure to start its threads can halt the pool, and this thread can do without them.
            let shared =
                self.pool.as_ref().and_then(|pool| pool.map(subtrees.len(), pool.threads(), |i| Ok(search(i))).ok());
            let found = shared.unwrap_or_else(|| (0..subtrees.len()).map(search).collect());
            self.ready = found.into_iter().flatten();
        }
    }
}

/// A subtree's solutions. It is expanded a row at a time, which keeps the order and, unlike a
/// recursion, needs no branch to drop a child that leaves one of the next three rows no square.
fn search(rows: &[Row], prefix: Prefix) -> Vec<Solution> {
    const COLUMN_BITS: usize = 5;
    // Each state has the columns of its queens below the prefix, packed from the low end.
    let mut parents = vec![(prefix.state, 0u64)];
    let mut children = Vec::new();
    for (depth, &row) in rows[prefix.len..].iter().enumerate() {
        // A row past the bottom never drops one.
        let ahead = [1, 2, 3].map(|i| rows.get(prefix.len + depth + i).map_or((0, 1), |row| (row.allowed, 0)));
        let row = Row { step: 1, ..row };
        children
            .resize(parents.iter().map(|(state, _)| state.free(row).count_ones() as usize).sum(), Default::default());
        let mut born = 0;
        for &(state, queens) in &parents {
            for column in set_bits(state.free(row)) {
                let child = state.after(1 << column, row);
                let mut below = child;
                let mut alive = true;
                for (allowed, spared) in ahead {
                    let row = Row { allowed, step: 1 };
                    alive &= below.free(row) | spared != 0;
                    below = below.after(0, row);
                }
                children[born] = (child, queens | (column as u64) << (COLUMN_BITS * depth));
                born += usize::from(alive);
            }
        }
        children.truncate(born);
        std::mem::swap(&mut parents, &mut children);
    }
    let solution = |&(_, packed): &(State, u64)| {
        let mut queens = prefix.queens;
        for (depth, queen) in queens[prefix.len..rows.len()].iter_mut().enumerate() {
            *queen = (packed >> (COLUMN_BITS * depth)) as u8 % MAX_SIZE as u8;
        }
        Solution::new(&queens[..rows.len()])
    };
    parents.iter().map(solution).collect()
}
