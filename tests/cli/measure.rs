//! `verify`, `bench`, `scaling` and `estimate`.

use crate::Desk;

#[test]
fn verify_shows_what_passed_and_what_was_skipped_and_why() {
    let table = Desk::new().run("verify 0..9,28 --format markdown").ends(0, "matches OEIS").out;
    for row in [
        "| join | portable | 0..9 | pass |",
        "| scan | none | 0..9 | pass |",
        "| 8 | 92 | 92 | match, in ",
        "28: no count is published",
    ] {
        assert!(table.contains(row), "{table}");
    }
    assert_eq!(table.matches("CPU lacks").count(), 1, "{table}");
}

#[test]
fn verify_repeats_until_its_time_limit_and_an_unfinished_round_is_no_pass() {
    let desk = Desk::new();
    desk.run("verify 4 --method bitmask --time-limit 2s -j 2").ends(0, " rounds in").ends(0, " loaded");
    desk.run("verify 24 --method join --time-limit 50ms").ends(3, "0 whole rounds");
}

#[test]
fn a_burn_in_saves_its_rounds_its_duration_and_its_speed() {
    let desk = Desk::new();
    let ran = desk.run("verify 4 --method bitmask --time-limit 4s -j 1 --format json").ends(0, "matches OEIS");
    let burn_in = ran.json()["burn_in"].take();
    assert!(burn_in["rounds"].as_u64().unwrap() > 1 && burn_in["duration_seconds"].as_f64().unwrap() > 3.0);
    assert!(burn_in["speeds"][0]["counts_per_second"].as_f64().unwrap() > 0.0, "{burn_in}");
    assert_eq!(burn_in["miscounts"], serde_json::json!([]));
    assert!(desk.run("verify --help").ok().contains("Burn in") && desk.run("--help").ok().contains("burn-in"));
}

#[test]
fn verify_warns_before_a_long_count() {
    let desk = Desk::new();
    desk.run("verify 26 --method join --memory 1MiB").ends(2, "N = 26 may take long");
    assert!(!desk.run("verify 8").ends(0, "matches OEIS").err.contains("may take long"));
}

#[test]
fn bench_and_scaling_save_their_samples_and_what_follows_from_them() {
    let desk = Desk::new();
    let bench = desk.run("bench 8..9 --method search,scan --runs 3 --format json").json();
    assert_eq!(bench["results"].as_array().unwrap().len(), 4);
    for result in bench["results"].as_array().unwrap() {
        let mut samples: Vec<f64> = serde_json::from_value(result["samples"].clone()).unwrap();
        samples.sort_by(f64::total_cmp);
        assert!(samples.len() == 3 && result["seconds"] == samples[1] && result["published"] == "match");
    }
    let scaling = desk.run("scaling 12 -j 6,2 --runs 2 --pin --format json").json();
    let [two, six] =
        [0, 1].map(|i| &scaling["results"][i]).map(|result| move |field: &str| result[field].as_f64().unwrap());
    assert_eq!([two("threads"), two("speedup"), six("baseline_threads")], [2.0, 1.0, 2.0]);
    assert!((six("efficiency") - two("seconds") / six("seconds") / 3.0).abs() < 1e-9);
    assert!(desk.run("scaling 8 -j 2,300 --runs 1").ok().contains("relative to 2 threads"));
}

#[test]
fn bench_times_each_combination_that_makes_a_difference() {
    let desk = Desk::new();
    let line = "bench 8 --queen b4 -j 1,2 --split-depth 1,3 --schedule static,stealing --runs 1 --format json";
    let results = desk.run(line).results();
    let settings: Vec<String> = results
        .iter()
        .map(|result| ["threads", "split_depth", "schedule"].map(|field| result[field].to_string()).concat())
        .collect();
    assert_eq!(
        settings.concat().replace('"', " "),
        "11 static 11 stealing 13 static 13 stealing 21 static 21 stealing 23 static 23 stealing "
    );
    let expected = desk.run("8 --queen b4 --method scan").ok();
    assert!(
        results.iter().all(|result| result["solutions"] == expected.trim() && result["constraints"] == "queens 5,2")
    );
    assert!(results.iter().all(|result| result["cpu_seconds"].is_f64()));

    let line =
        "bench 8 --method join,bitmask --kernel portable,portable -j 1,2 --split-depth 1,3 --runs 1 --format json";
    assert_eq!(desk.run(line).ends(0, "join ignores --split-depth").results().len(), 3);
    desk.run("bench 0..32 -j 1..4096").refused("combinations");
}

/// Stopping the process takes its CPU time away, as other work would.
#[test]
#[cfg(unix)]
fn a_run_that_is_kept_off_the_cpus_is_called_busy() {
    let hinder =
        "while kill -STOP $! 2>/dev/null; do sleep 0.05; kill -CONT $!; sleep 0.01; [ -s out ] && break; done; wait";
    for line in ["bench 13 --method bitmask", "scaling 13 --method classic -j 1"] {
        let script = format!("\"$0\" {line} --runs 2 --warmup 0 --format json -o out & {hinder}; cat out");
        assert!(Desk::new().shell(&script).results()[0]["doubts"].as_array().unwrap().contains(&"busy".into()));
    }
}

#[test]
fn a_bad_path_is_refused_before_any_timing_and_a_stop_keeps_the_runs_so_far() {
    let desk = Desk::new();
    desk.write("old", "precious");
    desk.run("bench 26 --output old --plot no/plot.svg").refused("cannot write no/plot.svg");
    desk.run("scaling 26 --plot old --output .").refused("cannot write .");
    desk.run("bench 8,26 --memory 60MiB -j 1 --output old").refused("needs at least");
    assert_eq!(desk.read("old"), "precious");
    let stopped =
        desk.run("bench 4,24 --method bitmask --warmup 0 --time-limit 1s --format json").ends(3, "runs so far").json();
    assert!(stopped["results"].as_array().unwrap().len() == 1 && stopped["results"][0]["solutions"] == "2");
}

#[test]
fn an_estimate_is_labelled_as_one() {
    let desk = Desk::new();
    let result = desk.run("estimate 14 --seed 1 --format json").json()["results"][0].take();
    let estimated: f64 = result["estimated_solutions"].as_str().unwrap().parse().unwrap();
    assert!((estimated / 365_596.0 - 1.0).abs() < 0.25 && result.get("solutions").is_none());
    let [hours, seconds, threads] =
        ["estimated_core_hours", "estimated_seconds", "threads"].map(|field| result[field].as_f64().unwrap());
    assert!((hours * 3600.0 / seconds / threads - 1.0).abs() < 1e-9 && result["suggested_shards"] == 1);
    assert!(desk.run("estimate 14").ok().contains("Estimates for N = 14"));
}
