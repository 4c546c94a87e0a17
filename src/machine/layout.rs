//! How a machine's CPUs are arranged: which share a core, a cache or a NUMA node, and which are the fast ones.
//!
//! Only Linux says. Elsewhere the layout is empty, and each CPU is taken for a core like any other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::sysfs::Devices;

/// Cores whose capacity is within this share of the best are of one kind. Favoured cores differ by a few percent.
const SAME_KIND: f64 = 0.9;

/// Intel's kinds of core, the fastest first, by the device of their performance counters.
const INTEL_KINDS: [(&str, &str); 3] =
    [("performance", "cpu_core"), ("efficiency", "cpu_atom"), ("low-power", "cpu_lowpower")];

/// One cache of a core.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cache {
    /// Such as `L1d` or `L3`.
    pub name: String,
    /// Its size.
    pub bytes: u64,
}

/// The cores of one design. A hybrid machine has several kinds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CoreKind {
    /// Such as `performance` or `efficiency`.
    pub name: String,
    /// The numbers of their hardware threads.
    pub cpus: Vec<usize>,
    /// The clock that the maker promises under load.
    pub base_clock_mhz: Option<u64>,
    /// The highest that any of them boosts to.
    pub max_clock_mhz: Option<u64>,
    /// One of each level and type, from the nearest to the farthest.
    pub caches: Vec<Cache>,
}

/// Where a CPU is. A core or a cache is named by the lowest CPU that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    /// 0 for the fastest.
    pub kind: usize,
    pub node: usize,
    pub last_cache: usize,
    pub core: usize,
}

/// The arrangement of a machine's CPUs.
///
/// ```
/// use nqueens::Counter;
/// use nqueens::host::{Layout, Placement};
///
/// let cpus = Layout::detect().order(Placement::Compact).unwrap_or_default();
/// assert_eq!(Counter::new().threads(2).pin(cpus).count(12)?, 14_200);
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Layout {
    places: BTreeMap<usize, Place>,
    kinds: Vec<CoreKind>,
    pub(super) nodes: usize,
}

impl Layout {
    /// Reads this machine's.
    pub fn detect() -> Self {
        Self::read(&Devices::of_this_machine())
    }

    pub(super) fn read(devices: &Devices) -> Self {
        let online = devices.cpus("system/cpu/online");
        let kinds = kinds(devices, &online);
        let nodes = devices.numbered("system/node", "node");
        let node_cpus: Vec<Vec<usize>> = nodes.iter().map(|(_, node)| node.cpus("cpulist")).collect();
        let place = |number: usize| {
            let cpu = devices.cpu(number);
            let last_cache = cpu.numbered("cache", "index").pop();
            Place {
                kind: kinds.iter().position(|kind| kind.cpus.contains(&number)).unwrap_or(0),
                node: node_cpus.iter().position(|cpus| cpus.contains(&number)).unwrap_or(0),
                last_cache: last_cache
                    .and_then(|(_, cache)| cache.cpus("shared_cpu_list").first().copied())
                    .unwrap_or(0),
                core: cpu.cpus("topology/thread_siblings_list").first().copied().unwrap_or(number),
            }
        };
        let places = online.iter().map(|&number| (number, place(number))).collect();
        Self { places, kinds, nodes: nodes.len() }
    }

    /// Its kinds of core, the fastest first. Most machines have one, and none is known except on Linux.
    pub fn kinds(&self) -> &[CoreKind] {
        &self.kinds
    }

    /// `None` if the system does not say.
    pub(super) fn cores(&self) -> Option<usize> {
        let cores: BTreeSet<usize> = self.places.values().map(|place| place.core).collect();
        Some(cores.len()).filter(|&cores| cores > 0)
    }

    pub(super) fn place(&self, cpu: usize) -> Place {
        self.places.get(&cpu).copied().unwrap_or(Place { kind: 0, node: 0, last_cache: 0, core: cpu })
    }
}

/// The bytes of the caches past the first level that each of `threads` threads has, where they crowd most. It looks only at the
/// first CPU, which takes no longer on a large machine. `None` if the system does not say.
pub fn cache_share(threads: usize) -> Option<usize> {
    share_in(&Devices::of_this_machine(), threads)
}

pub(super) fn share_in(devices: &Devices, threads: usize) -> Option<usize> {
    let share = |(_, folder): &(usize, Devices)| {
        let bytes = cache(folder).filter(|cache| !cache.name.starts_with("L1"))?.bytes;
        Some(bytes as usize / folder.cpus("shared_cpu_list").len().clamp(1, threads))
    };
    devices.cpu(0).numbered("cache", "index").iter().filter_map(share).reduce(|a, b| a + b)
}

fn kinds(devices: &Devices, online: &[usize]) -> Vec<CoreKind> {
    let intel = INTEL_KINDS.map(|(name, device)| (name.to_owned(), devices.cpus(&format!("{device}/cpus"))));
    let mut groups: Vec<_> = intel.into_iter().filter(|(_, cpus)| !cpus.is_empty()).collect();
    if groups.is_empty() {
        groups = by_capacity(devices, online);
    }
    let describe = |(name, cpus): (String, Vec<usize>)| {
        let mhz = |cpu: usize, file: &str| Some(devices.cpu(cpu).number(file)? / 1000);
        CoreKind {
            name,
            base_clock_mhz: mhz(cpus[0], "cpufreq/base_frequency"),
            max_clock_mhz: cpus.iter().filter_map(|&cpu| mhz(cpu, "cpufreq/cpuinfo_max_freq")).max(),
            caches: devices.cpu(cpus[0]).numbered("cache", "index").iter().filter_map(|(_, own)| cache(own)).collect(),
            cpus,
        }
    };
    groups.into_iter().map(describe).collect()
}

/// Arm's kinds, which differ in the capacity that the scheduler gives them.
fn by_capacity(devices: &Devices, online: &[usize]) -> Vec<(String, Vec<usize>)> {
    let capacity = |&cpu: &usize| (devices.cpu(cpu).number("cpu_capacity").unwrap_or(0), cpu);
    let mut cpus: Vec<(u64, usize)> = online.iter().map(capacity).collect();
    cpus.sort_by_key(|&(capacity, _)| Reverse(capacity));
    let groups: Vec<_> = cpus.chunk_by(|faster, next| next.0 as f64 >= SAME_KIND * faster.0 as f64).collect();
    let name = |position: usize| match position {
        0 => "performance".to_owned(),
        _ if position + 1 == groups.len() => "efficiency".to_owned(),
        1 => "middle".to_owned(),
        _ => format!("middle {position}"),
    };
    let numbers = |group: &[(u64, usize)]| Vec::from_iter(BTreeSet::from_iter(group.iter().map(|&(_, cpu)| cpu)));
    groups.iter().enumerate().map(|(position, group)| (name(position), numbers(group))).collect()
}

/// Some firmware gives a cache no size.
fn cache(folder: &Devices) -> Option<Cache> {
    let suffix = match &*folder.text("type")? {
        "Data" => "d",
        "Instruction" => "i",
        _ => "",
    };
    let kibibytes: u64 = folder.text("size")?.strip_suffix('K')?.parse().ok()?;
    Some(Cache { name: format!("L{}{suffix}", folder.number("level")?), bytes: kibibytes << 10 })
}
