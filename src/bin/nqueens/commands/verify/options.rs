//! The options of `verify`.

use std::time::Duration;

use nqueens::Method;

use crate::options::engine::Engine;
use crate::options::values::{self, Numbers};
use crate::options::{Results, Threads};

#[derive(clap::Args)]
pub struct Args {
    /// Board sizes; a method skips those that would take it minutes [default: 0..18]
    #[arg(allow_negative_numbers = true, value_parser = values::sizes)]
    pub sizes: Option<Numbers>,
    /// Use only these methods, however long they take over the SIZES given
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::name::<Method>(), ignore_case = true)]
    pub method: Vec<Method>,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub engine: Engine,
    /// Burn in: repeat for this long with every CPU loaded, record the speed, and name any CPU that miscounts
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::duration)]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    pub results: Results,
}
