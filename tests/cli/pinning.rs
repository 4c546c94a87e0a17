//! `--pin` and `score --per-core`.
#![cfg(target_os = "linux")]

use nqueens::host::{Layout, Placement};
use serde_json::{Value, json};

use crate::Desk;

fn allowed_cpus() -> Vec<usize> {
    let mut cpus = Layout::detect().order(Placement::Cores).unwrap();
    cpus.sort_unstable();
    cpus
}

#[test]
fn every_command_that_counts_takes_a_list_and_records_it() {
    let desk = Desk::new();
    let last = allowed_cpus().pop().unwrap();
    for line in
        ["14 --checkpoint c", "8 --method scan", "bench 8 --runs 1", "scaling 8 --runs 1", "verify 4 --method join"]
    {
        let result = desk.run(&format!("{line} --pin={last} --format json")).results().remove(0);
        assert_eq!(json!([result["cpus"], result["threads"]]), json!([[last], 1]), "{line}");
    }
    for line in ["estimate 14", "squares 6", "merge c --audit 1"] {
        desk.run(&format!("{line} --pin={last}")).ok();
    }
    desk.run("8 --pin=1023").ends(2, "cannot use CPU 1023");
    desk.run("8 --pin=wide").ends(2, "give compact, spread, or CPUs such as");
}

#[test]
fn the_workers_of_a_count_are_bound_to_the_cpus_listed() {
    let last = allowed_cpus().pop().unwrap();
    let desk = Desk::new();
    let mut child = desk.spawn(&format!("24 --method classic --split-depth 2 -j 3 --pin={last} --no-checkpoint"));
    let bound = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().flatten();
        let statuses = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("status")).ok());
        statuses.filter(|status| status.contains(&format!("Cpus_allowed_list:\t{last}\n"))).count()
    };
    let were_bound = crate::eventually(|| bound() >= 3);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(were_bound);
}

/// A made-up big.LITTLE layout over the real CPUs, in which only the last is a big core.
fn with_one_big_core(cpus: &[usize]) -> Desk {
    let desk = Desk::new();
    for cpu in cpus {
        let folder = format!("sys/devices/system/cpu/cpu{cpu}");
        std::fs::create_dir_all(desk.path(&format!("{folder}/topology"))).unwrap();
        desk.write(&format!("{folder}/topology/thread_siblings_list"), &format!("{cpu}\n"));
        desk.write(&format!("{folder}/cpu_capacity"), if Some(cpu) == cpus.last() { "1024\n" } else { "400\n" });
    }
    desk.write("sys/devices/system/cpu/online", &json!(cpus).to_string().replace(['[', ']'], ""));
    desk
}

#[test]
fn fast_cores_are_filled_first_and_the_plot_marks_the_first_slow_one() {
    let cpus = allowed_cpus();
    let [first, .., last] = cpus[..] else { return eprintln!("SKIPPED: this needs two CPUs") };
    let desk = with_one_big_core(&cpus);
    for pin in ["--pin", "--pin=compact", "--pin=spread"] {
        let line = format!("NQUEENS_SYSFS=sys scaling 8 -j 1,2 --runs 1 {pin} --format json --plot p.svg");
        let results = desk.run(&line).results();
        assert_eq!(json!([results[0]["cpus"], results[1]["cpus"]]), json!([[last], [last, first]]), "{pin}");
        assert!(desk.read("p.svg").contains("slow cores from 2"));
    }
}

#[test]
fn each_cpu_is_rated_by_itself_within_its_kind() {
    let cpus = allowed_cpus();
    let [first, .., last] = cpus[..] else { return eprintln!("SKIPPED: this needs two CPUs") };
    let line = format!("NQUEENS_SYSFS=sys score --per-core --pin={first},{last} --duration 0s --format json");
    let results = with_one_big_core(&cpus).run(&line).results();
    let overall = results.iter().filter(|result| result["load"] == "overall");
    let found: Value = overall.map(|result| json!([result["mode"], result["cpu"], result["kind"]])).collect();
    assert_eq!(found, json!([["per-core", first, "efficiency"], ["per-core", last, "performance"]]));
}
