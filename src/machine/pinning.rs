//! Pinning threads to CPUs, and the orders in which to fill those.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use core_affinity::CoreId;
use serde::{Deserialize, Serialize};

use super::cpus::{GROUP, usable_cpus};
use super::layout::{Layout, Place};

/// Binds the calling thread, and says whether the system agreed. `core_affinity` does not check that a CPU fits its mask.
pub fn pin(cpu: usize) -> bool {
    cpu < (if cfg!(windows) { 64 } else { 1024 }) && core_affinity::set_for_current(CoreId { id: cpu })
}

/// An order in which threads fill the CPUs. Each takes fast cores before slow ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Placement {
    /// A core for each thread, one cache and one node after another. Second hardware threads come last.
    #[default]
    Cores,
    /// As close as can be: all the hardware threads of a core, then the cores of a cache, then the caches of a node.
    Compact,
    /// As far apart as can be: the nodes in turn, and the caches of each in turn. Second hardware threads come last.
    Spread,
}

/// The thread counts from which threads are worse placed than the first. Each is `None` if that never happens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Boundaries {
    /// One is on a slower kind of core.
    pub slow_cores_from: Option<usize>,
    /// Two share a core.
    pub shared_cores_from: Option<usize>,
    /// One is on another NUMA node.
    pub second_node_from: Option<usize>,
}

impl Layout {
    /// The CPUs that this process may use, in an order for [`Counter::pin`](crate::Counter::pin), or why threads cannot
    /// be pinned. Except on Linux, they come in the system's order.
    pub fn order(&self, placement: Placement) -> Result<Vec<usize>, &'static str> {
        if cfg!(target_os = "macos") {
            return Err("macOS lets no program choose its CPUs");
        }
        if cfg!(windows) && usable_cpus() > GROUP {
            return Err("on Windows it cannot reach more than 64 CPUs");
        }
        let cpus = core_affinity::get_core_ids().filter(|cpus| !cpus.is_empty());
        let cpus = cpus.ok_or("this system does not say which CPUs there are")?;
        Ok(self.arrange(cpus.iter().map(|cpu| cpu.id).collect(), placement))
    }

    pub(super) fn arrange(&self, mut cpus: Vec<usize>, placement: Placement) -> Vec<usize> {
        // The sorts are stable, so each keeps the order of the one before among its equals.
        cpus.sort_by_key(|&cpu| {
            let Place { kind, node, last_cache, core } = self.place(cpu);
            (kind, node, last_cache, core, cpu)
        });
        if placement == Placement::Compact {
            return cpus;
        }
        let thread_of_core = turns(&cpus, |cpu| self.place(cpu).core);
        let tier = |cpu: usize| (thread_of_core[&cpu], self.place(cpu).kind);
        if placement == Placement::Spread {
            let in_cache = turns(&cpus, |cpu| (tier(cpu), self.place(cpu).node, self.place(cpu).last_cache));
            cpus.sort_by_key(|cpu| in_cache[cpu]);
            let in_node = turns(&cpus, |cpu| (tier(cpu), self.place(cpu).node));
            cpus.sort_by_key(|&cpu| (in_node[&cpu], self.place(cpu).node));
        }
        cpus.sort_by_key(|&cpu| tier(cpu));
        cpus
    }

    /// Where things change as one thread after another is put on these CPUs.
    pub fn boundaries(&self, cpus: impl IntoIterator<Item = usize>) -> Boundaries {
        let places: Vec<Place> = cpus.into_iter().map(|cpu| self.place(cpu)).collect();
        let threads_at = |position: Option<usize>| position.map(|position| position + 1);
        let mut cores = HashSet::new();
        Boundaries {
            slow_cores_from: threads_at(places.iter().position(|place| place.kind > places[0].kind)),
            shared_cores_from: threads_at(places.iter().position(|place| !cores.insert(place.core))),
            second_node_from: threads_at(places.iter().position(|place| place.node != places[0].node)),
        }
    }
}

/// For each CPU, how many of its group come before it.
fn turns<Group: Eq + Hash>(cpus: &[usize], group: impl Fn(usize) -> Group) -> HashMap<usize, usize> {
    let mut seen = HashMap::new();
    cpus.iter().map(|&cpu| (cpu, *seen.entry(group(cpu)).and_modify(|turn| *turn += 1).or_insert(0))).collect()
}
