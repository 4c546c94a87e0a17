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
//! | See what each thread did | [`Counter::timeline`], [`Outcome::activity`] |
//! | See what a count would take | [`Counter::estimate`] |
//! | Rate a GPU | [`Counter::gpu_time`] |
//! | Fix queens, block squares, or list or check solutions | [`Board`] |
//!
//! The library prints nothing, keeps no global state, and builds its own pool of threads for each parallel count.
//!
//! Two features are on by default: `cli` builds the `nqueens` command, and `cuda` lets a [`Device`] be
//! a GPU. The library's interface is the same without them.

mod board;
mod checkpoint;
mod count;
mod counter;
mod error;
mod limits;
mod machine;
mod merge;
mod methods;
mod run;
mod simd;
#[cfg(test)]
mod tests;

pub use board::Board;
pub use board::check::Fault;
pub use board::published::{Agreement, Source};
pub use board::solution::Solution;
pub use board::square::Square;
pub use checkpoint::provenance::{Auditor, Provenance};
pub use checkpoint::recorded::Conflict;
pub use checkpoint::run_time::RunTime;
pub use checkpoint::snapshot::{Checkpoint, Reservation};
pub use count::estimate::{Estimate, Interval};
pub use count::job::Job;
pub use count::outcome::Outcome;
pub use count::setup::Setup;
pub use count::squares::Squares;
pub use count::total::Total;
pub use counter::{Counter, count};
pub use error::Error;
pub use merge::audit::{Audit, Each};
pub use merge::evidence::{Doubt, Evidence, SetAside};
pub use merge::gap::Gap;
pub use merge::merged::Merged;
pub use methods::join::gpu::device::Device;
pub use methods::method::Method;
pub use methods::search::choice::Branching;
pub use methods::search::list::Solutions;
pub use methods::search::symmetric::Classes;
pub use run::activity::Activity;
pub use run::control::Control;
pub use run::schedule::Schedule;
pub use run::shard::Shard;
pub use run::timeline::{Span, Timeline};
pub use simd::kernel::Kernel;

/// What this machine has, and what this process may use of it.
///
/// ```
/// use nqueens::host;
///
/// println!("{} with {} usable CPUs", host::cpu_name(), host::usable_cpus());
/// assert!(host::usable_cpus() <= host::logical_cpus() && host::usable_memory() > 0);
/// for gpu in host::gpus().unwrap_or_default() {
///     println!("{}", gpu.name());
/// }
/// ```
pub mod host {
    pub use crate::machine::cpus::{
        cpu_name, cpus_out_of_reach, default_threads, logical_cpus, physical_cores, usable_cpus,
    };
    pub use crate::machine::hardware::Hardware;
    pub use crate::machine::layout::{Cache, CoreKind, Layout};
    pub use crate::machine::memory::{default_memory, usable_memory};
    pub use crate::machine::pinning::{Boundaries, Placement};
    pub use crate::methods::join::gpu::device::GpuInfo;
    pub use crate::methods::join::gpu::visible::visible_gpus as gpus;
}

/// What this package's own benchmarks need. It is no part of the library's interface, and any
/// release may change it.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "simulator")]
    pub use crate::count::simulator::TracedCount;
    #[cfg(feature = "simulator")]
    pub use crate::counter::trace;
    pub use crate::methods::join::cpu::profile::{LevelProfile, Profiler};
    #[cfg(feature = "cuda")]
    pub use crate::methods::join::gpu::kernel_set::KernelSet;
    #[cfg(feature = "cuda")]
    pub use crate::methods::join::gpu::measure as gpu;
    pub use crate::methods::join::tuning::Tuning;
    pub use crate::run::task::Scheme;
    #[cfg(feature = "simulator")]
    pub use crate::run::trace::{Piece, PoolStart, Stage};
}

/// Runs the Rust example in the README.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
