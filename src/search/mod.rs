//! The row search: place a queen in each row, and visit every solution.
//!
//! It shares no counting code with the colour join, so each checks the other. It also does what the
//! join cannot: boards with fixed queens and blocked squares, and listing. `docs/row-search.md`
//! describes the method.

mod border;
mod choice;
mod fewest;
mod kernel;
pub mod list;
mod plan;
mod position;
mod rows;
pub mod symmetric;
#[cfg(test)]
mod tests;

pub use plan::{Branching, RowSearch, Split};
