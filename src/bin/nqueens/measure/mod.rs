//! Measuring: the order of runs, their statistics, the machine and its load, the score, and the results as they are saved.
//!
//! | Files | Job |
//! | --- | --- |
//! | `rounds`, `copies`, `sizing` | How runs are made, and on what board. |
//! | `machine`, `load`, `busy` | Where they are made, and what else is running there. |
//! | `entry`, `statistics`, `doubts` | A timed count. |
//! | `scaling`, `factors` | The same against threads, and why it falls short of the ideal. |
//! | `score`, `figure`, `references` | The score. |
//! | `counted`, `burn_in` | The results of `count` and `verify`. |
//! | `document`, `saved` | A file of results, and reading one back. |

pub mod burn_in;
pub mod busy;
pub mod copies;
pub mod counted;
pub mod document;
pub mod doubts;
pub mod entry;
pub mod factors;
pub mod figure;
mod load;
pub mod machine;
pub mod references;
pub mod rounds;
pub mod saved;
pub mod scaling;
pub mod score;
pub mod sizing;
pub mod statistics;
