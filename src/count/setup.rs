//! Which options go together, and what those left open come to.

use super::work::Work;
use super::{Counter, Method};
use crate::Error;
use crate::board::Board;
use crate::gpu::Device;
use crate::join::cpu;
use crate::join::geometry::level::Level;
use crate::join::tasks::forecast;
use crate::run::limits::default_threads;
use crate::run::memory::Budget;
use crate::run::{MAX_THREADS, Pass, Schedule, Scheme};
use crate::search::{self, Branching};
use crate::simd::{Isa, Kernel};

/// Up to this size `bitmask` has finished before a pool of threads has started.
const LARGEST_FOR_BITMASK: usize = 10;

/// Up to this size the search is done before the join has laid out its lists.
const LARGEST_FOR_SEARCH: usize = 13;

/// A label shares a line of the checkpoint, whose length is limited.
const LONGEST_LABEL: usize = 256;

pub(super) const NO_KERNEL: &str = "none";

/// How a count runs, with every default settled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    method: Method,
    kernel: String,
    is_on_gpu: bool,
    threads: usize,
    branching: Option<Branching>,
    split_depth: Option<usize>,
    schedule: Option<Schedule>,
    scheme: Option<u32>,
}

impl Setup {
    /// Never [`Method::Auto`].
    pub fn method(&self) -> Method {
        self.method
    }

    /// A [`Kernel`]'s name, `cuda`, or `none` for [`Method::Classic`] and the textbook solvers.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// Whether GPUs do the counting.
    pub fn is_on_gpu(&self) -> bool {
        self.is_on_gpu
    }

    /// The CPU threads.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The branching, if the method is the row search.
    pub fn branching(&self) -> Option<Branching> {
        self.branching
    }

    /// The split depth, if the method is the row search or the classic one.
    pub fn split_depth(&self) -> Option<usize> {
        self.split_depth
    }

    /// The schedule, if the method is the classic search.
    pub fn schedule(&self) -> Option<Schedule> {
        self.schedule
    }

    /// The number of its way of cutting the count into tasks. A textbook solver has none.
    pub fn scheme(&self) -> Option<u32> {
        self.scheme
    }
}

impl Counter {
    /// How a new count of this board would run, or why the options do not go together. It counts
    /// nothing, and opens no file.
    ///
    /// ```
    /// use nqueens::{Board, Counter, Method};
    ///
    /// assert_eq!(Counter::new().setup(&Board::new(20)?)?.method(), Method::Join);
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn setup(&self, board: &Board) -> Result<Setup, Error> {
        match self.method_for(board)? {
            method if method.is_textbook() => Ok(Setup {
                method,
                kernel: NO_KERNEL.to_owned(),
                is_on_gpu: false,
                threads: 1,
                branching: None,
                split_depth: None,
                schedule: None,
                scheme: None,
            }),
            method => self.setup_of(&self.work(board, method, None)),
        }
    }

    pub(super) fn setup_of(&self, work: &Work) -> Result<Setup, Error> {
        let is_classic = work.method() == Method::Classic;
        let kernel = match self.device {
            _ if is_classic => NO_KERNEL.to_owned(),
            Device::Cpu => Isa::new(self.kernel)?.kernel().to_string(),
            _ if self.trial_kernels => "cuda-trial".to_owned(),
            _ => "cuda".to_owned(),
        };
        Ok(Setup {
            method: work.method(),
            kernel,
            is_on_gpu: self.device != Device::Cpu,
            threads: self.thread_count(),
            branching: work.approach.branching(),
            split_depth: work.approach.depth(),
            schedule: is_classic.then(|| self.schedule.unwrap_or_default()),
            scheme: Some(work.scheme.number()),
        })
    }

    pub(super) fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(default_threads)
    }

    pub(super) fn method_for(&self, board: &Board) -> Result<Method, Error> {
        Isa::new(self.kernel)?;
        if let Some(threads) = self.threads.filter(|threads| !(1..=MAX_THREADS).contains(threads)) {
            return Err(Error::BadThreadCount(threads));
        }
        let on_gpu = self.device != Device::Cpu;
        let needs_tasks = self.checkpoint.is_some() || !self.skip.is_empty() || self.double_check || self.timeline;
        let wants_pool = self.threads.is_some_and(|threads| threads != 1) || self.kernel != Kernel::Auto;
        let method = match self.method {
            Method::Auto if on_gpu => Method::Join,
            Method::Auto if self.schedule.is_some() => Method::Classic,
            Method::Auto if self.branching.is_some() || self.split_depth.is_some() => Method::Search,
            Method::Auto if board.size() <= LARGEST_FOR_BITMASK && !needs_tasks && !wants_pool => Method::Bitmask,
            Method::Auto if board.size() <= LARGEST_FOR_SEARCH => Method::Search,
            Method::Auto if board.is_constrained() && !self.prefers_join(board) => Method::Search,
            Method::Auto => Method::Join,
            chosen => chosen,
        };
        let problem = if on_gpu && method != Method::Join {
            not_on_a_gpu(method)
        } else if needs_tasks && method.is_textbook() {
            format!("{method} has no tasks to record, to count twice or to draw")
        } else if self.classes && board.is_constrained() {
            "symmetry classes are for empty boards: fixed queens and blocked squares break the symmetry".to_owned()
        } else if self.shard.is_some() && (self.classes || self.checkpoint.is_none()) {
            "a shard needs a checkpoint, and has no symmetry classes".to_owned()
        } else {
            return self.refuse_long_label().map(|()| method);
        };
        Err(Error::Unsupported(problem))
    }

    /// For a board with constraints. The forecasts are the same on every machine, so the shards of a count fit together.
    fn prefers_join(&self, board: &Board) -> bool {
        /// Both forecasts are rough, and the search needs less memory.
        const MARGIN: f64 = 1.5;
        /// If the search would take this many times as long, it is better to be told of the memory that the join needs.
        const HOPELESS: f64 = 1000.0;

        let start = forecast::starting_time(board);
        let Some(search_time) = search::expected_time(board, start) else { return false };
        let levels = Level::of_board(board, Pass::all(false), Scheme::Fixed);
        let join_time = start + MARGIN * forecast::counting_time(&levels);
        let fits = || {
            let second = self.double_check.then(|| Level::of_board(board, &[Pass::Second], Scheme::Fixed));
            let levels: Vec<Level> = levels.into_iter().chain(second.into_iter().flatten()).collect();
            cpu::fits(&levels, Budget::new(board.size(), self.memory), self.thread_count())
        };
        join_time < search_time && (self.shard.is_some() || search_time > HOPELESS * join_time || fits())
    }

    pub(super) fn refuse_long_label(&self) -> Result<(), Error> {
        match &self.label {
            Some(label) if label.len() > LONGEST_LABEL => {
                Err(Error::Unsupported(format!("the label is longer than {LONGEST_LABEL} bytes")))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn not_on_a_gpu(method: Method) -> String {
    format!("{method} does not run on a GPU: only the join does")
}
