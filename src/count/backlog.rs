//! Which of a plan's tasks fall to one job, and which of those are left.

use crate::checkpoint::recorded::Recorded;
use crate::run::plan::Plan;
use crate::run::shard::{Shard, deal};
use crate::run::tally::Tally;
use crate::run::task::{Pass, Record};

/// The tasks of a whole count, or of one shard.
pub struct Backlog {
    /// How many they are, done or left.
    pub len: usize,
    /// The cost of them all.
    pub cost: f64,
    /// The share of that cost which is done.
    pub share_done: f64,
    pub left: Vec<usize>,
    /// How many are left although they have a record, since the run that made that is faulty.
    pub unconfirmed: usize,
    /// The sums of every task that the checkpoints hold, those of other shards too.
    pub recorded: Tally,
    /// What audits have found for tasks that have no record.
    pub audits: Vec<Record>,
}

impl Backlog {
    /// A second pass that others began is in the plan, to be compared as far as it goes. It falls to this job only with
    /// `double_check`.
    pub fn new(plan: &dyn Plan, recorded: &Recorded, shard: Option<Shard>, double_check: bool) -> Self {
        let tasks = plan.tasks();
        let owners = shard.map(|shard| (deal(plan, shard.of), shard.index));
        let is_own = |&task: &usize| {
            (double_check || tasks[task].name.pass == Pass::First)
                && owners.as_ref().is_none_or(|(owners, own)| owners[task] == *own)
        };
        let (done, left): (Vec<usize>, Vec<usize>) =
            (0..tasks.len()).filter(is_own).partition(|&task| recorded.is_done(task));
        let cost_of = |some: &[usize]| some.iter().map(|&task| tasks[task].cost).sum::<f64>();
        let cost = cost_of(&done) + cost_of(&left);
        Self {
            len: done.len() + left.len(),
            cost,
            share_done: cost_of(&done) / cost,
            left,
            unconfirmed: recorded.unconfirmed().filter(|(task, _)| is_own(task)).count(),
            recorded: recorded.tally(),
            audits: recorded.lone_audits.clone(),
        }
    }
}
