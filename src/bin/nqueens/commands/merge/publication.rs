//! The report that one would publish with a count: all that others need to judge it, and to check it again.

use std::path::PathBuf;

use nqueens::{Agreement, Auditor, Control, Error, Merged, Method, SetAside, Source, Total};

use super::credits::{Contribution, contributions, describe_audit, uncredited};
use super::findings::Findings;
use super::options::Args;
use crate::files;
use crate::report::counted::verdict;
use crate::show::progress::Progress;
use crate::show::shell;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::{Table, escape_markdown};
use crate::show::{describe_board, hours, note, one_line, percent, plural};

/// The audit that is suggested to readers, if none was made.
const USUAL_AUDIT: usize = 20;

/// An audit of more tasks than this does not name them.
const MOST_NAMED: usize = 500;

const PASSED: &str = "passed";
const FAILED: &str = "FAILED";
const NOT_MADE: &str = "not made";

pub fn write(args: &Args, findings: &Findings, total: &Total, control: &Control) -> String {
    let Findings { inputs, merged, counted, .. } = *findings;
    let files = inputs.paths.iter().zip(&inputs.digests).map(|(path, digest)| [files::name(path), digest.clone()]);
    let board = describe_board(&counted.entry);
    let title = match total.published() {
        Agreement::Mismatch => format!("# {board}: {}, which {}", total.found(), verdict(merged.board(), total)),
        _ => format!("# {board}: {} solutions", total.found()),
    };
    let sections = [
        (title, introduction(findings, total)),
        ("## Checks".to_owned(), checks(args, findings, total, control).markdown()),
        ("## Subtotals by level".to_owned(), levels(merged, total).markdown()),
        ("## Machines".to_owned(), machines(merged).markdown()),
        ("## Audits on record".to_owned(), audits(merged)),
        ("## Records set aside".to_owned(), set_aside(merged)),
        ("## Files".to_owned(), Table::new([Words("file"), Words("SHA-256")], files).markdown()),
        ("## To check it again".to_owned(), commands(args, findings)),
    ];
    let sections = sections.into_iter().filter(|(_, body)| !body.is_empty());
    sections.map(|(heading, body)| format!("{heading}\n\n{body}")).collect::<Vec<_>>().join("\n")
}

fn introduction(&Findings { merged, counted, .. }: &Findings, total: &Total) -> String {
    let setup = merged.setup();
    let dates = merged.runs().map(|(run, _)| run.date()).collect::<Vec<_>>();
    let scheme = setup.scheme().map(|scheme| format!(" of scheme {scheme}")).unwrap_or_default();
    let tasks = plural(merged.tasks(), "task");
    let spent = hours(merged.core_hours());
    let sentences = [
        counted.entry.constraints.as_ref().map(|squares| format!("The board has, by row and column, {squares}.")),
        total
            .classes()
            .map(|classes| format!("Up to rotation and reflection there are {} classes.", classes.distinct())),
        Some(format!(
            "Counted by the {} method of nqueens, as {tasks}{scheme}, in {spent} core-hours.",
            setup.method()
        )),
        dates.first().zip(dates.last()).map(|(first, last)| {
            if first == last {
                format!("The count began at {first}.")
            } else {
                format!("The runs began from {first} to {last}.")
            }
        }),
        Some(format!("Merged by nqueens {}.", env!("CARGO_PKG_VERSION"))),
    ];
    sentences.into_iter().flatten().map(|sentence| escape_markdown(&one_line(&sentence)) + "\n").collect()
}

/// A failed second pass or audit leaves no total, and so no report.
fn checks(args: &Args, findings: &Findings, total: &Total, control: &Control) -> Table {
    let board = findings.merged.board();
    let published = match (total.solutions(), board.published_source()) {
        (Err(Error::WrongCount(dispute)), _) if total.is_disputed() => ("DIFFERS", dispute),
        (Err(wrong), _) => (FAILED, wrong.to_string()),
        (Ok(_), Some(Source::Oeis)) => (PASSED, "It is the count in OEIS A000170.".to_owned()),
        (Ok(_), Some(source)) => (PASSED, format!("It equals {source}.")),
        (Ok(_), None) => (NOT_MADE, "No count is published for this board.".to_owned()),
    };
    let second = match total.is_double_checked() {
        true => (PASSED, "Other tasks gave the same subtotal in every level."),
        false => (NOT_MADE, "count --double-check adds it."),
    };
    let divisible = match total.is_divisible() {
        Some(divides) => (
            if divides { PASSED } else { FAILED },
            "With the half-turn solutions (A032522) and twice the quarter-turn ones (A033148), it must be a multiple of 8.",
        ),
        None => (NOT_MADE, "It needs an empty board of two rows or more."),
    };
    let audit = |auditor, otherwise: &str| {
        describe_audit(findings, auditor).map_or((NOT_MADE, otherwise.to_owned()), |audit| (PASSED, audit + "."))
    };
    let for_plain = match findings.merged.setup().method() {
        Method::Join => "merge --audit with --auditor plain adds it.",
        _ => "It is for the tasks of the join.",
    };
    let checks = [
        ("Published count", published),
        ("Second pass", (second.0, second.1.to_owned())),
        ("Audit", audit(Auditor::Same, "merge --audit adds it.")),
        ("Audit by other code", audit(Auditor::Plain, for_plain)),
        ("Divisibility", (divisible.0, divisible.1.to_owned())),
        ("Sampled estimate", against_estimate(args, findings, total, control)),
    ];
    let audited = findings.merged.audited_tasks().take_while(|_| findings.merged.audited() <= MOST_NAMED);
    let audited = audited.reduce(|all, task| format!("{all}, {task}"));
    let checks = checks.into_iter().chain(faulty_runs(findings.merged));
    let rows = checks.map(|(check, (result, detail))| [check.to_owned(), result.to_owned(), detail]);
    Table::new([Words("check"), Words("result"), Words("detail")], rows)
        .with_notes(audited.map(|tasks| format!("Audited tasks: {tasks}.")))
}

/// A line for each run that has miscounted. There is a total only once nothing rests on its word.
fn faulty_runs(merged: &Merged) -> impl Iterator<Item = (&'static str, (&'static str, String))> {
    merged.doubts().iter().map(|doubt| {
        let machine = doubt.run().map(|run| format!(", by {run},")).unwrap_or_default();
        let cover = "Other runs have counted all its tasks, and no audit of its own is taken as evidence.";
        ("Faulty run", (PASSED, format!("Run {}{machine} has miscounted. {cover}", doubt.id())))
    })
}

/// A fresh sample owes nothing to the files. It is right only 19 times in 20, so it cannot fail a count.
fn against_estimate(args: &Args, findings: &Findings, total: &Total, control: &Control) -> (&'static str, String) {
    let board = findings.merged.board();
    let setup = findings.merged.setup();
    let counter = args.counter(control).method(setup.method());
    let progress = Progress::new("sampling".to_owned(), args.results.to.quiet);
    let estimate = match progress.follow(control, || counter.estimate_board(board, findings.merged.seed())) {
        Ok(estimate) => estimate,
        Err(reason) => return (NOT_MADE, reason.to_string()),
    };
    let solutions = estimate.solutions();
    let found = total.found() as f64;
    let low = solutions.low();
    let high = solutions.high();
    let samples = plural(estimate.samples(), "new sample");
    let detail =
        format!("{samples} gave {:.3e}, with a 95% interval of {low:.3e} to {high:.3e}.", solutions.estimate());
    // Samples that are all alike give an interval of no width, but for rounding.
    if low <= found * (1.0 + 1e-9) && found <= high * (1.0 + 1e-9) {
        return (PASSED, detail);
    }
    note!("warning: the count is outside the sampled estimate's interval, as it may be for one --seed in 20");
    ("OUTSIDE", detail)
}

fn levels(merged: &Merged, total: &Total) -> Table {
    let share = |sum: u128| percent(sum as f64 / total.found().max(1) as f64);
    let rows = merged.levels().map(|(level, sum)| [level.to_string(), sum.to_string(), share(sum)]);
    let all = ["all".to_owned(), total.found().to_string(), share(total.found())];
    Table::new([Figures("level"), Figures("solutions"), Figures("share")], rows.chain([all]))
}

/// A row for each of these machines, and then the others.
fn contributions_table(machines: Vec<Contribution>, others: impl IntoIterator<Item = [String; 7]>) -> Table {
    let columns = [
        Words("label"),
        Words("processor"),
        Words("kernel"),
        Figures("threads"),
        Words("release"),
        Figures("tasks"),
        Figures("core-hours"),
    ];
    let known = machines.into_iter().map(|Contribution { run, tasks, core_hours }| {
        let kernel = if run.auditor() == Some("plain") { "the plain auditor" } else { run.kernel() };
        let threads = run.threads().to_string();
        machine_row(
            [run.label().unwrap_or_default(), run.processor(), kernel, &threads, run.version()],
            tasks,
            hours(core_hours),
        )
    });
    Table::new(columns, known.chain(others))
}

fn machine_row(words: [&str; 5], tasks: usize, core_hours: String) -> [String; 7] {
    let [label, processor, kernel, threads, release] = words.map(String::from);
    [label, processor, kernel, threads, release, tasks.to_string(), core_hours]
}

fn machines(merged: &Merged) -> Table {
    let unknown = Some(uncredited(merged)).filter(|&tasks| tasks > 0);
    let unknown = unknown.map(|tasks| machine_row(["", "unknown", "", "", ""], tasks, String::new()));
    let all = machine_row(["", "all", "", "", ""], merged.tasks_done(), hours(merged.core_hours()));
    contributions_table(contributions(merged, merged.runs()), unknown.into_iter().chain([all])).with_notes([
        "Core-hours are CPU time or, for releases up to 0.3.0, wall time multiplied by threads.".to_owned(),
    ])
}

/// It is empty if the files record none.
fn audits(merged: &Merged) -> String {
    let machines = contributions(merged, merged.audits());
    if machines.is_empty() { String::new() } else { contributions_table(machines, []).markdown() }
}

/// It is empty if there are none.
fn set_aside(merged: &Merged) -> String {
    let columns = [Words("task"), Figures("recorded"), Words("run"), Words("reason")];
    let row = |aside: &SetAside| [aside.task(), aside.count().to_string(), aside.run().into(), aside.reason().into()];
    let rows = merged.set_aside().iter().map(row);
    if merged.set_aside().is_empty() { String::new() } else { Table::new(columns, rows).markdown() }
}

/// An indented block, which no file's name can end. It is for a POSIX shell, wherever it is written.
fn commands(args: &Args, &Findings { inputs, named, merged, .. }: &Findings) -> String {
    let word = |path: &PathBuf| {
        let name = if files::is_standard(path) { path.into() } else { files::argument(path) };
        shell::posix_word(&if cfg!(windows) { name.to_string_lossy().replace('\\', "/").into() } else { name })
    };
    let is_text = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "txt");
    // A folder may hold thousands.
    let sums = match inputs.paths.iter().all(is_text) {
        true => named.iter().map(|path| word(path) + if path.is_dir() { "/*.txt" } else { "" }).collect::<Vec<_>>(),
        false => inputs.paths.iter().map(word).collect(),
    };
    let sums = sums.join(" ");
    let merge = named.iter().map(word).collect::<Vec<_>>().join(" ");
    let seed = if merged.is_seed_from_files() { "files".to_owned() } else { merged.seed().to_string() };
    let sample = Some(merged.evidence_of(Auditor::Same).sample()).filter(|&tasks| tasks > 0).unwrap_or(USUAL_AUDIT);
    let classes = if args.classes { " --classes" } else { "" };
    let mut block = format!("sha256sum {sums}\nnqueens merge {merge} --audit {sample} --seed {seed}{classes}");
    let plain = merged.evidence_of(Auditor::Plain);
    if plain.confirmed() > 0 {
        block +=
            &format!("\nnqueens merge {merge} --auditor plain --each level --audit {} --seed {seed}", plain.sample());
    }
    format!("    {}\n\nAnother seed audits other tasks. Choose your own.\n", block.replace(['\n', '\r'], "\n    "))
}
