//! `--device gpu`. Most of these need the stand-in driver, which `scripts/test-gpu` puts in place.

use std::collections::{BTreeSet, HashMap};

use crate::Desk;

/// What the emulator counted between two copies to the host.
type Tally = HashMap<String, u64>;

fn tallies(desk: &Desk) -> Vec<Tally> {
    let count = |entry: &str| entry.split_once('=').map(|(name, count)| (name.to_owned(), count.parse().unwrap()));
    desk.read("tally").lines().map(|line| line.split(' ').filter_map(count).collect()).collect()
}

fn sum(tallies: &[Tally], name: &str) -> u64 {
    tallies.iter().filter_map(|tally| tally.get(name)).sum()
}

#[test]
fn a_gpu_that_is_not_there_is_an_error_and_never_the_cpu() {
    let desk = Desk::new();
    desk.run("12 --device gpu:4000").refused("GPU");
    desk.run("12 --device gpu --method search").refused("does not run on a GPU");
    desk.run("9 --method search --checkpoint c").ok();
    desk.run("merge c --audit 3 --device gpu").refused("does not run on a GPU");
    desk.run("score --device gpu:4000").refused("GPU");
    desk.run("12 --device tpu").refused("gpu:0,2");
}

#[test]
#[ignore = "needs the emulator"]
fn every_command_runs_on_it() {
    let desk = Desk::new();
    assert!(desk.run("EMULATED_GPUS=H100,T4 info").ok().contains("1: Emulated T4"));
    let result =
        desk.run("EMULATED_GPUS=T4,A100,H100 12 --device gpu:0,2 --double-check --format json").json()["results"][0]
            .take();
    assert_eq!([&result["solutions"], &result["kernel"]], ["14200", "cuda"]);
    assert!(desk.run("verify 0..6 --device gpu --format markdown").ok().contains("| join | cuda | 0..6 | pass |"));
    assert!(desk.run("bench 8 --device gpu --runs 1 --warmup 0").ok().contains("cuda"));
    assert_eq!(desk.run("estimate 4 --device gpu --format json").json()["results"][0]["estimated_solutions"], "2");
}

#[test]
#[ignore = "needs the emulator"]
fn each_card_gets_a_score_of_its_own() {
    let desk = Desk::new();
    let score = "score --device gpu --duration 0s --gpu-size 11";
    desk.run(&format!("EMULATED_GPUS=T4,H100 {score} --format json -o s.json --plot s.svg"))
        .ends(0, "1: Emulated H100");
    let figures = desk.run("report s.json --format json").results();
    let cards: Vec<_> = figures.iter().map(|figure| [&figure["mode"], &figure["kernel"], &figure["card"]]).collect();
    assert_eq!(cards, [["gpu", "cuda", "0: Emulated T4"], ["gpu", "cuda", "1: Emulated H100"]]);
    let beside_cpus = desk.run("report s.json --references --format markdown --plot r.svg").ok();
    assert!(beside_cpus.contains("| test | s.json | 0: Emulated T4 |") && beside_cpus.contains("| overall |"));
    assert!(desk.read("s.svg").contains("Emulated T4") && desk.read("r.svg").contains("Emulated H100"));
    // This card passes its self-test, and then does nothing.
    desk.run(&format!("EMULATED_INSTANT=4 {score}")).ends(1, "OEIS");
}

#[test]
#[ignore = "needs the emulator"]
fn info_tells_cards_apart_and_marks_those_that_cannot_count() {
    let desk = Desk::new();
    let cards = desk.run("EMULATED_GPUS=H100,P100 info --format json").json()["results"][0]["cards"].take();
    assert_eq!([&cards[0]["pci_address"], &cards[1]["pci_address"]], ["0001:3a:02.0", "0001:3b:02.0"]);
    assert_eq!(cards[0]["uuid"], "GPU-78797a7b-7c7d-7e7f-8081-828384858687");
    assert!(cards[0]["problem"].is_null());
    for (setting, uuid) in [("EMULATED_MIG=1", "MIG-10111213-"), ("EMULATED_DRIVER=11020", "GPU-78797a7b-")] {
        assert!(desk.run(&format!("{setting} info --format json")).ok().contains(uuid), "{setting}");
    }
    assert_eq!(cards[1]["problem"], "has compute capability 6.0, but the kernels need 7.0");
    let table = desk.run("EMULATED_GPUS=H100,P100 info --format markdown").ok().to_owned();
    let marked: Vec<&str> = table.lines().filter(|line| line.contains("CANNOT BE USED")).collect();
    assert!(marked.len() == 1 && marked[0].contains("1: Emulated P100 (16.0 GiB), PCI 0001:3b:02.0, GPU-"), "{table}");
    assert_eq!(desk.run("EMULATED_GPUS=H100,P100 8 --device gpu:0").ok(), "92\n");
}

#[test]
#[ignore = "needs the emulator"]
fn an_estimate_says_who_sets_the_pace() {
    let desk = Desk::new();
    // Emulated kernels are far slower than any host.
    let slow = desk.run("estimate 15 --device gpu --time-limit 5s --format json").json()["results"][0].take();
    assert_eq!(slow["paced_by"], "gpus");
    assert!(slow["estimated_gpu_seconds"].as_f64() > slow["estimated_host_seconds"].as_f64());
    // A lone thread must be free for the lists while the sample waits for them.
    assert!(desk.run("estimate 4 --device gpu --threads 1").ok().contains(" the pace: "));
    assert!(desk.run("estimate 12 --format json").json()["results"][0]["paced_by"].is_null());
}

#[test]
#[ignore = "needs the emulator"]
fn both_checks_take_every_trial_kernel_and_overflow_every_queue_with_no_bank_conflict() {
    let desk = Desk::new();
    // The self-test takes six copies, and the spot check one for each of three levels. The count itself is not needed.
    desk.run("EMULATED_TALLY=tally EMULATED_INSTANT=9 20 --device gpu --trial-kernels").ends(1, "gave 0 for a part of");
    let tallies = tallies(&desk);
    for check in [&tallies[..6], &tallies[6..9]] {
        for event in [
            "trial_tabulate.full_group_queues",
            "trial_tabulate.full_counters",
            "trial_multiply.full_group_queues",
            "trial_multiply.full_counters",
            "weigh.cells",
            "trial_scan.full_query_queues",
            "trial_scan.full_hit_queues",
            "trial_scan.hits_put_back",
        ] {
            assert!(sum(check, event) > 0, "{event}");
        }
    }
    for kernel in ["trial_tabulate", "trial_multiply", "trial_scan"] {
        assert!(sum(&tallies, &format!("{kernel}.pairs")) > 0);
        assert_eq!(sum(&tallies, &format!("{kernel}.bank_conflicts")), 0, "{kernel}");
    }
}

#[test]
#[ignore = "needs the emulator"]
fn the_default_kernels_are_those_that_have_run_on_a_card() {
    let desk = Desk::new();
    desk.run("EMULATED_TALLY=tally 12 --device gpu --checkpoint c").ok();
    assert!(desk.read("tally").contains("tabulate") && !desk.read("tally").contains("trial"));
    desk.run("12 --device gpu --trial-kernels --checkpoint t").ok();
    assert!(desk.read("t").contains("cuda-trial") && !desk.read("c").contains("trial"));
}

/// The emulator's votes order memory too, so it cannot miss a barrier that has one between the writes and the reads.
#[test]
#[ignore = "needs the emulator"]
fn in_shuffled_order_a_missing_barrier_shows() {
    let mut noticed = Vec::new();
    for (file, source, option) in [
        ("proven.cu", include_str!("../../src/methods/join/gpu/kernels/proven.cu"), ""),
        ("queued.cuh", include_str!("../../src/methods/join/gpu/kernels/queued.cuh"), "--trial-kernels"),
        ("bunched.cuh", include_str!("../../src/methods/join/gpu/kernels/bunched.cuh"), "--trial-kernels"),
    ] {
        let count = |line| {
            Desk::new().run(&format!("EMULATED_SHUFFLE=1 EMULATED_NO_BARRIER={file}:{line} 4 --device gpu {option}"))
        };
        assert_eq!(count(0).ok(), "2\n");
        for (line, text) in (1..).zip(source.lines()).filter(|(_, text)| text.contains("__sync")) {
            if count(line).out != "2\n" {
                noticed.push(format!("{file} {}", text.trim()));
            }
        }
    }
    assert_eq!(
        noticed,
        [
            "proven.cu __syncthreads();",
            "queued.cuh __syncthreads();",
            "bunched.cuh __syncwarp();",
            "bunched.cuh __syncwarp();",
            "bunched.cuh __syncthreads();"
        ]
    );
}

#[test]
#[ignore = "needs the emulator"]
fn a_watchdog_cuts_launches_short_and_changes_no_count() {
    for option in ["", "--trial-kernels"] {
        let [whole, cut] = ["", "EMULATED_WATCHDOG=3600000000"].map(|watchdog| {
            let desk = Desk::new();
            assert_eq!(desk.run(&format!("EMULATED_TALLY=tally {watchdog} 14 --device gpu {option}")).ok(), "365596\n");
            let launches = |tally: &Tally| -> u64 {
                tally.iter().filter(|(name, _)| name.ends_with(".launches")).map(|(_, launches)| launches).sum()
            };
            // The self-test comes before the count, and the watch may come at any time.
            let self_tests = if option.is_empty() { 4 } else { 6 };
            tallies(&desk)[self_tests..].iter().map(launches).max().unwrap()
        });
        assert!(whole <= 4 && cut > 8, "{whole} and {cut}");
    }
    assert_eq!(Desk::new().run("EMULATED_WATCHDOG=3600000000 EMULATED_WAVE=7 14 --device gpu").ok(), "365596\n");
}

#[test]
#[ignore = "needs the emulator"]
fn tiles_pass_their_lists_on_within_a_card_and_uploads_are_not_waited_for_singly() {
    let desk = Desk::new();
    assert_eq!(desk.run("EMULATED_TALLY=tally EMULATED_MEMORY=2000000 15 --device gpu").ok(), "2279184\n");
    let count = &tallies(&desk)[4..];
    assert!(sum(count, "copies_within") > 0);
    assert!(sum(count, "uploads") > 2 * sum(count, "waits"), "{} for {}", sum(count, "waits"), sum(count, "uploads"));
}

#[test]
#[ignore = "needs the emulator"]
fn a_card_with_room_for_only_one_tile_counts_all_the_same() {
    let desk = Desk::new();
    let shard = "18 --shard 150/300 --checkpoint";
    let run =
        |bytes: usize| desk.run(&format!("EMULATED_TALLY=tally EMULATED_MEMORY={bytes} {shard} gpu --device gpu"));
    // The first size that is enough is less than twice the least.
    let mut sizes = std::iter::successors(Some(100_000), |bytes| Some(bytes * 3 / 2)).take(20);
    assert_eq!(
        sizes.find_map(|bytes| Some(run(bytes)).filter(|ran| !ran.err.contains("to spare"))).unwrap().code,
        Some(0)
    );
    let tallies = tallies(&desk);
    assert_eq!(sum(&tallies[tallies.len() - 10..], "copies_within"), 0);

    desk.run(&format!("{shard} cpu")).ok();
    let name_and_count = |line: &str| line.split(' ').take(3).collect::<Vec<_>>().join(" ");
    let tasks = |file| {
        desk.read(file).lines().filter(|line| line.starts_with("task ")).map(name_and_count).collect::<BTreeSet<_>>()
    };
    assert!(!tasks("cpu").is_empty() && tasks("gpu") == tasks("cpu"));
}

#[test]
#[ignore = "needs the emulator"]
fn cpu_and_gpu_shards_merge_and_audit_each_other() {
    let desk = Desk::new();
    // So little memory that the tasks are cut into several tiles and batches.
    desk.run("EMULATED_MEMORY=300000 14 --device gpu --shard 1/2 --checkpoint gpu").ok();
    desk.run("14 --shard 2/2 --checkpoint cpu").ok();
    assert_eq!(desk.run("merge gpu cpu --audit 1000").ok(), "365596\n");
    assert_eq!(desk.run("merge gpu cpu --audit 3 --device gpu").ok(), "365596\n");
}

#[test]
#[ignore = "needs the emulator"]
fn a_run_of_scheme_1_goes_on_on_a_gpu() {
    let desk = Desk::new();
    desk.write("c", &crate::begun_in_scheme_1(12));
    desk.run("12 --method join --shard 1/2 --checkpoint c").ok();
    assert_eq!(desk.run("12 --device gpu --checkpoint c").ends(0, "resuming").out, "14200\n");
}

#[test]
#[ignore = "needs the emulator"]
fn an_unfit_machine_is_refused_with_the_cause() {
    for (line, cause) in [
        ("EMULATED_GPUS=none 13", "no CUDA-capable device"),
        ("EMULATED_DRIVER=0 13", "stub of libcuda"),
        ("EMULATED_DRIVER=11010 13", "for CUDA 11.1, but the oldest that works is 460"),
        (
            "EMULATED_GPUS=H100,P100 13",
            "GPU 1 has compute capability 6.0, but the kernels need 7.0; use --device gpu:0\n",
        ),
        ("EMULATED_GPUS=T4,T4,T4 EMULATED_PROHIBITED=1 13", "\"prohibited\"; use --device gpu:0,2\n"),
        ("EMULATED_GPUS=P100 13", "but the kernels need 7.0\n"),
        ("EMULATED_GPUS=T4,H100 30 --memory 1TiB", "; use --device gpu:1\n"),
        ("EMULATED_WATCHDOG=1 13", "the watchdog of its display ended a kernel"),
        ("EMULATED_MEMORY=9000000 24", "of memory to spare"),
        ("EMULATED_GPUS=T4 30 --memory 1TiB", "bytes of shared memory"),
    ] {
        Desk::new().run(&format!("{line} --device gpu")).refused(cause);
    }
}

/// Fails each allocation in turn, and some launches, until one comes after tasks have been recorded.
#[test]
#[ignore = "needs the emulator"]
fn each_failure_is_one_line_and_keeps_the_finished_tasks() {
    for (setting, step, cause) in [
        ("EMULATED_FAIL_ALLOC", 1, "cannot allocate memory: out of memory"),
        ("EMULATED_FAIL_LAUNCH", 25, "cannot launch a kernel"),
        ("EMULATED_FAULT", 25, "a kernel failed"),
    ] {
        let desk = Desk::new();
        let has_tasks = |from| {
            desk.run(&format!("EMULATED_MEMORY=900000 {setting}={from} 15 --device gpu --checkpoint c")).refused(cause);
            desk.read("c").contains("\ntask ")
        };
        assert!((1..400).step_by(step).any(has_tasks), "{setting}");
        assert_eq!(desk.run("15 --checkpoint c").ends(0, "resuming").out, "2279184\n");
    }
}

#[test]
#[ignore = "needs the emulator"]
fn a_gpu_that_miscounts_fails_its_self_test_or_the_double_check() {
    let desk = Desk::new();
    // The self-test takes four copies.
    for copy in 1..=4 {
        desk.run(&format!("EMULATED_MISCOUNT={copy} 13 --device gpu")).ends(1, "GPU 0 gave");
    }
    desk.run("EMULATED_MISCOUNT=5 20 --device gpu").ends(1, "but the CPU gave");
    desk.run("EMULATED_MISCOUNT=5 13 --device gpu --double-check").ends(1, "double check found");
    desk.run("EMULATED_MISCOUNT=5 bench 13 --device gpu").ends(1, "wrong count");
    let verified = desk.run("EMULATED_MISCOUNT=1 verify 9 --device gpu");
    assert!(verified.ends(1, "join with kernel cuda at N = 9").out.contains("FAIL at N = 9"));
}

#[test]
#[ignore = "needs the emulator"]
fn a_gpu_counts_a_board_with_constraints_while_it_is_watched() {
    let desk = Desk::new();
    let board = "14 --queen 2,4 --block a1";
    let counted = desk.run(&format!("{board} --device gpu --double-check --checkpoint c")).ends(0, "join, cuda").out;
    assert_eq!(counted, desk.run(&format!("{board} --method search")).ok());
}

#[test]
#[ignore = "needs the emulator"]
fn a_card_that_starts_to_miscount_is_stopped_and_its_last_tasks_are_set_aside() {
    let desk = Desk::new();
    // The self-test takes four copies, and the first batch and its check two more.
    let stopped = desk.run("EMULATED_WORN=7 18 --device gpu -j 1 --checkpoint c").ends(1, "but the CPU gave");
    assert!(stopped.out.is_empty() && stopped.err.contains("distrust this run's tasks"), "{stopped:?}");
    let result = desk.run("merge c --format json").ends(3, "has miscounted").results().remove(0);
    let aside = result["set_aside"].as_array().unwrap();
    assert!(result["tasks_done"] == 0 && stopped.err.contains(aside[0]["task"].as_str().unwrap()));
    assert!(stopped.err.contains(&format!("run {}", aside[0]["run"].as_str().unwrap())));
    assert_eq!(desk.run("18 --checkpoint c").ends(0, "known to have miscounted").out, "666090624\n");
}

#[test]
#[ignore = "needs the emulator"]
fn a_count_that_keeps_nothing_is_watched_too() {
    // Nothing is published for this board, so only the watch can tell.
    let ran = Desk::new().run("EMULATED_WORN=5 18 --block a1 --device gpu -j 1 --no-checkpoint");
    assert_eq!(ran.ends(1, "but the CPU gave").out, "");
}

#[test]
#[ignore = "needs the emulator"]
fn a_card_that_shares_the_hosts_memory_keeps_within_the_one_budget() {
    let desk = Desk::new();
    // Of the 45 MiB, the program itself and its thread take 37.
    let count = format!("EMULATED_MOST_USED={} 19 --device gpu -j 1 --memory 45MiB --shard 150/300", 8 << 20);
    assert!(desk.run(&format!("{count} --checkpoint own")).err.contains("more memory than it should"));
    desk.run(&format!("EMULATED_INTEGRATED=1 {count} --checkpoint shared")).ok();
}
