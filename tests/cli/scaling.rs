//! What `scaling` says of why a count stops scaling. `scripts/draw-lessons` plants the causes that need a quiet machine.

use serde_json::{Value, json};

use crate::Desk;
use crate::score::saved;

const FACTORS: [&str; 5] = ["load_balance", "serial", "cpu_share", "clock", "contention"];

#[test]
fn the_factors_multiply_to_the_efficiency_and_idle_threads_lower_the_load_balance() {
    // At depth 0 there is one task, so only one thread has work, however busy the machine is.
    let results =
        Desk::new().run("scaling 13 --method classic --split-depth 0 -j 1,8 --runs 1 --format json").results();
    for (result, load_balance) in results.iter().zip([1.0, 0.125]) {
        let factors = FACTORS.map(|factor| result["factors"][factor].as_f64().unwrap());
        assert!((factors.iter().product::<f64>() - result["efficiency"].as_f64().unwrap()).abs() < 1e-9);
        assert!((factors[0] - load_balance).abs() < 0.01, "{result}");
        assert!(result["measured_clock_mhz"].as_f64().unwrap() > 0.0 && result["ceiling"].as_f64().unwrap() > 0.0);
    }
    assert_eq!(json!([results[0]["limited_by"], results[1]["limited_by"]]), json!([null, "load_balance"]));
}

#[test]
fn the_text_ends_in_the_cause_and_what_to_do_and_the_plot_stacks_the_losses() {
    let desk = Desk::new();
    desk.write("s", &saved("scaling-factors").to_string());
    let text = desk.run("report s --plot p.svg").ok().replace('\n', " ");
    let ending = "get unequal work. The runs differed by over 10%: for steadier figures, measure for longer.";
    assert!(text.trim_end().ends_with(&format!("because the threads {ending}")) && text.contains("GHz"), "{text}");
    let plot = desk.read("p.svg");
    assert!(["the ceiling", "Where the efficiency goes", "%, load balance"].iter().all(|part| plot.contains(part)));
}

#[test]
fn each_setting_has_a_curve_and_a_board_may_have_constraints() {
    let desk = Desk::new();
    let lists = "--method classic,search --schedule static,dynamic --split-depth 1,2 -j 1,2";
    let results = desk.run(&format!("scaling 8 --queen b4 {lists} --runs 1 --format json")).results();
    let baselines = results.iter().filter(|result| result["threads"] == 1);
    let baselines = baselines.map(|own| json!([own["method"], own["split_depth"], own["schedule"], own["speedup"]]));
    let expected = json!([
        ["classic", 1, "static", 1.0],
        ["classic", 1, "dynamic", 1.0],
        ["classic", 2, "static", 1.0],
        ["classic", 2, "dynamic", 1.0],
        ["search", 1, null, 1.0],
        ["search", 2, null, 1.0],
    ]);
    assert_eq!(baselines.collect::<Value>(), expected);
    let solutions = desk.run("8 --queen b4 --method scan").ok();
    assert!(results.len() == 12 && results.iter().all(|result| result["solutions"] == solutions.trim()));
    desk.run("scaling --queen b4").refused("give N");
}

#[test]
fn a_time_limit_that_only_cuts_the_ceiling_short_leaves_a_complete_result() {
    // The ceilings of two methods take six seconds, or on one CPU none.
    let saved = Desk::new().run("scaling 6 --method classic,search -j 1,2 --time-limit 3s --format json").json();
    assert_eq!(saved["complete"], true);
    assert!(saved["results"].as_array().unwrap().iter().all(|result| result["samples"].as_array().unwrap().len() == 5));
}
