//! Timing counts: the order of runs, their statistics, the machine and its load, the score, and saved results.

pub mod busy;
pub mod document;
pub mod entry;
pub mod figure;
mod load;
pub mod machine;
pub mod references;
pub mod rounds;
pub mod score;
pub mod sizing;
pub mod statistics;
