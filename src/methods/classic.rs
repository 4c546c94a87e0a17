//! The parallel search that every course teaches: no symmetry, no vectors, nothing tuned.
//!
//! The [textbook solver](crate::methods::textbook::bitmask) does all the searching, in two steps. Given only
//! the first rows, it lists their placements, and each of those is a task. Given the whole board with
//! one such placement fixed, it counts that task. The tasks share nothing, so any thread may take any
//! of them, and the [`Schedule`] says which does.

use std::ops::ControlFlow;

use cpu_time::ThreadTime;

use super::textbook::bitmask;
use crate::board::Board;
use crate::error::Error;
use crate::run::budget::{Budget, PER_TASK};
use crate::run::control::{Halt, Stopped};
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::sampler::{Needs, Probe, Sampler};
use crate::run::schedule::Schedule;
use crate::run::task::{Pass, Task, TaskName};

/// A split that meets more placements than this, those of its upper rows included, is refused.
/// Meeting them takes a fraction of a second.
const MOST_PLACEMENTS: usize = 1 << 25;

const TASK_BYTES: u64 = (size_of::<Task>() + size_of::<Vec<u8>>() + Board::MAX_SIZE) as u64 + PER_TASK;

/// From N = 12 this gives thousands of tasks, which is enough for any number of cores.
pub fn usual_depth(size: usize) -> usize {
    (size / 3).min(4)
}

pub struct Classic {
    /// For each row, the columns that its queen may take.
    allowed: Vec<u32>,
    tasks: Vec<Task>,
    /// For each task, the columns of the queens in the first rows.
    placements: Vec<Vec<u8>>,
    schedule: Schedule,
}

impl Classic {
    pub fn new(
        board: &Board,
        depth: usize,
        passes: &[Pass],
        schedule: Schedule,
        budget: Budget,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let mut classic = Self { allowed: board.allowed(), tasks: Vec::new(), placements: Vec::new(), schedule };
        for &pass in passes {
            // The second pass splits at another row, so that it has no task of the first.
            let other = if depth < 2 { depth + 1 } else { depth - 1 };
            let rows = classic.rows(pass, &[]);
            let first_rows = &rows[..rows.len().min(if pass == Pass::First { depth } else { other })];
            let tasks = classic.tasks.len() + count_placements(first_rows, pool.halt())?;
            budget.room(tasks as u64 * TASK_BYTES, pool.threads())?;
            for (index, placement) in (0..).zip(list_placements(first_rows, pool.halt())?) {
                pool.halt().check()?;
                classic.tasks.push(Task {
                    name: TaskName { pass, subtotal: 0, index },
                    parts: 1,
                    cost: 1.0,
                    portion: 1.0,
                });
                classic.placements.push(placement);
            }
        }
        Ok(classic)
    }

    /// The rows in the order that a pass fills them, the first of them left only their queen's square.
    fn rows(&self, pass: Pass, placement: &[u8]) -> Vec<u32> {
        let mut rows = self.allowed.clone();
        if pass == Pass::Second {
            rows.reverse();
        }
        rows.iter_mut().zip(placement).for_each(|(row, column)| *row = 1 << column);
        rows
    }

    /// Knuth's estimate: follow one random branch, and scale by the branches passed over.
    fn probe(&self, task: usize, rng: &mut fastrand::Rng, pool: &Pool) -> Result<Probe, Error> {
        /// A subtree of this many rows takes some milliseconds.
        const PROBED_ROWS: usize = 13;
        let pass = self.tasks[task].name.pass;
        let mut placement = self.placements[task].clone();
        let mut scale = 1.0;
        while self.allowed.len() - placement.len() > PROBED_ROWS {
            let longer = list_placements(&self.rows(pass, &placement)[..=placement.len()], pool.halt())?;
            scale *= longer.len() as f64;
            let Some(chosen) = rng.choice(longer) else { return Ok(Probe::new(0.0, 0.0)) };
            placement = chosen;
        }
        let began = ThreadTime::now();
        let count = count_subtree(&self.rows(pass, &placement), pool.halt())?;
        Ok(Probe::new(count as f64 * scale, began.elapsed().as_secs_f64() * scale))
    }
}

fn list_placements(rows: &[u32], halt: &Halt) -> Result<Vec<Vec<u8>>, Stopped> {
    let mut placements = Vec::new();
    let _ = bitmask::solve(rows, &mut |columns: &[u8]| {
        placements.push(columns.to_vec());
        if halt.check().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    halt.check().map(|()| placements)
}

/// Counts them without storing them, so that a depth far too large is soon refused.
fn count_placements(rows: &[u32], halt: &Halt) -> Result<usize, Error> {
    let mut met = 0;
    let too_many = || {
        met += 1;
        met > MOST_PLACEMENTS || halt.check().is_err()
    };
    let placements = bitmask::count(rows, too_many);
    halt.check()?;
    placements.map(|placements| placements as usize).ok_or_else(|| {
        let limit = format!("more than {MOST_PLACEMENTS} placements");
        Error::Unsupported(format!("splitting {} rows meets {limit}: choose a smaller depth", rows.len()))
    })
}

fn count_subtree(rows: &[u32], halt: &Halt) -> Result<u128, Stopped> {
    bitmask::count(rows, || halt.check().is_err()).ok_or(Stopped)
}

impl Plan for Classic {
    fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    fn count(&self, chosen: &[usize], pool: &Pool, results: &TaskResults) -> Result<(), Error> {
        results.count_subtrees(&self.tasks, chosen, self.schedule, pool, |task| {
            count_subtree(&self.rows(self.tasks[task].name.pass, &self.placements[task]), pool.halt())
        })
    }

    fn sampler<'a>(&'a self, pool: &'a Pool) -> Result<Sampler<'a>, Error> {
        let bytes = Budget::needed(self.tasks.len() as u64 * TASK_BYTES, pool.threads());
        let needs = Needs { workers: pool.threads().min(self.tasks.len()).max(1), probes: pool.threads(), bytes };
        Ok(Sampler { needs, probe: Box::new(move |task, rng| self.probe(task, rng, pool)) })
    }

    fn rewards_locality(&self) -> bool {
        false
    }
}
