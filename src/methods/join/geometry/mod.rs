//! The mathematics: which cells are counted, and which lattices they are made of. It builds no list.
//!
//! | Files | Job |
//! | --- | --- |
//! | `lines`, `families`, `diagonals` | Sets of rows, columns and diagonals, and their numbers. |
//! | `allowed` | The squares and the symmetries of a board with constraints. |
//! | `unit`, `spread`, `level` | Levels and their units. |
//! | `lattice`, `lengths` | A colour's two lattices, and how many placements to expect on each. |
//! | `circle`, `symmetry` | Sliding rows, and the weights of units and cells. |
//! | `frame`, `home` | Folded columns, and shifted rows that share a list. |

pub mod allowed;
pub mod circle;
pub mod diagonals;
pub mod families;
pub mod frame;
pub mod home;
pub mod lattice;
pub mod lengths;
pub mod level;
pub mod lines;
mod spread;
mod symmetry;
#[cfg(test)]
mod tests;
pub mod unit;
