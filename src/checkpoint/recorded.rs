//! What some checkpoints say about each task of a plan: which counts stand, and where they disagree.
//!
//! A run is *faulty* once any count of it has been set aside, or it has failed a check of its own. Its word is then
//! worth nothing: its audits confirm no task, and its records are missing until a sound run has found the same.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use super::contents::Entry;
use super::line::RejectedCount;
use super::problem::Problem;
use super::provenance::{Auditor, Provenance, run_id};
use super::snapshot::Checkpoint;
use crate::board::Board;
use crate::error::Error;
use crate::run::control::Halt;
use crate::run::plan::Plan;
use crate::run::tally::Tally;
use crate::run::task::{Record, Task, TaskName};

/// The conflicts among the files that are kept. One is enough to spoil a count.
const MOST_CONFLICTS: usize = 20;

/// Two different counts for one task. It displays as one line that names both sides.
#[derive(Clone, Debug)]
pub struct Conflict {
    task: TaskName,
    text: String,
}

impl Conflict {
    /// The task's name, as in the checkpoints.
    pub fn task(&self) -> String {
        self.task.to_string()
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A line that gives a task's count, and the file that has it.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub record: Record,
    pub run: Option<&'a Provenance>,
    file: &'a Checkpoint,
}

pub(crate) struct Recorded<'a> {
    pub tasks: &'a [Task],
    pub files: Vec<&'a Checkpoint>,
    /// The counts that the files set aside, and those that the board could not have.
    pub asides: Vec<RejectedCount>,
    /// The same, each with the id of its run.
    aside: HashSet<(Record, &'a str)>,
    /// The ids of the faulty runs.
    pub faulty_runs: BTreeSet<&'a str>,
    /// For each task, its first record that stands: a sound run's, if there is one. Empty if there are no files.
    sources: Vec<Option<Claim<'a>>>,
    /// The tasks that have only a faulty run's word.
    unconfirmed: HashSet<usize>,
    /// The tasks that an audit has confirmed, and by which auditor.
    confirmed: HashSet<(usize, Auditor)>,
    /// What audits have found for tasks that have no record.
    pub lone_audits: Vec<Record>,
    /// The tasks that have different counts.
    pub disputed: BTreeSet<usize>,
    pub conflicts: Vec<Conflict>,
}

impl<'a> Recorded<'a> {
    pub fn new(board: &Board, plan: &'a dyn Plan, files: Vec<&'a Checkpoint>, halt: &Halt) -> Result<Self, Error> {
        let tasks = plan.tasks();
        let mut recorded = Self {
            tasks,
            asides: Vec::new(),
            aside: HashSet::new(),
            faulty_runs: BTreeSet::new(),
            sources: vec![None; if files.is_empty() { 0 } else { tasks.len() }],
            unconfirmed: HashSet::new(),
            confirmed: HashSet::new(),
            lone_audits: Vec::new(),
            disputed: BTreeSet::new(),
            conflicts: Vec::new(),
            files: files.clone(),
        };
        for &file in &files {
            recorded.find_faults(file, board.most_solutions(), halt)?;
        }
        for &file in &files {
            for entry in file.contents.tasks() {
                halt.check()?;
                recorded.add_task(entry, file)?;
            }
        }
        for &file in &files {
            for entry in file.contents.audits() {
                halt.check()?;
                recorded.add_audit(entry, file);
            }
        }
        Ok(recorded)
    }

    /// Takes in the counts that a file sets aside, and the runs that it shows to be faulty.
    fn find_faults(&mut self, file: &'a Checkpoint, most_solutions: u128, halt: &Halt) -> Result<(), Error> {
        let contents = &file.contents;
        let mut set_aside = |record: Record, run: &'a str, reason: &str| {
            self.faulty_runs.insert(run);
            if self.aside.insert((record, run)) {
                self.asides.push(RejectedCount { record, run: run.to_owned(), reason: reason.to_owned() });
            }
        };
        contents.asides.iter().for_each(|aside| set_aside(aside.record, &aside.run, &aside.reason));
        for Entry { record, run } in contents.tasks().chain(contents.audits()) {
            halt.check()?;
            if record.count > most_solutions {
                set_aside(record, run_id(run), "the whole board could not have that many solutions");
            }
        }
        self.faulty_runs.extend(contents.doubted_runs().map(run_id));
        Ok(())
    }

    fn add_task(&mut self, entry @ Entry { record, run }: Entry<'a>, file: &'a Checkpoint) -> Result<(), Error> {
        let name = record.name;
        let unknown = || Problem::UnknownTask(name).in_file(&file.name);
        let task = self.position(name).ok_or_else(unknown)?;
        if !self.stands(entry) {
            return Ok(());
        }
        let claim = Claim { record, run, file };
        if !self.is_trusted(entry) {
            if self.sources[task].is_none() {
                self.sources[task] = Some(claim);
                self.unconfirmed.insert(task);
            }
            return Ok(());
        }
        if self.unconfirmed.remove(&task) {
            self.sources[task] = None;
        }
        let first = *self.sources[task].get_or_insert(claim);
        if first.record != record {
            self.dispute(task, || {
                format!(
                    "task {name} has both {} and {} solutions, in {} and {}: counted by {}, and by {}",
                    first.record.count,
                    record.count,
                    first.file.name.display(),
                    file.name.display(),
                    describe(first.run),
                    describe(run),
                )
            });
        }
        Ok(())
    }

    fn add_audit(&mut self, entry @ Entry { record, run }: Entry<'a>, file: &Checkpoint) {
        let Some(task) = self.position(record.name).filter(|_| self.is_trusted(entry)) else { return };
        match self.sources[task] {
            Some(source) if source.record == record => self.confirm(task, Auditor::of(run)),
            Some(source) => self.dispute(task, || {
                format!(
                    "{}; the audit is in {}, by {}",
                    failed_audit(record, source),
                    file.name.display(),
                    describe(run)
                )
            }),
            None => self.lone_audits.push(record),
        }
    }

    fn confirm(&mut self, task: usize, auditor: Auditor) {
        self.confirmed.insert((task, auditor));
        self.unconfirmed.remove(&task);
    }

    fn dispute(&mut self, task: usize, text: impl FnOnce() -> String) {
        if self.disputed.insert(task) && self.conflicts.len() < MOST_CONFLICTS {
            self.conflicts.push(Conflict { task: self.tasks[task].name, text: text() });
        }
    }

    /// Compares a recorded task with a new count of it, and gives any conflict that this adds.
    pub fn audit(&mut self, record: Record, auditor: Auditor) -> Option<&Conflict> {
        let task = self.position(record.name).expect("one of the plan's");
        let source = self.sources[task].expect("only recorded tasks are audited");
        if source.record == record {
            self.confirm(task, auditor);
            return None;
        }
        self.disputed.insert(task);
        self.conflicts.push(Conflict { task: record.name, text: failed_audit(record, source) });
        self.conflicts.last()
    }

    pub fn position(&self, name: TaskName) -> Option<usize> {
        self.tasks.binary_search_by_key(&name, |task| task.name).ok()
    }

    /// Whether no file has set this count aside.
    pub fn stands(&self, entry: Entry) -> bool {
        self.aside.is_empty() || !self.aside.contains(&(entry.record, run_id(entry.run)))
    }

    /// Whether this count is of a run that is not known to be faulty.
    pub fn is_trusted(&self, entry: Entry) -> bool {
        !self.faulty_runs.contains(run_id(entry.run))
    }

    /// Whether a task has a record that stands, even if only a faulty run's.
    pub fn is_recorded(&self, task: usize) -> bool {
        self.sources.get(task).is_some_and(Option::is_some)
    }

    /// Whether a task has a count that may go into a total.
    pub fn is_done(&self, task: usize) -> bool {
        self.is_recorded(task) && !self.unconfirmed.contains(&task)
    }

    pub fn is_confirmed_by(&self, task: usize, auditor: Auditor) -> bool {
        self.confirmed.contains(&(task, auditor))
    }

    /// Each recorded task once, in order: its position, and its first record.
    pub fn records(&self) -> impl Iterator<Item = (usize, Claim<'a>)> {
        self.sources.iter().enumerate().filter_map(|(task, source)| Some((task, (*source)?)))
    }

    /// The same for the tasks that are done.
    pub fn done(&self) -> impl Iterator<Item = (usize, Claim<'a>)> {
        self.records().filter(|(task, _)| !self.unconfirmed.contains(task))
    }

    /// The same for the others, which have only a faulty run's word.
    pub fn unconfirmed(&self) -> impl Iterator<Item = (usize, Claim<'a>)> {
        self.unconfirmed.iter().filter_map(|&task| Some((task, self.sources[task]?)))
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        self.done().for_each(|(_, source)| tally.add(source.record));
        tally
    }
}

fn failed_audit(Record { name, count }: Record, source: Claim) -> String {
    format!(
        "audit failed: task {name} has {count} solutions, but {} records {}, counted by {}",
        source.file.name.display(),
        source.record.count,
        describe(source.run),
    )
}

fn describe(run: Option<&Provenance>) -> String {
    run.map_or_else(|| "an unknown run".to_owned(), |run| format!("{run} at {} (run {})", run.date, run.id()))
}
