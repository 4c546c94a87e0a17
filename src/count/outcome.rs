//! How a job ended.

use std::time::Duration;

use super::total::Total;
use crate::checkpoint::run_time::RunTime;
use crate::run::activity::Activity;
use crate::run::timeline::Timeline;

/// How a job ended, when nothing went wrong.
#[derive(Clone, Debug)]
#[must_use]
pub struct Outcome {
    pub(super) total: Option<Total>,
    pub(super) is_stopped: bool,
    pub(super) elapsed: Duration,
    pub(super) run_times: Vec<RunTime>,
    pub(super) activity: Vec<Activity>,
    pub(super) timeline: Option<Timeline>,
    pub(super) restored_checkpoint: bool,
}

impl Outcome {
    /// `None` if the job was stopped or was a shard. A partial sum is never given.
    pub fn total(&self) -> Option<&Total> {
        self.total.as_ref()
    }

    /// Whether it was [cancelled](crate::Control::cancel) with work left to do.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Wall time, with that of earlier runs on the checkpoint. If those left nothing to count, it is theirs alone.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// That time by the kernel and threads that it was spent with, the longest first. There is at least one.
    pub fn run_times(&self) -> &[RunTime] {
        &self.run_times
    }

    /// The wall time that its threads had work in hand in this run, added up. On a machine with a free
    /// CPU for each, the process gets at least that much CPU time. A textbook solver gives none.
    pub fn time_at_work(&self) -> Duration {
        self.activity.iter().map(|thread| thread.at_work()).sum()
    }

    /// The same for each thread, with the CPU time that it got and its CPU's clock. A textbook solver gives none.
    pub fn activity(&self) -> &[Activity] {
        &self.activity
    }

    /// What each thread did, if that was [asked for](crate::Counter::timeline). A stopped job has one too.
    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_ref()
    }

    /// Whether the checkpoint was replaced, moved or cut short during the run, and had to be put back.
    pub fn restored_checkpoint(&self) -> bool {
        self.restored_checkpoint
    }
}
