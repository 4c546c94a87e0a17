//! The GPU join against the CPU's. They need a GPU or its emulator: `scripts/test-gpu` runs them.

use std::collections::BTreeMap;
use std::sync::mpsc;

use super::{Device, GpuJoin};
use crate::join::level::Level;
use crate::join::{CpuJoin, Tuning};
use crate::run::memory::Budget;
use crate::run::{Control, Crew, Ledger, Pass, Plan, Scheme, TaskName};
use crate::simd::{Isa, Kernel};

fn counts(plan: &dyn Plan, crew: &Crew) -> BTreeMap<TaskName, u128> {
    let (sender, records) = mpsc::channel();
    plan.count(&(0..plan.tasks().len()).collect::<Vec<_>>(), crew, &Ledger::new(crew, 1.0, Some(sender))).unwrap();
    records.into_iter().map(|record| (record.name, record.count)).collect()
}

#[test]
#[ignore = "needs a GPU or its emulator"]
fn every_task_of_both_passes_matches_the_cpu() {
    let (crew, passes) = (Crew::new(2, &[], Control::new()).unwrap(), Pass::all(true));
    for (size, scheme) in
        (0..=13).map(|size| (size, Scheme::Fixed)).chain([4, 10, 12].map(|size| (size, Scheme::Sliding)))
    {
        let levels = || Level::all(size, passes, scheme);
        let cpu =
            CpuJoin::new(levels(), Tuning::USUAL, Isa::new(Kernel::Auto).unwrap(), Budget::default(), &crew).unwrap();
        // A budget this small cuts the larger boards into many tiles.
        let gpu =
            GpuJoin::new(size, levels(), &Device::AllGpus, Budget(Some(Budget::needed(200 << 10, 2))), &crew).unwrap();
        let expected = counts(&cpu, &crew);
        assert_eq!(expected.len(), cpu.tasks().len());
        assert_eq!(counts(&gpu, &crew), expected, "N = {size}");
    }
}

/// These reach what small boards do not: buckets, skipped chunks, full queues and long queries.
#[test]
#[ignore = "needs a GPU or its emulator"]
fn units_of_large_boards_match_the_cpu() {
    let crew = Crew::new(2, &[], Control::new()).unwrap();
    for size in [19, 22, 24] {
        let gpu = GpuJoin::new(
            size,
            Level::all(size, Pass::all(false), Scheme::Sliding),
            &Device::AllGpus,
            Budget::default(),
            &crew,
        )
        .unwrap();
        assert!(gpu.spot_check(&crew).unwrap().iter().filter(|&&count| count > 0).count() >= 2);
    }
}
