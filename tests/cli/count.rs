//! `count`: its output, and its refusals.

use serde_json::json;

use crate::Desk;

#[test]
fn standard_output_is_the_bare_count() {
    let desk = Desk::new();
    assert_eq!(desk.run("12").ends(0, "matches OEIS A000170").out, "14200\n");
    let quiet = desk.run("count 12 --quiet");
    assert_eq!((&*quiet.out, &*quiet.err), ("14200\n", ""));
}

#[test]
fn json_and_csv_have_the_promised_fields() {
    let desk = Desk::new();
    let saved = desk.run("12 --method join --kernel portable -j 3 --classes --format json").json();
    let mut result = saved["results"][0].clone();
    let [seconds, cpu, tasks] = ["seconds", "cpu_seconds", "tasks"].map(|field| result[field].take().as_f64().unwrap());
    // Windows counts CPU time in ticks that are longer than this run.
    assert!(seconds > 0.0 && tasks > 0.0 && (cpu > 0.0 || cfg!(windows)));
    let expected = json!({"n": 12, "solutions": "14200", "published": "match", "method": "join", "kernel": "portable",
        "threads": 3, "seconds": null, "classes": "1787", "half_turn": "80", "quarter_turn": "8",
        "cpu_seconds": null, "split_depth": null, "schedule": null, "tasks": null});
    assert_eq!((&saved["schema"], result), (&json!(1), expected));
    assert_eq!(saved["machine"], desk.run("info --format json").json()["machine"]);

    let csv = desk.run("0,6 --format csv --method search").ok();
    let starts = ["n,solutions,published,method,kernel,threads,seconds,", "0,1,match,search,", "6,4,match,search,"];
    assert!(csv.lines().count() == 3 && csv.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{csv}");
}

#[test]
fn no_column_of_release_0_1_0_has_moved() {
    const ENTRY: &str = "n,solutions,published,method,kernel,threads,seconds";
    const TIMING: &str = "samples,minimum,spread,solutions_per_second,past_physical_cores,doubts";
    const MACHINE: &str =
        "cpu,logical_cpus,physical_cores,usable_cpus,memory_bytes,kernels,gpus,os,compiler,debug_build";
    let desk = Desk::new();
    desk.write("saved", &crate::score::saved("bench").to_string());
    for (line, columns) in [
        ("8 --checkpoint c", format!("{ENTRY},{MACHINE},version")),
        ("bench 8 --runs 1 --block a1 --label x", format!("{ENTRY},{TIMING},{MACHINE},version,label")),
        ("verify 4 --method scan", format!("{ENTRY},classes,half_turn,quarter_turn,result,{MACHINE},version")),
        ("report saved", format!("source,{ENTRY},{TIMING},ratio,version,{MACHINE}")),
        (
            "merge c",
            format!(
                "{ENTRY},files,tasks,tasks_done,share_done,audited,double_check,levels,unfinished_shards,{MACHINE},version"
            ),
        ),
    ] {
        let csv = desk.run(&format!("{line} --format csv")).ok();
        assert!(csv.starts_with(&format!("{columns},cpu_seconds,split_depth,schedule")), "{csv}");
    }
}

#[test]
fn bad_arguments_get_one_line_that_names_the_cause() {
    let desk = Desk::new();
    for (line, cause) in [
        ("-1", "from 0 to 32"),
        ("33", "from 0 to 32"),
        ("9..4", "backwards"),
        ("8.5", "whole number"),
        ("cuont 8", "cuont"),
        ("8 --threads 0", "from 1 to 4096"),
        ("8 -j 4097", "from 1 to 4096"),
        ("8 --method magic", "join, search"),
        ("8 --split-depth -1", "whole number"),
        ("8 --shard 3/2 --checkpoint c", "I <= K"),
        ("8 --shard 1/2", "--checkpoint"),
        ("8..9 --skip c", "one size"),
        ("8..9 --checkpoint c --method scan", "no tasks"),
        ("8 --resume --no-checkpoint", "cannot be used with"),
        ("8 --checkpoint c --method bitmask", "no tasks"),
        ("8 --time-limit soon", "90s"),
        ("20 --memory 1MiB", "needs at least"),
        ("2 --block 1,1 --block 1,2 --method join --memory 1MiB", "N = 2 needs"),
        ("32 --memory 8GiB", "needs at least"),
        ("8 --queen i1", "off the 8 x 8 board"),
        ("8 --queen center", "only odd boards"),
        ("8 --block b4 --classes", "empty boards"),
        ("8 --output no/such/folder", "cannot write"),
        ("8 --checkpoint c --output c", "something else"),
        ("count", "SIZES"),
        ("list 8 --method join", "cannot list"),
        ("scaling 12 --method scan", "one thread"),
        ("bench 8 --runs 0", "from 1"),
        ("verify 28", "nothing to verify"),
        ("check missing", "cannot read"),
    ] {
        desk.run(line).refused(cause);
    }
    let lacking = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    desk.run(&format!("8 --kernel {lacking}")).refused("cannot run");
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 0);
}

#[test]
fn a_stopped_run_prints_no_number_and_keeps_the_old_output() {
    let desk = Desk::new();
    desk.write("old", "precious");
    for method in ["join", "search", "classic", "bitmask", "sets", "scan"] {
        assert_eq!(desk.run(&format!("24 --method {method} --time-limit 50ms")).ends(3, "--checkpoint").out, "");
    }
    desk.run("8,30 --memory 1GiB --output old").ends(2, "92  match");
    desk.run("24 --time-limit 50ms --output old").ends(3, "time limit");
    assert_eq!(desk.read("old"), "precious");
    assert_eq!(desk.run("8 --output old").ok(), "");
    assert_eq!(desk.read("old"), "92\n");
}

#[test]
fn the_default_threads_follow_the_environment() {
    assert_eq!(Desk::new().run("RAYON_NUM_THREADS=5 13 --format json").json()["results"][0]["threads"], 5);
}

#[test]
#[cfg(target_os = "linux")]
fn the_default_threads_follow_the_affinity() {
    let cpu = core_affinity::get_core_ids().unwrap()[0].id;
    assert_eq!(
        Desk::new().shell(&format!("taskset -c {cpu} \"$0\" 13 --format json")).json()["results"][0]["threads"],
        1
    );
}

#[test]
fn the_time_is_wall_time_not_cpu_time() {
    let began = std::time::Instant::now();
    let seconds = Desk::new().run("18 -j 8 --format json").json()["results"][0]["seconds"].as_f64().unwrap();
    assert!(seconds <= began.elapsed().as_secs_f64());
}

#[test]
fn completions_and_man_pages_know_the_options() {
    let desk = Desk::new();
    assert!(desk.run("completions bash").ok().contains("--split-depth"));
    assert!(desk.run("man").ok().contains(".TH nqueens"));
    assert!(desk.run("man merge").ok().contains("audit"));
}

#[test]
fn the_time_of_a_checkpoint_is_put_down_to_the_threads_that_spent_it() {
    let desk = Desk::new();
    let first = desk.run("16 -j 1 --kernel portable --checkpoint c --format json").results().remove(0);
    for line in ["16 -j 2 --checkpoint c", "16 -j 3 --checkpoint c", "merge c -j 2"] {
        let again = desk.run(&format!("{line} --format json")).results().remove(0);
        assert_eq!(json!([again["threads"], again["kernel"], again["run_times"]]), json!([1, "portable", null]));
        assert!(again["seconds"].as_f64().unwrap() < first["seconds"].as_f64().unwrap() + 0.1);
    }
    desk.run("16 -j 2 --checkpoint c").ends(0, "(join, portable, 1 thread)");

    desk.run("16 -j 1 --shard 1/2 --checkpoint half").ok();
    let mixed = desk.run("16 -j 2 --checkpoint half --format json").ends(0, "on 1 thread").ends(0, "on 2 threads");
    assert_eq!(mixed.results()[0]["run_times"].as_array().unwrap().len(), 2);
}
