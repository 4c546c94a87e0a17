//! The row search's tasks: roots, split into subtrees, of which the small ones share a task.
//!
//! Checkpoints depend on the order and contents of these tasks, as `docs/row-search.md` gives them.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};

use cpu_time::ThreadTime;

use super::border::Border;
use super::choice::{self, Branching};
use super::kernel::{Buffers, CountSubtrees};
use super::position::Position;
use super::rows::{Row, Rows, State};
use crate::board::Board;
use crate::error::Error;
use crate::run::budget::{Budget, PER_TASK};
use crate::run::control::{Halt, Stopped};
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::sampler::{Needs, Probe, Sampler};
use crate::run::schedule::Schedule;
use crate::run::task::{Pass, Task, TaskName};
use crate::simd::kernel::Isa;

/// Splitting ends once there are more subtrees than this, so that any depth fits in memory.
const ENOUGH_SUBTREES: usize = 1 << 19;
const ENOUGH_POSITIONS: usize = 1 << 14;

/// A subtree with fewer rows than this would starve the vectors, so it shares a task with its neighbours.
const ROWS_ALONE: usize = 12;

/// How a search is cut into subtrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split {
    pub branching: Branching,
    /// The queens placed, after the fixed ones or the border's.
    pub depth: usize,
}

impl Split {
    /// This branching or the one that suits the board, and this depth or the default for its size.
    pub fn choose(board: &Board, branching: Option<Branching>, depth: Option<usize>) -> Self {
        let suited = || if board.is_constrained() { choice::branching(board) } else { Branching::Rows };
        let branching = branching.unwrap_or_else(suited);
        let default = match branching {
            Branching::Fewest => board.size() / 2,
            Branching::Rows if board.is_constrained() => board.size().saturating_sub(10).min(4),
            Branching::Rows => match board.size() {
                0..=17 => 0,
                18..=23 => 1,
                _ => 2,
            },
        };
        Self { branching, depth: depth.unwrap_or(default).min(board.size()) }
    }
}

/// A position whose solutions are counted, and how many positions it stands for.
struct Root {
    position: Position,
    weight: u8,
}

/// A task's subtrees.
struct TaskSubtrees {
    root: u32,
    depth: u8,
    states: Range<u32>,
}

/// Roots are held twice while they are gathered.
const ROOT_BYTES: u64 = 2 * size_of::<Root>() as u64;
const TASK_BYTES: u64 = (size_of::<Task>() + size_of::<TaskSubtrees>()) as u64 + PER_TASK;

/// The subtrees in a task, when each has `rows` rows.
fn subtrees_in_task(rows: usize) -> usize {
    1 << (2 * ROWS_ALONE.saturating_sub(rows))
}

/// One pass's roots, how deep they are split, and what that comes to.
struct Cut {
    roots: Vec<Root>,
    depth: usize,
    subtrees: usize,
    tasks: usize,
}

impl Cut {
    /// Splits the roots `depth` rows deep, or until there are enough subtrees.
    fn new(roots: Vec<Root>, depth: usize, pool: &Pool) -> Result<Self, Error> {
        let mut cut = Self { depth: 0, subtrees: roots.len(), tasks: roots.len(), roots };
        while cut.depth < depth && cut.subtrees <= ENOUGH_SUBTREES {
            cut.depth += 1;
            let sizes = pool.map(cut.roots.len(), pool.threads(), |i| {
                let rows = Rows::new(&cut.roots[i].position);
                let mut subtrees = 0usize;
                let (done, left) = rows.split_at(cut.depth.min(rows.len()));
                State::default().descend(done, &mut |_| subtrees += 1);
                Ok((subtrees, subtrees.div_ceil(subtrees_in_task(left.len()))))
            })?;
            (cut.subtrees, cut.tasks) = sizes.iter().fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
        }
        Ok(cut)
    }
}

pub struct RowSearch {
    isa: Isa,
    branching: Branching,
    /// A bound on its memory, and on the runner's for its tasks.
    bytes: u64,
    roots: Vec<Root>,
    states: Vec<State>,
    tasks: Vec<Task>,
    subtrees_by_task: Vec<TaskSubtrees>,
}

impl RowSearch {
    pub fn new(
        board: &Board,
        split: Split,
        passes: &[Pass],
        isa: Isa,
        budget: Budget,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let size = board.size();
        let branching = split.branching;
        let afford = |bytes| budget.room(bytes, pool.threads()).map(drop);
        // Everything is counted before it is stored, so that a refusal takes no memory itself.
        let mut bytes =
            passes.len() as u64 * ROOT_BYTES * if board.is_constrained() { 1 } else { size.pow(4) as u64 / 8 };
        let mut cuts = Vec::new();
        for &pass in passes {
            afford(bytes)?;
            let cut = match (branching, roots(board, pass, pool)?) {
                (Branching::Rows, roots) => Cut::new(roots, split.depth, pool)?,
                (Branching::Fewest, roots) => {
                    let roots = split_scarcest(roots, split.depth, |roots| afford(bytes + roots as u64 * ROOT_BYTES))?;
                    bytes += roots.len() as u64 * ROOT_BYTES;
                    Cut::new(roots, 0, pool)?
                }
            };
            bytes += (cut.subtrees * size_of::<State>()) as u64 + cut.tasks as u64 * TASK_BYTES;
            cuts.push((pass, cut));
        }
        afford(bytes)?;
        let mut search =
            Self { isa, branching, bytes, roots: vec![], states: vec![], tasks: vec![], subtrees_by_task: vec![] };
        search.states.reserve_exact(cuts.iter().map(|(_, cut)| cut.subtrees).sum());
        cuts.into_iter().try_for_each(|(pass, cut)| search.add(pass, cut, pool.halt()))?;
        Ok(search)
    }

    /// Makes the tasks of one pass.
    fn add(&mut self, pass: Pass, cut: Cut, halt: &Halt) -> Result<(), Stopped> {
        let first_task = self.tasks.len();
        for root in cut.roots {
            halt.check()?;
            let rows = Rows::new(&root.position);
            let first = self.states.len();
            let (done, left) = rows.split_at(cut.depth.min(rows.len()));
            State::default().descend(done, &mut |state| self.states.push(state));
            for start in (first..self.states.len()).step_by(subtrees_in_task(left.len())) {
                let states = start as u32..self.states.len().min(start + subtrees_in_task(left.len())) as u32;
                let name = TaskName { pass, subtotal: 0, index: (self.tasks.len() - first_task) as u32 };
                let parts = states.len() as u32;
                let nodes = expected_nodes(self.states[start], left);
                let cost = nodes * f64::from(parts);
                self.tasks.push(Task { name, parts, cost, portion: cost });
                self.subtrees_by_task.push(TaskSubtrees {
                    root: self.roots.len() as u32,
                    depth: done.len() as u8,
                    states,
                });
            }
            self.roots.push(root);
        }
        Ok(())
    }

    /// A task's root, the rows left to fill, and its subtrees.
    fn open(&self, task: usize) -> (&Root, Vec<Row>, &[State]) {
        let TaskSubtrees { root, depth, ref states } = self.subtrees_by_task[task];
        let root = &self.roots[root as usize];
        let rows = Rows::new(&root.position)[usize::from(depth)..].to_vec();
        (root, rows, &self.states[states.start as usize..states.end as usize])
    }

    fn count_task(&self, task: usize, buffers: &mut Buffers, halt: &Halt) -> Result<u128, Stopped> {
        let (root, rows, states) = self.open(task);
        let mut solutions = 0;
        match self.branching {
            Branching::Rows => solutions = self.isa.run(CountSubtrees { rows: &rows, states, buffers, halt })?,
            Branching::Fewest => {
                let mut visit = |solved| {
                    solutions += u128::from(solved);
                    halt.check().map_or_else(ControlFlow::Break, ControlFlow::Continue)
                };
                root.position.explore(&mut visit).break_value().map_or(Ok(()), Err)?;
            }
        }
        Ok(solutions * u128::from(root.weight))
    }

    fn probe(&self, task: usize, rng: &mut fastrand::Rng, pool: &Pool) -> Result<Probe, Error> {
        /// A subtree of this many rows takes some milliseconds.
        const PROBED_ROWS: usize = 16;
        let (root, rows, states) = self.open(task);
        if self.branching == Branching::Fewest {
            return Ok(root.position.probe(rng));
        }
        let mut rows = &rows[..];
        let mut states = states.to_vec();
        let mut scale = 1.0;
        // Knuth's estimate: follow one random branch, and scale by the branches passed over.
        while rows.len() > PROBED_ROWS && !states.is_empty() {
            let children: Vec<State> = states.iter().flat_map(|state| state.children(rows[0])).collect();
            scale *= children.len() as f64;
            rows = &rows[1..];
            states = rng.choice(children).into_iter().collect();
        }
        let buffers = &mut Buffers::default();
        let began = ThreadTime::now();
        let count = self.isa.run(CountSubtrees { rows, states: &states, buffers, halt: pool.halt() })?;
        let took = began.elapsed();
        Ok(Probe::new(count as f64 * f64::from(root.weight) * scale, took.as_secs_f64() * scale))
    }
}

/// The borders of an empty board; any other board is its own root. The second pass transposes them.
fn roots(board: &Board, pass: Pass, pool: &Pool) -> Result<Vec<Root>, Error> {
    let size = board.size();
    let transposed = pass == Pass::Second;
    if board.is_constrained() || size == 0 {
        return Ok(Position::of(board, transposed).map(|position| Root { position, weight: 1 }).into_iter().collect());
    }
    let roots = pool.map(size * size, pool.threads(), |ends| {
        let roots = Border::kept(size, ends / size, ends % size).filter_map(|(border, weight)| {
            Some(Root { position: if transposed { border.transposed() } else { border }.position(size)?, weight })
        });
        Ok(roots.collect::<Vec<_>>())
    })?;
    Ok(roots.into_iter().flatten().collect())
}

/// `afford` is given the number of roots before they are stored.
fn split_scarcest(
    mut roots: Vec<Root>,
    depth: usize,
    afford: impl Fn(usize) -> Result<(), Error>,
) -> Result<Vec<Root>, Error> {
    for _ in 0..depth {
        if roots.len() > ENOUGH_POSITIONS {
            break;
        }
        let children = |&Root { position, weight }: &Root| {
            let solved = (position.open_rows == 0).then_some(position);
            let placed = position.scarcest_line().map(move |queen| position.with(queen));
            placed.chain(solved).map(move |position| Root { position, weight })
        };
        afford(roots.iter().flat_map(children).count())?;
        roots = roots.iter().flat_map(children).collect();
    }
    Ok(roots)
}

/// In proportion to the size of a subtree: the product of its first rows' free squares, each
/// thinned by the queens that will stand above it.
fn expected_nodes(mut state: State, rows: &[Row]) -> f64 {
    let mut width = 1.0;
    let mut nodes = 1.0;
    let mut thinning = 1.0;
    for &row in rows {
        width *= f64::from(state.free(row).count_ones()) * thinning;
        nodes += width;
        // A queen attacks up to three squares of each row; the board's edges make it fewer. Fitted.
        thinning *= 1.0 - 2.4 / (rows.len() + 3) as f64;
        state = state.after(0, row);
    }
    nodes
}

impl Plan for RowSearch {
    fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    fn count(&self, chosen: &[usize], pool: &Pool, results: &TaskResults) -> Result<(), Error> {
        thread_local! {
            /// They last as long as the pool.
            static BUFFERS: RefCell<Buffers> = RefCell::default();
        }
        results.count_subtrees(&self.tasks, chosen, Schedule::Stealing, pool, |task| {
            BUFFERS.with_borrow_mut(|buffers| self.count_task(task, buffers, pool.halt()))
        })
    }

    fn sampler<'a>(&'a self, pool: &'a Pool) -> Result<Sampler<'a>, Error> {
        let needs = Needs {
            workers: pool.threads(),
            probes: pool.threads(),
            bytes: Budget::needed(self.bytes, pool.threads()),
        };
        Ok(Sampler { needs, probe: Box::new(move |task, rng| self.probe(task, rng, pool)) })
    }

    fn rewards_locality(&self) -> bool {
        false
    }
}
