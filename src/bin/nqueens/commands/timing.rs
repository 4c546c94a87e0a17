//! What `bench` and `scaling` share: timing a list of settings, and saving the results.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use cpu_time::ProcessTime;
use nqueens::{Agreement, Board, Counter, Error, Method, Setup, Total, host};
use serde::Serialize;

use crate::destination::Destination;
use crate::exit::Exit;
use crate::measure::busy::{Neighbours, Usage};
use crate::measure::document::Document;
use crate::measure::entry::Entry;
use crate::measure::machine::Machine;
use crate::measure::rounds::{Rounds, WallClock};
use crate::measure::statistics::Conditions;
use crate::options::engine::Engine;
use crate::options::ignored::Ignored;
use crate::options::values;
use crate::options::{self, Results};
use crate::show::machine::provenance;
use crate::show::plot::bars::Bar;
use crate::show::plot::{self, Panel};
use crate::show::progress::Progress;
use crate::show::table::Table;
use crate::show::{describe_entry, describe_setup, incomplete, note, percent, plural, time};
use crate::stop::Stop;

const BUSY: &str = "The machine was busy with other work: stop that, and measure again.";

pub fn is_busy(doubts: &[String]) -> bool {
    doubts.iter().any(|doubt| doubt == "busy")
}

/// The CPUs to bind workers to. There are none unless that is asked for, and can be done.
pub fn pins(is_asked: bool) -> Vec<usize> {
    let pins = if is_asked { host::cpus_by_core() } else { Ok(Vec::new()) };
    pins.inspect_err(|reason| note!("warning: --pin is ignored: {reason}")).unwrap_or_default()
}

const USUAL_ROUNDS: Rounds = Rounds { warmup: 1, timed: 5 };

#[derive(clap::Args)]
pub struct Measurement {
    /// Timed runs of each setting [default: 5]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = values::whole(1..=100_000))]
    runs: Option<usize>,
    /// Untimed runs of each setting, first [default: 1]
    #[arg(long, value_name = "W", allow_negative_numbers = true, value_parser = values::whole(0..=100_000))]
    warmup: Option<usize>,
    /// Bind workers to CPUs, on Linux distinct physical cores first; macOS cannot
    #[arg(long)]
    pin: bool,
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

/// Results that can be plotted too.
#[derive(clap::Args)]
pub struct Drawn {
    /// Draw the results in this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    pub results: Results,
}

impl Drawn {
    /// The output and the plot, checked before any work.
    pub fn open(&self, inputs: &[PathBuf]) -> Result<(Destination, Option<Destination>)> {
        self.results.open_with_picture(&self.plot, inputs)
    }

    /// Writes the results. That the machine was busy is said under the first table or, if that is not shown, by itself.
    pub fn write_measured<T: Clone + Serialize>(
        &self,
        output: &mut Destination,
        mut tables: Vec<Table>,
        was_busy: bool,
        stopped_by: Option<&str>,
        document: &Document<T>,
    ) -> Result<()> {
        tables[0] = tables[0].clone().with_notes(was_busy.then(|| BUSY.to_owned()));
        if was_busy && !self.results.shows_tables(output) {
            note!("warning: {}", BUSY.to_lowercase().trim_end_matches('.'));
        }
        match stopped_by {
            Some(cause) => self.results.write_partial(output, &tables, || document.clone(), cause),
            None => self.results.write(output, &tables, || document.clone()),
        }
    }
}

/// One count to time.
pub struct Setting {
    pub engine: Engine,
    pub method: Method,
    pub threads: Option<usize>,
    pub board: Board,
}

/// A measurement that is ready to start.
pub struct BenchmarkRun<'a> {
    options: &'a Measurement,
    pub stop: Stop,
    pub document: Document,
    pub rounds: Rounds,
    output: Destination,
    plot: Option<Destination>,
    /// Empty if workers are not pinned.
    pins: Vec<usize>,
    exit: Exit,
}

impl<'a> BenchmarkRun<'a> {
    pub fn open(command: &str, options: &'a Measurement, inputs: &[PathBuf]) -> Result<Self> {
        let (output, plot) = options.drawn.open(inputs)?;
        let document =
            Document { label: options.label.clone(), ..Document::new(command, Machine::detect(), Vec::new()) };
        let rounds = options.given_rounds().unwrap_or(USUAL_ROUNDS);
        let stop = Stop::watch(options.time_limit)?;
        Ok(Self { options, stop, document, rounds, output, plot, pins: pins(options.pin), exit: Exit::Done })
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
                let counter = engine.counter(*method, *threads, &self.stop.control).pin(self.pins.clone());
                let setup = options::setup(&counter, board)?;
                ignored.compare(engine, *threads, &setup);
                if self.options.pin && setup.method().is_textbook() {
                    ignored.add(setup.method(), "--pin");
                }
                if !setups.contains(&setup) {
                    setups.push(setup);
                    counters.push((counter, board.clone()));
                }
            }
        }
        ignored.tell();
        Ok(counters)
    }

    /// Times each setting, as `count` would run it, and checks every run's count.
    pub fn measure(&mut self, settings: Vec<Setting>) -> Result<()> {
        let settings = self.counters(settings)?;
        let machine = &self.document.machine;
        let mut progress = Progress::new(self.document.command.clone(), self.is_quiet());
        progress.show(0.0);
        let mut samples = vec![Vec::new(); settings.len()];
        let mut usage = vec![Vec::new(); settings.len()];
        let mut counts = vec![None::<(Setup, Total)>; settings.len()];
        let run = |i: usize| {
            let cpu = ProcessTime::now();
            let job = settings[i].0.job(&settings[i].1)?;
            let setup = job.setup().clone();
            let outcome = job.run()?;
            // Some thread is always at work, unless it is waiting for a GPU.
            let least = if setup.is_on_gpu() { Duration::ZERO } else { outcome.elapsed() };
            let used = Usage::new(cpu.elapsed(), outcome.time_at_work().max(least), setup.threads(), machine);
            Ok((setup, outcome.total().ok_or(Error::Cancelled)?.clone(), used))
        };
        let check = |i: usize, (setup, total, used): (Setup, Total, Usage), share| {
            progress.show(share);
            usage[i].push(used);
            let board = &settings[i].1;
            let solutions = total.solutions()?;
            // All runs on one board must agree, whatever their settings.
            let earlier = [i, i.saturating_sub(1)].into_iter().filter(|&other| settings[other].1 == *board);
            if let Some((other, found)) =
                earlier.flat_map(|other| &counts[other]).find(|(_, total)| total.found() != solutions)
            {
                let [other, this] = [other, &setup].map(describe_setup);
                let size = board.size();
                return Err(Error::WrongCount(format!(
                    "for N = {size}, {other} gave {} and {this} gave {solutions}",
                    found.found()
                )));
            }
            counts[i] = Some((setup, total));
            Ok(())
        };
        let rounds = self.rounds;
        let neighbours = Neighbours::watch();
        match rounds.measure(&WallClock::default(), &mut samples, run, check) {
            Err(Error::Cancelled) => self.exit = Exit::Incomplete,
            ended => ended?,
        }
        let had_busy_neighbours = neighbours.were_busy();
        for (i, (samples, count)) in samples.into_iter().zip(counts).enumerate() {
            if let Some((setup, total)) = count.filter(|_| !samples.is_empty()) {
                let conditions = Conditions { machine, usage: &usage[i][rounds.warmup..], had_busy_neighbours };
                let entry = Entry::new(&settings[i].1, &setup, 0.0).solved(&total);
                self.document.results.push(entry.with_samples(samples, total.found(), conditions));
            }
        }
        Ok(())
    }

    /// Writes the results, with notes on how they were had, and then the plot. `plot` is given what to call the machine.
    pub fn save(&mut self, table: Table, plot: impl FnOnce(&str, &[Entry]) -> Vec<Panel<'static>>) -> Result<Exit> {
        let results = &self.document.results;
        let stopped = (self.exit == Exit::Incomplete).then(|| format!("stopped by {}", self.stop.cause()));
        if let Some(stopped) = &stopped {
            note!("{stopped}: {}", if results.is_empty() { "no run was timed" } else { "these are the runs so far" });
        }
        if results.is_empty() {
            return Ok(self.exit);
        }
        let checked = if results.iter().all(|entry| entry.published == Agreement::Match) {
            "Every count matches the published one."
        } else {
            "Each count agrees with its other runs, but some are not published."
        };
        let pinned = if self.pins.is_empty() { "" } else { ", pinned" };
        let method = format!(
            "Runs alternate, after {}{pinned}. Spread is (slowest - fastest) / median. {checked}",
            plural(self.rounds.warmup, "warm-up round")
        );
        let table = table.with_notes(provenance(&self.document).into_iter().chain([method]));
        let was_busy = results.iter().filter_map(|entry| entry.timing.as_ref()).any(|timing| is_busy(&timing.doubts));
        self.options.drawn.write_measured(
            &mut self.output,
            vec![table],
            was_busy,
            stopped.as_deref(),
            &self.document,
        )?;
        if let Some(destination) = &mut self.plot {
            let mut panels = plot(self.document.label.as_ref().unwrap_or(&self.document.machine.cpu), results);
            if let Some(stopped) = &stopped {
                panels.push(Panel::key(&incomplete(stopped)));
                destination.spare_existing();
            }
            destination.write_bytes(plot::sheet(panels)?.as_bytes())?;
        }
        Ok(self.exit)
    }
}

/// The cells for runs, median, minimum, spread, solutions a second, and remarks.
pub fn cells(entry: &Entry) -> [String; 6] {
    let Some(timing) = &entry.timing else { return Default::default() };
    let shared = timing.past_physical_cores.then_some("past the physical cores");
    let remarks: Vec<&str> = shared.into_iter().chain(timing.doubts.iter().map(String::as_str)).collect();
    let rate = format!("{:.2e}", timing.solutions_per_second);
    [
        timing.samples.len().to_string(),
        time(entry.seconds),
        time(timing.minimum),
        percent(timing.spread),
        rate,
        remarks.join(", "),
    ]
}

/// The cells for the split depth and the schedule. A depth is shown only where it was chosen, or matters.
pub fn split_cells(entry: &Entry, shows_depth: bool) -> [String; 2] {
    let depth = entry.split_depth.filter(|_| shows_depth || entry.schedule.is_some());
    [depth.map(|depth| depth.to_string()), entry.schedule.clone()].map(Option::unwrap_or_default)
}

/// Whether some of these results differ in nothing but their split depth.
pub fn depths_vary(results: &[Entry]) -> bool {
    results.windows(2).any(|pair| {
        let a = &pair[0];
        let b = &pair[1];
        (a.n, &a.method) == (b.n, &b.method) && a.split_depth != b.split_depth
    })
}

/// How a count was run, as the name of a line in a plot. The usual depth changes with N, and must not break the line.
pub fn series_name(entry: &Entry, depths_vary: bool) -> String {
    describe_entry(&Entry { split_depth: entry.split_depth.filter(|_| depths_vary), timing: None, ..entry.clone() })
}

/// A bar as long as a result's time.
pub fn time_bar(name: String, colour: usize, entry: &Entry) -> Bar {
    Bar { name, colour, length: entry.seconds, ends: entry.extremes(), figure: time(entry.seconds) }
}

pub const SHORTER_IS_FASTER: &str = "median time: shorter is faster";
