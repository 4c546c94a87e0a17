//! Hash sets of the lines in use. Along a diagonal, row + column or row - column is constant.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::Visitor;

#[derive(Default)]
struct Placed {
    queens: Vec<u8>,
    columns: HashSet<i32>,
    sums: HashSet<i32>,
    differences: HashSet<i32>,
}

pub fn solve(allowed: &[u32], visitor: &mut impl Visitor) -> ControlFlow<()> {
    fill(&mut Placed::default(), allowed, visitor)
}

fn fill(placed: &mut Placed, allowed: &[u32], visitor: &mut impl Visitor) -> ControlFlow<()> {
    let Some(permitted) = allowed.get(placed.queens.len()) else {
        return visitor.solution(&placed.queens);
    };
    visitor.step()?;
    let row = placed.queens.len() as i32;
    for column in 0..allowed.len() as i32 {
        if permitted >> column & 1 == 0
            || placed.columns.contains(&column)
            || placed.sums.contains(&(row + column))
            || placed.differences.contains(&(row - column))
        {
            continue;
        }
        placed.queens.push(column as u8);
        placed.columns.insert(column);
        placed.sums.insert(row + column);
        placed.differences.insert(row - column);
        fill(placed, allowed, visitor)?;
        placed.queens.pop();
        placed.columns.remove(&column);
        placed.sums.remove(&(row + column));
        placed.differences.remove(&(row - column));
    }
    ControlFlow::Continue(())
}
