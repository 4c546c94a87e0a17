//! The help: a screenful for `-h`, and every option under its heading for `--help`.

use clap::builder::Styles;
use clap::{Arg, Command};

/// Each heading with its options, in order. An option that has a heading of its own keeps that.
const HEADINGS: [(&str, &str); 7] = [
    ("Counting", "method classes double_check limit unique row seed references time_limit"),
    ("Timing", "runs warmup duration per_core"),
    ("Fixed queens and blocked squares", "queen block board"),
    ("Hardware", "threads pin kernel device memory"),
    ("Splitting a search", "split_depth schedule branching"),
    ("Checkpoints and shards", "resume checkpoint no_checkpoint shard skip"),
    ("Output", "output format plot timeline label quiet"),
];

const EXIT_CODES: &str = "Exit codes: 0 done, 1 a wrong result, 2 bad usage or a bad file, 3 incomplete.";

/// Examples as they are typed after `nqueens`, each with what it is for.
type Examples = &'static [(&'static str, &'static str)];

/// A command's examples, and the options that `-h` has room for.
fn essentials(command: &str) -> (Examples, &'static str) {
    match command {
        "nqueens" => (
            &[
                ("18", "count on every core"),
                ("1..20", "a table, checked against published counts"),
                ("score", "benchmark this machine"),
                ("verify", "reproduce the published counts"),
                ("scaling", "see how threads scale, and what limits them"),
            ],
            "threads output",
        ),
        "count" => (
            &[
                ("18", "count on every core"),
                ("8..14 --classes", "a table, with the counts up to symmetry"),
                ("8 --queen b4", "the solutions that have a queen on b4"),
                ("23 --resume", "carry on a long count that was stopped"),
            ],
            "threads resume output",
        ),
        "verify" => (
            &[
                ("verify", "every method, as far as N = 18"),
                ("verify 20", "N = 20, by the methods that are fast enough"),
                ("verify --time-limit 1h", "a burn-in, which names a CPU that errs"),
            ],
            "time_limit output",
        ),
        "score" => (
            &[
                ("score", "rate one thread, and all threads"),
                ("score -o mine.json", "save the score, for `nqueens report`"),
                ("score --per-core", "find a slow CPU"),
            ],
            "duration per_core output",
        ),
        "bench" => (
            &[
                ("bench 14..17", "time the join and the search"),
                ("bench 18 --method join -j 1,2", "time two thread counts"),
            ],
            "threads runs output plot",
        ),
        "scaling" => (
            &[
                ("scaling --plot s.svg", "choose a board, and draw the curve"),
                ("scaling 19 -j 1..4", "N = 19 on 1 to 4 threads"),
            ],
            "threads output plot",
        ),
        "report" => (&[("report *.json -o r.html", "put saved results on one page")], "references output plot"),
        "estimate" => (&[("estimate 24", "what N = 24 would take here")], "threads memory time_limit output"),
        "merge" => (
            &[
                ("merge q24", "add up the checkpoints in a folder"),
                ("merge q24 --audit 10", "also count ten of their tasks again"),
            ],
            "audit output",
        ),
        "list" => (
            &[
                ("list 8 --limit 2", "show two boards"),
                ("list 8 --unique -o boards.svg", "draw one of each symmetry class"),
            ],
            "limit unique queen output",
        ),
        "squares" => (
            &[("squares 12 --plot heat.svg", "draw a heat map"), ("squares 16 --row 1", "only the first row")],
            "row output plot",
        ),
        "check" => (&[("check boards.txt", "check every board in a file")], "output quiet"),
        _ => (&[], "output format"),
    }
}

/// Lays out the help of a command and of those under it. Nothing here changes how arguments are read.
pub fn arrange(command: Command, is_brief: bool) -> Command {
    let (examples, main_options) = essentials(command.get_name());
    let command = command.mut_subcommands(|own| arrange(own, is_brief));
    let command = if examples.is_empty() { command } else { command.before_help(describe(examples)) };
    let top = "{about}\n\n{usage-heading} {usage}\n\n{before-help}".to_owned();
    if !is_brief {
        return with_headings(command).after_help(EXIT_CODES).help_template(top + "{all-args}{after-help}");
    }

    let is_main = |option: &Arg| option.is_positional() || main_options.split(' ').any(|id| option.get_id() == id);
    let command =
        command.mut_args(|option| if is_main(&option) { option.help_heading(None) } else { option.hide(true) });
    if !command.has_subcommands() {
        let more = format!("`nqueens {} --help` lists every option.", command.get_name());
        return command.after_help(more).help_template(top + "{all-args}{after-help}");
    }
    let names = Vec::from_iter(command.get_subcommands().map(Command::get_name)).join(", ");
    let more = format!("{} {names}\n\nFor more, run `nqueens --help` or `nqueens COMMAND -h`.", heading("Commands:"));
    command.after_help(more).help_template(top + &heading("Options:") + "\n{options}{after-help}")
}

fn with_headings(mut command: Command) -> Command {
    let options = HEADINGS.into_iter().flat_map(|(heading, ids)| ids.split(' ').map(move |id| (heading, id)));
    for (place, (heading, id)) in options.enumerate() {
        // Changing an option moves it to the end, and headings come in the order of their first options.
        if command.get_arguments().any(|option| option.get_id() == id && option.get_help_heading().is_none()) {
            command = command.mut_arg(id, |option| option.help_heading(heading).display_order(place));
        }
    }
    command
}

fn heading(words: &str) -> String {
    let style = *Styles::default().get_header();
    format!("{style}{words}{style:#}")
}

fn describe(examples: Examples) -> String {
    let width = examples.iter().map(|(words, _)| words.len()).max().unwrap_or(0);
    let lines = examples.iter().map(|(words, purpose)| format!("\n  nqueens {words:width$}  {purpose}"));
    heading("Examples:") + &String::from_iter(lines)
}
