//! The `nqueens` command. Results go to standard output, and everything else to standard error.
//!
//! Each module uses only those before it in this list: `files`, `measure`, `reader`, `show`, `report`, `exit`,
//! `allocator`, `system`, `stop`, `destination`, `options`, `commands`.

mod allocator;
mod commands;
mod destination;
mod exit;
mod files;
mod measure;
mod options;
mod reader;
mod report;
mod show;
mod stop;
mod system;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use nqueens::host;

use commands::{bench, check, count, estimate, info, list, manual, merge, scaling, score, squares, verify};

const EXAMPLES: &str = "\
Examples:
  nqueens 18                          count on every core
  nqueens 8..14 --classes             a table, with the counts up to symmetry
  nqueens 8 --queen b4 --queen d5     complete a position
  nqueens list 8 --limit 2            show boards
  nqueens squares 12 --plot h.svg     the solutions on each square
  nqueens verify                      reproduce the published counts
  nqueens verify --time-limit 1h      a burn-in, which names a CPU that errs
  nqueens score                       rate this machine
  nqueens scaling --plot s.svg        see where threads stop scaling, and why
  nqueens report *.json -o r.html     put saved results on one page
  nqueens 23 --resume                 carry on a long count that was stopped

Exit codes: 0 done, 1 a wrong result, 2 bad usage or a bad file, 3 incomplete.";

/// Count the ways to place N queens on an N x N board, with none attacking another.
#[derive(Parser)]
#[command(name = "nqueens", version, after_help = EXAMPLES, max_term_width = show::COLUMNS)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    count: count::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Count solutions; the same as leaving out the command
    Count(count::Args),
    /// Recount with every method and kernel, and compare with the published counts; with --time-limit, a burn-in
    Verify(verify::options::Args),
    /// Rate this machine in 30 s, on one thread and on all; or rate each of its CPUs or GPUs
    Score(score::options::Args),
    /// Time methods and settings against board sizes
    Bench(bench::Args),
    /// Time one board against thread counts, and say what limits the speed-up
    Scaling(scaling::options::Args),
    /// Make one report of saved results, such as a page to send on
    Report(commands::report::Args),
    /// Time a sample of the work, and predict the time, the memory and the count
    Estimate(estimate::Args),
    /// Add up checkpoints from shards, or show how far one has come
    Merge(merge::options::Args),
    /// Print solutions, in lexicographic order
    List(list::Args),
    /// Count the solutions that have a queen on each square
    Squares(squares::Args),
    /// Say whether boards are solutions and, if not, which queens attack
    Check(check::Args),
    /// Show the CPU, usable cores, kernels and GPUs, and what `auto` picks
    Info(info::Args),
    /// Print a completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Print a man page
    Man(manual::ManArgs),
}

fn main() -> ExitCode {
    allocator::fit_address_space();
    stop::survive_file_size_limit();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return exit::of_usage(&error).into(),
    };
    if let Some((usable, all)) = host::cpus_out_of_reach() {
        show::note!("warning: this Windows keeps a process to {usable} of its {all} CPUs; Windows 11 uses them all");
    }
    let result = match cli.command.unwrap_or(Command::Count(cli.count)) {
        Command::Count(args) => count::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Score(args) => score::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Scaling(args) => scaling::run(&args),
        Command::Report(args) => commands::report::run(&args),
        Command::Estimate(args) => estimate::run(&args),
        Command::Merge(args) => merge::run(&args),
        Command::List(args) => list::run(&args),
        Command::Squares(args) => squares::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Completions(args) => manual::completions(&args, Cli::command()),
        Command::Man(args) => manual::man(&args, Cli::command()),
    };
    result.unwrap_or_else(|error| exit::of_error(&error)).into()
}
