//! The row search: place a queen in each row, and visit every solution.
//!
//! It shares no counting code with the colour join, so each checks the other. It also lists solutions, which the
//! join cannot, and is the faster where most squares are blocked. `docs/row-search.md` describes the method.

mod border;
pub mod choice;
mod fewest;
mod kernel;
pub mod list;
pub mod plan;
mod position;
mod rows;
pub mod symmetric;
#[cfg(test)]
mod tests;
