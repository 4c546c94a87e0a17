//! Which CPUs there are, and how many the system lets this process run on.
//!
//! Windows puts its CPUs in groups of up to 64, and `num_cpus` sees one group. From Windows 11 and Server 2022 a
//! process's threads run in all of them; before that, they stay in one.

use sysinfo::{CpuRefreshKind, System};

use super::layout::Layout;
use crate::limits::MAX_THREADS;

/// Server 2022's build. Windows 11 came after it.
#[cfg(any(windows, test))]
const FIRST_TO_SPAN_GROUPS: u32 = 20_348;

/// The name that the CPU gives itself, or `unknown`. Where kinds of core have names of their own, it has each.
pub fn cpu_name() -> String {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    joined_names(system.cpus().iter().map(sysinfo::Cpu::brand))
}

fn joined_names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut distinct = Vec::new();
    for name in names.map(str::trim) {
        if !name.is_empty() && !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    if distinct.is_empty() { "unknown".to_owned() } else { distinct.join(" + ") }
}

/// `RAYON_NUM_THREADS` if it is a positive number, else the CPUs that this process may use.
pub fn default_threads() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.trim().parse().ok());
    asked.filter(|&threads| threads > 0).unwrap_or_else(usable_cpus).min(MAX_THREADS)
}

/// The CPUs that this process may use, given its affinity and any quota.
pub fn usable_cpus() -> usize {
    // Only Linux has quotas. On Windows the standard library would see one group of CPUs.
    let quota = std::thread::available_parallelism().ok().filter(|_| cfg!(target_os = "linux"));
    allowed().min(quota.map_or(usize::MAX, usize::from))
}

/// The most CPUs in one of Windows's groups. `num_cpus` and `core_affinity` see only one group.
pub const GROUP: usize = 64;

/// All of the machine's cores.
pub fn physical_cores() -> usize {
    let on_windows = || cfg!(windows).then(System::physical_core_count).flatten();
    Layout::detect().cores().or_else(on_windows).unwrap_or_else(num_cpus::get_physical)
}

/// The usable CPUs and all of them, if Windows keeps this process to one group of several.
pub fn cpus_out_of_reach() -> Option<(usize, usize)> {
    cfg!(windows)
        .then(|| (usable_cpus(), logical_cpus()))
        .filter(|&(usable, all)| all > GROUP && usable == num_cpus::get() && usable < all)
}

/// All of the machine's hardware threads.
pub fn logical_cpus() -> usize {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    #[cfg(windows)]
    return system.cpus().len().max(in_all_groups());
    #[cfg(not(windows))]
    system.cpus().len().max(num_cpus::get())
}

#[cfg(not(windows))]
fn allowed() -> usize {
    num_cpus::get()
}

#[cfg(windows)]
fn allowed() -> usize {
    let in_mask = core_affinity::get_core_ids().map_or(0, |cpus| cpus.len());
    let build = System::kernel_version().and_then(|build| build.parse().ok());
    allowed_by_windows(in_mask, num_cpus::get(), in_all_groups(), build.unwrap_or(0))
}

/// The affinity mask is empty once threads have run in several groups.
#[cfg(any(windows, test))]
fn allowed_by_windows(in_mask: usize, in_group: usize, in_all: usize, build: u32) -> usize {
    match in_mask {
        1.. if in_mask < in_group => in_mask,
        _ if build >= FIRST_TO_SPAN_GROUPS => in_all.max(in_group),
        _ => in_group,
    }
}

#[cfg(windows)]
#[allow(unsafe_code)]
fn in_all_groups() -> usize {
    use windows_sys::Win32::System::Threading::{ALL_PROCESSOR_GROUPS, GetActiveProcessorCount};
    // SAFETY: it takes a number and returns one.
    unsafe { GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) as usize }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_core_is_named_once() {
        let name = |names: &[&str]| joined_names(names.iter().copied());
        assert_eq!(name(&["Cortex-A55", "Cortex-A55", "Cortex-A76 ", "Cortex-A76"]), "Cortex-A55 + Cortex-A76");
        assert_eq!([name(&["EPYC", "EPYC"]), name(&[""])], ["EPYC", "unknown"]);
    }

    #[test]
    fn windows_allows_every_group_from_server_2022_on_unless_an_affinity_is_set() {
        let allowed = |in_mask, build| allowed_by_windows(in_mask, 64, 192, build);
        assert_eq!(
            [allowed(64, 22_000), allowed(0, 20_348), allowed(64, 19_045), allowed(4, 22_000)],
            [192, 192, 64, 4]
        );
    }
}
