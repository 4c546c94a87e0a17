//! Independent counts side by side, each on one thread. They share nothing but the hardware.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use nqueens::{Control, Counter, Error, Kernel, Method};

/// The most that one copy may take.
pub const BYTES_PER_COPY: u64 = 64 << 20;

/// For each parallel method, a board that takes one thread some tens of milliseconds.
pub const SMALL_COUNTS: [(Method, usize); 3] = [(Method::Classic, 13), (Method::Search, 15), (Method::Join, 17)];

const POLL_EVERY: Duration = Duration::from_millis(10);

/// The counter of one copy.
pub fn counter(method: Method, kernel: Kernel) -> Counter {
    Counter::new().method(method).kernel(kernel).threads(1).memory(BYTES_PER_COPY)
}

#[derive(Clone, Copy)]
pub struct Copies<'a> {
    pub threads: usize,
    /// The threads are bound to these in turn. With none, the system places them.
    pub cpus: &'a [usize],
    pub stop: &'a Control,
}

impl Copies<'_> {
    /// The [rate](Self::rate) at which they count an empty board.
    pub fn rate_of(self, counter: &Counter, size: usize, spell: Duration) -> Result<f64, Error> {
        self.rate(spell, |cpu, control| counter.clone().pin(cpu).control(control).count(size).map(drop))
    }

    /// The counts that they finish in a second. `count` is given its thread's CPU.
    ///
    /// They all go on until `spell` has passed and each has finished one, so none is timed on a machine that has begun to
    /// empty. Unfinished counts are left out, with their time.
    pub fn rate(
        self,
        spell: Duration,
        count: impl Fn(Option<usize>, &Control) -> Result<(), Error> + Sync,
    ) -> Result<f64, Error> {
        let Self { threads, cpus, stop } = self;
        let control = Control::new();
        let with_a_count = AtomicUsize::new(0);
        let repeat = &|thread| {
            let began = Instant::now();
            let cpu = cpus.iter().copied().cycle().nth(thread);
            let mut counts = 0u32;
            let mut rate = 0.0;
            loop {
                match count(cpu, &control) {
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
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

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
        let rate = Copies { threads: 256, cpus: &[], stop: &Control::new() }.rate(Duration::ZERO, count).unwrap();
        assert!(0.0 < rate && rate <= 256.0 / POLL_EVERY.as_secs_f64());
    }

    #[test]
    fn one_wrong_count_on_one_thread_leaves_no_score() {
        let calls = AtomicUsize::new(0);
        let count = |_, control: &Control| match calls.fetch_add(1, Relaxed) {
            5 => Err(Error::WrongCount("injected".to_owned())),
            _ => unless_cancelled(control),
        };
        let copies = Copies { threads: 3, cpus: &[], stop: &Control::new() };
        assert!(matches!(copies.rate(Duration::MAX, count), Err(Error::WrongCount(_))));
    }
}
