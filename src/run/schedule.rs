//! Dealing tasks to threads in advance, with or without stealing afterwards.
//!
//! Both schedules start from the same shares, so all that differs between them is the stealing.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

/// Which thread counts which of the tasks of [`Method::Classic`](crate::Method::Classic).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Schedule {
    /// Each thread has one equal, contiguous share of the tasks, and is idle once that is done.
    Static,
    /// The same, but a thread that runs out takes half of what another has left.
    #[default]
    Stealing,
}

/// For each worker, the tasks that it has yet to start.
pub struct Queues {
    queues: Vec<Mutex<Range<usize>>>,
    schedule: Schedule,
}

impl Queues {
    pub fn new(tasks: usize, workers: usize, schedule: Schedule) -> Self {
        let first = |worker: usize| (tasks * worker).div_ceil(workers);
        Self { queues: (0..workers).map(|worker| Mutex::new(first(worker)..first(worker + 1))).collect(), schedule }
    }

    fn of(&self, worker: usize) -> MutexGuard<'_, Range<usize>> {
        self.queues[worker].lock().expect("nothing panics under this lock")
    }

    /// A worker takes its own tasks from the front, and steals from the back.
    pub fn next(&self, worker: usize) -> Option<usize> {
        let own = self.of(worker).next();
        if own.is_some() || self.schedule == Schedule::Static {
            return own;
        }
        (worker + 1..self.queues.len()).chain(0..worker).find_map(|victim| {
            let mut left = self.of(victim);
            let mut stolen = left.start + left.len() / 2..left.end;
            left.end = stolen.start;
            drop(left);
            stolen.next().inspect(|_| *self.of(worker) = stolen)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drain(queues: &Queues, worker: usize) -> Vec<usize> {
        std::iter::from_fn(|| queues.next(worker)).collect()
    }

    #[test]
    fn static_shares_are_equal_and_contiguous() {
        let queues = Queues::new(10, 3, Schedule::Static);
        assert_eq!([2, 0, 1].map(|worker| drain(&queues, worker)), [vec![7, 8, 9], vec![0, 1, 2, 3], vec![4, 5, 6]]);
    }

    #[test]
    fn a_thief_takes_the_back_half_of_what_is_left() {
        let queues = Queues::new(10, 2, Schedule::Stealing);
        assert_eq!(queues.next(0), Some(0));
        assert_eq!(drain(&queues, 1), [5, 6, 7, 8, 9, 3, 4, 2, 1]);
        assert_eq!(queues.next(0), None);
    }
}
