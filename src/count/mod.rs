//! From a [`Counter`] to a number: choosing the method, resuming, running, merging and estimating.
//!
//! Every rule of a count lives here, once: `setup` says which options go together, `plan` proves the
//! kernel, `recorded` compares the passes, and `total` compares with the published counts.

mod audit;
mod checkpoint;
mod counter;
mod estimate;
mod gap;
mod job;
mod merge;
mod method;
mod plan;
mod recorded;
mod setup;
#[cfg(feature = "simulator")]
pub mod simulator;
#[cfg(test)]
mod tests;
mod total;
mod work;

pub use checkpoint::Checkpoint;
pub use counter::{Counter, count, tuned};
pub use estimate::{Estimate, Interval};
pub use gap::Gap;
pub use job::{Job, Outcome};
pub use merge::Merged;
pub use method::Method;
pub use recorded::Conflict;
pub use setup::Setup;
pub use total::Total;
