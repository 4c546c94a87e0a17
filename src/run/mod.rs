//! The one runner behind every parallel count. It touches no file.
//!
//! A method is a [`Plan`](plan::Plan): it says what its tasks are and how to count them. Threads, progress,
//! stopping and shards are written once, here.
//!
//! | Files | Job |
//! | --- | --- |
//! | `task`, `plan`, `sampler`, `shard` | What a task is, what a method says about its own, and dealing them out. |
//! | `threads`, `pool`, `schedule`, `helpers` | Starting the workers, and sharing the work among them. |
//! | `tally`, `results` | Adding up what they find. |
//! | `control`, `budget` | Progress, stopping, and the limit on memory. |
//! | `clock`, `activity`, `timeline`, `trace` | Where the time goes. |

pub mod activity;
pub mod budget;
pub mod clock;
pub mod control;
pub mod helpers;
pub mod plan;
pub mod pool;
pub mod results;
pub mod sampler;
pub mod schedule;
pub mod shard;
pub mod tally;
pub mod task;
mod threads;
pub mod timeline;
#[cfg(feature = "simulator")]
pub mod trace;
