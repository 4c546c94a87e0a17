//! One count, from its checkpoint to its total.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::merge::Results;
use super::method::{count_by_textbook, is_textbook};
use super::{Request, Setup, Work};
use crate::Error;
use crate::board::Board;
use crate::run::journal::{Contents, Journal};
use crate::run::shard::{Shard, deal};
use crate::run::{Crew, Ledger, Plan, Tally};
use crate::search::symmetric::Classes;

/// What a checkpoint already held.
#[derive(Clone, Debug, Default)]
pub struct Resumed {
    /// This run's tasks that were done.
    pub tasks_done: usize,
    /// All of this run's tasks: the count's, or the shard's.
    pub tasks: usize,
    /// The wall time of the earlier runs.
    pub elapsed: Duration,
    /// The lines, from 1, that failed their checksum.
    pub damaged: Vec<usize>,
}

/// A finished count, or a finished shard of one.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// All the solutions; for a shard, only those of its tasks.
    pub solutions: u128,
    /// Wall time, with that of earlier runs on the checkpoint.
    pub elapsed: Duration,
}

/// A count that is ready to run: its options are valid, its kernel proven, its checkpoint read.
pub struct Job<'a> {
    request: &'a Request,
    board: &'a Board,
    began: Instant,
    /// What it will run on.
    pub setup: Setup,
    /// What its checkpoint held.
    pub resumed: Resumed,
    /// `None` for a textbook solver.
    tasks: Option<Tasks>,
}

struct Tasks {
    work: Work,
    crew: Crew,
    plan: Box<dyn Plan>,
    journal: Option<Journal>,
    left: Vec<usize>,
    /// Of those done and those left.
    cost: f64,
    done: Tally,
}

impl Tasks {
    fn run(&mut self, shard: Option<Shard>, began: Instant) -> Result<u128, Error> {
        let Self { work, crew, plan, journal, left, cost, done } = self;
        let count = |records| {
            let ledger = Ledger::new(crew, *cost, records);
            plan.count(left, crew, &ledger)?;
            Ok(ledger.close(done.clone()))
        };
        let tally = match journal {
            Some(journal) => {
                journal.record(&work.to_string(), shard, began, crew.halt(), |records| count(Some(records)))?
            }
            None => count(None)?,
        };
        // A shard has different tasks of each pass, so only a merge can compare them.
        tally.total(if shard.is_some() { &[] } else { work.passes() })
    }
}

impl<'a> Job<'a> {
    /// Prepares to count the board.
    pub fn new(request: &'a Request, board: &'a Board) -> Result<Self, Error> {
        let began = Instant::now();
        request.control.set_progress(0.0);
        let method = request.method_for(board)?;
        if is_textbook(method) {
            return Ok(Self {
                request,
                board,
                began,
                setup: request.setup(method)?,
                resumed: Resumed::default(),
                tasks: None,
            });
        }

        let crew = request.crew()?;
        let journal = request.checkpoint.as_deref().map(Journal::open).transpose()?;
        let skipped =
            request.skip.iter().map(|path| Ok((path, Contents::open(path)?))).collect::<Result<Vec<_>, Error>>()?;
        let own = request.checkpoint.iter().zip(&journal).map(|(path, journal)| (path, &journal.contents));
        let files: Vec<_> = own.chain(skipped.iter().map(|(path, contents)| (*path, contents))).collect();
        let refusal = |path: &PathBuf, problem| Error::Checkpoint { path: path.clone(), problem };
        let mut under_way = Vec::new();
        for (path, name) in files.iter().filter_map(|(path, contents)| Some((path, contents.work.as_ref()?))) {
            under_way.push((path, Work::parse(name).map_err(|problem| refusal(path, problem))?));
        }
        let work = request.work(board, method, under_way.first().map(|(_, work)| work));
        if let Some((path, other)) = under_way.iter().find(|(_, other)| *other != work) {
            return Err(refusal(path, format!("it is for other work ({other}), not for this ({work})")));
        }
        let plan = request.plan(&work, &crew)?;
        request.prove_kernel(work.method(), &crew)?;

        let (mut results, mut resumed) = (Results::new(&*plan), Resumed::default());
        for (path, contents) in files {
            if let Some(conflict) = results.add(&contents.records).map_err(|problem| refusal(path, problem))?.first() {
                return Err(Error::WrongCount(format!("in {}, {conflict}", path.display())));
            }
        }
        if let Some(journal) = &journal {
            (resumed.elapsed, resumed.damaged) = (journal.contents.elapsed, journal.contents.damaged.clone());
        }
        let own: Vec<usize> = match request.shard {
            Some(shard) => (0..)
                .zip(deal(&*plan, shard.of))
                .filter(|&(_, owner)| owner == shard.index)
                .map(|(task, _)| task)
                .collect(),
            None => (0..plan.tasks().len()).collect(),
        };
        let (done, left): (Vec<usize>, Vec<usize>) = own.iter().partition(|&&task| results.has(task));
        let cost = |tasks: &[usize]| tasks.iter().map(|&task| plan.tasks()[task].cost).sum::<f64>();
        let cost = [cost(&done), cost(&own)];
        request.control.set_progress(cost[0] / cost[1]);
        (resumed.tasks_done, resumed.tasks) = (done.len(), own.len());

        let (setup, done) = (request.setup(work.method())?, results.tally(done));
        let tasks = Some(Tasks { work, crew, plan, journal, left, cost: cost[1], done });
        Ok(Self { request, board, began, setup, resumed, tasks })
    }

    /// Counts. It prints nothing, and whatever ends it, the checkpoint holds every finished task.
    pub fn run(&mut self) -> Result<Outcome, Error> {
        let solutions = match &mut self.tasks {
            None => count_by_textbook(self.setup.method, self.board, &self.request.control)?,
            Some(tasks) => tasks.run(self.request.shard, self.began)?,
        };
        self.request.control.set_progress(1.0);
        Ok(Outcome { solutions, elapsed: self.resumed.elapsed.saturating_add(self.began.elapsed()) })
    }

    /// Whether the checkpoint was replaced, moved or cut short during the run, and had to be put back.
    pub fn restored_checkpoint(&self) -> bool {
        self.tasks.iter().flat_map(|tasks| &tasks.journal).any(Journal::was_restored)
    }

    /// The symmetry classes of the empty board, given its total.
    pub fn classes(&self, total: u128) -> Result<Classes, Error> {
        match &self.tasks {
            Some(tasks) => Classes::count(self.board.size(), total, &tasks.crew),
            None => Classes::count(self.board.size(), total, &Crew::new(1, &[], self.request.control.clone())?),
        }
    }
}
