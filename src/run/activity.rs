//! How long each worker had work, how much of that time it had a CPU, and how fast that CPU ran.
//!
//! A piece may take less than a microsecond, and asking for a thread's CPU time is a system call. So pieces that follow
//! each other closely are one *spell*, and the CPU time is read only at its start and then every millisecond or so.
//! What comes after the last reading is too short to hide a wait for a CPU.

use std::hint::black_box;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::threads::current_worker;

/// A shorter gap between two pieces is the cost of fetching the second.
const LONGEST_GAP: Duration = Duration::from_micros(50);
const READ_EVERY: Duration = Duration::from_millis(1);

/// Timing the clock takes about 20 µs, which is 0.2% of this.
const TIME_CLOCK_EVERY: Duration = Duration::from_millis(10);

/// What one thread did in a count. [`Outcome::activity`](crate::Outcome::activity) has one for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Activity {
    at_work: Duration,
    on_cpu: Duration,
    clock_mhz: Option<f64>,
}

impl Activity {
    /// The wall time for which it had work in hand.
    pub fn at_work(self) -> Duration {
        self.at_work
    }

    /// The CPU time that it got meanwhile.
    pub fn on_cpu(self) -> Duration {
        self.on_cpu
    }

    /// The median speed of its CPU, if that was [asked for](crate::Counter::measure_clock) and it worked for a millisecond.
    pub fn clock_mhz(self) -> Option<f64> {
        self.clock_mhz
    }
}

/// The wall time and a thread's CPU time at one moment.
#[derive(Clone, Copy, Debug)]
struct Reading {
    wall: Duration,
    cpu: Duration,
}

/// One worker's account. It is given the times, so that tests can make them up.
#[derive(Debug, Default)]
struct Account {
    /// The pieces in hand. A worker that waits for its helpers may take up another.
    depth: usize,
    /// The latest in this spell.
    reading: Option<Reading>,
    last_end: Duration,
    /// Up to that reading.
    at_work: Duration,
    on_cpu: Duration,
    /// The time at work from which the clock is to be timed again.
    clock_due: Duration,
    clocks_mhz: Vec<f64>,
}

impl Account {
    fn begin(&mut self, now: Duration, cpu_time: impl FnOnce() -> Duration) {
        self.depth += 1;
        if self.depth == 1 && (self.reading.is_none() || now.saturating_sub(self.last_end) > LONGEST_GAP) {
            let unread = self.unread();
            self.at_work += unread;
            self.on_cpu += unread;
            self.reading = Some(Reading { wall: now, cpu: cpu_time() });
        }
    }

    fn end(&mut self, now: Duration, read: impl FnOnce() -> Reading) {
        self.depth -= 1;
        self.last_end = now;
        if let Some(earlier) = self.reading.filter(|_| self.unread() >= READ_EVERY) {
            let reading = read();
            self.last_end = reading.wall;
            self.at_work += reading.wall - earlier.wall;
            self.on_cpu += reading.cpu.saturating_sub(earlier.cpu);
            self.reading = Some(reading);
        }
    }

    /// The work since the latest reading.
    fn unread(&self) -> Duration {
        self.reading.map_or(Duration::ZERO, |reading| self.last_end.saturating_sub(reading.wall))
    }

    fn activity(&mut self) -> Activity {
        self.clocks_mhz.sort_by(f64::total_cmp);
        Activity {
            at_work: self.at_work + self.unread(),
            on_cpu: self.on_cpu + self.unread(),
            clock_mhz: self.clocks_mhz.get(self.clocks_mhz.len() / 2).copied(),
        }
    }
}

/// Each worker writes its account for every piece, so no two may share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
struct OwnLine(Mutex<Account>);

impl OwnLine {
    fn lock(&self) -> MutexGuard<'_, Account> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

/// Keeps the account of every worker of a pool.
#[derive(Debug)]
pub struct Meter {
    began: Instant,
    accounts: Vec<OwnLine>,
    pub measures_clock: bool,
}

impl Meter {
    pub fn new(threads: usize) -> Self {
        let accounts = (0..threads).map(|_| OwnLine::default()).collect();
        Self { began: Instant::now(), accounts, measures_clock: false }
    }

    /// Does some work, and enters it in the calling worker's account.
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        self.begin();
        let result = work();
        self.end();
        result
    }

    fn own_account(&self) -> MutexGuard<'_, Account> {
        self.accounts[current_worker() % self.accounts.len()].lock()
    }

    fn begin(&self) {
        self.own_account().begin(self.began.elapsed(), thread_time);
    }

    fn end(&self) {
        let mut account = self.own_account();
        // Linux may hand the CPU to another thread as it answers. With the wall time read after, that wait counts as work.
        let read = || Reading { cpu: thread_time(), wall: self.began.elapsed() };
        account.end(self.began.elapsed(), read);
        if self.measures_clock && account.on_cpu > account.clock_due + READ_EVERY {
            account.clock_due = account.on_cpu + TIME_CLOCK_EVERY;
            account.clocks_mhz.extend(time_clock());
        }
    }

    pub fn activity(&self) -> Vec<Activity> {
        self.accounts.iter().map(|account| account.lock().activity()).collect()
    }
}

fn thread_time() -> Duration {
    ThreadTime::now().as_duration()
}

/// The speed of this thread's CPU in MHz, from a chain of instructions that each take one cycle and need the one before.
/// Their operands are in registers, since some cores add a constant in no time.
fn time_clock() -> Option<f64> {
    const LOOPS: u32 = 1 << 11;
    /// So many steps in each loop that its own instructions take nothing from a second hardware thread.
    const STEPS: u32 = 16;
    const CYCLES_PER_STEP: u32 = 2;

    let began = Instant::now();
    let [mut value, addend, mask] = black_box([1u64, 2, 3]);
    for _ in 0..LOOPS {
        for _ in 0..STEPS {
            value = value.wrapping_add(addend) ^ mask;
        }
    }
    black_box(value);
    let microseconds = began.elapsed().as_secs_f64() * 1e6;
    (microseconds > 0.0).then(|| f64::from(LOOPS * STEPS * CYCLES_PER_STEP) / microseconds)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Enters pieces from one microsecond to another, for a thread that has had a CPU for `cpu_at` that time. It gives the
    /// time at work, the time on the CPU, and the readings of the latter.
    fn account(pieces: impl IntoIterator<Item = (u64, u64)>, cpu_at: impl Fn(u64) -> u64) -> (u128, u128, usize) {
        let mut account = Account::default();
        let readings = Cell::new(0);
        let read = |at| {
            readings.set(readings.get() + 1);
            Duration::from_micros(cpu_at(at))
        };
        for (start, end) in pieces {
            account.begin(Duration::from_micros(start), || read(start));
            account.end(Duration::from_micros(end), || Reading { wall: Duration::from_micros(end), cpu: read(end) });
        }
        let activity = account.activity();
        (activity.at_work.as_micros(), activity.on_cpu.as_micros(), readings.get())
    }

    #[test]
    fn idle_time_is_no_work_even_if_the_thread_spins() {
        assert_eq!(account([(100, 5100), (9000, 9300), (20_000, 20_200)], |at| at), (5500, 5500, 4));
    }

    #[test]
    fn a_wait_for_a_cpu_is_work_but_no_cpu_time() {
        let kept_off_from_100_to_4100 = |at: u64| at.min(100) + at.saturating_sub(4100);
        let (at_work, on_cpu, _) = account([(0, 50), (50, 4200), (4200, 4300)], kept_off_from_100_to_4100);
        assert_eq!((at_work, on_cpu), (4300, 300));
    }

    #[test]
    fn a_wait_that_begins_in_a_reading_is_no_idle_gap() {
        let mut account = Account::default();
        let at = Duration::from_millis;
        account.begin(at(0), || at(0));
        account.end(at(2), || Reading { wall: at(6), cpu: at(2) });
        account.begin(at(6), || at(2));
        account.end(at(8), || Reading { wall: at(8), cpu: at(4) });
        assert_eq!(account.activity(), Activity { at_work: at(8), on_cpu: at(4), clock_mhz: None });
    }

    #[test]
    fn tiny_pieces_share_their_readings() {
        assert_eq!(account((0..5000).map(|piece| (2 * piece + 1, 2 * piece + 2)), |at| at), (9999, 9999, 10));
    }

    #[test]
    fn a_piece_within_a_piece_counts_once() {
        let mut account = Account::default();
        let at = Duration::from_millis;
        account.begin(at(1), || at(1));
        account.begin(at(3), || at(3));
        account.end(at(5), || Reading { wall: at(5), cpu: at(5) });
        account.end(at(9), || Reading { wall: at(9), cpu: at(9) });
        assert_eq!(account.activity(), Activity { at_work: at(8), on_cpu: at(8), clock_mhz: None });
    }
}
