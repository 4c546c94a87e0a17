//! What differs between operating systems, and must come out the same.

use crate::Desk;

#[test]
fn a_running_checkpoint_can_be_merged_but_not_run_twice() {
    let desk = Desk::new();
    let mut child = desk.spawn("22 -j 1 --checkpoint c");
    desk.wait_for("c", "task");
    let merged = desk.run("merge c");
    let second = desk.run("22 --checkpoint c --time-limit 1s");
    child.kill().and_then(|()| child.wait()).unwrap();
    merged.ends(3, "% done");
    second.refused("another run is writing to it");
}

/// As on CIFS, where nobody could read a locked file.
#[test]
#[cfg(unix)]
fn a_running_checkpoint_is_not_itself_locked() {
    let desk = Desk::new();
    let job = nqueens::Counter::new().checkpoint(desk.path("c")).job(&nqueens::Board::new(8).unwrap()).unwrap();
    let held = std::fs::File::open(desk.path("c")).unwrap();
    // A process that another test is starting has a copy of every open file, for a moment.
    assert!(crate::eventually(|| held.try_lock().is_ok()));
    desk.run("8 --checkpoint c").refused("another run");
    drop((job, held));
    assert_eq!(desk.run("8 --checkpoint c").ok(), "92\n");
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn an_unreadable_file_in_a_folder_is_named_and_its_tasks_are_missing() {
    let desk = Desk::new();
    // Even for root, the first cannot be read, and the second cannot be opened.
    desk.shell("mkdir d; ln -s /proc/self/mem d/failing; ln -s nowhere d/gone").ok();
    desk.run("14 --shard 1/2 --checkpoint d/1").ok();
    let partial = desk.run("merge d").ends(3, "cannot read d/failing").ends(3, "cannot read d/gone");
    assert_eq!(partial.out, "");
    assert_eq!(desk.run("14 --skip d --checkpoint d/2").ends(0, "cannot read d/failing").out, "365596\n");
    assert_eq!(desk.run("merge d").ends(0, "cannot read d/gone").out, "365596\n");
    desk.write("d/2", &desk.read("d/2").replacen('\n', "x\n", 1));
    assert_eq!(desk.run("merge d").ends(3, "cannot read d/2").out, "");
    desk.run("merge d/1 d/failing").refused("d/failing");
}

#[test]
fn suggested_commands_work_in_this_systems_shell() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("it's (a&b)")).unwrap();
    let file = format!("it's (a&b){}c", std::path::MAIN_SEPARATOR);
    let line = format!("18 --queen 1,2 --shard 1/2 --checkpoint {}", shlex::try_quote(&file).unwrap());
    let stopped = desk.run(&format!("{line} --time-limit 0s")).ends(3, "run it again: ");
    let again = stopped.err.split_once("run it again: ").unwrap().1.trim_end();
    // The `&` before a quoted program is for PowerShell.
    desk.paste(again.trim_start_matches("& ").strip_suffix(" --time-limit 0s").unwrap()).ok();

    let gaps = desk.run(r#"merge "it's (a&b)""#).ends(3, "--shard 2/2");
    desk.paste(gaps.err.lines().last().unwrap()).ok();
    assert_eq!(desk.run(r#"merge "it's (a&b)""#).ok(), desk.run("18 --queen 1,2").ok());
}

#[test]
fn wildcards_name_files() {
    let desk = Desk::new();
    desk.run("12 --shard 1/2 --checkpoint q12-1.txt").ok();
    desk.run("12 --shard 2/2 --checkpoint q12-2.txt").ok();
    assert_eq!(desk.paste("nqueens merge q12*.txt").ok(), "14200\n");
    // Only the files that are read.
    desk.write("out1", "precious");
    desk.run("8 -o out[1]").ok();
    assert_eq!([desk.read("out1"), desk.read("out[1]")], ["precious", "92\n"]);
}

#[test]
fn the_null_device_takes_output_and_leaves_no_file() {
    let desk = Desk::new();
    assert_eq!(desk.run(if cfg!(windows) { "8 -o NUL" } else { "8 -o /dev/null" }).ok(), "");
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 0);
}

#[test]
fn pin_works_or_says_why_not() {
    let ran = Desk::new().run("bench 8 --runs 1 --pin");
    let can_pin = !(cfg!(target_os = "macos") || cfg!(windows) && nqueens::host::usable_cpus() > 64);
    assert_eq!([!ran.err.contains("--pin is ignored: "), ran.ok().contains("threads  CPUs")], [can_pin; 2]);
}
