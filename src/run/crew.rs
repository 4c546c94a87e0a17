//! The rayon workers of one count.
//!
//! Workers draw numbered pieces from one atomic cursor. That balances the load as finely as
//! splitting ranges would, and it also finishes pieces nearly in order. So all threads work on the
//! same few tasks: they share those tasks' lists in the cache, and a kill loses little.
//!
//! A large crew is several pools, each started when there is work left for it. One pool would keep
//! every worker waiting while its threads start, and its idle workers poll each other at a cost
//! that grows as the square of their number.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use core_affinity::CoreId;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::limits::{address_space, usable_cpus};
use super::{Control, Halt, Trace};
use crate::Error;

/// The most threads that a count may be given.
pub const MAX_THREADS: usize = 4096;

/// `RAYON_NUM_THREADS` if it is a positive number, else the CPUs that this process may use.
pub fn default_threads() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.trim().parse().ok());
    asked.filter(|&threads| threads > 0).unwrap_or_else(usable_cpus).min(MAX_THREADS)
}

/// The most threads in one pool.
const POOL_THREADS: usize = 32;

/// Rust's default, set here so that it is known.
const STACK_BYTES: usize = 2 << 20;

thread_local! {
    static WORKER: Cell<usize> = const { Cell::new(0) };
}

/// The calling thread's number in its crew; 0 for a thread that is in none.
pub fn current_worker() -> usize {
    WORKER.get()
}

/// Makes an error of a panic, so that it ends a run as any failure does. The run is abandoned, so
/// nothing that the panic left half done is used again.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::Panicked))
}

/// Workers, and the signal that stops them.
pub struct Crew {
    threads: usize,
    pools: Vec<OnceLock<ThreadPool>>,
    pins: Vec<usize>,
    halt: Halt,
    trace: Option<Arc<Trace>>,
}

impl Crew {
    /// Worker i is bound to CPU `pins[i]`, going round again if there are more workers than CPUs.
    /// With no pins, the system places them.
    pub fn new(threads: usize, pins: &[usize], control: Control) -> Result<Self, Error> {
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::BadThreadCount(threads));
        }
        let pools = (0..threads.div_ceil(POOL_THREADS)).map(|_| OnceLock::new()).collect();
        Ok(Self { threads, pools, pins: pins.to_vec(), halt: Halt::new(control), trace: None })
    }

    /// A crew that does its pieces alone, and times them.
    pub fn traced(mut self, trace: Arc<Trace>) -> Result<Self, Error> {
        for index in 0..self.pools.len() {
            trace.record_start(POOL_THREADS, || self.pool(index).map(drop))?;
        }
        self.trace = Some(trace);
        Ok(self)
    }

    fn pool(&self, index: usize) -> Result<&ThreadPool, Error> {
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
        let pin = || core_affinity::set_for_current(CoreId { id: self.pins[current_worker() % self.pins.len()] });
        if !self.pins.is_empty() && pool.broadcast(|_| pin()).contains(&false) {
            return Err(Error::Threads("the system refused to pin them".to_owned()));
        }
        Ok(self.pools[index].get_or_init(|| pool))
    }

    /// Runs `work` on workers `first..end`, or on as many as are reached while it is still `wanted`.
    fn deploy(
        &self,
        first: usize,
        end: usize,
        wanted: &dyn Fn() -> bool,
        work: &(dyn Fn() + Sync),
    ) -> Result<(), Error> {
        if first >= end || !wanted() {
            return Ok(());
        }
        let pool = self.pool(first / POOL_THREADS).inspect_err(|_| self.halt.fail())?;
        let next = end.min(first + POOL_THREADS);
        pool.in_place_scope(|scope| {
            scope.spawn(|_| (first..next).into_par_iter().with_max_len(1).for_each(|_| work()));
            self.deploy(next, end, wanted, work)
        })
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn halt(&self) -> &Halt {
        &self.halt
    }

    /// Does pieces `0..pieces`, at most `at_once` at a time. Each worker has its own scratch space.
    /// The first error or panic stops them all.
    pub fn share<Scratch: Default>(
        &self,
        pieces: usize,
        at_once: usize,
        work: impl Fn(&mut Scratch, usize) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        if let Some(trace) = &self.trace {
            return trace.record(pieces, at_once, work);
        }
        let cursor = AtomicUsize::new(0);
        let first_error = OnceLock::new();
        let draw = || {
            let mut scratch = None;
            loop {
                let piece = cursor.fetch_add(1, Relaxed);
                if piece >= pieces {
                    return Ok(());
                }
                self.halt.check()?;
                work(scratch.get_or_insert_with(Scratch::default), piece)?;
            }
        };
        let workers = at_once.clamp(1, self.threads()).min(pieces);
        self.deploy(0, workers, &|| cursor.load(Relaxed) < pieces && first_error.get().is_none(), &|| {
            if let Err(error) = catch_panic(draw) {
                // Before the halt, so that the cause wins over the stops that follow from it.
                first_error.get_or_init(|| error);
                self.halt.fail();
            }
        })?;
        first_error.into_inner().map_or(Ok(()), Err)
    }

    /// The results of pieces `0..pieces`, in order, at most `at_once` at a time.
    pub fn map<T: Send + Sync>(
        &self,
        pieces: usize,
        at_once: usize,
        work: impl Fn(usize) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let results: Vec<OnceLock<T>> = (0..pieces).map(|_| OnceLock::new()).collect();
        self.share(pieces, at_once, |(): &mut (), piece| {
            let result = work(piece)?;
            results[piece].get_or_init(|| result);
            Ok(())
        })?;
        Ok(results.into_iter().filter_map(OnceLock::into_inner).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_piece_is_done_once_whatever_the_threads() {
        for (threads, pieces) in [(1, 0), (1, 9), (3, 1000), (64, 5)] {
            let crew = Crew::new(threads, &[], Control::new()).unwrap();
            assert_eq!(crew.map(pieces, threads, Ok).unwrap(), (0..pieces).collect::<Vec<_>>());
        }
    }

    #[test]
    fn every_worker_of_every_pool_takes_part() {
        let (crew, meeting) = (Crew::new(70, &[], Control::new()).unwrap(), std::sync::Barrier::new(70));
        let mut workers = crew.map(70, 70, |_| Ok((meeting.wait(), current_worker()).1)).unwrap();
        workers.sort_unstable();
        assert_eq!(workers, (0..70).collect::<Vec<_>>());
    }

    #[test]
    fn a_panic_stops_the_other_workers_and_is_an_error() {
        let crew = Crew::new(3, &[], Control::new()).unwrap();
        // The others would never run out of pieces.
        let result =
            crew.share(usize::MAX / 2, 3, |(): &mut (), piece| if piece == 7 { panic!("injected") } else { Ok(()) });
        assert!(matches!(result, Err(Error::Panicked)));
    }

    #[test]
    fn a_failure_is_reported_as_itself_and_leaves_the_control_usable() {
        let control = Control::new();
        let crew = Crew::new(4, &[], control.clone()).unwrap();
        let result = crew.map(1000, 4, |piece| if piece == 7 { Err(Error::BoardTooLarge(piece)) } else { Ok(()) });
        assert!(matches!(result, Err(Error::BoardTooLarge(7))));
        assert!(!control.is_cancelled());
    }
}
