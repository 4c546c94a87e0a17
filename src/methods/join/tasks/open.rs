//! Adding pieces up into tasks.

use std::sync::Mutex;

use crate::run::results::TaskResults;
use crate::run::task::{Record, Task};

/// The shares in a whole unit. No unit is cut into as many pieces.
const SHARES: u64 = 1 << 32;

/// One of the pieces that some units of a task were cut into.
#[derive(Clone, Copy, Debug)]
pub struct Fraction {
    pub units: usize,
    pub index: usize,
    pub of: usize,
    /// How many times over the pieces count the task. A circle's weight is its row sets, each of which every window stands for.
    pub repeats: usize,
}

impl Fraction {
    /// Its part of its task, rounded so that the parts of all the pieces add up exactly.
    fn shares(self) -> u64 {
        let before = |index: usize| SHARES * index as u64 / self.of as u64;
        (before(self.index + 1) - before(self.index)) * self.units as u64
    }
}

/// The sums of tasks whose pieces are still coming in, from any worker and any tile.
pub struct OpenTasks<'a> {
    tasks: &'a [Task],
    results: &'a TaskResults,
    sums: Vec<Mutex<TaskSum>>,
}

/// The pieces of one task that have come in.
#[derive(Default)]
struct TaskSum {
    shares: u64,
    count: u128,
}

impl<'a> OpenTasks<'a> {
    pub fn new(tasks: &'a [Task], results: &'a TaskResults) -> Self {
        Self { tasks, results, sums: tasks.iter().map(|_| Mutex::default()).collect() }
    }

    /// Adds a piece's count, with the weights of its units. The last piece enters the task in the results,
    /// and gives its record.
    pub fn add(&self, task: usize, fraction: Fraction, count: u128) -> Option<Record> {
        let mut sum = self.sums[task].lock().expect("no worker panics");
        sum.shares += fraction.shares();
        sum.count += count;
        if sum.shares != SHARES * u64::from(self.tasks[task].parts) {
            return None;
        }
        let record = Record { name: self.tasks[task].name, count: sum.count / fraction.repeats as u128 };
        self.results.finish(record);
        Some(record)
    }
}
