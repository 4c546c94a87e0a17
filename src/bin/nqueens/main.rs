//! The `nqueens` command. Results go to standard output, and everything else to standard error.
//!
//! Each module uses only those before it in this list: `files`, `measure`, `reader`, `show`, `report`, `exit`,
//! `allocator`, `system`, `stop`, `destination`, `options`, `commands`, `help`.

mod allocator;
mod commands;
mod destination;
mod exit;
mod files;
mod help;
mod measure;
mod options;
mod reader;
mod report;
mod show;
mod stop;
mod system;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use nqueens::host;

use commands::{bench, check, count, estimate, info, list, manual, merge, scaling, score, squares, verify};

/// Count the solutions of the N-Queens problem, and benchmark machines with it.
#[derive(Parser)]
#[command(name = "nqueens", version, max_term_width = show::COLUMNS)]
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
    /// Reproduce the published counts by every method, or run a burn-in
    Verify(verify::options::Args),
    /// Benchmark this machine in 30 s, or each of its CPUs or GPUs
    Score(score::options::Args),
    /// Time methods and settings against board sizes
    Bench(bench::Args),
    /// See how threads scale, and what limits the speed-up
    Scaling(scaling::options::Args),
    /// Make one report of saved results, such as a page to send on
    Report(commands::report::Args),
    /// Predict the time and memory of a large count, from a sample
    Estimate(estimate::Args),
    /// Add up checkpoints from shards, or show how far one has come
    Merge(merge::options::Args),
    /// Print solutions, in lexicographic order
    List(list::Args),
    /// Count the solutions that have a queen on each square
    Squares(squares::Args),
    /// Say whether boards are solutions and, if not, which queens attack
    Check(check::Args),
    /// Show the CPU, its kernels, any GPUs, and the defaults
    Info(info::Args),
    /// Print a completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Print a man page
    Man(manual::ManArgs),
}

fn definition(has_brief_help: bool) -> clap::Command {
    help::arrange(Cli::command(), has_brief_help)
}

fn main() -> ExitCode {
    allocator::fit_address_space();
    stop::survive_file_size_limit();
    let is_brief = std::env::args_os().len() <= 1 || std::env::args_os().any(|word| word == "-h");
    let cli = match definition(is_brief).try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => return exit::of_usage(&error, &Cli::command()).into(),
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
        Command::Completions(args) => manual::completions(&args, definition(false)),
        Command::Man(args) => manual::man(&args, definition(false)),
    };
    result.unwrap_or_else(|error| exit::of_error(&error)).into()
}
