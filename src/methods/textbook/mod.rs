//! The three solvers that textbooks teach: one thread, no symmetry, nothing tuned.
//!
//! They are the oracles for the fast methods and the baseline for their speed, so read them first.
//! Each fills the rows from the top and tries the columns from the left, so each meets the
//! solutions in lexicographic order. `allowed` has a mask of permitted columns for each row.
//!
//! `join` is as plain a form of the colour join. Only tests run it.

pub mod bitmask;
#[cfg(any(test, doc))]
pub mod join;
pub mod scan;
pub mod sets;

use std::ops::ControlFlow;

/// Follows a solver's search. Either method may end it.
pub trait Visitor {
    /// The solver is about to fill the next row.
    fn step(&mut self) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// The solver has found a solution: the column of each row's queen.
    fn solution(&mut self, columns: &[u8]) -> ControlFlow<()>;
}

impl<F: FnMut(&[u8]) -> ControlFlow<()>> Visitor for F {
    fn solution(&mut self, columns: &[u8]) -> ControlFlow<()> {
        self(columns)
    }
}
