//! The one runner behind every fast count.
//!
//! A method is a [`Plan`]: it says what its tasks are and how to count them. Threads, progress,
//! stopping, shards and checkpoints are written once, here.

pub mod clock;
mod control;
pub mod cpus;
mod helpers;
pub mod journal;
pub mod limits;
pub mod memory;
mod pool;
mod results;
mod schedule;
pub mod shard;
mod task;
mod threads;
mod timeline;
#[cfg(feature = "simulator")]
pub mod trace;

pub use control::{Control, Halt, Stopped};
pub use helpers::Helpers;
pub use limits::MAX_THREADS;
pub use pool::Pool;
#[cfg(feature = "cuda")]
pub use pool::catch_panic;
pub use results::{Ending, MachineFault, Tally, TaskResults};
pub use schedule::Schedule;
pub use task::{Needs, Pass, Plan, Probe, Record, Sampler, Scheme, Sides, Task, TaskName};
pub use timeline::{Span, Timeline};
