//! Layouts of machines that are made up, after the kernel's documentation of `/sys`.

use serde_json::json;

use super::hardware::Hardware;
use super::layout::{Layout, share_in};
use super::pinning::Placement::{self, Compact, Cores, Spread};
use super::sysfs::Devices;

struct StandIn {
    root: tempfile::TempDir,
    cpus: usize,
}

impl StandIn {
    fn new(cpus: usize) -> Self {
        let machine = Self { root: tempfile::tempdir().unwrap(), cpus };
        machine.write("system/cpu/online", format!("0-{}", cpus - 1));
        machine
    }

    fn write(&self, file: &str, text: impl std::fmt::Display) {
        let path = self.root.path().join("devices").join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, format!("{text}\n")).unwrap();
    }

    /// Writes one file of every CPU.
    fn each<T: std::fmt::Display>(&self, file: &str, text: impl Fn(usize) -> T) {
        (0..self.cpus).for_each(|cpu| self.write(&format!("system/cpu/cpu{cpu}/{file}"), text(cpu)));
    }

    fn cache(&self, level: usize, size: impl Fn(usize) -> &'static str, sharers: impl Fn(usize) -> String) {
        self.each(&format!("cache/index{level}/level"), |_| level);
        self.each(&format!("cache/index{level}/type"), |_| if level == 1 { "Data" } else { "Unified" });
        self.each(&format!("cache/index{level}/size"), size);
        self.each(&format!("cache/index{level}/shared_cpu_list"), sharers);
    }

    fn layout(&self) -> Layout {
        Layout::read(&Devices::under(self.root.path()))
    }

    fn hardware(&self) -> serde_json::Value {
        serde_json::to_value(Hardware::read(&Devices::under(self.root.path()))).unwrap()
    }

    fn order(&self, placement: Placement) -> Vec<usize> {
        self.layout().arrange((0..self.cpus).collect(), placement)
    }

    /// The threads from which there are slow cores, shared cores, and a second node.
    fn boundaries(&self, placement: Placement) -> [Option<usize>; 3] {
        let found = self.layout().boundaries(self.order(placement));
        [found.slow_cores_from, found.shared_cores_from, found.second_node_from]
    }
}

/// Each socket has two caches of two cores. Cores alternate between the sockets, and CPU 8 is core 0's second thread.
fn two_sockets() -> StandIn {
    let server = StandIn::new(16);
    server.each("topology/thread_siblings_list", |cpu| format!("{},{}", cpu % 8, cpu % 8 + 8));
    server.cache(1, |_| "32K", |cpu| format!("{},{}", cpu % 8, cpu % 8 + 8));
    server.cache(3, |_| "32768K", |cpu| [0, 2, 8, 10].map(|other| (other + (cpu & 5)).to_string()).join(","));
    server.write("system/node/node0/cpulist", "0,2,4,6,8,10,12,14");
    server.write("system/node/node1/cpulist", "1,3,5,7,9,11,13,15");
    server.write("system/node/online", "0-1");
    server.each("cpufreq/cpuinfo_max_freq", |_| 3_700_000);
    server.each("cpufreq/scaling_cur_freq", |cpu| 1_500_000 + 1000 * cpu);
    server.each("cpufreq/base_frequency", |_| "<unknown>");
    server.each("cpufreq/scaling_governor", |_| "schedutil");
    server
}

#[test]
fn a_thread_shares_each_cache_with_as_many_others_as_can_be_on_it() {
    let server = two_sockets();
    server.cache(2, |_| "1024K", |cpu| format!("{},{}", cpu % 8, cpu % 8 + 8));
    let share = |machine: &StandIn, threads| share_in(&Devices::under(machine.root.path()), threads);
    assert_eq!([1, 2, 16].map(|threads| share(&server, threads)), [33 << 20, 33 << 19, 17 << 19].map(Some));
    assert_eq!(share(&StandIn::new(2), 2), None);
}

#[test]
fn a_server_with_two_sockets_and_smt() {
    let server = two_sockets();
    assert_eq!(server.order(Cores), [0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15]);
    assert_eq!(server.order(Compact), [0, 8, 2, 10, 4, 12, 6, 14, 1, 9, 3, 11, 5, 13, 7, 15]);
    assert_eq!(server.order(Spread), [0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15]);
    assert_eq!(server.boundaries(Cores), [None, Some(9), Some(5)]);
    assert_eq!(server.boundaries(Compact), [None, Some(2), Some(9)]);
    assert_eq!(server.boundaries(Spread), [None, Some(9), Some(2)]);
    assert_eq!(server.layout().cores(), Some(8));
    let caches = json!([{"name": "L1d", "bytes": 32 << 10}, {"name": "L3", "bytes": 32 << 20}]);
    assert_eq!(
        server.hardware(),
        json!({"clock_mhz": 1515, "max_clock_mhz": 3700, "caches": caches, "numa_nodes": 2, "governor": "schedutil"})
    );
}

#[test]
fn a_core_whose_first_thread_is_not_allowed_still_comes_first() {
    assert_eq!(two_sockets().layout().arrange(vec![0, 8, 10], Cores), [0, 10, 8]);
}

#[test]
fn a_hybrid_laptop() {
    // Two performance cores with SMT, of which one is favoured, and four efficiency cores.
    let laptop = StandIn::new(8);
    laptop.write("cpu_core/cpus", "0-3");
    laptop.write("cpu_atom/cpus", "4-7");
    let siblings = |cpu: usize| if cpu < 4 { format!("{}-{}", cpu & 2, cpu | 1) } else { cpu.to_string() };
    laptop.each("topology/thread_siblings_list", siblings);
    laptop.each("cpu_capacity", |_| 1024);
    laptop.each("cpufreq/cpuinfo_max_freq", |cpu| [4_600_000, 4_700_000, 3_500_000, 3_500_000][cpu / 2]);
    laptop.cache(1, |cpu| if cpu < 4 { "48K" } else { "32K" }, siblings);
    laptop.cache(3, |_| "12288K", |_| "0-7".to_owned());

    assert_eq!([laptop.order(Cores), laptop.order(Spread)], [[0, 2, 4, 5, 6, 7, 1, 3]; 2]);
    assert_eq!(laptop.order(Compact), [0, 1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(laptop.boundaries(Cores), [Some(3), Some(7), None]);
    assert_eq!(laptop.layout().cores(), Some(6));
    let hardware = laptop.hardware();
    let kinds = hardware["core_kinds"].as_array().unwrap().iter();
    let kinds =
        kinds.map(|kind| json!([kind["name"], kind["cpus"], kind["max_clock_mhz"], kind["caches"][0]["bytes"]]));
    assert_eq!(
        kinds.collect::<serde_json::Value>(),
        json!([["performance", [0, 1, 2, 3], 4700, 48 << 10], ["efficiency", [4, 5, 6, 7], 3500, 32 << 10]])
    );
}

#[test]
fn an_arm_server_has_all_its_cores_and_no_clock() {
    // It has no cpufreq, and its firmware gives the last cache no size.
    let server = StandIn::new(64);
    server.each("topology/thread_siblings_list", |cpu| cpu);
    server.each("cpu_capacity", |_| 1024);
    server.cache(1, |_| "64K", |cpu| cpu.to_string());
    server.cache(3, |_| "", |_| "0-63".to_owned());
    server.write("system/node/node0/cpulist", "0-63");
    assert_eq!(server.layout().cores(), Some(64));
    assert_eq!(server.hardware(), json!({"caches": [{"name": "L1d", "bytes": 64 << 10}], "numa_nodes": 1}));
    assert_eq!((server.order(Spread), server.boundaries(Spread)), ((0..64).collect(), [None; 3]));
}

#[test]
fn a_big_little_board_is_described_by_its_big_cores_and_fills_those_first() {
    let board = StandIn::new(8);
    board.each("topology/thread_siblings_list", |cpu| cpu);
    board.each("cpu_capacity", |cpu| [414, 414, 1002, 1024][cpu / 2]);
    board.each("cpufreq/cpuinfo_max_freq", |cpu| [1_800_000, 1_800_000, 2_256_000, 2_304_000][cpu / 2]);
    board.cache(2, |cpu| if cpu < 4 { "128K" } else { "512K" }, |cpu| cpu.to_string());
    assert_eq!([Cores, Compact, Spread].map(|placement| board.order(placement)), [[4, 5, 6, 7, 0, 1, 2, 3]; 3]);
    assert_eq!(board.boundaries(Cores), [Some(5), None, None]);
    let hardware = board.hardware();
    assert_eq!(json!([hardware["max_clock_mhz"], hardware["caches"][0]["bytes"]]), json!([2304, 512 << 10]));

    board.each("cpu_capacity", |cpu| [300, 300, 800, 1024][cpu / 2]);
    let names: Vec<String> = board.layout().kinds().iter().map(|kind| kind.name.clone()).collect();
    assert_eq!(names, ["performance", "middle", "efficiency"]);
}

#[test]
fn a_system_that_says_nothing_keeps_its_own_order() {
    let silent = StandIn { root: tempfile::tempdir().unwrap(), cpus: 3 };
    assert_eq!([Cores, Compact, Spread].map(|placement| silent.order(placement)), [[0, 1, 2]; 3]);
    assert_eq!((silent.layout().cores(), silent.hardware()), (None, json!({})));
    assert_eq!(silent.layout().boundaries([0, 1, 0]).shared_cores_from, Some(3));
}
