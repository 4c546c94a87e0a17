//! `nqueens verify`.

use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use nqueens::host::default_threads;
use nqueens::{Agreement, Board, Counter, Error, Job, Kernel, Method, Source};
use serde::Serialize;
use strum::VariantArray;

use super::background_load::BackgroundLoad;
use super::counted::Counted;
use crate::allocator;
use crate::exit::Exit;
use crate::options::engine::Engine;
use crate::options::ignored::Ignored;
use crate::options::values::{self, Numbers};
use crate::options::{self, Results, Threads};
use crate::show::export;
use crate::show::progress::Progress;
use crate::show::table::Column::{Figures, Words};
use crate::show::table::Squeeze::Footnote;
use crate::show::table::Table;
use crate::show::{note, plural, ranges, summary, time};
use crate::stop::Stop;

/// From here even the join takes minutes on a small machine.
const LONG_FROM: usize = 22;

#[derive(clap::Args)]
pub struct Args {
    /// Board sizes [default: 0..18]; slow methods stop early, but join takes every size named
    #[arg(allow_negative_numbers = true, value_parser = values::sizes)]
    sizes: Option<Numbers>,
    /// Only these methods, and each for all the SIZES given
    #[arg(long, value_delimiter = ',', value_parser = values::name::<Method>(), ignore_case = true)]
    method: Vec<Method>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    engine: Engine,
    /// Repeat until then with every core loaded, as a stability test
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    results: Results,
}

/// One method on one kernel.
struct Trial {
    counter: Counter,
    method: Method,
    kernel: String,
    sizes: Vec<usize>,
    /// The sizes left out, by reason.
    skipped: Vec<(Vec<usize>, &'static str)>,
    /// The latest result for each size; a wrong one is never replaced.
    counted: Vec<Counted>,
    /// What kept it from giving a count, such as a failed self-test.
    broken: Option<(usize, String)>,
}

impl Trial {
    fn first_failure(&self) -> Option<usize> {
        let mismatch = self.counted.iter().find(|counted| counted.entry.published == Agreement::Mismatch);
        mismatch.map(|counted| counted.entry.n).or(self.broken.as_ref().map(|(size, _)| *size))
    }
}

/// The largest size that takes about a second. Sizes that were asked for may take some 50 times longer.
fn reach(method: Method, kernel: Kernel, asked: bool) -> usize {
    let slow = usize::from(kernel == Kernel::Portable);
    let quick = match method {
        Method::Auto | Method::Join if asked && slow == 0 => return usize::MAX,
        Method::Auto | Method::Join => 18 - slow,
        Method::Search => 16 - slow,
        Method::Bitmask | Method::Classic => 14,
        _ => 12,
    };
    quick + if asked { 2 } else { 0 }
}

/// Only there are the classes published too.
fn is_in_oeis(size: usize) -> bool {
    Board::new(size).is_ok_and(|board| board.published_source() == Some(Source::Oeis))
}

fn trials(args: &Args, stop: &Stop) -> Result<Vec<Trial>> {
    let sizes = args.sizes.clone().map_or_else(|| (0..=18).collect(), |sizes| sizes.0);
    let unlimited = args.sizes.is_some() && !args.method.is_empty();
    let on_gpu = args.engine.common.on_gpu();
    let methods = match &args.method[..] {
        [] if on_gpu => &[Method::Join],
        [] => &Method::VARIANTS[1..],
        chosen => chosen,
    };
    let mut trials = Vec::new();
    let mut ignored = Ignored::default();
    for &method in methods {
        let base = args.engine.counter(method, args.threads.threads, &stop.control).classes(true);
        options::setup(&base, &Board::new(0)?)?;
        // The method is judged by what it comes to on the boards that take time.
        let on_large_boards = base.setup(&Board::new(Board::MAX_SIZE)?)?;
        ignored.compare(&args.engine, args.threads.threads, &on_large_boards);
        // An option may have left `auto` no choice.
        let method = if on_large_boards.method() == Method::Join { method } else { on_large_boards.method() };
        let has_kernels = matches!(method, Method::Auto | Method::Join | Method::Search) && !on_gpu;
        let every_kernel = args.engine.kernel == Kernel::Auto && has_kernels;
        for &kernel in if every_kernel { &Kernel::VARIANTS[1..] } else { std::slice::from_ref(&args.engine.kernel) } {
            let counter = base.clone().kernel(kernel);
            let reasons: [(&dyn Fn(usize) -> bool, _); 3] = [
                (&|_| !kernel.is_available(), "this CPU lacks the kernel"),
                (&|size| !is_in_oeis(size), "no count is published in OEIS"),
                (&|size| !unlimited && size > reach(method, kernel, args.sizes.is_some()), "too slow"),
            ];
            let mut sizes = sizes.clone();
            let mut skipped = Vec::new();
            for (applies, reason) in reasons {
                let left_out: Vec<usize> = sizes.extract_if(.., |size| applies(*size)).collect();
                skipped.extend((!left_out.is_empty()).then_some((left_out, reason)));
            }
            let setup = counter
                .clone()
                .method(if method == Method::Auto { Method::Join } else { method })
                .setup(&Board::new(0)?);
            let kernel = setup.map_or_else(|_| kernel.to_string(), |setup| setup.kernel().to_owned());
            trials.push(Trial { counter, method, kernel, sizes, skipped, counted: Vec::new(), broken: None });
        }
    }
    let reason = if sizes.into_iter().any(is_in_oeis) {
        "those sizes are slow here, so name a --method to count them"
    } else {
        "OEIS has N = 0 to 27; `nqueens count` compares N = 28 and 29 with other programs"
    };
    ensure!(trials.iter().any(|trial| !trial.sizes.is_empty()), "nothing to verify: {reason}");
    ignored.tell();
    Ok(trials)
}

/// Counts everything once, symmetry classes included.
fn round(trials: &mut [Trial], background: &BackgroundLoad, mut show: impl FnMut(f64)) -> Result<(), Error> {
    let total = trials.iter().map(|trial| trial.sizes.len()).sum::<usize>();
    let mut done = 0;
    for trial in trials {
        for (i, &size) in trial.sizes.iter().enumerate() {
            let board = Board::new(size)?;
            let cpu = ProcessTime::now();
            background.begin(trial.method);
            let count = |job: Job| {
                let setup = job.setup().clone();
                let tasks = job.tasks();
                let outcome = job.run()?;
                outcome.total().ok_or(Error::Cancelled)?;
                Ok(Counted::of_job(&board, &setup, tasks, &outcome, cpu))
            };
            match trial.counter.job(&board).and_then(count) {
                Ok(counted) if i < trial.counted.len() => trial.counted[i] = counted,
                Ok(counted) => trial.counted.push(counted),
                Err(wrong @ Error::WrongCount(_)) => {
                    note!("error: {} with kernel {} at N = {size}: {wrong}", trial.method, trial.kernel);
                    trial.broken = Some((size, wrong.to_string()));
                    break;
                }
                Err(error) => return Err(error),
            }
            done += 1;
            show(f64::from(done) / total as f64);
        }
    }
    Ok(())
}

pub fn run(args: &Args) -> Result<Exit> {
    allocator::fit_budget(args.engine.common.memory, args.threads.threads);
    let mut destination = args.results.open([])?;
    let stop = Stop::watch(args.time_limit)?;
    let began = std::time::Instant::now();
    let mut trials = trials(args, &stop)?;
    let largest = trials.iter().flat_map(|trial| &trial.sizes).max();
    if let Some(size) = largest.filter(|&&size| size >= LONG_FROM && args.time_limit.is_none()) {
        summary!("note: N = {size} may take long, with no progress bar or checkpoint; `nqueens count` has both");
    }
    let mut progress = Progress::new("verify".to_owned(), args.results.to.quiet);
    let failed = |trials: &[Trial]| trials.iter().any(|trial| trial.first_failure().is_some());
    let mut rounds = 0;
    let background = BackgroundLoad::default();
    let repeat = || {
        while rounds == 0 || (args.time_limit.is_some() && !failed(&trials)) {
            let share_of_time = |limit| began.elapsed().div_duration_f64(limit).min(1.0);
            round(&mut trials, &background, |share| progress.show(args.time_limit.map_or(share, share_of_time)))?;
            rounds += 1;
        }
        Ok(())
    };
    let others = args.time_limit.map_or(0, |_| args.threads.threads.unwrap_or_else(default_threads) - 1);
    let (repeated, beside) =
        background.beside(others, &Counter::new().kernel(args.engine.kernel), &stop.control, repeat);
    drop(progress);
    let beside = match (repeated, beside) {
        (_, Err(wrong @ Error::WrongCount(_))) => {
            note!("error: {wrong}");
            None
        }
        (Ok(()) | Err(Error::Cancelled), Ok(counts)) => Some(counts),
        (_, Err(error)) | (Err(error), _) if !failed(&trials) => return Err(error.into()),
        (_, Err(error)) | (Err(error), _) => {
            note!("error: {error}");
            None
        }
    };

    let (exit, verdict) = match beside.filter(|_| !failed(&trials)) {
        None => (Exit::Wrong, "FAILED: a count was wrong".to_owned()),
        Some(_) if rounds == 0 || stop.was_signalled() => {
            let rounds = plural(rounds, "whole round");
            (Exit::Incomplete, format!("stopped by {} after {rounds}; nothing was wrong so far", stop.cause()))
        }
        Some(counts) => {
            let rounds = plural(rounds, "round");
            let took = time(began.elapsed().as_secs_f64());
            let more = if counts > 0 {
                format!("; {} kept the other threads loaded", plural(counts, "small count"))
            } else {
                String::new()
            };
            (Exit::Done, format!("every count and symmetry class matches OEIS: {rounds} in {took}{more}"))
        }
    };
    let document = export::document("verify", trials.iter().flat_map(lines).collect());
    let (format, tables) = (args.results.format(), [table(&trials)]);
    let text = if rounds == 0 || stop.was_signalled() {
        destination.spare_existing();
        export::render_partial(format, &tables, document, &verdict)?
    } else {
        export::render(format, &tables, document)?
    };
    destination.write_text(&text)?;
    if exit != Exit::Done || !args.results.to.quiet {
        summary!("{verdict}");
    }
    Ok(exit)
}

/// A result in JSON and CSV.
#[derive(Serialize)]
#[serde(untagged)]
enum Verdict<'a> {
    Counted {
        #[serde(flatten)]
        counted: &'a Counted,
        result: &'static str,
    },
    Uncounted {
        n: usize,
        method: String,
        kernel: &'a str,
        result: &'static str,
        reason: &'a str,
    },
}

fn lines(trial: &Trial) -> Vec<Verdict<'_>> {
    let result = |counted: &Counted| if counted.entry.published == Agreement::Match { "pass" } else { "fail" };
    let uncounted = |n, result, reason| Verdict::Uncounted {
        n,
        method: trial.method.to_string(),
        kernel: &trial.kernel,
        result,
        reason,
    };
    let skipped =
        trial.skipped.iter().flat_map(|(sizes, reason)| sizes.iter().map(|&size| uncounted(size, "skipped", reason)));
    let broken = trial.broken.iter().map(|(size, reason)| uncounted(*size, "fail", reason));
    trial
        .counted
        .iter()
        .map(|counted| Verdict::Counted { counted, result: result(counted) })
        .chain(broken)
        .chain(skipped)
        .collect()
}

fn table(trials: &[Trial]) -> Table {
    let columns =
        [Words("method"), Words("kernel"), Words("sizes"), Words("result"), Figures("time"), Words("skipped")];
    Table::new(
        columns,
        trials.iter().map(|trial| {
            let result = match trial.first_failure() {
                Some(size) => format!("FAIL at N = {size}"),
                None if trial.sizes.is_empty() => "skipped".to_owned(),
                None if trial.counted.len() < trial.sizes.len() => "stopped".to_owned(),
                None => "pass".to_owned(),
            };
            let took = trial
                .counted
                .iter()
                .map(|counted| counted.entry.seconds)
                .reduce(|a, b| a + b)
                .map(time)
                .unwrap_or_default();
            let skipped: Vec<String> =
                trial.skipped.iter().map(|(sizes, reason)| format!("{}: {reason}", ranges(sizes))).collect();
            [
                trial.method.to_string(),
                trial.kernel.clone(),
                ranges(&trial.sizes[..trial.counted.len()]),
                result,
                took,
                skipped.join("; "),
            ]
        }),
    )
    .squeezed_by(&[Footnote("skipped"), Footnote("sizes")])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::entry::Entry;

    #[test]
    fn a_miscount_is_shown_with_its_method_kernel_and_size() {
        let counted = [(7, Agreement::Match), (8, Agreement::Mismatch)]
            .map(|(n, published)| Counted { entry: Entry { n, published, ..Entry::default() }, ..Counted::default() });
        let trial = Trial {
            counter: Counter::new(),
            method: Method::Search,
            kernel: "avx2".to_owned(),
            sizes: vec![7, 8],
            skipped: vec![],
            counted: counted.into(),
            broken: None,
        };
        assert!(table(&[trial]).markdown().contains("| search | avx2 | 7..8 | FAIL at N = 8 |"));
    }
}
