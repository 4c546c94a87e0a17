//! A count that is planned for many threads, but whose pieces are done alone and timed. The benchmark `many_cores`
//! works out from that how long a larger machine would take.

use std::time::{Duration, Instant};

use super::{Counter, Total};
use crate::Error;
use crate::board::Board;
use crate::run::trace::Trace;
pub use crate::run::trace::{PoolStart, Stage};
use crate::run::{Pass, TaskResults};

/// Where the time of a count went.
pub struct TracedCount {
    /// The whole of it, but for starting the pools. What is in no stage was serial.
    pub elapsed: Duration,
    /// The spells of parallel work, in order.
    pub stages: Vec<Stage>,
    /// Each pool of threads, in order.
    pub pool_starts: Vec<PoolStart>,
}

/// Counts an empty board, and fails if the count is not the published one.
pub fn trace(counter: &Counter, size: usize) -> Result<TracedCount, Error> {
    let board = Board::new(size)?;
    let mut pool = counter.pool()?;
    let pool_starts = pool.start_pools()?;
    pool.trace = Some(Trace::default());

    let began = Instant::now();
    let work = counter.work(&board, counter.method_for(&board)?, None);
    let passes = Pass::all(false);
    let plan = counter.plan(&work, passes, &pool)?;
    counter.prove_kernel(&work, &pool)?;
    let found = TaskResults::count_all(&*plan, &pool)?.total(passes)?;
    let elapsed = began.elapsed();

    Total::new(&board, found, None, false, "the simulator").solutions()?;
    Ok(TracedCount { elapsed, stages: pool.trace.map(Trace::into_stages).unwrap_or_default(), pool_starts })
}
