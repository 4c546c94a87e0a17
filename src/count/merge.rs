//! Adding up checkpoints: any number of files, in any order, from any shards.

use std::collections::HashMap;
use std::sync::mpsc;
use std::time::Duration;

use super::gap::gaps;
use super::recorded::Recorded;
use super::{Checkpoint, Conflict, Counter, Gap, Setup, Total};
use crate::Error;
use crate::board::Board;
use crate::run::journal::Provenance;
use crate::run::{Ledger, Pass, Tally};

/// What some checkpoints come to. [`Counter::merge`] makes one.
#[derive(Clone, Debug)]
pub struct Merged {
    board: Board,
    setup: Setup,
    total: Option<Total>,
    has_double_check: bool,
    conflicts: Vec<Conflict>,
    gaps: Vec<Gap>,
    runs: Vec<(Provenance, usize)>,
    audited: usize,
    tasks_done: usize,
    tasks: usize,
    share_done: f64,
    elapsed: Duration,
    tally: Tally,
}

impl Counter {
    /// Adds up the checkpoints of one count, which may overlap. They decide the board and the method;
    /// this counter only says what an [audit](Self::audit) runs on.
    ///
    /// ```
    /// use nqueens::{Board, Checkpoint, Counter, Shard};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let mut files = Vec::new();
    /// for index in 1..=3 {
    ///     let path = folder.path().join(format!("{index}.txt"));
    ///     let job = Counter::new().shard(Shard::new(index, 3)?).checkpoint(&path).job(&Board::new(14)?)?;
    ///     assert!(job.run()?.total().is_none());
    ///     files.push(Checkpoint::open(path)?);
    /// }
    /// assert_eq!(Counter::new().merge(&files[1..])?.gaps()[0].shard(), Some(Shard::new(1, 3)?));
    /// let merged = Counter::new().audit(5).merge(&files)?;
    /// assert_eq!(merged.total().expect("no gap and no conflict").solutions()?, 365_596);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn merge(&self, files: &[Checkpoint]) -> Result<Merged, Error> {
        let work = Checkpoint::first_work(files)?;
        let work = work.ok_or_else(|| Error::Unsupported("every checkpoint is empty".to_owned()))?;
        Checkpoint::all_fit(files, &work.header(None))?;
        let has_double_check = files.iter().any(|file| file.contents.has_double_check());
        // Without an audit nothing is counted, so a small machine can merge any size.
        let counter = if self.audit == 0 { self.clone().memory(u64::MAX) } else { self.clone() };
        let crew = counter.crew()?;
        let plan = counter.plan(&work, Pass::all(has_double_check), &crew)?;
        Checkpoint::all_fit(files, &work.header(Some(&*plan)))?;

        let (mut recorded, tasks) = (Recorded::new(&*plan, files)?, plan.tasks());
        let (done, missing): (Vec<usize>, Vec<usize>) = (0..tasks.len()).partition(|&task| recorded.has(task));
        let cost = |some: &[usize]| some.iter().fold(0.0, |sum, &task| sum + tasks[task].cost);
        let mut audited = fastrand::Rng::new().choose_multiple(done.iter().copied(), self.audit.min(done.len()));
        if !audited.is_empty() {
            counter.prove_kernel(&work, &crew)?;
            audited.sort_unstable();
            let (sender, records) = mpsc::channel();
            plan.count(&audited, &crew, &Ledger::new(&crew, cost(&audited), Some(sender)))?;
            records.into_iter().for_each(|record| recorded.audit(record));
        }

        let (tally, is_sound) = (recorded.tally(), recorded.conflicts.is_empty());
        if is_sound && has_double_check {
            tally.compare_passes(&recorded.open_levels(&[]))?;
        }
        let found = tally.total(&[Pass::First])?;
        let total = (is_sound && missing.is_empty())
            .then(|| Total::new(&work.board, found, None, has_double_check, "these checkpoints"));
        let mut runs: HashMap<&Provenance, usize> = HashMap::new();
        recorded.records().filter_map(|(_, run)| run).for_each(|run| *runs.entry(run).or_default() += 1);
        let mut runs: Vec<_> = runs.into_iter().map(|(run, tasks)| (run.clone(), tasks)).collect();
        runs.sort_by_cached_key(|(run, tasks)| (run.date.clone(), run.to_string(), *tasks));
        Ok(Merged {
            setup: counter.setup_of(&work)?,
            board: work.board,
            total,
            has_double_check,
            conflicts: recorded.conflicts,
            gaps: gaps(&*plan, &missing, files),
            runs,
            audited: audited.len(),
            tasks_done: done.len(),
            tasks: tasks.len(),
            share_done: if missing.is_empty() { 1.0 } else { cost(&done) / (cost(&done) + cost(&missing)) },
            elapsed: files.iter().fold(Duration::ZERO, |sum, file| sum.saturating_add(file.contents.elapsed)),
            tally,
        })
    }
}

impl Merged {
    /// `None` while there is a [gap](Self::gaps) or a [conflict](Self::conflicts).
    pub fn total(&self) -> Option<&Total> {
        self.total.as_ref()
    }

    /// What the checkpoints count.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Their method and tasks, with the kernel and threads of the merge itself.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Whether some run has asked for a double check. The count is then whole only with that too.
    pub fn has_double_check(&self) -> bool {
        self.has_double_check
    }

    /// Records that contradict each other, up to 20, and those that the audit did not reproduce.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The runs that would finish the count.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The known runs by date, each with the number of tasks that it is the first to record.
    pub fn runs(&self) -> impl Iterator<Item = (&Provenance, usize)> {
        self.runs.iter().map(|(run, tasks)| (run, *tasks))
    }

    /// How many tasks the audit counted again.
    pub fn audited(&self) -> usize {
        self.audited
    }

    /// All the tasks of the count.
    pub fn tasks(&self) -> usize {
        self.tasks
    }

    /// Those that have a record.
    pub fn tasks_done(&self) -> usize {
        self.tasks_done
    }

    /// The share of the expected time that is done, from 0 to 1.
    pub fn share_done(&self) -> f64 {
        self.share_done
    }

    /// The wall time of all the runs, added up.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The solutions in each of the join's levels, once there is a total. The search has one, numbered 0.
    pub fn levels(&self) -> impl Iterator<Item = (u8, u128)> {
        self.tally.levels().filter(|_| self.total.is_some())
    }
}
