//! Sharing out the work of one count.
//!
//! Workers draw numbered pieces from one atomic cursor. That balances the load as finely as
//! splitting ranges would, and it also finishes pieces nearly in order. So all threads work on the
//! same few tasks: they share those tasks' lists in the cache, and a kill loses little. Only the
//! classic search has its pieces dealt in advance, by a [`Schedule`].

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use super::pools::{Pools, current_worker};
use super::schedule::Queues;
use super::timeline::Recorder;
use super::{Control, Halt, Helpers, Schedule, Timeline};
use crate::Error;

/// Makes an error of a panic, so that it ends a run as any failure does. The run is abandoned, so
/// nothing that the panic left half done is used again.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::Panicked))
}

/// Workers, and the signal that stops them.
pub struct Crew {
    pub(super) pools: Pools,
    halt: Halt,
    #[cfg(feature = "simulator")]
    pub trace: Option<super::trace::Trace>,
    recorder: OnceLock<Recorder>,
    worked_nanos: AtomicU64,
}

impl Crew {
    /// Worker i is bound to CPU `pins[i]`, going round again if there are more workers than CPUs.
    /// With no pins, the system places them.
    pub fn new(threads: usize, pins: &[usize], control: Control) -> Result<Self, Error> {
        let pools = Pools::new(threads, pins)?;
        let halt = Halt::new(control);
        Ok(Self {
            pools,
            halt,
            #[cfg(feature = "simulator")]
            trace: None,
            recorder: OnceLock::new(),
            worked_nanos: AtomicU64::new(0),
        })
    }

    pub fn threads(&self) -> usize {
        self.pools.threads
    }

    pub fn halt(&self) -> &Halt {
        &self.halt
    }

    /// The idle threads of the calling worker's pool. A caller that is no worker has none.
    pub fn helpers(&self) -> Helpers {
        Helpers::of_this_thread()
    }

    /// The wall time that its workers have had pieces in hand, added up.
    pub fn time_at_work(&self) -> Duration {
        Duration::from_nanos(self.worked_nanos.load(Relaxed))
    }

    /// Runs `work`, and gives the timeline of its pieces too. A crew makes only one.
    pub fn with_timeline<T>(&self, work: impl FnOnce() -> T) -> (T, Option<Timeline>) {
        let recorder = self.recorder.get_or_init(|| Recorder::new(self.threads()));
        (work(), Some(recorder.finish()))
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
        self.pools.deploy(
            at_once.clamp(1, self.threads()).min(pieces),
            &self.halt,
            &|| cursor.load(Relaxed) < pieces && first_error.get().is_none(),
            &|| self.work_through(draw, &work, &first_error),
        )?;
        first_error.into_inner().map_or(Ok(()), Err)
    }

    /// Does pieces `0..pieces`, which are dealt to the workers in advance.
    pub fn deal(
        &self,
        pieces: usize,
        schedule: Schedule,
        work: impl Fn(usize) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let work = |(): &mut (), piece| work(piece);
        #[cfg(feature = "simulator")]
        if let Some(trace) = &self.trace {
            return trace.record(pieces, self.threads(), work);
        }
        let queues = Queues::new(pieces, self.threads(), schedule);
        let first_error = OnceLock::new();
        let draw = || queues.next(current_worker());
        self.pools.broadcast(&self.halt, &|| self.work_through(draw, work, &first_error))?;
        first_error.into_inner().map_or(Ok(()), Err)
    }

    /// One worker's part: the pieces that it draws, until there are none or something fails.
    fn work_through<Scratch: Default>(
        &self,
        draw: impl Fn() -> Option<usize>,
        work: impl Fn(&mut Scratch, usize) -> Result<(), Error>,
        first_error: &OnceLock<Error>,
    ) {
        let began = Instant::now();
        let ended = catch_panic(|| {
            let mut scratch = None;
            std::iter::from_fn(draw).try_for_each(|piece| {
                self.halt.check()?;
                let mut work = || work(scratch.get_or_insert_with(Scratch::default), piece);
                match self.recorder.get() {
                    Some(recorder) => recorder.record(current_worker(), work),
                    None => work(),
                }
            })
        });
        self.worked_nanos.fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
        if let Err(error) = ended {
            // Before the halt, so that the cause wins over the stops that follow from it.
            first_error.get_or_init(|| error);
            self.halt.fail();
        }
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
        let crew = Crew::new(70, &[], Control::new()).unwrap();
        let meeting = std::sync::Barrier::new(70);
        let mut workers = crew.map(70, 70, |_| Ok((meeting.wait(), current_worker()).1)).unwrap();
        workers.sort_unstable();
        assert_eq!(workers, (0..70).collect::<Vec<_>>());
    }

    #[test]
    fn dealt_pieces_are_done_once_and_static_ones_by_their_own_thread() {
        for (threads, pieces) in [(1, 0), (3, 1000), (70, 5), (70, 7000)] {
            for schedule in [Schedule::Static, Schedule::Stealing] {
                let crew = Crew::new(threads, &[], Control::new()).unwrap();
                let done = std::sync::Mutex::new(vec![]);
                let enter = |piece| {
                    done.lock().unwrap().push((piece, current_worker()));
                    Ok(())
                };
                crew.deal(pieces, schedule, enter).unwrap();
                let mut done = done.into_inner().unwrap();
                done.sort_unstable();
                assert!(done.iter().map(|done| done.0).eq(0..pieces));
                let is_own = |&(piece, worker): &(usize, usize)| worker == piece * threads / pieces;
                assert!(schedule == Schedule::Stealing || done.iter().all(is_own));
            }
        }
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
