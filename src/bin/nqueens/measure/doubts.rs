//! The reasons not to trust a timing, as saved results name them.

pub const WIDE_SPREAD: &str = "wide spread";
pub const ONE_RUN: &str = "one run only";
pub const TOO_SHORT: &str = "too short to time";
pub const TOO_MANY_THREADS: &str = "more threads than CPUs";
pub const DEBUG_BUILD: &str = "debug build";
/// Other work had the machine.
pub const BUSY: &str = "busy";
