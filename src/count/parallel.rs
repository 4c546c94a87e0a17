//! A count by a parallel method: its tasks are planned, those that checkpoints hold are taken as done, and the rest are
//! counted and recorded.

use std::sync::mpsc::Sender;
use std::time::Duration;

use super::backlog::Backlog;
use super::files::OpenFiles;
use super::request::Request;
use super::setup::Setup;
use crate::checkpoint::header::Header;
use crate::checkpoint::journal::Journal;
use crate::checkpoint::provenance::Provenance;
use crate::checkpoint::recorded::Recorded;
use crate::checkpoint::run_time::{self, RunTime};
use crate::checkpoint::snapshot::Checkpoint;
use crate::error::Error;
use crate::methods::work::Work;
use crate::run::clock::Stopwatch;
use crate::run::control::Halt;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::{Ending, TaskResults};
use crate::run::tally::Tally;
use crate::run::task::{Pass, Record};
use crate::run::timeline::Timeline;

/// What earlier runs have left in the count's own checkpoint.
#[derive(Default)]
pub struct EarlierRuns {
    pub elapsed: Duration,
    times: Vec<RunTime>,
    pub damaged_lines: Vec<usize>,
}

impl EarlierRuns {
    fn of(own: &Checkpoint) -> Self {
        Self { elapsed: own.elapsed(), times: run_time::of_files(&[own]), damaged_lines: own.damaged_lines().to_vec() }
    }
}

pub struct ParallelCount {
    pub setup: Setup,
    pub pool: Pool,
    pub backlog: Backlog,
    pub earlier: EarlierRuns,
    pub journal: Option<Journal>,
    /// Once it has counted, if one was asked for.
    pub timeline: Option<Timeline>,
    work: Work,
    plan: Box<dyn Plan>,
    /// Whether the plan has a second pass, which other runs may have begun.
    has_second_pass: bool,
    began: Stopwatch,
}

impl ParallelCount {
    pub fn new(request: &Request, work: Work, files: OpenFiles, began: Stopwatch) -> Result<Self, Error> {
        let engine = &request.engine;
        let checkpoints: Vec<&Checkpoint> = files.checkpoints().collect();
        // Before the plan, which may take long or be refused for a lesser reason.
        Checkpoint::all_fit(&checkpoints, &Header::new(&work, None))?;
        let has_second_pass = request.double_check || checkpoints.iter().any(|file| file.contents.has_double_check());
        let pool = engine.pool()?;
        let plan = engine.plan(&work, Pass::all(has_second_pass), &pool)?;

        // The fingerprint takes time, and only files need it.
        let fingerprint = (!checkpoints.is_empty()).then(|| plan.fingerprint(pool.halt())).transpose()?;
        let header = Header::new(&work, fingerprint);
        Checkpoint::all_fit(&checkpoints, &header)?;
        engine.prove_kernel(&work, &pool)?;

        let recorded = Recorded::new(&work.board, &*plan, checkpoints, pool.halt())?;
        if let Some(conflict) = recorded.conflicts.first() {
            return Err(Error::WrongCount(conflict.to_string()));
        }
        let backlog = Backlog::new(&*plan, &recorded, request.files.shard, request.double_check);
        engine.control.set_progress(backlog.share_done);
        Ok(Self {
            setup: engine.setup(&work)?,
            pool,
            backlog,
            earlier: files.own.as_ref().map(|(_, own)| EarlierRuns::of(own)).unwrap_or_default(),
            journal: files.own.map(|(file, held)| Journal::new(file, &held, header)),
            timeline: None,
            work,
            plan,
            has_second_pass,
            began,
        })
    }

    /// Counts what is left, and gives the sums of all the tasks that are then done.
    pub fn count(&mut self, request: &Request) -> Result<Tally, Error> {
        let Ending { counted, fault, tally } = self.count_and_record(request)?;
        if let Some((fault, journal)) = fault.zip(self.journal.as_mut()) {
            // What went wrong with the count matters more than a failure to note it.
            journal.record_fault(fault).ok();
            return Err(counted.expect_err("a count whose machine is at fault has failed"));
        }
        // Before a stop is reported, since that must not hide what the finished levels show.
        if self.has_second_pass {
            tally.compare_passes(&tally.open_subtotals(self.plan.tasks()))?;
        }
        counted.map(|()| tally)
    }

    /// It fails only if the checkpoint does.
    fn count_and_record(&mut self, request: &Request) -> Result<Ending, Error> {
        let Self { pool, backlog, journal, timeline, work, plan, began, .. } = self;
        let Request { engine, files, double_check, .. } = request;
        let describe_run = || {
            let run = engine.provenance(work, files.label.as_deref())?;
            Ok::<_, Error>(Provenance { double_check: *double_check, ..run })
        };
        let mut count = |records: Option<Sender<Record>>| {
            let results = TaskResults::new(pool, backlog.cost, records).compared_with(backlog.audits.clone());
            if request.timeline {
                pool.start_timeline();
            }
            let counted = plan.count(&backlog.left, pool, &results);
            *timeline = pool.finish_timeline();
            results.end(counted, backlog.recorded.clone())
        };
        match (journal.as_mut(), &files.late_checkpoint) {
            (Some(journal), _) => {
                // Reading a finished checkpoint adds nothing to its time.
                let began = if backlog.left.is_empty() { Stopwatch::start() } else { *began };
                journal.record(describe_run()?, files.shard, began, pool.halt(), |records| Ok(count(Some(records))))
            }
            (None, Some(late)) => {
                let describe = || Ok((Header::new(work, Some(plan.fingerprint(&Halt::default())?)), describe_run()?));
                let (ending, begun) = late.record(*began, describe, |records| count(Some(records)));
                *journal = begun;
                Ok(ending)
            }
            (None, None) => Ok(count(None)),
        }
    }

    /// Whether a second pass has confirmed all of the first, given the tally that [`count`](Self::count) gave.
    pub fn is_double_checked(&self, tally: &Tally) -> bool {
        self.has_second_pass && tally.open_subtotals(self.plan.tasks()).is_empty()
    }

    /// As [`Outcome::elapsed`](crate::Outcome::elapsed) and [`Outcome::run_times`](crate::Outcome::run_times).
    pub fn times(&self) -> (Duration, Vec<RunTime>) {
        let Self { setup, backlog, earlier, began, .. } = self;
        let was_finished = backlog.left.is_empty() && !earlier.times.is_empty();
        let own = (!was_finished).then(|| RunTime::new(setup.kernel(), setup.threads(), began.elapsed()));
        let elapsed = earlier.elapsed.saturating_add(own.as_ref().map_or(Duration::ZERO, RunTime::elapsed));
        (elapsed, RunTime::by_setting(earlier.times.iter().cloned().chain(own)))
    }
}
