//! `score`, and reports that compare machines.

use serde_json::{Value, json};

use crate::{Desk, fixture};

/// A saved file, as a machine with `cpus` CPUs, and `faster` times as fast, would have made it.
pub fn from_another_machine(saved: &Value, cpus: u64, faster: f64, label: &str) -> String {
    let mut saved = saved.clone();
    saved["machine"]["usable_cpus"] = cpus.into();
    saved["label"] = label.into();
    for result in saved["results"].as_array_mut().unwrap() {
        let is_all = result["threads"] != 1;
        let gain = if is_all { faster * cpus as f64 / result["threads"].as_f64().unwrap() } else { faster };
        result["threads"] = if is_all { cpus } else { 1 }.into();
        let (field, factor) = if result["score"].is_null() { ("seconds", 1.0 / gain) } else { ("score", gain) };
        let scaled = |value: &Value| Value::from(value.as_f64().unwrap() * factor);
        result["samples"] = result["samples"].as_array().unwrap().iter().map(scaled).collect();
        result[field] = scaled(&result[field]);
    }
    saved.to_string()
}

pub fn saved(name: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(fixture(&format!("schema-1/{name}.json"))).unwrap()).unwrap()
}

#[test]
fn a_score_has_each_load_and_an_overall_figure_on_one_thread_and_on_all() {
    let desk = Desk::new();
    let ran = desk.run("score -j 2 --pin --duration 0s --format json --output s.json --plot s.svg");
    let shown = ran.ends(0, "The score is ").err;
    let figures: Vec<Value> = desk.run("report s.json --format json").results();
    let names = ["scalar", "vector", "memory", "overall"];
    let expected =
        [("one-thread", 1), ("all-threads", 2)].map(|(mode, threads)| names.map(|load| json!([load, mode, threads])));
    assert!(
        figures.iter().map(|figure| json!([figure["load"], figure["mode"], figure["threads"]])).eq(expected.concat())
    );
    for figures in figures.chunks(4) {
        let score = |i: usize| figures[i]["score"].as_f64().unwrap();
        assert!(((score(0) * score(1) * score(2)).cbrt() / score(3) - 1.0).abs() < 1e-9);
        assert!((0..4).all(|i| shown.contains(&format!(" {:.0}", score(i)))), "{shown}");
        assert_eq!(figures[0]["pinned"], !cfg!(target_os = "macos"));
        assert!(figures.iter().all(|figure| figure["score_version"] == 3 && figure["spread"].is_f64()));
    }
    assert!(desk.read("s.svg").contains("overall, 2 threads"));
    desk.run("score --output no/such").refused("cannot write");
}

#[test]
fn scores_are_compared_only_with_scores_of_their_version() {
    let desk = Desk::new();
    let mut score = saved("score");
    desk.write("a", &score.to_string());
    desk.write("b", &from_another_machine(&score, 16, 1.5, "big"));
    for figure in &desk.run("report a b --format json").results()[8..] {
        let expected = if figure["mode"] == "one-thread" { 1.5 } else { 12.0 };
        assert!((figure["ratio"].as_f64().unwrap() - expected).abs() < 1e-9, "{figure}");
    }
    desk.write("later", &saved("score-2").to_string());
    assert!(desk.run("report a later --format json").results().iter().all(|figure| figure["ratio"] == 1.0));
    let text = desk.run("report a later").ok();
    assert!(text.contains("Score version 1") && text.contains("Score version 2") && !text.contains("ratio"), "{text}");
    score["results"][3]["score"] = 0.into();
    desk.write("zero", &score.to_string());
    desk.run("report zero").refused("result 4");
}

#[test]
fn a_score_that_contradicts_its_parts_is_refused() {
    let desk = Desk::new();
    for name in ["score", "score-2", "score-3"] {
        for (figure, cause) in [(7, "its loads give"), (1, "its samples give")] {
            let mut score = saved(name);
            score["results"][figure]["score"] = 99_999.into();
            desk.write("raised", &score.to_string());
            desk.run("report raised").refused(cause);
        }
    }
}

#[test]
fn a_cpu_that_is_slower_than_its_kind_is_named() {
    let desk = Desk::new();
    let mut rated = saved("per-core");
    desk.write("even", &rated.to_string());
    assert!(desk.run("report even").ok().contains("no CPU is much slower than its kind"));
    let mut lone = rated.clone();
    lone["results"].as_array_mut().unwrap().retain(|figure| figure["cpu"] == 1);
    desk.write("lone", &lone.to_string());
    assert!(desk.run("report lone").ok().replace('\n', " ").contains("no two CPUs of one kind were rated"));
    let halved = |score: &Value| Value::from(score.as_f64().unwrap() / 2.0);
    for figure in rated["results"].as_array_mut().unwrap().iter_mut().filter(|figure| figure["cpu"] == 1) {
        figure["score"] = halved(&figure["score"]);
        figure["samples"] = figure["samples"].as_array().unwrap().iter().map(halved).collect();
    }
    desk.write("uneven", &rated.to_string());
    let text = desk.run("report uneven").ok().replace('\n', " ");
    assert!(text.contains("CPU 1 (") && text.contains("%) is SLOWER than its kind"), "{text}");
}

#[test]
fn the_references_can_be_reported_alone_or_after_a_score() {
    let desk = Desk::new();
    let alone = desk.run("report --references --format json").results().len();
    desk.write("own", &saved("score-3").to_string());
    let results = desk.run("report own --references --format json --plot p.svg").results();
    assert!(alone >= 8 && results.len() == alone + 8 && results[0]["source"] == "own");
    assert!(desk.read("p.svg").contains("Zen 5"));
}

#[test]
fn results_have_their_date_and_hardware_and_never_those_of_the_machine_that_reports_them() {
    let desk = Desk::new();
    let info = desk.run("info --format json").json();
    let age = humantime::parse_rfc3339(info["date"].as_str().unwrap()).unwrap().elapsed().unwrap();
    assert!(age.as_secs() < 3600);
    assert_eq!(info["machine"]["virtual"].is_boolean(), cfg!(target_arch = "x86_64"));

    desk.write("old", &saved("score").to_string());
    let csv = desk.run("report old --format csv").ok();
    let mut lines = csv.lines();
    let added = ",date,clock_mhz,base_clock_mhz,max_clock_mhz,caches,numa_nodes,governor,virtual,complete,command";
    assert!(lines.next().unwrap().ends_with(added) && lines.all(|line| line.ends_with(",,,,,,,,,true,score")), "{csv}");
}

#[test]
fn a_command_that_writes_to_a_file_still_shows_what_it_found() {
    let desk = Desk::new();
    desk.write("old", &saved("score").to_string());
    for (command, finding) in [
        ("8", "92"),
        ("7..8", "92"),
        ("verify 4", "matches"),
        ("bench 8 --runs 1", "median"),
        ("scaling 8 --runs 1", "speed-up"),
        ("estimate 4", "core-hours"),
        ("report old", "overall"),
        ("info", "usable CPUs"),
    ] {
        assert_eq!(desk.run(&format!("{command} --format json -o out.json")).ends(0, finding).out, "");
        let quiet = desk.run(&format!("{command} --format json -o out.json --quiet")).ends(0, "").err;
        assert!(quiet.lines().all(|line| line.starts_with("warning: the machine was busy")), "{quiet}");
    }
}

#[test]
fn scaling_chooses_a_size_if_it_is_given_none() {
    let desk = Desk::new();
    // This many runs leave time only for the smallest board, however fast the machine is.
    let scaling = "scaling -j 1,2 --runs 100000 --warmup 0 --format json";
    let ran = desk.run(&format!("{scaling} --time-limit 5s")).ends(3, "timing N = 11, with 100000 runs");
    let first = serde_json::from_str::<Value>(&ran.out).unwrap()["results"][0].take();
    assert_eq!(json!([first["n"], first["published"]]), json!([11, "match"]));
    desk.run(&format!("{scaling} --time-limit 0s")).ends(3, "stopped by the time limit");
}

#[test]
fn machines_with_different_cores_are_compared_one_against_one_and_all_against_all() {
    let desk = Desk::new();
    let scaling = saved("scaling");
    desk.write("small", &from_another_machine(&scaling, 2, 1.0, "small"));
    desk.write("big", &from_another_machine(&scaling, 16, 1.5, "big"));
    let results = desk.run("report small big --format json --plot p.svg").results();
    let rounded = |ratio: &Value| (ratio.as_f64().unwrap() * 1000.0).round() / 1000.0;
    let big = results.iter().filter(|result| result["source"] == "big");
    let found = big.map(|result| json!([result["mode"], rounded(&result["machine_ratio"]), rounded(&result["ratio"])]));
    assert_eq!(found.collect::<Value>(), json!([["one-thread", 1.5, 1.5], ["all-threads", 12.0, 1.0]]));
    assert!(desk.read("p.svg").contains("(12.0x)") && desk.run("report small big").ok().contains("all threads"));
}
