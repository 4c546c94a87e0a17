//! The description of a machine that goes with every saved result.

use nqueens::Kernel;
use nqueens::host::{self, Hardware};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use sysinfo::System;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpuModel {
    pub name: String,
    pub memory_bytes: u64,
}

/// A machine, and the build of this program that ran on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    /// The name that the CPU gives itself.
    pub cpu: String,
    /// All of the machine's hardware threads.
    pub logical_cpus: usize,
    /// All of its cores.
    pub physical_cores: usize,
    /// The CPUs that this process may use, given its affinity and any quota.
    pub usable_cpus: usize,
    /// The memory that it may use.
    pub memory_bytes: u64,
    /// The kernels that the CPU can run. `auto` picks the first.
    pub kernels: Vec<String>,
    /// The GPUs that it can see.
    pub gpus: Vec<GpuModel>,
    /// The system, its release and the architecture.
    pub os: String,
    /// What built this program.
    pub compiler: String,
    /// Whether it was built with debug checks, which slow it.
    pub debug_build: bool,
    #[serde(flatten)]
    pub hardware: Hardware,
}

impl Machine {
    /// Describes this one.
    pub fn detect() -> Self {
        let kernels = Kernel::VARIANTS.iter().rev().filter(|kernel| **kernel != Kernel::Auto && kernel.is_available());
        let gpus = host::gpus().unwrap_or_default().into_iter();
        let os = System::long_os_version().unwrap_or_else(|| std::env::consts::OS.to_owned());
        Self {
            cpu: host::cpu_name(),
            logical_cpus: host::logical_cpus(),
            physical_cores: host::physical_cores(),
            usable_cpus: host::usable_cpus(),
            memory_bytes: host::usable_memory(),
            kernels: kernels.map(Kernel::to_string).collect(),
            gpus: gpus.map(|gpu| GpuModel { name: gpu.name().to_owned(), memory_bytes: gpu.memory() }).collect(),
            os: format!("{os}, {}", std::env::consts::ARCH),
            compiler: env!("NQUEENS_COMPILER").to_owned(),
            debug_build: cfg!(debug_assertions),
            hardware: Hardware::detect(),
        }
    }

    /// The CPUs that threads can use, if they are pinned to these. With none, they are not pinned.
    pub fn cpus_within(&self, pins: &[usize]) -> usize {
        if pins.is_empty() { self.usable_cpus } else { self.usable_cpus.min(pins.len()) }
    }

    /// 1, the powers of two, the physical cores and all the CPUs that can be used.
    pub fn thread_counts(&self, pins: &[usize]) -> Vec<usize> {
        let all = self.cpus_within(pins);
        let powers = (0..usize::BITS).map(|power| 1 << power);
        let counts = powers.chain([self.physical_cores, all]).filter(|&threads| threads <= all);
        counts.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_thread_counts_take_in_the_cores_and_stay_within_the_allowance() {
        let counts = |physical_cores, usable_cpus| {
            Machine { physical_cores, usable_cpus, ..Machine::default() }.thread_counts(&[])
        };
        assert_eq!(counts(6, 12), [1, 2, 4, 6, 8, 12]);
        assert_eq!(counts(64, 3), [1, 2, 3]);
        assert_eq!(counts(1, 1), [1]);
        assert_eq!(
            Machine { physical_cores: 8, usable_cpus: 8, ..Machine::default() }.thread_counts(&[7, 5, 3]),
            [1, 2, 3]
        );
    }
}
