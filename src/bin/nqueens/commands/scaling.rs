//! `nqueens scaling`.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use nqueens::{Board, Error};

use super::timing::{BenchmarkRun, Measurement, Setting, cells};
use crate::allocator;
use crate::exit::Exit;
use crate::measure::entry::Scaling;
use crate::measure::rounds::Rounds;
use crate::measure::sizing::{Cost, Sizing};
use crate::options::engine::Engine;
use crate::options::methods::{self, OneMethod};
use crate::options::values::{self, Numbers};
use crate::show::plot::lines;
use crate::show::plot::lines::Series;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::{Footnote, Omit};
use crate::show::table::Table;
use crate::show::{describe_method, note, percent, plural, three_figures};

/// How long the runs take, if the size is left open.
const USUAL_TIME: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(mut_arg("method", methods::in_parallel))]
pub struct Args {
    /// The board's size [default: with the runs, chosen to keep every thread busy and take about a minute]
    #[arg(value_name = "N", allow_negative_numbers = true, value_parser = values::size)]
    size: Option<usize>,
    #[command(flatten)]
    method: OneMethod,
    /// Thread counts, such as 1..8 or 1,16,64 [default: 1, powers of two, the cores, all CPUs]
    #[arg(short = 'j', long, value_name = "LIST", allow_negative_numbers = true, value_parser = values::thread_counts)]
    threads: Option<Numbers>,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    measurement: Measurement,
}

pub fn run(args: &Args) -> Result<Exit> {
    let asked = args.method.method;
    ensure!(!asked.is_textbook(), "{asked} runs on one thread: use --method join, search or classic");
    let mut benchmark = BenchmarkRun::open("scaling", &args.measurement, &[])?;
    let mut counts = args.threads.clone().map_or_else(|| benchmark.document.machine.thread_counts(), |counts| counts.0);
    counts.sort_unstable();
    allocator::fit_budget(args.engine.common.memory, counts.last().copied());
    let chosen = match args.size {
        Some(size) => Ok((size, benchmark.rounds)),
        None => choose(args, &benchmark, &counts),
    };
    if matches!(chosen, Err(Error::Cancelled)) {
        note!("stopped by {}: no run was timed", benchmark.stop.cause());
        return Ok(Exit::Incomplete);
    }
    let (size, rounds) = chosen?;
    benchmark.rounds = rounds;
    let board = Board::new(size)?;
    // Settled once, so that the work is the same at every thread count.
    let method = args.engine.counter(asked, Some(2), &benchmark.stop.control).setup(&board)?.method();
    let setting =
        |threads| Setting { engine: args.engine.clone(), method, threads: Some(threads), board: board.clone() };
    benchmark.measure(counts.into_iter().map(setting).collect())?;
    Scaling::add_to(&mut benchmark.document.results);

    let results = &benchmark.document.results;
    let columns = [
        Figures("threads"),
        Figures("runs"),
        Figures("median"),
        Figures("minimum"),
        Figures("spread"),
        Figures("solutions/s"),
        Figures("speed-up"),
        Figures("efficiency"),
        Figures("serial fraction"),
        Words("remarks"),
    ];
    let rows = results.iter().filter_map(|entry| {
        let [runs, median, minimum, spread, rate, remarks] = cells(entry);
        let scaling = entry.scaling.as_ref()?;
        let speedup = three_figures(scaling.speedup);
        let serial = scaling.serial_fraction.map(percent).unwrap_or_default();
        Some([
            entry.threads.to_string(),
            runs,
            median,
            minimum,
            spread,
            rate,
            speedup,
            percent(scaling.efficiency),
            serial,
            remarks,
        ])
    });
    let what = results.first().map(|first| format!("N = {}, {}", first.n, describe_method(first))).unwrap_or_default();
    let baseline = results.first().map(|first| {
        format!(
            "{what}. Speed-up is relative to {}; the serial fraction is Karp and Flatt's.",
            plural(first.threads, "thread")
        )
    });
    let cores = Some(benchmark.document.machine.physical_cores);
    let squeezes = &[Footnote("remarks"), Omit("runs"), Omit("solutions/s"), Omit("minimum")];
    let table = Table::new(columns, rows).with_notes(baseline).squeezed_by(squeezes);
    benchmark.save(table, |machine, results| {
        let series = [Series { name: what, entries: results.iter().collect() }];
        lines::speedups(&format!("Thread scaling: {machine}"), &series, cores)
    })
}

/// A size, and the rounds that fit the time, for these ascending thread counts.
fn choose(args: &Args, benchmark: &BenchmarkRun, counts: &[usize]) -> Result<(usize, Rounds), Error> {
    let sizing = Sizing {
        cpus: counts.iter().map(|&threads| threads.min(benchmark.document.machine.usable_cpus)).collect(),
        // The rest of a limit is for the choosing, and for a forecast that is wrong.
        seconds: args.measurement.time_limit.map_or(USUAL_TIME, |limit| USUAL_TIME.min(limit / 3)).as_secs_f64(),
        rounds: args.measurement.given_rounds(),
    };
    let counter = args.engine.counter(args.method.method, counts.last().copied(), &benchmark.stop.control);
    let (size, rounds) = sizing.choose(Board::MAX_SIZE, |size| {
        let wall = Instant::now();
        let cpu = ProcessTime::now();
        counter.count(size).map(|_| Cost { wall: wall.elapsed().as_secs_f64(), cpu: cpu.elapsed().as_secs_f64() })
    })?;
    if !benchmark.is_quiet() {
        note!("timing N = {size}, with {} of each thread count", plural(rounds.timed, "run"));
    }
    Ok((size, rounds))
}
