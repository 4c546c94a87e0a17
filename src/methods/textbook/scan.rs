//! A board of 0s and 1s. A square is safe if walking up its column and diagonals meets no queen.

use std::ops::ControlFlow;

use super::Visitor;

pub fn solve(allowed: &[u32], visitor: &mut impl Visitor) -> ControlFlow<()> {
    let mut board = vec![vec![0; allowed.len()]; allowed.len()];
    fill(&mut board, 0, allowed, visitor)
}

fn fill(board: &mut [Vec<u8>], row: usize, allowed: &[u32], visitor: &mut impl Visitor) -> ControlFlow<()> {
    if row == board.len() {
        let columns = board.iter().map(|row| row.iter().take_while(|&&cell| cell == 0).count() as u8);
        return visitor.solution(&columns.collect::<Vec<_>>());
    }
    visitor.step()?;
    for column in 0..board.len() {
        if allowed[row] >> column & 1 == 1 && is_safe(board, row, column) {
            board[row][column] = 1;
            fill(board, row + 1, allowed, visitor)?;
            board[row][column] = 0;
        }
    }
    ControlFlow::Continue(())
}

fn is_safe(board: &[Vec<u8>], row: usize, column: usize) -> bool {
    let above = || board[..row].iter().rev();
    above().all(|cells| cells[column] == 0)
        && above().zip((0..column).rev()).all(|(cells, left)| cells[left] == 0)
        && above().zip(column + 1..board.len()).all(|(cells, right)| cells[right] == 0)
}
