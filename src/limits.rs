//! The stated limits. Input past any of them is refused.

/// The largest board: a row is one 32-bit mask.
pub const MAX_SIZE: usize = 32;

/// The most threads that a count may be given.
pub const MAX_THREADS: usize = 4096;

/// The most shards that a count may be cut into.
pub const MAX_SHARDS: u32 = 1_000_000;
