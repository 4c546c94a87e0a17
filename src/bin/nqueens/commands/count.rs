//! `nqueens count`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use nqueens::{Board, Control, Counter, Error, Job, Method, Outcome, Setup, Shard, Timeline};

use super::merge;
use crate::allocator;
use crate::destination::Destination;
use crate::exit::{self, Exit};
use crate::files::{self, Checkpoints};
use crate::measure::counted::Counted;
use crate::measure::document::Document;
use crate::measure::entry::Entry;
use crate::measure::machine::Machine;
use crate::measure::saved::Saved;
use crate::options::constraints::Constraints;
use crate::options::engine::Engine;
use crate::options::ignored::Ignored;
use crate::options::keeping::{self, Keeper, Keeping};
use crate::options::methods::OneMethod;
use crate::options::values::{self, Numbers};
use crate::options::{self, Results, Threads};
use crate::report;
use crate::report::counted::{sequence, table, verdict};
use crate::show::export::{self, Format};
use crate::show::page::Page;
use crate::show::plot::timeline::draw_timeline;
use crate::show::plot::{self, Panel};
use crate::show::progress::Progress;
use crate::show::{
    describe_board, describe_entry, describe_runs, incomplete, note, percent, plural, summary, tell_if_wrong, time,
    warn_of_damage, warn_of_unreadable,
};
use crate::stop::Stop;

#[derive(clap::Args)]
#[command(mut_arg("format", options::with_bfile))]
#[command(group = options::one_or_both("sizes", "board"))]
pub struct Args {
    /// Board sizes from 0 to 32: 18, a range such as 8..14, or a list such as 8,10-12
    #[arg(allow_negative_numbers = true, value_parser = values::sizes)]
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
    #[command(flatten)]
    keeping: Keeping,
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

/// The counts of one command, as far as they have come.
struct Series<'a> {
    args: &'a Args,
    counter: Counter,
    control: Control,
    keeper: Keeper<'a>,
    ignored: Ignored,
    finished: Vec<Counted>,
    /// The picture of the last count, if one was asked for.
    timeline: Option<Result<String>>,
}

pub fn run(args: &Args) -> Result<Exit> {
    allocator::fit_budget(args.engine.common.memory.bytes, args.threads.threads);
    let boards = args.constraints.boards(Numbers::given(&args.sizes))?;
    ensure!(args.skip.is_empty() || boards.len() == 1, "--skip names the checkpoints of one count: give one size");
    ensure!(args.timeline.is_none() || boards.len() == 1, "a timeline shows one count: give one size");
    let keeper = Keeper::new(&args.keeping, Numbers::given(&args.sizes).len() > 1)?;
    let named: Vec<PathBuf> = boards.iter().filter_map(|board| keeper.named(&args.stem(board))).collect();
    let Checkpoints { readable: mut skipped, unreadable } = files::checkpoints(&args.skip)?;
    warn_of_unreadable(&unreadable);
    skipped.retain(|path| !named.iter().any(|own| files::is_same(own, path)));

    let stop = Stop::watch(args.time_limit)?;
    let counter = args.counter(&skipped, &stop.control);
    let with_checkpoint = named.first().into_iter().fold(counter.clone(), Counter::checkpoint);
    boards.iter().try_for_each(|board| options::setup(&with_checkpoint, board).map(drop))?;
    keeper.make_folder()?;
    let inputs = named.iter().chain(&skipped).chain(&args.constraints.board);
    let inputs = inputs.chain(unreadable.iter().map(|(path, _)| path));
    let (mut destination, picture) = args.results.open_for_sequence(&args.timeline, inputs)?;

    let control = stop.control.clone();
    let ignored = Ignored::default();
    let mut series = Series { args, counter, control, keeper, ignored, finished: Vec::new(), timeline: None };
    let ending = boards.iter().try_for_each(|board| series.count(board));
    let Series { keeper, finished, timeline, .. } = series;

    let written = match ending {
        Ok(()) => write(args, &finished, &destination),
        Err(exit) => {
            let size = boards[finished.len()].size();
            let cause = if exit == Exit::Incomplete { format!("stopped by {}", stop.cause()) } else { "failed".into() };
            let written = write_partial(args, &finished, &mut destination, &format!("{cause} at N = {size}"));
            if exit == Exit::Incomplete {
                note!("N = {size}: {cause} with {} done", percent(stop.control.progress()));
            }
            if exit == Exit::Incomplete || exit == Exit::Refused && keeper.has_kept_work() {
                keeper.explain_resuming();
            }
            written
        }
    };
    let drawn = picture.zip(timeline).map_or(Ok(()), |(mut picture, svg)| {
        if ending.is_err() {
            picture.spare_existing();
        }
        picture.write_bytes(svg?.as_bytes())
    });

    let failure = written.and(drawn).err().map(|error| exit::of_error(&error));
    let is_wrong = ending == Err(Exit::Wrong) || finished.iter().any(Counted::is_mismatch);
    let exit = if is_wrong { Exit::Wrong } else { failure.or(ending.err()).unwrap_or(Exit::Done) };
    if exit == Exit::Done {
        keeper.clean_up();
    }
    Ok(exit)
}

impl Args {
    fn counter(&self, skipped: &[PathBuf], control: &Control) -> Counter {
        let counter = self.engine.counter(self.method.method, self.threads.threads, control);
        let counter = counter.double_check(self.double_check).classes(self.classes).timeline(self.timeline.is_some());
        let counter = skipped.iter().fold(counter, Counter::skip);
        let counter = self.shard.into_iter().fold(counter, Counter::shard);
        self.label.iter().fold(counter, Counter::label)
    }

    fn title(&self, size: usize) -> String {
        format!("N = {size}{}", self.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default())
    }

    /// The name of a board's checkpoint in a folder.
    fn stem(&self, board: &Board) -> String {
        let shard = self.shard.map(|shard| format!("-shard-{}-of-{}", shard.index(), shard.of()));
        keeping::stem(board) + &shard.unwrap_or_default()
    }
}

impl Series<'_> {
    /// Counts one board. If that gives no result, it says why, unless it was stopped.
    fn count(&mut self, board: &Board) -> Result<(), Exit> {
        let args = self.args;
        let can_resume = |file: &_| self.counter.can_resume(board, file);
        let (counter, checkpoints) =
            self.keeper.prepare(&self.counter, &args.title(board.size()), &args.stem(board), can_resume);
        let ending = match self.run_job(&counter, board, checkpoints.first().map(PathBuf::as_path)) {
            Ok(()) => Ok(()),
            Err(Error::Cancelled) => Err(Exit::Incomplete),
            Err(error) => Err(exit::of_error(&error.into())),
        };
        if ending == Err(Exit::Wrong) || ending.is_ok() && self.finished.last().is_some_and(Counted::is_mismatch) {
            let own = checkpoints.into_iter().filter(|path| path.exists());
            merge::advise(&Vec::from_iter(own.chain(args.skip.iter().cloned())));
        }
        ending
    }

    fn run_job(&mut self, counter: &Counter, board: &Board, checkpoint: Option<&Path>) -> Result<(), Error> {
        let args = self.args;
        let cpu = ProcessTime::now();
        let quiet = args.results.to.quiet;
        let title = args.title(board.size());
        let job = counter.job(board)?;
        let setup = job.setup().clone();
        let tasks = job.tasks();
        self.ignored.compare(&args.engine, args.threads.threads, &setup).tell();
        introduce(&job, &title, checkpoint, quiet);

        let outcome = Progress::new(title, quiet).follow(&self.control, || job.run())?;
        if outcome.restored_checkpoint() {
            note!("warning: the checkpoint was replaced, moved or cut short during the run; its records were put back");
        }
        let is_stopped = outcome.is_stopped();
        self.timeline = outcome.timeline().map(|timeline| draw(board, &setup, timeline, is_stopped));
        if is_stopped {
            return Err(Error::Cancelled);
        }
        tell_if_wrong(outcome.total());
        let shard = args.shard.map(|shard| shard.to_string());
        let result = Counted { shard, ..Counted::of_job(board, &setup, tasks, &outcome, cpu) };
        // Of several sizes, the quick ones are left to the table.
        if !quiet && (Numbers::given(&args.sizes).len() <= 1 || result.entry.seconds >= 1.0) {
            sum_up(&args.title(board.size()), board, setup.method(), tasks, &outcome);
        }
        self.finished.push(result);
        Ok(())
    }
}

/// Says what a job has found in its checkpoints.
fn introduce(job: &Job, title: &str, checkpoint: Option<&Path>, quiet: bool) {
    if let Some(path) = checkpoint {
        warn_of_damage(path, job.damaged_lines());
        if job.lacks_lock() {
            note!(
                "warning: {} cannot be locked here, so a second run on it would repeat this one's work",
                path.display()
            );
        }
    }
    if job.tasks_unconfirmed() > 0 {
        let tasks = plural(job.tasks_unconfirmed(), "task");
        summary!("{title}: counting {tasks} again, whose run is known to have miscounted");
    }
    if job.tasks_done() > 0 && !quiet {
        let earlier = time(job.earlier_time().as_secs_f64());
        note!("{title}: resuming with {} of {} tasks done in {earlier}", job.tasks_done(), job.tasks());
    }
}

fn sum_up(title: &str, board: &Board, method: Method, tasks: usize, outcome: &Outcome) {
    let how = format!("in {} ({})", time(outcome.elapsed().as_secs_f64()), describe_runs(method, outcome.run_times()));
    let Some(total) = outcome.total() else {
        summary!("{title}: all {} done {how}; `nqueens merge` adds up the shards", plural(tasks, "task"));
        return;
    };
    let twice = if total.is_double_checked() { "; the double check agrees" } else { "" };
    let noun = if total.found() == 1 { "solution" } else { "solutions" };
    summary!("{title}: {} {noun} {how}{twice}; {}", total.found(), verdict(board, total));
}

/// A wrong count comes only in a table that says so.
fn format_for(args: &Args, counted: &[Counted]) -> Format {
    match args.results.format() {
        Format::Bfile if counted.iter().any(Counted::is_mismatch) => Format::Text,
        format => format,
    }
}

/// The results in full, with the cause of any early end.
fn render(format: Format, counted: &[Counted], stop: Option<&str>, destination: &Destination) -> Result<String> {
    let document =
        || Document { complete: stop.is_none(), ..Document::new("count", Machine::detect(), counted.to_vec()) };
    let page = if format == Format::Html { report::page_of(Saved::Counts(document())) } else { table(counted).into() };
    export::render(
        format,
        &Page { stops: Vec::from_iter(stop.map(String::from)), ..page },
        destination.is_saved(),
        document,
    )
}

/// Writes the results of every size.
fn write(args: &Args, counted: &[Counted], destination: &Destination) -> Result<()> {
    let format = format_for(args, counted);
    if args.shard.is_some() && !matches!(format, Format::Json | Format::Csv | Format::Html) {
        return Ok(());
    }
    let bare = match (counted, format) {
        ([only], Format::Text) if Numbers::given(&args.sizes).len() <= 1 => only.bare(),
        (_, Format::Bfile) => Some(sequence(counted)),
        _ => None,
    };
    destination.write_text(&bare.map_or_else(|| render(format, counted, None, destination), Ok)?)?;
    if counted.len() > 1 || args.classes {
        args.results.show_if_filed(destination, &table(counted).into());
    }
    Ok(())
}

/// Writes the sizes that were finished before the run ended early.
fn write_partial(args: &Args, counted: &[Counted], destination: &mut Destination, cause: &str) -> Result<()> {
    if counted.is_empty() {
        return Ok(());
    }
    note!("the sizes that were finished:\n{}", table(counted).text());
    let format = format_for(args, counted);
    // A script that reads text from a pipe could take it for the whole.
    if !matches!(format, Format::Json | Format::Csv | Format::Html) && (!destination.is_file() || args.shard.is_some())
    {
        return Ok(());
    }
    let text = if format == Format::Bfile {
        format!("# {}\n{}", incomplete(cause), sequence(counted))
    } else {
        render(format, counted, Some(cause), destination)?
    };
    destination.spare_existing();
    destination.write_text(&text)
}

fn draw(board: &Board, setup: &Setup, timeline: &Timeline, is_stopped: bool) -> Result<String> {
    let piece = match setup.method() {
        _ if setup.is_on_gpu() => "a list that the CPU built for the GPUs",
        Method::Join => "a list, or a band of a task",
        _ => "a task",
    };
    let entry = &Entry::new(board, setup, 0.0);
    let what = format!("{}, {}", describe_board(entry), describe_entry(entry));
    let mut panels = draw_timeline(&what, piece, timeline);
    panels.extend(is_stopped.then(|| Panel::caveat(&incomplete("the count was stopped"))));
    plot::sheet(&panels)
}
