//! Three masks hold the attacked columns of the current row: straight down, and along each family
//! of diagonals. Moving down a row shifts the diagonal masks by one.

use std::ops::ControlFlow;

use super::Visitor;

pub fn solve(allowed: &[u32], visitor: &mut impl Visitor) -> ControlFlow<()> {
    let queens = vec![0; allowed.len()];
    Solver { allowed, queens, visitor }.fill(0, 0, 0, 0)
}

/// The number of solutions, or `None` if `must_stop`, which is asked at every placement, says so.
pub fn count(allowed: &[u32], must_stop: impl FnMut() -> bool) -> Option<u128> {
    let mut tally = Completions { solutions: 0, must_stop };
    solve(allowed, &mut tally).is_continue().then_some(tally.solutions)
}

struct Solver<'a, V> {
    allowed: &'a [u32],
    queens: Vec<u8>,
    visitor: &'a mut V,
}

impl<V: Visitor> Solver<'_, V> {
    fn fill(&mut self, row: usize, columns: u32, rightward: u32, leftward: u32) -> ControlFlow<()> {
        let Some(permitted) = self.allowed.get(row) else {
            return self.visitor.solution(&self.queens);
        };
        self.visitor.step()?;
        let mut free = permitted & !(columns | rightward | leftward);
        while free != 0 {
            let queen = free & free.wrapping_neg();
            free ^= queen;
            self.queens[row] = queen.trailing_zeros() as u8;
            self.fill(row + 1, columns | queen, (rightward | queen) << 1, (leftward | queen) >> 1)?;
        }
        ControlFlow::Continue(())
    }
}

struct Completions<F> {
    solutions: u128,
    must_stop: F,
}

impl<F: FnMut() -> bool> Visitor for Completions<F> {
    fn step(&mut self) -> ControlFlow<()> {
        if (self.must_stop)() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn solution(&mut self, _: &[u8]) -> ControlFlow<()> {
        self.solutions += 1;
        self.step()
    }
}
