//! Refusals, each with its line.

use super::items::{Items, words};

/// Why the input is not boards. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ReadError {
    pub line: usize,
    pub cause: String,
}

pub type Result<T, E = ReadError> = std::result::Result<T, E>;

/// Blames a line for an error.
pub fn at<E: ToString>(line: usize) -> impl Fn(E) -> ReadError {
    move |cause| ReadError { line, cause: cause.to_string() }
}

/// The error for text that is neither items nor a remark.
pub fn refusal(line: usize, text: &str) -> ReadError {
    let is_odd = |word: &&str| !matches!(Items::parse(word), Ok(Some(_)));
    let odd: String = words(text).find(is_odd).unwrap_or(text.trim()).chars().take(40).collect();
    at(line)(format!("this could be part of a board, but {odd:?} is no square or column; start a remark with \"# \""))
}
