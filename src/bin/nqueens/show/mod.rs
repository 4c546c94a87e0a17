//! Everything that people see: notes, tables, files of results, plots and the progress bar.

pub mod boards;
pub mod export;
mod html;
pub mod machine;
pub mod page;
pub mod plot;
pub mod progress;
pub mod shell;
pub mod table;

use std::collections::BTreeSet;
use std::fmt::Display;

use nqueens::{Fault, Method, RunTime, Setup, Square, Total};
use textwrap::core::display_width;

use crate::measure::entry::Entry;

/// A line on standard error. Unlike `eprintln!`, it does not panic if nobody is listening.
macro_rules! note {
    ($($arguments:tt)*) => {{
        use std::io::Write;
        std::io::stderr().write_all((format!($($arguments)*) + "\n").as_bytes()).ok();
    }};
}
pub(crate) use note;

/// The same, [`fitted`]. Errors, and commands to copy, are notes: they must stay on one line.
macro_rules! summary {
    ($($arguments:tt)*) => {
        $crate::show::note!("{}", $crate::show::fitted(&format!($($arguments)*)))
    };
}
pub(crate) use summary;

/// The width of text output.
pub const COLUMNS: usize = 80;

/// The text in lines that fit, broken after a semicolon where that will do, or else before a list in brackets.
pub fn fitted(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    let clauses = text.split_inclusive("; ").map(str::trim_end).flat_map(|clause| {
        let is_list = |&at: &usize| clause[at..].split(')').next().is_some_and(|inside| inside.contains(", "));
        let bracket = clause.rfind(" (").filter(is_list).filter(|_| display_width(clause) > COLUMNS);
        bracket.map_or([clause, ""], |at| [&clause[..at], &clause[at + 1..]])
    });
    for clause in clauses.filter(|clause| !clause.is_empty()) {
        match lines.last_mut().filter(|line| display_width(line) + display_width(clause) < COLUMNS) {
            Some(line) => *line = format!("{line} {clause}"),
            None => lines.extend(wrapped(clause, COLUMNS)),
        }
    }
    lines.join("\n")
}

/// Options and sizes have hyphens, so lines end only at spaces, or in a word that is too long for one.
pub fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let options = textwrap::Options::new(columns).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

/// A screenful: of longer text, only its start and its end. More would fill a pipe that a script does not read.
pub fn abridged(text: &str) -> String {
    const AT_EACH_END: usize = 24;
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > 2 * AT_EACH_END + 1 {
        lines.splice(AT_EACH_END..lines.len() - AT_EACH_END, ["..."]);
    }
    lines.join("\n")
}

/// What marks the results of a run that ended early.
pub fn incomplete(cause: &str) -> String {
    format!("INCOMPLETE: {}.", one_line(cause))
}

/// "a", "a and b", "a, b and c".
pub fn listed(items: &[impl Display]) -> String {
    match &items.iter().map(ToString::to_string).collect::<Vec<_>>()[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        few => few.concat(),
    }
}

/// Users' text, without what would break a line, steer a terminal or spoil XML.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// Ascending numbers as they would be typed.
pub fn ranges(numbers: &[usize]) -> String {
    let range =
        |run: &[usize]| if let [first, .., last] = run { format!("{first}..{last}") } else { run[0].to_string() };
    numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(range).collect::<Vec<_>>().join(",")
}

/// Three figures, however few the hours.
pub fn hours(hours: f64) -> String {
    if 0.0 < hours && hours < 1.0 {
        format!("{hours:.*}", (2.0 - hours.log10().floor()) as usize)
    } else {
        three_figures(hours)
    }
}

/// "1 thread", "2 threads".
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Three figures, in the unit that suits.
pub fn time(seconds: f64) -> String {
    let (unit, name) = time_unit(seconds);
    format!("{} {name}", three_figures(seconds / unit))
}

/// The unit that suits a time, in seconds, and its name.
pub fn time_unit(seconds: f64) -> (f64, &'static str) {
    let units = [
        (2.0, 31_557_600.0, "years"),
        (2.0, 86_400.0, "days"),
        (2.0, 3600.0, "h"),
        (5.0, 60.0, "min"),
        (1.0, 1.0, "s"),
        (1.0, 1e-3, "ms"),
    ];
    let (_, unit, name) =
        units.into_iter().find(|(least, unit, _)| seconds >= least * unit).unwrap_or((0.0, 1e-6, "µs"));
    (unit, name)
}

pub fn three_figures(value: f64) -> String {
    let decimals = [99.95, 9.995].iter().filter(|&&least| value < least).count();
    format!("{value:.decimals$}")
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn whole_percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

pub fn gigahertz(megahertz: f64) -> String {
    format!("{:.2}", megahertz / 1000.0)
}

/// CPUs in ascending order, as `--pin` takes them.
pub fn cpu_list(cpus: &[usize]) -> String {
    ranges(&Vec::from_iter(BTreeSet::from_iter(cpus.iter().copied()))).replace("..", "-")
}

pub fn describe_run(method: &str, kernel: &str, threads: usize) -> String {
    let kernel = if kernel == "none" { String::new() } else { format!(", {kernel}") };
    format!("{method}{kernel}, {}", plural(threads, "thread"))
}

/// The same for a count that may have had several runs, with other settings.
pub fn describe_runs(method: Method, runs: &[RunTime]) -> String {
    if let [only] = runs {
        return describe_run(&method.to_string(), only.kernel(), only.threads());
    }
    let describe = |run: &RunTime| {
        let kernel = if run.kernel() == "none" { String::new() } else { format!(" with {}", run.kernel()) };
        format!("{} on {}{kernel}", time(run.elapsed().as_secs_f64()), plural(run.threads(), "thread"))
    };
    format!("{method}: {}", listed(&runs.iter().map(describe).collect::<Vec<_>>()))
}

/// A result's method, with any kernel, split depth and schedule.
pub fn describe_method(entry: &Entry) -> String {
    let kernel = Some(&entry.kernel).filter(|kernel| *kernel != "none");
    let depth = entry.split_depth.map(|depth| format!("depth {depth}"));
    kernel
        .into_iter()
        .chain(&depth)
        .chain(&entry.schedule)
        .fold(entry.method.clone(), |all, part| format!("{all}, {part}"))
}

pub fn describe_entry(entry: &Entry) -> String {
    format!("{}, {}", describe_method(entry), plural(entry.threads, "thread"))
}

/// Its size, and whether it is empty.
pub fn describe_board(entry: &Entry) -> String {
    format!("N = {}{}", entry.n, if entry.constraints.is_some() { " with constraints" } else { "" })
}

pub fn describe_setup(setup: &Setup) -> String {
    describe_run(&setup.method().to_string(), setup.kernel(), setup.threads())
}

/// Says at once what differs from the published counts.
pub fn tell_if_wrong(total: Option<&Total>) {
    if let Some(Err(mismatch)) = total.map(Total::solutions) {
        note!("error: {mismatch}");
    }
}

/// Reports the lines of a checkpoint that failed their checksum.
pub fn warn_of_damage(path: &std::path::Path, lines: &[usize]) {
    if let [first, ..] = lines {
        note!(
            "warning: {}: {} damaged, the first at line {first}; any task lost must be counted again",
            crate::files::name(path),
            plural(lines.len(), "line")
        );
    }
}

pub fn warn_of_unreadable(files: &[(std::path::PathBuf, std::io::Error)]) {
    for (path, cause) in files {
        note!("warning: cannot read {}, so any tasks in it are missing: {cause}", one_line(&crate::files::name(path)));
    }
}

pub fn describe_fault(fault: Fault, size: usize) -> String {
    let name = |square: Square| match ('a'..='z').nth(square.column) {
        Some(file) => format!("{file}{} ({square})", size - square.row),
        None => square.to_string(),
    };
    match fault {
        Fault::Attack(a, b) => {
            let line = if a.row == b.row {
                "row"
            } else if a.column == b.column {
                "column"
            } else {
                "diagonal"
            };
            format!("the queens on {} and {} attack each other along a {line}", name(a), name(b))
        }
        Fault::Blocked(square) => format!("the queen on {} stands on a blocked square", name(square)),
        _ => fault.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_breaks_between_clauses_and_then_between_words() {
        let short = "word ".repeat(9) + "end";
        let long = "word ".repeat(19) + "end";
        assert_eq!(fitted(&format!("a; {short}; {short}")), format!("a; {short};\n{short}"));
        assert_eq!(fitted(&long).lines().map(str::len).collect::<Vec<_>>(), [79, 18]);
    }

    #[test]
    fn times_have_three_figures_and_a_unit() {
        let shown = [0.000_012_34, 0.5, 9.996, 299.0, 600.0, 9000.0, 1e6, 1e8].map(time);
        assert_eq!(shown, ["12.3 µs", "500 ms", "10.0 s", "299 s", "10.0 min", "2.50 h", "11.6 days", "3.17 years"]);
    }
}
