//! From work to its tasks, on a kernel that has proved itself.

use super::setup::not_on_a_gpu;
use super::work::{Approach, Work};
use super::{Counter, Method};
use crate::Error;
use crate::board::{Board, published};
use crate::classic::Classic;
use crate::gpu::{self, Device};
use crate::join::cpu::{self, CpuJoin, SquaresJoin};
use crate::join::geometry::level::Level;
use crate::join::tuning::Tuning;
use crate::run::memory::Budget;
use crate::run::{Pass, Plan, Pool, TaskResults};
use crate::search::RowSearch;
use crate::simd::Isa;

impl Counter {
    pub(super) fn pool(&self) -> Result<Pool, Error> {
        Pool::new(self.thread_count(), &self.pins, self.control.clone())
    }

    pub(super) fn plan(&self, work: &Work, passes: &[Pass], pool: &Pool) -> Result<Box<dyn Plan>, Error> {
        let size = work.board.size();
        let isa = Isa::new(self.kernel)?;
        let budget = Budget::new(size, self.memory);
        let tuning = self.tuning.map_or(Tuning::USUAL, |(tuning, _)| tuning);
        let levels = || Level::of_board(&work.board, passes, work.scheme);
        Ok(match (work.approach, &self.device) {
            (Approach::Join, Device::Cpu) => Box::new(CpuJoin::new(levels(), tuning, isa, budget, pool)?),
            (Approach::Squares { row }, Device::Cpu) => {
                let rows = row.map_or_else(|| (0..size.div_ceil(2)).collect(), |row| vec![row]);
                Box::new(SquaresJoin::new(size, &rows, tuning, isa, budget, pool)?)
            }
            #[cfg(feature = "cuda")]
            (Approach::Join, _) => Box::new(self.gpu_join(work, passes, pool)?),
            #[cfg(not(feature = "cuda"))]
            (Approach::Join, _) => return Err(gpu::without_cuda()),
            (Approach::Search(split), Device::Cpu) => {
                Box::new(RowSearch::new(&work.board, split, passes, isa, budget, pool)?)
            }
            (Approach::Classic { depth }, Device::Cpu) => {
                Box::new(Classic::new(&work.board, depth, passes, self.schedule.unwrap_or_default(), budget, pool)?)
            }
            _ => return Err(Error::Unsupported(not_on_a_gpu(work.method()))),
        })
    }

    #[cfg(feature = "cuda")]
    pub(super) fn gpu_join(&self, work: &Work, passes: &[Pass], pool: &Pool) -> Result<gpu::GpuJoin, Error> {
        let kernels = if self.trial_kernels { gpu::KernelSet::TRIAL } else { gpu::KernelSet::PROVEN };
        let levels = Level::of_board(&work.board, passes, work.scheme);
        gpu::GpuJoin::new(levels, &self.device, &kernels, Budget::new(work.board.size(), self.memory), pool)
    }

    /// Has the CPU's kernel count a small board whose answer is known. GPUs do so as they are opened.
    pub(super) fn prove_kernel(&self, work: &Work, pool: &Pool) -> Result<(), Error> {
        /// The least board that fills the search's vectors.
        const SEARCHED: usize = 9;
        let isa = Isa::new(self.kernel)?;
        let name = format!("the {} kernel", isa.kernel());
        match (work.method(), &self.device) {
            (Method::Join, Device::Cpu) => cpu::prove(work.board.size(), work.scheme, isa, pool, &name),
            (Method::Search, Device::Cpu) => {
                let small = Self::new().kernel(self.kernel);
                let passes = Pass::all(false);
                let plan = small.plan(&small.work(&Board::new(SEARCHED)?, Method::Search, None), passes, pool)?;
                published::TOTAL.prove(SEARCHED, TaskResults::count_all(&*plan, pool)?.total(passes)?, &name)
            }
            _ => Ok(()),
        }
    }
}
