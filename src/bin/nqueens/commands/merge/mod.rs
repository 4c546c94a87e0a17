//! `nqueens merge`.

mod finish;
mod input;
mod publication;
mod status;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use nqueens::{Agreement, Conflict, Control, Counter, Merged, Method, Provenance};
use serde::Serialize;

use super::counted::{ClassCounts, Counted, table};
use crate::exit::Exit;
use crate::files::{self, Checkpoints};
use crate::measure::Entry;
use crate::options::{Engine, Ignored, Results, Threads, values};
use crate::show::export::{self, Format};
use crate::show::progress::{self, Progress};
use crate::show::{note, one_line, summary, warn_of_unreadable};
use crate::stop::Stop;
use input::Inputs;

#[derive(clap::Args)]
pub struct Args {
    /// Checkpoints of one count, or folders of them, in any order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Count M recorded tasks again, chosen at random
    #[arg(long, value_name = "M", default_value = "0", allow_negative_numbers = true, value_parser = values::whole(0..=usize::MAX))]
    audit: usize,
    /// Choose the audit's tasks from this number [default: at random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Also count solutions up to symmetry, and those fixed by a half and a quarter turn
    #[arg(long)]
    classes: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    results: Results,
}

/// What a merge found.
struct Findings<'a> {
    inputs: &'a Inputs,
    merged: &'a Merged,
    counted: &'a Counted,
    seed: u64,
}

/// `kernel` and `threads` are the merge's own; `seconds` is the time of all the files' runs.
#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    entry: &'a Entry,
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
    scheme: Option<u32>,
    runs: Vec<RunShare<'a>>,
    core_hours: f64,
    core_hours_left: Option<f64>,
    audited_tasks: Vec<String>,
    audit_seed: Option<u64>,
    audit_detects: Option<f64>,
    #[serde(flatten)]
    classes: &'a Option<ClassCounts>,
}

/// A run, and what it did.
#[derive(Serialize)]
struct RunShare<'a> {
    #[serde(flatten)]
    run: &'a Provenance,
    tasks: usize,
    core_hours: f64,
}

pub fn run(args: &Args) -> Result<Exit> {
    let Checkpoints { readable: paths, unreadable } = files::checkpoints(&args.files)?;
    warn_of_unreadable(&unreadable);
    ensure!(!paths.is_empty(), "{} holds no checkpoint", args.files[0].display());
    let destination = args.results.open(paths.iter().chain(unreadable.iter().map(|(path, _)| path)))?;
    let inputs = Inputs::read(paths)?;
    let stop = Stop::watch(None)?;
    let quiet = args.results.to.quiet;
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let counter = args.counter(&stop.control).audit(args.audit).seed(seed).classes(args.classes);
    let progress = Progress::new("audit".to_owned(), quiet || args.audit == 0);
    let report = |conflict: &Conflict| progress::interject(&format!("conflict: {}", one_line(&conflict.to_string())));
    let merged = progress.follow(&stop.control, || counter.merge_reporting(&inputs.checkpoints, report))?;
    if !merged.conflicts().is_empty() {
        return Ok(Exit::Wrong);
    }
    ensure!(
        !args.classes || !merged.board().is_constrained(),
        "--classes is for empty boards: constraints break the symmetry"
    );
    args.note_ignored(&merged);

    let entry = Entry::new(merged.board(), merged.setup(), merged.elapsed().as_secs_f64());
    let counted = Counted::new(entry, merged.total());
    let findings = Findings { inputs: &inputs, merged: &merged, counted: &counted, seed };
    status::tell(&findings, quiet);
    let exit = match merged.total() {
        None => Exit::Incomplete,
        Some(total) if total.published() == Agreement::Mismatch => Exit::Wrong,
        Some(_) => Exit::Done,
    };
    let text = match (args.results.format, merged.total(), counted.bare()) {
        (Format::Text | Format::Markdown, None, _) => return Ok(exit),
        (Format::Text, _, Some(bare)) => bare,
        (Format::Markdown, Some(total), _) => publication::write(args, &findings, total, &stop.control),
        (format, ..) => {
            let document = export::document("merge", vec![findings.summary()]);
            export::render(format, &table(std::slice::from_ref(&counted)), document)?
        }
    };
    // The report's last check samples for minutes, and one that was cut short proves little.
    if stop.was_signalled() {
        note!("stopped by a signal: nothing was written");
        return Ok(if exit == Exit::Wrong { exit } else { Exit::Incomplete });
    }
    destination.write_text(&text)?;
    Ok(exit)
}

impl Args {
    fn counter(&self, control: &Control) -> Counter {
        self.engine.counter(Method::Auto, self.threads.threads, control)
    }

    fn note_ignored(&self, merged: &Merged) {
        let mut engine = self.engine.clone();
        let decided = (engine.split_depth.take(), engine.common.branching.take(), engine.common.scheme.take());
        if decided != (None, None, None) {
            summary!("note: merge ignores --split-depth, --branching and --scheme; the checkpoints decide those");
        }
        Ignored::default().compare(&engine, self.threads.threads, merged.setup()).tell();
    }
}

impl Findings<'_> {
    /// At the pace so far.
    fn core_hours_left(&self) -> Option<f64> {
        let done = self.merged.share_done();
        Some(self.merged.core_hours() * (1.0 - done) / done).filter(|hours| hours.is_finite())
    }

    fn summary(&self) -> Summary<'_> {
        let Self { inputs, merged, counted, seed } = *self;
        let levels = merged.levels().map(|(level, sum)| (level, sum.to_string()));
        let runs = merged.runs().map(|(run, tasks)| RunShare { run, tasks, core_hours: merged.core_hours_of(run) });
        Summary {
            entry: &counted.entry,
            files: inputs.paths.len(),
            tasks: merged.tasks(),
            tasks_done: merged.tasks_done(),
            share_done: merged.share_done(),
            audited: merged.audited(),
            double_check: merged.has_double_check(),
            levels: merged.total().map(|_| levels.collect()),
            unfinished_shards: merged.gaps().iter().filter_map(|gap| Some(gap.shard()?.to_string())).collect(),
            scheme: merged.setup().scheme(),
            runs: runs.collect(),
            core_hours: merged.core_hours(),
            core_hours_left: self.core_hours_left(),
            audited_tasks: merged.audited_tasks().collect(),
            audit_seed: (merged.audited() > 0).then_some(seed),
            audit_detects: merged.audit_detects(),
            classes: &counted.classes,
        }
    }
}
