//! `nqueens verify`.

mod load;
pub mod options;
mod trials;

use std::time::{Duration, Instant};

use anyhow::Result;
use nqueens::host::{Layout, Placement, default_threads};
use nqueens::{Control, Error};

use crate::exit::Exit;
use crate::measure::burn_in::BurnIn;
use crate::measure::copies::Copies;
use crate::measure::document::Document;
use crate::measure::machine::Machine;
use crate::measure::saved::Saved;
use crate::report::checks::has_failed;
use crate::show::export::{self, Format};
use crate::show::progress::Progress;
use crate::show::{note, summary};
use crate::stop::Stop;
use crate::{allocator, report};
use load::Load;
use options::Args;
use trials::Trial;

/// From here even the join takes minutes on a small machine.
const LONG_FROM: usize = 22;

pub fn run(args: &Args) -> Result<Exit> {
    allocator::fit_budget(args.engine.common.memory.bytes, args.threads.threads);
    let mut destination = args.results.open([])?;
    let stop = Stop::watch(args.time_limit)?;
    let mut trials = trials::trials(args, &stop)?;
    let largest = trials.iter().flat_map(|trial| &trial.sizes).max();
    if let Some(size) = largest.filter(|&&size| size >= LONG_FROM && args.time_limit.is_none()) {
        summary!("note: N = {size} may take long, with no progress bar or checkpoint; `nqueens count` has both");
    }

    let mut progress = Progress::new("verify".to_owned(), args.results.to.quiet);
    let (ended, burn_in) = match args.time_limit {
        None => (trials::round(&mut trials, |_, share| progress.show(share)), None),
        Some(limit) => {
            let (ended, burn_in) = burn_in(args, limit, &mut trials, &stop.control, &mut progress);
            (ended, Some(burn_in))
        }
    };
    drop(progress);
    let has_whole_round = burn_in.as_ref().map_or(ended.is_ok(), |burn_in| burn_in.rounds > 0);
    let checks = trials.iter().flat_map(Trial::checks).collect();
    let complete = has_whole_round && !stop.was_signalled();
    let document = Document { complete, burn_in, ..Document::new("verify", Machine::detect(), checks) };
    let exit = match ended {
        Err(Error::Cancelled) | Ok(()) if has_failed(&document) => Exit::Wrong,
        Err(Error::Cancelled) | Ok(()) if complete => Exit::Done,
        Err(Error::Cancelled) | Ok(()) => Exit::Incomplete,
        Err(error) if has_failed(&document) => {
            note!("error: {error}");
            Exit::Wrong
        }
        Err(error) => return Err(error.into()),
    };

    let mut page = report::page_of(Saved::Checks(document.clone()));
    let cause = if exit == Exit::Wrong { "a wrong count".to_owned() } else { stop.cause() };
    page.stops = Vec::from_iter((!complete).then(|| format!("stopped by {cause}")));
    let summary = Vec::from_iter(page.stops.iter().chain(page.verdicts().map(|verdict| &verdict.sentence)).cloned());
    // On a terminal the verdicts would be there twice.
    if args.results.format() == Format::Text && !destination.is_saved() {
        page.sections.iter_mut().for_each(|section| section.verdicts.clear());
    }
    if !complete {
        destination.spare_existing();
    }
    destination.write_text(&export::render(args.results.format(), &page, destination.is_saved(), || document)?)?;
    if exit != Exit::Done || !args.results.to.quiet {
        summary.iter().for_each(|line| summary!("{line}"));
    }
    Ok(exit)
}

/// Repeats the trials with every CPU loaded, until `stop` is cancelled or a count is wrong.
fn burn_in(
    args: &Args,
    limit: Duration,
    trials: &mut [Trial],
    stop: &Control,
    progress: &mut Progress,
) -> (Result<(), Error>, BurnIn) {
    let began = Instant::now();
    let pinning = &args.engine.common.pinning;
    let threads = pinning.threads(args.threads.threads).unwrap_or_else(default_threads);
    let mut cpus = match pinning.cpus() {
        [] => Layout::detect().order(Placement::Cores).unwrap_or_default(),
        chosen => chosen.to_vec(),
    };
    cpus.truncate(threads);
    let load = Load::new(Copies { threads, cpus: &cpus, stop }, args.engine.kernel, limit);

    let mut rounds = 0;
    let repeat = || {
        while trials.iter().all(|trial| trial.failure().is_none()) {
            trials::round(trials, |method, _| {
                load.note_count_by(method);
                progress.show(began.elapsed().div_duration_f64(limit).min(1.0));
            })?;
            rounds += 1;
        }
        Ok(())
    };
    let ended = load.beside(repeat);
    // A count on many threads does not say which of their CPUs went wrong.
    if let Some((counter, size)) = trials.iter().find_map(Trial::failure).filter(|_| !args.engine.common.on_gpu()) {
        load.seek_culprit(counter, size);
    }
    (ended, BurnIn { rounds, duration_seconds: began.elapsed().as_secs_f64(), ..load.finish() })
}
