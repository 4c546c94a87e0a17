//! Where the work of a count is kept: in the checkpoint that the user names, or else in one of the program's own.
//!
//! Its own are in the user's state folder, with names such as `q22.5eee36c0.txt`. The first part says what is counted.
//! The second is random, so that two runs at once never meet. None is taken up without `--resume`, because people time
//! this program.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use nqueens::{Board, Checkpoint, Counter, Error, Reservation};

use super::values;
use crate::files;
use crate::show::progress;
use crate::show::shell;
use crate::show::{note, one_line, plural, time};
use crate::stop::explain_resuming;

#[derive(clap::Args)]
pub struct Keeping {
    /// Record finished tasks in this file, and carry on from it if it exists; or a folder, with a file for each size
    #[arg(long, value_name = "PATH")]
    checkpoint: Option<PathBuf>,
    /// Carry on from a stopped count; any count that ran for ten seconds has saved its work
    #[arg(long)]
    resume: bool,
    /// Do not save work, so a stopped count cannot be resumed
    #[arg(long, conflicts_with_all = ["checkpoint", "resume"])]
    no_checkpoint: bool,
    /// How long a count runs before it keeps its work by itself; tests cannot wait
    #[arg(long, hide = true, default_value = "10s", value_parser = values::duration)]
    checkpoint_after: Duration,
}

/// The checkpoints of one command.
pub struct Keeper<'a> {
    options: &'a Keeping,
    /// Whether `--checkpoint` names a folder.
    is_folder: bool,
    /// Whether the command has more than one count to keep.
    has_several: bool,
    /// The files in the state folder that the command's result will make needless. Some may never have been begun.
    own_files: Vec<PathBuf>,
    /// Those of finished sizes. Another command must not take them for work that is waiting.
    reserved: HashMap<PathBuf, Reservation>,
    /// Says that the state folder cannot be written.
    complaint: Arc<Once>,
}

/// A checkpoint in the state folder that no run is using.
struct Waiting {
    path: PathBuf,
    file: Checkpoint,
}

/// The start of the names of a board's files.
pub fn stem(board: &Board) -> String {
    if !board.is_constrained() {
        return format!("q{}", board.size());
    }
    let queens = board.queens().map(|square| format!("Q{square}"));
    let squares: String = queens.chain(board.blocked().map(|square| format!("x{square}"))).collect();
    format!("q{}-{:08x}", board.size(), crc32fast::hash(squares.as_bytes()))
}

fn state_folder() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    // Windows has no folder for state. The one for caches is the local application data.
    Some(folders.state_dir().unwrap_or_else(|| folders.cache_dir()).join("nqueens"))
}

impl<'a> Keeper<'a> {
    pub fn new(options: &'a Keeping, has_several: bool) -> Result<Self> {
        let mut is_folder = false;
        if let Some(path) = &options.checkpoint {
            ensure!(!files::is_standard(path), "a checkpoint must be a file, to be read again");
            ensure!(
                !has_several || path.is_dir() || !path.exists(),
                "a checkpoint holds one count, and {} is no folder: give one size, or a folder",
                path.display()
            );
            is_folder = has_several || path.is_dir() || path.to_string_lossy().ends_with(path::is_separator);
        }
        Ok(Self {
            options,
            is_folder,
            has_several,
            own_files: Vec::new(),
            reserved: HashMap::new(),
            complaint: Arc::new(Once::new()),
        })
    }

    /// The checkpoint that the user has named, for the count with this stem.
    pub fn named(&self, stem: &str) -> Option<PathBuf> {
        let path = self.options.checkpoint.as_ref()?;
        Some(if self.is_folder { path.join(format!("{stem}.txt")) } else { path.clone() })
    }

    /// Makes the folder that the user has named, if there is none.
    pub fn make_folder(&self) -> Result<()> {
        let Some(folder) = self.options.checkpoint.as_ref().filter(|_| self.is_folder) else { return Ok(()) };
        fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))
    }

    /// Gives a count its checkpoint and the other files that it must agree with, and says where they are or would be.
    /// `can_resume` tells the files of its work from others with the same stem.
    pub fn prepare(
        &mut self,
        counter: &Counter,
        title: &str,
        stem: &str,
        can_resume: impl Fn(&Checkpoint) -> bool,
    ) -> (Counter, Vec<PathBuf>) {
        let counter = counter.clone();
        if let Some(path) = self.named(stem) {
            let others = if self.is_folder { of_same_work_beside(&path) } else { Vec::new() };
            return with_files(counter, path, others);
        }
        self.reserve_own_files();
        let Some(folder) = state_folder().filter(|_| !self.options.no_checkpoint) else { return (counter, Vec::new()) };
        let mut waiting = waiting_in(&folder, stem);
        waiting.retain(|own| can_resume(&own.file));
        match waiting.iter().max_by_key(|own| own.file.records()) {
            Some(furthest) if self.options.resume => {
                let alike = || waiting.iter().filter(|own| own.file.has_same_work(&furthest.file));
                self.own_files.extend(alike().map(|own| own.path.clone()));
                // A double check that was begun is finished, or its tasks would be lost.
                let counter =
                    if alike().any(|own| own.file.has_second_pass()) { counter.double_check(true) } else { counter };
                let others = alike().map(|own| own.path.clone()).filter(|path| *path != furthest.path);
                return with_files(counter, furthest.path.clone(), others.collect());
            }
            Some(Waiting { path, file }) if file.records() > 0 => note!(
                "note: {title}: an earlier run did {} in {}, which --resume would take up; they are waiting in {}",
                plural(file.records(), "task"),
                time(file.elapsed().as_secs_f64()),
                one_line(&path.display().to_string())
            ),
            None if self.options.resume && !self.has_several => {
                note!("note: {title}: no work of this count is waiting, so it starts from the beginning");
            }
            _ => {}
        }

        let path = folder.join(format!("{stem}.{:08x}.txt", fastrand::u32(..)));
        self.own_files.push(path.clone());
        let complaint = self.complaint.clone();
        let complain = move |error: &Error| {
            let cause = one_line(&error.to_string());
            complaint.call_once(|| progress::interject(&format!("note: a stop would lose this work: {cause}")));
        };
        (counter.checkpoint_after(self.options.checkpoint_after, &path, complain), vec![path])
    }

    fn reserve_own_files(&mut self) {
        for path in self.own_files.iter().filter(|path| path.exists()) {
            if !self.reserved.contains_key(path) {
                self.reserved.extend(Checkpoint::reserve(path).map(|reservation| (path.clone(), reservation)));
            }
        }
    }

    /// Whether the state folder has work of this command.
    pub fn has_kept_work(&self) -> bool {
        self.own_files.iter().any(|path| path.exists())
    }

    /// After a stop: says how to go on, or why that cannot be done.
    pub fn explain_resuming(&self) {
        if self.options.checkpoint.is_some() {
            explain_resuming();
        } else if self.has_kept_work() {
            let mut words: Vec<OsString> = std::env::args_os().collect();
            if !self.options.resume {
                words.insert(words.iter().position(|word| word == "--").unwrap_or(words.len()), "--resume".into());
            }
            note!("to resume, run: {}", shell::command(words));
        } else if self.options.no_checkpoint {
            note!("that work was not kept, because of --no-checkpoint");
        } else {
            note!("that work was not kept; with --checkpoint FILE, join, search and classic save from the start");
        }
    }

    /// Removes the program's own files. Call it only once the results have been delivered.
    pub fn clean_up(mut self) {
        self.reserve_own_files();
        for path in self.reserved.keys() {
            fs::remove_file(path).ok();
        }
    }
}

fn with_files(counter: Counter, own: PathBuf, mut others: Vec<PathBuf>) -> (Counter, Vec<PathBuf>) {
    let counter = others.iter().fold(counter.checkpoint(&own), Counter::skip);
    others.insert(0, own);
    (counter, others)
}

/// The other checkpoints of its folder that have the same work. An audit or a mend there may speak against its tasks.
fn of_same_work_beside(own: &Path) -> Vec<PathBuf> {
    let Some((start, folder)) = files::start_of_checkpoint(own).zip(own.parent()) else { return Vec::new() };
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_alike = |path: &PathBuf| files::start_of_checkpoint(path).is_some_and(|other| other.has_same_work(&start));
    paths.filter(|path| !files::is_same(path, own)).filter(is_alike).collect()
}

fn waiting_in(folder: &Path, stem: &str) -> Vec<Waiting> {
    let prefix = format!("{stem}.");
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let paths =
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix)).map(|entry| entry.path());
    let unused = paths.filter(|path| path.is_file() && Checkpoint::reserve(path).is_some());
    unused.filter_map(|path| Some(Waiting { file: Checkpoint::open(&path).ok()?, path })).collect()
}
