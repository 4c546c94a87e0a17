//! Adding up checkpoints: any number of files, in any order, from any shards.

use std::time::Duration;

use strum::VariantArray;

use super::evidence::{self, Doubt, Evidence, SetAside};
use super::recount::{Audited, Recounter};
use super::sums::{BLAMED, Sums};
use crate::checkpoint::file::JournalFile;
use crate::checkpoint::header::Header;
use crate::checkpoint::journal::Journal;
use crate::checkpoint::provenance::Auditor;
use crate::checkpoint::recorded::{Conflict, Recorded};
use crate::checkpoint::run_time::{self, RunTime};
use crate::checkpoint::snapshot::Checkpoint;
use crate::checkpoint::stop_check::StopCheck;
use crate::count::request::Request;
use crate::error::Error;
use crate::merge::audit::Audit;
use crate::merge::gap::gaps;
use crate::merge::mend::mend;
use crate::merge::merged::Merged;
use crate::merge::merged::runs_by_date;
use crate::merge::merged::share_done;
use crate::merge::merged::times;
use crate::merge::selection::seed_of_files;
use crate::methods::method::Method;
use crate::methods::work::{Division, Work};
use crate::run::control::Halt;

/// A merge with no audit, for which passes that disagree are an error.
pub fn merge(request: &Request, files: &[Checkpoint]) -> Result<Merged, Error> {
    let merged = examine(request, files, &Audit::new(), |_| ())?;
    match merged.disagreements[..] {
        [(level, [first, second]), ..] => Err(Error::PassesDisagree { level, first, second }),
        [] => Ok(merged),
    }
}

/// Reads the files, makes the audit, mends what it can if that is asked for, and sums up.
pub fn examine(
    request: &Request,
    given: &[Checkpoint],
    audit: &Audit,
    mut report: impl FnMut(&Conflict) + Send,
) -> Result<Merged, Error> {
    let stop = &StopCheck::new(&request.engine.control);
    let (own_file, own) = audit.checkpoint.as_deref().map(|path| JournalFile::open(path, stop)).transpose()?.unzip();
    let files: Vec<&Checkpoint> = given.iter().chain(&own).collect();
    let work = Checkpoint::first_work(files.iter().copied())?;
    let work = work.ok_or_else(|| Error::Unsupported("every checkpoint is empty".to_owned()))?;
    Checkpoint::all_fit(&files, &Header::new(&work, None))?;
    refuse_unfit(request, audit, &work)?;

    let has_double_check = files.iter().any(|file| file.contents.has_double_check());
    let recounter = Recounter::new(request, work, has_double_check, audit)?;
    let halt = recounter.pool.halt();
    let header = Header::new(&recounter.work, Some(recounter.plan.fingerprint(halt)?));
    Checkpoint::all_fit(&files, &header)?;
    let mut journal = own_file.zip(own.as_ref()).map(|(file, held)| Journal::new(file, held, header));

    let mut recorded = recounter.compare(files, halt)?;
    recorded.conflicts.iter().for_each(&mut report);
    let mut audited = recounter.audit(audit, &mut recorded, own.as_ref(), journal.as_mut(), report)?;
    let Some(mut journal) = journal.filter(|_| audited.tasks.is_ok()) else {
        return sum_up(&recounter, recorded, audited, request.classes);
    };

    // What the audit wrote is read back, so that the findings are those of any later merge.
    drop(recorded);
    let unstoppable = &Halt::default();
    let mut own = journal.read_back()?;
    if audit.mends {
        let recorded = recounter.compare(given.iter().chain([&own]).collect(), unstoppable)?;
        audited.tasks = mend(&recounter, &recorded, audit, &mut journal).and(audited.tasks);
        own = journal.read_back()?;
    }
    let recorded = recounter.compare(given.iter().chain([&own]).collect(), unstoppable)?;
    sum_up(&recounter, recorded, audited, request.classes)
}

fn refuse_unfit(request: &Request, audit: &Audit, work: &Work) -> Result<(), Error> {
    let problem = if matches!(work.division, Division::Squares { .. }) {
        "these checkpoints hold counts by square, which have no total: `squares` reads them".to_owned()
    } else if audit.auditor == Auditor::Plain && work.method() != Method::Join {
        format!("the plain auditor counts the tasks of the join, and these are of {}", work.method())
    } else if audit.auditor == Auditor::Plain && request.engine.is_on_gpu() {
        "the plain auditor does not run on a GPU".to_owned()
    } else if audit.checkpoint.is_none() && (audit.mends || audit.shard.is_some()) {
        "an audit needs a checkpoint to mend a count, or to be cut into shards".to_owned()
    } else {
        return request.files.refuse_long_label();
    };
    Err(Error::Unsupported(problem))
}

fn sum_up(recounter: &Recounter, recorded: Recorded, audited: Audited, classes: bool) -> Result<Merged, Error> {
    let Recounter { engine, work, plan, pool, has_double_check, .. } = recounter;
    let tasks = plan.tasks();
    let sums = Sums::new(&work.board, &recorded, *has_double_check)?;

    // Whatever is known to be wrong outranks a stop, or any other end of the audit.
    let Audited { tasks: audited, seed } = audited;
    let audited = audited.map_err(|cause| match recorded.conflicts.first() {
        Some(conflict) => Error::WrongCount(format!("{conflict}; the audit did not finish: {cause}")),
        None => sums.fault().unwrap_or(cause),
    })?;

    let Sums { tally, disagreements, mut total } = sums;
    if classes && !work.board.is_constrained() {
        total = total.map(|total| total.with_classes(&work.board, BLAMED, pool)).transpose()?;
    }
    let (done, missing): (Vec<usize>, Vec<usize>) = (0..tasks.len()).partition(|&task| recorded.is_done(task));
    let is_sound = recorded.conflicts.is_empty() && disagreements.is_empty();
    let unstoppable = Halt::default();
    let gaps = gaps(&**plan, &missing, &recorded, if is_sound { pool.halt() } else { &unstoppable })?;

    let evidence = Evidence::new(&recorded, Auditor::VARIANTS, seed);
    let evidence_of = |&auditor: &Auditor| (auditor, Evidence::new(&recorded, &[auditor], seed));
    Ok(Merged {
        setup: engine.setup(work)?,
        board: work.board.clone(),
        total,
        has_double_check: *has_double_check,
        disagreements,
        gaps,
        runs: runs_by_date(&recorded),
        times: times(&recorded.files),
        run_times: RunTime::by_setting(run_time::of_files(&recorded.files)),
        audited: audited.iter().map(|&task| tasks[task].name).collect(),
        audits: evidence::audits(&recorded),
        seed,
        is_seed_from_files: seed == seed_of_files(&recorded),
        evidence,
        evidence_by_auditor: Auditor::VARIANTS.iter().map(evidence_of).collect(),
        set_aside: SetAside::all(&recorded),
        doubts: Doubt::all(&recorded),
        tasks_done: done.len(),
        tasks: tasks.len(),
        share_done: share_done(tasks, &done, &missing),
        elapsed: recorded.files.iter().fold(Duration::ZERO, |sum, file| sum.saturating_add(file.contents.elapsed)),
        tally,
        conflicts: recorded.conflicts,
    })
}
