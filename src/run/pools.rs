//! Starting threads, and setting them to work.
//!
//! Many threads are several rayon pools, each started when there is work left for it. One pool would
//! keep every worker waiting while its threads start, and its idle workers poll each other at a cost
//! that grows as the square of their number.

use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;

use core_affinity::CoreId;
use rayon::prelude::*;
use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

use super::Halt;
use super::limits::{MAX_THREADS, address_space};
use crate::Error;

/// The most threads in one pool.
pub const POOL_THREADS: usize = 32;

/// Rust's default, set here so that it is known.
const STACK_BYTES: usize = 2 << 20;

thread_local! {
    static WORKER: Cell<usize> = const { Cell::new(0) };
}

/// The calling thread's number in its crew; 0 for a thread that is in none.
pub fn current_worker() -> usize {
    WORKER.get()
}

/// `core_affinity` does not check that a CPU fits its mask.
fn pin(cpu: usize) -> bool {
    cpu < (if cfg!(windows) { 64 } else { 1024 }) && core_affinity::set_for_current(CoreId { id: cpu })
}

pub struct Pools {
    pub threads: usize,
    pools: Vec<OnceLock<ThreadPool>>,
    pins: Vec<usize>,
}

impl Pools {
    pub fn new(threads: usize, pins: &[usize]) -> Result<Self, Error> {
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::BadThreadCount(threads));
        }
        let pools = (0..threads.div_ceil(POOL_THREADS)).map(|_| OnceLock::new()).collect();
        Ok(Self { threads, pools, pins: pins.to_vec() })
    }

    /// Starts it if it is not running yet.
    pub fn pool(&self, index: usize) -> Result<&ThreadPool, Error> {
        if let Some(pool) = self.pools[index].get() {
            return Ok(pool);
        }
        let first = index * POOL_THREADS;
        // A thread that gets its stack and then nothing more aborts the process.
        if address_space().is_some_and(|limit| (self.threads * STACK_BYTES) as u64 > limit / 3) {
            return Err(Error::Threads(format!("the limit on address space is too low for {}", self.threads)));
        }
        let builder =
            ThreadPoolBuilder::new().num_threads(POOL_THREADS.min(self.threads - first)).stack_size(STACK_BYTES);
        let pool = builder.start_handler(move |own| WORKER.set(first + own)).build();
        let pool = pool.map_err(|cause| Error::Threads(cause.to_string()))?;
        let pin = || pin(self.pins[current_worker() % self.pins.len()]);
        if !self.pins.is_empty() && pool.broadcast(|_| pin()).contains(&false) {
            return Err(Error::Threads("the system refused to pin them".to_owned()));
        }
        Ok(self.pools[index].get_or_init(|| pool))
    }

    /// Runs `work` on so many workers, or on as many as are reached while it is still `wanted`. It
    /// waits for no thread that is slow to wake: another does that one's turn.
    pub fn deploy(
        &self,
        workers: usize,
        halt: &Halt,
        wanted: &dyn Fn() -> bool,
        work: &(dyn Fn() + Sync),
    ) -> Result<(), Error> {
        self.in_each_pool(0..workers, halt, wanted, &|scope, workers| {
            scope.spawn(move |_| workers.into_par_iter().with_max_len(1).for_each(|_| work()));
        })
    }

    /// Runs `work` once on every thread.
    pub fn broadcast(&self, halt: &Halt, work: &(dyn Fn() + Sync)) -> Result<(), Error> {
        self.in_each_pool(0..self.threads, halt, &|| true, &|scope, _| scope.spawn_broadcast(move |_, _| work()))
    }

    /// Has `start` set each pool's part of these workers going, and waits for them all.
    fn in_each_pool<'work>(
        &self,
        workers: Range<usize>,
        halt: &Halt,
        wanted: &dyn Fn() -> bool,
        start: &dyn Fn(&Scope<'work>, Range<usize>),
    ) -> Result<(), Error> {
        if workers.is_empty() || !wanted() {
            return Ok(());
        }
        let pool = self.pool(workers.start / POOL_THREADS).inspect_err(|_| halt.fail())?;
        let next = workers.end.min(workers.start + POOL_THREADS);
        pool.in_place_scope(|scope| {
            start(scope, workers.start..next);
            self.in_each_pool(next..workers.end, halt, wanted, start)
        })
    }
}
