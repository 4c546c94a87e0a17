//! What `scaling` is to time: a curve for each setting, with its board and its thread counts.

use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ProcessTime;
use nqueens::{Board, Control, Error, Method, Setup};

use super::options::Args;
use crate::commands::timing::{BenchmarkRun, Setting, within_limit};
use crate::measure::rounds::Rounds;
use crate::measure::sizing::{Cost, Sizing};
use crate::options;
use crate::options::engine::Engine;
use crate::options::ignored::Ignored;
use crate::show::{plural, summary};

/// How long the runs take, if the size is left open.
const USUAL_TIME: Duration = Duration::from_secs(55);

/// The curves of one method. They share a board, so that they can be compared.
struct Family {
    method: Method,
    /// One for each curve, with what it comes to.
    engines: Vec<(Engine, Setup)>,
    board: Board,
    /// In ascending order.
    threads: Vec<usize>,
}

pub struct Curves(Vec<Family>);

impl Curves {
    /// With no board, they have the largest until [`choose_boards`](Self::choose_boards) gives them others.
    pub fn new(args: &Args, board: Option<Board>, threads: &[usize], control: &Control) -> Result<Self> {
        let board = board.map_or_else(|| Board::new(Board::MAX_SIZE), Ok)?;
        let mut families: Vec<Family> = Vec::new();
        let mut ignored = Ignored::default();
        for &asked in &args.method {
            for engine in args.engines.each() {
                // Settled once, so that the work is the same at every thread count.
                let setup = options::setup(&engine.counter(asked, Some(2), control), &board)?;
                let method = setup.method();
                ignored.compare(&engine, None, &setup);
                let engine = engine.followed_by(&setup);
                match families.iter_mut().find(|family| family.method == method) {
                    Some(family) if family.engines.iter().any(|(_, other)| *other == setup) => {}
                    Some(family) => family.engines.push((engine, setup)),
                    None => families.push(Family {
                        method,
                        engines: vec![(engine, setup)],
                        board: board.clone(),
                        threads: threads.to_vec(),
                    }),
                }
            }
        }
        ignored.tell();
        Ok(Self(families))
    }

    /// Gives each method the board that suits it, and the benchmark the rounds that fit the time.
    pub fn choose_boards(&mut self, args: &Args, benchmark: &mut BenchmarkRun) -> Result<(), Error> {
        // The rest of a limit is for the choosing, and for a forecast that is wrong.
        let time = args.measurement.time_limit.map_or(USUAL_TIME, |limit| USUAL_TIME.min(limit / 3));
        let curves: usize = self.0.iter().map(|family| family.engines.len()).sum();
        let cpus = benchmark.document.machine.cpus_within(args.engines.common.pinning.cpus());
        let mut fitting = Vec::new();
        for family in &mut self.0 {
            let sizing = Sizing {
                cpus: family.threads.iter().map(|&threads| threads.min(cpus)).collect(),
                may_skip: args.threads.is_none(),
                seconds: time.as_secs_f64() / curves as f64,
                rounds: args.measurement.given_rounds(),
            };
            let choice = sizing.choose(Board::MAX_SIZE, |size| family.mean_cost(size, &benchmark.stop.control))?;
            family.board = Board::new(choice.size)?;
            family.threads.drain(..choice.skipped);
            fitting.push(choice.rounds);
        }
        benchmark.rounds = fitting.into_iter().min_by_key(|rounds| rounds.timed).unwrap_or(benchmark.rounds);
        if !benchmark.is_quiet() {
            self.0.iter().for_each(|family| family.tell(benchmark.rounds, args.threads.is_none()));
        }
        Ok(())
    }

    pub fn settings(&self) -> Result<Vec<Setting>> {
        within_limit(self.0.iter().flat_map(|Family { method, engines, board, threads }| {
            engines.iter().flat_map(move |(engine, _)| {
                let setting = move |&threads| Setting {
                    engine: engine.clone(),
                    method: *method,
                    threads: Some(threads),
                    board: board.clone(),
                };
                threads.iter().map(setting)
            })
        }))
    }
}

impl Family {
    /// Counts a board once for each curve, on the most threads.
    fn mean_cost(&self, size: usize, control: &Control) -> Result<Cost, Error> {
        let wall = Instant::now();
        let cpu = ProcessTime::now();
        for (engine, _) in &self.engines {
            engine.counter(self.method, self.threads.last().copied(), control).count(size)?;
        }
        let curves = self.engines.len() as f64;
        Ok(Cost { wall: wall.elapsed().as_secs_f64() / curves, cpu: cpu.elapsed().as_secs_f64() / curves })
    }

    fn tell(&self, rounds: Rounds, chose_threads: bool) {
        let start = match self.threads[0] {
            fewest @ 2.. if chose_threads => {
                format!("; it starts from {fewest} threads, since fewer would take too long")
            }
            _ => String::new(),
        };
        let runs = plural(rounds.timed, "run");
        summary!("{}: timing N = {}, with {runs} of each thread count{start}", self.method, self.board.size());
    }
}
