//! Counts by square, and the checks that they must pass.

use std::collections::HashMap;
use std::time::Duration;

use super::parallel::ParallelCount;
use super::request::Request;
use super::setup::Setup;
use crate::board::Board;
use crate::board::published;
use crate::board::square::Square;
use crate::checkpoint::run_time::RunTime;
use crate::error::Error;
use crate::methods::join::cpu::squares::square_number;
use crate::methods::method::Method;
use crate::methods::work::{Division, Work};
use crate::run::clock::Stopwatch;
use crate::run::task::Scheme;

/// How many solutions have a queen on each square of some rows. [`Counter::squares`](crate::Counter::squares) makes one.
#[derive(Clone, Debug)]
pub struct Squares {
    rows: Vec<(usize, Vec<u128>)>,
    setup: Setup,
    elapsed: Duration,
    run_times: Vec<RunTime>,
}

impl Squares {
    /// Each row's number from 0, with a count for each of its columns.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &[u128])> {
        self.rows.iter().map(|(row, counts)| (*row, &counts[..]))
    }

    /// How it ran.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Wall time, with that of earlier runs on the checkpoint.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// As [`Outcome::run_times`](crate::Outcome::run_times).
    pub fn run_times(&self) -> &[RunTime] {
        &self.run_times
    }

    pub(crate) fn count(request: &Request, size: usize, row: Option<usize>) -> Result<Self, Error> {
        let board = Board::new(size)?;
        refuse_unfit(request, size, row)?;
        Request { method: Method::Join, ..request.clone() }.method_for(&board)?;
        let control = &request.engine.control;
        control.set_progress(0.0);

        let began = Stopwatch::start();
        let division = Division::Squares { row: row.map(|row| row.min(size - 1 - row)) };
        let work = Work { board, division, scheme: Scheme::Fixed };
        let mut parallel = ParallelCount::new(request, work, request.files.open(control)?, began)?;
        let tally = parallel.count(request)?;
        control.set_progress(1.0);
        let (elapsed, run_times) = parallel.times();

        // A square that no task has is in no solution.
        let sums: HashMap<u8, u128> = tally.subtotals().collect();
        let count = |row, column| sums.get(&square_number(Square { row, column }, size)).copied().unwrap_or(0);
        let rows = (0..size).filter(|&own| row.is_none_or(|row| row == own));
        let rows: Vec<_> = rows.map(|row| (row, (0..size).map(|column| count(row, column)).collect())).collect();
        match fault(size, &rows) {
            Some(fault) => Err(Error::WrongCount(format!("by square, for N = {size}, {fault}"))),
            None => Ok(Self { rows, setup: parallel.setup, elapsed, run_times }),
        }
    }
}

fn refuse_unfit(request: &Request, size: usize, row: Option<usize>) -> Result<(), Error> {
    let problem = if let Some(row) = row.filter(|&row| row >= size) {
        format!("a board of {size} rows has no row {}, counted from 1", row as u128 + 1)
    } else if !matches!(request.method, Method::Auto | Method::Join) || request.engine.is_on_gpu() {
        "only the join on the CPU counts by square".to_owned()
    } else if request.files.shard.is_some() || request.double_check || request.classes {
        "a count by square has no shards, second pass or symmetry classes".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::Unsupported(problem))
}

/// The first check that these rows fail. Mirror images were used to count them, but the transpose was not.
fn fault(size: usize, rows: &[(usize, Vec<u128>)]) -> Option<String> {
    let sum = |counts: &mut dyn Iterator<Item = u128>| counts.fold(0, u128::saturating_add);
    let mut lines: Vec<(&str, usize, u128)> =
        rows.iter().map(|(row, counts)| ("row", *row, sum(&mut counts.iter().copied()))).collect();
    let is_whole = rows.len() == size;
    if is_whole {
        lines.extend((0..size).map(|column| ("column", column, sum(&mut rows.iter().map(|(_, own)| own[column])))));
    }
    let (total, source) = match published::total(size) {
        Some((total, source)) => (total, source.to_string()),
        None => (lines.first()?.2, "the first row".to_owned()),
    };
    if Board::new(size).is_ok_and(|board| total > board.most_solutions()) {
        return Some(format!("{source} has more solutions than the board could"));
    }
    if let Some((kind, line, found)) = lines.into_iter().find(|&(.., found)| found != total) {
        return Some(format!("{kind} {} adds up to {found}, but {source} gives {total}", line + 1));
    }
    let count = |square: Square| rows[square.row].1[square.column];
    let mut squares = (0..size).filter(|_| is_whole).flat_map(|row| (0..row).map(move |column| Square { row, column }));
    squares.find_map(|square| {
        let image = Square { row: square.column, column: square.row };
        let [own, other] = [square, image].map(count);
        (own != other).then(|| format!("square {square} has {own} solutions, but its image {image} has {other}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_row_column_or_image_is_a_fault() {
        let fault_after = |changes: &[(usize, usize, i8)]| {
            // Ten solutions, and two on each square.
            let mut rows: Vec<_> = (0..5).map(|row| (row, vec![2u128; 5])).collect();
            for &(row, column, change) in changes {
                rows[row].1[column] = (2 + change) as u128;
            }
            fault(5, &rows).unwrap_or_default()
        };
        assert_eq!(fault_after(&[]), "");
        assert!(fault_after(&[(1, 0, 1)]).starts_with("row 2 adds up to 11, but OEIS"));
        assert!(fault_after(&[(1, 0, 1), (1, 1, -1)]).starts_with("column 1 adds up to 11"));
        assert!(fault_after(&[(0, 2, 1), (0, 3, -1), (1, 2, -1), (1, 3, 1)]).starts_with("square 3,1 has 2 solutions"));
        assert!(fault(5, &[(3, vec![2, 2, 2, 2, 1])]).unwrap().starts_with("row 4 adds up to 9"));
    }
}
