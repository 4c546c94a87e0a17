//! Measuring a score. Each round gives every load a turn, so that drift favours none.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use nqueens::{Board, Control, Device, Error, Setup, host};

use super::options::Args;
use crate::measure::busy::{Neighbours, Usage};
use crate::measure::copies::Copies;
use crate::measure::entry::Mode;
use crate::measure::figure::Figure;
use crate::measure::machine::Machine;
use crate::measure::score::{GPU_LOAD, LOADS, Load};
use crate::measure::statistics::Conditions;
use crate::options::engine::Engine;
use crate::show::progress::Progress;

/// The time is cut for this many rounds. A slow machine overruns its spells, and makes fewer.
const USUAL_ROUNDS: u32 = 10;
const LEAST_ROUNDS: u32 = 2;

/// A score that is ready to be measured.
pub struct Scorer<'a> {
    pub args: &'a Args,
    pub machine: &'a Machine,
    /// Those of the all-thread figures.
    pub threads: usize,
    pub stop: &'a Control,
}

/// One load in one mode.
struct Turn<'a> {
    load: Load,
    setup: Setup,
    mode: Mode,
    threads: usize,
    /// Empty if threads are not pinned.
    pins: &'a [usize],
    card: Option<String>,
    /// Gives one sample.
    score: Box<dyn Fn() -> Result<f64, Error> + 'a>,
}

impl Scorer<'_> {
    /// Each load, and then the overall figure: on one thread, and then on all.
    pub fn rate_cpu(&self) -> Result<Vec<Figure>, Error> {
        let pins = self.args.pinning.cpus();
        self.rate_loads(&[(Mode::OneThread, 1, pins), (Mode::AllThreads, self.threads, pins)])
    }

    /// The same for each of these CPUs by itself.
    pub fn rate_each(&self, cpus: &[usize]) -> Result<Vec<Figure>, Error> {
        let mut figures = self.rate_loads(&Vec::from_iter(cpus.chunks(1).map(|cpu| (Mode::PerCore, 1, cpu))))?;
        for figure in &mut figures {
            let cpu = figure.cpus[0];
            let kind = self.machine.hardware.core_kinds.iter().find(|kind| kind.cpus.contains(&cpu));
            figure.cpu = Some(cpu);
            figure.kind = kind.map(|kind| kind.name.clone());
        }
        Figure::compare_within_kinds(&mut figures);
        Ok(figures)
    }

    /// Each load, and then the overall figure, for each of these modes with its threads and their CPUs.
    fn rate_loads(&self, modes: &[(Mode, usize, &[usize])]) -> Result<Vec<Figure>, Error> {
        let kernel = self.args.kernel;
        let spell = self.args.duration / (USUAL_ROUNDS * (modes.len() * LOADS.len()) as u32);
        let mut turns = Vec::new();
        for &(mode, threads, pins) in modes {
            for load in LOADS {
                let setup = load.counter(kernel).setup(&Board::new(load.size)?)?;
                let copies = Copies { threads, cpus: pins, stop: self.stop };
                let score = Box::new(move || load.score(kernel, copies, spell));
                turns.push(Turn { load, setup, mode, threads, pins, card: None, score });
            }
        }
        let with_overall = |loads: &[Figure]| [loads, &[Figure::overall(&Vec::from_iter(loads))]].concat();
        Ok(self.measure(turns)?.chunks(LOADS.len()).flat_map(with_overall).collect())
    }

    /// Each card by itself.
    pub fn rate_gpus(&self) -> Result<Vec<Figure>, Error> {
        let cards = host::gpus()?;
        let ordinals = match &self.args.device {
            Device::Gpus(ordinals) => ordinals.clone(),
            _ => (0..cards.len()).collect(),
        };
        let load = GPU_LOAD.of_size(self.args.gpu_size);
        let pins = self.args.pinning.cpus();
        let engine = Engine { kernel: self.args.kernel, ..Engine::default() };
        let mut turns = Vec::new();
        for ordinal in ordinals {
            let counter = engine.counter(load.method, Some(self.threads), self.stop);
            let counter = counter.device(Device::Gpus(vec![ordinal])).pin(pins.iter().copied());
            turns.push(Turn {
                load,
                setup: counter.setup(&Board::new(load.size)?)?,
                mode: Mode::Gpu,
                threads: self.threads,
                pins,
                // The count itself refuses a card that is not there.
                card: cards.get(ordinal).map(|card| format!("{ordinal}: {}", card.name())),
                score: Box::new(move || load.score_on_gpu(&counter)),
            });
        }
        self.measure(turns)
    }

    fn measure(&self, turns: Vec<Turn>) -> Result<Vec<Figure>, Error> {
        let Self { args, machine, .. } = *self;
        let mut progress = Progress::new("score".to_owned(), args.drawn.results.to.quiet);
        let mut taken = vec![(Vec::new(), Vec::new()); turns.len()];
        let neighbours = Neighbours::watch();
        let began = Instant::now();
        let mut rounds = 0;
        // Another round is made if it would end nearer to the time.
        while rounds < LEAST_ROUNDS || began.elapsed().mul_f64(1.0 + 0.5 / f64::from(rounds)) < args.duration {
            for (position, (turn, (samples, usage))) in turns.iter().zip(&mut taken).enumerate() {
                let of_least_rounds =
                    (f64::from(rounds) + position as f64 / turns.len() as f64) / f64::from(LEAST_ROUNDS);
                progress.show(began.elapsed().div_duration_f64(args.duration).min(of_least_rounds).min(1.0));
                let wall = Instant::now();
                let cpu = ProcessTime::now();
                samples.push((turn.score)()?);
                // Threads that wait for a GPU sleep.
                let at_work =
                    if turn.mode == Mode::Gpu { Duration::ZERO } else { wall.elapsed() * turn.threads as u32 };
                usage.push(Usage::new(cpu.elapsed(), at_work, turn.threads, machine.cpus_within(turn.pins)));
            }
            rounds += 1;
        }

        let had_busy_neighbours = neighbours.were_busy();
        let figures = turns.into_iter().zip(taken).map(
            |(Turn { load, setup, mode, threads, pins, card, .. }, (samples, usage))| {
                let conditions = Conditions { machine, pins, usage: &usage, had_busy_neighbours };
                let figure = Figure::of_load(load, &setup, mode, threads, samples, conditions);
                Figure { card, ..figure }
            },
        );
        Ok(figures.collect())
    }
}
