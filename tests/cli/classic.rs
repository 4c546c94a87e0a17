//! `--method classic`, and the notes on options that a method ignores.

use serde_json::json;

use crate::Desk;

#[test]
fn a_split_has_one_task_for_each_placement_of_its_rows() {
    let desk = Desk::new();
    for (depth, tasks) in [(0, 1), (1, 12), (2, 110), (3, 756), (4, 4080), (12, 14_200), (99, 14_200)] {
        for schedule in ["static", "dynamic", "stealing"] {
            let line = format!("12 --method classic --split-depth {depth} --schedule {schedule} -j 3 --format json");
            let result = &desk.run(&line).results()[0];
            let found = ["solutions", "tasks", "split_depth", "schedule", "kernel"].map(|field| &result[field]);
            assert_eq!(json!(found), json!(["14200", tasks, depth.min(12), schedule, "none"]));
        }
    }
    assert_eq!(desk.run("12 --method classic -j 300").ok(), "14200\n");
    desk.run("32 --method classic --split-depth 30").refused("choose a smaller depth");
    desk.run("16 --method classic --split-depth 6 --memory 64MiB").refused("needs at least");
}

#[test]
fn it_takes_constraints_shards_and_checkpoints_and_either_schedule_resumes_the_other() {
    let desk = Desk::new();
    let board = "10 --queen 7,2 --block 1,1 --block 2,5";
    let expected = desk.run(&format!("{board} --method sets")).ok();
    desk.run(&format!("{board} --method classic --split-depth 2 --schedule static --shard 1/3 --checkpoint a")).ok();
    let square = if cfg!(windows) { r#""7,2""# } else { "'7,2'" };
    desk.run("merge a").ends(3, &format!("--method classic --split-depth 2 --queen {square}"));
    desk.run(&format!("{board} --method search --checkpoint a")).refused("other work");
    assert_eq!(desk.run(&format!("{board} --double-check --checkpoint a")).ends(0, "(classic, ").out, expected);
    assert_eq!(desk.run("merge a --audit 1000").ends(0, "the double check agrees").out, expected);
}

#[test]
fn it_can_be_verified_scaled_estimated_and_listed() {
    let desk = Desk::new();
    assert!(desk.run("verify 0..9 --format markdown").ok().contains("| classic | none | 0..9 | pass |"));
    let scaled = desk.run("scaling 10 --method classic --schedule static -j 1,3 --runs 1 --format json").results();
    assert!(scaled.len() == 2 && scaled.iter().all(|result| result["schedule"] == "static"));
    let estimate = &desk.run("estimate 13 --method classic --seed 1 --format json").results()[0];
    assert!((estimate["estimated_solutions"].as_str().unwrap().parse::<f64>().unwrap() / 73_712.0 - 1.0).abs() < 0.1);
    assert_eq!(desk.run("list 6 --method classic").ok(), desk.run("list 6").ok());
}

#[test]
fn each_option_that_a_method_ignores_gets_a_note_and_no_other_does() {
    let desk = Desk::new();
    let options = [
        ("-j 3", "--threads", "join search classic"),
        ("--kernel portable", "--kernel", "join search"),
        ("--split-depth 1", "--split-depth", "search classic"),
        ("--schedule static", "--schedule", "classic"),
        ("--branching rows", "--branching", "search"),
        ("--memory 1GiB", "--memory", "join search classic"),
    ];
    for (given, name, users) in options {
        for method in ["join", "search", "classic", "bitmask", "sets", "scan"] {
            let expected =
                if users.contains(method) { String::new() } else { format!("note: {method} ignores {name}\n") };
            assert_eq!(desk.run(&format!("6..7 --method {method} {given} --quiet")).ends(0, "").err, expected);
        }
    }
    desk.run("bench 6 --method join,sets,scan --runs 1 -j 2").ends(0, "note: sets and scan ignore --threads\n");
    desk.run("scaling 6 --method join --runs 1 --split-depth 1 --schedule static")
        .ends(0, "--split-depth and --schedule");
    desk.run("estimate 8 --method search --schedule static").ends(0, "search ignores --schedule");
    desk.run("verify 4 --method classic --kernel portable").ends(0, "classic ignores --kernel");
    desk.run("list 4 --method scan -j 2").ends(0, "scan ignores --threads");
    desk.run("8 --checkpoint c").ok();
    desk.run("merge c --split-depth 3").ends(0, "merge ignores --split-depth");
}

#[test]
fn under_auto_an_option_of_one_method_chooses_that_method_in_every_command() {
    let desk = Desk::new();
    for (option, method) in
        [("--schedule static", "classic"), ("--branching rows", "search"), ("--split-depth 1", "search")]
    {
        for command in ["8", "14", "estimate 8", "scaling 14 --runs 1", "bench 14 --runs 1", "verify 8 --method auto"] {
            let ran = desk.run(&format!("{command} {option} --format json"));
            let results = ran.results();
            let mut counted = results.iter().filter(|result| result["result"] != "skipped");
            assert!(!results.is_empty() && counted.all(|result| result["method"] == method), "{command} {option}");
            assert!(!ran.err.contains("ignore"), "{command} {option}: {ran:?}");
        }
    }
}
