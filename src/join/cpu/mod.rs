//! The CPU's back end, as `src/gpu` is the other.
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
mod fit;
mod joiner;
pub mod lone_route;
mod plan;
mod proof;
mod sample;
mod squares;
#[cfg(test)]
mod tests;

pub use fit::fits;
pub use plan::CpuJoin;
pub use proof::prove;
pub use squares::{SquaresJoin, square_number};
