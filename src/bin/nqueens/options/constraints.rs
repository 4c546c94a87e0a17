//! Fixed queens and blocked squares, from options and from a file.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use nqueens::{Board, Fault, Square};

use crate::files;
use crate::reader::read_board;
use crate::show::{X_IS_BLOCKED, describe_fault, note};

#[derive(Args)]
pub struct Constraints {
    /// Fix a queen on a square: b4, or ROW,COLUMN from 1 at the top left; may be repeated
    #[arg(long, value_name = "SQ", allow_hyphen_values = true)]
    queen: Vec<String>,
    /// Forbid a square; may be repeated
    #[arg(long, value_name = "SQ", allow_hyphen_values = true)]
    block: Vec<String>,
    /// Read queens and blocked squares from a grid, a list of columns, JSON or a CSPLib .param file
    #[arg(long, value_name = "FILE")]
    pub board: Option<PathBuf>,
}

impl Constraints {
    /// A board for each size. With `--board` there is one, and the sizes may be left out.
    pub fn boards(&self, sizes: &[usize]) -> Result<Vec<Board>> {
        let mut boards = match &self.board {
            None => sizes.iter().map(|&size| Board::new(size)).collect::<Result<_, _>>()?,
            Some(path) => {
                let name = files::name(path);
                let board = read_board(files::open(path)?)
                    .context(name.clone())?
                    .with_context(|| format!("{name} holds no board"))?;
                if let Some(other) = sizes.iter().find(|&&size| size != board.size()) {
                    bail!("N is {other}, but the board in {name} is {0} x {0}", board.size());
                }
                let is_puzzle = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("param"));
                if !is_puzzle && board.queens().count() == 0 && (1..=board.size()).contains(&board.blocked().count()) {
                    note!("note: {name} has no queen: {X_IS_BLOCKED}");
                }
                vec![board]
            }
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
