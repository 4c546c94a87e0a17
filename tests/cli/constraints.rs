//! The join on boards with constraints, and the ways to name squares and sequences.

use serde_json::json;

use crate::Desk;
use crate::evidence::merged;

#[test]
fn the_join_takes_shards_a_double_check_audits_and_the_least_memory() {
    let desk = Desk::new();
    for board in ["14 --queen 1,3", "15 --block a1 --block center", "16 --queen 2,2 --queen 9,4 --block 5,6"] {
        let expected = desk.run(&format!("{board} --method search")).ok();
        let name = &board[..2];
        for shard in [1, 2] {
            desk.run(&format!("{board} --method join --double-check --shard {shard}/2 --checkpoint {name}-{shard}"))
                .ok();
        }
        let result = merged(&desk, &format!("{name}-1 {name}-2 --audit 5 --each level --auditor plain"));
        assert_eq!(
            json!([result["solutions"], result["method"], result["double_check"]]),
            json!([expected.trim(), "join", true])
        );

        let refusal = desk.run(&format!("{board} --method join -j 2 --memory 3MiB")).ends(2, "needs at least").err;
        let least = refusal.split("at least ").nth(1).unwrap().split(' ').next().unwrap();
        assert_eq!(desk.run(&format!("{board} --method join -j 2 --memory {least}MiB")).ok(), expected);
    }
}

#[test]
fn auto_takes_the_join_unless_the_search_is_quick_or_is_asked_for() {
    let desk = Desk::new();
    let queens =
        |count: usize| (0..count).map(|row| format!(" --queen {},{}", row + 1, 2 * row + 2)).collect::<String>();
    for (board, method) in [
        ("18 --block a1".to_owned(), "join"),
        ("18 --queen 1,9".to_owned(), "join"),
        ("18 --block a1 --split-depth 2".to_owned(), "search"),
        ("14 --queen 1,3".to_owned(), "search"),
        (format!("24{}", queens(10)), "search"),
    ] {
        let result = desk.run(&format!("{board} --shard 1/5000 --checkpoint c --format json")).results().remove(0);
        assert_eq!(result["method"], method, "{board}");
        std::fs::remove_file(desk.path("c")).unwrap();
    }
    // A count that has begun keeps its method.
    desk.run("18 --block a1 --method search --shard 1/5000 --checkpoint c").ok();
    assert_eq!(desk.run("18 --block a1 --shard 2/5000 --checkpoint c --format json").results()[0]["method"], "search");
}

#[test]
fn auto_takes_the_join_for_large_boards_that_keep_to_the_colours() {
    let desk = Desk::new();
    let count = |line: &str| {
        let result = desk.run(&format!("{line} -j 2 --format json")).results().remove(0);
        json!([result["solutions"], result["method"]])
    };
    // Each row and column has squares of one colour only.
    desk.write("lines", &std::fs::read_to_string(crate::fixture("boards/one-colour-lines-32.txt")).unwrap());
    assert_eq!(count("--board lines --memory 64MiB"), json!(["1355175", "join"]));
    desk.write("black", &format!("{}\n{}\n", ".x".repeat(15), "x.".repeat(15)).repeat(15));
    assert_eq!(count("--board black"), json!(["0", "join"]));
}

#[test]
fn each_method_estimates_a_board_with_constraints() {
    let desk = Desk::new();
    let count: f64 = desk.run("12 --queen 1,5").ok().trim().parse().unwrap();
    for method in ["join", "search", "search --branching fewest"] {
        let ran = desk.run(&format!("estimate 12 --queen 1,5 --seed 1 --method {method} --format json"));
        let result = ran.results().remove(0);
        let estimate: f64 = result["estimated_solutions"].as_str().unwrap().parse().unwrap();
        assert!((0.8..1.25).contains(&(estimate / count)) && result["constraints"] == "queens 1,5", "{result}");
    }
    assert!(!desk.run("estimate 8 --block a1").ok().contains("published"));
}

#[test]
fn sizes_that_lack_a_square_are_left_out_with_a_note() {
    let desk = Desk::new();
    assert_eq!(desk.run("9 --queen Centre").ok(), desk.run("9 --queen 5,5").ok());
    let some = desk.run("1..6 --queen 1,3 --format bfile").ends(0, "no square 1,3 for N = 1 and 2");
    assert_eq!(some.out, "3 0\n4 1\n5 2\n6 1\n");
    let odd = desk.run("4..7 --queen center --format bfile").ends(0, "N = 4 and 6").ends(0, "gaps");
    assert_eq!(odd.out, "5 2\n7 8\n");
    assert!(desk.run("2..3 --queen 1,3").ok().contains("solutions"));
    desk.run("1..2 --queen 1,3").refused("1,3");
}

#[test]
fn a_b_file_has_each_size_and_its_count_or_its_classes() {
    let desk = Desk::new();
    assert_eq!(desk.run("6,4-5 --format bfile").ok(), "4 2\n5 10\n6 4\n");
    assert_eq!(desk.run("8 --classes --format BFILE").ok(), "8 12\n");
    for command in ["verify 4", "estimate 8", "bench 8", "scaling 8", "score", "info"] {
        desk.run(&format!("{command} --format bfile")).refused("is for the sequences");
    }
}

#[test]
fn drawn_boards_mark_given_queens_and_blocked_squares() {
    let desk = Desk::new();
    let sheet = desk.run("list 8 --queen b4 --queen d5 --block a1 --block 1,2 --format svg").ok();
    assert_eq!([r##"href="#given""##, r##"href="#queen""##].map(|kind| sheet.matches(kind).count()), [4, 12]);
    assert!(
        sheet.contains(r##"<use href="#given" x="1" y="4"/>"##)
            && sheet.contains("M1.2 0.2l")
            && sheet.contains("M0.2 7.2l")
    );
    let plain = desk.run("list 6 --format svg").ok();
    assert!(!plain.contains("given") && !plain.contains("blocked"));
}
