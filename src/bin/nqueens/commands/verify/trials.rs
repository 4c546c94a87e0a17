//! What `verify` counts: each method on each kernel, for the sizes that it can reach.

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use nqueens::{Board, Counter, Error, Job, Kernel, Method, Source};
use strum::VariantArray;

use super::options::Args;
use crate::measure::counted::{Check, Counted, LACKING, Mark, STOPPED};
use crate::options;
use crate::options::ignored::Ignored;
use crate::show::{note, tell_if_wrong};
use crate::stop::Stop;

/// One method on one kernel.
pub struct Trial {
    counter: Counter,
    method: Method,
    kernel: String,
    pub sizes: Vec<usize>,
    /// The sizes left out, by reason.
    skipped: Vec<(Vec<usize>, &'static str)>,
    /// The latest result for each size; a wrong one is never replaced.
    counted: Vec<Counted>,
    /// What kept it from giving a count, such as a failed self-test.
    broken: Option<(usize, String)>,
}

impl Trial {
    fn first_failure(&self) -> Option<usize> {
        let mismatch = self.counted.iter().find(|counted| counted.is_mismatch());
        mismatch.map(|counted| counted.entry.n).or(self.broken.as_ref().map(|(size, _)| *size))
    }

    /// If it has failed: its counter, and a size no larger than the failure's that one thread counts in a second.
    pub fn failure(&self) -> Option<(&Counter, usize)> {
        Some((&self.counter, self.first_failure()?.min(reach(self.method, Kernel::Portable, false))))
    }

    /// A result for each of its sizes, up to any that broke it.
    pub fn checks(&self) -> Vec<Check> {
        let uncounted = |n, result, reason: &str| Check::Uncounted {
            n,
            method: self.method.to_string(),
            kernel: self.kernel.clone(),
            result,
            reason: reason.to_owned(),
        };
        let mut checks: Vec<Check> = self.counted.iter().cloned().map(Check::new).collect();
        match &self.broken {
            Some((size, reason)) => checks.push(uncounted(*size, Mark::Fail, reason)),
            None => {
                checks.extend(self.sizes[self.counted.len()..].iter().map(|&n| uncounted(n, Mark::Skipped, STOPPED)))
            }
        }
        for (sizes, reason) in &self.skipped {
            checks.extend(sizes.iter().map(|&size| uncounted(size, Mark::Skipped, reason)));
        }
        checks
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

pub fn trials(args: &Args, stop: &Stop) -> Result<Vec<Trial>> {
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
                (&|_| !kernel.is_available(), LACKING),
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

/// Counts everything once, symmetry classes included. Before each count, `begin` is given its method and the share that is done.
pub fn round(trials: &mut [Trial], mut begin: impl FnMut(Method, f64)) -> Result<(), Error> {
    let total = trials.iter().map(|trial| trial.sizes.len()).sum::<usize>();
    let mut done = 0;
    for trial in trials {
        for (i, &size) in trial.sizes.iter().enumerate() {
            let board = Board::new(size)?;
            begin(trial.method, f64::from(done) / total as f64);
            let cpu = ProcessTime::now();
            let count = |job: Job| {
                let setup = job.setup().clone();
                let tasks = job.tasks();
                let outcome = job.run()?;
                outcome.total().ok_or(Error::Cancelled)?;
                tell_if_wrong(outcome.total());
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
        }
    }
    Ok(())
}
