//! The memory that a count may take.

use crate::error::Error;
use crate::machine::memory::default_memory;

/// The program itself.
const BASE: u64 = 36 << 20;

/// A thread's stack, and the memory that its allocator holds back.
const PER_THREAD: u64 = 1 << 20;

/// What the runner keeps for each task: its result, its place in the lists, and its line of the journal.
pub const PER_TASK: u64 = 192;

/// Below this, a count fits any machine, and looking up the default budget would only slow it.
const NEGLIGIBLE: u64 = 1 << 20;

/// A limit on the memory of one count.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The board's size, for a refusal to name.
    size: usize,
    /// By default, half of what the process may use.
    bytes: Option<u64>,
}

impl Budget {
    pub fn new(size: usize, bytes: Option<u64>) -> Self {
        Self { size, bytes }
    }

    /// The budget that leaves `data` bytes for a method's own data. A fifth goes to the gaps that
    /// the allocator leaves between lists.
    pub fn needed(data: u64, threads: usize) -> u64 {
        BASE + PER_THREAD * threads as u64 + data.div_ceil(4) * 5
    }

    /// The bytes that a method's own data may take, or an error if that is below `least`.
    pub fn room(self, least: u64, threads: usize) -> Result<u64, Error> {
        let needed = Self::needed(least, threads);
        let budget = match self.bytes {
            Some(budget) => budget,
            None if least < NEGLIGIBLE => Self::needed(64 * NEGLIGIBLE, threads),
            None => default_memory(),
        };
        if budget < needed {
            return Err(Error::TooLittleMemory { size: self.size, needed, budget });
        }
        Ok((budget - Self::needed(0, threads)) / 5 * 4)
    }
}
