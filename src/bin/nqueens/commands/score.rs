//! `nqueens score`.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use cpu_time::ProcessTime;
use nqueens::{Board, Control, Error, Kernel};

use super::timing::{BUSY, Drawn, is_busy};
use crate::exit::Exit;
use crate::measure::score::{BYTES_PER_THREAD, LOADS, VERSION};
use crate::measure::{Conditions, Document, Figure, Machine, Mode, Neighbours, Usage};
use crate::options::values;
use crate::show::progress::Progress;
use crate::show::scores::{self, points};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::Footnote;
use crate::show::table::Table;
use crate::show::{describe_machine, export, note, percent, plot, plural};
use crate::stop::Stop;

/// The time is cut for this many rounds. A slow machine overruns its spells, and makes fewer.
const USUAL_ROUNDS: u32 = 5;
const LEAST_ROUNDS: u32 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// The threads of the all-thread figures [default: the usable CPUs]
    #[arg(short = 'j', long, value_name = "T", allow_negative_numbers = true, value_parser = values::threads)]
    threads: Option<usize>,
    /// The instruction set of the vector and memory loads
    #[arg(long, default_value = "auto", value_parser = values::name::<Kernel>(), ignore_case = true)]
    kernel: Kernel,
    /// About how long to measure
    #[arg(long, value_name = "TIME", default_value = "30s", allow_hyphen_values = true, value_parser = values::duration)]
    duration: Duration,
    /// A name for this score, for `report` to show
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    #[command(flatten)]
    drawn: Drawn,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (output, plot) = args.drawn.open(&[])?;
    let machine = Machine::detect();
    let stop = Stop::watch(None)?;
    let threads = args.threads.unwrap_or(machine.usable_cpus.min(nqueens::Counter::MAX_THREADS));
    let needed = ByteSize(threads as u64 * BYTES_PER_THREAD);
    let usable = ByteSize(machine.memory_bytes);
    ensure!(
        needed <= usable,
        "{} may take {needed} of memory, and there is {usable}: give fewer --threads",
        plural(threads, "thread")
    );
    let figures = match measure(args, threads, &machine, &stop.control) {
        Err(Error::Cancelled) => {
            note!("stopped by {}: there is no score", stop.cause());
            return Ok(Exit::Incomplete);
        }
        figures => figures?,
    };
    let document = Document { label: args.label.clone(), ..Document::new("score", machine, figures) };
    output.write_text(&export::render(args.drawn.results.format, &table(&document, threads), || document.clone())?)?;
    if let Some(plot) = plot {
        let name = document.label.as_ref().unwrap_or(&document.machine.cpu);
        plot.write_bytes(plot::sheet(scores::bars(&[(name, &document.results)]))?.as_bytes())?;
    }
    Ok(Exit::Done)
}

/// Each round gives every load a spell in each mode, so that drift favours none.
fn measure(args: &Args, all_threads: usize, machine: &Machine, stop: &Control) -> Result<Vec<Figure>, Error> {
    let mut turns = Vec::new();
    for (mode, threads) in Mode::BOTH.into_iter().zip([1, all_threads]) {
        for load in LOADS {
            let setup = load.counter(args.kernel).setup(&Board::new(load.size)?)?;
            turns.push((load, setup, mode, threads, Vec::new(), Vec::new()));
        }
    }
    let spell = args.duration / (USUAL_ROUNDS * turns.len() as u32);
    let mut progress = Progress::new("score".to_owned(), args.drawn.results.to.quiet);
    let neighbours = Neighbours::watch();
    let began = Instant::now();
    let mut rounds = 0;
    // Another round is made if it would end nearer to the time.
    while rounds < LEAST_ROUNDS || began.elapsed().mul_f64(1.0 + 0.5 / f64::from(rounds)) < args.duration {
        for (load, _, _, threads, samples, usage) in &mut turns {
            progress.show(began.elapsed().div_duration_f64(args.duration).min(1.0));
            let wall = Instant::now();
            let cpu = ProcessTime::now();
            samples.push(load.score(args.kernel, *threads, spell, stop)?);
            usage.push(Usage::new(cpu.elapsed(), wall.elapsed() * *threads as u32, *threads, machine));
        }
        rounds += 1;
    }
    let had_busy_neighbours = neighbours.were_busy();
    let figures = turns.into_iter().map(|(load, setup, mode, threads, samples, usage)| {
        Figure::of_load(
            load,
            &setup,
            mode,
            threads,
            samples,
            Conditions { machine, usage: &usage, had_busy_neighbours },
        )
    });
    let figures: Vec<Figure> = figures.collect();
    Ok(figures.chunks(LOADS.len()).flat_map(|loads| loads.iter().cloned().chain([Figure::overall(loads)])).collect())
}

fn table(Document { results, machine, version, label, .. }: &Document<Figure>, threads: usize) -> Table {
    let columns = [
        Words("load"),
        Words("method"),
        Words("kernel"),
        Figures("one thread"),
        Figures("spread"),
        Figures("all threads"),
        Figures("spread"),
        Words("remarks"),
    ];
    let (one, all) = results.split_at(results.len() / 2);
    let rows = one.iter().zip(all).map(|(one, all)| {
        let [method, kernel] = [&one.method, &one.kernel].map(|words| words.clone().unwrap_or_default());
        let remarks = scores::remarks([one, all]);
        [one.load.clone(), method, kernel, points(one), percent(one.spread), points(all), percent(all.spread), remarks]
    });
    let method = format!(
        "Score version {VERSION}; higher is better; all threads are {threads}; every count matches OEIS A000170; \
         spread is (best - worst) / median of {}.",
        plural(results[0].samples.len(), "round")
    );
    let notes = [
        label.as_ref().map(|label| format!("Label: {label}")),
        Some(format!("Machine: {}", describe_machine(machine, version))),
        Some(method),
        results.iter().any(|figure| is_busy(&figure.doubts)).then(|| BUSY.to_owned()),
    ];
    Table::new(columns, rows).with_notes(notes.into_iter().flatten()).squeezed_by(&[Footnote("remarks")])
}
