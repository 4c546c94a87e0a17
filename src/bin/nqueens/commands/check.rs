//! `nqueens check`.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::destination::Destination;
use crate::exit::Exit;
use crate::files;
use crate::options::Output;
use crate::options::extension;
use crate::reader::found::{Found, Notation, Purpose};
use crate::reader::read_boards;
use crate::show::{describe_fault, plural};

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
        let read = read_boards(source, Purpose::Check, |Found { line, board, notation }| {
            boards += 1;
            if let Err(fault) = board.check() {
                failures += 1;
                let fault = describe_fault(fault, board.size());
                written = writeln!(out, "board {boards}, line {line}: {fault} ({})", reading(board.size(), notation));
            }
            written.as_ref().map_err(ToString::to_string).copied()
        });
        written?;
        let skipped = match *read.as_ref().unwrap_or(&0) {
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

/// How a board was read, since a failure may be a misreading.
fn reading(size: usize, notation: Notation) -> String {
    let detail = match notation {
        Notation::Numbers { first, .. } => format!(", counting from {first}"),
        Notation::Grid { queen: 'Q' } | Notation::Plain => String::new(),
        Notation::Grid { queen } => format!(", with {queen:?} for a queen"),
    };
    format!("read as {size} x {size}{detail}")
}
