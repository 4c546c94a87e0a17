//! Simulates whether a host keeps its GPUs busy: `cargo bench --bench gpu_feed -- 28 --hours 6`. It needs no GPU.
//!
//! The count is cut into tiles as it would be on that machine. Each list takes the time and the bytes that a sample
//! of its kind did here. Each round of lists is dealt to simulated cores, while the one before is copied to all
//! the cards at once. The cards share `--hours` among the tiles by their expected costs, and count each tile while
//! the next is loaded. Memory bandwidth and clock speeds are not modelled.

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

/// The bytes that the copier gives back to the system in a second.
const FREEING: f64 = 15e9;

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
    #[arg(long, default_value = "proven,trial", value_delimiter = ',', value_parser = ["proven", "trial"])]
    kernels: Vec<String>,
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
        *first_free += if list.is_wide { list.seconds / helped } else { list.seconds };
    }
    free_at.into_iter().fold(0.0, f64::max)
}

/// When the first tile is on the cards, and when they have counted the last.
fn simulate(tiles: &[PlannedTile], counting_seconds: f64, args: &Args) -> (f64, f64) {
    let joining: f64 = tiles.iter().map(|tile| tile.joining).sum();
    // When each stage is next free.
    let mut builder = 0.0;
    let mut copier = 0.0;
    let mut cards = 0.0;
    let mut first = None;
    let mut built = [].iter();
    for tile in tiles {
        builder += tile.planning.as_secs_f64();
        copier += tile.kept_bytes as f64 / WITHIN_A_CARD;
        let mut rounds = tile.rounds.iter();
        for _ in 0..tile.fresh_lists {
            if built.len() == 0 {
                let round = rounds.next().expect("the rounds have every fresh list");
                let began = if round.waits { f64::max(builder, copier) } else { builder };
                // The builder goes on when it has handed the round over.
                copier = f64::max(copier, began + building_seconds(round, args.cores));
                builder = copier;
                built = round.lists.iter();
            }
            let bytes = built.next().expect("no round is empty").bytes;
            copier += bytes / args.bandwidth.0 as f64 + bytes / FREEING;
        }
        // The cards turn to this tile, and the copier to the next, when both are done.
        copier = f64::max(copier, cards);
        cards = copier + counting_seconds * tile.joining / joining;
        first.get_or_insert(copier);
    }
    (first.unwrap_or(0.0), cards)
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
    for name in &args.kernels {
        let kernels = if name == "trial" { KernelSet::TRIAL } else { KernelSet::PROVEN };
        let tiles = plan_tiles(size, machine, &kernels)?;
        let (first, whole) = simulate(&tiles, counting, &args);
        let lists = || tiles.iter().flat_map(|tile| &tile.rounds).flat_map(|round| &round.lists);
        let core_seconds: f64 = lists().map(|list| list.seconds).sum();
        let copied = ByteSize(lists().map(|list| list.bytes).sum::<f64>() as u64).display().si();
        let busy = 100.0 * counting / whole;
        println!(
            "| {name} | {} | {core_seconds:.0} | {copied} | {first:.2} s | {whole:.1} s | {busy:.1}% |",
            tiles.len()
        );
    }
    Ok(())
}
