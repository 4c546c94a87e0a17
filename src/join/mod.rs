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
//! | Files | Job |
//! | --- | --- |
//! | `lines`, `level`, `circle` | Which units and cells are counted, and with what weights. |
//! | `layout`, `open`, `cost`, `portion` | Units gathered into tasks, and what those should take. |
//! | `frame`, `lattice`, `home`, `lengths`, `sort`, `partition`, `block` | Placements, and the numbers of their column sets and diagonals. |
//! | `queries`, `steps`, `bunches`, `cluster`, `tree`, `list` | The lists that are made of them. |
//! | `sieve`, `pairs`, `counters`, `flush`, `scan`, `table` | The inner loops of a join. |
//! | `tuning`, `route`, `workbench`, `alone` | The joins that count some units, band by band. |
//! | `sweeps`, `bundle`, `tile`, `shelf`, `cpu`, `proof` | Counting many within a memory budget, after a self-test. |

mod alone;
pub mod block;
pub mod bunches;
pub mod bundle;
mod circle;
mod cluster;
mod cost;
mod counters;
mod cpu;
mod flush;
mod frame;
pub mod home;
pub mod lattice;
pub mod layout;
mod lengths;
pub mod level;
pub mod lines;
pub mod list;
pub mod open;
pub mod pairs;
mod partition;
mod portion;
mod proof;
mod queries;
pub mod route;
mod scan;
pub mod shelf;
mod sieve;
mod sort;
pub mod steps;
pub mod sweeps;
pub mod table;
#[cfg(test)]
mod tests;
pub mod tile;
mod tree;
mod tuning;
mod workbench;

#[cfg(feature = "cuda")]
pub use alone::count_alone;
pub use cpu::CpuJoin;
pub use proof::prove;
pub use tuning::Tuning;
#[cfg(feature = "cuda")]
pub use tuning::{QueryForm, Technique};
