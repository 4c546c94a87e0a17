//! What a reviewer would print beside a score: clocks, caches, NUMA nodes, the governor, and whether it is virtual.
//!
//! `sysinfo` has the present clock, and `raw_cpuid` what an x86 CPU says of itself. The rest is in Linux's `/sys`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

/// One cache of each level and kind, as the first core sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cache {
    /// Such as `L1d` or `L3`.
    pub name: String,
    /// Its size.
    pub bytes: u64,
}

/// A machine's clocks, caches and the like. Whatever cannot be read is left out.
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
}

impl Hardware {
    /// Reads this machine.
    pub fn detect() -> Self {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing().with_frequency());
        let hardware = Self {
            clock_mhz: system.cpus().iter().map(sysinfo::Cpu::frequency).max().filter(|&mhz| mhz > 0),
            ..Self::in_folder(Path::new("/sys/devices/system"))
        };
        #[cfg(target_arch = "x86_64")]
        let hardware = hardware.with_cpuid();
        hardware
    }

    fn in_folder(system: &Path) -> Self {
        let setting = |name: &str| std::fs::read_to_string(system.join("cpu/cpu0/cpufreq").join(name)).ok();
        let mhz = |name| Some(setting(name)?.trim().parse::<u64>().ok()? / 1000);
        let nodes = std::fs::read_dir(system.join("node")).into_iter().flatten().flatten();
        let nodes = nodes.filter(|entry| entry.file_name().to_string_lossy().starts_with("node"));
        Self {
            base_clock_mhz: mhz("base_frequency"),
            max_clock_mhz: mhz("cpuinfo_max_freq"),
            numa_nodes: Some(nodes.count()).filter(|&nodes| nodes > 0),
            governor: setting("scaling_governor").map(|name| name.trim().to_owned()),
            ..Self::default()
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
        Self {
            caches: cpu.get_cache_parameters().into_iter().flatten().map(describe).collect(),
            is_virtual: cpu.get_feature_info().map(|features| features.has_hypervisor()),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_has_what_the_system_shows_and_nothing_else() {
        let system = tempfile::tempdir().unwrap();
        let read = || serde_json::to_value(Hardware::in_folder(system.path())).unwrap();
        assert_eq!(read(), json!({}));
        for (file, text) in [
            ("cpu/cpu0/cpufreq/cpuinfo_max_freq", "5881000\n"),
            ("cpu/cpu0/cpufreq/base_frequency", "<unknown>\n"),
            ("cpu/cpu0/cpufreq/scaling_governor", "powersave\n"),
            ("node/node0/cpulist", "0-7\n"),
            ("node/node2/cpulist", "8-15\n"),
            ("node/online", "0,2\n"),
        ] {
            let path = system.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        assert_eq!(read(), json!({ "max_clock_mhz": 5881, "numa_nodes": 2, "governor": "powersave" }));
    }
}
