//! N-Queens on rayon's work stealing, as a whole program to copy and change. It uses nothing from the library.
//!
//! ```sh
//! cargo run --release --example rayon -- 15 --threads 4 --depth 3
//! ```

use std::error::Error;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use clap::Parser;
use indicatif::ProgressBar;
use rayon::prelude::*;

/// Counts the solutions of the N-Queens problem
#[derive(Parser)]
struct Args {
    /// The size of the board
    #[arg(value_parser = clap::value_parser!(u32).range(1..=32))]
    size: u32,
    #[arg(long, default_value_t = num_cpus::get())]
    threads: usize,
    /// The rows that are filled before the work is shared out
    #[arg(long, default_value_t = 3)]
    depth: u32,
}

/// Queens in the first rows. Each mask has a bit for each column of the next row.
#[derive(Clone, Copy)]
struct Position {
    open_columns: u32,
    attacked_leftward: u32,
    attacked_rightward: u32,
}

impl Position {
    /// The positions with a queen in the next row too.
    fn children(self) -> impl Iterator<Item = Self> {
        let mut free = self.open_columns & !(self.attacked_leftward | self.attacked_rightward);
        std::iter::from_fn(move || {
            let queen = free & free.wrapping_neg();
            free ^= queen;
            (queen != 0).then_some(Self {
                open_columns: self.open_columns ^ queen,
                attacked_leftward: (self.attacked_leftward | queen) << 1,
                attacked_rightward: (self.attacked_rightward | queen) >> 1,
            })
        })
    }

    fn solutions(self) -> u128 {
        if self.open_columns == 0 { 1 } else { self.children().map(Self::solutions).sum() }
    }
}

/// Every way to fill the first `depth` rows. Each is the root of a subtree.
fn split(size: u32, depth: u32) -> Vec<Position> {
    let empty = Position { open_columns: u32::MAX >> (32 - size), attacked_leftward: 0, attacked_rightward: 0 };
    (0..depth.min(size)).fold(vec![empty], |roots, _| roots.into_iter().flat_map(Position::children).collect())
}

/// Adds one to `done` for each subtree that is counted.
fn count(roots: &[Position], done: &AtomicU64) -> u128 {
    roots
        .par_iter()
        // Subtrees differ widely in size. Remove this line to see threads idle at the end.
        .with_max_len(1)
        .fold(
            || 0,
            |solutions, root| {
                let found = root.solutions();
                done.fetch_add(1, Ordering::Relaxed);
                solutions + found
            },
        )
        .reduce(|| 0, |left, right| left + right)
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let began = Instant::now();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads).build()?;
    let roots = split(args.size, args.depth);
    let done = AtomicU64::new(0);
    let bar = ProgressBar::new(roots.len() as u64);

    // The workers only touch the atomic. This thread reads it and draws the bar.
    let (sender, receiver) = std::sync::mpsc::channel();
    let solutions = pool.in_place_scope(|scope| {
        scope.spawn(|_| sender.send(count(&roots, &done)).expect("the receiver is waiting"));
        loop {
            match receiver.recv_timeout(Duration::from_millis(100)) {
                Ok(solutions) => return solutions,
                Err(_) => bar.set_position(done.load(Ordering::Relaxed)),
            }
        }
    });
    bar.finish_and_clear();
    eprintln!("{} subtrees on {} threads in {:.2?}", roots.len(), pool.current_num_threads(), began.elapsed());
    println!("{solutions}");
    Ok(())
}

#[test]
fn every_depth_gives_the_published_counts_and_fills_the_bar() {
    for (size, published) in (1..).zip([1, 0, 0, 2, 10, 4, 40, 92, 352, 724]) {
        for depth in [0, 1, 3, 99] {
            let (roots, done) = (split(size, depth), AtomicU64::new(0));
            assert_eq!(count(&roots, &done), published);
            assert_eq!(done.into_inner(), roots.len() as u64);
        }
    }
    assert_eq!(split(32, 2).len(), 31 * 30);
}
