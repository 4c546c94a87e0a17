//! Simulates machines with more cores than this one:
//! `cargo bench --features simulator --bench many_cores -- join 20 22`.
//!
//! The count is planned for 256 threads, but every piece of it is done alone and timed. The pieces
//! are then dealt to simulated workers in the runner's order, with a barrier after each stage. Pools
//! of workers join one after another, each taking the median time that one took to start here. The
//! rest of the measured time counts as serial. Memory bandwidth, shared caches and clock speeds are
//! not modelled.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::error::Error;
use std::time::Duration;

use nqueens::Counter;
use nqueens::internal::{PoolStart, Stage, TracedCount, trace};

const CORES: [usize; 2] = [64, 256];

/// When the last stage ends, if worker i exists from `born[i]` and draws a piece whenever it is free.
fn finish(stages: &[Stage], born: &[Duration]) -> Duration {
    stages.iter().fold(Duration::ZERO, |began, stage| {
        let workers = born.iter().take(stage.at_once.max(1));
        let mut free_at: BinaryHeap<_> = workers.map(|&born| Reverse(born.max(began) + stage.setup)).collect();
        let ends = stage.pieces.iter().map(|&piece| {
            let mut worker = free_at.peek_mut().expect("a worker");
            worker.0 += piece;
            worker.0
        });
        ends.max().unwrap_or(began)
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let defaults = ["join", "18", "20"].map(String::from);
    let (method, sizes) =
        if arguments.is_empty() { &defaults[..] } else { &arguments[..] }.split_first().ok_or("no method")?;

    println!(
        "| method | N | one thread, measured | serial part | largest piece | 64 cores, simulated | 256 cores, simulated |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    for size in sizes {
        let counter = Counter::new().method(method.parse()?).threads(CORES[1]);
        let TracedCount { elapsed: whole, stages, mut pool_starts } = trace(&counter, size.parse()?)?;
        let serial = whole.saturating_sub(finish(&stages, &[Duration::ZERO]));
        pool_starts.sort_by_key(|start| start.took);
        let PoolStart { threads: pool_threads, took: start } = pool_starts[pool_starts.len() / 2];
        let born: Vec<Duration> = (0..CORES[1]).map(|worker| start * (worker / pool_threads + 1) as u32).collect();
        let on = |cores: usize| finish(&stages, &born[..cores]);
        let largest = stages.iter().flat_map(|stage| &stage.pieces).max().copied().unwrap_or_default();
        let [some, many] = CORES.map(|cores| 100.0 * whole.div_duration_f64((serial + on(cores)) * cores as u32));
        let share = whole.div_duration_f64(largest);
        println!("| {method} | {size} | {whole:.2?} | {serial:.1?} | 1/{share:.0} | {some:.1}% | {many:.1}% |");
    }
    Ok(())
}
