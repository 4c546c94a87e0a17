//! Watching a count from another thread, and stopping it.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::Error;

/// Progress is an integer so that workers can add to it atomically. This much is all of it.
const WHOLE: f64 = (1u64 << 52) as f64;

/// So much is still read after a stop, in a small part of a second. Scripts learn whether a checkpoint is for their
/// work by running with a time limit of zero.
const MOST_READ_LATE: u64 = 16 << 20;

/// A handle on a count, to read its progress or cancel it from any thread. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    done: OwnLine,
    /// The bytes of checkpoints that have been read since it was cancelled.
    read_late: AtomicU64,
}

/// Workers write the progress and poll the flag, so the two must not share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
struct OwnLine(AtomicU64);

impl Control {
    /// A handle that is not cancelled and shows no progress.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the count, and any later one given this handle, return [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// The share of the current count that is done, from 0 to 1, weighted by expected time.
    pub fn progress(&self) -> f64 {
        (self.0.done.0.load(Relaxed) as f64 / WHOLE).min(1.0)
    }

    /// The source, but it fails soon after this is cancelled. The checkpoints of the largest boards take seconds to read.
    pub(crate) fn watching<R: Read>(&self, source: R) -> Watched<'_, R> {
        Watched { source, control: self }
    }

    /// The stop, if that is what made a source fail.
    pub(crate) fn or_cancelled(&self, error: Error) -> Error {
        if self.0.read_late.load(Relaxed) > MOST_READ_LATE { Error::Cancelled } else { error }
    }

    pub(crate) fn set_progress(&self, share: f64) {
        self.0.done.0.store((share * WHOLE) as u64, Relaxed);
    }

    pub(crate) fn advance(&self, share: f64) {
        self.0.done.0.fetch_add((share * WHOLE) as u64, Relaxed);
    }
}

pub(crate) struct Watched<'a, R> {
    source: R,
    control: &'a Control,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        if self.control.is_cancelled() && self.control.0.read_late.fetch_add(len as u64, Relaxed) > MOST_READ_LATE {
            return Err(io::Error::other("stopped"));
        }
        Ok(len)
    }
}

/// Work was abandoned because the run is ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

/// What workers poll: the caller has cancelled, or some part of this run has failed. A failure
/// stays out of the [`Control`], which may serve later counts.
#[derive(Debug, Default)]
pub struct Halt {
    control: Control,
    failed: AtomicBool,
}

impl Halt {
    pub fn new(control: Control) -> Self {
        Self { control, failed: AtomicBool::new(false) }
    }

    pub fn control(&self) -> &Control {
        &self.control
    }

    pub fn fail(&self) {
        self.failed.store(true, Relaxed);
    }

    #[inline]
    pub fn check(&self) -> Result<(), Stopped> {
        if self.control.is_cancelled() || self.failed.load(Relaxed) { Err(Stopped) } else { Ok(()) }
    }
}
