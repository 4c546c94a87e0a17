//! `nqueens list`.

use std::io;
use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use nqueens::host::default_threads;
use nqueens::{Board, Error, Method, Solution};

use crate::destination::Destination;
use crate::exit::Exit;
use crate::options::constraints::Constraints;
use crate::options::extension;
use crate::options::ignored::Ignored;
use crate::options::methods::{self, OneMethod};
use crate::options::values;
use crate::options::{self, Output, Threads};
use crate::show::boards::{BoardFormat, BoardWriter};
use crate::show::{note, plural};

/// A larger sheet is slow to open, so it has to be asked for.
const SHEET_BOARDS: usize = 1000;

/// A sheet is held in memory.
const MOST_SHEET_BOARDS: usize = 1_000_000;

#[derive(clap::Args)]
#[command(mut_arg("method", methods::that_list))]
#[command(group = options::one_or_both("size", "board"))]
pub struct Args {
    /// The board's size
    #[arg(value_name = "N", allow_negative_numbers = true, value_parser = values::size)]
    size: Option<usize>,
    /// The form of each solution [default: by the extension of --output, else board]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<BoardFormat>,
    /// Stop after K solutions
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = values::whole(0..=usize::MAX))]
    limit: Option<usize>,
    /// Only the least solution of each symmetry class
    #[arg(long)]
    unique: bool,
    #[command(flatten)]
    constraints: Constraints,
    #[command(flatten)]
    method: OneMethod,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    to: Output,
}

pub fn run(args: &Args) -> Result<Exit> {
    let board = args.constraints.boards(args.size.as_slice())?.remove(0);
    ensure!(
        args.method.method != Method::Join,
        "the join never sees a solution, so it cannot list them: use --method search"
    );
    ensure!(
        !args.unique || !board.is_constrained(),
        "--unique is for empty boards: fixed queens and blocked squares break the symmetry"
    );
    if is_plain(args.method.method) && args.threads.threads.is_some_and(|threads| threads > 1) {
        Ignored::default().add(args.method.method, "--threads").tell();
    }
    let destination = Destination::open(args.to.output.as_deref(), &args.constraints.board)?;
    let format = args.format.or(extension::format(args.to.output.as_deref())).unwrap_or(BoardFormat::Board);
    extension::warn(args.to.output.as_deref(), &format);
    if format == BoardFormat::Svg {
        let most = if args.limit.is_some() { MOST_SHEET_BOARDS } else { SHEET_BOARDS };
        let mut found = 0;
        if args.limit.is_none_or(|limit| limit > most) {
            visit(args, &board, most + 1, |_| {
                found += 1;
                ControlFlow::Continue(())
            })?;
        }
        ensure!(
            found <= most,
            "there are more than {most} boards to draw: choose how many with --limit, up to {MOST_SHEET_BOARDS}"
        );
    }

    let mut listed = None;
    destination.stream(|out| {
        let mut writer = BoardWriter::new(format, &board, out);
        let mut result = Ok(());
        let write = |solution| {
            result = writer.write(solution);
            if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        visit(args, &board, args.limit.unwrap_or(usize::MAX), write).map_err(io::Error::other)?;
        result?;
        listed = Some(writer.written);
        writer.finish()
    })?;
    if let Some(count) = listed.filter(|&count| !args.to.quiet && (count == 0 || destination.is_file())) {
        note!("N = {}: {} listed", board.size(), plural(count, "solution"));
    }
    Ok(Exit::Done)
}

/// Whether it lists on one thread. In order, the classic search is the textbook one.
fn is_plain(method: Method) -> bool {
    method.is_textbook() || method == Method::Classic
}

/// Hands `each` the first `limit` solutions that the options ask for.
fn visit(
    args: &Args,
    board: &Board,
    limit: usize,
    mut each: impl FnMut(Solution) -> ControlFlow<()>,
) -> Result<(), Error> {
    if !is_plain(args.method.method) {
        let solutions = board.solutions().threads(args.threads.threads.unwrap_or_else(default_threads))?;
        let _ = if args.unique { solutions.unique() } else { solutions }.take(limit).try_for_each(each);
    } else if limit > 0 {
        let mut left = limit;
        args.method.method.visit(board, |solution| {
            if !args.unique || solution.is_least_of_class() {
                each(solution)?;
                left -= 1;
            }
            if left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
    }
    Ok(())
}
