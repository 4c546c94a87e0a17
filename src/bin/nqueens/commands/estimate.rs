//! `nqueens estimate`.

use std::time::Duration;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use nqueens::Error;
use serde_json::json;

use crate::allocator;
use crate::exit::Exit;
use crate::measure::document::Document;
use crate::measure::entry::Entry;
use crate::options::constraints::Constraints;
use crate::options::engine::Engine;
use crate::options::ignored::Ignored;
use crate::options::methods::{self, OneMethod};
use crate::options::values;
use crate::options::{self, Results, Threads};
use crate::show::export;
use crate::show::page::Page;
use crate::show::progress::Progress;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Table;
use crate::show::{describe_board, describe_setup, hours, note, plural, time};
use crate::stop::Stop;

const HOUR: f64 = 3600.0;

/// With fewer tasks than this, a shard of the join would spend much of its time on lists.
const TASKS_PER_SHARD: usize = 200;

#[derive(clap::Args)]
#[command(mut_arg("method", methods::in_parallel))]
#[command(group = options::one_or_both("size", "board"))]
pub struct Args {
    /// The board's size
    #[arg(value_name = "N", allow_negative_numbers = true, value_parser = values::size)]
    size: Option<usize>,
    #[command(flatten)]
    constraints: Constraints,
    #[command(flatten)]
    method: OneMethod,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    engine: Engine,
    /// Estimate a count with its double check
    #[arg(long)]
    double_check: bool,
    /// Stop sampling after this long
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::duration)]
    time_limit: Option<Duration>,
    /// Choose the sample from this number [default: at random]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    results: Results,
}

pub fn run(args: &Args) -> Result<Exit> {
    allocator::fit_budget(args.engine.common.memory.bytes, args.threads.threads);
    let board = args.constraints.boards(args.size.as_slice())?.remove(0);
    let mut destination = args.results.open(&args.constraints.board)?;
    let stop = Stop::watch(args.time_limit)?;
    let size = board.size();
    let method = args.method.method;
    ensure!(!method.is_textbook(), "{method} has no tasks to sample: use --method join, search or classic");
    let counter = args.engine.counter(method, args.threads.threads, &stop.control).double_check(args.double_check);
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let progress = Progress::new(format!("sampling N = {size}"), args.results.to.quiet);
    let estimate = match progress.follow(&stop.control, || counter.estimate_board(&board, seed)) {
        Err(Error::Cancelled) => {
            note!("N = {size}: stopped by {} before there were samples enough for an estimate", stop.cause());
            return Ok(Exit::Incomplete);
        }
        estimate => estimate?,
    };

    let setup = estimate.setup();
    let solutions = estimate.solutions();
    let seconds = estimate.seconds();
    Ignored::default().compare(&args.engine, args.threads.threads, setup).tell();
    let memory = estimate.memory();
    let tasks = estimate.tasks();
    let samples = estimate.samples();
    let cores = estimate.core_hours();
    let cores = [cores.estimate(), cores.low(), cores.high()];
    let shards = suggested_shards(seconds.estimate(), tasks);
    let rows = [
        ["time".to_owned(), time(seconds.estimate()), format!("{} to {}", time(seconds.low()), time(seconds.high()))],
        [
            "solutions".to_owned(),
            format!("{:.2e}", solutions.estimate()),
            format!("{:.2e} to {:.2e}", solutions.low(), solutions.high()),
        ],
        ["core-hours".to_owned(), hours(cores[0]), format!("{} to {}", hours(cores[1]), hours(cores[2]))],
        ["memory, at most".to_owned(), ByteSize(memory).to_string(), String::new()],
    ];
    let entry = Entry::new(&board, setup, 0.0);
    let basis = format!(
        "Estimates for {} on this machine ({}), from {} among {}.",
        describe_board(&entry),
        describe_setup(setup),
        plural(samples, "sample"),
        plural(tasks, "task")
    );
    let known = estimate.ratio_to_published().map(|ratio| format!("That is {ratio:.2} times the published count."));
    let sides = estimate.gpu_seconds().zip(estimate.host_seconds());
    let (paced_by, pace) = sides.map(|(gpus, host)| pace(gpus, host)).unzip();
    let advice = format!(
        "Suggested: {}, of about {} each here.",
        plural(shards, "shard"),
        time(seconds.estimate() / shards as f64)
    );
    let cut_short = stop.control.is_cancelled().then(|| format!("The sampling was stopped by {}.", stop.cause()));
    let table = Table::new([Words("quantity"), Figures("estimate"), Words("95% interval")], rows)
        .with_notes([basis].into_iter().chain(cut_short).chain(known).chain(pace).chain([advice]));
    let whole = |count: f64| format!("{count:.0}");
    let mut result = json!({
        "n": size, "method": setup.method().to_string(), "kernel": setup.kernel(), "threads": setup.threads(),
        "estimated_seconds": seconds.estimate(), "estimated_seconds_low": seconds.low(), "estimated_seconds_high": seconds.high(),
        "estimated_solutions": whole(solutions.estimate()), "estimated_solutions_low": whole(solutions.low()),
        "estimated_solutions_high": whole(solutions.high()), "estimated_memory_bytes": memory,
        "tasks": tasks, "sample_size": samples, "seed": seed,
        "split_depth": setup.split_depth(), "schedule": setup.schedule().map(|schedule| schedule.to_string()),
        "estimated_core_hours": cores[0], "estimated_core_hours_low": cores[1], "estimated_core_hours_high": cores[2],
        "suggested_shards": shards,
        "estimated_gpu_seconds": estimate.gpu_seconds(), "estimated_host_seconds": estimate.host_seconds(), "paced_by": paced_by,
    });
    if let Some(constraints) = entry.constraints {
        result["constraints"] = constraints.into();
    }
    if !setup.cpus().is_empty() {
        result["cpus"] = setup.cpus().into();
    }
    let complete = !stop.was_signalled();
    let mut page = Page::from(table);
    if !complete {
        page.stops.push("stopped by a signal".to_owned());
        destination.spare_existing();
    }
    args.results
        .write(&destination, &page, || Document { complete, ..export::document("estimate", vec![result])() })?;
    Ok(if complete { Exit::Done } else { Exit::Incomplete })
}

/// Which side sets the pace, given the seconds of each: as a field, and as a sentence.
fn pace(gpus: f64, host: f64) -> (&'static str, String) {
    let (side, verdict) = if gpus >= host { ("gpus", "The GPUs set") } else { ("host", "The host sets") };
    let times =
        format!("the GPUs would count for {}, and the host build and copy lists for {}", time(gpus), time(host));
    (side, format!("{verdict} the pace: {times}."))
}

/// Shards of an hour are easy to hand out, and leave no machine working long alone at the end.
fn suggested_shards(seconds: f64, tasks: usize) -> usize {
    ((seconds / HOUR).ceil() as usize).min(tasks / TASKS_PER_SHARD).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slower_side_sets_the_pace() {
        let slow_gpus = pace(30.0, 20.0);
        let slow_host = pace(20.0, 30.0);
        assert_eq!([slow_gpus.0, slow_host.0], ["gpus", "host"]);
        assert!(slow_gpus.1.starts_with("The GPUs set the pace: the GPUs would count for 30.0 s"));
        assert!(slow_host.1.starts_with("The host sets the pace") && slow_host.1.ends_with("lists for 30.0 s."));
    }

    #[test]
    fn shards_take_an_hour_unless_that_leaves_them_few_tasks() {
        assert_eq!(
            [(0.0, 5), (25.0 * HOUR, 127_727), (1e6 * HOUR, 400_000)].map(|(s, t)| suggested_shards(s, t)),
            [1, 25, 2000]
        );
    }
}
