//! `squares`.

use serde_json::json;

use crate::Desk;
use crate::long_runs::miscounted;

#[test]
fn every_format_has_the_counts_that_fixed_queens_give() {
    let desk = Desk::new();
    let counts: Vec<String> =
        (1..=9).map(|column| desk.run(&format!("9 --queen 7,{column}")).ok().trim().to_owned()).collect();
    assert_eq!(desk.run("squares 9 --row 7").ends(0, "they add up to").out, counts.join(" ") + "\n");
    assert_eq!(desk.run("squares 9").ends(0, "equals its transpose").out.lines().nth(6).unwrap(), counts.join(" "));
    let second = desk.run("squares 9 --row 7 --format json").results().remove(1);
    assert_eq!(json!([second["n"], second["row"], second["column"], second["solutions"]]), json!([9, 7, 2, counts[1]]));
    for (format, line) in [
        ("csv", format!("\n9,7,2,{},join,", counts[1])),
        ("markdown", format!("| 7 | 2 | {} |", counts[1])),
        ("bfile", format!("\n56 {}\n", counts[1])),
    ] {
        assert!(desk.run(&format!("squares 9 --format {format}")).ok().contains(&line), "{format}");
    }
    assert_eq!(
        ["0", "1", "2"].map(|size| desk.run(&format!("squares {size} --plot p.svg")).ok()),
        ["", "1\n", "0 0\n0 0\n"]
    );
    // It is too wide for a grid.
    assert!(desk.run("squares 14 --row 1").ok().lines().all(|line| line.len() <= 80));
    assert_eq!(desk.run("squares 15 --row 1").ok().lines().count(), 16);
}

#[test]
fn the_heat_map_has_a_rectangle_for_each_square() {
    let desk = Desk::new();
    desk.run("squares 8 --plot map.svg").ok();
    let map = desk.read("map.svg");
    assert!(map.matches("<rect").count() == 1 + 64 && map.contains("palest: 4; darkest: 18"), "{map}");
}

#[test]
fn a_checkpoint_is_resumed_from_any_line_and_a_wrong_record_is_caught() {
    let desk = Desk::new();
    let expected = desk.run("squares 12 --checkpoint c").ok();
    let journal = desk.read("c");
    let tasks = journal.matches("\ntask ").count();
    for kept in [3, 10, tasks / 2] {
        desk.write("c", &journal.split_inclusive('\n').take(kept).collect::<String>());
        assert_eq!(desk.run("squares 12 --checkpoint c").ok(), expected);
        assert_eq!(desk.read("c").matches("\ntask ").count(), tasks);
    }
    desk.write("bad", &miscounted(&journal, |count| count + 8));
    assert!(desk.run("squares 12 --checkpoint bad").ends(1, "but OEIS A000170 gives 14200").out.is_empty());
    desk.run("squares 16 --checkpoint late --time-limit 0s").ends(3, "to resume");

    desk.run("merge c").refused("counts by square");
    for other in ["12 --checkpoint c", "squares 12 --row 1 --checkpoint c", "squares 11 --checkpoint c"] {
        desk.run(other).refused("other work");
    }
    desk.run("squares 8 --row 9").refused("has no row 9");
}

#[test]
fn saved_checkpoints_of_squares_and_of_constraints_still_mean_the_same() {
    let desk = Desk::new();
    let tasks = |journal: &str| {
        let lines = journal.lines().filter_map(|line| line.strip_prefix("task "));
        lines
            .map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" "))
            .collect::<std::collections::BTreeSet<_>>()
    };
    for (name, command) in [
        ("squares-14", "squares 14 --row 1"),
        ("squares-15", "squares 15 --row 2"),
        ("corner-12", "12 --block a1 --method join --double-check"),
        ("queen-13", "13 --queen 1,7 --method join --double-check"),
    ] {
        let saved = std::fs::read_to_string(crate::fixture(&format!("checkpoint-2/{name}.txt"))).unwrap();
        desk.write("saved", &saved);
        let fresh = desk.run(&format!("{command} --checkpoint {name}")).ok();
        assert_eq!(desk.run(&format!("{command} --checkpoint saved")).ok(), fresh);
        assert_eq!(tasks(&desk.read(name)), tasks(&saved));
    }
}
