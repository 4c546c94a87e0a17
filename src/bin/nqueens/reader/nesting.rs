//! Lines hold brackets, brackets hold objects, and an object's strings hold lines again.

use super::boards::Boards;
use super::error::{Result, at};
use super::input::Input;

/// No list of boards is so deep, and the stack is finite.
const MAX_DEPTH: usize = 32;

/// Where in that nest some text stands.
#[derive(Clone, Copy)]
pub struct Nesting {
    depth: usize,
    read_lines: fn(&mut Input, &mut Boards, Self) -> Result<()>,
}

impl Nesting {
    pub fn outermost(read_lines: fn(&mut Input, &mut Boards, Self) -> Result<()>) -> Self {
        Self { depth: 0, read_lines }
    }

    /// One step further in, which is taken on this line.
    pub fn inner(self, line: usize) -> Result<Self> {
        if self.depth == MAX_DEPTH {
            return Err(at(line)("these brackets are too deep"));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }

    /// Reads to the end of the input.
    pub fn read_lines(self, input: &mut Input, boards: &mut Boards) -> Result<()> {
        (self.read_lines)(input, boards, self)
    }
}
