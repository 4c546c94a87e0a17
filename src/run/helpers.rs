//! Sharing out the parts of one long piece.
//!
//! A worker that has run out of pieces stays in its rayon pool, where rayon hands it the parts that others offer.

use rayon::prelude::*;

/// The idle threads of a worker's rayon pool, or none. With none, the caller does every part itself.
#[derive(Clone, Copy, Debug)]
pub struct Helpers {
    are_there: bool,
}

impl Helpers {
    pub const NONE: Self = Self { are_there: false };

    /// The helpers of the calling thread. A thread that is in no pool has none, so that rayon's global pool is never used.
    pub(super) fn of_this_thread() -> Self {
        Self { are_there: rayon::current_thread_index().is_some() && rayon::current_num_threads() > 1 }
    }

    pub fn are_there(self) -> bool {
        self.are_there
    }

    /// The result of each part, in order.
    pub fn map<T: Send, R: Send>(self, parts: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        if self.are_there {
            parts.into_par_iter().with_max_len(1).map(work).collect()
        } else {
            parts.into_iter().map(work).collect()
        }
    }

    /// Appends the result of each item. The helpers also share the first touch of the new memory, which is slow.
    pub fn extend<T: Sync, R: Send>(self, results: &mut Vec<R>, items: &[T], work: impl Fn(&T) -> R + Send + Sync) {
        if self.are_there {
            results.par_extend(items.par_iter().map(work));
        } else {
            results.extend(items.iter().map(work));
        }
    }
}
