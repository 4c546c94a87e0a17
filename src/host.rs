//! What this machine has, and what this process may use of it.
//!
//! ```
//! use nqueens::host;
//!
//! println!("{} with {} usable CPUs", host::cpu_name(), host::usable_cpus());
//! assert!(host::usable_cpus() <= host::logical_cpus() && host::usable_memory() > 0);
//! for gpu in host::gpus().unwrap_or_default() {
//!     println!("{}", gpu.name());
//! }
//! ```

use sysinfo::{CpuRefreshKind, System};

pub use crate::gpu::{GpuInfo, visible_gpus as gpus};
pub use crate::run::cpus::logical_cpus;
pub use crate::run::limits::{default_memory, default_threads, usable_cpus, usable_memory};

/// The name that the CPU gives itself, or `unknown`.
pub fn cpu_name() -> String {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
    brand.unwrap_or("unknown").to_owned()
}
