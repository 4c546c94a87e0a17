//! Finishing a count in other shards, and what `merge` says of it.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::long_runs::miscounted;
use crate::{Desk, sealed};

fn tasks(journal: &str) -> Vec<&str> {
    journal.lines().filter_map(|line| line.strip_prefix("task ")?.split(' ').next()).collect()
}

pub fn merged(desk: &Desk, arguments: &str) -> Value {
    desk.run(&format!("merge {arguments} --format json")).results().remove(0)
}

#[test]
fn a_lost_half_is_finished_as_thirds_and_then_checked_without_counting_a_task_twice() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("d")).unwrap();
    desk.write("d/notes.txt", "not a checkpoint");
    desk.run("merge d").refused("holds no checkpoint");
    desk.run("16 --shard 1/2 --checkpoint d/lost").ok();
    desk.write("d/lost", &desk.read("d/lost").split_inclusive('\n').take(9).collect::<String>());
    desk.run("16 --shard 2/2 --checkpoint d/half").ok();
    for third in 1..=3 {
        desk.run(&format!("16 --shard {third}/3 --skip d/lost --skip d/half --checkpoint d/{third}")).ok();
    }
    desk.run("16 --shard 2/7 --skip d --checkpoint nothing").ends(0, "tasks done");
    assert!(tasks(&desk.read("nothing")).is_empty() && merged(&desk, "d")["double_check"] == false);

    desk.run("16 --double-check --skip d --checkpoint d/second").ends(0, "the double check agrees");
    assert!(tasks(&desk.read("d/second")).iter().all(|task| task.starts_with("2.")));
    let all = ["lost", "half", "1", "2", "3", "second"].map(|name| desk.read(&format!("d/{name}")));
    let result = merged(&desk, "d");
    assert_eq!(
        json!([result["solutions"], result["double_check"], result["tasks"]]),
        json!(["14772512", true, tasks(&all.concat()).len()])
    );
}

#[test]
fn the_status_fits_24_lines_and_its_command_counts_the_rest() {
    for (begun, of) in [(1, 1000), (30, 1000), (30, 40), (30, 41)] {
        let desk = Desk::new();
        for shard in 1..=begun {
            let label = format!("machine {shard} {}", "of many ".repeat(12));
            desk.run(&format!("14 --method search --shard {shard}/{of} --checkpoint {shard}.txt --label '{label}'"))
                .ok();
            desk.write(&format!("{shard}.txt"), &(desk.read(&format!("{shard}.txt")) + "damage\n"));
        }
        let status = desk.run("merge . --audit 1").ends(3, "% done").ends(3, "core-hours spent, and about").err;
        assert!(status.lines().count() <= 24 && status.len() < 2500, "{status}");
        status.lines().filter(|line| line.starts_with("  nqueens ")).for_each(|command| drop(desk.paste(command).ok()));
        let files =
            std::fs::read_dir(&desk.0).unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
        let result = merged(&desk, ".");
        assert!(result["solutions"] == "365596" && result["tasks"] == tasks(&files.collect::<String>()).len());
    }
}

#[test]
fn core_hours_are_cpu_time_or_in_older_files_the_time_by_the_threads_and_a_copy_adds_none() {
    let desk = Desk::new();
    for (shard, threads, times) in [(1, 3, "3600"), (2, 5, "36000 9000")] {
        desk.run(&format!("12 --method classic --split-depth 1 --shard {shard}/4 -j {threads} --checkpoint {shard}"))
            .ok();
        let journal = desk.read(&shard.to_string());
        desk.write(&format!("early{shard}"), &journal);
        let ending = sealed(journal.lines().next().unwrap(), &format!("time {times}"));
        desk.write(&shard.to_string(), &(journal + &ending));
    }
    let result = merged(&desk, "early1 1 2 2");
    let [spent, left] = ["core_hours", "core_hours_left"].map(|field| result[field].as_f64().unwrap());
    // The first run's own lines have the little CPU time that it really took.
    assert!((spent - 5.5).abs() < 0.01 && left == spent && result["share_done"] == 0.5, "{result}");
}

#[test]
#[cfg(unix)]
#[ignore = "slow"]
fn slow_a_suspension_adds_nothing_to_core_hours_or_to_an_estimate() {
    let desk = Desk::new();
    let hindered = |line: &str| {
        let hinder = "for _ in 1 2 3 4 5 6; do sleep 0.02; kill -STOP $!; sleep 0.5; kill -CONT $!; done; wait";
        desk.shell(&format!("\"$0\" {line} -j 1 --format json & {hinder}")).results().remove(0)
    };
    let counted = hindered("19 --checkpoint c");
    let billed = 3600.0 * merged(&desk, "c")["core_hours"].as_f64().unwrap();
    assert!(billed <= counted["cpu_seconds"].as_f64().unwrap() + 0.01 && billed > 0.0, "{billed}: {counted}");

    // The one task of this split is sampled 3,000 times. Six samples with a pause would widen the interval by 0.8 ms.
    let line = "estimate 11 --method classic --split-depth 0";
    let [free, paused] =
        [desk.run(&format!("{line} -j 1 --format json")).results().remove(0), hindered(line)].map(|result| {
            result["estimated_seconds_high"].as_f64().unwrap() - result["estimated_seconds"].as_f64().unwrap()
        });
    assert!(paused < free + 0.0004, "the interval has grown from {free} to {paused}");
}

#[test]
fn an_audit_with_a_seed_takes_the_tasks_that_the_docs_say() {
    let desk = Desk::new();
    for shard in 1..=2 {
        desk.run(&format!("14 --shard {shard}/2 --checkpoint {shard}")).ok();
    }
    let both = desk.read("1") + &desk.read("2");
    let mut names = tasks(&both);
    names.sort_by_key(|name| Sha256::digest(format!("7 {name}")));
    for files in ["1 2", "2 1 -j 1"] {
        let result = merged(&desk, &format!("{files} --audit 6 --seed 7"));
        let audited = result["audited_tasks"].as_array().unwrap();
        assert!(
            audited.len() == 6
                && names[..6].iter().all(|name| audited.contains(&json!(name)))
                && result["audit_seed"] == 7
        );
        assert!((0.35..0.42).contains(&result["audit_detects"].as_f64().unwrap()));
    }
    let report = desk.run("merge 1 2 --audit 6 --format markdown").ends(0, "6 tasks counted again and confirmed").out;
    assert!(report.contains("of the tasks were wrong, that would catch it 19 times in 20"), "{report}");
    let first = merged(&desk, "1 2 --audit 6");
    assert_eq!(
        merged(&desk, &format!("1 2 --audit 6 --seed {}", first["audit_seed"]))["audited_tasks"],
        first["audited_tasks"]
    );
}

#[test]
fn merge_counts_the_classes_of_a_whole_count_of_an_empty_board() {
    let desk = Desk::new();
    desk.run("12 --shard 1/2 --checkpoint c").ok();
    assert!(merged(&desk, "c --classes")["classes"].is_null());
    desk.run("12 --checkpoint c").ok();
    assert!(merged(&desk, "c --classes")["classes"] == "1787" && desk.run("merge c --classes").ok().contains("1787"));
    desk.run("8 --block a1 --checkpoint d").ok();
    desk.run("merge d --classes").refused("empty boards");
}

#[test]
fn the_report_has_the_evidence_and_commands_that_work() {
    let bar = if cfg!(windows) { '&' } else { '|' };
    let desk = Desk::new();
    let name = &format!("it's `a` {bar} b.txt");
    let quoted = shlex::try_quote(name).unwrap();
    desk.run(&format!("15 --checkpoint {quoted} --label '<b>desk'")).ok();
    let plain = desk.run(&format!("merge {quoted} --seed 1 --format markdown")).ok();
    assert!(plain.contains("| Second pass | not made |") && plain.contains("| Audit | not made |"), "{plain}");
    assert!(plain.contains("\nThe count began at 2"), "{plain}");

    desk.run(&format!("15 --checkpoint {quoted} --double-check")).ok();
    let report = desk.run(&format!("merge {quoted} --audit 3 --seed 1 --classes --format markdown")).ok();
    let digest = format!(r"| it's \`a\` \{bar} b.txt | {:x} |", Sha256::digest(desk.read(name)));
    for part in ["# N = 15: 2279184 solutions\n", "285053 classes", r"| \<b\>desk |", &digest] {
        assert!(report.contains(part), "{part}: {report}");
    }
    assert_eq!(report.matches("| passed |").count(), 5, "{report}");
    let levels = report.split("## ").nth(2).unwrap().lines().map(|row| row.split(" | ").collect::<Vec<_>>());
    let subtotals = levels.filter(|row| row[0] != "| all").filter_map(|row| row.get(1)?.parse::<u64>().ok());
    assert_eq!(subtotals.sum::<u64>(), 2_279_184);
    desk.run(report.lines().find_map(|line| line.strip_prefix("    nqueens ")).unwrap()).ends(0, "with seed 1");
}

#[test]
fn each_check_of_the_report_can_fail() {
    let desk = Desk::new();
    desk.run("14 --checkpoint c").ok();
    desk.write("c", &miscounted(&desk.read("c"), |count| count + 200_001));
    let report = desk.run("merge c --seed 1 --classes --format markdown").ends(1, "outside the sampled").out;
    for row in ["| Published count | FAILED |", "| Divisibility | FAILED |", "| Sampled estimate | OUTSIDE |"] {
        assert!(report.contains(row), "{report}");
    }
}

#[test]
fn q28_and_q29_are_compared_with_the_other_programs_and_a_lone_count_may_itself_be_wrong() {
    let desk = Desk::new();
    let [q28, q29]: [u128; 2] = [2_564_269_152_506_723_832, 28_898_919_943_828_158_328];
    for (size, total, code, check) in [
        (28, q28, 0, "passed | It equals the count by pnqueens and ColorSplit."),
        (28, q28 + 8, 1, "FAILED | wrong count"),
        (29, q29, 0, "passed | It equals the only earlier count, by pnqueens."),
        (29, q29 + 8, 1, "DIFFERS | these checkpoints gave"),
        (29, q29 + 1, 1, "FAILED | wrong count"),
    ] {
        // The one task of this split is the whole board, so the second shard has nothing to count.
        let file = format!("{total}.txt");
        desk.run(&format!("{size} --method classic --split-depth 0 --shard 2/2 --checkpoint {file}")).ok();
        let journal = desk.read(&file);
        let record = sealed(journal.lines().next().unwrap(), &format!("task 1.0.0 {total} 1"));
        desk.write(&file, &(journal + &record));
        let ran = desk.run(&format!("merge {file} --format markdown")).ends(code, "");
        let report = ran.out.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(report.contains(&format!("Published count | {check}")), "{report}");
        for text in [report, ran.err] {
            assert_eq!(text.contains("either may be wrong"), total == q29 + 8, "{text}");
        }
    }
    assert!(desk.run("estimate 29 --method classic").ok().contains("times the published count"));
}
