//! What a task is.

use std::fmt;
use std::str::FromStr;

/// A double check counts everything twice, over different work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pass {
    First = 1,
    Second = 2,
}

impl Pass {
    pub fn all(double_check: bool) -> &'static [Self] {
        if double_check { &[Self::First, Self::Second] } else { &[Self::First] }
    }
}

/// A way of cutting counts into tasks. A task's name means something only under its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// A unit of the join is one set of rows.
    Fixed = 1,
    /// On even boards, some of the join's units are circles of row sets.
    Sliding = 2,
}

impl Scheme {
    pub(crate) fn numbered(number: u32) -> Option<Self> {
        [Self::Fixed, Self::Sliding].into_iter().find(|scheme| scheme.number() == number)
    }

    pub(crate) fn number(self) -> u32 {
        self as u32
    }
}

/// A task's name in checkpoints, written `PASS.SUBTOTAL.INDEX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskName {
    pub pass: Pass,
    /// The part of the total that it adds to, which both passes must find the same. The join has one for each level, a
    /// count by square one for each square, and a search only one.
    pub subtotal: u8,
    pub index: u32,
}

impl fmt::Display for TaskName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.pass as u8, self.subtotal, self.index)
    }
}

impl FromStr for TaskName {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (pass, rest) = match text.split_once('.') {
            Some(("1", rest)) => (Pass::First, rest),
            Some(("2", rest)) => (Pass::Second, rest),
            _ => return Err(()),
        };
        let (subtotal, index) = rest.split_once('.').ok_or(())?;
        Ok(Self { pass, subtotal: subtotal.parse().map_err(drop)?, index: index.parse().map_err(drop)? })
    }
}

/// The piece of a count that a checkpoint records and a shard is dealt. What it covers depends on
/// the board, the method and the scheme alone, never on threads, kernel, memory or device.
#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub name: TaskName,
    /// How many units or subtrees it has.
    pub parts: u32,
    /// Expected time, in any unit that the plan's other tasks share. Above zero.
    pub cost: f64,
    /// The same for dealing shards. It stays as its scheme was released, so that the shards of two
    /// releases fit together.
    pub portion: f64,
}

/// A finished task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    pub name: TaskName,
    /// Its solutions, symmetry weights included.
    pub count: u128,
}
