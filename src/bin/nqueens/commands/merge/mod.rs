//! `nqueens merge`.

mod credits;
mod fields;
mod findings;
mod finish;
mod input;
pub mod options;
mod publication;
mod remedy;
mod status;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use nqueens::{Agreement, Audit, Auditor, Checkpoint, Conflict, Counter, Error, Merged};

use crate::allocator;
use crate::exit::Exit;
use crate::files::{self, Checkpoints};
use crate::measure::counted::Counted;
use crate::measure::document::Document;
use crate::measure::entry::Entry;
use crate::report::counted::table;
use crate::show::export::{self, Format};
use crate::show::progress::{self, Progress};
use crate::show::{note, one_line, percent, tell_if_wrong, warn_of_unreadable};
use crate::stop::{Stop, explain_resuming};
use findings::{Findings, is_contradicted};
use input::Inputs;
use options::Args;
use remedy::Remedy;

pub fn run(args: &Args) -> Result<Exit> {
    allocator::fit_budget(args.engine.common.memory.bytes, args.threads.threads);
    let own = args.audit.checkpoint.as_ref();
    ensure!(own.is_none_or(|path| !files::is_standard(path)), "a checkpoint must be a file, to be read again");
    let Checkpoints { readable: mut paths, unreadable } = files::checkpoints(&args.files)?;
    warn_of_unreadable(&unreadable);
    ensure!(!paths.is_empty(), "{} holds no checkpoint", args.files[0].display());
    let mut destination = args.results.open(paths.iter().chain(own).chain(unreadable.iter().map(|(path, _)| path)))?;
    paths.retain(|path| own.is_none_or(|own| !files::is_same(own, path)));
    let mut inputs = Inputs::read(paths)?;

    let stop = Stop::watch(args.time_limit)?;
    let Some(merged) = examine(args, &inputs, &stop)? else { return Ok(Exit::Incomplete) };
    inputs.append(Inputs::read(own.into_iter().cloned().collect())?);
    ensure!(
        !args.classes || !merged.board().is_constrained(),
        "--classes is for empty boards: constraints break the symmetry"
    );
    args.note_ignored(&merged);

    let entry = Entry::new(merged.board(), merged.setup(), merged.elapsed().as_secs_f64());
    tell_if_wrong(merged.total());
    let counted = Counted::new(entry, merged.total()).made_by(merged.run_times());
    let uses_a_seed = args.audit.use_a_seed();
    let findings = Findings { inputs: &inputs, named: &args.named(), merged: &merged, counted: &counted, uses_a_seed };
    let quiet = args.results.to.quiet;
    status::tell(&findings, quiet);
    remedy::tell_of_faults(&merged, quiet);
    if merged.total().is_none() && !is_contradicted(&merged) {
        finish::suggest(&merged, &inputs.paths);
    }
    let checkpoint = own.map(PathBuf::as_path);
    Remedy { merged: &merged, named: findings.named, checkpoint, auditor: args.audit.auditor }.suggest();
    let exit = match merged.total() {
        None if is_contradicted(&merged) => return Ok(Exit::Wrong),
        None => Exit::Incomplete,
        Some(total) if total.published() == Agreement::Mismatch => Exit::Wrong,
        Some(_) => Exit::Done,
    };
    let text = match (args.results.format(), merged.total(), counted.bare()) {
        (Format::Text | Format::Markdown | Format::Html, None, _) => return Ok(exit),
        (Format::Text, _, Some(bare)) => bare,
        (Format::Markdown, Some(total), _) => publication::write(args, &findings, total, &stop.control),
        (format, ..) => {
            let document = export::document("merge", vec![findings.summary()]);
            let document = || Document { complete: exit != Exit::Incomplete, ..document() };
            export::render(format, &table(std::slice::from_ref(&counted)).into(), destination.is_saved(), document)?
        }
    };
    // The report's last check samples for minutes, and one that was cut short proves little.
    if stop.was_signalled() || args.results.format() == Format::Markdown && stop.control.is_cancelled() {
        note!("stopped by {}: nothing was written", stop.cause());
        return Ok(if exit == Exit::Wrong { exit } else { Exit::Incomplete });
    }
    // One report of progress may replace another.
    if exit == Exit::Incomplete && !args.results.to.output.as_deref().is_some_and(export::is_incomplete) {
        destination.spare_existing();
    }
    destination.write_text(&text)?;
    Ok(exit)
}

/// Merges, and makes any audit. `None` if that was stopped, and has found nothing wrong.
fn examine(args: &Args, inputs: &Inputs, stop: &Stop) -> Result<Option<Merged>> {
    let counter = args.audit.label.iter().fold(args.counter(&stop.control).classes(args.classes), Counter::label);
    let progress = Progress::new("audit".to_owned(), args.results.to.quiet || !args.audit.counts());
    let report = |conflict: &Conflict| progress::interject(&format!("conflict: {}", one_line(&conflict.to_string())));
    match progress.follow(&stop.control, || counter.examine(&inputs.checkpoints, &args.audit.audit(), report)) {
        Err(Error::Cancelled) if args.audit.counts() => {
            note!("the audit was stopped by {} with {} done", stop.cause(), percent(stop.control.progress()));
            match args.audit.checkpoint {
                Some(_) => explain_resuming(),
                None => note!("that work was not kept: an audit with --checkpoint FILE can be resumed"),
            }
            Ok(None)
        }
        merged => Ok(Some(merged?)),
    }
}

/// After a count has found something wrong: prints how to mend its checkpoints, if they show what.
pub fn advise(named: &[PathBuf]) {
    let merge = || -> Result<Merged> {
        let mut paths = files::checkpoints(named)?.readable;
        paths.retain(|path| files::is_lasting(path));
        let checkpoints = paths.iter().map(Checkpoint::open).collect::<Result<Vec<_>, _>>()?;
        Ok(Counter::new().examine(&checkpoints, &Audit::new(), |_| ())?)
    };
    if let Ok(merged) = merge() {
        remedy::tell_of_faults(&merged, false);
        Remedy { merged: &merged, named, checkpoint: None, auditor: Auditor::Same }.suggest();
    }
}
