//! Turning SIGINT, SIGTERM, SIGHUP and `--time-limit` into a clean stop. Under `nohup`, SIGHUP stays ignored.

use std::ffi::c_int;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nqueens::Control;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use tempfile::NamedTempFile;

use crate::exit::Exit;
use crate::files;
use crate::show::note;
use crate::show::shell;
use crate::system;

const POLL_EVERY: Duration = Duration::from_millis(20);

pub struct Stop {
    pub control: Control,
    signalled: Arc<AtomicBool>,
    time_limit: Option<Duration>,
}

impl Stop {
    /// Once the stop has begun, Ctrl-C ends the process at once.
    pub fn watch(time_limit: Option<Duration>) -> Result<Self> {
        let control = Control::new();
        let stopping = Arc::<AtomicBool>::default();
        flag::register_conditional_shutdown(SIGINT, Exit::Incomplete as c_int, stopping.clone())?;
        let cancelled = control.clone();
        let signals: Vec<c_int> = [SIGINT, SIGTERM].into_iter().chain(system::hangup()).collect();
        let signalled = watch(&signals, time_limit, move || {
            cancelled.cancel();
            // `timeout` signals a process and then its group, which is one request.
            thread::sleep(POLL_EVERY);
            stopping.store(true, Relaxed);
        })?;
        Ok(Self { control, signalled, time_limit })
    }

    pub fn was_signalled(&self) -> bool {
        self.signalled.load(Relaxed)
    }

    pub fn cause(&self) -> String {
        match self.time_limit.filter(|_| !self.was_signalled()) {
            Some(limit) => format!("the time limit of {}", humantime::format_duration(limit)),
            None => "a signal".to_owned(),
        }
    }
}

/// Says how to go on after a stop, for a command that was given a checkpoint.
pub fn explain_resuming() {
    note!("to resume, run it again: {}", shell::command(std::env::args_os()));
}

/// Makes a limit on the size of files an error of the write that passes it. As a signal, it would end the process, and
/// leave a draft behind.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).ok();
}

/// Any signal that would end the process first removes the unfinished file.
pub struct DraftGuard(Arc<Mutex<Option<PathBuf>>>);

impl DraftGuard {
    pub fn watch() -> Result<Self> {
        let guard = Self(Arc::default());
        let draft = guard.0.clone();
        let signals: Vec<c_int> = [SIGINT, SIGTERM].into_iter().chain(system::other_fatal_signals()).collect();
        watch(&signals, None, move || {
            let draft = draft.lock().expect("drafting does not panic");
            draft.as_ref().map(std::fs::remove_file);
            note!("stopped by a signal: the output file is as it was");
            std::process::exit(Exit::Incomplete as i32)
        })?;
        Ok(guard)
    }

    pub fn draft(&self, target: &Path) -> io::Result<NamedTempFile> {
        let mut guarded = self.0.lock().expect("drafting does not panic");
        files::draft(target).inspect(|draft| *guarded = Some(draft.path().to_owned()))
    }
}

/// Calls `then` on another thread after a signal or the time limit. The flag says which.
fn watch(
    signals: &[c_int],
    time_limit: Option<Duration>,
    then: impl FnOnce() + Send + 'static,
) -> Result<Arc<AtomicBool>> {
    let signalled = Arc::<AtomicBool>::default();
    let began = Instant::now();
    for &signal in signals {
        flag::register(signal, signalled.clone())?;
    }
    let seen = signalled.clone();
    let wait = move || {
        while !seen.load(Relaxed) && time_limit.is_none_or(|limit| began.elapsed() < limit) {
            thread::sleep(POLL_EVERY);
        }
        then();
    };
    thread::Builder::new().spawn(wait).context("cannot start a thread")?;
    Ok(signalled)
}
