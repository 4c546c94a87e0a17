//! Every option of a count, and the plan that follows from them.

use std::path::PathBuf;
use std::sync::Arc;

use super::method::is_textbook;
use super::{Method, Work};
use crate::Error;
use crate::board::{Board, published};
use crate::gpu::{Device, GpuJoin};
use crate::join::CpuJoin;
use crate::run::memory::Budget;
use crate::run::shard::Shard;
use crate::run::{Control, Crew, Ledger, MAX_THREADS, Plan, Trace, default_threads};
use crate::search::{Branching, Search, Split};
use crate::simd::{Isa, Kernel};

/// Up to this size `bitmask` has finished before a pool of threads has started.
const LARGEST_FOR_BITMASK: usize = 10;

/// Up to this size the search is done before the join has laid out its lists.
const LARGEST_FOR_SEARCH: usize = 13;

/// The options of a count. `None` means the default.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "each is the command-line option of the same name")]
pub struct Request {
    pub method: Method,
    pub threads: Option<usize>,
    pub kernel: Kernel,
    pub device: Device,
    pub split_depth: Option<usize>,
    pub branching: Option<Branching>,
    pub double_check: bool,
    pub memory: Option<u64>,
    pub checkpoint: Option<PathBuf>,
    pub skip: Vec<PathBuf>,
    pub shard: Option<Shard>,
    /// The CPUs to bind workers to, in order.
    pub pins: Vec<usize>,
    pub control: Control,
    /// For simulating a larger machine.
    pub trace: Option<Arc<Trace>>,
}

/// What a count runs on, with every `auto` settled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    /// Never `Auto`.
    pub method: Method,
    /// A CPU kernel's name, `cuda`, or `none` for a textbook solver.
    pub kernel: String,
    /// The CPU threads.
    pub threads: usize,
}

impl Request {
    /// The method for this board, or why the options do not go together.
    pub fn method_for(&self, board: &Board) -> Result<Method, Error> {
        Isa::new(self.kernel)?;
        if let Some(threads) = self.threads.filter(|threads| !(1..=MAX_THREADS).contains(threads)) {
            return Err(Error::BadThreadCount(threads));
        }
        let on_gpu = self.device != Device::Cpu;
        let needs_tasks = self.checkpoint.is_some() || !self.skip.is_empty() || self.double_check;
        let wants_pool = self.threads.is_some_and(|threads| threads != 1) || self.kernel != Kernel::Auto;
        let method = match self.method {
            Method::Auto if on_gpu => Method::Join,
            Method::Auto if board.size() <= LARGEST_FOR_BITMASK && !needs_tasks && !wants_pool => Method::Bitmask,
            Method::Auto if board.size() <= LARGEST_FOR_SEARCH || board.is_constrained() => Method::Search,
            Method::Auto => Method::Join,
            chosen => chosen,
        };
        let problem = if method == Method::Join && board.is_constrained() {
            "the join, which is all that a GPU runs, cannot take fixed queens or blocked squares: use --method search"
                .to_owned()
        } else if on_gpu && method != Method::Join {
            not_on_a_gpu(method)
        } else if needs_tasks && is_textbook(method) {
            format!("{method} has no tasks to record or count twice: use --method join or search")
        } else {
            return Ok(method);
        };
        Err(Error::Unsupported(problem))
    }

    /// What a count by this method runs on.
    pub fn setup(&self, method: Method) -> Result<Setup, Error> {
        let (kernel, threads) = match (is_textbook(method), &self.device) {
            (true, _) => ("none".to_owned(), 1),
            (false, Device::Cpu) => (Isa::new(self.kernel)?.kernel().to_string(), self.thread_count()),
            (false, _) => ("cuda".to_owned(), self.thread_count()),
        };
        Ok(Setup { method, kernel, threads })
    }

    fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(default_threads)
    }

    pub(super) fn crew(&self) -> Result<Crew, Error> {
        let crew = Crew::new(self.thread_count(), &self.pins, self.control.clone())?;
        match &self.trace {
            Some(trace) => crew.traced(trace.clone()),
            None => Ok(crew),
        }
    }

    /// The work of counting by `Join` or `Search`. Where the request leaves a choice open, it
    /// follows the work that is `under_way`, so that new defaults never strand a checkpoint.
    pub(super) fn work(&self, board: &Board, method: Method, under_way: Option<&Work>) -> Work {
        let under_way = under_way.filter(|work| work.board == *board);
        let method = under_way
            .filter(|_| self.method == Method::Auto && self.device == Device::Cpu)
            .map_or(method, Work::method);
        let split = (method == Method::Search).then(|| {
            let begun = under_way.and_then(|work| work.split);
            let branching = self.branching.or(begun.map(|split| split.branching));
            Split::choose(board, branching, self.split_depth.or(begun.map(|split| split.depth)))
        });
        Work { board: board.clone(), split, double_check: self.double_check }
    }

    pub(super) fn plan(&self, work: &Work, crew: &Crew) -> Result<Box<dyn Plan>, Error> {
        let (size, isa, budget) = (work.board.size(), Isa::new(self.kernel)?, Budget(self.memory));
        Ok(match (work.split, &self.device) {
            (None, Device::Cpu) => Box::new(CpuJoin::new(size, work.passes(), isa, budget, crew)?),
            (None, device) => Box::new(GpuJoin::new(size, work.passes(), device, budget, crew)?),
            (Some(split), Device::Cpu) => Box::new(Search::new(&work.board, split, work.passes(), isa, budget, crew)?),
            (Some(_), _) => return Err(Error::Unsupported(not_on_a_gpu(Method::Search))),
        })
    }

    /// Has the CPU's kernel count a small board whose answer is known. GPUs do so as they are opened.
    pub(super) fn prove_kernel(&self, method: Method, crew: &Crew) -> Result<(), Error> {
        if self.device != Device::Cpu {
            return Ok(());
        }
        // The least sizes that reach every loop: both joins, and full vectors in the search.
        let size = if method == Method::Join { 12 } else { 9 };
        let small = Self { kernel: self.kernel, ..Self::default() };
        let work = small.work(&Board::new(size)?, method, None);
        let found = Ledger::count_all(&*small.plan(&work, crew)?, crew)?.total(work.passes())?;
        published::TOTAL.prove(size, found, &format!("the {} kernel", self.setup(method)?.kernel))
    }
}

fn not_on_a_gpu(method: Method) -> String {
    format!("{method} does not run on a GPU: only the join does")
}
