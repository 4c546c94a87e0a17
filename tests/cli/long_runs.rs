//! Checkpoints, signals, shards and `merge`.

use std::time::Duration;

use crate::{Desk, Ran, fixture, sealed};

/// The journal with its first task's count changed, and resealed: a miscount, not damage.
pub fn miscounted(journal: &str, change: impl Fn(u128) -> u128) -> String {
    let task = journal.lines().find(|line| line.starts_with("task")).unwrap();
    let words: Vec<&str> = task.split(' ').collect();
    let wrong = format!("task {} {} {}", words[1], change(words[2].parse().unwrap()), words[3]);
    journal.replace(&format!("{task}\n"), &sealed(journal.lines().next().unwrap(), &wrong))
}

#[test]
fn runs_killed_at_random_moments_end_with_the_exact_count() {
    let desk = Desk::new();
    let mut rng = fastrand::Rng::with_seed(9);
    for (line, expected) in
        [("19 --method join --checkpoint j", "4968057848\n"), ("17 --method search --checkpoint s", "95815104\n")]
    {
        let file = desk.path(line.rsplit(' ').next().unwrap());
        let tasks = || std::fs::read_to_string(&file).unwrap_or_default().matches("\ntask ").count();
        for _ in 0..4 {
            let before = tasks();
            // Slowed, so that it cannot finish first.
            let mut child = desk.spawn(&format!("{line} -j 1 --kernel portable"));
            assert!(crate::eventually(|| tasks() > before));
            std::thread::sleep(Duration::from_millis(rng.u64(..150)));
            child.kill().unwrap();
            assert_eq!(Ran::from(child.wait_with_output().unwrap()).out, "");
        }
        desk.run(&format!("merge {}", line.rsplit(' ').next().unwrap())).ends(3, "missing");
        assert_eq!(desk.run(line).ok(), expected);
    }
}

#[test]
#[cfg(unix)]
fn signals_stop_a_run_cleanly_but_nohup_shields_it_from_a_hangup() {
    let desk = Desk::new();
    for signal in ["INT", "TERM"] {
        let child = desk.spawn(&format!("22 --checkpoint 'my {signal}'"));
        desk.wait_for(&format!("my {signal}"), "task");
        desk.shell(&format!("kill -{signal} {}", child.id())).ok();
        let ran = Ran::from(child.wait_with_output().unwrap()).ends(3, &format!("22 --checkpoint 'my {signal}'"));
        assert!(ran.out.is_empty() && desk.read(&format!("my {signal}")).lines().last().unwrap().starts_with("time"));
    }
    let hung_up = "nohup \"$0\" 19 --checkpoint c & until [ -s c ]; do sleep 0.01; done; kill -HUP $!; wait $!";
    assert_eq!(desk.shell(hung_up).ok(), "4968057848\n");
}

#[test]
#[cfg(unix)]
fn a_disk_that_fills_stops_the_run_and_loses_nothing() {
    let desk = Desk::new();
    desk.shell("ulimit -f 4; exec \"$0\" 15 --method search --checkpoint c").refused("cannot write");
    let kept = desk.read("c").matches("\ntask").count() - 1;
    let resumed = desk.run("15 --method search --checkpoint c").ends(0, "resuming");
    assert!(kept > 10 && [kept, kept + 1].iter().any(|done| resumed.err.contains(&format!("with {done} of"))));
    assert_eq!(resumed.out, "2279184\n");
}

#[test]
fn time_adds_up_across_resumes_and_damage_is_reported() {
    let desk = Desk::new();
    desk.run("13 --method join --checkpoint c").ok();
    let journal = desk.read("c");
    desk.write(
        "c",
        &(journal.replacen("task 1.3", "task 1.4", 1) + &sealed(journal.lines().next().unwrap(), "time 1000.000")),
    );
    let result = &desk.run("13 --checkpoint c --format json").ends(0, "1 line damaged").json()["results"][0];
    assert!(result["solutions"] == "73712" && result["seconds"].as_f64().unwrap() > 1000.0);
}

#[test]
fn other_work_and_other_files_are_refused_untouched() {
    let desk = Desk::new();
    desk.run("12 --method join --checkpoint c").ok();
    desk.write("notes", "shopping list");
    desk.write("converted", &desk.read("c").replace('\n', "\r"));
    desk.write("future", "nqueens checkpoint 3 n=12\n");
    for (file, line, cause) in [
        ("c", "13", "other work"),
        ("c", "12 --method search", "other work"),
        ("c", "12 --queen a1", "other work"),
        ("notes", "12", "not a checkpoint"),
        ("converted", "12", "header is damaged"),
        ("future", "12", "format \"3\""),
    ] {
        let before = desk.read(file);
        desk.run(&format!("{line} --checkpoint {file}")).refused(cause);
        assert_eq!(desk.read(file), before);
    }
    desk.run("13 --checkpoint d").ok();
    desk.run("merge --output c d").refused("it is a checkpoint");
    desk.run("merge c d").refused("other work");
    desk.run("merge c notes").refused("notes: this file is not a checkpoint");
}

#[test]
fn merge_names_the_commands_that_fill_its_gaps() {
    for (work, expected) in [
        ("14", "365596\n"),
        ("12 --method search --double-check", "14200\n"),
        ("14 --block a1 --queen c5 --split-depth 3", ""),
    ] {
        let desk = Desk::new();
        for shard in
            ["1/3 --checkpoint 'one $x'", "2/7 --checkpoint other -j 3 --kernel portable", "3/3 --checkpoint three"]
        {
            assert_eq!(desk.run(&format!("{work} --shard {shard}")).ok(), "");
        }
        let files = "three other 'one $x' three";
        let gaps = desk.run(&format!("merge {files}")).ends(3, "% done");
        let commands: Vec<&str> = gaps.err.lines().filter_map(|line| line.strip_prefix("  nqueens ")).collect();
        assert!(gaps.out.is_empty() && commands.len() == 1, "{gaps:?}");
        assert!(desk.run(&format!("merge {files} --format json")).json()["results"][0]["solutions"].is_null());
        desk.run(commands[0]).ok();
        let total = desk
            .run(&format!("merge {files} {} --audit 5", commands[0].rsplit(' ').next().unwrap()))
            .ends(0, "confirmed")
            .out;
        assert_eq!(
            total,
            if expected.is_empty() { desk.run(&format!("{work} --method bitmask")).ok() } else { expected.to_owned() }
        );
    }
}

#[test]
fn a_miscount_is_caught_by_every_net_and_exits_1() {
    let desk = Desk::new();
    desk.run("13 --checkpoint good").ok();
    desk.write("bad", &miscounted(&desk.read("good"), |count| count + 8));
    desk.run("13 --checkpoint bad").ends(1, "OEIS A000170 has 73712");
    assert_eq!(
        desk.run("merge bad --format json").ends(1, "DOES NOT MATCH").json()["results"][0]["published"],
        "mismatch"
    );
    assert_eq!(desk.run("merge good bad").ends(1, "in good and bad").out, "");
    assert_eq!(desk.run("merge bad --audit 100000").ends(1, "audit failed").out, "");

    // Nothing is published for this board, so only the double check can tell.
    for line in ["11 --block a1 --double-check --checkpoint twice", "14 --double-check --checkpoint joined"] {
        let file = line.rsplit(' ').next().unwrap();
        desk.run(line).ends(0, "the double check agrees");
        desk.write(file, &miscounted(&desk.read(file), |count| count + 1));
        assert_eq!(desk.run(line).ends(1, "double check found").out, "");
        assert_eq!(desk.run(&format!("merge {file}")).ends(1, "double check found").out, "");
    }
}

#[test]
fn records_above_64_bits_merge_exactly() {
    let desk = Desk::new();
    // The one task of this split is the whole board, so the second shard has nothing to count.
    desk.run("26 --block 1,2 --method classic --split-depth 0 --shard 2/2 --checkpoint c").ok();
    let journal = desk.read("c");
    let count: u128 = (182 << 64) + 5;
    desk.write("c", &(journal.clone() + &sealed(journal.lines().next().unwrap(), &format!("task 1.0.0 {count} 1"))));
    assert_eq!(desk.run("merge c").ok().trim(), count.to_string());
}

/// The audit recounts every recorded task, so a change to what any task covers fails here.
#[test]
fn checkpoints_of_format_1_still_resume_and_mean_the_same() {
    let desk = Desk::new();
    for (name, arguments, expected) in [
        ("join-12", "12 --double-check", "14200\n"),
        ("join-13", "13 --double-check", "73712\n"),
        ("join-14", "14 --double-check", "365596\n"),
        ("join-16", "16 --double-check", "14772512\n"),
        ("search-9", "9 --double-check", "352\n"),
        ("rows-14", "14 --queen c3 --block a8 --double-check", ""),
        ("fewest-9", "9 --block 1,1 --block 5,5 --queen 2,4 --double-check", ""),
    ] {
        let journal = std::fs::read_to_string(fixture(&format!("checkpoint-1/{name}.txt"))).unwrap();
        let expected = if expected.is_empty() {
            desk.run(&arguments.replace("--double-check", "--method bitmask")).ok()
        } else {
            expected.to_owned()
        };
        assert_eq!(desk.pipe("merge - --audit 100000", &journal.replace('\n', "\r\n")).ok(), expected, "{name}");
        desk.write("half", &journal[..journal.len() / 2]);
        assert_eq!(desk.run(&format!("{arguments} --checkpoint half")).ends(0, "resuming").out, expected);
    }
}
