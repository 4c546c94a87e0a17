//! Counts the solutions of the N-Queens problem, on vectors and on every core.
//!
//! ```
//! use nqueens::{Board, Counter, Method};
//!
//! assert_eq!(nqueens::count(12)?, 14_200);
//! assert_eq!(Counter::new().method(Method::Search).threads(2).count(12)?, 14_200);
//! assert_eq!(Board::new(8)?.solutions().unique().count(), 12);
//! # Ok::<(), nqueens::Error>(())
//! ```
//!
//! [`Counter`] has the options, [`Control`] reads progress and cancels, and [`Board`] takes fixed
//! queens and blocked squares and lists [`Solution`]s. The library prints nothing, keeps no global
//! state, and builds its own pool of threads for each count.

mod board;
mod count;
mod error;
mod gpu;
mod join;
mod measure;
mod run;
mod search;
mod simd;
mod textbook;

pub use board::{Board, Solution, Square};
pub use count::{Counter, Method, count};
pub use error::Error;
pub use run::Control;
pub use search::list::Solutions;
pub use simd::Kernel;

/// What this package's own binary and benchmarks need. It is no part of the library's interface,
/// and any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::board::{Fault, MAX_SIZE, published};
    pub use crate::count::estimate::Estimate;
    pub use crate::count::merge::{Gap, Merged};
    pub use crate::count::{Job, Outcome, Request, Resumed, Setup, Work, is_textbook, list_by_textbook};
    pub use crate::gpu::{Device, visible_gpus};
    pub use crate::measure::{Document, Entry, Machine, Rounds, Scaling, WallClock, cpus_by_core};
    pub use crate::run::journal::{Contents, is_checkpoint};
    pub use crate::run::shard::Shard;
    pub use crate::run::{MAX_THREADS, Stage, Trace, default_threads};
    pub use crate::search::Branching;
    pub use crate::search::symmetric::Classes;
}

/// Runs the Rust example in the README.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
