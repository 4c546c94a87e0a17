//! Fixed queens and blocked squares, from options and from a file.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use nqueens::{Board, Error, Fault, Square};

use crate::files;
use crate::reader::found::{Found, Notation, Purpose};
use crate::reader::read_boards;
use crate::show::{describe_fault, listed, note, one_line, summary};

#[derive(Args)]
pub struct Constraints {
    /// Fix a queen on a square: b4, ROW,COLUMN from 1 at the top left, or center; may be repeated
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
    pub fn are_given(&self) -> bool {
        !self.queen.is_empty() || !self.block.is_empty() || self.board.is_some()
    }

    /// A board for each size that has all the squares which are named. With `--board` there is one, and the sizes may
    /// be left out.
    pub fn boards(&self, sizes: &[usize]) -> Result<Vec<Board>> {
        let given = match &self.board {
            None => sizes.iter().map(|&size| Board::new(size)).collect::<Result<_, _>>()?,
            Some(path) => vec![position(path, sizes)?],
        };
        let mut boards = Vec::new();
        let mut left_out = Vec::new();
        for mut board in given {
            match self.mark(&mut board) {
                Ok(()) => boards.push(board),
                Err(Error::OffBoard { square, size }) => left_out.push((size, square)),
                Err(error) => return Err(error.into()),
            }
        }
        match left_out.last().cloned() {
            Some((size, square)) if boards.is_empty() && is_centre(&square) => {
                bail!("a board of {size} rows has no {square} square: only odd boards do")
            }
            Some((size, square)) if boards.is_empty() => return Err(Error::OffBoard { square, size }.into()),
            _ => tell_of(&left_out),
        }
        for board in &boards {
            if let Err(fault @ (Fault::Attack(..) | Fault::Blocked(_))) = board.check() {
                note!("note: {}, so there are no solutions", describe_fault(fault, board.size()));
            }
        }
        Ok(boards)
    }

    fn mark(&self, board: &mut Board) -> Result<(), Error> {
        for text in &self.queen {
            board.place(square(text, board.size())?)?;
        }
        for text in &self.block {
            board.block(square(text, board.size())?)?;
        }
        Ok(())
    }
}

fn is_centre(text: &str) -> bool {
    ["center", "centre"].iter().any(|word| text.trim().eq_ignore_ascii_case(word))
}

fn square(text: &str, size: usize) -> Result<Square, Error> {
    match is_centre(text) {
        true if size % 2 == 1 => Ok(Square { row: size / 2, column: size / 2 }),
        true => Err(Error::OffBoard { square: text.trim().to_owned(), size }),
        false => Square::parse(text, size),
    }
}

/// Says which sizes are left out, for want of which square.
fn tell_of(left_out: &[(usize, String)]) {
    for alike in left_out.chunk_by(|a, b| a.1 == b.1) {
        let sizes: Vec<usize> = alike.iter().map(|&(size, _)| size).collect();
        summary!("note: there is no square {} for N = {}, so that is left out", one_line(&alike[0].1), listed(&sizes));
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
    let keep = |found| match only.replace(found) {
        Some(_) => Err("a second board starts here, but only one is wanted".to_owned()),
        None => Ok(()),
    };
    let what = if is_typed { format!("{name} (not a file, so read as a list)") } else { name.clone() };
    read_boards(source, Purpose::Puzzle { size: sizes.first().copied() }, keep).context(what.clone())?;
    let Found { board, notation, .. } = only.with_context(|| format!("{what} holds no board"))?;

    if let Some(other) = sizes.iter().find(|&&size| size != board.size()) {
        bail!("N is {other}, but the board in {name} is {0} x {0}", board.size());
    }
    if let (Notation::Numbers { first, is_guess: true }, Some(queen)) = (notation, board.queens().next()) {
        note!("note: {name} is taken to count from {first}, so that its first queen is on {queen}, counted from 1");
    }
    let is_grid = matches!(notation, Notation::Grid { .. });
    if is_grid && board.queens().count() == 0 && (1..=board.size()).contains(&board.blocked().count()) {
        note!("note: {name} has no queen: x marks a blocked square here, and Q a queen");
    }
    Ok(board)
}
