//! `list`, `check`, and boards with constraints.

use std::io::{BufRead, BufReader};

use crate::{Desk, Ran};

#[test]
fn each_format_looks_as_promised() {
    let desk = Desk::new();
    for (format, expected) in [
        ("board", ".Q..\n...Q\nQ...\n..Q.\n\n..Q.\nQ...\n...Q\n.Q..\n"),
        ("matrix --limit 1", "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0\n"),
        ("columns", "2 4 1 3\n3 1 4 2\n"),
        ("json --unique", "[[\".Q..\",\"...Q\",\"Q...\",\"..Q.\"]]\n"),
        ("json --limit 0", "[]\n"),
    ] {
        assert_eq!(desk.run(&format!("list 4 --format {format}")).ok(), expected);
    }
    assert_eq!(desk.run("list 0 --format json").ok(), "[[]]\n");
}

#[test]
fn every_method_lists_the_same_and_check_reads_it_back() {
    let desk = Desk::new();
    for format in ["board", "matrix", "columns", "json"] {
        for (options, verdict) in [
            ("1", "1 board: it is"),
            ("10", "724 boards: all"),
            ("9 --unique --limit 40", "40 boards: all"),
            ("8 --block a8", "88 boards: all"),
        ] {
            let listed = desk.run(&format!("list {options} --format {format} -j 3")).ok();
            for method in ["scan", "sets", "bitmask"] {
                assert_eq!(desk.run(&format!("list {options} --format {format} --method {method}")).ok(), listed);
            }
            assert!(desk.pipe("check -", &listed).ok().starts_with(verdict), "{options} as {format}");
        }
    }
}

#[test]
fn a_sheet_has_every_queen_and_a_large_one_needs_a_limit() {
    let desk = Desk::new();
    let queens = |line| {
        let svg = desk.run(line).ok();
        roxmltree::Document::parse(&svg)
            .unwrap()
            .descendants()
            .filter(|node| node.attribute("href") == Some("#queen"))
            .count()
    };
    assert_eq!(
        [queens("list 8 --format svg"), queens("list 11 --format svg --limit 1001"), queens("list 3 --format svg")],
        [92 * 8, 1001 * 11, 0]
    );
    desk.run("list 11 --format svg").refused("--limit");
}

#[test]
fn naucks_puzzle_has_its_two_solutions_however_it_is_given() {
    let desk = Desk::new();
    desk.write("grid", "........\n........\n........\n...Q....\n.Q......\n........\n........\n........\n");
    for position in ["8 --queen b4 --queen d5", "8 --queen 5,2 --queen D5", "--board grid"] {
        assert_eq!(desk.run(&format!("list {position} --format columns")).ok(), "5 1 8 4 2 7 3 6\n5 7 1 4 2 8 6 3\n");
        let result = &desk.run(&format!("{position} --format json --double-check")).json()["results"][0];
        assert_eq!([&result["solutions"], &result["published"]], ["2", "unknown"]);
    }
    desk.run("9 --board grid").refused("8 x 8");
}

#[test]
fn queens_that_attack_each_other_give_zero_and_a_note() {
    for method in ["auto", "search", "scan"] {
        let ran = Desk::new().run(&format!("8 --queen a1 --queen c3 --method {method}"));
        assert_eq!(ran.ends(0, "c3 (6,3) and a1 (8,1) attack each other").out, "0\n");
    }
}

#[test]
fn check_names_each_fault_and_refuses_what_is_not_boards() {
    let desk = Desk::new();
    let report = desk.pipe("check -", "2 4 1 3\n2 4 2 3\n\n.Q..\n....\nQ...\n..Q.\n").ends(1, "").out;
    let expected = "board 2, line 2: the queens on b4 (1,2) and b2 (3,2) attack each other along a column \
        (read as 4 x 4, counting from 1)\nboard 3, line 4: row 2 has no queen (read as 4 x 4)\n3 boards: 2 failed\n";
    assert_eq!(report, expected);
    for input in ["", "a title\n", "[]"] {
        desk.pipe("check -", input).refused("no board");
    }
    desk.pipe("check -", "2 4 1 3\n2 4 1 9\n").refused("line 2: column 9");
}

#[test]
fn boards_as_other_programs_print_them_get_the_right_verdict() {
    let desk = Desk::new();
    for (name, code, verdict) in [
        ("bars-blank-attacking", 1, "1 board: 1 failed"),
        ("hash-empty-attacking", 1, "1 board: 1 failed"),
        ("skipped-labelled", 1, "2 boards: 1 failed"),
        ("skipped-atoms", 1, "2 boards: 1 failed"),
        ("numbered-valid", 0, "2 boards: all"),
        ("json-then-total", 0, "2 boards: all"),
    ]
    .into_iter()
    .chain(
        ["bars-blank", "underscore", "numpy", "python-rows", "minizinc", "squares", "ruled-dots", "flat-matrix"]
            .map(|form| (form, 0, "1 board: it is")),
    ) {
        desk.write(name, &board_file(name));
        assert!(desk.run(&format!("check {name}")).ends(code, "").out.contains(verdict), "{name}");
    }
    assert_eq!(desk.pipe("--board -", &board_file("underscore-puzzle")).ok(), "2\n");
    assert_eq!(desk.pipe("check -", &board_file("x-queen")).ok(), "1 board: it is a solution\n");
    assert!(desk.pipe("check -", "*.\n.*").ends(1, "").out.contains("(read as 2 x 2, with '*' for a queen)"));
    desk.pipe("--board -", &board_file("x-queen")).refused("write Q for a queen, or x to block");
    let blocked = board_file("x-queen").to_lowercase();
    assert_eq!(desk.pipe("--board -", &blocked).ends(0, "x marks a blocked square").out, "37\n");
}

#[test]
fn a_wrong_board_in_a_form_that_is_not_read_is_refused_and_never_skipped() {
    let desk = Desk::new();
    for (form, line) in [("algebraic", 2), ("digits", 2), ("fen", 6)] {
        let refusal = format!("line {line}: this could be part of a board");
        desk.pipe("check -", &board_file(&format!("skipped-{form}"))).refused(&refusal);
    }
    desk.pipe("check -", &board_file("skipped-numpy")).refused("line 2: column 0 is off the board");
    assert_eq!(desk.pipe("check -", &board_file("pairs-valid")).ok(), "2 boards: all are solutions\n");
    assert_eq!(desk.pipe("check -", &board_file("coloured-valid")).ok(), "1 board: it is a solution\n");
    let empty = desk.pipe("check -", r#"{"n": 8, "queens": []}"#).ends(1, "").out;
    assert_eq!(empty, "board 1, line 1: row 1 has no queen (read as 8 x 8)\n1 board: 1 failed\n");
}

#[test]
fn the_summary_counts_the_lines_that_were_skipped() {
    let text = "My boards\n\n# by hand\n----\n4\n2 4 1 3\n\na b c d\n.Q..\n...Q\nQ...\n..Q.\n====\nTotal: 2\n";
    assert_eq!(Desk::new().pipe("check -", text).ok(), "2 boards: all are solutions; 7 lines skipped\n");
}

#[test]
fn a_partial_board_is_taken_as_people_type_it() {
    let desk = Desk::new();
    let completions = "5 1 8 4 2 7 3 6\n5 7 1 4 2 8 6 3\n";
    for (size, text, note) in [
        ("8", "b4 d5", ""),
        ("8", "B4, D5", ""),
        ("", "N = 8\nb4 d5", ""),
        ("", r#"{"n": 8, "queens": ["b4", "d5"]}"#, ""),
        ("", r#"{"queens": ["b4", "d5"], "n": 8}"#, ""),
        ("8", "(5,2) (4,4)", "count from 1, so that its first queen is on 4,4"),
        ("", "[-1, -1, -1, 3, 1, -1, -1, -1]", "count from 0, so that its first queen is on 4,4"),
        ("8", "[None, None, None, 3, 1, None, None, None]", "count from 0"),
        ("", "null null null 3 1 null null null", "count from 0"),
    ] {
        assert_eq!(desk.pipe(&format!("list {size} --board - --format columns"), text).ends(0, note).out, completions);
    }
    assert_eq!(desk.run("list 8 --board 'b4 d5' --format columns").ok(), completions);
    let corner = desk.run("8 --queen a8").ok();
    for typed in ["a8", "[[0,0]]", "'0 -1 -1 -1 -1 -1 -1 -1'", r#"'{"n": 8, "queens": [[0, 0]]}'"#] {
        assert_eq!(desk.run(&format!("8 --board {typed}")).ok(), corner, "{typed}");
    }
    assert_eq!(desk.run("8 --board '-1 -1 -1 3 1 -1 -1 -1'").ok(), "2\n");
    for blocks in [r#"{"n": 8, "blocked": [[0, 0], [1, 4]]}"#, "Blocked squares: b4 d5", r#"{"holes": [[5,2],[4,4]]}"#]
    {
        desk.pipe("8 --board -", blocks).refused("--block");
    }
    // A 0 or an N shows how a list counts.
    for text in ["4 None 0 None None None None None", "5 -1 8 -1 -1 -1 -1 -1"] {
        let ran = desk.pipe("--board - --quiet", text);
        let square = if text.contains('0') { "3,1" } else { "3,8" };
        assert_eq!([ran.out, ran.err], [desk.run(&format!("8 --queen 1,5 --queen {square}")).ok(), String::new()]);
    }
    desk.pipe("--board -", "b4 d5").refused("unless N is given");
    desk.pipe("9 --board -", "-1 -1 -1 3 1 -1 -1 -1").refused("N is 9, but the board is 8 x 8");
    desk.run("8 --board 'my puzzle'").refused("not a file");
}

fn board_file(name: &str) -> String {
    std::fs::read_to_string(crate::fixture(&format!("boards/{name}.txt"))).unwrap()
}

#[test]
fn a_closed_pipe_ends_an_endless_list_quietly() {
    for method in ["auto", "bitmask"] {
        let desk = Desk::new();
        let mut child = desk.spawn(&format!("list 24 --method {method}"));
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap().len(), 24);
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).ends(0, "").err, "");
    }
}

#[test]
#[cfg(unix)]
fn a_signal_ends_a_list_between_solutions_and_leaves_no_draft() {
    let desk = Desk::new();
    let script =
        "\"$0\" list 32 --method scan -o out & until [ -n \"$(ls -A)\" ]; do :; done; sleep 1; kill $!; wait $!";
    desk.shell(script).ends(3, "stopped by a signal");
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 0);
}
