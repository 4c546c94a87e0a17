//! `nqueens count`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use nqueens::internal::published::Agreement;
use nqueens::internal::{Entry, Job, Outcome, Request, Resumed, Shard, is_textbook};
use nqueens::{Board, Error};

use super::counted::{Counted, table, verdict};
use crate::destination::Destination;
use crate::options::values::{self, Numbers};
use crate::options::{Engine, Format, OneMethod, Position, Results, Threads};
use crate::outcome::Exit;
use crate::show::progress::Progress;
use crate::show::{describe_setup, export, note, percent, plural, shell_words, time, warn_of_damage};
use crate::stop::Stop;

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
    position: Position,
    /// Record finished tasks in this file, and carry on from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Leave out the tasks that this other checkpoint records; may be repeated
    #[arg(long, value_name = "FILE")]
    skip: Vec<PathBuf>,
    /// Do share I of K, counted from 1; `merge` adds up the checkpoints
    #[arg(long, value_name = "I/K", requires = "checkpoint", allow_hyphen_values = true)]
    shard: Option<Shard>,
    /// Stop cleanly after this long, such as 90s or 12h
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::duration)]
    time_limit: Option<Duration>,
    /// Count again over different work, and compare
    #[arg(long)]
    double_check: bool,
    #[command(flatten)]
    results: Results,
}

pub fn run(args: &Args) -> Result<Exit> {
    let boards = args.position.boards(args.sizes.as_ref().map_or(&[], |sizes| &sizes.0))?;
    ensure!(
        args.checkpoint.is_none() && args.skip.is_empty() || boards.len() == 1,
        "a checkpoint holds one count: give one size"
    );
    ensure!(
        args.checkpoint.as_ref().is_none_or(|path| path.as_os_str() != "-"),
        "a checkpoint must be a file, to be read again"
    );
    ensure!(
        !args.classes || !boards.iter().any(Board::is_constrained),
        "--classes is for empty boards: fixed queens and blocked squares break the symmetry"
    );
    let destination = Destination::open(
        args.results.to.output.as_deref(),
        args.checkpoint.iter().chain(&args.skip).chain(&args.position.board),
    )?;
    let stop = Stop::watch(args.time_limit)?;
    let request = args.engine.request(args.method.method, args.threads.threads, &stop.control);
    let request = Request {
        checkpoint: args.checkpoint.clone(),
        skip: args.skip.clone(),
        shard: args.shard,
        double_check: args.double_check,
        ..request
    };

    let mut counted = Vec::new();
    let ended = boards
        .iter()
        .try_for_each(|board| count(args, &request, board, boards.len() == 1).map(|result| counted.push(result)));
    if ended.is_err() && !counted.is_empty() {
        note!("the sizes that were finished:\n{}", table(&counted).text());
    }
    let mut exit = match ended {
        Ok(()) => Exit::Done,
        Err(Error::Cancelled) => {
            explain_stop(args, &stop, &boards[counted.len()]);
            Exit::Incomplete
        }
        Err(error) => return Err(error.into()),
    };

    let is_whole = exit == Exit::Done && args.shard.is_none();
    if counted.iter().any(|result| result.entry.published == Agreement::Mismatch) {
        exit = Exit::Wrong;
    }
    match (args.results.format, &counted[..]) {
        (Format::Text | Format::Markdown, _) if !is_whole => {}
        (_, []) => {}
        (Format::Text, [Counted { entry: Entry { solutions: Some(total), .. }, classes: None, .. }]) => {
            destination.write_text(&format!("{total}\n"))?
        }
        (format, _) => destination.write_text(&export::render(
            format,
            &table(&counted),
            export::document("count", counted.iter().collect()),
        )?)?,
    }
    Ok(exit)
}

fn count(args: &Args, request: &Request, board: &Board, alone: bool) -> Result<Counted, Error> {
    let (mut job, quiet) = (Job::new(request, board)?, args.results.to.quiet);
    let title =
        format!("N = {}{}", board.size(), args.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default());
    let Resumed { tasks_done, tasks, elapsed, damaged } = &job.resumed.clone();
    if let Some(path) = &args.checkpoint {
        warn_of_damage(path, damaged);
    }
    if *tasks_done > 0 && !quiet {
        note!("{title}: resuming with {tasks_done} of {tasks} tasks done in {}", time(elapsed.as_secs_f64()));
    }

    let may_run_long = args.checkpoint.is_none() && args.time_limit.is_none_or(|limit| limit.as_secs() > 600);
    let advice = if is_textbook(job.setup.method) {
        "--method auto is far faster, and takes --checkpoint FILE"
    } else {
        "--checkpoint FILE would keep it"
    };
    let warning = may_run_long
        .then(|| format!("note: this looks set to take over ten minutes, and a stop would lose the work: {advice}"));
    let (outcome, classes) =
        Progress::new(title.clone(), quiet).warn_if_long(warning).follow(&request.control, || {
            let outcome = job.run();
            if job.restored_checkpoint() {
                note!(
                    "warning: the checkpoint was replaced, moved or cut short during the run; its records were put back"
                );
            }
            let outcome = outcome?;
            let began = std::time::Instant::now();
            let classes = args.classes.then(|| job.classes(outcome.solutions)).transpose()?;
            Ok::<_, Error>((Outcome { elapsed: outcome.elapsed + began.elapsed(), ..outcome }, classes))
        })?;

    let entry = Entry::new(board.size(), &job.setup, outcome.elapsed.as_secs_f64());
    let how = format!("in {} ({})", time(entry.seconds), describe_setup(&job.setup));
    if let Some(shard) = args.shard {
        if !quiet {
            note!("{title}: all {} done {how}; `nqueens merge` adds up the shards", plural(*tasks, "task"));
        }
        return Ok(Counted { entry, classes: None, shard: Some(shard.to_string()) });
    }
    let counted = Counted::new(entry, board, outcome.solutions, classes);
    // Of several sizes, the quick ones are left to the table.
    if !quiet && (alone || counted.entry.seconds >= 1.0) {
        let twice = if args.double_check { "; the double check agrees" } else { "" };
        let noun = if outcome.solutions == 1 { "solution" } else { "solutions" };
        note!("{title}: {} {noun} {how}{twice}; {}", outcome.solutions, verdict(counted.entry.published));
    }
    Ok(counted)
}

fn explain_stop(args: &Args, stop: &Stop, board: &Board) {
    note!("N = {}: stopped by {} with {} done", board.size(), stop.cause(), percent(stop.control.progress()));
    match args.checkpoint {
        Some(_) => note!("to resume, run it again: {}", shell_words(std::env::args_os())),
        None => note!("that work was not kept: a count of one size with --checkpoint FILE can be resumed"),
    }
}
