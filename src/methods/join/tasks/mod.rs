//! What checkpoints and shards depend on: the units of each task, and its cost.
//!
//! None of it may change within a scheme. So it uses nothing that is tuned: neither `tuning` nor the frames.
//!
//! | Files | Job |
//! | --- | --- |
//! | `shape` | Which units a task has. |
//! | `cost`, `portion` | What a unit is expected to take. |
//! | `forecast` | What a whole board is, for choosing a method. |
//! | `layout` | All the tasks of a count. |
//! | `open` | Adding up a task's pieces. |

mod cost;
pub mod forecast;
pub mod layout;
pub mod open;
mod portion;
pub mod shape;
#[cfg(test)]
mod tests;
