//! A count that is planned for many threads, but whose pieces are done alone and timed. The benchmark `many_cores`
//! works out from that how long a larger machine would take.

use std::time::Duration;

use cpu_time::ThreadTime;

use super::request::Request;
use super::total::Total;
use crate::board::Board;
use crate::error::Error;
use crate::run::task::Pass;
use crate::run::trace::{PoolStart, Stage, Trace};

/// Where the time of a count went.
pub struct TracedCount {
    /// The CPU time of all of it, but for starting the pools. What is in no stage was serial.
    pub elapsed: Duration,
    /// The spells of parallel work, in order.
    pub stages: Vec<Stage>,
    /// Each pool of threads, in order.
    pub pool_starts: Vec<PoolStart>,
}

/// Counts an empty board, and fails if the count is not the published one.
pub(crate) fn trace(request: &Request, size: usize) -> Result<TracedCount, Error> {
    let board = Board::new(size)?;
    let mut pool = request.engine.pool()?;
    let pool_starts = pool.start_pools()?;
    pool.trace = Some(Trace::default());

    let began = ThreadTime::now();
    let work = request.work(&board, request.method_for(&board)?, None);
    let passes = Pass::all(false);
    let plan = request.engine.plan(&work, passes, &pool)?;
    request.engine.prove_kernel(&work, &pool)?;
    let found = plan.count_all(&pool)?.total(passes)?;
    let elapsed = began.elapsed();

    Total::new(&board, found, None, false, "the simulator").solutions()?;
    Ok(TracedCount { elapsed, stages: pool.trace.map(Trace::into_stages).unwrap_or_default(), pool_starts })
}
