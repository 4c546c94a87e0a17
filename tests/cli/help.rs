//! What a newcomer meets first: the help, mistyped commands, and the end of each command's output.

use crate::Desk;

const COMMANDS: [&str; 13] = [
    "", "count", "verify", "score", "bench", "scaling", "report", "estimate", "merge", "list", "squares", "check",
    "info",
];

#[test]
fn short_help_fits_one_screen_with_its_examples_near_the_top() {
    for command in COMMANDS {
        let help = Desk::new().run(&format!("{command} -h")).ok();
        assert!(help.lines().count() <= 24 && help.lines().all(|line| line.len() <= 80), "{help}");
        assert!(command == "info" || help.lines().take(7).any(|line| line == "Examples:"), "{help}");
    }
    assert!(Desk::new().run("").ends(2, "Examples:").err.lines().count() <= 24);
}

#[test]
fn the_examples_in_the_help_are_understood() {
    let desk = Desk::new();
    for command in COMMANDS {
        let help = desk.run(&format!("{command} --help")).ok();
        for example in help.lines().filter_map(|line| line.strip_prefix("  nqueens ")) {
            // Arguments are read in order, so a wrong one is refused before the help is reached.
            desk.run(&format!("{} --help", example.split("  ").next().unwrap())).ok();
        }
    }
}

#[test]
fn the_usage_line_shows_what_a_command_cannot_do_without() {
    for (command, needed) in [("bench", "<SIZES|--board"), ("estimate", "<N|--board"), ("report", "<FILE|--references")]
    {
        let help = Desk::new().run(&format!("{command} -h")).ok();
        assert!(help.lines().any(|line| line.starts_with("Usage:") && line.contains(needed)), "{help}");
        Desk::new().run(command).refused(needed);
    }
}

#[test]
fn long_help_has_every_option_under_a_heading() {
    for command in COMMANDS {
        let help = Desk::new().run(&format!("{command} --help")).ok();
        let loose = help.split_once("\nOptions:\n").unwrap().1.split(":\n").next().unwrap();
        let mut options = loose.lines().filter(|line| line.trim_start().starts_with('-'));
        assert!(options.all(|line| line.contains("--help") || line.contains("--version")), "{help}");
        assert!(help.contains("\nOutput:\n"), "{help}");
    }
}

#[test]
fn help_names_only_the_values_that_a_command_takes() {
    let desk = Desk::new();
    for command in COMMANDS {
        let help = desk.run(&format!("{command} --help")).ok();
        assert_eq!(help.contains("bfile"), ["", "count", "squares"].contains(&command), "{help}");
        assert!(!help.contains(if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" }), "{help}");
    }
}

#[test]
fn a_mistyped_command_is_answered_with_the_one_that_was_meant() {
    for (line, meant) in [
        ("benchmark", "bench"),
        ("scale", "scaling"),
        ("verfy", "verify"),
        ("verfy 20", "verify"),
        ("Score", "score"),
        ("cuont 8 -j 2", "count"),
        ("burnin", "verify --time-limit 1h"),
    ] {
        Desk::new().run(line).refused(&format!("did you mean `nqueens {meant}`?"));
    }
    for unlike in ["xyzzy", "solve", "test", "stress"] {
        assert!(!Desk::new().run(unlike).ends(2, unlike).err.contains("did you mean"), "{unlike}");
    }
}

#[test]
fn a_saved_table_says_when_and_where_it_was_made_and_one_on_the_screen_does_not() {
    let desk = Desk::new();
    let version = concat!("nqueens ", env!("CARGO_PKG_VERSION"));
    let is_dated = |text: &str| ["Date: 2", "Machine: ", version].iter().all(|part| text.contains(part));
    for line in ["7..8", "8 --classes", "verify 4", "bench 8 --runs 1", "scaling 8 --runs 1", "estimate 8", "info"] {
        assert!(!desk.run(line).ok().contains("Machine: "), "{line}");
        for file in ["table.txt", "table.md"] {
            desk.run(&format!("{line} -o {file}")).ok();
            assert!(is_dated(&desk.read(file)), "{line}: {}", desk.read(file));
        }
    }
    desk.run("8 -o bare.txt").ok();
    assert_eq!(desk.read("bare.txt"), "92\n");
    #[cfg(target_os = "linux")]
    assert!(is_dated(&desk.shell("\"$0\" 7..8 >redirected; cat redirected").ok()));
}

#[test]
fn a_timing_ends_with_its_result_and_then_what_to_do() {
    let text = Desk::new().run("bench 8 --method search --runs 2").ok();
    let ending = Vec::from_iter(text.rsplit("\n\n").next().unwrap().lines());
    assert!(ending.len() <= 3 && ending[0].starts_with("N = 8 took "), "{text}");
    // Which doubt is gravest depends on the machine and the build.
    assert!(["measure again.", "use a larger N."].iter().any(|advice| text.trim_end().ends_with(advice)), "{text}");
}
