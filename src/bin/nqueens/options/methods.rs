//! `--method`, for the commands that take one. Their help names only those that they can run.

use clap::{Arg, Args};
use nqueens::Method;

use super::values;

#[derive(Args)]
pub struct OneMethod {
    /// join and search are fast; bitmask, sets and scan are the textbook solvers; classic is bitmask in parallel
    #[arg(long, default_value = "auto", value_parser = values::name::<Method>(), ignore_case = true)]
    pub method: Method,
}

/// For a command that needs threads or tasks.
pub fn in_parallel(option: Arg) -> Arg {
    option
        .value_parser(values::name_among(|method: Method| !method.is_textbook()))
        .help("join and search are fast; classic is the usual parallel search")
}

/// For a command that needs to see each solution.
pub fn that_list(option: Arg) -> Arg {
    option
        .value_parser(values::name_among(|method: Method| method != Method::Join))
        .help("search is fast; the others are the textbook solvers, and list on one thread")
}
