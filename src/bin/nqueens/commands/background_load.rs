//! Keeping every core loaded during a stability test.
//!
//! Most of what `verify` counts is brief, or runs on one thread. So the other threads repeat small
//! counts of their own, which are checked too. They rest while a long parallel count has the cores.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use nqueens::{Control, Counter, Error, Method};

/// Scalar, vector and memory work, each of some tens of milliseconds.
const COUNTS: [(Method, usize); 3] = [(Method::Classic, 13), (Method::Search, 15), (Method::Join, 17)];

/// A parallel count that has lasted this long is taken to fill the machine.
const LONG: Duration = Duration::from_secs(2);
const REST: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct BackgroundLoad {
    /// When the parallel count in hand began.
    parallel_since: Mutex<Option<Instant>>,
    control: Control,
}

impl BackgroundLoad {
    /// Runs `work` beside `threads` threads of counts, and says how many of those were made. The first
    /// that fails cancels `stop`.
    pub fn beside<T>(
        &self,
        threads: usize,
        counter: &Counter,
        stop: &Control,
        work: impl FnOnce() -> T,
    ) -> (T, Result<usize, Error>) {
        let counter = &counter.clone().threads(1).control(&self.control);
        thread::scope(|scope| {
            let start = |lane| {
                thread::Builder::new()
                    .spawn_scoped(scope, move || self.load(lane, counter).inspect_err(|_| stop.cancel()))
            };
            let lanes: Result<Vec<_>, _> = (0..threads).map(start).collect();
            let lanes = lanes.map_err(|cause| Error::Threads(cause.to_string())).inspect_err(|_| stop.cancel());
            let result = work();
            self.control.cancel();
            (
                result,
                lanes.and_then(|lanes| lanes.into_iter().map(|lane| lane.join().unwrap_or(Err(Error::Panicked))).sum()),
            )
        })
    }

    fn load(&self, lane: usize, counter: &Counter) -> Result<usize, Error> {
        let mut made = 0;
        while !self.control.is_cancelled() {
            if self
                .parallel_since
                .lock()
                .expect("nothing panics under this lock")
                .is_some_and(|since| since.elapsed() > LONG)
            {
                thread::sleep(REST);
                continue;
            }
            let (method, size) = COUNTS[(lane + made) % COUNTS.len()];
            match counter.clone().method(method).count(size) {
                Err(Error::Cancelled) => {}
                counted => made += counted.map(|_| 1)?,
            }
        }
        Ok(made)
    }

    /// Says that the main work has begun a count by this method.
    pub fn begin(&self, method: Method) {
        *self.parallel_since.lock().expect("nothing panics under this lock") =
            (!method.is_textbook()).then(Instant::now);
    }
}
