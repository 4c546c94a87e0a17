//! Which tasks an audit counts again, how, and what it could have missed.

use std::sync::mpsc;
use std::thread;

use sha2::{Digest, Sha256};

use super::recorded::{Conflict, Recorded};
use crate::Error;
use crate::run::{Crew, Halt, Plan, Stopped, Task, TaskResults};

/// The chance with which an audit is said to catch a fault.
const CONFIDENCE: f64 = 0.95;

/// So many of the `done` tasks, in ascending order. They depend on the seed and the names alone, so
/// anyone can see that they were not picked, and a larger audit takes in a smaller one.
pub(super) fn sample(
    tasks: &[Task],
    done: &[usize],
    count: usize,
    seed: u64,
    halt: &Halt,
) -> Result<Vec<usize>, Stopped> {
    if count == 0 || count >= done.len() {
        return Ok(done[..count.min(done.len())].to_vec());
    }
    let lot = |&task: &usize| halt.check().map(|()| (Sha256::digest(format!("{seed} {}", tasks[task].name)), task));
    let mut lots = done.iter().map(lot).collect::<Result<Vec<_>, _>>()?;
    lots.select_nth_unstable(count);
    let mut chosen: Vec<usize> = lots[..count].iter().map(|&(_, task)| task).collect();
    chosen.sort_unstable();
    Ok(chosen)
}

/// Counts the tasks, and compares each with its record as soon as it is finished.
pub(super) fn recount(
    plan: &dyn Plan,
    tasks: &[usize],
    crew: &Crew,
    recorded: &mut Recorded,
    mut report: impl FnMut(&Conflict) + Send,
) -> Result<(), Error> {
    let cost = tasks.iter().map(|&task| plan.tasks()[task].cost).sum();
    let (sender, records) = mpsc::channel();
    let compare = move || {
        for record in records {
            recorded.audit(record).map(&mut report);
        }
    };
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, compare).map_err(|cause| Error::Threads(cause.to_string()))?;
        plan.count(tasks, crew, &TaskResults::new(crew, cost, Some(sender)))
    })
}

/// The fewest wrong tasks of which such a sample holds one, 19 times in 20.
pub(super) fn least_caught(sampled: usize, tasks: usize) -> Option<usize> {
    // Each further wrong task must lie among those that are neither sampled nor wrong already.
    let missed = (0..tasks).scan(1.0, |missed, wrong| {
        *missed *= (tasks - wrong).saturating_sub(sampled) as f64 / (tasks - wrong) as f64;
        Some(*missed)
    });
    (1..).zip(missed).find(|&(_, missed)| missed <= 1.0 - CONFIDENCE).map(|(wrong, _)| wrong)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_caught_follows_the_hypergeometric_law() {
        // Three of ten all miss k wrong ones with chance C(10 - k, 3) / 120: 10/120 for five, 4/120 for six.
        assert_eq!(least_caught(3, 10), Some(6));
        // Among very many, it is the rule of three.
        assert!((2940..=2960).contains(&least_caught(100, 100_000).unwrap()));
        assert_eq!([least_caught(10, 10), least_caught(0, 10), least_caught(0, 0)], [Some(1), None, None]);
    }
}
