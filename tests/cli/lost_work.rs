//! Whatever happens to the files of a run, its work is kept or its loss is reported.
#![cfg(unix)]

use crate::{Desk, Ran, fixture};

/// Does something to the checkpoint `d/c` of a run, which is frozen meanwhile so that it cannot end first.
fn meddle(desk: &Desk, options: &str, script: &str) -> Ran {
    desk.shell("mkdir d").ok();
    let child = desk.spawn(&format!("19 -j 1 --checkpoint d/c {options}"));
    desk.wait_for("d/c", "task");
    desk.shell(&format!("kill -STOP {0}; {script}; kill -CONT {0}", child.id())).ok();
    child.wait_with_output().unwrap().into()
}

fn tasks(journal: &str) -> Vec<&str> {
    journal.lines().filter_map(|line| line.strip_prefix("task ")?.split(' ').next()).collect()
}

#[test]
#[ignore = "slow"]
fn slow_a_checkpoint_that_is_replaced_moved_deleted_or_cut_is_put_back() {
    let desk = Desk::new();
    let child = desk.spawn("21 -j 1 --checkpoint c");
    desk.wait_for("c", "task");
    for script in [
        "cp c t; mv t c",
        "mv c moved",
        "rm c",
        "head -c 70 c > t; cat t > c",
        r#"awk '{ print $0 "\r" }' c > t; mv t c"#,
    ] {
        let before = desk.read("c");
        desk.shell(&format!("kill -STOP {0}; {script}; kill -CONT {0}", child.id())).ok();
        let is_back =
            |now: String| tasks(&now).len() > tasks(&before).len() && tasks(&now).starts_with(&tasks(&before));
        assert!(crate::eventually(|| is_back(desk.read("c"))), "{script}");
    }
    desk.shell(&format!("kill {}", child.id())).ok();
    Ran::from(child.wait_with_output().unwrap()).ends(3, "put back");
    assert!(!desk.run("merge c").ends(3, "% done").err.contains("damaged"));
}

#[test]
fn a_run_that_exits_0_has_every_task_in_its_checkpoint() {
    let desk = Desk::new();
    meddle(&desk, "", "cp d/c t; mv t d/c").ends(0, "put back");
    assert_eq!(desk.run("merge d/c").ok(), "4968057848\n");
}

#[test]
fn a_checkpoint_that_cannot_be_put_back_is_rescued_and_the_run_fails() {
    for (script, left) in [("rm -r d", ""), ("echo notes > t; mv t d/c", "notes\n"), ("echo notes > d/c", "notes\n")] {
        let desk = Desk::new();
        let ran = meddle(&desk, "", script).ends(2, "cannot be put back");
        let copy = ran.err.trim().rsplit_once("saved in ").unwrap().1;
        assert!(ran.out.is_empty() && !tasks(&desk.read(copy)).is_empty() && desk.read("d/c") == left, "{script}");
    }
}

#[test]
fn output_never_lands_in_a_checkpoint() {
    let desk = Desk::new();
    desk.run("12 --checkpoint c").ok();
    let journal = desk.read("c");
    desk.write("marked", &format!("\u{feff}\r\n{journal}"));
    desk.shell("ln -s c soft; ln c hard; ln -s new dangling").ok();
    for line in ["-o marked", "-o soft", "-o hard"] {
        desk.shell(&format!("\"$0\" 8 {line}")).refused("it is a checkpoint");
    }
    if cfg!(target_os = "linux") {
        for line in ["-o /dev/stdout >> c", "-o /dev/fd/1 1<> c", "-o /proc/self/fd/1 >> c", ">> c"] {
            desk.shell(&format!("\"$0\" 8 {line}")).refused("it is a checkpoint");
        }
        desk.shell("\"$0\" 8 --checkpoint own -o /proc/self/fd/1 > own").refused("something else");
    }
    desk.run("8 --checkpoint dangling -o new").refused("something else");
    desk.run("8 --checkpoint new -o dangling").refused("something else");
    assert!(desk.read("c") == journal && desk.read("marked").ends_with(&journal));

    meddle(&desk, "-o late -q", "cp c late").ends(2, "it is a checkpoint").ends(2, "4968057848");
    assert_eq!(desk.read("late"), journal);
}

#[test]
fn a_log_that_quotes_a_header_is_no_checkpoint() {
    let desk = Desk::new();
    desk.run("5 --checkpoint c").ok();
    for quote in ["head -1 c", "cat c"] {
        desk.shell(&format!("{{ echo night; {quote}; \"$0\" 8; }} > log")).ok();
        assert!(desk.read("log").ends_with("\n92\n"));
    }
    desk.write("titled", &format!("night\n{}", desk.read("c")));
    desk.run("8 -o titled").refused("it is a checkpoint");
}

#[test]
fn a_result_that_cannot_be_saved_goes_to_standard_error() {
    let desk = Desk::new();
    desk.shell("mkdir gone").ok();
    meddle(&desk, "-o gone/out -q", "rmdir gone").ends(2, "cannot write").ends(2, "4968057848");
    desk.shell("ulimit -f 0; \"$0\" 12 -q -o full").ends(2, "cannot write").ends(2, "14200");
    desk.shell("ulimit -f 0; \"$0\" bench 8 -q --format json > full").ends(2, "\"samples\"");
}

/// Runs, in a shell, the commands that a merge printed.
fn follow(desk: &Desk, gaps: &Ran) {
    for command in gaps.err.lines().filter(|line| line.starts_with("  nqueens ")) {
        desk.paste(command).ok();
    }
}

#[test]
fn a_suggested_shard_has_the_branching_of_the_others() {
    let desk = Desk::new();
    let board = "9 --block 1,1 --block 5,5 --queen 2,4";
    let header = std::fs::read_to_string(fixture("checkpoint-1/fewest-9.txt")).unwrap();
    desk.write("q9-first", header.split_inclusive('\n').next().unwrap());
    desk.run(&format!("{board} --double-check --shard 1/2 --checkpoint q9-first")).ok();
    follow(&desk, &desk.run("merge q9-first").ends(3, "--branching fewest"));
    assert_eq!(desk.shell("\"$0\" merge q9-*").ok(), desk.run(&format!("{board} --method bitmask")).ok());
}

#[test]
fn suggested_commands_count_no_task_twice_and_spare_other_files() {
    let desk = Desk::new();
    // macOS takes no name that is not UTF-8.
    let odd = if cfg!(target_os = "linux") { "q15-$(printf '\\377') x" } else { "q15- x" };
    for (shard, name) in [("1/4", "q15-a"), ("2/4", "q15-b"), ("3/5", odd)] {
        desk.shell(&format!("\"$0\" 15 --shard {shard} --checkpoint \"{name}\"")).ok();
    }
    desk.shell("head -n 5 q15-a > t; head -n 5 q15-b >> t; rm q15-b; mv t q15-a; echo notes > q15-shard-4-of-4.txt")
        .ok();
    let gaps = desk.shell("\"$0\" merge q15-a q15-*x --format json");
    let given = desk.shell("cat q15-a q15-*x").ok();
    let repeats = tasks(&given).len() as u64 - gaps.json()["results"][0]["tasks_done"].as_u64().unwrap();
    follow(&desk, &gaps.ends(3, "--skip"));
    assert_eq!(desk.read("q15-shard-4-of-4.txt"), "notes\n");
    let merged = desk.shell("rm q15-shard-4-of-4.txt; cat q15-* > all; \"$0\" merge all --format json").json();
    assert_eq!(merged["results"][0]["solutions"], "2279184");
    assert_eq!(merged["results"][0]["tasks"], tasks(&desk.read("all")).len() as u64 - repeats);
}

#[test]
fn a_merge_from_a_pipe_suggests_files_that_can_be_made() {
    let desk = Desk::new();
    desk.run("14 --shard 1/3 --checkpoint c").ok();
    for input in ["-", "/dev/stdin", "/dev/fd/0"] {
        let gaps = desk.shell(&format!("head -n 4 c | \"$0\" merge {input}")).ends(3, "cannot be read again");
        assert_eq!(gaps.err.matches("--checkpoint q14-shard-").count(), 3, "{gaps:?}");
    }
}

#[test]
fn joined_checkpoints_have_the_time_of_both_also_after_a_resume() {
    let desk = Desk::new();
    for (name, seconds) in [("a", "100.000"), ("b", "30.000")] {
        desk.run(&format!("13 --method join --checkpoint {name}")).ok();
        let journal = desk.read(name);
        desk.write(
            name,
            &(journal.clone() + &crate::sealed(journal.lines().next().unwrap(), &format!("time {seconds}"))),
        );
    }
    let seconds = |script| desk.shell(script).json()["results"][0]["seconds"].as_f64().unwrap();
    assert_eq!(seconds("cat a b > ab; \"$0\" merge ab --format json"), 130.0);
    assert!((130.0..200.0).contains(&seconds("\"$0\" 13 -q --checkpoint ab >&2; \"$0\" merge ab --format json")));
}

#[test]
fn a_resumed_run_counts_only_the_tasks_that_are_missing() {
    let desk = Desk::new();
    for method in ["join", "search"] {
        desk.run(&format!("14 --method {method} --checkpoint {method}")).ok();
        let whole = desk.read(method);
        desk.write(method, &whole[..whole.len() / 2]);
        assert_eq!(desk.run(&format!("14 --checkpoint {method}")).ends(0, "resuming").out, "365596\n");
        assert_eq!(tasks(&desk.read(method)).len(), tasks(&whole).len());
    }
}

#[test]
fn a_hangup_leaves_no_draft_and_under_nohup_changes_nothing() {
    // The tests may be under `nohup` themselves. Children inherit an ignored signal, but not a handled one.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, std::sync::Arc::default()).unwrap();
    let desk = Desk::new();
    let start = "\"$0\" list 32 -o out & until [ -s .nqueens* ]; do sleep 0.01; done; kill -HUP $!";
    desk.shell(&format!("{start}; wait $!")).ends(3, "stopped by a signal");
    desk.shell(&format!("nohup {start}; sleep 0.3; ls .nqueens* && kill $! && wait $!")).ends(3, "stopped by a signal");
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 0);
}
