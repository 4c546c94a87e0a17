//! Sharing out the work of one count.
//!
//! The join's workers draw numbered pieces from one atomic cursor. That balances the load as finely as
//! stealing would, and it also finishes pieces nearly in order. So all threads work on the
//! same few tasks: they share those tasks' lists in the cache, and a kill loses little. The subtrees of
//! a search share nothing, and are counted by a [`Schedule`].

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::activity::Meter;
use super::control::{Control, Halt};
use super::helpers::Helpers;
use super::schedule::Schedule;
use super::tally::Tally;
use super::task::Record;
use super::threads::{Threads, current_worker};
use super::timeline::{Recorder, Timeline};
use crate::error::Error;
use crate::machine::cpus::usable_cpus;

/// Makes an error of a panic, so that it ends a run as any failure does. The run is abandoned, so
/// nothing that the panic left half done is used again.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::Panicked))
}

/// Workers, and the signal that stops them.
pub struct Pool {
    pub(super) threads: Threads,
    halt: Halt,
    #[cfg(feature = "simulator")]
    pub trace: Option<super::trace::Trace>,
    recorder: OnceLock<Recorder>,
    pub meter: Meter,
}

impl Pool {
    /// Worker i is bound to CPU `pins[i]`, going round again if there are more workers than CPUs.
    /// With no pins, the system places them.
    pub fn new(threads: usize, pins: &[usize], control: Control) -> Result<Self, Error> {
        let threads = Threads::new(threads, pins)?;
        let halt = Halt::new(control);
        Ok(Self {
            meter: Meter::new(threads.count),
            threads,
            halt,
            #[cfg(feature = "simulator")]
            trace: None,
            recorder: OnceLock::new(),
        })
    }

    pub fn threads(&self) -> usize {
        self.threads.count
    }

    pub fn halt(&self) -> &Halt {
        &self.halt
    }

    /// The idle threads of the calling worker's rayon pool. A caller that is no worker has none.
    pub fn helpers(&self) -> Helpers<'_> {
        Helpers::of_this_thread(&self.meter)
    }

    /// Notes from now on when each piece is done, and by which worker. A pool makes only one timeline.
    pub fn start_timeline(&self) {
        self.recorder.get_or_init(|| Recorder::new(self.threads()));
    }

    /// `None` if none was started.
    pub fn finish_timeline(&self) -> Option<Timeline> {
        self.recorder.get().map(Recorder::finish)
    }

    /// Does pieces `0..pieces`, at most `at_once` at a time. Each worker has its own scratch space.
    /// The first error or panic stops them all.
    pub fn share<Scratch: Default>(
        &self,
        pieces: usize,
        at_once: usize,
        work: impl Fn(&mut Scratch, usize) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        #[cfg(feature = "simulator")]
        if let Some(trace) = &self.trace {
            return trace.record(pieces, at_once, work);
        }
        let cursor = AtomicUsize::new(0);
        let first_error = OnceLock::new();
        let draw = || Some(cursor.fetch_add(1, Relaxed)).filter(|&piece| piece < pieces);
        self.threads.deploy(
            0..at_once.clamp(1, self.threads()).min(pieces),
            &self.halt,
            &|| cursor.load(Relaxed) < pieces && first_error.get().is_none(),
            &|| {
                let mut scratch = None;
                std::iter::from_fn(draw).try_for_each(|piece| {
                    self.attempt(&first_error, || work(scratch.get_or_insert_with(Scratch::default), piece))
                });
            },
        )?;
        first_error.into_inner().map_or(Ok(()), Err)
    }

    /// Counts these tasks by a schedule, and adds them to the tally. After a stop, that has those which were finished.
    pub(super) fn schedule(
        &self,
        tasks: &[usize],
        schedule: Schedule,
        tally: &mut Tally,
        count: impl Fn(usize) -> Result<Record, Error> + Sync,
    ) -> Result<(), Error> {
        if tasks.is_empty() {
            return Ok(());
        }
        let first_error = OnceLock::new();
        let counted = schedule.tally(self.threads.whole()?, tasks, |task| self.attempt(&first_error, || count(task)));
        *tally = std::mem::take(tally).plus(counted);
        first_error.into_inner().map_or(Ok(()), Err)
    }

    /// Idle threads of one rayon pool poll each other, which takes seconds once there are a thousand on a few CPUs.
    pub(super) fn needs_cursor(&self, schedule: Schedule) -> bool {
        const MOST_IN_ONE_POOL: usize = 256;
        #[cfg(feature = "simulator")]
        if self.trace.is_some() {
            return true;
        }
        schedule != Schedule::Static && self.threads() > MOST_IN_ONE_POOL && self.threads() > usable_cpus()
    }

    /// Does one piece, unless the run has stopped. An error or a panic stops it.
    fn attempt<T>(&self, first_error: &OnceLock<Error>, piece: impl FnOnce() -> Result<T, Error>) -> Option<T> {
        let piece = || {
            self.halt.check()?;
            match self.recorder.get() {
                Some(recorder) => recorder.record(current_worker(), piece),
                None => piece(),
            }
        };
        let result = self.meter.time(|| catch_panic(piece));
        let fail = |error| {
            // Before the halt, so that the cause wins over the stops that follow from it.
            first_error.get_or_init(|| error);
            self.halt.fail();
        };
        result.map_err(fail).ok()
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

#[cfg(feature = "simulator")]
impl Pool {
    /// Starts every pool now, and times each.
    pub fn start_pools(&self) -> Result<Vec<super::trace::PoolStart>, Error> {
        let start = |index| {
            let began = cpu_time::ThreadTime::now();
            self.threads
                .pool(index)
                .map(|_| super::trace::PoolStart { threads: super::threads::POOL_THREADS, took: began.elapsed() })
        };
        (0..self.threads().div_ceil(super::threads::POOL_THREADS)).map(start).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::task::{Pass, TaskName};

    #[test]
    fn every_piece_is_done_once_whatever_the_threads() {
        for (threads, pieces) in [(1, 0), (1, 9), (3, 1000), (64, 5)] {
            let pool = Pool::new(threads, &[], Control::new()).unwrap();
            assert_eq!(pool.map(pieces, threads, Ok).unwrap(), (0..pieces).collect::<Vec<_>>());
        }
    }

    #[test]
    fn every_worker_of_every_pool_takes_part() {
        let pool = Pool::new(70, &[], Control::new()).unwrap();
        let meeting = std::sync::Barrier::new(70);
        let mut workers = pool.map(70, 70, |_| Ok((meeting.wait(), current_worker()).1)).unwrap();
        workers.sort_unstable();
        assert_eq!(workers, (0..70).collect::<Vec<_>>());
    }

    #[test]
    fn a_schedule_has_every_thread_in_one_pool_and_ends_at_a_panic() {
        let pool = Pool::new(70, &[], Control::new()).unwrap();
        let count = |task: usize| {
            assert!(task != 100, "injected");
            let name = TaskName { pass: Pass::First, subtotal: 0, index: task as u32 };
            Ok(Record { name, count: rayon::current_num_threads() as u128 })
        };
        let mut tally = Tally::default();
        pool.schedule(&Vec::from_iter(0..100), Schedule::Stealing, &mut tally, count).unwrap();
        assert_eq!(tally.total(&[]).unwrap(), 7000);
        assert!(matches!(pool.schedule(&[99, 100], Schedule::Stealing, &mut tally, count), Err(Error::Panicked)));
    }

    #[test]
    fn a_panic_stops_the_other_workers_and_is_an_error() {
        let pool = Pool::new(3, &[], Control::new()).unwrap();
        // The others would never run out of pieces.
        let result =
            pool.share(usize::MAX / 2, 3, |(): &mut (), piece| if piece == 7 { panic!("injected") } else { Ok(()) });
        assert!(matches!(result, Err(Error::Panicked)));
    }

    #[test]
    fn a_failure_is_reported_as_itself_and_leaves_the_control_usable() {
        let control = Control::new();
        let pool = Pool::new(4, &[], control.clone()).unwrap();
        let result = pool.map(1000, 4, |piece| if piece == 7 { Err(Error::BoardTooLarge(piece)) } else { Ok(()) });
        assert!(matches!(result, Err(Error::BoardTooLarge(7))));
        assert!(!control.is_cancelled());
    }
}
