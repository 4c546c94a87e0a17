//! The commands that lead from a failed check to a right total. Each works as printed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use nqueens::{Agreement, Auditor, Conflict, Merged};

use crate::files::{self, argument};
use crate::show::shell;
use crate::show::{note, one_line, plural, summary};

/// The tasks that one command names, at most.
const MOST_NAMES: usize = 20;

/// The records that are set aside, and the runs in doubt, that get a line of their own.
const MOST_LINES: usize = 3;

pub struct Remedy<'a> {
    pub merged: &'a Merged,
    /// The files and folders of the merge, as they were named.
    pub named: &'a [PathBuf],
    /// Where the merge's own audit was recorded.
    pub checkpoint: Option<&'a Path>,
    pub auditor: Auditor,
}

/// Says what is set aside, and which runs have left tasks to count again.
pub fn tell_of_faults(merged: &Merged, quiet: bool) {
    let asides = if quiet { &[] } else { merged.set_aside() };
    for aside in asides.iter().take(MOST_LINES) {
        let line = format!("{} for task {}, by run {}: {}", aside.count(), aside.task(), aside.run(), aside.reason());
        summary!("set aside: {}", one_line(&line));
    }
    if asides.len() > MOST_LINES {
        note!("{} set aside in all, which --format json lists", plural(asides.len(), "record"));
    }
    for doubt in merged.doubts().iter().filter(|doubt| doubt.unconfirmed() > 0).take(MOST_LINES) {
        let machine = doubt.run().map(|run| format!(", by {run},")).unwrap_or_default();
        let tasks = plural(doubt.unconfirmed(), "other task");
        let consequence = format!("`count` will count its {tasks} again, best on another machine");
        note!("{}", one_line(&format!("warning: run {}{machine} has miscounted; {consequence}", doubt.id())));
    }
}

impl Remedy<'_> {
    /// Prints a command for whatever is wrong.
    pub fn suggest(&self) {
        let merged = self.merged;
        if !merged.conflicts().is_empty() {
            note!("To count those tasks again, and set aside the wrong records:");
            let tasks: BTreeSet<String> = merged.conflicts().iter().map(Conflict::task).collect();
            self.print("--task", tasks.into_iter().take(MOST_NAMES));
        } else if !merged.disagreements().is_empty() {
            note!("To find the wrong task and mend the count, best on another machine:");
            self.print("--level", merged.disagreements().iter().map(|(level, _)| level.to_string()));
        } else if merged.total().is_some_and(|total| total.published() == Agreement::Mismatch) {
            note!("To count every task again, and set aside any wrong record:");
            self.print("--audit", ["all".to_owned()]);
        }
    }

    fn print(&self, option: &str, values: impl IntoIterator<Item = String>) {
        let mut words: Vec<OsString> = vec!["nqueens".into(), "merge".into()];
        words.extend(self.named.iter().map(|path| if files::is_standard(path) { path.into() } else { argument(path) }));
        words.extend(values.into_iter().flat_map(|value| [option.into(), value.into()]));
        if self.auditor != Auditor::Same {
            words.extend(["--auditor".into(), self.auditor.to_string().into()]);
        }
        words.extend(["--mend".into(), "--checkpoint".into(), argument(&self.journal())]);
        note!("  {}", shell::command(words));
    }

    /// A file to mend in, which the same merge will read afterwards if that can be. In a folder it is a file of its
    /// own, since the shards there may still be running.
    fn journal(&self) -> PathBuf {
        let name = format!("q{}-mend.txt", self.merged.board().size());
        let folders = self.named.iter().filter(|path| path.is_dir());
        let in_folder = folders.map(|folder| folder.join(&name)).find(|path| files::can_write_beside(path));
        let named_file = || self.named.iter().find(|path| files::is_lasting(path) && files::can_append(path)).cloned();
        let chosen = self.checkpoint.map(Path::to_owned).or(in_folder).or_else(named_file);
        chosen.unwrap_or_else(|| files::unused(name.into()))
    }
}
