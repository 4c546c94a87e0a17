//! `score`, and reports that compare machines.

use serde_json::{Value, json};

use crate::{Desk, fixture};

/// A saved file, as a machine with so many CPUs and so much faster would have made it.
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
    desk.run("score -j 2 --duration 0s --format json --output s.json --plot s.svg").ok();
    let figures: Vec<Value> = desk.run("report s.json --format json").results();
    let names = ["scalar", "vector", "memory", "overall"];
    let expected =
        [("one-thread", 1), ("all-threads", 2)].map(|(mode, threads)| names.map(|load| json!([load, mode, threads])));
    assert!(
        figures.iter().map(|figure| json!([figure["load"], figure["mode"], figure["threads"]])).eq(expected.concat())
    );
    for figures in figures.chunks(4) {
        let first = |i: usize| figures[i]["samples"][0].as_f64().unwrap();
        assert!(((first(0) * first(1) * first(2)).cbrt() / first(3) - 1.0).abs() < 1e-9);
        assert!(figures.iter().all(|figure| figure["score_version"] == 2 && figure["spread"].is_f64()));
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
    desk.write("times", &saved("bench").to_string());
    desk.run("report times a").refused("report them apart");
    desk.write("later", &saved("score-2").to_string());
    desk.run("report a later").refused("of version 2");
    assert!(desk.run("report later").ok().contains("Score version 2"));
    score["results"][3]["score"] = 0.into();
    desk.write("zero", &score.to_string());
    desk.run("report zero").refused("result 4");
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
