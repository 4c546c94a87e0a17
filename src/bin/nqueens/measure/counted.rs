//! The results of `count`, `merge` and `verify`, as they are saved.

use cpu_time::ProcessTime;
use nqueens::{Agreement, Board, Outcome, RunTime, Setup, Total};
use serde::{Deserialize, Serialize};

use super::entry::Entry;

/// A finished count.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Counted {
    #[serde(flatten)]
    pub entry: Entry,
    #[serde(flatten)]
    pub classes: Option<ClassCounts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
    /// The count's, or the shard's. `None` for a textbook solver.
    pub tasks: Option<usize>,
    /// Empty unless the runs on its checkpoint had different settings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub run_times: Vec<TimeWithSetting>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TimeWithSetting {
    pub kernel: String,
    pub threads: usize,
    pub seconds: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ClassCounts {
    pub classes: String,
    pub half_turn: String,
    pub quarter_turn: String,
}

impl Counted {
    /// `cpu` is the process's time from before the job was made. There is a count only if the outcome has a total.
    pub fn of_job(board: &Board, setup: &Setup, tasks: usize, outcome: &Outcome, cpu: ProcessTime) -> Self {
        let entry = Entry::new(board, setup, outcome.elapsed().as_secs_f64());
        let entry = Entry { cpu_seconds: Some(cpu.elapsed().as_secs_f64()), ..entry };
        let tasks = (!setup.method().is_textbook()).then_some(tasks);
        Self { tasks, ..Self::new(entry, outcome.total()) }.made_by(outcome.run_times())
    }

    /// Gives it the kernel and the threads that most of its time was spent with, which need not be this run's.
    pub fn made_by(mut self, runs: &[RunTime]) -> Self {
        if let Some(longest) = runs.first() {
            self.entry.kernel = longest.kernel().to_owned();
            self.entry.threads = longest.threads();
        }
        let with_setting = |run: &RunTime| TimeWithSetting {
            kernel: run.kernel().to_owned(),
            threads: run.threads(),
            seconds: run.elapsed().as_secs_f64(),
        };
        if runs.len() > 1 {
            self.run_times = runs.iter().map(with_setting).collect();
        }
        self
    }

    pub fn new(entry: Entry, total: Option<&Total>) -> Self {
        let Some(total) = total else { return Self { entry, ..Self::default() } };
        let classes = total.classes().map(|counts| ClassCounts {
            classes: counts.distinct().to_string(),
            half_turn: counts.half_turn().to_string(),
            quarter_turn: counts.quarter_turn().to_string(),
        });
        Self { entry: entry.solved(total), classes, ..Self::default() }
    }

    /// The total alone, if that says all. A script would take a wrong one for the answer, so that needs the table.
    pub fn bare(&self) -> Option<String> {
        let says_all = self.classes.is_none() && self.entry.published != Agreement::Mismatch;
        self.entry.solutions.as_ref().filter(|_| says_all).map(|total| format!("{total}\n"))
    }

    /// For a result that was read. A mismatch that was saved stands, since the file may not show its cause.
    pub(super) fn compare_again(&mut self) -> Result<(), String> {
        let mut is_wrong = self.is_mismatch();
        self.entry.compare_again()?;
        if let Some(ClassCounts { classes, half_turn, quarter_turn }) = &self.classes {
            let number = |digits: &str| digits.parse().map_err(|_| "has classes that are no number");
            let board = Board::new(self.entry.n).map_err(|error| error.to_string())?;
            let agreement = board.compare_classes(number(classes)?, number(half_turn)?, number(quarter_turn)?);
            is_wrong |= agreement == Agreement::Mismatch;
        }
        if is_wrong {
            self.entry.published = Agreement::Mismatch;
        }
        Ok(())
    }

    pub fn is_mismatch(&self) -> bool {
        self.entry.published == Agreement::Mismatch
    }
}

/// The reason for a size that a stopped `verify` did not reach.
pub const STOPPED: &str = "the run was stopped";

/// The reason for the sizes of a kernel that cannot run here.
pub const LACKING: &str = "this CPU lacks the kernel";

/// One size that `verify` was to count, by one method and kernel.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Check {
    Counted {
        #[serde(flatten)]
        counted: Box<Counted>,
        result: Mark,
    },
    Uncounted {
        n: usize,
        method: String,
        kernel: String,
        result: Mark,
        reason: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Pass,
    Fail,
    Skipped,
}

impl Check {
    pub fn new(counted: Counted) -> Self {
        let result = if counted.entry.published == Agreement::Match { Mark::Pass } else { Mark::Fail };
        Self::Counted { counted: Box::new(counted), result }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Counted { counted, .. } => counted.entry.n,
            Self::Uncounted { n, .. } => *n,
        }
    }

    pub fn method_and_kernel(&self) -> [&str; 2] {
        match self {
            Self::Counted { counted, .. } => [&counted.entry.method, &counted.entry.kernel],
            Self::Uncounted { method, kernel, .. } => [method, kernel],
        }
    }

    pub fn mark(&self) -> Mark {
        let (Self::Counted { result, .. } | Self::Uncounted { result, .. }) = self;
        *result
    }

    pub fn counted(&self) -> Option<&Counted> {
        if let Self::Counted { counted, .. } = self { Some(counted) } else { None }
    }
}
