//! What each of the join's speed-ups gains: `cargo bench --bench speedups -- 24`.
//!
//! They are switched on one after another, and the time of a whole count on every CPU is estimated from a
//! sample. Alternate rounds go backwards, so that drift favours none.

use std::error::Error;

use nqueens::internal::{Scheme, Tuning, tuned};
use nqueens::{Counter, Kernel, Method};

const ROUNDS: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let size = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).map_or(Ok(24), |n| n.parse())?;
    let unfolded = Tuning { folds: false, ..Tuning::USUAL };
    let without_sparse = Tuning { sparse_from: usize::MAX, widens_slots: false, ..unfolded };
    let treeless = Tuning { slots_from: f64::INFINITY, ..without_sparse };
    let steps = [
        ("blocks, with the portable kernel", treeless, Scheme::Fixed, Kernel::Portable),
        ("the best kernel", treeless, Scheme::Fixed, Kernel::Auto),
        ("trees and slot counters", without_sparse, Scheme::Fixed, Kernel::Auto),
        ("the sparse join of wide trees", unfolded, Scheme::Fixed, Kernel::Auto),
        ("sliding rows", unfolded, Scheme::Sliding, Kernel::Auto),
        ("folded columns", Tuning::USUAL, Scheme::Sliding, Kernel::Auto),
    ];

    let mut hours = steps.map(|_| Vec::new());
    for round in 0..ROUNDS {
        for turn in 0..steps.len() {
            let step = if round % 2 == 0 { turn } else { steps.len() - 1 - turn };
            let (_, tuning, scheme, kernel) = steps[step];
            let counter = tuned(Counter::new().method(Method::Join).kernel(kernel), tuning, scheme);
            let estimate = counter.estimate(size, round as u64)?;
            hours[step].push(estimate.seconds().estimate() * estimate.setup().threads() as f64 / 3600.0);
        }
    }

    println!("| with | core-hours for N = {size}, estimated | range of {ROUNDS} | gain |");
    println!("| --- | ---: | ---: | ---: |");
    let mut before = None;
    for ((name, ..), mut hours) in steps.into_iter().zip(hours) {
        hours.sort_by(f64::total_cmp);
        let least = hours[0];
        let median = hours[ROUNDS / 2];
        let most = hours[ROUNDS - 1];
        let gain = before.replace(median).map(|before| format!("{:.2}", before / median)).unwrap_or_default();
        println!("| {name} | {median:.2} | {least:.2} to {most:.2} | {gain} |");
    }
    Ok(())
}
