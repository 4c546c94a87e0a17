//! Simulates whether a host keeps its GPUs busy: `cargo bench --bench gpu_feed -- 28 --hours 6`. It needs no GPU.
//!
//! The count is cut into tiles as it would be on that machine. Each list takes the time and the bytes that a sample
//! of its kind did here. The lists are dealt to simulated cores, and then copied to all the cards at once. The cards
//! share `--hours` among the tiles by their expected costs, and count each tile while the next is loaded.
//! Memory bandwidth and clock speeds are not modelled.

use anyhow::Result;
use bytesize::ByteSize;
use clap::Parser;
use nqueens::internal::KernelSet;
use nqueens::internal::gpu::{GpuMachine, PlannedRound, PlannedTile, plan_tiles};

/// The most that helpers speed a wide tree up. It is cut into about twenty branches, and has a tail for one thread.
const HELPED: f64 = 10.0;

/// The threads that can help each other.
const POOL: usize = 32;

/// The bytes that a card copies within itself in a second.
const WITHIN_A_CARD: f64 = 400e9;

#[derive(Parser)]
struct Args {
    #[arg(default_value_t = 28)]
    size: usize,
    /// What one card would take for the whole count, if it never waited
    #[arg(long, default_value_t = 6.0)]
    hours: f64,
    #[arg(long, default_value_t = 8)]
    cards: usize,
    #[arg(long, default_value = "80GB")]
    card_memory: ByteSize,
    #[arg(long, default_value_t = 128)]
    cores: usize,
    /// The count's budget on the host
    #[arg(long, default_value = "512GiB")]
    memory: ByteSize,
    /// What the host copies to each card in a second, from pageable memory
    #[arg(long, default_value = "8GB")]
    bandwidth: ByteSize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// When the last list is built, if each worker draws one whenever it is free.
fn building_seconds(round: &PlannedRound, cores: usize) -> f64 {
    let workers = round.at_once.min(cores).min(round.lists.len());
    // Only the pools that have a worker can help.
    let helped = (workers.next_multiple_of(POOL).min(cores) as f64 / workers as f64).min(HELPED);
    let mut free_at = vec![0.0; workers];
    for list in &round.lists {
        let first_free = free_at.iter_mut().min_by(|a, b| f64::total_cmp(a, b)).expect("a worker");
        *first_free += if list.is_shared { list.seconds / helped } else { list.seconds };
    }
    free_at.into_iter().fold(0.0, f64::max)
}

fn loading_seconds(tile: &PlannedTile, args: &Args) -> f64 {
    let round_seconds = |round: &PlannedRound| {
        let bytes: f64 = round.lists.iter().map(|list| list.bytes).sum();
        building_seconds(round, args.cores) + bytes / args.bandwidth.0 as f64
    };
    tile.planning.as_secs_f64()
        + tile.kept_bytes as f64 / WITHIN_A_CARD
        + tile.rounds.iter().map(round_seconds).sum::<f64>()
}

fn main() -> Result<()> {
    let args = Args::parse();
    let Args { size, hours, cards, cores, .. } = args;
    let machine = GpuMachine { cards, card_bytes: args.card_memory.0, cores, budget_bytes: args.memory.0 };
    let counting = hours * 3600.0 / cards as f64;
    println!(
        "N = {size} on {cards} x {}, which would take {counting:.0} s if they never waited. The host has {cores} cores like \
         this machine's ({}), a budget of {}, and {}/s to each card.\n",
        args.card_memory.display().si(),
        nqueens::host::cpu_name(),
        args.memory,
        args.bandwidth.display().si()
    );
    println!("| kernels | tiles | lists, core-seconds | copied to each card | first tile | whole count | cards busy |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    for (name, kernels) in [("proven", KernelSet::PROVEN), ("trial", KernelSet::TRIAL)] {
        let tiles = plan_tiles(size, machine, &kernels)?;
        let joining: f64 = tiles.iter().map(|tile| tile.joining).sum();
        let loads: Vec<f64> = tiles.iter().map(|tile| loading_seconds(tile, &args)).collect();
        let next_loads = loads.iter().skip(1).copied().chain([0.0]);
        let steps = tiles.iter().zip(next_loads).map(|(tile, load)| f64::max(counting * tile.joining / joining, load));
        let first = loads.first().copied().unwrap_or(0.0);
        let whole = first + steps.sum::<f64>();

        let lists = || tiles.iter().flat_map(|tile| &tile.rounds).flat_map(|round| &round.lists);
        let core_seconds: f64 = lists().map(|list| list.seconds).sum();
        let copied = ByteSize(lists().map(|list| list.bytes).sum::<f64>() as u64).display().si();
        let busy = 100.0 * counting / whole;
        println!(
            "| {name} | {} | {core_seconds:.0} | {copied} | {first:.2} s | {whole:.1} s | {busy:.1}% |",
            tiles.len()
        );
        if std::env::var("DETAIL").is_ok() {
            for (tile, load) in tiles.iter().zip(&loads) {
                let b: f64 = tile.rounds.iter().map(|r| building_seconds(r, cores)).sum();
                let shared = tile.rounds.iter().flat_map(|r| &r.lists).filter(|l| l.is_shared).count();
                eprintln!(
                    "{name} count {:.2} load {load:.2} build {b:.2} plan {:.2} lists {} shared {shared} rounds {}",
                    counting * tile.joining / joining,
                    tile.planning.as_secs_f64(),
                    tile.rounds.iter().map(|r| r.lists.len()).sum::<usize>(),
                    tile.rounds.len()
                );
            }
        }
    }
    Ok(())
}
