//! The options of a merge, and of its audit.

use std::path::PathBuf;
use std::time::Duration;

use nqueens::{Audit, Auditor, Control, Counter, Each, Merged, Method, Shard};

use crate::files;
use crate::options::engine::Engine;
use crate::options::ignored::Ignored;
use crate::options::{Results, Threads, values};
use crate::show::summary;

#[derive(clap::Args)]
// The checkpoints decide these.
#[command(mut_arg("split_depth", |option| option.hide(true)), mut_arg("branching", |option| option.hide(true)))]
pub struct Args {
    /// Checkpoints of one count and of its audits, or folders of them, in any order
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Stop cleanly after this long, such as 90s or 12h
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::duration)]
    pub time_limit: Option<Duration>,
    /// Also count solutions up to symmetry, and those fixed by a half and a quarter turn
    #[arg(long)]
    pub classes: bool,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub engine: Engine,
    #[command(flatten)]
    pub results: Results,
    #[command(flatten)]
    pub audit: AuditArgs,
}

impl Args {
    pub fn named(&self) -> Vec<PathBuf> {
        let mut named = files::expand(&self.files);
        let is_named = |own: &&PathBuf| {
            let folder = own.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
            named.iter().any(|path| files::is_same(path, own) || files::is_same(path, folder))
        };
        let unnamed = self.audit.checkpoint.as_ref().filter(|own| !is_named(own)).cloned();
        named.extend(unnamed);
        named
    }

    pub fn counter(&self, control: &Control) -> Counter {
        self.engine.counter(Method::Auto, self.threads.threads, control)
    }

    pub fn note_ignored(&self, merged: &Merged) {
        let mut engine = self.engine.clone();
        let decided = (engine.split_depth.take(), engine.common.branching.take());
        if decided != (None, None) {
            summary!("note: merge ignores --split-depth and --branching; the checkpoints decide those");
        }
        Ignored::default().compare(&engine, self.threads.threads, merged.setup()).tell();
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Audit")]
pub struct AuditArgs {
    /// Count M recorded tasks again, chosen at random, or `all`
    #[arg(long, value_name = "M", allow_negative_numbers = true, value_parser = sample)]
    audit: Option<usize>,
    /// Take at least one task from each run, or each level
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::name::<Each>(), ignore_case = true)]
    each: Vec<Each>,
    /// Keep to the tasks of this level, and take them all unless --audit or --each is given; may be repeated
    #[arg(long, value_name = "K", value_delimiter = ',')]
    level: Vec<u8>,
    /// The same for the run with this id; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    run: Vec<String>,
    /// Also count this task again, such as 1.4.0; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    task: Vec<String>,
    /// Choose the tasks from this number, or with `files` from the recorded counts [default: at random; with --checkpoint, files]
    #[arg(long, value_name = "S", value_parser = seed)]
    seed: Option<Seed>,
    /// What counts them: the same method, or plain backtracking that shares no code with the join
    #[arg(long, default_value = "same", value_parser = values::name::<Auditor>(), ignore_case = true)]
    pub auditor: Auditor,
    /// Count each task whose counts differ once more, and set aside those that are wrong
    #[arg(long, requires = "checkpoint")]
    mend: bool,
    /// Record the audit in this file, and carry on from it if it exists
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Do share I of K of the audit, counted from 1
    #[arg(long, value_name = "I/K", requires = "checkpoint", allow_hyphen_values = true)]
    shard: Option<Shard>,
    /// A name for the audit in its checkpoint, such as the machine's
    #[arg(long, value_name = "TEXT", requires = "checkpoint", allow_hyphen_values = true)]
    pub label: Option<String>,
}

#[derive(Clone, Copy)]
enum Seed {
    Number(u64),
    Files,
}

fn sample(text: &str) -> Result<usize, String> {
    if text.trim().eq_ignore_ascii_case("all") {
        return Ok(usize::MAX);
    }
    values::whole(0..=usize::MAX)(text).map_err(|problem| format!("{problem}, nor `all`"))
}

fn seed(text: &str) -> Result<Seed, String> {
    if text.trim().eq_ignore_ascii_case("files") {
        return Ok(Seed::Files);
    }
    text.trim().parse().map(Seed::Number).map_err(|_| "expected a whole number, or `files`".to_owned())
}

impl AuditArgs {
    pub fn audit(&self) -> Audit {
        let audit = Audit::new().auditor(self.auditor).mend(self.mend);
        let audit = self.audit.into_iter().fold(audit, Audit::sample);
        let audit = self.each.iter().copied().fold(audit, Audit::each);
        let audit = self.level.iter().copied().fold(audit, Audit::level);
        let audit = self.run.iter().map(|id| id.trim()).fold(audit, Audit::run);
        let audit = self.task.iter().map(|name| name.trim()).fold(audit, Audit::task);
        let audit = self.checkpoint.iter().fold(audit, Audit::checkpoint);
        let audit = self.shard.into_iter().fold(audit, Audit::shard);
        match self.seed {
            Some(Seed::Number(seed)) => audit.seed(seed),
            Some(Seed::Files) => audit.seed_from_files(),
            None => audit,
        }
    }

    /// Whether they give a seed, or draw tasks by one.
    pub fn use_a_seed(&self) -> bool {
        self.seed.is_some() || self.audit.is_some() || !self.each.is_empty()
    }

    /// Whether they ask for any task.
    pub fn counts(&self) -> bool {
        let names_none = self.each.is_empty() && self.level.is_empty() && self.run.is_empty() && self.task.is_empty();
        self.audit.is_some_and(|tasks| tasks > 0) || self.mend || !names_none
    }
}
