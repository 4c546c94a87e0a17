//! Sharing out the parts of one long piece.
//!
//! A worker that has run out of pieces stays in its rayon pool, where rayon hands it the parts that others offer.

use rayon::prelude::*;

use super::activity::Meter;

/// The idle threads of a worker's rayon pool, or none. With none, the caller does every part itself.
#[derive(Clone, Copy, Debug)]
pub struct Helpers<'a> {
    /// Where they enter their time. `None` if there are none.
    meter: Option<&'a Meter>,
}

impl<'a> Helpers<'a> {
    pub const NONE: Self = Self { meter: None };

    /// The helpers of the calling thread. A thread that is in no pool has none, so that rayon's global pool is never used.
    pub(super) fn of_this_thread(meter: &'a Meter) -> Self {
        let are_there = rayon::current_thread_index().is_some() && rayon::current_num_threads() > 1;
        Self { meter: are_there.then_some(meter) }
    }

    pub fn are_there(self) -> bool {
        self.meter.is_some()
    }

    /// The result of each part, in order.
    pub fn map<T: Send, R: Send>(self, parts: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        match self.meter {
            Some(meter) => parts.into_par_iter().with_max_len(1).map(|part| meter.time(|| work(part))).collect(),
            None => parts.into_iter().map(work).collect(),
        }
    }

    /// Appends the result of each item. The helpers also share the first touch of the new memory, which is slow.
    pub fn extend<T: Sync, R: Send>(self, results: &mut Vec<R>, items: &[T], work: impl Fn(&T) -> R + Send + Sync) {
        if self.are_there() {
            results.par_extend(items.par_iter().map(work));
        } else {
            results.extend(items.iter().map(work));
        }
    }
}
