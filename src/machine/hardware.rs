//! What a reviewer would print beside a score: clocks, caches, NUMA nodes, the governor, and whether it is virtual.
//!
//! Linux has most of it in `/sys`. Elsewhere `sysinfo` has the present clock, and `raw_cpuid` what an x86 CPU says of itself.

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

use super::layout::{Cache, CoreKind, Layout};
use super::sysfs::Devices;

/// A machine's clocks, caches and the like. Whatever cannot be read is left out. On a hybrid machine, they are those
/// of the fastest kind of core.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Hardware {
    /// The fastest CPU's, when it was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_mhz: Option<u64>,
    /// The clock that the maker promises under load.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_clock_mhz: Option<u64>,
    /// The highest that it boosts to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_clock_mhz: Option<u64>,
    /// From the nearest to the farthest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caches: Vec<Cache>,
    /// The parts of the machine that have memory of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numa_nodes: Option<usize>,
    /// The policy that sets the clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub governor: Option<String>,
    /// Whether the CPU reports a hypervisor.
    #[serde(rename = "virtual", skip_serializing_if = "Option::is_none")]
    pub is_virtual: Option<bool>,
    /// Empty unless there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub core_kinds: Vec<CoreKind>,
}

impl Hardware {
    /// Reads this machine.
    pub fn detect() -> Self {
        let mut hardware = Self::read(&Devices::of_this_machine());
        // On Linux with any other architecture, `sysinfo` would give BogoMIPS for want of a clock.
        if hardware.clock_mhz.is_none() && cfg!(any(target_arch = "x86_64", not(target_os = "linux"))) {
            let mut system = System::new();
            system.refresh_cpu_list(CpuRefreshKind::nothing().with_frequency());
            hardware.clock_mhz = system.cpus().iter().map(sysinfo::Cpu::frequency).max().filter(|&mhz| mhz > 0);
        }
        #[cfg(target_arch = "x86_64")]
        let hardware = hardware.with_cpuid();
        hardware
    }

    pub(super) fn read(devices: &Devices) -> Self {
        let layout = Layout::read(devices);
        let fastest = layout.kinds().first().cloned().unwrap_or_default();
        let kilohertz = fastest.cpus.iter().filter_map(|&cpu| devices.cpu(cpu).number("cpufreq/scaling_cur_freq"));
        Self {
            clock_mhz: kilohertz.max().map(|kilohertz| kilohertz / 1000),
            base_clock_mhz: fastest.base_clock_mhz,
            max_clock_mhz: fastest.max_clock_mhz,
            caches: fastest.caches,
            numa_nodes: Some(layout.nodes).filter(|&nodes| nodes > 0),
            governor: fastest.cpus.first().and_then(|&cpu| devices.cpu(cpu).text("cpufreq/scaling_governor")),
            is_virtual: None,
            core_kinds: if layout.kinds().len() > 1 { layout.kinds().to_vec() } else { Vec::new() },
        }
    }

    #[cfg(target_arch = "x86_64")]
    fn with_cpuid(self) -> Self {
        use raw_cpuid::{CacheParameter, CacheType, CpuId};
        let describe = |cache: CacheParameter| {
            let kind = match cache.cache_type() {
                CacheType::Data => "d",
                CacheType::Instruction => "i",
                _ => "",
            };
            let lines = cache.sets() * cache.associativity() * cache.physical_line_partitions();
            Cache { name: format!("L{}{kind}", cache.level()), bytes: (lines * cache.coherency_line_size()) as u64 }
        };
        let cpu = CpuId::new();
        let own_caches = || cpu.get_cache_parameters().into_iter().flatten().map(describe).collect();
        Self {
            caches: if self.caches.is_empty() { own_caches() } else { self.caches },
            is_virtual: cpu.get_feature_info().map(|features| features.has_hypervisor()),
            ..self
        }
    }
}
