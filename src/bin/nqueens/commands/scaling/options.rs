//! The options of `scaling`.

use nqueens::Method;

use crate::commands::timing::Measurement;
use crate::options::constraints::Constraints;
use crate::options::engine::Engines;
use crate::options::values::{self, Numbers};

#[derive(clap::Args)]
pub struct Args {
    /// The board's size [default: with the runs, chosen to keep every thread busy and take about a minute]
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
