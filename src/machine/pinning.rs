//! Pinning threads to CPUs, and the order in which to: every physical core once, before any hardware thread twice.

use std::collections::HashMap;

use core_affinity::CoreId;

use super::cpus::{GROUP, usable_cpus};

/// Binds the calling thread, and says whether the system agreed. `core_affinity` does not check that a CPU fits its mask.
pub fn pin(cpu: usize) -> bool {
    cpu < (if cfg!(windows) { 64 } else { 1024 }) && core_affinity::set_for_current(CoreId { id: cpu })
}

/// The CPUs that this process may use, one from each core first, or why threads cannot be pinned. Only Linux
/// says which CPUs share a core; elsewhere they come in the system's order.
pub fn cpus_by_core() -> Result<Vec<usize>, &'static str> {
    if cfg!(target_os = "macos") {
        return Err("macOS lets no program choose its CPUs");
    }
    if cfg!(windows) && usable_cpus() > GROUP {
        return Err("on Windows it cannot reach more than 64 CPUs");
    }
    let cpus = core_affinity::get_core_ids().filter(|cpus| !cpus.is_empty());
    let cpus = cpus.ok_or("this system does not say which CPUs there are")?.into_iter().map(|cpu| cpu.id);
    Ok(spread(cpus, |cpu| {
        std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")).ok()
    }))
}

fn spread(cpus: impl Iterator<Item = usize>, core_of: impl Fn(usize) -> Option<String>) -> Vec<usize> {
    let mut seen = HashMap::new();
    let turn = |cpu| core_of(cpu).map_or(0, |core| *seen.entry(core).and_modify(|turn| *turn += 1).or_insert(0));
    let cpus: Vec<usize> = cpus.collect();
    let mut turns: Vec<(usize, usize)> = cpus.iter().copied().map(turn).zip(cpus.iter().copied()).collect();
    turns.sort_unstable();
    turns.into_iter().map(|(_, cpu)| cpu).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn siblings_come_after_every_other_core() {
        assert_eq!(spread([0, 1, 2, 3, 70, 71].into_iter(), |cpu| Some((cpu / 2).to_string())), [0, 2, 70, 1, 3, 71]);
        assert_eq!(spread([1, 2, 3].into_iter(), |cpu| Some((cpu / 2).to_string())), [1, 2, 3]);
        assert_eq!(spread(0..3, |_| None), [0, 1, 2]);
    }
}
