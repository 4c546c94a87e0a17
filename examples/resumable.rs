//! A count that shows its progress, stops after a while, and carries on when it is run again:
//! `cargo run --release --example resumable -- 21 q21.txt 10`.

use std::error::Error;
use std::thread;
use std::time::{Duration, Instant};

use nqueens::{Board, Control, Counter};

fn main() -> Result<(), Box<dyn Error>> {
    let [size, checkpoint, seconds] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: resumable N CHECKPOINT SECONDS".into());
    };
    match count_for(size.parse()?, checkpoint, Duration::from_secs(seconds.parse()?))? {
        Some(solutions) => println!("{solutions}"),
        None => eprintln!("stopped: run it again to carry on"),
    }
    Ok(())
}

/// The number of solutions, if the count ends in time.
fn count_for(size: usize, checkpoint: &str, limit: Duration) -> Result<Option<u128>, nqueens::Error> {
    let control = Control::new();
    let job = Counter::new().checkpoint(checkpoint).control(&control).job(&Board::new(size)?)?;
    eprintln!("{} of {} tasks were done before", job.tasks_done(), job.tasks());

    let began = Instant::now();
    let running = thread::spawn(move || job.run());
    while !running.is_finished() {
        if began.elapsed() >= limit {
            control.cancel();
        }
        eprint!("\r{:5.1}%", 100.0 * control.progress());
        thread::sleep(Duration::from_millis(50));
    }
    eprintln!();
    let outcome = running.join().expect("a job turns panics into errors")?;
    outcome.total().map(|total| total.solutions()).transpose()
}

#[test]
fn it_stops_and_carries_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name).to_str().unwrap().to_owned();
    assert_eq!(count_for(24, &path("long"), Duration::ZERO).unwrap(), None);
    count_for(18, &path("short"), Duration::ZERO).unwrap();
    assert_eq!(count_for(18, &path("short"), Duration::MAX).unwrap(), Some(666_090_624));
}
