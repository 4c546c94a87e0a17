//! The options of `scaling`.

use nqueens::Method;

use crate::commands::timing::Measurement;
use crate::options::constraints::Constraints;
use crate::options::engine::Engines;
use crate::options::values::{self, Numbers};

const RUNS: &str =
    "Timed runs of each setting [default: as many as fit in a minute, up to 25; 5 if a board or --warmup is given]";
const WARMUP: &str = "Untimed runs of each setting, first [default: none; 1 if a board or --runs is given]";

#[derive(clap::Args)]
#[command(mut_arg("runs", |option| option.help(RUNS)), mut_arg("warmup", |option| option.help(WARMUP)))]
pub struct Args {
    /// The board's size [default: one that keeps every thread busy, for about a minute in all]
    #[arg(value_name = "N", allow_negative_numbers = true, value_parser = values::size)]
    pub size: Option<usize>,
    /// The methods to time: join and search are fast; classic is the usual parallel search
    #[arg(long, value_name = "LIST", default_value = "auto", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = values::name_among(|method: Method| !method.is_textbook()))]
    pub method: Vec<Method>,
    /// Thread counts, such as 1..8 or 1,16,64 [default: 1, powers of two, the cores, all CPUs]
    #[arg(short = 'j', long, value_name = "LIST", allow_negative_numbers = true, value_parser = values::thread_counts)]
    pub threads: Option<Numbers>,
    #[command(flatten)]
    pub engines: Engines,
    #[command(flatten)]
    pub constraints: Constraints,
    #[command(flatten)]
    pub measurement: Measurement,
}
