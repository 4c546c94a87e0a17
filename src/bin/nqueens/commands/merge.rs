//! `nqueens merge`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use nqueens::Method;
use nqueens::internal::published::Agreement;
use nqueens::internal::{Contents, Entry, Merged};
use serde::Serialize;

use super::counted::{Counted, verdict};
use crate::destination::Destination;
use crate::files;
use crate::options::{Engine, Format, Results, Threads, values};
use crate::outcome::Exit;
use crate::show::progress::Progress;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Table;
use crate::show::{export, note, percent, plural, time, warn_of_damage};
use crate::stop::Stop;

#[derive(clap::Args)]
pub struct Args {
    /// Checkpoints of one count, in any order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Count M recorded tasks again, chosen at random
    #[arg(long, value_name = "M", default_value = "0", allow_negative_numbers = true, value_parser = values::whole(0..=usize::MAX))]
    audit: usize,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    results: Results,
}

/// `kernel` and `threads` are the merge's own; `seconds` is the time of all the files' runs.
#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    entry: Entry,
    files: usize,
    tasks: usize,
    tasks_done: usize,
    share_done: f64,
    audited: usize,
    double_check: bool,
    /// The solutions in each level, once the count is whole.
    levels: Option<BTreeMap<u8, String>>,
    /// The shards that have tasks missing.
    unfinished_shards: Vec<String>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let destination = Destination::open(args.results.to.output.as_deref(), &args.files)?;
    let (mut files, quiet) = (Vec::new(), args.results.to.quiet);
    for path in &args.files {
        let contents = Contents::read(files::open(path)?).map_err(|cause| anyhow!("{}: {cause}", files::name(path)))?;
        warn_of_damage(path, &contents.damaged);
        files.push((path.clone(), contents));
    }
    let stop = Stop::watch(None)?;
    let request = args.engine.request(Method::Auto, args.threads.threads, &stop.control);
    let progress = Progress::new("audit".to_owned(), quiet || args.audit == 0);
    let merged = progress.follow(&stop.control, || Merged::new(&files, args.audit, &request))?;

    for (conflict, [first, other]) in &merged.conflicts {
        note!("conflict: {conflict}, in {} and {}", files::name(first), files::name(other));
    }
    for failure in &merged.failed_audits {
        note!(
            "audit failed: task {} is recorded with {} solutions, but has {}",
            failure.first.name,
            failure.first.count,
            failure.other
        );
    }
    if !merged.conflicts.is_empty() || !merged.failed_audits.is_empty() {
        return Ok(Exit::Wrong);
    }

    let (work, total) = (&merged.work, merged.total()?);
    let mut entry = Entry::new(work.board.size(), &request.setup(work.method())?, merged.elapsed.as_secs_f64());
    let basis = format!(
        "{} in {}, counted in {} by {}",
        plural(merged.tasks_done, "task"),
        plural(files.len(), "file"),
        time(entry.seconds),
        entry.method
    );
    let audited = if args.audit > 0 {
        format!("; {} counted again and confirmed", plural(merged.audited, "task"))
    } else {
        String::new()
    };
    if let Some(total) = total {
        entry = Counted::new(entry, &work.board, total, None).entry;
        let twice = if work.double_check { "; the double check agrees" } else { "" };
        if !quiet {
            note!("N = {}: {total} solutions from {basis}{twice}{audited}; {}", entry.n, verdict(entry.published));
        }
    } else {
        note!(
            "N = {}: {} done: {basis}{audited}; {} missing. To finish:",
            entry.n,
            percent(merged.share_done),
            merged.tasks - merged.tasks_done
        );
        super::finish::suggest(&merged, &args.files);
    }

    let exit = match total {
        None => Exit::Incomplete,
        Some(_) if entry.published == Agreement::Mismatch => Exit::Wrong,
        Some(_) => Exit::Done,
    };
    match (args.results.format, total) {
        (Format::Text | Format::Markdown, None) => {}
        (Format::Text, Some(total)) => destination.write_text(&format!("{total}\n"))?,
        (format, _) => destination.write_text(&render(format, entry, &merged, files.len())?)?,
    }
    Ok(exit)
}

fn render(format: Format, entry: Entry, merged: &Merged, files: usize) -> Result<String> {
    let Merged { tasks, tasks_done, share_done, audited, .. } = *merged;
    let columns = [
        Figures("N"),
        Figures("solutions"),
        Words("published"),
        Words("method"),
        Figures("files"),
        Figures("tasks"),
        Figures("audited"),
        Figures("time"),
    ];
    let (solutions, published) = (entry.solutions.clone().unwrap_or_default(), entry.published.to_string());
    let row = [
        entry.n.to_string(),
        solutions,
        published,
        entry.method.clone(),
        files.to_string(),
        tasks.to_string(),
        audited.to_string(),
        time(entry.seconds),
    ];
    let levels =
        entry.solutions.is_some().then(|| merged.levels().map(|(level, sum)| (level, sum.to_string())).collect());
    let unfinished_shards = merged.gaps.iter().filter_map(|gap| Some(gap.shard?.to_string())).collect();
    let line = Line {
        entry,
        files,
        tasks,
        tasks_done,
        share_done,
        audited,
        double_check: merged.work.double_check,
        levels,
        unfinished_shards,
    };
    export::render(format, &Table::new(columns, [row]), export::document("merge", vec![line]))
}
