//! A stop or a failure must never look like a result, nor hide what has been found.

use nqueens::{Board, Control, Counter, Error, Method};

use crate::Desk;
use crate::long_runs::miscounted;

/// Sends SIGINT once the command has said this.
#[cfg(unix)]
fn interrupt_after(desk: &Desk, line: &str, saying: &str) -> crate::Ran {
    let said = std::fs::File::create(desk.path("said")).unwrap();
    let child = desk.command(line).stdout(std::process::Stdio::piped()).stderr(said).spawn().unwrap();
    desk.wait_for("said", saying);
    desk.shell(&format!("kill -INT {}", child.id())).ok();
    let ran = crate::Ran::from(child.wait_with_output().unwrap());
    crate::Ran { err: desk.read("said"), ..ran }
}

#[test]
#[cfg(unix)]
fn an_interrupted_merge_tells_what_it_found_and_writes_nothing() {
    let desk = Desk::new();
    desk.run("19 --checkpoint good").ok();
    desk.write("bad", &miscounted(&desk.read("good"), |count| count + 8));
    desk.write("report.md", "earlier");

    let audit = "merge bad --audit 100000 -j 1 --kernel portable -o report.md --format markdown";
    interrupt_after(&desk, audit, "conflict: audit failed").ends(1, "the audit did not finish");
    for (file, code) in [("good", 3), ("bad", 1)] {
        let report = format!("merge {file} -j 1 --kernel portable --format markdown -o report.md");
        interrupt_after(&desk, &report, "solutions from").ends(code, "nothing was written");
    }
    assert_eq!(desk.read("report.md"), "earlier");
}

#[test]
fn a_stop_hides_neither_a_failed_double_check_nor_a_wrong_total() {
    let desk = Desk::new();
    let stopped = |counter: Counter| {
        let control = Control::new();
        let job = counter.control(&control).job(&Board::new(14).unwrap()).unwrap();
        control.cancel();
        job.run()
    };
    desk.run("14 --double-check -j 1 --checkpoint twice").ok();
    let spoilt = miscounted(&desk.read("twice"), |count| count + 8);
    desk.write("twice", &spoilt[..spoilt.rfind("task ").unwrap()]);
    let outcome = stopped(Counter::new().double_check(true).checkpoint(desk.path("twice")));
    assert!(matches!(outcome, Err(Error::PassesDisagree { level: 4, .. })), "{outcome:?}");

    desk.run("14 --checkpoint once").ok();
    desk.write("once", &miscounted(&desk.read("once"), |count| count + 8));
    let outcome = stopped(Counter::new().classes(true).checkpoint(desk.path("once"))).unwrap();
    assert!(matches!(outcome.total().unwrap().solutions(), Err(Error::WrongCount(_))));
}

#[test]
fn a_wrong_total_is_never_written_bare() {
    let desk = Desk::new();
    desk.run("13 --checkpoint c").ok();
    desk.write("c", &miscounted(&desk.read("c"), |count| count + 8));
    for line in ["13 --checkpoint c", "merge c"] {
        desk.run(&format!("{line} -o total")).ends(1, "73712");
        for text in [desk.read("total"), desk.run(line).ends(1, "73712").out] {
            assert!(text.lines().any(|row| row.contains("73720") && row.contains("mismatch")), "{line}: {text}");
        }
    }
    let report = desk.run("merge c --format markdown").ends(1, "").out;
    assert!(report.starts_with("# N = 13: 73720, which DOES NOT MATCH OEIS"), "{report}");
}

#[test]
#[cfg(unix)]
fn a_limit_on_file_size_is_an_error_in_every_command_and_leaves_no_draft() {
    let desk = Desk::new();
    let saved = crate::fixture("schema-1/bench.json");
    let report = format!("report '{}'", saved.display());
    for line in
        [&format!("{report} --plot out.svg"), &format!("{report} -o out"), "info -o out", "list 8 -o out", "8 -o out"]
    {
        desk.shell(&format!("ulimit -f 0; \"$0\" {line}")).ends(2, "cannot write");
        assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 0, "{line}");
    }
}

#[test]
fn an_extension_chooses_the_format_and_one_that_cannot_gets_a_warning() {
    let desk = Desk::new();
    for (line, file, start) in [
        ("8", "q.json", "{"),
        ("8", "q.CSV", "n,solutions"),
        ("info", "q.md", "| item"),
        ("bench 8 --runs 1", "b.json", "{"),
        ("list 4", "l.json", "[["),
        ("list 4", "l.svg", "<svg"),
    ] {
        assert!(!desk.run(&format!("{line} -o {file}")).ends(0, "").err.contains("will hold"));
        assert!(desk.read(file).starts_with(start), "{line} -o {file}");
    }
    for (line, warning) in [
        (
            "list 8 --limit 1 -o one.png",
            "one.png will hold text, not png: this command cannot write png, but --format svg",
        ),
        ("list 8 --limit 1 --format board -o one.SVG", "give --format svg"),
        ("8 --format text -o q.json", "q.json will hold text, not json: give --format json"),
        ("info --format csv -o q.md", "q.md will hold csv, not markdown: give --format markdown"),
        ("8 --format csv -o q.xlsx", "cannot write xlsx"),
        ("bench 8 --runs 1 --plot p.png", "p.png will hold svg, not png"),
        ("12 --timeline t.json", "t.json will hold svg, not json"),
    ] {
        desk.run(line).ends(0, warning);
    }
    desk.pipe("check - -o verdict.json", "2 4 1 3").ends(0, "will hold text, not json");
    for line in
        ["8 -o q.txt", "8 -o q.8", "8 --format json -o q.JSON", "8 --format markdown -o q.md", "12 --timeline t.svg"]
    {
        assert_eq!(desk.run(&format!("{line} --quiet")).ends(0, "").err, "", "{line}");
    }
}

#[test]
fn help_offers_exactly_the_methods_that_a_command_takes() {
    let desk = Desk::new();
    for line in ["count 6", "list 6", "estimate 6", "scaling 6 --runs 1", "bench 6 --runs 1", "verify 6"] {
        let help = desk.run(&format!("{} --help", line.split(' ').next().unwrap())).ok();
        let entry = help.split_once("  --method <").unwrap().1.split_once("[possible").unwrap();
        let offered = entry.1.split_once(']').unwrap().0;
        for method in ["auto", "join", "search", "classic", "bitmask", "sets", "scan"] {
            let works = desk.run(&format!("{line} --method {method}")).code == Some(0);
            assert_eq!(offered.contains(method), works, "{line} --method {method}");
            assert!(works || !entry.0.contains(method), "{line}: {}", entry.0);
        }
    }
}

/// How soon is a matter for benchmarks. But work that never looks for a stop would come to its end here.
#[test]
fn reading_and_planning_look_for_a_stop() {
    let desk = Desk::new();
    desk.run("12 --checkpoint other").ok();
    let control = Control::new();
    control.cancel();
    let counter = Counter::new().control(&control).memory(u64::MAX);
    let board = Board::new(32).unwrap();
    assert!(matches!(counter.clone().skip(desk.path("other")).job(&board), Err(Error::Checkpoint { .. })));
    desk.write("other", &(desk.read("other") + &format!("{:99}\n", "").repeat(200_000)));
    // Read to its end, this long checkpoint would be refused too. So would the split, as too deep.
    for counter in [
        counter.clone().checkpoint(desk.path("other")),
        counter.clone().skip(desk.path("other")),
        counter.clone().method(Method::Classic).split_depth(9),
        counter.clone().method(Method::Search),
        counter.clone().method(Method::Join),
    ] {
        assert!(matches!(counter.job(&board), Err(Error::Cancelled)), "{counter:?}");
    }
    assert!(matches!(counter.estimate(28, 1), Err(Error::Cancelled)));
}
