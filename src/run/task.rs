//! What a task is, and what a method must say about its own.

use std::fmt;
use std::str::FromStr;

use super::{Halt, Pool, Stopped, TaskResults};
use crate::Error;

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

/// A task's name in checkpoints, written `PASS.LEVEL.INDEX`. Both passes must give the same sum
/// for each level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskName {
    pub pass: Pass,
    pub level: u8,
    pub index: u32,
}

impl fmt::Display for TaskName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.pass as u8, self.level, self.index)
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
        let (level, index) = rest.split_once('.').ok_or(())?;
        Ok(Self { pass, level: level.parse().map_err(drop)?, index: index.parse().map_err(drop)? })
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

/// What a random part of one task suggests about the whole of it.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub count: f64,
    /// The time that one worker would take. On the CPU it is CPU time, to which a suspension adds nothing.
    pub seconds: f64,
    /// `None` on the CPU.
    pub sides: Option<Sides>,
}

impl Probe {
    /// One on the CPU.
    pub fn new(count: f64, seconds: f64) -> Self {
        Self { count, seconds, sides: None }
    }
}

/// The wall time that some work keeps each side of a count on GPUs busy.
#[derive(Clone, Copy, Debug)]
pub struct Sides {
    /// All of them together, counting.
    pub gpus: f64,
    /// Building lists, and copying them.
    pub host: f64,
}

/// How a count fits its pool and its memory.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// The workers that share the count.
    pub workers: usize,
    /// The probes that may run at once.
    pub probes: usize,
    /// The most memory in use at any time.
    pub bytes: u64,
}

/// Times a random part of a task.
type Prober<'a> = dyn Fn(usize, &mut fastrand::Rng) -> Result<Probe, Error> + Sync + 'a;

/// What an estimate asks of a plan.
pub struct Sampler<'a> {
    pub needs: Needs,
    pub probe: Box<Prober<'a>>,
}

/// A method, laid out for one board. Tasks are referred to by their position in [`Plan::tasks`].
pub trait Plan: Send + Sync {
    /// Every task, in order of name. Neighbours are the cheapest to count together.
    fn tasks(&self) -> &[Task];

    /// A checksum of the first pass's tasks. Checkpoints hold it, so it may never change within a scheme.
    fn fingerprint(&self, halt: &Halt) -> Result<u32, Stopped> {
        let mut crc = crc32fast::Hasher::new();
        for Task { name, parts, .. } in self.tasks().iter().filter(|task| task.name.pass == Pass::First) {
            halt.check()?;
            crc.update(format!("{name} {parts}\n").as_bytes());
        }
        Ok(crc.finalize())
    }

    /// Counts the chosen tasks, given in ascending order, and enters each in the results.
    fn count(&self, chosen: &[usize], pool: &Pool, results: &TaskResults) -> Result<(), Error>;

    /// Works out what counting every task with this pool would take, and gets ready to time parts of them.
    fn sampler<'a>(&'a self, pool: &'a Pool) -> Result<Sampler<'a>, Error>;

    /// Whether neighbouring tasks share work, so that a shard should get them together.
    fn rewards_locality(&self) -> bool;
}
