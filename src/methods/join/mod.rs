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
//! lists of placements. `docs/colour-join.md` works through a board, and
//! `textbook/join.rs` is the same count in plain code.
//!
//! Each part uses only those above it, and `.ci/check-layers` sees to that.
//!
//! | Part | Job |
//! | --- | --- |
//! | [`geometry`] | The mathematics. |
//! | [`tasks`] | What checkpoints depend on. |
//! | [`tuning`] | The thresholds that no count depends on. |
//! | [`lists`] | Building what is joined. |
//! | [`loops`] | The inner loops. |
//! | [`schedule`] | What to join when, within the memory. |
//! | [`cpu`], [`gpu`] | The two back ends. |
//!
//! `docs/join-reference.md` defines the terms, with a diagram of how they hold one another.

pub mod cpu;
pub mod geometry;
pub mod gpu;
pub mod lists;
pub mod loops;
pub mod schedule;
pub mod tasks;
#[cfg(test)]
pub mod testing;
pub mod tuning;
