//! Timing counts: the order of runs, their statistics, the machine, and saved results.

mod machine;
mod rounds;
mod saved;
mod statistics;
mod topology;

pub use machine::Machine;
pub use rounds::{Rounds, WallClock};
pub use saved::{Document, Entry, Scaling, Timing};
pub use topology::cpus_by_core;
