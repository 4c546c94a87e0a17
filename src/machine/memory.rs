//! The memory that this process may use: the least of the machine, its control groups and its resource limits.
//!
//! Slurm, systemd and containers set limits on any group from the process's own up to the root.
//! The standard library reads them all for CPUs, but for memory `sysinfo` reads only the root's.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use sysinfo::{MemoryRefreshKind, System};

/// The bytes that this process may use.
pub fn usable_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let limits = [Groups::own().memory(), address_space(), Some(isize::MAX as u64)];
    limits.into_iter().flatten().fold(system.total_memory(), u64::min)
}

/// The budget of a count that is given none: half of the [usable memory](usable_memory).
pub fn default_memory() -> u64 {
    usable_memory() / 2
}

/// The limit that `ulimit -v` or `-d` sets. It counts what is reserved, such as whole stacks.
pub fn address_space() -> Option<u64> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
    }
    #[cfg(not(unix))]
    None
}

/// The folders of a process's control groups and of their ancestors, in both versions of cgroups.
struct Groups(Vec<PathBuf>);

impl Groups {
    fn own() -> Self {
        let [groups, mounts] = ["cgroup", "mountinfo"].map(|name| read_to_string(format!("/proc/self/{name}")));
        Self::new(&groups.unwrap_or_default(), &mounts.unwrap_or_default())
    }

    /// The formats are those of cgroups(7) and proc_pid_mountinfo(5).
    fn new(groups: &str, mounts: &str) -> Self {
        let mut folders = Vec::new();
        for mount in mounts.lines() {
            let [_, _, _, root, point, .., kind, _, options] = mount.split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            let is_mounted = |controllers: &str| match kind {
                "cgroup2" => controllers.is_empty(),
                _ => kind == "cgroup" && options.split(',').any(|option| controllers.split(',').any(|c| c == option)),
            };
            for (controllers, group) in groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':')) {
                if let Some(inside) = Path::new(group).strip_prefix(root).ok().filter(|_| is_mounted(controllers)) {
                    folders.extend(inside.ancestors().map(|group| Path::new(point).join(group)));
                }
            }
        }
        Self(folders)
    }

    fn memory(&self) -> Option<u64> {
        let files = ["memory.max", "memory.high", "memory.limit_in_bytes"];
        self.0.iter().flat_map(|folder| files.map(|file| number(folder, file))).flatten().min()
    }
}

/// What a group's file holds. `max` means no limit.
fn number(folder: &Path, file: &str) -> Option<u64> {
    read_to_string(folder.join(file)).ok()?.trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory_limit(groups: &str, mount: &str, files: &[(&str, &str)]) -> Option<u64> {
        let tree = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(tree.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(tree.path().join(name), text).unwrap();
        }
        let groups = Groups::new(groups, &mount.replace("TREE", tree.path().to_str().unwrap()));
        groups.memory()
    }

    #[test]
    fn the_tightest_limit_from_the_own_group_up_to_the_root_holds() {
        let mount = "29 23 0:26 / TREE rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";
        let files = [
            ("slurm/job/step/memory.max", "3000\n"),
            ("slurm/job/memory.max", "max\n"),
            ("slurm/memory.high", "5000\n"),
            ("slurm/other/memory.max", "1\n"),
        ];
        assert_eq!(memory_limit("0::/slurm/job/step\n", mount, &files), Some(3000));
        assert_eq!(memory_limit("0::/slurm\n", mount, &files), Some(5000));
    }

    #[test]
    fn version_1_is_read_by_controller_and_from_the_mounts_root() {
        let mounts =
            "1 0 0:1 /box TREE/m rw - cgroup cgroup rw,memory\n2 0 0:2 / TREE/c rw - cgroup none rw,cpu,cpuacct";
        let files = [("m/job/memory.limit_in_bytes", "7000\n"), ("m/a/memory.limit_in_bytes", "1\n")];
        assert_eq!(memory_limit("4:memory:/box/job\n2:cpu,cpuacct:/a/b\n0::/\n", mounts, &files), Some(7000));
    }
}
