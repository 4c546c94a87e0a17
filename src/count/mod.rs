//! From a request to a total: choosing the method, resuming, running and estimating.
//!
//! | Files | Job |
//! | --- | --- |
//! | `request`, `engine`, `files` | The options of a count, and which of them go together. |
//! | `setup` | What the options come to. |
//! | `job`, `parallel`, `backlog` | Running the count, less what its checkpoints hold. |
//! | `outcome`, `total` | How it ended, and the comparison with the published count. |
//! | `squares`, `estimate`, `sampling`, `gpu_time`, `simulator` | The same work by square, as a sample, to rate a GPU, or timed piece by piece. |

mod backlog;
pub mod engine;
pub mod estimate;
pub mod files;
pub mod gpu_time;
pub mod job;
pub mod outcome;
mod parallel;
pub mod request;
mod sampling;
pub mod setup;
#[cfg(feature = "simulator")]
pub mod simulator;
pub mod squares;
pub mod total;
