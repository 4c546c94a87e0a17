//! The Python module: it converts arguments, calls the library, and converts what comes back.
//!
//! The comments on its items are their docstrings, and `nqueens/_native.pyi` has their types.

mod arguments;
mod background;

use std::time::{Duration, Instant};

use nqueens::{Control, Counter, Error, Solution, Square};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use arguments::{Index, board};
use background::Background;

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::{Solutions, count, is_solution, solutions};
}

fn exception(error: Error) -> PyErr {
    match error {
        Error::BoardTooLarge(_) | Error::OffBoard { .. } | Error::BadThreadCount(_) | Error::Unsupported(_) => {
            PyValueError::new_err(error.to_string())
        }
        Error::TooLittleMemory { .. } => PyMemoryError::new_err(error.to_string()),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

/// The number of ways to place n queens on an n x n board, with none attacking another.
///
/// `queens` are squares that must have a queen, and `blocked` those that must not. Each is
/// (row, column), from 0 at the top left. By default it uses every CPU.
///
/// `progress` is called with the share that is done, about ten times a second, and with 1.0 at the
/// end. It runs on the caller's thread, and an exception from it stops the count.
///
/// Other Python threads run meanwhile, and Ctrl-C stops it. It raises ValueError if n is not
/// from 0 to 32, a square is off the board, or `threads` is not from 1 to 4096.
///
/// >>> count(8)
/// 92
/// >>> count(8, queens=[(0, 0)])
/// 4
#[pyfunction]
#[pyo3(signature = (n, *, queens = None, blocked = None, threads = None, progress = None))]
fn count(
    py: Python,
    n: Index,
    queens: Option<&Bound<PyAny>>,
    blocked: Option<&Bound<PyAny>>,
    threads: Option<Index>,
    progress: Option<&Bound<PyAny>>,
) -> PyResult<u128> {
    if let Some(other) = progress.filter(|progress| !progress.is_callable()) {
        return Err(PyTypeError::new_err(format!("expected a function for progress, not {other:?}")));
    }
    let tell = |share: f64| progress.map_or(Ok(()), |progress| progress.call1((share,)).map(drop));
    let board = board(n, queens, blocked)?;
    let control = Control::new();
    let counter =
        threads.into_iter().fold(Counter::new().control(&control), |counter, Index(own)| counter.threads(own));
    let counting = Background::start(std::iter::once_with(move || counter.count_board(&board)))?;
    let mut told = Instant::now();
    let tell_when_due = || {
        if told.elapsed() >= PROGRESS_EVERY {
            // Only a finished count is at 1.
            tell(control.progress().min(1f64.next_down()))?;
            told = Instant::now();
        }
        Ok(())
    };
    let counted = counting.next_while(py, tell_when_due).inspect_err(|_| control.cancel())?;
    let solutions = counted.unwrap_or(Err(Error::Panicked)).map_err(exception)?;
    tell(1.0)?;
    Ok(solutions)
}

/// The solutions, in lexicographic order. Each is a tuple with the column of each row's queen.
///
/// They are found as they are asked for. The arguments and the errors are those of `count`.
///
/// >>> next(solutions(8))
/// (0, 4, 7, 5, 2, 6, 1, 3)
#[pyfunction]
#[pyo3(signature = (n, *, queens = None, blocked = None))]
fn solutions(n: Index, queens: Option<&Bound<PyAny>>, blocked: Option<&Bound<PyAny>>) -> PyResult<Solutions> {
    Background::start(board(n, queens, blocked)?.solutions()).map(Solutions)
}

/// The iterator that `solutions` returns.
#[pyclass(frozen, module = "nqueens")]
struct Solutions(Background<Solution>);

#[pymethods]
impl Solutions {
    fn __iter__(this: Bound<Self>) -> Bound<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        self.0.next(py)?.map(|solution| PyTuple::new(py, solution.columns())).transpose()
    }
}

/// Whether no two queens attack each other, given the column of each row's queen, from 0.
///
/// It raises ValueError if a column is off the board, or there are more than 32.
///
/// >>> is_solution((1, 3, 0, 2))
/// True
#[pyfunction]
fn is_solution(columns: &Bound<PyAny>) -> PyResult<bool> {
    let columns: Vec<Index> = arguments::extract(columns, "a sequence of whole numbers")?;
    let mut board = nqueens::Board::new(columns.len()).map_err(exception)?;
    for (row, Index(column)) in columns.into_iter().enumerate() {
        arguments::mark(&mut board, Square { row, column }, nqueens::Board::place)?;
    }
    Ok(board.check().is_ok())
}
