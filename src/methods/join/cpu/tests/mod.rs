//! The join on the CPU, against independent oracles: published tables, the textbook join, and plain searches of
//! single cells.

mod cells;
mod constraints;
mod memory;
mod totals;

use std::collections::BTreeMap;
use std::sync::mpsc;

use crate::methods::join::cpu::plan::CpuJoin;
use crate::methods::join::testing::levels;
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::task::{Scheme, TaskName};
use crate::simd::kernel::{Isa, Kernel};

/// Each technique for every colour that can take it.
const TECHNIQUES: [Tuning; 4] = [
    Tuning {
        filters_from: f64::INFINITY,
        slots_from: f64::INFINITY,
        widens_slots: false,
        sparse_from: usize::MAX,
        ..Tuning::USUAL
    },
    Tuning {
        filters_from: 0.0,
        slots_from: f64::INFINITY,
        widens_slots: false,
        sparse_from: usize::MAX,
        leaf: 64,
        ..Tuning::USUAL
    },
    Tuning { slots_from: 0.0, sparse_from: usize::MAX, ..Tuning::USUAL },
    Tuning { sparse_from: 0, ..Tuning::USUAL },
];

fn fastest() -> Isa {
    Isa::new(Kernel::Auto).unwrap()
}

fn usual(size: usize, budget: Option<u64>, pool: &Pool) -> Result<CpuJoin, crate::error::Error> {
    CpuJoin::new(levels(size, Scheme::Sliding), Tuning::USUAL, fastest(), Budget::new(size, budget), pool)
}

fn task_counts(join: &CpuJoin, pool: &Pool) -> BTreeMap<TaskName, u128> {
    let (sender, records) = mpsc::channel();
    join.count(&(0..join.tasks().len()).collect::<Vec<_>>(), pool, &TaskResults::new(pool, 1.0, Some(sender))).unwrap();
    records.into_iter().map(|record| (record.name, record.count)).collect()
}
