//! Everything that can keep a count from its answer.

use std::path::PathBuf;

use bytesize::ByteSize;

use crate::limits::{MAX_SHARDS, MAX_SIZE, MAX_THREADS};
use crate::simd::kernel::{Kernel, MissingKernel};

/// Why there is no answer. Each displays as one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum Error {
    #[error("stopped before the count was complete")]
    Cancelled,

    #[error("N = {0} is too large: N runs from 0 to {MAX_SIZE}")]
    BoardTooLarge(usize),

    #[error("{0:?} is not a square: write it like b4, or as ROW,COLUMN counted from 1")]
    BadSquare(String),

    #[error("square {square} is off the {size} x {size} board")]
    OffBoard { square: String, size: usize },

    #[error("{0} threads: the number must be from 1 to {MAX_THREADS}")]
    BadThreadCount(usize),

    #[error("expected I/K with 1 <= I <= K <= {MAX_SHARDS}, such as 3/20")]
    BadShard,

    #[error("expected cpu, gpu, or a list of GPUs such as gpu:0,2")]
    BadDevice,

    #[error("cannot start the threads: {0}")]
    Threads(String),

    #[error("a worker panicked, which is a fault in nqueens: there is no count, but any checkpoint is sound")]
    Panicked,

    #[error("this CPU cannot run the {0} kernel")]
    MissingKernel(Kernel),

    /// The options do not go together.
    #[error("{0}")]
    Unsupported(String),

    #[error("N = {size} needs at least {} MiB of memory, but the budget is {}", needed.div_ceil(1 << 20), ByteSize(*budget))]
    TooLittleMemory { size: usize, needed: u64, budget: u64 },

    #[error("{0}")]
    Gpu(String),

    #[error("checkpoint {}: {problem}", path.display())]
    Checkpoint { path: PathBuf, problem: String },

    /// A check on the counting itself failed: the hardware or this program is at fault.
    #[error("wrong count: {0}")]
    WrongCount(String),

    #[error("wrong count: the double check found {first} solutions in level {level}, and then {second}")]
    PassesDisagree { level: u8, first: u128, second: u128 },
}

impl From<MissingKernel> for Error {
    fn from(MissingKernel(kernel): MissingKernel) -> Self {
        Self::MissingKernel(kernel)
    }
}
