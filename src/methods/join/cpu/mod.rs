//! The join on the CPU.
//!
//! | Files | Job |
//! | --- | --- |
//! | `bands`, `fit` | How large bands and tiles may be. |
//! | `joiner`, `band_counter` | Counting one band. |
//! | `lone_route`, `sample` | Counting one route by itself, for estimates and to check a GPU. |
//! | `plan`, `proof` | A whole count, after a self-test. |
//! | `squares` | The same, by square. |

mod band_counter;
mod bands;
pub mod fit;
mod joiner;
pub mod lone_route;
pub mod plan;
pub mod proof;
mod sample;
pub mod squares;
#[cfg(test)]
mod tests;
