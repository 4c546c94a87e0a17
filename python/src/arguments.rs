//! From Python's values to the library's. A wrong type is a `TypeError`, and a wrong value a `ValueError`.

use nqueens::{Board, Error, Square};
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;

/// A whole number from 0.
#[derive(Clone, Copy)]
pub struct Index(pub usize);

impl FromPyObject<'_, '_> for Index {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        match value.extract() {
            Err::<_, PyErr>(error) if error.is_instance_of::<PyOverflowError>(value.py()) => {
                Err(PyValueError::new_err(format!("{} is negative, or far too large", *value)))
            }
            extracted => extracted.map(Self),
        }
    }
}

/// For a wrong type it says what was `expected`, since PyO3's own messages speak of Rust's types.
pub fn extract<'py, T>(value: &Bound<'py, PyAny>, expected: &str) -> PyResult<T>
where
    T: for<'a> FromPyObject<'a, 'py, Error = PyErr>,
{
    value.extract().map_err(|error: PyErr| match error.is_instance_of::<PyTypeError>(value.py()) {
        true => PyTypeError::new_err(format!("expected {expected}, not {value:?}")),
        false => error,
    })
}

/// [`Board::place`] or [`Board::block`].
type Marker = fn(&mut Board, Square) -> Result<(), Error>;

/// The library's own message counts from 1, so this has another.
pub fn mark(board: &mut Board, square: Square, marker: Marker) -> PyResult<()> {
    let Square { row, column } = square;
    let size = board.size();
    marker(board, square).map_err(|_| {
        PyValueError::new_err(format!(
            "({row}, {column}) is off the {size} x {size} board: rows and columns count from 0"
        ))
    })
}

/// The queens and the blocked squares may be any iterables of (row, column).
pub fn board(Index(size): Index, queens: Option<&Bound<PyAny>>, blocked: Option<&Bound<PyAny>>) -> PyResult<Board> {
    let mut board = Board::new(size).map_err(crate::exception)?;
    for (squares, marker) in [(queens, Board::place as Marker), (blocked, Board::block)] {
        for square in squares.map(PyAnyMethods::try_iter).transpose()?.into_iter().flatten() {
            let [Index(row), Index(column)] = extract(&square?, "each square as (row, column)")?;
            mark(&mut board, Square { row, column }, marker)?;
        }
    }
    Ok(board)
}
