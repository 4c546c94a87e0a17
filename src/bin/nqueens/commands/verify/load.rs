//! Keeping every CPU loaded through a burn-in.
//!
//! Each CPU repeats small counts on a thread that is pinned to it, so a wrong count names its CPU. The work never
//! changes, so its speed shows throttling.

use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use nqueens::{Activity, Board, Control, Counter, Error, Kernel, Method};

use crate::measure::burn_in::{BurnIn, Miscount, Speed};
use crate::measure::copies::{self, Copies, SMALL_COUNTS};
use crate::measure::factors::mean_clock_mhz;

/// A parallel count that has lasted this long fills the machine by itself. The small counts then rest as long between turns.
const LONG: Duration = Duration::from_secs(2);
const POLL_EVERY: Duration = Duration::from_millis(10);

/// The speed is recorded about this often in all, and at most once a second.
const SPEEDS: u32 = 100;

/// How long each CPU tries to repeat a failure by itself.
const SEARCH_TIME: Duration = Duration::from_secs(5);

pub struct Load<'a> {
    /// Their `stop` is that of the whole burn-in.
    copies: Copies<'a>,
    kernel: Kernel,
    spell: Duration,
    began: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// When the burn-in's own count began, if that is a parallel one.
    parallel_since: Option<Instant>,
    /// One for each small count of this spell.
    activity: Vec<Activity>,
    record: BurnIn,
}

impl<'a> Load<'a> {
    pub fn new(copies: Copies<'a>, kernel: Kernel, duration: Duration) -> Self {
        let spell = (duration / SPEEDS).max(Duration::from_secs(1));
        Self { copies, kernel, spell, began: Instant::now(), state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }

    /// Says that the burn-in has begun a count of its own.
    pub fn note_count_by(&self, method: Method) {
        self.state().parallel_since = (!method.is_textbook()).then(Instant::now);
    }

    /// Does `work` under the load. If the load fails or miscounts, that stops the burn-in.
    pub fn beside(&self, work: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        let worked = Control::new();
        thread::scope(|scope| {
            let keep_up = || {
                let ended = self.keep_up(&worked, |cpu, control| self.take_turn(cpu, control));
                if !worked.is_cancelled() {
                    self.copies.stop.cancel();
                }
                ended
            };
            let load = thread::Builder::new().spawn_scoped(scope, keep_up);
            let load = load.map_err(|cause| Error::Threads(cause.to_string()))?;
            let ended = work();
            worked.cancel();
            load.join().unwrap_or(Err(Error::Panicked)).and(ended)
        })
    }

    /// Has each CPU take turns until `stop` is cancelled or one miscounts, and records the speed of each spell.
    fn keep_up(
        &self,
        stop: &Control,
        turn: impl Fn(Option<usize>, &Control) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        loop {
            let ended =
                Copies { stop, ..self.copies }.rate(self.spell, |cpu, control| self.blame(cpu, turn(cpu, control)));
            let mut state = self.state();
            let activity = std::mem::take(&mut state.activity);
            state.record.small_counts += activity.len();
            match ended {
                Ok(_) => state.record.speeds.extend(self.speed(&activity)),
                Err(Error::Cancelled | Error::WrongCount(_)) => return Ok(()),
                Err(error) => return Err(error),
            }
        }
    }

    fn speed(&self, counts: &[Activity]) -> Option<Speed> {
        let cpu_seconds: f64 = counts.iter().map(|count| count.on_cpu().as_secs_f64()).sum();
        (cpu_seconds > 0.0).then(|| Speed {
            at_seconds: self.began.elapsed().as_secs_f64(),
            counts_per_second: counts.len() as f64 / cpu_seconds,
            clock_mhz: mean_clock_mhz(counts),
        })
    }

    /// Makes each of the small counts once. Only whole turns enter the speed, since the counts differ in length.
    fn take_turn(&self, cpu: Option<usize>, control: &Control) -> Result<(), Error> {
        let resting_since = Instant::now();
        let is_in_long_count = || self.state().parallel_since.is_some_and(|since| since.elapsed() > LONG);
        while is_in_long_count() && resting_since.elapsed() < LONG && !control.is_cancelled() {
            thread::sleep(POLL_EVERY);
        }
        let mut activity = Vec::new();
        for (method, size) in SMALL_COUNTS {
            let counter = copies::counter(method, self.kernel).pin(cpu).measure_clock(true).control(control);
            let outcome = counter.job(&Board::new(size)?)?.run()?;
            outcome.total().ok_or(Error::Cancelled)?.solutions()?;
            activity.extend(outcome.activity());
        }
        self.state().activity.append(&mut activity);
        Ok(())
    }

    /// Records a wrong count against the CPU that made it.
    fn blame(&self, cpu: Option<usize>, ended: Result<(), Error>) -> Result<(), Error> {
        if let Err(wrong @ Error::WrongCount(_)) = &ended {
            self.state().record.miscounts.push(Miscount { cpu, problem: wrong.to_string() });
        }
        ended
    }

    /// Has each CPU repeat by itself a count that has failed.
    pub fn seek_culprit(&self, counter: &Counter, size: usize) {
        let count = |cpu, control: &Control| counter.clone().threads(1).pin(cpu).control(control).count(size).map(drop);
        // The burn-in has failed already, and any miscount is recorded, so how this ends makes no difference.
        self.copies.rate(SEARCH_TIME, |cpu, control| self.blame(cpu, count(cpu, control))).ok();
    }

    /// What it has recorded.
    pub fn finish(self) -> BurnIn {
        let record = self.state().record.clone();
        BurnIn { loaded_cpus: self.copies.cpus.to_vec(), ..record }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cpu_that_miscounts_is_named_and_ends_the_load() {
        let stop = Control::new();
        let load =
            Load::new(Copies { threads: 3, cpus: &[4, 9, 2], stop: &stop }, Kernel::Auto, Duration::from_secs(3600));
        let turn = |cpu, control: &Control| match cpu {
            Some(9) => Err(Error::WrongCount("injected".to_owned())),
            _ if control.is_cancelled() => Err(Error::Cancelled),
            _ => Ok(()),
        };
        load.keep_up(&stop, turn).unwrap();
        let miscounts = load.finish().miscounts;
        assert_eq!(
            Vec::from_iter(miscounts.iter().map(|own| (own.cpu, &*own.problem))),
            [(Some(9), "wrong count: injected")]
        );
    }
}
