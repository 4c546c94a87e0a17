//! Checkpoint format 2: schemes, provenance, a double check added later, and format 1 beside it.

use serde_json::{Value, json};

use crate::long_runs::miscounted;
use crate::{Desk, fixture, sealed};

fn saved(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

fn tasks(journal: &str, pass: &str) -> usize {
    journal.matches(&format!("\ntask {pass}")).count()
}

/// Each run's label and tasks.
fn runs(desk: &Desk, files: &str) -> Value {
    let merged = desk.run(&format!("merge {files} --format json")).json();
    merged["results"][0]["runs"].as_array().unwrap().iter().map(|run| json!([run["label"], run["tasks"]])).collect()
}

/// The audit recounts every recorded task, and the header has their fingerprint.
#[test]
fn checkpoints_of_format_2_still_resume_and_mean_the_same() {
    let desk = Desk::new();
    for (name, arguments, expected) in [
        ("join-13", "13", "73712\n"),
        ("join-14", "14", "365596\n"),
        ("sliding-12", "12", "14200\n"),
        ("sliding-14", "14", "365596\n"),
        ("search-9", "9", "352\n"),
        ("fewest-9", "9 --block 1,1 --block 5,5 --queen 2,4", "32\n"),
    ] {
        let journal = saved(&format!("checkpoint-2/{name}.txt"));
        let merged = desk.pipe("merge - --audit 100000", &journal.replace('\n', "\r\n"));
        assert_eq!(merged.ends(0, "double check agrees").out, expected);
        let run = &desk.pipe("merge - --format json", &journal).results()[0]["runs"][0];
        assert!(run["label"] == "fixture" && run["processor"].as_str().unwrap().starts_with("Intel"), "{run}");
        desk.write("half", &journal[..journal.len() / 2]);
        assert_eq!(
            desk.run(&format!("{arguments} --double-check --checkpoint half")).ends(0, "resuming").out,
            expected
        );
        assert_eq!(desk.read("half").matches("nqueens checkpoint").count(), 1);
    }
}

#[test]
fn a_saved_audit_and_a_record_that_is_set_aside_still_mean_the_same() {
    let desk = Desk::new();
    desk.write("mended", &saved("checkpoint-2/mended-13.txt"));
    let result = &desk.run("merge mended --format json").results()[0];
    assert_eq!(json!([result["solutions"], result["confirmed"]["plain"]["tasks"]]), json!(["73712", 34]));
    let aside = &result["set_aside"][0];
    assert_eq!(json!([aside["task"], aside["solutions"], aside["run"]]), json!(["1.5.1", "60", "e8339bd7"]));
    assert_eq!(desk.run("13 --checkpoint mended").ok(), "73712\n");
}

#[test]
fn saved_cpu_times_and_a_saved_mend_still_mean_the_same() {
    let result = &Desk::new().pipe("merge - --format json", &saved("checkpoint-2/cpu-times-13.txt")).results()[0];
    assert_eq!(json!([result["solutions"], result["audits"][0]["mends"]]), json!(["73712", true]));
    // Its first run was suspended for a second.
    let [wall, cpu] = ["seconds", "core_hours"].map(|field| result[field].as_f64().unwrap());
    assert!(wall > 1.0 && 3600.0 * cpu < 0.5, "{result}");
}

#[test]
fn format_1_goes_on_in_format_2_and_mixes_with_it() {
    let desk = Desk::new();
    let old = saved("checkpoint-1/join-13.txt");
    let begun: String = old.split_inclusive('\n').take(4).collect();
    desk.write("old", &begun);
    desk.write("new", &saved("checkpoint-2/join-13.txt"));
    assert_eq!(desk.run("merge old new").ok(), "73712\n");
    assert!(desk.run("merge old new --format markdown").ok().contains("| unknown |  |  |  | 3 |"));
    for joined in [desk.read("old") + &desk.read("new"), desk.read("new") + &old] {
        assert_eq!(desk.pipe("merge - --audit 1000", &joined).ok(), "73712\n");
    }
    assert_eq!(desk.run("13 --double-check --checkpoint old").ends(0, "resuming with 3 of").out, "73712\n");
    assert!(desk.read("old").starts_with(&begun) && tasks(&desk.read("old"), "") == tasks(&old, ""));
    assert!(!desk.run("merge old").ends(0, "double check agrees").err.contains("damaged"));
}

#[test]
fn a_double_check_can_be_added_to_a_finished_run() {
    let desk = Desk::new();
    desk.run("15 --checkpoint c").ok();
    let single = desk.read("c");
    assert_eq!(desk.run("15 --checkpoint c --double-check").ends(0, "the double check agrees").out, "2279184\n");
    let double = desk.read("c");
    assert!(tasks(&double, "1.") == tasks(&single, "") && tasks(&double, "2.") > 0);

    // Once begun, it is part of the count for a merge. A run without it gives the first pass's total.
    desk.write("part", &double[..double.rfind("task").unwrap()]);
    assert_eq!(desk.run("merge part").ends(3, "--double-check --checkpoint part").out, "");
    assert!(!desk.run("15 --checkpoint part").ends(0, "2279184 solutions").err.contains("agrees"));

    // A second pass that disagrees is never ignored, even when nothing is published.
    desk.run("11 --block a1 --checkpoint d").ok();
    desk.write("d", &miscounted(&desk.read("d"), |count| count + 1));
    for line in ["11 --block a1 --checkpoint d --double-check", "11 --block a1 --checkpoint d", "merge d"] {
        assert_eq!(desk.run(line).ends(1, "double check found").out, "");
    }
}

#[test]
fn another_scheme_or_list_of_tasks_is_never_added() {
    let desk = Desk::new();
    desk.run("13 --method join --checkpoint c").ok();
    let journal = desk.read("c");
    let header = journal.lines().next().unwrap().rsplit_once(' ').unwrap().0;
    let refingered = format!("{}=00000000", header.rsplit_once('=').unwrap().0);
    for (header, cause) in [(header.replace("scheme=1", "scheme=77"), "scheme 77"), (refingered, "fingerprint")] {
        desk.write("other", &sealed("", &header));
        for line in ["13 --checkpoint other", "13 --checkpoint c --skip other", "merge c other", "merge other c"] {
            desk.run(line).refused(cause);
        }
        desk.pipe("merge -", &(journal.clone() + &desk.read("other"))).refused(cause);
        assert!(desk.read("other") == sealed("", &header) && desk.read("c") == journal);
    }
}

#[test]
fn merge_says_who_counted_what_and_names_both_sides_of_a_conflict() {
    let desk = Desk::new();
    let label = "nqueens checkpoint 1 \"é\"\ttask";
    desk.run(&format!("14 --shard 1/2 --checkpoint c -j 1 --kernel portable --label '{label}'")).ok();
    let first = tasks(&desk.read("c"), "");
    desk.run("14 --checkpoint c --label second").ok();
    let all = tasks(&desk.read("c"), "");
    let credited = runs(&desk, "c");
    for run in [json!([label, first]), json!(["second", all - first])] {
        assert!(credited.as_array().unwrap().contains(&run), "{credited}");
    }
    let all_runs = desk.run("merge c --format json").results()[0]["runs"].take();
    assert!(all_runs.as_array().unwrap().iter().any(|run| run["kernel"] == "portable" && run["threads"] == 1));

    // The tasks of a damaged run are kept, and credited to nobody.
    desk.write("damaged", &desk.read("c").replace("second", "secant"));
    assert_eq!(runs(&desk, "damaged"), json!([[label, first]]));

    desk.run("14 --checkpoint d --label third").ok();
    desk.write("bad", &miscounted(&desk.read("d"), |count| count + 8));
    desk.run("14 --checkpoint e --label fourth").ok();
    desk.run("merge e bad").ends(1, "counted by \"fourth\" on").ends(1, "and by \"third\" on");
    desk.run(&format!("14 --checkpoint f --label {}", "x".repeat(257))).refused("256 bytes");
}

#[test]
#[cfg(unix)]
fn tasks_keep_their_run_when_the_file_is_replaced_by_anothers() {
    let desk = Desk::new();
    desk.run("19 --shard 40/40 --checkpoint other --label other").ok();
    let others = tasks(&desk.read("other"), "");
    let child = desk.spawn("19 -j 1 --checkpoint c --label own");
    desk.wait_for("c", "task");
    desk.shell(&format!("kill -STOP {0}; cat c other > t; mv t c; kill -CONT {0}", child.id())).ok();
    crate::Ran::from(child.wait_with_output().unwrap()).ends(0, "put back");
    let credited = runs(&desk, "c");
    let other = credited.as_array().unwrap().iter().find(|run| run[0] == "other").unwrap();
    assert!(other[1].as_u64().unwrap() <= others as u64, "{credited}");
}

#[test]
fn kinds_of_line_and_fields_that_later_releases_add_are_skipped() {
    let desk = Desk::new();
    let journal = saved("checkpoint-2/join-13.txt");
    let header = journal.lines().next().unwrap();
    let later = ["witness 1.3.0 abc", "time 5.000 more", "run {\"watts\": 3}"].map(|line| sealed(header, line));
    let merged = desk.pipe("merge -", &(journal.clone() + &later.concat()));
    assert!(merged.out == "73712\n" && !merged.err.contains("damaged"), "{merged:?}");
    desk.pipe("merge -", &(journal.clone() + "witness 1.3.0 00000000\n")).ends(0, "1 line damaged");
}

#[test]
fn new_shards_of_scheme_1_fit_those_of_release_0_1_0() {
    for (size, expected) in [(17, "95815104\n"), (18, "666090624\n")] {
        let desk = Desk::new();
        desk.write("old", &saved(&format!("checkpoint-1/shard-{size}.txt")));
        for shard in [1, 3] {
            desk.run(&format!("{size} --shard {shard}/3 --skip old --checkpoint new-{shard}")).ok();
        }
        assert_eq!(desk.run("merge old new-1 new-3").ok(), expected);
    }
}

#[test]
fn a_new_count_takes_scheme_2_and_a_resumed_one_keeps_its_own() {
    let desk = Desk::new();
    desk.write("old", &crate::begun_in_scheme_1(14));
    for (name, options) in [("new", "14"), ("old", "14 --shard 1/2"), ("odd", "15")] {
        desk.run(&format!("{options} --checkpoint {name}")).ok();
    }
    assert!(desk.read("new").contains("scheme=2") && desk.read("odd").contains("scheme=1"));
    let gap = desk.run("merge old").ends(3, "--shard 2/2 --skip old").err;
    desk.paste(gap.lines().find(|line| line.contains("nqueens count")).unwrap().trim()).ok();
    assert_eq!(desk.run("merge old q14-shard-2-of-2.txt").ok(), "365596\n");
    desk.run("merge new old").refused("of scheme 1, and cannot be added to those of scheme 2");
    desk.run("14 --checkpoint new --skip old").refused("scheme 1");
    assert_eq!(desk.run("14 --checkpoint old").ends(0, "resuming").out, "365596\n");
    assert!(!desk.read("old").contains("scheme=2"));
}
