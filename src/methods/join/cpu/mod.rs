//! The join on the CPU.
//!
//! | Files | Job |
//! | --- | --- |
//! | `bands`, `tree_sizes`, `fit` | How large bands, trees and tiles may be. |
//! | `joiner`, `widths`, `band_counter` | Counting one band. |
//! | `lone_route`, `sample`, `task_samples` | Counting one route by itself, for estimates and to check a GPU. |
//! | `tile_bands`, `plan`, `proof` | A whole count, after a self-test. |
//! | `profile` | The time of each level, for tuning. |
//! | `squares` | The same, by square. |

mod band_counter;
mod bands;
pub mod fit;
mod joiner;
pub mod lone_route;
pub mod plan;
pub mod profile;
pub mod proof;
mod sample;
pub mod squares;
mod task_samples;
#[cfg(test)]
mod tests;
mod tile_bands;
mod tree_sizes;
mod widths;
