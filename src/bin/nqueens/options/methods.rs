//! `--method`, for the commands that take one. Their help names only those that they can run.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args};
use nqueens::Method;
use strum::VariantArray;

use super::values;

#[derive(Args)]
pub struct OneMethod {
    /// join and search are fast; bitmask, sets and scan are the textbook solvers; classic is bitmask in parallel
    #[arg(long, default_value = "auto", value_parser = values::name::<Method>(), ignore_case = true)]
    pub method: Method,
}

/// For a command that needs threads or tasks.
pub fn in_parallel(option: Arg) -> Arg {
    offering(option, |method| !method.is_textbook())
        .help("join and search are fast; classic is the usual parallel search")
}

/// For a command that needs to see each solution.
pub fn that_list(option: Arg) -> Arg {
    offering(option, |method| method != Method::Join)
        .help("search is fast; the others are the textbook solvers, and list on one thread")
}

/// The others are still parsed, so that the command can say why it refuses them.
fn offering(option: Arg, is_offered: fn(Method) -> bool) -> Arg {
    let names = Method::VARIANTS.iter().map(|&method| PossibleValue::new(method.to_string()).hide(!is_offered(method)));
    option.value_parser(PossibleValuesParser::new(names).try_map(|name| name.parse::<Method>()))
}
