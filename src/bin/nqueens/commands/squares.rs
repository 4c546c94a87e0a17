//! `nqueens squares`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use nqueens::{Board, Counter, Error, Kernel, Method, Squares};
use serde::Serialize;

use crate::allocator;
use crate::exit::Exit;
use crate::options::engine::{Engine, Memory};
use crate::options::keeping::{Keeper, Keeping};
use crate::options::pinning::Pinning;
use crate::options::values;
use crate::options::{self, Results, Threads};
use crate::show::export::{self, Format};
use crate::show::plot;
use crate::show::plot::heat::heat_map;
use crate::show::progress::Progress;
use crate::show::table::Column::Figures;
use crate::show::table::Table;
use crate::show::{COLUMNS, describe_runs, note, percent, summary, time};
use crate::stop::Stop;

#[derive(clap::Args)]
#[command(mut_arg("format", options::with_bfile))]
pub struct Args {
    /// The board's size
    #[arg(value_name = "N", allow_negative_numbers = true, value_parser = values::size)]
    size: usize,
    /// Only this row, counted from 1 at the top
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = values::whole(1..=Board::MAX_SIZE))]
    row: Option<usize>,
    /// Draw a heat map in this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    pinning: Pinning,
    /// The instruction set; one that the CPU lacks is an error
    #[arg(long, default_value = "auto", value_parser = values::kernel(), ignore_case = true)]
    kernel: Kernel,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    keeping: Keeping,
    /// A name for this run in the checkpoint, such as the machine's
    #[arg(long, value_name = "TEXT", requires = "checkpoint", allow_hyphen_values = true)]
    label: Option<String>,
    /// Stop cleanly after this long, such as 90s or 12h
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    results: Results,
}

/// One square, with its row and column from 1. The last five fields are those of the whole run.
#[derive(Serialize)]
struct SquareCount<'a> {
    n: usize,
    row: usize,
    column: usize,
    solutions: String,
    method: String,
    kernel: &'a str,
    threads: usize,
    seconds: f64,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    cpus: &'a [usize],
}

pub fn run(args: &Args) -> Result<Exit> {
    let size = args.size;
    let stem = format!("q{size}-squares{}", args.row.map(|row| format!("-row-{row}")).unwrap_or_default());
    let mut keeper = Keeper::new(&args.keeping, false)?;
    keeper.make_folder()?;
    let (destination, picture) = args.results.open_for_sequence(&args.plot, &keeper.named(&stem))?;
    let stop = Stop::watch(args.time_limit)?;
    let mut engine = Engine { kernel: args.kernel, ..Engine::default() };
    engine.common.memory = args.memory;
    engine.common.pinning = args.pinning.clone();
    allocator::fit_budget(engine.common.memory.bytes, args.threads.threads);
    let counter = engine.counter(Method::Join, args.threads.threads, &stop.control);
    let counter = args.label.iter().fold(counter, Counter::label);

    let title = format!("N = {size}{}", args.row.map(|row| format!(", row {row}")).unwrap_or_default());
    let (counter, _) = keeper.prepare(&counter, &title, &stem, |_| true);
    let progress = Progress::new(title.clone(), args.results.to.quiet);
    let squares = match progress.follow(&stop.control, || counter.squares(size, args.row.map(|row| row - 1))) {
        Err(Error::Cancelled) => {
            note!("{title}: stopped by {} with {} done", stop.cause(), percent(stop.control.progress()));
            keeper.explain_resuming();
            return Ok(Exit::Incomplete);
        }
        squares => squares?,
    };
    if !args.results.to.quiet {
        let took = time(squares.elapsed().as_secs_f64());
        let how = describe_runs(squares.setup().method(), squares.run_times());
        summary!("{title}: counted by square in {took} ({how}); {}", checks(args)?);
    }
    destination.write_text(&render(args, &squares, destination.is_saved())?)?;
    if let Some(picture) = picture {
        let rows: Vec<_> = squares.rows().collect();
        let title = format!("{title}: the solutions with a queen on each square");
        picture.write_bytes(plot::sheet(&heat_map(&title, &rows))?.as_bytes())?;
    }
    keeper.clean_up();
    Ok(Exit::Done)
}

/// What the counts have passed.
fn checks(args: &Args) -> Result<String> {
    let total = Board::new(args.size)?.published_source().map(|source| format!("the total in {source}"));
    Ok(match (args.row, total) {
        (Some(_), Some(total)) => format!("they add up to {total}"),
        (Some(_), None) => "no published count to compare with".to_owned(),
        (None, total) => {
            let total = total.unwrap_or("one total".to_owned());
            format!("every row and column adds up to {total}; the board equals its transpose")
        }
    })
}

fn render(args: &Args, squares: &Squares, is_saved: bool) -> Result<String> {
    let longest_runs = &squares.run_times()[0];
    let mut results = Vec::new();
    for (row, counts) in squares.rows() {
        results.extend((1..).zip(counts).map(|(column, count)| SquareCount {
            n: args.size,
            row: row + 1,
            column,
            solutions: count.to_string(),
            method: squares.setup().method().to_string(),
            kernel: longest_runs.kernel(),
            threads: longest_runs.threads(),
            seconds: squares.elapsed().as_secs_f64(),
            cpus: squares.setup().cpus(),
        }));
    }
    let format = args.results.format();
    if format == Format::Bfile {
        return Ok(export::bfile((1..).zip(results.iter().map(|square| &square.solutions))));
    }
    if let Some(grid) = grid(&results, args.size).filter(|_| format == Format::Text) {
        return Ok(grid);
    }
    let rows = results.iter().map(|own| [own.row.to_string(), own.column.to_string(), own.solutions.clone()]);
    let table = Table::new([Figures("row"), Figures("column"), Figures("solutions")], rows);
    export::render(format, &table.into(), is_saved, export::document("squares", results))
}

/// The counts as they lie on the board. `None` if that is too wide for a terminal.
fn grid(squares: &[SquareCount], size: usize) -> Option<String> {
    let width = squares.iter().map(|square| square.solutions.len()).max().unwrap_or(0);
    let line = |row: &[SquareCount]| {
        row.iter().map(|square| format!("{:>width$}", square.solutions)).collect::<Vec<_>>().join(" ") + "\n"
    };
    (size * (width + 1) <= COLUMNS + 1).then(|| squares.chunks(size.max(1)).map(line).collect())
}
