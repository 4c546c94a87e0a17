//! Starting threads, and setting them to work.
//!
//! For a shared cursor, many threads are several rayon pools, each started when there is work left for it. One pool
//! keeps every worker waiting while its threads start, and its idle workers poll each other at a cost that grows as the
//! square of their number. Stealing needs one all the same, since nothing is stolen across pools.

use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::control::Halt;
use crate::error::Error;
use crate::limits::MAX_THREADS;
use crate::machine::memory::address_space;
use crate::machine::pinning;

/// The most threads in one pool.
pub const POOL_THREADS: usize = 32;

/// Rust's default, set here so that it is known.
const STACK_BYTES: usize = 2 << 20;

thread_local! {
    static WORKER: Cell<usize> = const { Cell::new(0) };
}

/// The calling thread's number in its [`Pool`](super::pool::Pool); 0 for a thread that is in none.
pub fn current_worker() -> usize {
    WORKER.get()
}

pub struct Threads {
    pub count: usize,
    pools: Vec<OnceLock<ThreadPool>>,
    /// All the threads together, if they are more than one of those has.
    whole: OnceLock<ThreadPool>,
    pins: Vec<usize>,
}

impl Threads {
    pub fn new(threads: usize, pins: &[usize]) -> Result<Self, Error> {
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::BadThreadCount(threads));
        }
        let pools = (0..threads.div_ceil(POOL_THREADS)).map(|_| OnceLock::new()).collect();
        Ok(Self { count: threads, pools, whole: OnceLock::new(), pins: pins.to_vec() })
    }

    /// Starts it if it is not running yet.
    pub fn pool(&self, index: usize) -> Result<&ThreadPool, Error> {
        let first = index * POOL_THREADS;
        self.start(&self.pools[index], first..self.count.min(first + POOL_THREADS))
    }

    /// One pool with every worker.
    pub fn whole(&self) -> Result<&ThreadPool, Error> {
        if self.pools.len() == 1 { self.pool(0) } else { self.start(&self.whole, 0..self.count) }
    }

    fn start<'a>(&self, place: &'a OnceLock<ThreadPool>, workers: Range<usize>) -> Result<&'a ThreadPool, Error> {
        if let Some(pool) = place.get() {
            return Ok(pool);
        }
        // A thread that gets its stack and then nothing more aborts the process.
        if address_space().is_some_and(|limit| (self.count * STACK_BYTES) as u64 > limit / 3) {
            return Err(Error::Threads(format!("the limit on address space is too low for {}", self.count)));
        }
        let builder = ThreadPoolBuilder::new().num_threads(workers.len()).stack_size(STACK_BYTES);
        let pool = builder.start_handler(move |own| WORKER.set(workers.start + own)).build();
        let pool = pool.map_err(|cause| Error::Threads(cause.to_string()))?;
        let pin = || pinning::pin(self.pins[current_worker() % self.pins.len()]);
        if !self.pins.is_empty() && pool.broadcast(|_| pin()).contains(&false) {
            return Err(Error::Threads("the system refused to pin them".to_owned()));
        }
        Ok(place.get_or_init(|| pool))
    }

    /// Runs `work` on these workers, or on as many as are reached while it is still `wanted`. It
    /// waits for no thread that is slow to wake: another does that one's turn.
    pub fn deploy(
        &self,
        workers: Range<usize>,
        halt: &Halt,
        wanted: &dyn Fn() -> bool,
        work: &(dyn Fn() + Sync),
    ) -> Result<(), Error> {
        if workers.is_empty() || !wanted() {
            return Ok(());
        }
        let pool = self.pool(workers.start / POOL_THREADS).inspect_err(|_| halt.fail())?;
        let next = workers.end.min(workers.start + POOL_THREADS);
        pool.in_place_scope(|scope| {
            scope.spawn(|_| (workers.start..next).into_par_iter().with_max_len(1).for_each(|_| work()));
            self.deploy(next..workers.end, halt, wanted, work)
        })
    }
}
