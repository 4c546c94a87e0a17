//! The score: how fast a machine repeats three fixed counts, on one thread and on all; or a GPU one count.
//!
//! On all threads, each thread counts its own copy. One shared count would have to be short enough
//! for two cores and long enough for 256, and none is both. Copies keep any number of cores busy,
//! and still compete for the caches and the memory.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use nqueens::{Control, Counter, Error, Kernel, Method};

/// It rises with any change to the loads, or to the speed of their methods.
pub const VERSION: u32 = 2;

const POLL_EVERY: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Load {
    pub name: &'static str,
    pub method: Method,
    pub size: usize,
    /// A thread, or a GPU, that takes this long over one count scores 1,000.
    par: Duration,
}

/// The pars are round figures near the times of a Zen 3 core, so that the three scores are of one size.
pub const LOADS: [Load; 3] = [
    Load { name: "scalar", method: Method::Classic, size: 14, par: Duration::from_millis(350) },
    Load { name: "vector", method: Method::Search, size: 16, par: Duration::from_millis(250) },
    Load { name: "memory", method: Method::Join, size: 18, par: Duration::from_millis(400) },
];

/// Seconds of work for the fastest cards, and not minutes for a slow one. The par is a round figure near release 0.2.0's time on an H200.
pub const GPU_LOAD: Load = Load { name: "gpu", method: Method::Join, size: 22, par: Duration::from_secs(4) };

/// The most that one copy of any of the CPU's loads may take.
pub const BYTES_PER_THREAD: u64 = 64 << 20;

impl Load {
    pub fn counter(self, kernel: Kernel) -> Counter {
        Counter::new().method(self.method).kernel(kernel).threads(1).memory(BYTES_PER_THREAD)
    }

    /// The score of one spell, with the threads bound to any `pins` in turn. The counter compares every count with the
    /// published one.
    pub fn score(
        self,
        kernel: Kernel,
        threads: usize,
        pins: &[usize],
        spell: Duration,
        stop: &Control,
    ) -> Result<f64, Error> {
        let count = |thread: usize, control: &Control| {
            let pin = pins.iter().copied().cycle().nth(thread);
            self.counter(kernel).pin(pin).control(control).count(self.size).map(drop)
        };
        Ok(1000.0 * self.par.as_secs_f64() * rate(threads, spell, stop, count)?)
    }

    /// The score of one count. Only the card's kernels are timed, so a slow host takes longer but loses no points.
    pub fn score_on_gpu(self, counter: &Counter) -> Result<f64, Error> {
        let took = counter.gpu_time(self.size)?.max(Duration::from_nanos(1));
        Ok(1000.0 * self.par.div_duration_f64(took))
    }

    /// With any other board than its own it has another name, so that it is never compared with the real one.
    pub fn of_size(self, size: usize) -> Self {
        if size == self.size { self } else { Self { name: "test", size, ..self } }
    }
}

/// The counts that these threads finish in a second. They all go on until `spell` has passed and each has
/// finished one, so none is timed on a machine that has begun to empty. Unfinished counts are left out, with their time.
fn rate(
    threads: usize,
    spell: Duration,
    stop: &Control,
    count: impl Fn(usize, &Control) -> Result<(), Error> + Sync,
) -> Result<f64, Error> {
    let control = Control::new();
    let with_a_count = AtomicUsize::new(0);
    let repeat = &|thread| {
        let began = Instant::now();
        let mut counts = 0u32;
        let mut rate = 0.0;
        loop {
            match count(thread, &control) {
                Ok(()) => counts += 1,
                Err(Error::Cancelled) => return Ok(rate),
                Err(error) => return Err(error).inspect_err(|_| control.cancel()),
            }
            rate = f64::from(counts) / began.elapsed().as_secs_f64();
            with_a_count.fetch_add(usize::from(counts == 1), Relaxed);
        }
    };
    thread::scope(|scope| {
        let copies: Result<Vec<_>, _> =
            (0..threads).map(|thread| thread::Builder::new().spawn_scoped(scope, move || repeat(thread))).collect();
        let began = Instant::now();
        let is_over = || began.elapsed() >= spell && with_a_count.load(Relaxed) == threads;
        while copies.is_ok() && !(is_over() || control.is_cancelled() || stop.is_cancelled()) {
            thread::sleep(POLL_EVERY);
        }
        control.cancel();
        let copies = copies.map_err(|cause| Error::Threads(cause.to_string()))?;
        let rates = copies.into_iter().map(|copy| copy.join().unwrap_or(Err(Error::Panicked)));
        let rate = rates.sum::<Result<f64, Error>>()?;
        if stop.is_cancelled() { Err(Error::Cancelled) } else { Ok(rate) }
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use nqueens::Board;

    use super::*;

    fn unless_cancelled(control: &Control) -> Result<(), Error> {
        thread::sleep(POLL_EVERY);
        if control.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    #[test]
    fn each_of_256_threads_is_counting_at_once() {
        let calls = AtomicUsize::new(0);
        let meeting = Barrier::new(256);
        let count = |_, control: &Control| {
            if calls.fetch_add(1, Relaxed) < 256 {
                meeting.wait();
            }
            unless_cancelled(control)
        };
        // No thread can finish more than one for each sleep.
        let rate = rate(256, Duration::ZERO, &Control::new(), count).unwrap();
        assert!(0.0 < rate && rate <= 256.0 / POLL_EVERY.as_secs_f64());
    }

    #[test]
    fn one_wrong_count_on_one_thread_leaves_no_score() {
        let calls = AtomicUsize::new(0);
        let count = |_, control: &Control| match calls.fetch_add(1, Relaxed) {
            5 => Err(Error::WrongCount("injected".to_owned())),
            _ => unless_cancelled(control),
        };
        assert!(matches!(rate(3, Duration::MAX, &Control::new(), count), Err(Error::WrongCount(_))));
    }

    /// If this fails, the work has changed, and `VERSION` must too.
    #[test]
    fn the_work_is_that_of_its_version_and_has_published_counts() {
        let tasks = LOADS.map(|load| {
            let board = Board::new(load.size).unwrap();
            assert!(board.has_published_count());
            load.counter(Kernel::Auto).job(&board).unwrap().tasks()
        });
        assert_eq!((VERSION, tasks), (2, [9632, 3206, 835]));
    }
}
