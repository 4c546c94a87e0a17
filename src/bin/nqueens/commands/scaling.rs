//! `nqueens scaling`.

use anyhow::{Result, ensure};
use nqueens::Board;

use super::timing::{Measurement, Setting, Sitting, cells};
use crate::exit::Exit;
use crate::measure::Scaling;
use crate::options::values::{self, Numbers};
use crate::options::{Engine, OneMethod, methods};
use crate::show::plot::{self, Series};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::{Footnote, Omit};
use crate::show::table::Table;
use crate::show::{describe_method, percent, plural, three_figures};

#[derive(clap::Args)]
#[command(mut_arg("method", methods::in_parallel))]
pub struct Args {
    /// The board's size
    #[arg(value_name = "N", allow_negative_numbers = true, value_parser = values::size)]
    size: usize,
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
    let board = Board::new(args.size)?;
    let asked = args.method.method;
    ensure!(!asked.is_textbook(), "{asked} runs on one thread: use --method join, search or classic");
    let mut sitting = Sitting::open("scaling", &args.measurement, &[])?;
    let mut counts = args.threads.clone().map_or_else(|| sitting.document.machine.thread_counts(), |counts| counts.0);
    counts.sort_unstable();
    // Settled once, so that the work is the same at every thread count.
    let method = args.engine.counter(asked, Some(2), &sitting.stop.control).setup(&board)?.method();
    let setting =
        |threads| Setting { engine: args.engine.clone(), method, threads: Some(threads), board: board.clone() };
    sitting.measure(counts.into_iter().map(setting).collect())?;
    Scaling::add_to(&mut sitting.document.results);

    let results = &sitting.document.results;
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
    let series = [Series { name: what, entries: results.iter().collect() }];
    let cores = Some(sitting.document.machine.physical_cores);
    let squeezes = &[Footnote("remarks"), Omit("runs"), Omit("solutions/s"), Omit("minimum")];
    sitting.save(Table::new(columns, rows).with_notes(baseline).squeezed_by(squeezes), || {
        plot::speedups(&format!("Thread scaling: {}", sitting.name()), &series, cores)
    })
}
