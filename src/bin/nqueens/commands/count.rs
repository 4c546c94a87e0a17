//! `nqueens count`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use nqueens::{Agreement, Board, Control, Counter, Error, Outcome, Shard, Timeline, Total};

use super::counted::{Counted, sequence, table, verdict};
use super::merge;
use crate::exit::{self, Exit};
use crate::files::{self, Checkpoints};
use crate::measure::Entry;
use crate::options::values::{self, Numbers};
use crate::options::{self, Constraints, Engine, Ignored, OneMethod, Results, Threads};
use crate::show::export::Format;
use crate::show::progress::Progress;
use crate::show::{describe_board, describe_entry, describe_run, export, plot};
use crate::show::{note, percent, plural, summary, time, warn_of_damage, warn_of_unreadable};
use crate::stop::{Stop, explain_resuming};

#[derive(clap::Args)]
pub struct Args {
    /// Board sizes from 0 to 32: 18, a range such as 8..14, or a list such as 8,10-12
    #[arg(required_unless_present = "board", allow_negative_numbers = true, value_parser = values::sizes)]
    sizes: Option<Numbers>,
    #[command(flatten)]
    method: OneMethod,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    engine: Engine,
    /// Also count solutions up to symmetry, and those fixed by a half and a quarter turn
    #[arg(long, conflicts_with = "shard")]
    classes: bool,
    #[command(flatten)]
    constraints: Constraints,
    /// Record finished tasks in this file, and carry on from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Leave out the tasks in this other checkpoint, or in all those of a folder; may be repeated
    #[arg(long, value_name = "FILE")]
    skip: Vec<PathBuf>,
    /// Do share I of K, counted from 1; `merge` adds up the checkpoints
    #[arg(long, value_name = "I/K", requires = "checkpoint", allow_hyphen_values = true)]
    shard: Option<Shard>,
    /// A name for this run in the checkpoint, such as the machine's, for `merge` to show
    #[arg(long, value_name = "TEXT", requires = "checkpoint", allow_hyphen_values = true)]
    label: Option<String>,
    /// Stop cleanly after this long, such as 90s or 12h
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::duration)]
    time_limit: Option<Duration>,
    /// Count again over different work, and compare; it may be added to a finished checkpoint
    #[arg(long)]
    double_check: bool,
    /// Draw what each thread did, and when it was idle, in this SVG file
    #[arg(long, value_name = "FILE.svg")]
    timeline: Option<PathBuf>,
    #[command(flatten)]
    results: Results,
}

pub fn run(args: &Args) -> Result<Exit> {
    let exit = count_all(args).unwrap_or_else(|error| exit::of_error(&error));
    if exit == Exit::Wrong {
        merge::advise(&Vec::from_iter(args.checkpoint.iter().chain(&args.skip).cloned()));
    }
    Ok(exit)
}

fn count_all(args: &Args) -> Result<Exit> {
    let boards = args.constraints.boards(Numbers::given(&args.sizes))?;
    ensure!(
        args.checkpoint.is_none() && args.skip.is_empty() || boards.len() == 1,
        "a checkpoint holds one count: give one size"
    );
    ensure!(
        args.checkpoint.as_ref().is_none_or(|path| path.as_os_str() != "-"),
        "a checkpoint must be a file, to be read again"
    );
    ensure!(args.timeline.is_none() || boards.len() == 1, "a timeline shows one count: give one size");
    let Checkpoints { readable: mut skipped, unreadable } = files::checkpoints(&args.skip)?;
    warn_of_unreadable(&unreadable);
    skipped.retain(|path| !args.checkpoint.iter().any(|own| files::is_same(own, path)));
    let inputs = args.checkpoint.iter().chain(&skipped).chain(&args.constraints.board);
    let inputs = inputs.chain(unreadable.iter().map(|(path, _)| path));
    let (destination, picture) = args.results.open_for_sequence(&args.timeline, inputs)?;
    let stop = Stop::watch(args.time_limit)?;
    let counter = args.engine.counter(args.method.method, args.threads.threads, &stop.control);
    let counter = counter.double_check(args.double_check).classes(args.classes).timeline(picture.is_some());
    let counter = args.checkpoint.iter().fold(counter, Counter::checkpoint);
    let counter = skipped.iter().fold(counter, Counter::skip);
    let counter = args.shard.into_iter().fold(counter, Counter::shard);
    let counter = args.label.iter().fold(counter, Counter::label);
    boards.iter().try_for_each(|board| options::setup(&counter, board).map(drop))?;

    let mut counted = Vec::new();
    let mut ignored = Ignored::default();
    let mut drawn = None;
    let ended = boards.iter().try_for_each(|board| {
        let (result, outcome) = count(args, &counter, &stop.control, board, &mut ignored)?;
        drawn = outcome.timeline().map(|timeline| draw(&result.entry, timeline));
        if outcome.is_stopped() {
            return Err(Error::Cancelled);
        }
        // Of several sizes, the quick ones are left to the table.
        if !args.results.to.quiet && (boards.len() == 1 || result.entry.seconds >= 1.0) {
            sum_up(args, board, &result, outcome.total());
        }
        counted.push(result);
        Ok(())
    });
    if ended.is_err() && !counted.is_empty() {
        note!("the sizes that were finished:\n{}", table(&counted).text());
    }
    let is_wrong = counted.iter().any(|result| result.entry.published == Agreement::Mismatch);
    let exit = match ended {
        Ok(()) => Exit::Done,
        Err(Error::Cancelled) => {
            explain_stop(args, &stop, &boards[counted.len()]);
            Exit::Incomplete
        }
        Err(error) if is_wrong => {
            note!("error: {error}");
            return Ok(Exit::Wrong);
        }
        Err(error) => return Err(error.into()),
    };

    let is_whole = exit == Exit::Done && args.shard.is_none();
    // A wrong count comes only in a table that says so.
    let format = if is_wrong && args.results.format == Format::Bfile { Format::Text } else { args.results.format };
    let bare = match (&counted[..], format) {
        ([only], Format::Text) if Numbers::given(&args.sizes).len() <= 1 => only.bare(),
        (_, Format::Bfile) if is_whole => Some(sequence(&counted)),
        _ => None,
    };
    if !counted.is_empty() && (is_whole || matches!(format, Format::Json | Format::Csv)) {
        let in_full =
            || export::render(format, &[table(&counted)], export::document("count", counted.iter().collect()));
        destination.write_text(&bare.map_or_else(in_full, Ok)?)?;
        if boards.len() > 1 || args.classes {
            args.results.show_if_filed(&destination, &[table(&counted)]);
        }
    }
    if let Some((picture, svg)) = picture.zip(drawn) {
        picture.write_bytes(svg?.as_bytes())?;
    }
    Ok(if is_wrong { Exit::Wrong } else { exit })
}

fn title(args: &Args, size: usize) -> String {
    format!("N = {size}{}", args.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default())
}

fn count(
    args: &Args,
    counter: &Counter,
    control: &Control,
    board: &Board,
    ignored: &mut Ignored,
) -> Result<(Counted, Outcome), Error> {
    let cpu = ProcessTime::now();
    let quiet = args.results.to.quiet;
    let title = title(args, board.size());
    let job = counter.job(board)?;
    let setup = job.setup().clone();
    let tasks = job.tasks();
    let done = job.tasks_done();
    ignored.compare(&args.engine, args.threads.threads, &setup).tell();
    if let Some(path) = &args.checkpoint {
        warn_of_damage(path, job.damaged_lines());
        if job.lacks_lock() {
            note!(
                "warning: {} cannot be locked here, so a second run on it would repeat this one's work",
                path.display()
            );
        }
    }
    if done > 0 && !quiet {
        note!("{title}: resuming with {done} of {tasks} tasks done in {}", time(job.earlier_time().as_secs_f64()));
    }

    let may_run_long = args.checkpoint.is_none() && args.time_limit.is_none_or(|limit| limit.as_secs() > 600);
    let advice = if setup.method().is_textbook() {
        "--method auto is far faster, and takes --checkpoint FILE"
    } else {
        "--checkpoint FILE would keep it"
    };
    let warning =
        may_run_long.then(|| format!("note: this may take over ten minutes, and a stop would lose the work; {advice}"));
    let outcome = Progress::new(title, quiet).warn_if_long(warning).follow(control, || job.run())?;
    if outcome.restored_checkpoint() {
        note!("warning: the checkpoint was replaced, moved or cut short during the run; its records were put back");
    }
    let counted = Counted::of_job(board, &setup, tasks, &outcome, cpu);
    Ok((Counted { shard: args.shard.map(|shard| shard.to_string()), ..counted }, outcome))
}

fn sum_up(args: &Args, board: &Board, Counted { entry, tasks, .. }: &Counted, total: Option<&Total>) {
    let title = title(args, entry.n);
    let how = format!("in {} ({})", time(entry.seconds), describe_run(&entry.method, &entry.kernel, entry.threads));
    let Some(total) = total else {
        summary!("{title}: all {} done {how}; `nqueens merge` adds up the shards", plural(tasks.unwrap_or(0), "task"));
        return;
    };
    let twice = if total.is_double_checked() { "; the double check agrees" } else { "" };
    let noun = if total.found() == 1 { "solution" } else { "solutions" };
    summary!("{title}: {} {noun} {how}{twice}; {}", total.found(), verdict(board, total));
}

fn draw(entry: &Entry, timeline: &Timeline) -> Result<String> {
    let piece = match (&*entry.method, &*entry.kernel) {
        (_, kernel) if kernel.starts_with("cuda") => "a list that the CPU built for the GPUs",
        ("join", _) => "a list, or a band of a task",
        _ => "a task",
    };
    let what = format!("{}, {}", describe_board(entry), describe_entry(entry));
    plot::sheet(plot::timeline(&what, piece, timeline))
}

fn explain_stop(args: &Args, stop: &Stop, board: &Board) {
    note!("N = {}: stopped by {} with {} done", board.size(), stop.cause(), percent(stop.control.progress()));
    explain_resuming(args.checkpoint.is_some(), "a count of one size");
}
