//! Adding up checkpoints, and checking what they hold.
//!
//! | Files | Job |
//! | --- | --- |
//! | `examine` | A merge from start to end. |
//! | `sums`, `gap` | What the finished tasks come to, and the runs that would do the rest. |
//! | `audit`, `selection`, `recount` | Which tasks to count again, and counting them. |
//! | `mend` | Setting aside the records that prove wrong. |
//! | `evidence`, `merged` | What all that has shown. |

pub mod audit;
pub mod evidence;
pub mod examine;
pub mod gap;
mod mend;
pub mod merged;
mod recount;
mod selection;
mod sums;
