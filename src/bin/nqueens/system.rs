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

/// SIGHUP, unless the process was started to ignore it, as by `nohup`.
pub fn hangup() -> Option<c_int> {
    #[cfg(unix)]
    return Some(libc::SIGHUP).filter(is_heeded);
    #[cfg(not(unix))]
    None
}

/// The signals besides SIGINT and SIGTERM that are sent to end a process, less any that it was started to ignore.
pub fn other_fatal_signals() -> Vec<c_int> {
    #[cfg(unix)]
    return [libc::SIGHUP, libc::SIGQUIT, libc::SIGXCPU, libc::SIGALRM, libc::SIGUSR1, libc::SIGUSR2]
        .into_iter()
        .filter(is_heeded)
        .collect();
    #[cfg(not(unix))]
    Vec::new()
}

#[cfg(unix)]
fn is_heeded(&signal: &c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction != libc::SIG_IGN
    }
}
