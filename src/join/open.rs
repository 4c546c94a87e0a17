//! Adding units up into tasks.

use std::sync::Mutex;

use super::layout::Layout;
use super::level::Unit;
use crate::run::{Ledger, Record};

/// The sums of tasks whose units are still coming in, from any worker and any tile.
pub struct OpenTasks<'a> {
    layout: &'a Layout,
    ledger: &'a Ledger,
    /// By task: the units so far, and their solutions.
    sums: Vec<Mutex<(u32, u128)>>,
}

impl<'a> OpenTasks<'a> {
    pub fn new(layout: &'a Layout, ledger: &'a Ledger) -> Self {
        Self { layout, ledger, sums: layout.tasks.iter().map(|_| Mutex::default()).collect() }
    }

    /// Adds a unit's count, before its weight. The last unit of a task enters it in the ledger.
    pub fn add(&self, task: usize, unit: Unit, count: u128) {
        let layout = self.layout;
        self.ledger.advance(layout.cost(task, unit));
        let weighted = count * u128::from(layout.level(task).weight(unit));
        let mut sum = self.sums[task].lock().expect("no worker panics");
        *sum = (sum.0 + 1, sum.1 + weighted);
        if sum.0 == layout.whole(task).units.count_ones() {
            self.ledger.finish(Record { name: layout.tasks[task].name, count: sum.1 });
        }
    }
}
