//! `nqueens bench`.

use anyhow::{Result, ensure};
use nqueens::{Board, Method};

use super::timing::{
    BenchmarkRun, Measurement, SHORTER_IS_FASTER, Setting, cells, depths_vary, series_name, split_cells, time_bar,
};
use crate::allocator;
use crate::exit::Exit;
use crate::measure::document::MAX_RESULTS;
use crate::measure::entry::Entry;
use crate::options::constraints::Constraints;
use crate::options::engine::Engines;
use crate::options::values::{self, Numbers};
use crate::show::plot::Panel;
use crate::show::plot::bars::Group;
use crate::show::plot::bars::draw_bars;
use crate::show::plot::lines;
use crate::show::plot::lines::Series;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::{Footnote, Omit};
use crate::show::table::Table;
use crate::show::{describe_board, describe_entry, three_figures};

#[derive(clap::Args)]
pub struct Args {
    /// Board sizes, such as 14..18
    #[arg(required_unless_present = "board", allow_negative_numbers = true, value_parser = values::sizes)]
    sizes: Option<Numbers>,
    /// The methods to time [default: join,search; with constraints, search; or the one that an option needs]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::name::<Method>(), ignore_case = true)]
    method: Vec<Method>,
    /// Thread counts, such as 1,16 [default: RAYON_NUM_THREADS, else the usable CPUs]
    #[arg(short = 'j', long, value_name = "LIST", allow_negative_numbers = true, value_parser = values::thread_counts)]
    threads: Option<Numbers>,
    #[command(flatten)]
    engines: Engines,
    #[command(flatten)]
    constraints: Constraints,
    #[command(flatten)]
    measurement: Measurement,
}

pub fn run(args: &Args) -> Result<Exit> {
    let settings = settings(args, &args.constraints.boards(Numbers::given(&args.sizes))?)?;
    allocator::fit_budget(args.engines.common.memory, Numbers::given(&args.threads).iter().copied().max());
    let mut benchmark = BenchmarkRun::open("bench", &args.measurement, args.constraints.board.as_slice())?;
    benchmark.measure(settings)?;
    let table = table(&benchmark.document.results);
    benchmark.save(table, |machine, results| draw(&format!("Time to count: {machine}"), results))
}

/// Every combination of the lists.
fn settings(args: &Args, boards: &[Board]) -> Result<Vec<Setting>> {
    let methods = match &args.method[..] {
        [] if args.engines.choose_a_method() => &[Method::Auto],
        // The join could take hours over a board that is mostly blocked.
        [] if boards.iter().any(Board::is_constrained) => &[Method::Search],
        [] => &[Method::Join, Method::Search][..],
        chosen => chosen,
    };
    let engines = args.engines.each();
    let mut settings = Vec::new();
    for (board, &method) in boards.iter().flat_map(|board| methods.iter().map(move |method| (board, method))) {
        for threads in values::or_default(Numbers::given(&args.threads)) {
            let setting = |engine: &_| Setting { engine: Clone::clone(engine), method, threads, board: board.clone() };
            settings.extend(engines.iter().map(setting));
            ensure!(settings.len() <= MAX_RESULTS, "these lists make more than {MAX_RESULTS} combinations");
        }
    }
    Ok(settings)
}

fn table(results: &[Entry]) -> Table {
    let columns = [
        Figures("N"),
        Words("method"),
        Words("kernel"),
        Figures("threads"),
        Figures("depth"),
        Words("schedule"),
        Figures("runs"),
        Figures("median"),
        Figures("minimum"),
        Figures("spread"),
        Figures("solutions/s"),
        Figures("speed-up"),
        Words("remarks"),
    ];
    let sizes = results.chunk_by(|a, b| a.n == b.n);
    let shows_depth = depths_vary(results);
    let is_compared = sizes.clone().any(|rivals| rivals.len() > 1);
    let rows = sizes.flat_map(|rivals| {
        let slowest = rivals.iter().map(|entry| entry.seconds).fold(0.0, f64::max);
        rivals.iter().map(move |entry| {
            let [runs, median, minimum, spread, rate, remarks] = cells(entry);
            let [depth, schedule] = split_cells(entry, shows_depth);
            let speedup = if is_compared { three_figures(slowest / entry.seconds) } else { String::new() };
            let n = entry.n.to_string();
            let threads = entry.threads.to_string();
            let method = entry.method.clone();
            let kernel = entry.kernel.clone();
            [n, method, kernel, threads, depth, schedule, runs, median, minimum, spread, rate, speedup, remarks]
        })
    });
    let notes = [
        is_compared.then(|| "Speed-up is over the slowest result at the same N.".to_owned()),
        results.first().and_then(|first| Some(format!("At N = {}: {}", first.n, first.constraints.as_ref()?))),
    ];
    Table::new(columns, rows).with_notes(notes.into_iter().flatten()).squeezed_by(&[
        Footnote("remarks"),
        Omit("runs"),
        Omit("minimum"),
        Omit("solutions/s"),
        Omit("spread"),
    ])
}

/// Lines across the sizes, or bars if there is only one.
fn draw(title: &str, results: &[Entry]) -> Vec<Panel<'static>> {
    let shows_depth = depths_vary(results);
    let first = &results[0];
    if results.iter().any(|entry| entry.n != first.n) {
        return lines::times(
            title,
            &Series::gather(results.iter().map(|entry| (series_name(entry, shows_depth), entry))),
        );
    }
    let alike = results.chunk_by(|a, b| (&a.method, a.threads) == (&b.method, b.threads)).enumerate();
    let bars =
        alike.flat_map(|(colour, alike)| alike.iter().map(move |entry| time_bar(describe_entry(entry), colour, entry)));
    draw_bars(title, vec![Group { name: describe_board(first), bars: bars.collect() }], SHORTER_IS_FASTER)
}
