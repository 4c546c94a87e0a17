//! Work and results that are kept without being asked for.

use std::path::PathBuf;

use serde_json::Value;

use crate::{Desk, Ran, eventually};

/// In place of ten seconds.
const AT_ONCE: &str = "--checkpoint-after 0s";

fn kept(desk: &Desk) -> Vec<PathBuf> {
    let files = desk.1.path().join("nqueens").read_dir().into_iter().flatten().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "txt")).collect()
}

fn has_task(path: &PathBuf) -> bool {
    std::fs::read_to_string(path).is_ok_and(|text| text.contains("\ntask "))
}

/// Starts a command, and kills it once the state folder has `files` files with tasks.
fn kill_with_work(desk: &Desk, line: &str, files: usize) {
    let mut child = desk.spawn(&format!("{line} -j 1 --kernel portable {AT_ONCE}"));
    assert!(eventually(|| kept(desk).iter().filter(|path| has_task(path)).count() == files));
    child.kill().unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).out, "");
}

fn saved(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(&desk.read(name)).unwrap()
}

#[test]
#[ignore = "slow"]
fn slow_the_work_of_a_killed_run_waits_until_it_is_asked_for() {
    for line in ["19", "squares 18 --row 1", "18 --block a1"] {
        let desk = Desk::new();
        kill_with_work(&desk, line, 1);
        let file = kept(&desk).remove(0);
        let before = std::fs::read(&file).unwrap();

        let afresh = desk.run(&format!("{line} {AT_ONCE}")).ends(0, "--resume would take up");
        assert!(!afresh.err.contains("resuming") && kept(&desk) == [file.clone()]);
        assert_eq!(std::fs::read(&file).unwrap(), before);
        for other in ["12 --resume", "squares 12 --resume", "18 --block a2 --resume --time-limit 0s"] {
            assert!(desk.run(other).err.contains("starts from the beginning"), "{other}");
        }

        let resumed = desk.run(&format!("{line} --resume")).ends(0, "(join: ");
        assert_eq!(resumed.out, afresh.out);
        assert_eq!(desk.1.path().join("nqueens").read_dir().unwrap().count(), 0);
    }
}

#[test]
#[ignore = "slow"]
fn slow_it_begins_after_ten_seconds_with_the_tasks_that_are_done() {
    let desk = Desk::new();
    desk.run("17").ok();
    desk.run("22 --time-limit 1s").ends(3, "not kept");
    assert!(!desk.1.path().join("nqueens").exists());

    let stopped = desk.run("22 --method search -j 1 --time-limit 11s").ends(3, "--time-limit 11s --resume");
    let journal = std::fs::read_to_string(&kept(&desk)[0]).unwrap();
    assert!(journal.starts_with("nqueens checkpoint 2 n=22") && !stopped.err.contains("minutes"));
    // The search takes its tasks in order.
    assert!(journal.contains("\ntask 1.0.0 "));
    desk.run("22 --method join --resume --time-limit 0s").ends(3, "starts from the beginning");
    desk.run("22 --resume --time-limit 2s").ends(3, "resuming with");
}

#[test]
fn a_series_keeps_each_size_until_the_last_has_a_result() {
    let desk = Desk::new();
    kill_with_work(&desk, "17..19", 3);
    let resumed = desk.run("17..19 --resume --format bfile").ends(0, "N = 17: resuming with 392 of 392");
    assert_eq!(resumed.out, "17 95815104\n18 666090624\n19 4968057848\n");
    assert!(kept(&desk).is_empty());
}

#[test]
fn two_runs_at_once_keep_apart_and_a_running_one_is_not_taken_up() {
    let desk = Desk::new();
    let mut running = desk.spawn(&format!("23 -j 1 {AT_ONCE}"));
    assert!(eventually(|| kept(&desk).iter().any(has_task)));
    let second = desk.run(&format!("23 --resume --time-limit 2s {AT_ONCE}"));
    let is_still_running = running.try_wait().unwrap().is_none();
    running.kill().and_then(|()| running.wait()).unwrap();
    second.ends(3, "starts from the beginning");
    assert!(is_still_running && kept(&desk).len() == 2);
}

#[test]
fn some_runs_keep_nothing_and_a_folder_that_cannot_be_written_costs_one_note() {
    let desk = Desk::new();
    desk.run(&format!("22 --no-checkpoint --time-limit 1s {AT_ONCE}")).ends(3, "because of --no-checkpoint");
    desk.run(&format!("22 --method bitmask --time-limit 50ms {AT_ONCE}")).ends(3, "not kept");
    assert!(kept(&desk).is_empty());

    std::fs::write(desk.1.path().join("nqueens"), "in the way").unwrap();
    let ran = desk.run(&format!("14..16 --quiet --format bfile {AT_ONCE}")).ends(0, "a stop would lose this work");
    assert!(ran.err.lines().count() == 1 && ran.out.ends_with("16 14772512\n"), "{ran:?}");
}

#[test]
fn a_folder_keeps_a_checkpoint_for_each_size() {
    let desk = Desk::new();
    desk.run("8,13,23 --checkpoint night --time-limit 1s").ends(3, "run it again");
    assert_eq!(desk.run("merge night/q13.txt").ok(), "73712\n");
    desk.run("8,13,23 --checkpoint night --time-limit 1s").ends(3, "N = 13: resuming");
    assert_eq!(desk.run("13 --checkpoint night").ends(0, "resuming").out, "73712\n");
    desk.run("squares 8 --checkpoint night").ok();
    desk.run("13 --block a1 --checkpoint night").ok();
    assert_eq!(desk.path("night").read_dir().unwrap().count(), 5);
    desk.run("8..9 --checkpoint night/q8.txt").refused("is no folder");
}

#[test]
#[cfg(unix)]
fn a_hangup_saves_the_finished_sizes_although_the_terminal_is_gone() {
    // The tests may be under `nohup` themselves. Children inherit an ignored signal, but not a handled one.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, std::sync::Arc::default()).unwrap();
    let desk = Desk::new();
    let mut child = desk.spawn(&format!("8,14,23 -o night.json {AT_ONCE}"));
    drop((child.stdout.take(), child.stderr.take()));
    assert!(eventually(|| kept(&desk).len() == 2));
    desk.shell(&format!("kill -HUP {}", child.id())).ok();
    assert_eq!(child.wait().unwrap().code(), Some(3));
    let night = saved(&desk, "night.json");
    assert_eq!(
        serde_json::json!([night["complete"], night["results"][1]["solutions"]]),
        serde_json::json!([false, "365596"])
    );
    assert_eq!(kept(&desk).len(), 2);
}

#[test]
fn a_run_that_ends_early_replaces_no_file_and_marks_what_it_writes() {
    let desk = Desk::new();
    let count = "4,24 --time-limit 500ms";
    let bench = "bench 4,24 --method bitmask --warmup 0 --time-limit 500ms";
    for (command, code, option, extension, mark) in [
        (count, 3, "-o", "json", "\"complete\": false"),
        (count, 3, "-o", "csv", ",false\n"),
        (count, 3, "-o", "txt", "INCOMPLETE: stopped by the time limit"),
        (count, 3, "-o", "md", "INCOMPLETE"),
        (count, 3, "--format bfile -o", "b", "# INCOMPLETE"),
        ("4,30 --memory 1GiB", 2, "-o", "json", "\"complete\": false"),
        ("20 --method classic --time-limit 500ms", 3, "--timeline", "svg", "INCOMPLETE"),
        (bench, 3, "-o", "json", "\"complete\": false"),
        (bench, 3, "--plot", "svg", "INCOMPLETE"),
        ("verify 24 --method join --time-limit 50ms", 3, "-o", "txt", "INCOMPLETE"),
    ] {
        let [name, beside] = ["r", "r.partial"].map(|stem| format!("{stem}.{extension}"));
        desk.write(&name, "precious");
        desk.run(&format!("{command} {option} {name}")).ends(code, "is left as it was");
        assert!(desk.read(&name) == "precious" && desk.read(&beside).contains(mark), "{command} {option} {name}");
        std::fs::remove_file(desk.path(&beside)).unwrap();
    }

    for name in ["new.json", "new.partial.json", "new.partial-2.json"] {
        desk.run(&format!("{bench} -o new.json")).ends(3, "");
        assert_eq!(saved(&desk, name)["complete"], false);
    }
    assert!(desk.run("report new.json").ok().contains("INCOMPLETE"));
    desk.run("8 -o new.json").ok();
    assert_eq!(saved(&desk, "new.json")["complete"], true);
}

fn faulty_count() -> String {
    std::fs::read_to_string(crate::fixture("checkpoint-2/faulty-count.txt")).unwrap()
}

#[test]
fn a_count_in_a_folder_heeds_the_audits_and_mends_beside_it() {
    let desk = Desk::new();
    let count = "12 --block 1,2 --checkpoint d/";
    desk.run(count).ok();
    let name = format!("d/{}", desk.path("d").read_dir().unwrap().next().unwrap().unwrap().file_name().display());
    desk.write(&name, &faulty_count());
    desk.run("11 --checkpoint d").ok();
    desk.run(&format!("merge {name} --task 1.2.0 --checkpoint d/audit")).ends(1, "");
    assert_eq!(desk.run(count).ends(1, "--mend").out, "");
    desk.run(&format!("merge {name} d/audit --task 1.2.0 --mend --checkpoint d/mend")).ends(3, "");
    assert_eq!(desk.run(count).ok(), "13394\n");
}

#[test]
fn waiting_files_that_disagree_give_no_total_and_stay() {
    let desk = Desk::new();
    let count = "12 --block 1,2 --method join";
    desk.run(&format!("{count} --checkpoint d/")).ok();
    let sound = desk.path("d").read_dir().unwrap().next().unwrap().unwrap().path();
    let folder = desk.1.path().join("nqueens");
    std::fs::create_dir(&folder).unwrap();
    let named = |number: &str| folder.join(sound.with_extension(format!("{number}.txt")).file_name().unwrap());
    std::fs::copy(&sound, named("1")).unwrap();
    std::fs::write(named("2"), faulty_count()).unwrap();
    assert_eq!(desk.run(&format!("{count} --resume")).ends(1, "--mend").out, "");
    assert_eq!(kept(&desk).len(), 2);
}

#[test]
fn resuming_finishes_a_double_check_that_was_begun() {
    let desk = Desk::new();
    desk.run("14 --double-check --checkpoint c").ok();
    let whole = desk.read("c");
    let folder = desk.1.path().join("nqueens");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("q14.1.txt"), &whole[..=whole.rfind("\ntask 2.").unwrap()]).unwrap();
    let tasks = whole.matches("\ntask ").count();
    assert_eq!(desk.run("14 --resume").ends(0, &format!(" of {tasks} tasks done")).out, "365596\n");
}

#[test]
fn the_finished_sizes_of_a_running_command_are_not_taken() {
    let desk = Desk::new();
    let mut child = desk.spawn(&format!("13,22 -j 1 {AT_ONCE}"));
    assert!(eventually(|| kept(&desk).len() == 2));
    let other = desk.run("13 --resume");
    child.kill().unwrap();
    child.wait().unwrap();
    other.ends(0, "starts from the beginning");
    assert_eq!(kept(&desk).len(), 2);
}

#[test]
fn a_merge_with_tasks_missing_replaces_only_its_like() {
    let desk = Desk::new();
    desk.run("13 --shard 1/2 --checkpoint a").ok();
    desk.run("13 --shard 2/2 --checkpoint b").ok();
    for extension in ["json", "csv"] {
        let beside = desk.path(&format!("t.partial.{extension}"));
        for _ in 0..2 {
            desk.run(&format!("merge a -o t.{extension}")).ends(3, "");
        }
        assert!(!beside.exists());
        desk.run(&format!("merge a b -o t.{extension}")).ok();
        desk.run(&format!("merge a -o t.{extension}")).ends(3, "is left as it was");
        assert!(desk.read(&format!("t.{extension}")).contains("73712") && beside.exists());
    }
}
