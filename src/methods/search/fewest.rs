//! The search for boards with most squares blocked: branch on whichever row or column has the
//! fewest free squares. Each node costs far more than one in row order, but there are far fewer.

use std::ops::ControlFlow;

use cpu_time::ThreadTime;

use super::position::Position;
use crate::board::set_bits;
use crate::board::square::Square;
use crate::limits::MAX_SIZE;
use crate::run::sampler::Probe;

impl Position {
    /// The free squares of the open line that has the fewest: on a tie a row before a column, and
    /// the first of each. Every solution has a queen on exactly one of them.
    pub fn scarcest_line(&self) -> impl ExactSizeIterator<Item = Square> + use<> {
        let rows = set_bits(self.open_rows);
        // Each column's free squares, counted in bit planes: no column has more than 32.
        let mut planes = [0u32; 6];
        let mut reachable = 0;
        for row in rows.clone() {
            reachable |= self.free[row];
            planes.iter_mut().fold(self.free[row], |carry, plane| {
                *plane ^= carry;
                carry & !*plane
            });
        }
        let scarcest = planes
            .iter()
            .rev()
            .fold(reachable, |least, plane| if least & !plane != 0 { least & !plane } else { least });

        let mut squares = [[0u8; 2]; MAX_SIZE];
        let mut len = 0;
        let mut push = |row: usize, column: usize| {
            squares[len] = [row as u8, column as u8];
            len += 1;
        };
        // With fewer reachable columns than open rows, some open column has no free square.
        if let Some(row) = rows.clone().min_by_key(|&row| self.free[row].count_ones())
            && reachable.count_ones() == self.open_rows.count_ones()
        {
            let column = scarcest.trailing_zeros() as usize;
            let in_column = rows.filter(|&row| self.free[row] >> column & 1 == 1);
            if in_column.clone().count() < self.free[row].count_ones() as usize {
                in_column.for_each(|row| push(row, column));
            } else {
                set_bits(self.free[row]).for_each(|column| push(row, column));
            }
        }
        squares.into_iter().take(len).map(|[row, column]| Square { row: row.into(), column: column.into() })
    }

    /// Calls `visit` at each node below this one, saying whether it is a solution.
    pub fn explore<B>(&self, visit: &mut impl FnMut(bool) -> ControlFlow<B>) -> ControlFlow<B> {
        visit(self.open_rows == 0)?;
        self.scarcest_line().try_for_each(|queen| self.with(queen).explore(visit))
    }

    /// Knuth's estimate of what [`explore`](Self::explore) would find and take, from random walks down its tree.
    pub fn probe(&self, rng: &mut fastrand::Rng) -> Probe {
        const WALKS: u32 = 200;
        let began = ThreadTime::now();
        let mut steps = 0.0;
        let mut nodes = 0.0;
        let mut solutions = 0.0;
        for _ in 0..WALKS {
            let mut next = Some(*self);
            let mut width = 1.0 / f64::from(WALKS);
            while let Some(position) = next {
                steps += 1.0;
                nodes += width;
                solutions += if position.open_rows == 0 { width } else { 0.0 };
                let squares = position.scarcest_line();
                width *= squares.len() as f64;
                next = rng.choice(squares).map(|queen| position.with(queen));
            }
        }
        Probe::new(solutions, began.elapsed().as_secs_f64() * nodes / steps)
    }

    pub fn has_solution(&self) -> bool {
        self.explore(&mut |solved| if solved { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }).is_break()
    }
}
