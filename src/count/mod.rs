//! From a [`Counter`] to a number: choosing the method, resuming, running, merging and estimating.
//!
//! Every rule of a count lives here, once: `setup` says which options go together, `plan` proves the
//! kernel, `recorded` compares the passes, and `total` compares with the published counts.
//!
//! | Files | Job |
//! | --- | --- |
//! | `counter`, `method`, `setup`, `work`, `plan` | Describing a count, and laying it out. |
//! | `job`, `total`, `squares`, `estimate`, `gpu_time` | Running it: in all, by square, a sample of it, or to rate a GPU. |
//! | `checkpoint`, `recorded`, `run_time` | Reading checkpoints: which of their counts stand, and what those took. |
//! | `late_checkpoint` | Beginning a checkpoint in the course of a count. |
//! | `merge`, `merged`, `gap`, `evidence` | Adding them up, and what that finds. |
//! | `audit`, `selection`, `recount`, `mend` | Counting tasks again, and setting aside the records that prove wrong. |

mod audit;
mod checkpoint;
mod counter;
mod estimate;
mod evidence;
mod gap;
mod gpu_time;
mod job;
mod late_checkpoint;
mod mend;
mod merge;
mod merged;
mod method;
mod plan;
mod recorded;
mod recount;
mod run_time;
mod selection;
mod setup;
#[cfg(feature = "simulator")]
pub mod simulator;
mod squares;
#[cfg(test)]
mod tests;
mod total;
mod work;

pub use audit::{Audit, Auditor, Each};
pub use checkpoint::{Checkpoint, Reservation};
pub use counter::{Counter, count, tuned};
pub use estimate::{Estimate, Interval};
pub use evidence::{Doubt, Evidence, SetAside};
pub use gap::Gap;
pub use job::{Job, Outcome};
pub use merged::Merged;
pub use method::Method;
pub use recorded::Conflict;
pub use run_time::RunTime;
pub use setup::Setup;
pub use squares::Squares;
pub use total::Total;
