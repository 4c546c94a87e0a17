//! Dealing tasks to shards.
//!
//! Every shard gets an equal share of each level, so an error in the relative cost of levels, which
//! differs between CPUs and GPUs, cannot unbalance them.

use std::fmt;
use std::str::FromStr;

use super::plan::Plan;
use crate::error::Error;
use crate::limits::MAX_SHARDS;

/// One of the equal shares of a count, written `I/K`.
///
/// ```
/// assert_eq!("3/20".parse::<nqueens::Shard>()?, nqueens::Shard::new(3, 20)?);
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shard {
    pub(crate) of: u32,
    pub(crate) index: u32,
}

impl Shard {
    /// Share `index` of up to a million, counted from 1.
    pub fn new(index: u32, of: u32) -> Result<Self, Error> {
        (1 <= index && index <= of && of <= MAX_SHARDS).then_some(Self { index, of }).ok_or(Error::BadShard)
    }

    /// Which share this is.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many shares there are.
    pub fn of(self) -> u32 {
        self.of
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.of)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers =
            text.split_once('/').and_then(|(index, of)| index.trim().parse().ok().zip(of.trim().parse().ok()));
        numbers.ok_or(Error::BadShard).and_then(|(index, of)| Self::new(index, of))
    }
}

/// For each task, the index of the shard that gets it when there are `shards`.
pub fn deal(plan: &dyn Plan, shards: u32) -> Vec<u32> {
    let mut owners = Vec::with_capacity(plan.tasks().len());
    let levels = plan.tasks().chunk_by(|a, b| (a.name.pass, a.name.subtotal) == (b.name.pass, b.name.subtotal));
    for (turn, tasks) in (0..).zip(levels) {
        if !plan.rewards_locality() {
            owners.extend((0..shards).cycle().take(tasks.len()).map(|shard| shard + 1));
            continue;
        }
        // One run of neighbours for each shard, of equal cost. Levels are dealt from alternate
        // ends, which cancels a drift in the cost model along the order.
        let total: f64 = tasks.iter().map(|task| task.portion).sum();
        let mut before = 0.0;
        for task in tasks {
            let run = (((before + task.portion / 2.0) / total * f64::from(shards)) as u32).min(shards - 1);
            owners.push(if turn % 2 == 0 { run + 1 } else { shards - run });
            before += task.portion;
        }
    }
    owners
}
