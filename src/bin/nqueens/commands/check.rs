//! `nqueens check`.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::destination::Destination;
use crate::exit::Exit;
use crate::files;
use crate::options::{Output, extension};
use crate::reader::read_boards;
use crate::show::{X_IS_BLOCKED, describe_fault, plural};

#[derive(clap::Args)]
pub struct Args {
    /// Boards, as grids, lists of columns or JSON; - for standard input
    file: PathBuf,
    #[command(flatten)]
    to: Output,
}

pub fn run(args: &Args) -> Result<Exit> {
    let source = files::open(&args.file)?;
    let name = files::name(&args.file);
    let destination = Destination::open(args.to.output.as_deref(), [&args.file])?;
    extension::warn_unless(args.to.output.as_deref(), "text");
    let mut boards = 0;
    let mut failures = 0;
    let mut unreadable = None;
    let written = destination.stream(|out| {
        let mut written = Ok(());
        let read = read_boards(source, None, |line, board| {
            if board.queens().count() == 0 && board.is_constrained() {
                return Err(format!("this board has no queen: {X_IS_BLOCKED}"));
            }
            boards += 1;
            if let Err(fault) = board.check() {
                failures += 1;
                written = writeln!(out, "board {boards}, line {line}: {}", describe_fault(fault, board.size()));
            }
            written.as_ref().map_err(ToString::to_string).copied()
        });
        written?;
        let skipped = match read.as_ref().map_or(0, |remarks| remarks.skipped_lines) {
            0 => String::new(),
            lines => format!("; {} skipped", plural(lines, "line")),
        };
        unreadable = read.err();
        match (boards, failures) {
            // So that an earlier output file stays as it is.
            _ if boards == 0 || unreadable.is_some() => out.flush().and(Err(io::ErrorKind::InvalidData.into())),
            _ if args.to.quiet => Ok(()),
            (1, 0) => writeln!(out, "1 board: it is a solution{skipped}"),
            (_, 0) => writeln!(out, "{boards} boards: all are solutions{skipped}"),
            _ => writeln!(out, "{}: {failures} failed{skipped}", plural(boards, "board")),
        }
    });
    unreadable.map_or(Ok(()), Err).context(name.clone())?;
    ensure!(boards > 0, "{name} holds no board");
    written?;
    Ok(if failures == 0 { Exit::Done } else { Exit::Wrong })
}
