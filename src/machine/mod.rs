//! What this machine has, and what this process may use of it. The library shows it as [`host`](crate::host).

pub mod cpus;
pub mod hardware;
pub mod layout;
pub mod memory;
pub mod pinning;
mod sysfs;
#[cfg(test)]
mod tests;
