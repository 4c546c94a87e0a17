//! Building what is joined: queries from the even columns, and trees of blocks from the odd ones.
//!
//! | Files | Job |
//! | --- | --- |
//! | `placements` | Finding the placements of a lattice. |
//! | `sort`, `partition`, `cluster`, `lanes` | Ordering them, by column set or by the diagonals that they share. |
//! | `squares`, `queries`, `steps`, `bunches` | Queries, for the CPU and in two forms for a GPU. |
//! | `block`, `tree` | Blocks, and the tree that filters queries on their way to them. |
//! | `spec`, `footprint` | Which list is which, and what it will take. |
//! | `renumbering` | The diagonals of one list, as another numbers them. |

pub mod block;
pub mod bunches;
mod cluster;
pub mod footprint;
mod lanes;
mod partition;
pub mod placements;
pub mod queries;
pub mod renumbering;
mod sort;
pub mod spec;
pub mod squares;
pub mod steps;
#[cfg(test)]
mod tests;
pub mod tree;
