//! What a card has room for.

/// What a count must know of a card.
#[derive(Clone, Copy, Debug)]
pub struct CardLimits {
    pub ordinal: usize,
    /// The most shared memory that a thread block may have.
    pub shared_bytes: usize,
    pub memory: CardMemory,
}

/// Where a card keeps its lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardMemory {
    Own {
        free_bytes: u64,
    },
    /// In the host's memory, and so within the count's budget. The driver's figure for what is free is of no use
    /// there, since it leaves out the page cache.
    Hosts,
}

impl CardLimits {
    /// `share` is what it gets if its memory is the host's.
    pub fn usable_bytes(self, share: u64) -> u64 {
        match self.memory {
            // The driver needs some for itself.
            CardMemory::Own { free_bytes } => free_bytes - free_bytes / 10,
            CardMemory::Hosts => share,
        }
    }

    /// Why it cannot take a board that needs these bytes of shared memory and of its own.
    pub fn problem(self, size: usize, shared_bytes: usize, bytes: u64) -> Option<String> {
        if self.shared_bytes < shared_bytes {
            return Some(format!(
                "has {} bytes of shared memory, but N = {size} needs {shared_bytes}",
                self.shared_bytes
            ));
        }
        let [usable, needed] = [self.usable_bytes(bytes), bytes].map(bytesize::ByteSize);
        (usable < needed).then(|| format!("has {usable} of memory to spare, but N = {size} needs {needed}"))
    }
}
