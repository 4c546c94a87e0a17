//! Audits that are aimed, resumed or made by other code, and the way from a failed check to a right total.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::evidence::merged;
use crate::long_runs::miscounted;
use crate::{Desk, Ran, fixture};

/// The name and the count on each line of this kind.
fn lines<'a>(journal: &'a str, kind: &str) -> Vec<[&'a str; 2]> {
    let words = journal.lines().map(|line| line.split(' ').collect::<Vec<_>>());
    words.filter(|words| words[0] == kind).map(|words| [words[1], words[2]]).collect()
}

fn audited(result: &Value) -> Vec<String> {
    serde_json::from_value(result["audited_tasks"].clone()).unwrap()
}

/// The one command that a run has suggested.
#[track_caller]
fn advice(ran: &Ran) -> &str {
    let commands = ran.commands();
    assert_eq!(commands.len(), 1, "{ran:?}");
    commands[0]
}

/// The id of a journal's first run.
fn first_run(journal: &str) -> &str {
    journal.lines().find(|line| line.starts_with("run ")).unwrap().rsplit(' ').next().unwrap()
}

#[test]
fn the_plain_auditor_confirms_every_task_of_both_passes_and_schemes() {
    let desk = Desk::new();
    for (size, scheme) in (0..=15).flat_map(|size| (1..=2 - size % 2).map(move |scheme| (size, scheme))) {
        let file = format!("{size}-{scheme}");
        if scheme == 1 {
            desk.write(&file, &crate::begun_in_scheme_1(size));
        }
        desk.run(&format!("{size} --method join --double-check --checkpoint {file}")).ok();
        assert!(desk.read(&file).contains(&format!("scheme={scheme}")));
        let result = merged(&desk, &format!("{file} --audit all --auditor plain"));
        assert!(result["published"] == "match" && result["confirmed"]["plain"]["tasks"] == result["tasks"], "{result}");
        assert_eq!(result["confirmed"]["same"]["tasks"], 0);
    }
    // Release 0.1.0 wrote it.
    let old = std::fs::read_to_string(fixture("checkpoint-1/join-16.txt")).unwrap();
    desk.pipe("merge - --each level --auditor plain", &old).ends(0, "3 tasks counted again and confirmed by the plain");
    desk.pipe("merge - --task 1.4.0 --seed 1 --auditor plain", &old).ends(0, "not drawn at random by seed 1");
    for (chosen, ending) in [("--task 1.4.0", "give its --seed"), ("--audit all", "all of them")] {
        let said = desk.pipe(&format!("merge - {chosen}"), &old).ends(0, "confirmed").err.replace('\n', " ");
        assert!(said.trim_end().ends_with(ending), "no seed is named that drew nothing: {said}");
    }
    desk.write("bad", &miscounted(&desk.read("14-2"), |count| count + 8));
    desk.run("merge bad --audit all --auditor plain").ends(1, "conflict: audit failed");
}

#[test]
fn an_audit_that_cannot_be_made_is_refused() {
    let desk = Desk::new();
    desk.run("9 --method search --checkpoint s").ok();
    desk.run("14 --shard 1/2 --checkpoint j").ok();
    desk.run("14 --shard 2/2 --checkpoint other").ok();
    let unrecorded = desk.read("other");
    desk.write("notes", "shopping list");
    for (options, cause) in [
        ("s --audit 1 --auditor plain", "these are of search"),
        ("j --audit 1 --auditor plain --device gpu", "does not run on a GPU"),
        ("j --task 1.4", "no task \"1.4\""),
        (&format!("j --task {}", lines(&unrecorded, "task")[0][0]), "record no task"),
        ("j --level 9", "no task of level 9"),
        ("j --run 12345678", "no task of run"),
        ("j --audit most", "nor `all`"),
        ("j --seed mine", "or `files`"),
        ("j --mend", "--checkpoint"),
        ("j --audit 1 --checkpoint s", "other work"),
        ("j --audit 1 --checkpoint notes", "not a checkpoint"),
        ("j --audit 1 --checkpoint -", "must be a file"),
    ] {
        desk.run(&format!("merge {options}")).refused(cause);
    }
    assert_eq!(desk.read("notes"), "shopping list");
}

#[test]
fn an_audit_takes_the_tasks_levels_and_runs_that_it_is_aimed_at() {
    let desk = Desk::new();
    let journals = [1, 2, 3].map(|shard| {
        desk.run(&format!("16 --shard {shard}/3 --label {shard} --checkpoint {shard}.txt")).ok();
        desk.read(&format!("{shard}.txt"))
    });
    let names = |journal: &str| lines(journal, "task").iter().map(|[name, _]| name.to_string()).collect::<Vec<_>>();
    let all = names(&journals.concat());
    let chosen = |options: &str| audited(&merged(&desk, &format!(". {options}")));
    let in_level_5 = |tasks: &[String]| tasks.iter().filter(|name| name.starts_with("1.5.")).count();

    assert_eq!(chosen("--audit ALL").len(), all.len());
    assert_eq!(chosen(&format!("--task {0} --task {0}", all[7])), [all[7].clone()]);
    let level = chosen("--level 5");
    assert_eq!([level.len(), in_level_5(&level)], [in_level_5(&all); 2]);
    assert_eq!(in_level_5(&chosen("--level 5 --audit 4")), 4);
    let run = chosen(&format!("--run {}", first_run(&journals[1]).to_uppercase()));
    assert!(run.len() == names(&journals[1]).len() && run.iter().all(|name| names(&journals[1]).contains(name)));
    for seed in 0..4 {
        let sample = chosen(&format!("--each run --seed {seed}"));
        assert!(sample.len() == 3 && journals.iter().all(|own| sample.iter().any(|name| names(own).contains(name))));
    }
    let widened = chosen("--each level,run --audit 2 --seed 1");
    assert!(chosen("--audit 2 --seed 1").iter().all(|name| widened.contains(name)) && in_level_5(&widened) > 0);
}

#[test]
fn the_seed_from_the_files_is_the_one_that_the_docs_define() {
    let desk = Desk::new();
    desk.run("14 --double-check --checkpoint c").ok();
    let journal = desk.read("c");
    let mut tasks = lines(&journal, "task");
    tasks.sort_by_key(|[name, _]| name.split('.').map(|part| part.parse::<u32>().unwrap()).collect::<Vec<_>>());
    let text: String = tasks.iter().map(|[name, count]| format!("{name} {count}\n")).collect();
    let seed = u64::from_str_radix(&format!("{:x}", Sha256::digest(text))[..12], 16).unwrap();

    let result = merged(&desk, "c --audit 5 --seed files");
    assert_eq!(json!([result["audit_seed"], result["audit_seed_from_files"]]), json!([seed, true]));
    assert_eq!(audited(&result), audited(&merged(&desk, &format!("c --audit 5 --seed {seed}"))));
    assert_eq!(merged(&desk, "c --audit 5 --seed 1")["audit_seed_from_files"], false);
}

#[test]
fn an_audit_in_shards_is_resumed_and_its_files_are_evidence() {
    let desk = Desk::new();
    desk.run("15 --checkpoint c.txt").ok();
    let counted = merged(&desk, "c.txt");
    let shard = |index| {
        format!("merge c.txt --audit 30 --auditor plain --shard {index}/2 --label far --checkpoint {index}.txt")
    };
    desk.run(&format!("{} --time-limit 0s", shard(1))).ends(3, "to resume, run it again");
    desk.run(&shard(1)).ok();
    desk.write("1.txt", &desk.read("1.txt").split_inclusive('\n').take(6).collect::<String>());
    for index in [1, 2, 2] {
        desk.run(&shard(index)).ok();
    }
    let both = desk.read("1.txt") + &desk.read("2.txt");
    let mut recorded: Vec<&str> = lines(&both, "audit").iter().map(|[name, _]| *name).collect();
    let mut sample = audited(&merged(&desk, "c.txt --audit 30 --seed files"));
    recorded.sort();
    sample.sort();
    assert_eq!(recorded, sample);

    // An audit is no part of the count, and the files' audits never take the place of one that is asked for.
    let result = merged(&desk, ". --seed files");
    assert!(["core_hours", "seconds", "runs"].iter().all(|field| result[field] == counted[field]), "{result}");
    assert_eq!(json!([result["audited"], result["confirmed"]["plain"]["sample"]]), json!([0, 30]));
    desk.run("merge . --audit 30 --auditor plain --seed files --checkpoint again").ok();
    assert_eq!(lines(&desk.read("again"), "audit").len(), 30);
    let report = desk.run("merge . --seed files --format markdown").ok();
    for part in ["| Audit by other code | passed | 30 tasks", "which the recorded counts give", "| far |", "2.txt | "] {
        assert!(report.contains(part), "{part}: {report}");
    }
    assert!(merged(&desk, ". --seed 1")["confirmed"]["plain"]["sample"].as_u64() < Some(5));
}

#[test]
fn the_commands_after_a_failed_double_check_mend_the_count() {
    let desk = Desk::new();
    desk.run("16 --checkpoint k --label first").ok();
    desk.write("k", &miscounted(&desk.read("k"), |count| count + 8));
    let counted = desk.run("16 --checkpoint k --double-check").ends(1, "the double check found");
    let status = desk.run("merge k").ends(1, "the double check found").ends(1, "100.0% done");
    assert_eq!(advice(&counted), advice(&status));

    let spoilt = desk.read("k");
    let [task, wrong] = lines(&spoilt, "task")[0];
    let run = first_run(&spoilt);
    let mended = desk.paste(advice(&status)).ends(3, &format!("set aside: {wrong} for task {task}, by run {run}"));
    assert!(mended.out.is_empty() && desk.read("k").starts_with(&spoilt));
    assert!(merged(&desk, "k")["doubted_runs"][run].as_u64() > Some(0));

    let recounted = desk.paste(advice(&mended)).ends(0, "known to have miscounted").ends(0, "the double check agrees");
    assert_eq!(recounted.out, "14772512\n");
    assert_eq!(merged(&desk, "k")["doubted_runs"][run], 0);
    let report = desk.run("merge k --format markdown").ok();
    assert!(report.contains("| Faulty run | passed |") && report.contains(&format!("| {task} | {wrong} | {run} |")));
}

#[test]
fn every_other_finding_leads_to_a_right_total_too() {
    let old = std::fs::read_to_string(fixture("checkpoint-1/join-13.txt")).unwrap();
    for (finding, is_old) in [
        ("merge d/bad", false),
        ("13 --checkpoint d/bad", false),
        ("merge d good", false),
        ("13 --checkpoint good --skip d", false),
        ("merge d --audit all --auditor plain", false),
        ("merge d", true),
    ] {
        let desk = Desk::new();
        std::fs::create_dir(desk.path("d")).unwrap();
        desk.run("13 --method join --checkpoint good").ok();
        let journal = if is_old { old.clone() } else { desk.read("good") };
        desk.write("d/bad", &miscounted(&journal, |count| count + 8));
        let found = desk.run(finding).ends(1, "");
        let mut mended = desk.paste(advice(&found));
        assert!(mended.err.contains("set aside: "), "{finding}: {mended:?}");
        // After a conflict, only the task in question has been counted again.
        if finding.contains("good") || finding.contains("plain") || is_old {
            mended = desk.paste(advice(&mended.ends(3, "has miscounted")));
        }
        assert_eq!(mended.ok(), "73712\n", "{finding}");
        assert_eq!(desk.run(finding).ok(), "73712\n", "{finding}");
    }
}

#[test]
fn a_wrong_audit_is_set_aside_but_the_join_never_outvotes_the_plain_auditor() {
    let desk = Desk::new();
    desk.run("14 --checkpoint c").ok();
    desk.run("merge c --audit 1 --auditor plain --checkpoint a").ok();
    let audit = desk.read("a");
    let line = audit.lines().find(|line| line.starts_with("audit")).unwrap();
    let task = lines(&audit, "audit")[0][0];
    let with_count = |count| crate::sealed(audit.lines().next().unwrap(), &format!("audit {task} {count} 0"));
    desk.write("a", &audit.replace(&format!("{line}\n"), &with_count(7)));
    desk.run("merge c a").ends(1, "the audit is in a");

    let result = merged(&desk, "c a --mend --checkpoint m");
    assert_eq!(json!([result["solutions"], result["set_aside"][0]["solutions"]]), json!(["365596", "7"]));
    assert!(desk.read("m").contains(r#""auditor":"plain""#) && lines(&desk.read("m"), "task").is_empty());

    // Three different counts settle nothing.
    let journal = desk.read("c");
    desk.write("one", &miscounted(&journal, |count| count + 8));
    desk.write("two", &miscounted(&journal, |count| count + 16));
    desk.run("merge one two --mend --checkpoint n").ends(1, "no total");
    assert!(lines(&desk.read("n"), "aside").is_empty());
}

/// Both its wrong tasks, 1.2.0 and 1.2.1, are 8 too high. Nothing is published for this board, which has 13394.
const TWO_WRONG: &str = "12 --block 1,2";

fn with_faulty_files() -> Desk {
    let desk = Desk::new();
    for name in ["faulty-count", "faulty-audit", "self-audited"] {
        desk.write(name, &std::fs::read_to_string(fixture(&format!("checkpoint-2/{name}.txt"))).unwrap());
    }
    desk
}

#[test]
fn the_other_tasks_of_a_run_that_has_miscounted_are_missing() {
    for way_on in
        [format!("{TWO_WRONG} --checkpoint faulty-count"), "merge faulty-count --run RUN --mend --checkpoint m".into()]
    {
        let desk = with_faulty_files();
        desk.run("merge faulty-count --task 1.2.0 --mend --checkpoint faulty-count").ends(3, "has miscounted");
        let gaps = desk.run("merge faulty-count").ends(3, "--checkpoint faulty-count");
        assert_eq!(gaps.out, "");
        assert_eq!(desk.run(&way_on.replace("RUN", first_run(&desk.read("faulty-count")))).ok(), "13394\n");
    }
}

#[test]
fn an_audit_that_has_miscounted_vouches_for_nothing() {
    let desk = with_faulty_files();
    desk.run("merge faulty-count faulty-audit --task 1.2.0 --auditor plain --mend --checkpoint mend").ends(3, "");
    let files = "faulty-count faulty-audit mend";
    let gaps = desk.run(&format!("merge {files} --format markdown")).ends(3, "has miscounted");
    assert!(gaps.out.is_empty() && merged(&desk, files)["confirmed"]["same"]["tasks"] == 0);
    assert_eq!(desk.paste(advice(&gaps)).ok(), "13394\n");
    let report = desk.run(&format!("merge {files} --format markdown")).ok();
    assert!(report.contains("13394 solutions") && report.contains("| Audit | not made |"), "{report}");
}

#[test]
fn a_mend_takes_no_earlier_audits_word_but_carries_on_its_own_work() {
    let desk = with_faulty_files();
    let before = desk.read("self-audited");
    let found = desk.run("merge self-audited").ends(1, "14208");
    assert_eq!(desk.paste(advice(&found)).ok(), "14200\n");

    // As if it had been stopped before it came to the wrong task.
    let mended = desk.read("self-audited");
    let wrong_task = format!("audit {} ", lines(&before, "audit")[0][0]);
    let begun = mended[before.len()..].split_inclusive('\n').filter(|line| !line.starts_with(&wrong_task)).take(6);
    desk.write("self-audited", &(before.clone() + &begun.collect::<String>()));
    assert_eq!(desk.paste(advice(&found)).ok(), "14200\n");
    assert_eq!(lines(&desk.read("self-audited"), "audit").len(), lines(&mended, "audit").len());
}

#[test]
fn a_fresh_count_is_compared_with_audits_whose_records_are_lost() {
    let desk = with_faulty_files();
    let counted =
        desk.run(&format!("{TWO_WRONG} --skip faulty-audit --checkpoint c")).ends(1, "but an audit has found");
    assert_eq!(counted.out, "");
    assert_eq!(desk.paste(advice(&counted)).ok(), "13394\n");
}

#[test]
fn a_count_that_the_board_could_not_have_is_refused() {
    let desk = Desk::new();
    let expected = desk.run("11 --block a1 --method join --checkpoint good").ok();
    let most = 10 * (1..=10).product::<u128>();
    for count in [u128::MAX, most + 1] {
        desk.write("c", &miscounted(&desk.read("good"), |_| count));
        assert_eq!(desk.run("merge c").ends(3, "the whole board could not").out, "");
        assert_eq!(desk.run("11 --block a1 --method join --checkpoint c").ok(), expected);
    }
    // The record alone could be right, but not the sum.
    desk.write("c", &miscounted(&desk.read("good"), |_| most));
    let found = desk.run("merge c").ends(1, "more solutions than this board");
    assert_eq!(desk.paste(advice(&found)).ok(), expected);
}
