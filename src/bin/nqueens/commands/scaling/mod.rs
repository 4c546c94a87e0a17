//! `nqueens scaling`.

mod ceiling;
mod curves;
pub mod options;

use anyhow::{Result, bail, ensure};
use nqueens::Error;
use nqueens::host::{Boundaries, Layout, Placement};

use super::timing::BenchmarkRun;
use crate::allocator;
use crate::exit::Exit;
use crate::measure::scaling::compare_with_baselines;
use crate::show::note;
use curves::Curves;
use options::Args;

pub fn run(args: &Args) -> Result<Exit> {
    if let Some(method) = args.method.iter().find(|method| method.is_textbook()) {
        bail!("{method} runs on one thread: use --method join, search or classic");
    }
    let is_open = args.size.is_none() && args.constraints.board.is_none();
    ensure!(!is_open || !args.constraints.are_given(), "--queen and --block need the board's size: give N");
    let board = args.constraints.boards(args.size.as_slice())?.pop();
    let mut benchmark = BenchmarkRun::open("scaling", &args.measurement, args.constraints.board.as_slice())?;
    benchmark.measures_factors = true;

    let pins = args.engines.common.pinning.cpus();
    let mut threads = args.threads.clone().map_or_else(|| benchmark.document.machine.thread_counts(pins), |own| own.0);
    threads.sort_unstable();
    let most = threads[threads.len() - 1];
    allocator::fit_budget(args.engines.common.memory.bytes, Some(most));

    let mut curves = Curves::new(args, board, &threads, &benchmark.stop.control)?;
    if is_open {
        let chosen = curves.choose_boards(args, &mut benchmark);
        benchmark.note_ending(chosen)?;
    }
    if benchmark.document.complete {
        benchmark.measure(curves.settings()?)?;
    }
    if benchmark.document.complete {
        match ceiling::add_ceilings(&args.engines.common, &mut benchmark) {
            // Every run that was asked for has been timed.
            Err(Error::Cancelled) => note!("the ceiling is left out: it was stopped by {}", benchmark.stop.cause()),
            measured => measured?,
        }
    }
    let boundaries = boundaries(pins, most);
    let results = &mut benchmark.document.results;
    results.iter_mut().flat_map(|entry| &mut entry.scaling).for_each(|scaling| scaling.boundaries = boundaries);
    compare_with_baselines(results);
    benchmark.save()
}

/// Those that are crossed by up to `threads` threads.
fn boundaries(pins: &[usize], threads: usize) -> Boundaries {
    let layout = Layout::detect();
    if !pins.is_empty() {
        return layout.boundaries(pins.iter().copied().cycle().take(threads));
    }
    // The system fills the cores in much that order, but may use any node at any time.
    let usual = layout.order(Placement::Cores).unwrap_or_default();
    let mut boundaries = layout.boundaries(usual.into_iter().cycle().take(threads));
    boundaries.second_node_from = None;
    boundaries
}
