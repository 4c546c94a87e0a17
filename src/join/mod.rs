//! The colour join: count the queens on black and on white squares apart, and multiply.
//!
//! A diagonal has one colour, so the two colours can clash only in a row or a column. If black takes
//! the rows R and the columns C, white takes all the others:
//!
//! ```text
//! Q(N) = sum over R, C of  black(R, C) x white(not R, not C)
//! ```
//!
//! Each colour is two quarter lattices that share only diagonals, so `black(R, C)` is a join of two
//! lists of placements. `docs/colour-join.md` has the whole argument, and
//! `textbook/join.rs` is the same count in plain code.
//!
//! | Files | Job |
//! | --- | --- |
//! | `lines`, `level` | Which units and cells are counted, and with what weights. |
//! | `patch`, `layout`, `cost`, `open` | Units gathered into tasks. |
//! | `lattice`, `sort`, `block`, `query`, `list` | Placements, and the lists made of them. |
//! | `dense`, `sparse`, `table`, `unit` | Counting one unit. |
//! | `tile`, `shelf`, `cpu` | Counting many within a memory budget. |

pub mod block;
mod cost;
mod cpu;
pub mod dense;
pub mod lattice;
pub mod layout;
pub mod level;
pub mod lines;
pub mod list;
pub mod open;
pub mod patch;
pub mod query;
pub mod shelf;
mod sort;
pub mod sparse;
mod table;
#[cfg(test)]
mod tests;
pub mod tile;
pub mod unit;

pub use cpu::CpuJoin;
pub use list::Shape;
