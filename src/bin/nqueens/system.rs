//! What only the C library knows: which signals are ignored, and the numbers of errors.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, ErrorKind};

/// Whether a file system has said that it cannot do such a thing at all.
pub fn is_unsupported(error: &io::Error) -> bool {
    // On macOS this has a number of its own, which Rust gives no kind.
    #[cfg(unix)]
    if error.raw_os_error() == Some(libc::ENOTSUP) {
        return true;
    }
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
}

/// The signals besides SIGINT and SIGTERM that are sent to end a process, less any that it was
/// started to ignore, as by `nohup`.
#[cfg(unix)]
pub fn other_fatal_signals() -> impl Iterator<Item = c_int> {
    [libc::SIGHUP, libc::SIGQUIT, libc::SIGXCPU, libc::SIGALRM, libc::SIGUSR1, libc::SIGUSR2].into_iter().filter(
        |&signal| {
            // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction != libc::SIG_IGN
            }
        },
    )
}

#[cfg(not(unix))]
pub fn other_fatal_signals() -> impl Iterator<Item = c_int> {
    std::iter::empty()
}
