//! A record of a count's pieces, from which its time on a larger machine can be worked out.
//!
//! Its times are CPU times, so that another process adds nothing to them.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use cpu_time::ThreadTime;

use crate::error::Error;

/// One spell of parallel work, which ends in a barrier.
#[derive(Clone, Debug)]
pub struct Stage {
    /// How many pieces could have run at once.
    pub at_once: usize,
    /// What each worker spends on making and freeing its scratch space.
    pub setup: Duration,
    /// In the order in which workers draw them.
    pub pieces: Vec<Piece>,
}

/// What one worker does at a time.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// Its time here.
    pub took: Duration,
    /// The bytes that it would move from and to the memory, on a machine with little cache.
    pub traffic: usize,
}

/// Starting one pool of threads.
#[derive(Clone, Copy, Debug)]
pub struct PoolStart {
    /// The most threads that a pool has.
    pub threads: usize,
    /// The CPU time of the thread that started it. On a large machine, the new threads run elsewhere.
    pub took: Duration,
}

/// A pool that has a trace plans for all its threads, but does each piece alone and times it.
#[derive(Debug, Default)]
pub struct Trace {
    stages: Mutex<Vec<Stage>>,
    /// That of the piece which is being done.
    traffic: AtomicUsize,
}

impl Trace {
    pub(super) fn record<Scratch: Default>(
        &self,
        pieces: usize,
        at_once: usize,
        work: impl Fn(&mut Scratch, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut lap = ThreadTime::now();
        let mut since_last = || {
            let began = std::mem::replace(&mut lap, ThreadTime::now());
            lap.duration_since(began)
        };
        let mut scratch = Scratch::default();
        let setup = since_last();
        let mut stage = Stage { at_once, setup, pieces: Vec::with_capacity(pieces) };
        for piece in 0..pieces {
            work(&mut scratch, piece)?;
            stage.pieces.push(Piece { took: since_last(), traffic: self.traffic.swap(0, Relaxed) });
        }
        drop(scratch);
        stage.setup += since_last();
        self.stages.lock().expect("no worker panics").push(stage);
        Ok(())
    }

    /// Adds to the traffic of the piece that is being done.
    pub fn add_traffic(&self, bytes: usize) {
        self.traffic.fetch_add(bytes, Relaxed);
    }

    pub fn into_stages(self) -> Vec<Stage> {
        self.stages.into_inner().expect("no worker panics")
    }
}
