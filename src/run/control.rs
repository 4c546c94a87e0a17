//! Watching a count from another thread, and stopping it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::error::Error;

/// Progress is an integer so that workers can add to it atomically. This much is all of it.
const WHOLE: f64 = (1u64 << 52) as f64;

/// A handle on a count, to read its progress or cancel it from any thread. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    done: OwnLine,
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

    pub(crate) fn set_progress(&self, share: f64) {
        self.0.done.0.store((share * WHOLE) as u64, Relaxed);
    }

    pub(crate) fn advance(&self, share: f64) {
        self.0.done.0.fetch_add((share * WHOLE) as u64, Relaxed);
    }
}

/// Work was abandoned because the run is ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped")]
pub struct Stopped;

impl From<Stopped> for Error {
    fn from(Stopped: Stopped) -> Self {
        Self::Cancelled
    }
}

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
