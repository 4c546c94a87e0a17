//! The solutions of an empty board by square: for some rows, how many have their queen in each column.
//!
//! The colour that has no queen in the row makes one table for all of its squares, and a join for each square
//! multiplies that. Checkpoints depend on the names of these tasks, which `docs/join-tasks.md` defines.

use std::collections::BTreeMap;

use super::plan::CpuJoin;
use crate::board::square::Square;
use crate::error::Error;
use crate::methods::join::geometry::level::{Level, RowSquares};
use crate::methods::join::tasks::open::{Fraction, OpenTasks};
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::sampler::Sampler;
use crate::run::task::{Task, TaskName};
use crate::simd::kernel::Isa;

/// The rows and columns of the largest board's top left quarter.
const QUARTER: usize = 16;

/// The join's tasks that make one of these. Each square has its own records, which would otherwise be very many.
const PATCHES: u32 = 16;

/// A task's index has its level in its last digit, to this base.
const LEVELS: u32 = 32;

/// The subtotal of the tasks that count a square, or its mirror image in the top left quarter.
pub fn square_number(Square { row, column }: Square, size: usize) -> u8 {
    let nearer = |line: usize| line.min(size - 1 - line);
    (QUARTER * nearer(row) + nearer(column)) as u8
}

/// A task for each square and each run of the join's tasks.
pub struct SquaresJoin {
    join: CpuJoin,
    tasks: Vec<Task>,
    sources: Vec<Source>,
}

/// Where a task's count comes from.
struct Source {
    /// The join's tasks, and which of their sums.
    tasks: Vec<usize>,
    sum: usize,
    /// 2 if that sum takes in the square's mirror image, which has as many solutions.
    squares: usize,
}

impl SquaresJoin {
    /// No two of the rows may be mirror images.
    pub fn new(
        size: usize,
        rows: &[usize],
        tuning: Tuning,
        isa: Isa,
        budget: Budget,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let sides = rows.iter().flat_map(|&row| counted_squares(size, row));
        let levels = sides.flat_map(|squares| Level::of_squares(size, &squares)).collect();
        let join = CpuJoin::new(levels, tuning, isa, budget, pool)?;
        let mut tasks = BTreeMap::new();
        for (part, whole) in join.tasks().iter().enumerate() {
            pool.halt().check()?;
            let squares = join.fit.plan.layout.level(part).by_square.as_ref().expect("every level has them");
            let index = whole.name.index / PATCHES * LEVELS + u32::from(whole.name.subtotal);
            for (sum, &column) in squares.columns.iter().enumerate() {
                let subtotal = square_number(Square { row: squares.row, column: column.into() }, size);
                let name = TaskName { subtotal, index, ..whole.name };
                let has_image = size % 2 == 1 && usize::from(column) != size / 2;
                let (task, source) = tasks.entry(name).or_insert_with(|| {
                    let source = Source { tasks: Vec::new(), sum, squares: 1 + usize::from(has_image) };
                    (Task { name, parts: 0, cost: 0.0, portion: 0.0 }, source)
                });
                task.parts += whole.parts;
                task.cost += whole.cost / squares.columns.len() as f64;
                task.portion = task.cost;
                source.tasks.push(part);
            }
        }
        let (tasks, sources) = tasks.into_values().unzip();
        Ok(Self { join, tasks, sources })
    }
}

/// One of each mirror pair of a row's squares. Odd columns are the quicker, since each takes its own part of a tree,
/// and on an even board every pair has one.
fn counted_squares(size: usize, row: usize) -> impl Iterator<Item = RowSquares> {
    let ends = if size.is_multiple_of(2) { [0, size] } else { [size / 2 + 1; 2] };
    let sides = (0..).zip(ends).map(|(first, end)| (first..end as u8).step_by(2).collect::<Vec<u8>>());
    sides.filter(|columns| !columns.is_empty()).map(move |columns| RowSquares { row, columns })
}

impl Plan for SquaresJoin {
    fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// A stop may have cut off some of a join's sums. It is counted again, and only those are entered.
    fn count(&self, chosen: &[usize], pool: &Pool, results: &TaskResults) -> Result<(), Error> {
        let mut wanted = vec![Vec::new(); self.join.tasks().len()];
        for &task in chosen {
            self.sources[task].tasks.iter().for_each(|&source| wanted[source].push(task));
        }
        let sources: Vec<usize> = (0..wanted.len()).filter(|&source| !wanted[source].is_empty()).collect();
        let open = OpenTasks::new(&self.tasks, results);
        self.join.count_bands(&sources, pool, results, |band, sums| {
            for &task in &wanted[band.bundle.task] {
                let Source { sum, squares, .. } = self.sources[task];
                open.add(task, Fraction { repeats: squares, ..band.fraction }, sums[sum]);
            }
        })
    }

    fn sampler<'a>(&'a self, _: &'a Pool) -> Result<Sampler<'a>, Error> {
        Err(Error::Unsupported("a count by square cannot be sampled".to_owned()))
    }

    fn rewards_locality(&self) -> bool {
        false
    }
}
