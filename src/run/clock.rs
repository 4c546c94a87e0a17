//! Telling the time that work took from the time that passed. They differ when the process is suspended.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

/// The wall time and the process's CPU time since one moment.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    wall: Instant,
    cpu: ProcessTime,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { wall: Instant::now(), cpu: ProcessTime::now() }
    }

    pub fn elapsed(self) -> Duration {
        self.wall.elapsed()
    }

    /// The CPU time, but no more than `threads` threads could have used: the process may have other work too.
    pub fn cpu_time(self, threads: usize) -> Duration {
        self.cpu.elapsed().min(self.elapsed().saturating_mul(threads as u32))
    }
}

/// Does `work`, and does it again if the process was suspended meanwhile. It is for timing a wait, such as one for a
/// GPU, which takes no CPU time.
#[cfg(feature = "cuda")]
pub fn without_pause<T>(mut work: impl FnMut() -> T) -> T {
    use std::sync::mpsc::{self, RecvTimeoutError};
    use std::thread;

    const BEAT: Duration = Duration::from_millis(50);
    /// A thread that is this late for a beat was not merely kept waiting for a CPU.
    const PAUSE: Duration = Duration::from_secs(1);
    const MOST_REPEATS: usize = 3;

    for _ in 0..MOST_REPEATS {
        let (working, ended) = mpsc::channel::<()>();
        let notices_pause = move || loop {
            let began = Instant::now();
            let has_ended = ended.recv_timeout(BEAT) != Err(RecvTimeoutError::Timeout);
            if has_ended || began.elapsed() > PAUSE {
                return began.elapsed() > PAUSE;
            }
        };
        let Ok(heart) = thread::Builder::new().spawn(notices_pause) else { break };
        let result = work();
        drop(working);
        if !heart.join().unwrap_or(false) {
            return result;
        }
    }
    work()
}
