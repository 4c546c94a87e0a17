//! `report`, and the page of HTML that every command with tables can write.

use serde_json::{Value, json};

use crate::score::saved;
use crate::{Desk, fixture};

#[test]
fn saved_results_of_schema_1_are_reported_with_ratios() {
    let desk = Desk::new();
    for kind in ["bench", "scaling"] {
        let text = std::fs::read_to_string(fixture(&format!("schema-1/{kind}.json"))).unwrap();
        let mut slower: Value = serde_json::from_str(&text).unwrap();
        let slowed = |seconds: &Value| Value::from(4.0 * seconds.as_f64().unwrap());
        for result in slower["results"].as_array_mut().unwrap() {
            result["seconds"] = slowed(&result["seconds"]);
            result["samples"] = result["samples"].as_array().unwrap().iter().map(slowed).collect();
        }
        desk.write("slow", &format!("\u{feff}{slower}"));
        desk.write(kind, &text);
        let results = desk.run(&format!("report slow {kind} --format json --plot p.svg")).json()["results"].take();
        assert!((results[1]["ratio"].as_f64().unwrap() - 4.0).abs() < 1e-9 && results[0]["ratio"] == 1.0);
        assert!(desk.read("p.svg").contains(if kind == "bench" { "log scale" } else { "ideal" }));
    }
    assert!(desk.run("report bench scaling --plot p.svg").ok().contains("efficiency"));
}

#[test]
fn report_refuses_other_files_by_name() {
    let desk = Desk::new();
    let saved = std::fs::read_to_string(fixture("schema-1/bench.json")).unwrap();
    for (name, text, cause) in [
        ("future.json", saved.replace("\"schema\": 1", "\"schema\": 2"), "unknown schema 2"),
        ("cut.json", saved[..200].to_owned(), "not the JSON"),
        ("negative.json", saved.replace("\"seconds\": ", "\"seconds\": -"), "not the JSON"),
        ("list.json", "[1]".to_owned(), "not the JSON"),
        ("estimate.json", desk.run("estimate 8 --format json").ok(), "not the JSON"),
    ] {
        desk.write(name, &text);
        desk.run(&format!("report {name}")).refused(&format!("{name}: {cause}"));
    }
}

#[test]
fn report_works_out_again_whatever_follows_from_other_fields() {
    let desk = Desk::new();
    let edited = |name: &str, edits: &Value| {
        let mut saved = saved(name);
        for (field, value) in edits.as_object().unwrap() {
            saved["results"][1][field] = value.clone();
        }
        desk.write("edited", &saved.to_string());
        desk.run("report edited --format json")
    };
    edited("bench", &json!({"solutions": "1"})).refused("has a wrong count for N =");
    edited("bench", &json!({"solutions": null})).refused("has no count");
    edited("bench", &json!({"seconds": 1e-5})).refused("but its samples give");

    let lies = json!({
        "published": "mismatch", "minimum": 9.0, "spread": 9.0, "solutions_per_second": 9.0, "past_physical_cores": true,
        "speedup": 9.0, "efficiency": 9.0, "serial_fraction": 9.0, "baseline_threads": 9,
    });
    assert_eq!(edited("scaling", &lies).results(), edited("scaling", &json!({})).results());
    assert_eq!(edited("score-2", &json!({"spread": 9.0})).results(), edited("score-2", &json!({})).results());
    let one_run = edited("bench", &json!({"samples": [2.0], "seconds": 2.0, "doubts": []})).results();
    assert!(one_run.iter().any(|result| result["doubts"] == json!(["one run only"])));

    let mut unpublished = desk.run("bench 8 --block a1 --runs 1 --format json").json();
    desk.write("right", &unpublished.to_string());
    unpublished["results"][0]["solutions"] = "89".into();
    desk.write("wrong", &unpublished.to_string());
    assert_eq!(desk.run("report right wrong").ends(1, "right has 88, and wrong 89").out, "");
}

#[test]
fn labels_and_cpu_names_stay_text() {
    const HOSTILE: &str = "=1+1 <b>|\"x\", 'y' & *z*";
    let desk = Desk::new();
    let label = shlex::try_quote(HOSTILE).unwrap();
    let mut saved = desk.run(&format!("bench 8 --runs 1 --label {label} --format json --plot own.svg")).json();
    saved["machine"]["cpu"] = HOSTILE.into();
    desk.write("saved", &saved.to_string());

    // A lone file has its label and its CPU once each. Beside another, its label also names its rows and its verdict.
    desk.write("again", &saved.to_string());
    for (files, times) in [("saved again", 16), ("saved", 2)] {
        let markdown = desk.run(&format!("report {files} --format markdown --plot report.svg")).ok();
        assert_eq!(markdown.matches(r#"=1+1 \<b\>\|"x", 'y' \& \*z\*"#).count(), times, "{markdown}");
        assert!(!markdown.contains("<b>"), "{markdown}");
    }
    for svg in [desk.read("own.svg"), desk.read("report.svg")] {
        assert!(
            roxmltree::Document::parse(&svg)
                .unwrap()
                .descendants()
                .any(|node| node.text().is_some_and(|text| text.contains(HOSTILE)))
        );
    }
    let page = desk.run("report saved --format html").ok();
    assert!(page.contains("=1+1 &lt;b&gt;") && !page.contains("<b>"), "{page}");
    let csv = desk.run("report saved --format csv").ok();
    let record = csv::Reader::from_reader(csv.as_bytes()).records().next().unwrap().unwrap();
    assert_eq!(record.iter().filter(|&cell| cell == format!("'{HOSTILE}")).count(), 2);
}

/// A desk with a copy of each fixture of schema 1, and their names.
fn with_every_kind() -> (Desk, String) {
    let desk = Desk::new();
    let mut names = Vec::new();
    for file in std::fs::read_dir(fixture("schema-1")).unwrap().map(Result::unwrap) {
        names.push(file.file_name().into_string().unwrap());
        std::fs::copy(file.path(), desk.0.path().join(file.file_name())).unwrap();
    }
    names.sort();
    (desk, names.join(" "))
}

#[test]
fn any_mix_of_results_makes_one_page_with_the_verdicts_first() {
    let (desk, names) = with_every_kind();
    desk.run(&format!("report {names} -o page.html")).ends(0, "");
    let page = desk.read("page.html");
    let parts = [
        "class=\"verdict",
        "<h2>The machines",
        "<h2>Counts",
        "<h2>Verification",
        "<h2>Score, version 1",
        "<h2>Score, version 2",
        "<h2>Each CPU by itself",
        "<h2>Times",
        "<h2>Thread scaling",
        "<h2>Doubts",
    ];
    assert!(parts.map(|part| page.rfind(part).unwrap_or_else(|| panic!("no {part}"))).is_sorted());
    assert!(!["<script", "<link", "src=", "href=", "url("].iter().any(|reference| page.contains(reference)));

    let results_in = |name: &str| saved(name.trim_end_matches(".json"))["results"].as_array().unwrap().len();
    let results = desk.run(&format!("report {names} --format json")).results();
    assert_eq!(results.len(), names.split(' ').map(results_in).sum::<usize>());
}

#[test]
fn a_single_command_writes_a_page_too() {
    let desk = Desk::new();
    for (line, finding) in [
        ("8", "came to 92"),
        ("verify 4", "matches OEIS"),
        ("bench 8 --runs 1", "<svg"),
        ("scaling 8 --runs 1 -j 1,2", "<svg"),
        ("estimate 8", "core-hours"),
        ("squares 4", "<table"),
        ("info", "usable CPUs"),
    ] {
        let page = desk.run(&format!("{line} --format html")).ok();
        assert!(page.starts_with("<!DOCTYPE html>") && page.contains(finding), "{line}: {page}");
    }
}

#[test]
fn a_saved_miscount_heads_the_page_and_exits_1() {
    let desk = Desk::new();
    let mut count = saved("count");
    count["results"][0]["solutions"] = "93".into();
    let mut burn_in = saved("burn-in");
    burn_in["burn_in"]["miscounts"] = json!([{"cpu": 5, "problem": "wrong count"}]);
    desk.write("sound", &saved("score-2").to_string());
    for (wrong, verdict) in [(count, "N = 8 DOES NOT MATCH"), (burn_in, "a count was wrong on CPU 5")] {
        desk.write("wrong", &wrong.to_string());
        let page = desk.run("report sound wrong --format html").ends(1, verdict).out;
        assert!(page.find(verdict).unwrap() < page.find("The score is").unwrap());
    }
}

#[test]
fn a_ratio_is_to_the_first_source_whatever_its_schedule() {
    let desk = Desk::new();
    let mut scaling = desk.run("scaling 8 --schedule static -j 1 --runs 1 --format json").json();
    for (schedule, seconds) in [("static", 3.0), ("stealing", 2.0)] {
        let result = &mut scaling["results"][0];
        (result["schedule"], result["seconds"], result["samples"]) =
            (schedule.into(), seconds.into(), json!([seconds]));
        desk.write(schedule, &scaling.to_string());
    }
    let results = desk.run("report static stealing --format json").results();
    let ratios = results.iter().map(|result| json!([result["source"], result["ratio"]]));
    assert_eq!(ratios.collect::<Value>(), json!([["static", 1.0], ["stealing", 1.5]]));
}

#[test]
fn one_size_is_drawn_as_bars_and_a_plot_has_the_doubts_of_its_table() {
    let desk = Desk::new();
    desk.run("bench 8 -j 1,2 --runs 1 -o b.json").ends(0, "");
    desk.run("scaling 8 -j 1,2 --runs 1 -o s.json").ends(0, "");
    for (file, kind) in [("b.json", "shorter is faster"), ("s.json", "the ideal")] {
        desk.run(&format!("report {file} --plot p.svg")).ok();
        let plot = desk.read("p.svg");
        assert!(plot.contains(kind) && plot.contains("Doubtful (one run only): every figure"), "{plot}");
    }
}

#[test]
fn a_verification_passes_only_if_its_classes_and_marks_do_and_it_was_not_stopped() {
    let desk = Desk::new();
    let honest = desk.run("verify 8 --method bitmask --format json").json();
    desk.write("honest", &honest.to_string());
    desk.run("report honest").ends(0, "");
    for (field, value) in [("classes", "13"), ("half_turn", "5"), ("quarter_turn", "1"), ("result", "fail")] {
        let mut edited = honest.clone();
        edited["results"][0][field] = value.into();
        desk.write("edited", &edited.to_string());
        assert!(desk.run("report edited").ends(1, "").out.contains("FAILED"), "{field}");
    }

    let mut stopped = honest.clone();
    stopped.as_object_mut().unwrap().remove("complete");
    let unreached =
        json!({"n": 9, "method": "bitmask", "kernel": "none", "result": "skipped", "reason": "the run was stopped"});
    stopped["results"].as_array_mut().unwrap().push(unreached);
    desk.write("stopped", &stopped.to_string());
    assert!(desk.run("report stopped").ok().contains("Nothing was wrong so far"));
    stopped["results"].as_array_mut().unwrap().retain(|result| result["result"] == "skipped");
    desk.write("stopped", &stopped.to_string());
    assert!(desk.run("report stopped").ok().contains("no count was finished"));
}

#[test]
fn marks_and_verdicts_say_whose_they_are_and_where_they_start() {
    let desk = Desk::new();
    let mut curve = desk.run("scaling 9 --method classic -j 2,3 --runs 1 --label= --format json").json();
    curve["results"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|result| result["boundaries"]["slow_cores_from"] = 3.into());
    desk.write("first", &curve.to_string());
    desk.write("second", &curve.to_string());
    let text = desk.run("report first second --plot p.svg").ok();
    assert!(text.contains("From first: Scaling, measured from 2 threads,"), "{text}");
    let plot = desk.read("p.svg");
    assert_eq!(plot.matches("slow cores from 3").count(), 2, "one for each machine");
}

#[test]
fn advice_names_the_files_that_it_is_for() {
    let desk = Desk::new();
    let mut timed = desk.run("bench 8 --method search --runs 1 --format json").json();
    for (file, doubts) in [("idle", json!([])), ("shared", json!(["busy"]))] {
        timed["results"][0]["doubts"] = doubts;
        desk.write(file, &timed.to_string());
    }
    assert!(desk.run("report idle shared").ok().contains("\nFrom shared: The machine was busy"));
    assert!(desk.run("report shared").ok().contains("\nThe machine was busy"));
}
