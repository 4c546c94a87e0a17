//! Fixed queens and blocked squares, from options and from a file.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use nqueens::{Board, Fault, Square};

use crate::files;
use crate::reader::read_boards;
use crate::show::{X_IS_BLOCKED, describe_fault, note};

#[derive(Args)]
pub struct Constraints {
    /// Fix a queen on a square: b4, or ROW,COLUMN from 1 at the top left; may be repeated
    #[arg(long, value_name = "SQ", allow_hyphen_values = true)]
    queen: Vec<String>,
    /// Forbid a square; may be repeated
    #[arg(long, value_name = "SQ", allow_hyphen_values = true)]
    block: Vec<String>,
    /// Read queens and blocked squares from a grid, a list, JSON or a CSPLib .param file; or give a list such as "b4 d5"
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    pub board: Option<PathBuf>,
}

impl Constraints {
    /// A board for each size. With `--board` there is one, and the sizes may be left out.
    pub fn boards(&self, sizes: &[usize]) -> Result<Vec<Board>> {
        let mut boards = match &self.board {
            None => sizes.iter().map(|&size| Board::new(size)).collect::<Result<_, _>>()?,
            Some(path) => vec![position(path, sizes)?],
        };
        for board in &mut boards {
            for text in &self.queen {
                board.place(Square::parse(text, board.size())?)?;
            }
            for text in &self.block {
                board.block(Square::parse(text, board.size())?)?;
            }
            if let Err(fault @ (Fault::Attack(..) | Fault::Blocked(_))) = board.check() {
                note!("note: {}, so there are no solutions", describe_fault(fault, board.size()));
            }
        }
        Ok(boards)
    }
}

/// The one board in a file, or in a list that is typed in the place of a file's name.
fn position(path: &Path, sizes: &[usize]) -> Result<Board> {
    let name = files::name(path);
    let is_square = sizes.first().is_some_and(|&size| Square::parse(&name, size).is_ok());
    let is_list = is_square || name.contains([' ', ',']) && !name.contains(['.', '/']);
    let is_typed = is_list && !files::is_standard(path) && !path.exists();
    let source: Box<dyn Read> = if is_typed { Box::new(name.as_bytes()) } else { files::open(path)? };
    let mut only = None;
    let keep = |_, board| match only.replace(board) {
        Some(_) => Err("a second board starts here, but only one is wanted".to_owned()),
        None => Ok(()),
    };
    let what = if is_typed { format!("{name} (not a file, so read as a list)") } else { name.clone() };
    let remarks = read_boards(source, sizes.first().copied(), keep).context(what.clone())?;
    let board = only.with_context(|| format!("{what} holds no board"))?;

    if let Some(other) = sizes.iter().find(|&&size| size != board.size()) {
        bail!("N is {other}, but the board in {name} is {0} x {0}", board.size());
    }
    if let Some((first, queen)) = remarks.guessed_first.zip(board.queens().next()) {
        note!("note: {name} is taken to count from {first}, so that its first queen is on {queen}, counted from 1");
    }
    let is_puzzle = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("param"));
    if !is_puzzle && board.queens().count() == 0 && (1..=board.size()).contains(&board.blocked().count()) {
        note!("note: {name} has no queen: {X_IS_BLOCKED}");
    }
    Ok(board)
}
