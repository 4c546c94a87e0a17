//! Timing counts: the order of runs, their statistics, the machine and its load, the score, and saved results.

mod busy;
mod document;
mod entry;
mod figure;
mod hardware;
mod load;
mod machine;
mod references;
mod rounds;
pub mod score;
mod sizing;
mod statistics;
mod topology;

pub use busy::{Neighbours, Usage};
pub use document::{Document, MAX_RESULTS, Saved};
pub use entry::{Entry, Mode, Scaling, Timing};
pub use figure::{Figure, OVERALL};
pub use hardware::Hardware;
pub use machine::Machine;
pub use references::references;
pub use rounds::{Rounds, WallClock};
pub use sizing::{Cost, Sizing};
pub use statistics::Conditions;
pub use topology::{cpus_by_core, cpus_out_of_reach};
