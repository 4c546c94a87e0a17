//! Counting subtrees in parallel, by each of the three schedules that courses teach.
//!
//! Subtrees share nothing. Each thread folds those that it counts into a tally of its own, and the tallies are reduced
//! at the end. The schedules differ only in which thread gets which subtree.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::tally::Tally;
use super::task::Record;

/// Which thread counts which of the tasks of [`Method::Classic`](crate::Method::Classic).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Schedule {
    /// Each thread has one equal, contiguous share of the tasks, and is idle once that is done.
    Static,
    /// Rayon's work stealing. A thread halves its tasks again and again, and an idle one steals the largest half that waits.
    #[default]
    Stealing,
    /// Every thread takes the next task from one shared cursor.
    Dynamic,
}

impl Schedule {
    /// Counts these tasks on the pool. `count` gives `None` once the run has stopped, and the tally is then partial.
    pub(super) fn tally(
        self,
        pool: &ThreadPool,
        tasks: &[usize],
        count: impl Fn(usize) -> Option<Record> + Sync,
    ) -> Tally {
        match self {
            Self::Stealing => pool.install(|| {
                tasks
                    .par_iter()
                    // Subtrees differ widely in size, so each must be open to theft until it is begun.
                    .with_max_len(1)
                    .map(|&task| count(task))
                    .while_some()
                    .fold(Tally::default, Tally::with)
                    .reduce(Tally::default, Tally::plus)
            }),
            Self::Static => on_each_thread(pool, |thread| {
                let start = |thread: usize| (tasks.len() * thread).div_ceil(pool.current_num_threads());
                let share = &tasks[start(thread)..start(thread + 1)];
                share.iter().map_while(|&task| count(task)).fold(Tally::default(), Tally::with)
            }),
            Self::Dynamic => {
                let cursor = AtomicUsize::new(0);
                let next = || tasks.get(cursor.fetch_add(1, Ordering::Relaxed)).copied();
                on_each_thread(pool, |_| std::iter::from_fn(next).map_while(&count).fold(Tally::default(), Tally::with))
            }
        }
    }
}

fn on_each_thread(pool: &ThreadPool, tally: impl Fn(usize) -> Tally + Sync) -> Tally {
    pool.broadcast(|thread| tally(thread.index())).into_iter().fold(Tally::default(), Tally::plus)
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, Mutex};

    use strum::VariantArray;

    use super::*;
    use crate::run::task::{Pass, TaskName};

    /// Counts tasks that have as many solutions as their number, and gives the total.
    fn total(schedule: Schedule, threads: usize, tasks: usize, visit: impl Fn(usize) -> Option<()> + Sync) -> u128 {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let count = |task: usize| {
            visit(task)?;
            Some(Record { name: TaskName { pass: Pass::First, subtotal: 0, index: task as u32 }, count: task as u128 })
        };
        schedule.tally(&pool, &Vec::from_iter(0..tasks), count).total(&[]).unwrap()
    }

    #[test]
    fn each_task_is_counted_once_and_a_static_one_by_its_own_thread() {
        for (threads, tasks) in [(1, 0), (3, 1000), (70, 5), (70, 7000)] {
            for &schedule in Schedule::VARIANTS {
                let done = Mutex::new(Vec::new());
                let note = |task| {
                    done.lock().unwrap().push((task, rayon::current_thread_index().unwrap()));
                    Some(())
                };
                assert_eq!(total(schedule, threads, tasks, note), (0..tasks as u128).sum());
                let mut done = done.into_inner().unwrap();
                done.sort_unstable();
                assert!(done.iter().map(|done| done.0).eq(0..tasks));
                let is_own = |&(task, thread): &(usize, usize)| thread == task * threads / tasks;
                assert!(schedule != Schedule::Static || done.iter().all(is_own));
            }
        }
    }

    /// The first two tasks wait for each other, so one thread cannot have both.
    #[test]
    fn a_task_does_not_wait_behind_a_long_one_while_a_thread_is_idle() {
        for schedule in [Schedule::Stealing, Schedule::Dynamic] {
            let meeting = Barrier::new(2);
            let meet = |task| {
                if task < 2 {
                    meeting.wait();
                }
                Some(())
            };
            assert_eq!(total(schedule, 2, 100, meet), 4950);
        }
    }

    #[test]
    fn a_stop_keeps_what_has_been_counted() {
        for &schedule in Schedule::VARIANTS {
            assert_eq!(total(schedule, 1, 100, |task| (task != 5).then_some(())), 10, "{schedule}");
        }
    }
}
