//! Counting tasks on a pool. A thread takes one set of rows with one Ce at a time, and so needs almost no memory.

use super::level::PlainLevel;
use crate::board::Board;
use crate::error::Error;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::task::{Record, Scheme, Task};

/// Counts the tasks one after another, and enters each in the results. Of a task, only its name decides the count.
pub fn recount(board: &Board, scheme: Scheme, tasks: &[Task], pool: &Pool, results: &TaskResults) -> Result<(), Error> {
    for tasks in tasks.chunk_by(|a, b| (a.name.pass, a.name.subtotal) == (b.name.pass, b.name.subtotal)) {
        let level = PlainLevel::new(board, tasks[0].name.subtotal.into(), tasks[0].name.pass, scheme);
        for task in tasks {
            pool.halt().check()?;
            results.finish(Record { name: task.name, count: count(&level, task, pool, results)? });
        }
    }
    Ok(())
}

fn count(level: &PlainLevel, task: &Task, pool: &Pool, results: &TaskResults) -> Result<u128, Error> {
    let mut row_sets = Vec::new();
    for (unit, weight) in level.units(task.name.index as usize) {
        row_sets.extend(level.windows(unit).map(|rows| (rows, weight)));
    }
    let column_sets = level.even_column_sets();
    let pieces = row_sets.len() * column_sets.len();
    let counts = pool.map(pieces, pool.threads(), |piece| {
        let (rows, weight) = row_sets[piece / column_sets.len()];
        let solutions = level.solutions(rows, column_sets[piece % column_sets.len()], pool.halt())?;
        results.advance(task.cost / pieces as f64);
        Ok(weight * solutions)
    })?;
    Ok(counts.into_iter().sum::<u128>() / level.window_count() as u128)
}
