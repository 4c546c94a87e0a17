//! Simulates machines with more cores than this one:
//! `cargo bench --features simulator --bench many_cores -- join 20`.
//!
//! The count is planned for 64 or 256 threads, but every piece of it is done alone and timed. The pieces are then dealt to
//! simulated workers in the runner's order, with a barrier after each stage. No piece moves its bytes faster than a
//! server's memory would let each core. Pools of workers join one after another, each taking the median time that one
//! took to start here. The rest of the measured time counts as serial. Clock speeds are not modelled.
//!
//! Efficiency is that of the same plan on one core. The last column also counts what finer bands and narrower trees cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::error::Error;
use std::time::Duration;

use nqueens::Counter;
use nqueens::internal::{Piece, PoolStart, Stage, TracedCount, trace};

const CORES: [usize; 2] = [64, 256];
const BYTES_PER_SECOND: f64 = 4e9;

/// The table has the median of this many simulations.
const ROUNDS: usize = 3;

fn on_a_server(piece: &Piece) -> Duration {
    piece.took.max(Duration::from_secs_f64(piece.traffic as f64 / BYTES_PER_SECOND))
}

/// When the last stage ends, if worker i exists from `born[i]` and draws a piece whenever it is free.
fn finish(stages: &[Stage], born: &[Duration], time: fn(&Piece) -> Duration) -> Duration {
    stages.iter().fold(Duration::ZERO, |began, stage| {
        let workers = born.iter().take(stage.at_once.max(1));
        let mut free_at: BinaryHeap<_> = workers.map(|&born| Reverse(born.max(began) + stage.setup)).collect();
        let ends = stage.pieces.iter().map(|piece| {
            let mut worker = free_at.peek_mut().expect("a worker");
            worker.0 += time(piece);
            worker.0
        });
        ends.max().unwrap_or(began)
    })
}

struct Simulation {
    /// The measured time of the whole plan, on one core.
    whole: Duration,
    serial: Duration,
    largest_piece: Duration,
    bytes: usize,
    /// The simulated time on all the cores.
    parallel: Duration,
}

impl Simulation {
    fn new(counter: &Counter, size: usize, cores: usize) -> Result<Self, nqueens::Error> {
        let TracedCount { elapsed: whole, stages, mut pool_starts } = trace(&counter.clone().threads(cores), size)?;
        let serial = whole.saturating_sub(finish(&stages, &[Duration::ZERO], |piece| piece.took));
        pool_starts.sort_by_key(|start| start.took);
        let PoolStart { threads: pool_threads, took: start } = pool_starts[pool_starts.len() / 2];
        let born: Vec<Duration> = (0..cores).map(|worker| start * (worker / pool_threads + 1) as u32).collect();
        let pieces = || stages.iter().flat_map(|stage| &stage.pieces);
        Ok(Self {
            whole,
            serial,
            largest_piece: pieces().map(on_a_server).max().unwrap_or_default(),
            bytes: pieces().map(|piece| piece.traffic).sum(),
            parallel: serial + finish(&stages, &born, on_a_server),
        })
    }

    fn speedup(&self) -> f64 {
        self.whole.div_duration_f64(self.parallel)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let defaults = ["join", "18", "20"].map(String::from);
    let (method, sizes) =
        if arguments.is_empty() { &defaults[..] } else { &arguments[..] }.split_first().ok_or("no method")?;
    let counter = Counter::new().method(method.parse()?);
    let sizes = sizes.iter().map(|size| size.parse()).collect::<Result<Vec<usize>, _>>()?;

    println!(
        "| method | N | cores | on one core, measured | serial part | largest piece | GB/s for each core | \
         efficiency, simulated | against a plan for one thread |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    for (size, cores) in sizes.into_iter().flat_map(|size| CORES.map(|cores| (size, cores))) {
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let [alone, shared] = [1, cores].map(|cores| Simulation::new(&counter, size, cores));
            rounds.push((alone?.whole, shared?));
        }
        let mut costs = Vec::from_iter(rounds.iter().map(|(alone, shared)| alone.div_duration_f64(shared.whole)));
        costs.sort_by(f64::total_cmp);
        rounds.sort_by(|(_, a), (_, b)| a.speedup().total_cmp(&b.speedup()));
        let (_, median @ Simulation { whole, serial, largest_piece, bytes, .. }) = &rounds[ROUNDS / 2];
        let share = whole.div_duration_f64(*largest_piece);
        let traffic = *bytes as f64 / whole.as_secs_f64() / 1e9;
        let efficiency = 100.0 * median.speedup() / cores as f64;
        let against_one = efficiency * costs[ROUNDS / 2];
        println!(
            "| {method} | {size} | {cores} | {whole:.2?} | {serial:.1?} | 1/{share:.0} | {traffic:.1} | \
             {efficiency:.1}% | {against_one:.1}% |"
        );
    }
    Ok(())
}
