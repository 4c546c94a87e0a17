//! What `bench` and `scaling` share: timing a list of settings, and saving the results.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use nqueens::{Board, Counter, Error, Method, Setup, Total};

use crate::exit::Exit;
use crate::measure::busy::{Neighbours, Usage};
use crate::measure::document::Document;
use crate::measure::entry::{Entry, Scaling};
use crate::measure::factors::{Shares, mean_clock_mhz};
use crate::measure::machine::Machine;
use crate::measure::rounds::{Rounds, WallClock};
use crate::measure::saved::{MAX_RESULTS, Saved};
use crate::measure::statistics::{Conditions, median};
use crate::options::engine::Engine;
use crate::options::ignored::Ignored;
use crate::options::outputs::{Drawn, Outputs};
use crate::options::{self, values};
use crate::report;
use crate::show::progress::Progress;
use crate::show::{describe_setup, note, plural};
use crate::stop::Stop;

const USUAL_ROUNDS: Rounds = Rounds { warmup: 1, timed: 5 };

#[derive(clap::Args)]
pub struct Measurement {
    /// Timed runs of each setting [default: 5]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = values::whole(1..=100_000))]
    runs: Option<usize>,
    /// Untimed runs of each setting, first [default: 1]
    #[arg(long, value_name = "W", allow_negative_numbers = true, value_parser = values::whole(0..=100_000))]
    warmup: Option<usize>,
    /// Stop after this long, and keep what was measured
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::duration)]
    pub time_limit: Option<Duration>,
    /// A name for these results, for `report` to show
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    #[command(flatten)]
    drawn: Drawn,
}

impl Measurement {
    /// `None` if neither number was given.
    pub fn given_rounds(&self) -> Option<Rounds> {
        let warmup = self.warmup.unwrap_or(USUAL_ROUNDS.warmup);
        self.runs.or(self.warmup).map(|_| Rounds { warmup, timed: self.runs.unwrap_or(USUAL_ROUNDS.timed) })
    }
}

/// One count to time.
pub struct Setting {
    pub engine: Engine,
    pub method: Method,
    pub threads: Option<usize>,
    pub board: Board,
}

/// Takes settings from lists that multiply, as long as one file can hold their results.
pub fn within_limit(settings: impl Iterator<Item = Setting>) -> Result<Vec<Setting>> {
    let settings: Vec<Setting> = settings.take(MAX_RESULTS + 1).collect();
    ensure!(settings.len() <= MAX_RESULTS, "these lists make more than {MAX_RESULTS} combinations");
    Ok(settings)
}

/// What one run found, besides its time.
struct Run {
    setup: Setup,
    total: Total,
    usage: Usage,
    shares: Option<Shares>,
    clock_mhz: Option<f64>,
}

/// A measurement that is ready to start.
pub struct BenchmarkRun<'a> {
    options: &'a Measurement,
    pub stop: Stop,
    pub document: Document,
    pub rounds: Rounds,
    /// Whether its results get what their factors are worked out from.
    pub measures_factors: bool,
    outputs: Outputs<'a>,
}

impl<'a> BenchmarkRun<'a> {
    pub fn open(command: &str, options: &'a Measurement, inputs: &[PathBuf]) -> Result<Self> {
        let outputs = options.drawn.open(inputs)?;
        let document =
            Document { label: options.label.clone(), ..Document::new(command, Machine::detect(), Vec::new()) };
        let rounds = options.given_rounds().unwrap_or(USUAL_ROUNDS);
        let stop = Stop::watch(options.time_limit)?;
        Ok(Self { options, stop, document, rounds, measures_factors: false, outputs })
    }

    pub fn is_quiet(&self) -> bool {
        self.options.drawn.results.to.quiet
    }

    /// The counter of each setting. Of neighbours that differ only in options which their method ignores, one is kept.
    fn counters(&self, settings: Vec<Setting>) -> Result<Vec<(Counter, Board)>> {
        let mut counters = Vec::new();
        let mut ignored = Ignored::default();
        for alike in settings.chunk_by(|a, b| a.method == b.method && a.board == b.board) {
            let mut setups = Vec::new();
            for Setting { engine, method, threads, board } in alike {
                let counter =
                    engine.counter(*method, *threads, &self.stop.control).measure_clock(self.measures_factors);
                let setup = options::setup(&counter, board)?;
                ignored.compare(engine, *threads, &setup);
                if !setups.contains(&setup) {
                    setups.push(setup);
                    counters.push((counter, board.clone()));
                }
            }
        }
        ignored.tell();
        Ok(counters)
    }

    fn run(&self, counter: &Counter, board: &Board) -> Result<Run, Error> {
        let began = Instant::now();
        let cpu = ProcessTime::now();
        let job = counter.job(board)?;
        let setup = job.setup().clone();
        let outcome = job.run()?;
        let wall = began.elapsed();
        // Some thread is always at work, unless it is waiting for a GPU.
        let least = if setup.is_on_gpu() { Duration::ZERO } else { wall };
        let cpus = self.document.machine.cpus_within(setup.cpus());
        Ok(Run {
            total: outcome.total().ok_or(Error::Cancelled)?.clone(),
            usage: Usage::new(cpu.elapsed(), outcome.time_at_work().max(least), setup.threads(), cpus),
            // The time of a GPU's host says nothing of the count's.
            shares: Shares::of_run(outcome.activity(), wall).filter(|_| !setup.is_on_gpu()),
            clock_mhz: mean_clock_mhz(outcome.activity()),
            setup,
        })
    }

    /// Times each setting, as `count` would run it, and checks every run's count.
    pub fn measure(&mut self, settings: Vec<Setting>) -> Result<()> {
        let settings = self.counters(settings)?;
        let mut progress = Progress::new(self.document.command.clone(), self.is_quiet());
        progress.show(0.0);
        let mut samples = vec![Vec::new(); settings.len()];
        let mut runs: Vec<Vec<Run>> = settings.iter().map(|_| Vec::new()).collect();
        let check = |i: usize, run: Run, share| {
            progress.show(share);
            // All runs on one board must agree, whatever their settings.
            let neighbours = [i, i.saturating_sub(1)].into_iter().filter(|&other| settings[other].1 == settings[i].1);
            refuse_wrong_count(&run, neighbours.filter_map(|other| runs[other].last()), &settings[i].1)?;
            runs[i].push(run);
            Ok(())
        };
        let neighbours = Neighbours::watch();
        let run = |i: usize| self.run(&settings[i].0, &settings[i].1);
        let ended = self.rounds.measure(&WallClock::default(), &mut samples, run, check);
        self.note_ending(ended)?;

        let had_busy_neighbours = neighbours.were_busy();
        for ((samples, runs), (_, board)) in samples.into_iter().zip(runs).zip(&settings) {
            let timed = runs.get(self.rounds.warmup..).unwrap_or_default();
            let Some(Run { setup, total, .. }) = timed.last() else { continue };
            let usage = &Vec::from_iter(timed.iter().map(|run| run.usage));
            let conditions =
                Conditions { machine: &self.document.machine, pins: setup.cpus(), usage, had_busy_neighbours };
            let entry = Entry::new(board, setup, 0.0).solved(total).with_samples(samples, total.found(), conditions);
            self.document.results.push(Entry { scaling: self.measures_factors.then(|| medians(timed)), ..entry });
        }
        Ok(())
    }

    /// A stop is no error, but leaves the results incomplete.
    pub fn note_ending(&mut self, ended: Result<(), Error>) -> Result<(), Error> {
        match ended {
            Err(Error::Cancelled) => self.document.complete = false,
            ended => ended?,
        }
        Ok(())
    }

    /// Writes the results, with a note on how they were had.
    pub fn save(mut self) -> Result<Exit> {
        let stopped = (!self.document.complete).then(|| format!("stopped by {}", self.stop.cause()));
        let exit = if stopped.is_some() { Exit::Incomplete } else { Exit::Done };
        let is_empty = self.document.results.is_empty();
        if let Some(stopped) = &stopped {
            note!("{stopped}: {}", if is_empty { "no run was timed" } else { "these are the runs so far" });
        }
        if is_empty {
            return Ok(exit);
        }
        let mut page = report::page_of(Saved::Times(self.document.clone()));
        page.stops = Vec::from_iter(stopped);
        let warmup = plural(self.rounds.warmup, "warm-up round");
        page.notes.push(format!("Runs alternate, after {warmup}; spread is (slowest - fastest) / median."));
        self.outputs.write_measured(&page, self.document)?;
        Ok(exit)
    }
}

/// It fails if the count differs from the published one, or from that of any of the `others`.
fn refuse_wrong_count<'a>(run: &Run, mut others: impl Iterator<Item = &'a Run>, board: &Board) -> Result<(), Error> {
    let solutions = run.total.solutions()?;
    let Some(other) = others.find(|other| other.total.found() != solutions) else { return Ok(()) };
    let [earlier, later] = [other, run].map(|run| format!("{} gave {}", describe_setup(&run.setup), run.total.found()));
    Err(Error::WrongCount(format!("for N = {}, {earlier} and {later}", board.size())))
}

/// The median of each thing that the factors are worked out from, over the runs that have it.
fn medians(runs: &[Run]) -> Scaling {
    let of = |figure: fn(&Run) -> Option<f64>| {
        Some(Vec::from_iter(runs.iter().filter_map(figure))).filter(|figures| !figures.is_empty()).map(median)
    };
    let shares = || {
        Some(Shares {
            load_balance: of(|run| Some(run.shares?.load_balance))?,
            serial: of(|run| Some(run.shares?.serial))?,
            cpu_share: of(|run| Some(run.shares?.cpu_share))?,
        })
    };
    Scaling { shares: shares(), measured_clock_mhz: of(|run| run.clock_mhz), ..Scaling::default() }
}
