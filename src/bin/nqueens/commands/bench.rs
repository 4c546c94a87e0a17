//! `nqueens bench`.

use anyhow::Result;
use nqueens::{Board, Method};

use super::timing::{BenchmarkRun, Measurement, Setting, within_limit};
use crate::allocator;
use crate::exit::Exit;
use crate::options;
use crate::options::constraints::Constraints;
use crate::options::engine::Engines;
use crate::options::values::{self, Numbers};

#[derive(clap::Args)]
#[command(group = options::one_or_both("sizes", "board"))]
pub struct Args {
    /// Board sizes, such as 14..18
    #[arg(allow_negative_numbers = true, value_parser = values::sizes)]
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
    allocator::fit_budget(args.engines.common.memory.bytes, Numbers::given(&args.threads).iter().copied().max());
    let mut benchmark = BenchmarkRun::open("bench", &args.measurement, args.constraints.board.as_slice())?;
    benchmark.measure(settings)?;
    benchmark.save()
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
    let engines = &args.engines.each();
    let counts = boards.iter().flat_map(|board| methods.iter().map(move |&method| (board, method)));
    within_limit(counts.flat_map(|(board, method)| {
        values::or_default(Numbers::given(&args.threads)).flat_map(move |threads| {
            engines.iter().map(move |engine| Setting { engine: engine.clone(), method, threads, board: board.clone() })
        })
    }))
}
