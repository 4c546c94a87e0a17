//! A record of a count's pieces, from which its time on a larger machine can be worked out.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::error::Error;

/// One spell of parallel work, which ends in a barrier.
#[derive(Clone, Debug)]
pub struct Stage {
    /// How many pieces could have run at once.
    pub at_once: usize,
    /// What each worker spends on its scratch space.
    pub setup: Duration,
    /// Each piece's time, in the order in which workers draw them.
    pub pieces: Vec<Duration>,
}

/// Starting one pool of threads.
#[derive(Clone, Copy, Debug)]
pub struct PoolStart {
    /// The most threads that a pool has.
    pub threads: usize,
    /// The time that it took.
    pub took: Duration,
}

/// A pool that has a trace plans for all its threads, but does each piece alone and times it.
#[derive(Debug, Default)]
pub struct Trace {
    stages: Mutex<Vec<Stage>>,
}

impl Trace {
    pub(super) fn record<Scratch: Default>(
        &self,
        pieces: usize,
        at_once: usize,
        work: impl Fn(&mut Scratch, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut lap = Instant::now();
        let mut since_last = || {
            let began = std::mem::replace(&mut lap, Instant::now());
            lap - began
        };
        let mut scratch = Scratch::default();
        let setup = since_last();
        let timed = (0..pieces).map(|piece| work(&mut scratch, piece).map(|()| since_last()));
        let stage = Stage { at_once, setup, pieces: timed.collect::<Result<_, _>>()? };
        self.stages.lock().expect("no worker panics").push(stage);
        Ok(())
    }

    pub fn into_stages(self) -> Vec<Stage> {
        self.stages.into_inner().expect("no worker panics")
    }
}
