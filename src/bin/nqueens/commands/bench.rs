//! `nqueens bench`.

use anyhow::Result;
use nqueens::{Board, Method};

use super::timing::{Measurement, Sitting, cells, series_name};
use crate::exit::Exit;
use crate::options::values::{self, Numbers};
use crate::options::{Engine, Threads};
use crate::show::plot::{self, Series};
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Table;
use crate::show::three_figures;

#[derive(clap::Args)]
pub struct Args {
    /// Board sizes, such as 14..18
    #[arg(allow_negative_numbers = true, value_parser = values::sizes)]
    sizes: Numbers,
    /// The methods to time [default: join,search; on a GPU, join]
    #[arg(long, value_delimiter = ',', value_parser = values::name::<Method>(), ignore_case = true)]
    method: Vec<Method>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    measurement: Measurement,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut sitting = Sitting::open("bench", &args.measurement)?;
    let methods = match &args.method[..] {
        [] if args.engine.on_gpu() => &[Method::Join],
        [] => &[Method::Join, Method::Search][..],
        chosen => chosen,
    };
    let mut settings = Vec::new();
    for &size in &args.sizes.0 {
        for &method in methods {
            settings
                .push((args.engine.counter(method, args.threads.threads, &sitting.stop.control), Board::new(size)?));
        }
    }
    sitting.measure(settings)?;

    let results = &sitting.document.results;
    let columns = [
        Figures("N"),
        Words("method"),
        Words("kernel"),
        Figures("threads"),
        Figures("runs"),
        Figures("median"),
        Figures("minimum"),
        Figures("spread"),
        Figures("solutions/s"),
        Figures("speed-up"),
        Words("remarks"),
    ];
    let rows = results.iter().map(|entry| {
        let [runs, median, minimum, spread, rate, remarks] = cells(entry);
        let slowest = results.iter().filter(|other| other.n == entry.n).map(|other| other.seconds).fold(0.0, f64::max);
        let speedup = if methods.len() > 1 { three_figures(slowest / entry.seconds) } else { String::new() };
        let (method, kernel, threads) = (entry.method.clone(), entry.kernel.clone(), entry.threads.to_string());
        [entry.n.to_string(), method, kernel, threads, runs, median, minimum, spread, rate, speedup, remarks]
    });
    let table = Table::new(columns, rows)
        .with_notes((methods.len() > 1).then(|| "Speed-up is over the slowest method at the same N.".to_owned()));
    let series = Series::gather(results.iter().map(|entry| (series_name(entry), entry)));
    sitting.save(table, || plot::times(&format!("Time to count: {}", sitting.name()), &series))
}
