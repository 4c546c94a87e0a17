//! What the runner asks of a parallel method.

use super::control::{Halt, Stopped};
use super::pool::Pool;
use super::results::TaskResults;
use super::sampler::Sampler;
use super::tally::Tally;
use super::task::{Pass, Task};
use crate::error::Error;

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

    /// Counts every task, and leaves the progress as it is.
    fn count_all(&self, pool: &Pool) -> Result<Tally, Error> {
        let results = TaskResults::new(pool, f64::INFINITY, None);
        self.count(&Vec::from_iter(0..self.tasks().len()), pool, &results)?;
        Ok(results.close(Tally::default()))
    }

    /// Works out what counting every task with this pool would take, and gets ready to time parts of them.
    fn sampler<'a>(&'a self, pool: &'a Pool) -> Result<Sampler<'a>, Error>;

    /// Whether neighbouring tasks share work, so that a shard should get them together.
    fn rewards_locality(&self) -> bool;
}
