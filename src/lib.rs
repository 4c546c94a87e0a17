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
//! **Optimise this crate in every profile.** Without that its kernels are many times slower, so
//! put this in your `Cargo.toml`, with the path of a clone:
//!
//! ```toml
//! [dependencies]
//! nqueens-count = { path = "../nqueens", default-features = false }
//!
//! [profile.dev.package.nqueens-count]
//! opt-level = 3
//! ```
//!
//! A [`Counter`] describes a count and makes a [`Job`], which runs to an [`Outcome`]. That has a
//! [`Total`] only if the count is complete.
//!
//! | To | Use |
//! | --- | --- |
//! | Read the progress, or cancel | [`Control`] |
//! | Stop and carry on later | [`Counter::checkpoint`], and `examples/resumable.rs` |
//! | Share a count among machines | [`Counter::shard`], [`Counter::merge`], [`Counter::examine`] |
//! | Check a count by other code, or mend it | [`Audit`], [`Counter::examine`] |
//! | Count the solutions on each square | [`Counter::squares`] |
//! | See what each thread did | [`Counter::timeline`] |
//! | See what a count would take | [`Counter::estimate`] |
//! | Rate a GPU | [`Counter::gpu_time`] |
//! | Fix queens, block squares, or list or check solutions | [`Board`] |
//!
//! The library prints nothing, keeps no global state, and builds its own pool of threads for each parallel count.
//!
//! Two features are on by default: `cli` builds the `nqueens` command, and `cuda` lets a [`Device`] be
//! a GPU. The library's interface is the same without them.

mod board;
mod classic;
mod count;
mod error;
mod gpu;
pub mod host;
mod join;
mod plain;
mod run;
mod search;
mod simd;
mod textbook;

pub use board::published::{Agreement, Source};
pub use board::{Board, Fault, Solution, Square};
pub use count::{
    Audit, Auditor, Checkpoint, Conflict, Counter, Doubt, Each, Estimate, Evidence, Gap, Interval, Job, Merged, Method,
    Outcome, Reservation, RunTime, SetAside, Setup, Squares, Total, count,
};
pub use error::Error;
pub use gpu::Device;
pub use run::journal::Provenance;
pub use run::shard::Shard;
pub use run::{Control, Schedule, Span, Timeline};
pub use search::Branching;
pub use search::list::Solutions;
pub use search::symmetric::Classes;
pub use simd::Kernel;

/// What this package's own benchmarks need. It is no part of the library's interface, and any
/// release may change it.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "simulator")]
    pub use crate::count::simulator;
    pub use crate::count::tuned;
    #[cfg(feature = "cuda")]
    pub use crate::gpu::{KernelSet, measure as gpu};
    pub use crate::join::tuning::Tuning;
    pub use crate::run::Scheme;
}

/// Runs the Rust example in the README.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
