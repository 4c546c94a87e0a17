//! What `bench` and `scaling` share: timing a list of settings, and saving the results.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use nqueens::{Agreement, Board, Counter, Error, Setup, Total};

use crate::destination::Destination;
use crate::exit::Exit;
use crate::measure::{Document, Entry, Machine, Rounds, WallClock, cpus_by_core};
use crate::options::{self, Results, values};
use crate::show::progress::Progress;
use crate::show::table::Table;
use crate::show::{describe_machine, describe_setup, export, note, percent, plural, time};
use crate::stop::Stop;

#[derive(clap::Args)]
pub struct Measurement {
    /// Timed runs of each setting
    #[arg(long, value_name = "R", default_value = "5", allow_negative_numbers = true, value_parser = values::whole(1..=100_000))]
    runs: usize,
    /// Untimed runs of each setting, first
    #[arg(long, value_name = "W", default_value = "1", allow_negative_numbers = true, value_parser = values::whole(0..=100_000))]
    warmup: usize,
    /// Bind workers to CPUs, distinct physical cores first
    #[arg(long)]
    pin: bool,
    /// Stop after this long, and keep what was measured
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::duration)]
    time_limit: Option<Duration>,
    /// A name for these results, for `report` to show
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    #[command(flatten)]
    drawn: Drawn,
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
        let output = Destination::open(self.results.to.output.as_deref(), inputs.iter().chain(&self.plot))?;
        let plot = self.plot.as_deref().map(|path| Destination::open(Some(path), inputs)).transpose()?;
        let collide = matches!((&output, &plot), (Destination::Standard, Some(Destination::Standard)));
        ensure!(!collide, "the plot and the results cannot both go to standard output: give --output");
        Ok((output, plot))
    }
}

/// A measurement that is ready to start.
pub struct Sitting<'a> {
    options: &'a Measurement,
    pub stop: Stop,
    pub document: Document,
    output: Destination,
    plot: Option<Destination>,
    exit: Exit,
}

impl<'a> Sitting<'a> {
    pub fn open(command: &str, options: &'a Measurement) -> Result<Self> {
        let (output, plot) = options.drawn.open(&[])?;
        let document =
            Document { label: options.label.clone(), ..Document::new(command, Machine::detect(), Vec::new()) };
        Ok(Self { options, stop: Stop::watch(options.time_limit)?, document, output, plot, exit: Exit::Done })
    }

    /// Times each counter on its board, as `count` would run it, and checks every run's count.
    pub fn measure(&mut self, mut settings: Vec<(Counter, Board)>) -> Result<()> {
        let pins = if self.options.pin { cpus_by_core() } else { Vec::new() };
        ensure!(!self.options.pin || !pins.is_empty(), "--pin: this system does not say which CPUs there are");
        for (counter, board) in &mut settings {
            options::setup(counter, board)?;
            *counter = counter.clone().pin(pins.clone());
        }
        let mut progress = Progress::new(self.document.command.clone(), self.options.drawn.results.to.quiet);
        progress.show(0.0);
        let (mut samples, mut counts) = (vec![Vec::new(); settings.len()], vec![None; settings.len()]);
        let run = |i: usize| {
            let job = settings[i].0.job(&settings[i].1)?;
            Ok((job.setup().clone(), job.run()?.total().ok_or(Error::Cancelled)?.clone()))
        };
        let check = |i: usize, (setup, total): (Setup, Total), share| {
            progress.show(share);
            let (size, counter, solutions) = (settings[i].1.size(), describe_setup(&setup), total.solutions()?);
            match counts[i].replace((setup, total)).map(|(_, earlier)| earlier.found()) {
                Some(earlier) if earlier != solutions => {
                    Err(Error::WrongCount(format!("{counter} gave {earlier} and then {solutions} for N = {size}")))
                }
                _ => Ok(()),
            }
        };
        let rounds = Rounds { warmup: self.options.warmup, timed: self.options.runs };
        match rounds.measure(&WallClock::default(), &mut samples, run, check) {
            Err(Error::Cancelled) => self.exit = Exit::Incomplete,
            ended => ended?,
        }
        for ((samples, count), (_, board)) in samples.into_iter().zip(counts).zip(&settings) {
            if let Some((setup, total)) = count.filter(|_| !samples.is_empty()) {
                let entry = Entry::new(board.size(), &setup, 0.0).solved(&total);
                self.document.results.push(entry.with_samples(samples, total.found(), &self.document.machine));
            }
        }
        Ok(())
    }

    /// Writes the results, with notes on how they were had, and then the plot.
    pub fn save(&self, table: Table, plot: impl FnOnce() -> Result<String>) -> Result<Exit> {
        let Document { results, machine, version, label, .. } = &self.document;
        if self.exit == Exit::Incomplete {
            note!(
                "stopped by {}: {}",
                self.stop.cause(),
                if results.is_empty() { "no run was timed" } else { "these are the runs so far" }
            );
        }
        if results.is_empty() {
            return Ok(self.exit);
        }
        let checked = if results.iter().all(|entry| entry.published == Agreement::Match) {
            "Every count matches OEIS A000170."
        } else {
            "Some counts are not published."
        };
        let pinned = if self.options.pin { ", pinned" } else { "" };
        let method = format!(
            "Runs alternate, after {}{pinned}. Spread is (slowest - fastest) / median. {checked}",
            plural(self.options.warmup, "warm-up round")
        );
        let notes = [
            label.as_ref().map(|label| format!("Label: {label}")),
            Some(format!("Machine: {}", describe_machine(machine, version))),
            Some(method),
        ];
        let table = table.with_notes(notes.into_iter().flatten());
        self.output
            .write_text(&export::render(self.options.drawn.results.format, &table, || self.document.clone())?)?;
        if let Some(destination) = &self.plot {
            destination.write_bytes(plot()?.as_bytes())?;
        }
        Ok(self.exit)
    }

    /// What to call the machine in a plot.
    pub fn name(&self) -> &str {
        self.document.label.as_ref().unwrap_or(&self.document.machine.cpu)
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

/// How a count was run, as the name of a line in a plot.
pub fn series_name(entry: &Entry) -> String {
    crate::show::describe_run(&entry.method, &entry.kernel, entry.threads)
}
