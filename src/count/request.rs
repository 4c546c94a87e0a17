//! The options of a count: which go together, and what those left open come to.

use super::engine::{Engine, not_on_a_gpu};
use super::files::Files;
use super::setup::Setup;
use crate::board::Board;
use crate::checkpoint::snapshot::Checkpoint;
use crate::error::Error;
use crate::methods::classic;
use crate::methods::join::cpu::fit;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::tasks::forecast;
use crate::methods::method::Method;
use crate::methods::search::choice::Branching;
use crate::methods::search::choice::expected_time;
use crate::methods::search::plan::Split;
use crate::methods::work::{Division, Work};
use crate::run::budget::Budget;
use crate::run::task::{Pass, Scheme};
use crate::simd::kernel::Kernel;

/// Up to this size `bitmask` has finished before a pool of threads has started.
const LARGEST_FOR_BITMASK: usize = 10;

/// Up to this size the search is done before the join has laid out its lists.
const LARGEST_FOR_SEARCH: usize = 13;

/// What a [`Counter`](crate::Counter) has been told. Its methods say what each field means.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: Method,
    pub split_depth: Option<usize>,
    pub branching: Option<Branching>,
    pub double_check: bool,
    pub classes: bool,
    pub timeline: bool,
    pub engine: Engine,
    pub files: Files,
}

impl Request {
    /// The method for a new count of this board, if the options go together.
    pub fn method_for(&self, board: &Board) -> Result<Method, Error> {
        self.engine.validate()?;
        let Self { engine, files, .. } = self;
        let needs_tasks = files.checkpoint.is_some() || !files.skip.is_empty() || self.double_check || self.timeline;
        let wants_pool = engine.threads.is_some_and(|threads| threads != 1) || engine.kernel != Kernel::Auto;
        let method = match self.method {
            Method::Auto if engine.is_on_gpu() => Method::Join,
            Method::Auto if engine.schedule.is_some() => Method::Classic,
            Method::Auto if self.branching.is_some() || self.split_depth.is_some() => Method::Search,
            Method::Auto if board.size() <= LARGEST_FOR_BITMASK && !needs_tasks && !wants_pool => Method::Bitmask,
            Method::Auto if board.size() <= LARGEST_FOR_SEARCH => Method::Search,
            Method::Auto if board.is_constrained() && !self.prefers_join(board) => Method::Search,
            Method::Auto => Method::Join,
            chosen => chosen,
        };
        let problem = if engine.is_on_gpu() && method != Method::Join {
            not_on_a_gpu(method)
        } else if needs_tasks && method.is_textbook() {
            format!("{method} has no tasks to record, to count twice or to draw")
        } else if self.classes && board.is_constrained() {
            "symmetry classes are for empty boards: fixed queens and blocked squares break the symmetry".to_owned()
        } else if files.shard.is_some() && (self.classes || files.checkpoint.is_none()) {
            "a shard needs a checkpoint, and has no symmetry classes".to_owned()
        } else {
            return files.refuse_long_label().map(|()| method);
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
        let Some(search_time) = expected_time(board, start) else { return false };
        let levels = Level::of_board(board, Pass::all(false), Scheme::Fixed);
        let join_time = start + MARGIN * forecast::counting_time(&levels);
        let fits = || {
            let second = self.double_check.then(|| Level::of_board(board, &[Pass::Second], Scheme::Fixed));
            let levels: Vec<Level> = levels.into_iter().chain(second.into_iter().flatten()).collect();
            fit::fits(&levels, Budget::new(board.size(), self.engine.memory), self.engine.threads())
        };
        join_time < search_time && (self.files.shard.is_some() || search_time > HOPELESS * join_time || fits())
    }

    /// The work of counting by a parallel method. Where a choice is left open, it follows the work
    /// that is `under_way`, so that new defaults never strand a checkpoint.
    pub fn work(&self, board: &Board, method: Method, under_way: Option<&Work>) -> Work {
        let under_way = under_way.filter(|work| work.board == *board);
        let method =
            under_way.filter(|_| self.method == Method::Auto && !self.engine.is_on_gpu()).map_or(method, Work::method);
        let begun = under_way.map(|work| work.division);
        let depth = self.split_depth.or(begun.and_then(Division::depth));
        let division = match method {
            Method::Search => {
                Division::Search(Split::choose(board, self.branching.or(begun.and_then(Division::branching)), depth))
            }
            Method::Classic => {
                Division::Classic { depth: depth.unwrap_or(classic::usual_depth(board.size())).min(board.size()) }
            }
            _ => Division::Join,
        };
        // All other work has the same tasks in both schemes.
        let scheme = if method == Method::Join && board.size().is_multiple_of(2) && !board.is_constrained() {
            under_way.map_or(Scheme::Sliding, |work| work.scheme)
        } else {
            Scheme::Fixed
        };
        Work { board: board.clone(), division, scheme }
    }

    /// How a new count of this board would run.
    pub fn setup(&self, board: &Board) -> Result<Setup, Error> {
        match self.method_for(board)? {
            method if method.is_textbook() => Ok(self.engine.textbook_setup(method)),
            method => self.engine.setup(&self.work(board, method, None)),
        }
    }

    pub fn can_resume(&self, board: &Board, file: &Checkpoint) -> bool {
        let mut resuming = self.clone();
        resuming.files.checkpoint = Some(file.name.clone());
        let (Ok(method), Ok(Some(begun))) = (resuming.method_for(board), Checkpoint::first_work([file])) else {
            return false;
        };
        self.work(board, method, Some(&begun)) == begun
    }
}
