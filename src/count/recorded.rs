//! What some checkpoints say about each task of a plan, and where they disagree.

use std::fmt;

use super::Checkpoint;
use crate::Error;
use crate::run::journal::Provenance;
use crate::run::{Halt, Plan, Record, Tally, Task};

/// The conflicts that are kept. One is enough to spoil a count.
const MOST_CONFLICTS: usize = 20;

/// Two different counts for one task. It displays as one line that names both sides.
#[derive(Clone, Debug)]
pub struct Conflict(String);

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The positions of a file, and of a record in it.
#[derive(Clone, Copy)]
struct RecordPlace(usize, usize);

pub(super) struct Recorded<'a> {
    tasks: &'a [Task],
    files: &'a [Checkpoint],
    /// For each task, its first record. Empty if there are no files.
    sources: Vec<Option<RecordPlace>>,
    pub conflicts: Vec<Conflict>,
}

impl<'a> Recorded<'a> {
    pub fn new(plan: &'a dyn Plan, files: &'a [Checkpoint], halt: &Halt) -> Result<Self, Error> {
        let tasks = plan.tasks();
        let mut conflicts = Vec::new();
        let mut sources = vec![None; if files.is_empty() { 0 } else { tasks.len() }];
        for (i, file) in files.iter().enumerate() {
            for (j, &Record { name, count }) in file.contents.records.iter().enumerate() {
                halt.check()?;
                let task = tasks.binary_search_by_key(&name, |task| task.name);
                let unknown = |_| file.refusal(format!("it records task {name}, which this work does not have"));
                let RecordPlace(first_file, first) = *sources[task.map_err(unknown)?].get_or_insert(RecordPlace(i, j));
                let earlier = &files[first_file];
                let first_count = files[first_file].contents.records[first].count;
                if first_count != count && conflicts.len() < MOST_CONFLICTS {
                    conflicts.push(Conflict(format!(
                        "task {name} has both {first_count} and {count} solutions, in {} and {}: counted by {}, and by {}",
                        earlier.name.display(),
                        file.name.display(),
                        describe(earlier.contents.run_of(first)),
                        describe(file.contents.run_of(j)),
                    )));
                }
            }
        }
        Ok(Self { tasks, files, sources, conflicts })
    }

    pub fn has(&self, task: usize) -> bool {
        self.sources.get(task).is_some_and(Option::is_some)
    }

    /// Each recorded task once, with the run that counted it first.
    pub fn records(&self) -> impl Iterator<Item = (Record, Option<&'a Provenance>)> {
        self.sources.iter().flatten().map(|&RecordPlace(file, record)| {
            let contents = &self.files[file].contents;
            (contents.records[record], contents.run_of(record))
        })
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        self.records().for_each(|(record, _)| tally.add(record));
        tally
    }

    /// Compares a recorded task with a new count of it, and gives any conflict that this adds.
    pub fn audit(&mut self, Record { name, count }: Record) -> Option<&Conflict> {
        let task = self.tasks.binary_search_by_key(&name, |task| task.name).expect("one of the plan's");
        let RecordPlace(file, record) = self.sources[task].expect("only recorded tasks are audited");
        let Checkpoint { name: file, contents } = &self.files[file];
        let recorded = contents.records[record].count;
        if recorded == count {
            return None;
        }
        self.conflicts.push(Conflict(format!(
            "audit failed: task {name} has {count} solutions, but {} records {recorded}, counted by {}",
            file.display(),
            describe(contents.run_of(record)),
        )));
        self.conflicts.last()
    }
}

fn describe(run: Option<&Provenance>) -> String {
    run.map_or_else(|| "an unknown run".to_owned(), |run| format!("{run} at {}", run.date))
}
