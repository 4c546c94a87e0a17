//! Under any limit a run ends in the right count, or in one line and exit 2.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};

use crate::{BINARY, Desk, Ran, fixture};

/// How a command ended, and the most memory that it was seen to hold.
fn peak(desk: &Desk, line: &str) -> (Ran, u64) {
    let mut child = desk.spawn(line);
    let mut peak = None;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kibibytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        peak = kibibytes.map(|kibibytes: u64| kibibytes << 10).or(peak);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    (child.wait_with_output().unwrap().into(), peak.expect("the memory was never read"))
}

#[test]
#[ignore = "slow"]
fn slow_the_join_keeps_to_its_budget_and_to_the_figure_that_estimate_gives() {
    const BUDGET: u64 = 64 << 20;
    let desk = Desk::new();
    let used = |budget: u64| {
        let options = format!("21 -j 2 --memory {budget}");
        let estimate = desk.run(&format!("estimate {options} --time-limit 3s --format json")).json();
        let stated = estimate["results"][0]["estimated_memory_bytes"].as_u64().unwrap();
        let (ran, used) = peak(&desk, &format!("{options} --shard 3/20 --checkpoint c{budget}"));
        assert!(ran.code == Some(0) && used <= stated && stated <= budget, "{used}, {stated}, {budget}: {ran:?}");
        used
    };
    used(BUDGET);
    assert!(used(8 << 30) > BUDGET, "the small budget never came into play");
}

#[test]
#[ignore = "slow"]
fn slow_many_threads_keep_to_the_budget_however_many_heaps_they_have() {
    for (size, threads, mebibytes) in [(21, 16, 100), (23, 64, 300), (23, 256, 500)] {
        let line = format!("MALLOC_ARENA_MAX=512 {size} -j {threads} --memory {mebibytes}MiB --time-limit 6s");
        let (ran, used) = peak(&Desk::new(), &line);
        assert!(matches!(ran.code, Some(0 | 3)) && used <= mebibytes << 20, "{line}: {used} bytes; {ran:?}");
    }
}

#[test]
fn the_search_keeps_to_the_least_budget_that_it_names_and_to_one_that_it_refuses() {
    const TOO_LITTLE: u64 = 30;
    let desk = Desk::new();
    for work in ["24 --split-depth 9", "32 --double-check", "26 --block a1 --branching fewest"] {
        let run = |budget: u64| {
            let (ran, used) = peak(&desk, &format!("{work} --method search -j 2 --memory {budget}MiB --time-limit 2s"));
            assert!(used <= budget << 20, "{work}: {used} bytes under a budget of {budget} MiB");
            ran
        };
        // Each refusal names what the planning has needed so far.
        let mut budget = TOO_LITTLE;
        let mut ran = run(budget);
        while let Some((_, rest)) = ran.err.split_once("needs at least ") {
            budget = rest.split(' ').next().unwrap().parse().unwrap();
            ran = run(budget);
        }
        assert!(budget > TOO_LITTLE, "{work}: no budget was refused");
        ran.ends(3, "time limit");
        run(budget - 1).refused("needs at least");
    }
}

#[test]
fn a_limit_on_address_space_gives_the_count_or_a_message() {
    let desk = Desk::new();
    let limited = |kibibytes: u32, line: &str| desk.shell(&format!("ulimit -v {kibibytes}; \"$0\" {line}"));
    assert_eq!(limited(200_000, "19 -j 2").ok(), "4968057848\n");
    limited(200_000, "16 -j 300").refused("address space");
    limited(60_000, "20 -j 2").refused("needs at least");
    limited(100_000, "23 -j 2 --memory 8GiB").refused("out of memory");
}

#[test]
fn a_limit_on_threads_gives_the_count_or_a_message() {
    // The limit is on all of a user's threads, and root has none. So this needs a user with no others.
    if !rustix::process::geteuid().is_root() {
        return writeln!(std::io::stderr(), "SKIPPED: the limit on threads can be tested only as root").unwrap();
    }
    let desk = Desk::new();
    desk.shell(&format!("chmod 777 .; cp '{BINARY}' nqueens")).ok();
    let codes = (1..=7).map(|threads| {
        let ran = desk.shell(&format!(
            "setpriv --reuid 64123 prlimit --nproc={threads} ./nqueens 14 -j 2 --checkpoint c{threads}"
        ));
        assert!(ran.out == "365596\n" || ran.err.starts_with("error: cannot start"), "{ran:?}");
        ran.code
    });
    let codes: Vec<_> = codes.collect();
    assert!(codes.iter().all(|code| matches!(code, Some(0 | 2))) && codes[0] != codes[6], "{codes:?}");
}

#[test]
fn a_second_ctrl_c_ends_a_run_that_cannot_stop() {
    // Nothing ever opens the pipe's other end.
    let desk = Desk::new();
    desk.shell("mkfifo pipe").ok();
    let mut child = desk.spawn("14 --checkpoint c --skip pipe");
    assert!(crate::eventually(|| desk.path("c").exists()));
    assert!(crate::eventually(|| {
        desk.shell(&format!("kill -INT {}", child.id()));
        child.try_wait().unwrap().is_some()
    }));
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn a_slow_stream_is_not_held_back_for_a_full_buffer() {
    let desk = Desk::new();
    let mut command = desk.command("check -");
    let mut child = command.stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"2 4 2 3\n").unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(first.starts_with("board 1, line 1"));
    child.wait().unwrap();
}

#[test]
fn an_estimate_cut_short_names_its_limit() {
    assert_eq!(Desk::new().run("estimate 28 --memory 16GiB --time-limit 100ms").ends(3, "time limit of 100ms").out, "");
}

#[test]
fn report_takes_a_file_at_its_limit_in_little_memory_and_refuses_a_larger_one() {
    let desk = Desk::new();
    let mut saved: serde_json::Value =
        serde_json::from_slice(&std::fs::read(fixture("schema-1/bench.json")).unwrap()).unwrap();
    let result = saved["results"][0].take();
    for (name, results) in [("most", 20_000), ("more", 20_001)] {
        let numbered = |i: usize| {
            let mut result = result.clone();
            result["method"] = format!("m{i}").into();
            result
        };
        saved["results"] = (0..results).map(numbered).collect();
        desk.write(name, &saved.to_string());
    }
    let (ran, used) = peak(&desk, "report most -o table --plot plot");
    assert!(ran.code == Some(0) && used < 256 << 20 && desk.read("table").contains("m19999"), "{used}: {ran:?}");
    assert!(ran.err.len() < 4096 && ran.err.contains("\n...\n"), "{ran:?}");
    desk.run("report more").refused("the limit is 20000");
    desk.run("report /dev/zero").refused("the limit of 64 MiB");
}
