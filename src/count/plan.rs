//! From work to its tasks, on a kernel that has proved itself.

use super::setup::not_on_a_gpu;
use super::work::Work;
use super::{Counter, Method};
use crate::Error;
use crate::board::{Board, published};
use crate::gpu::{self, Device};
use crate::join::CpuJoin;
use crate::run::memory::Budget;
use crate::run::{Crew, Ledger, Pass, Plan};
use crate::search::RowSearch;
use crate::simd::Isa;

impl Counter {
    pub(super) fn crew(&self) -> Result<Crew, Error> {
        let crew = Crew::new(self.thread_count(), &self.pins, self.control.clone())?;
        match &self.trace {
            Some(trace) => crew.traced(trace.clone()),
            None => Ok(crew),
        }
    }

    pub(super) fn plan(&self, work: &Work, passes: &[Pass], crew: &Crew) -> Result<Box<dyn Plan>, Error> {
        let (size, isa, budget) = (work.board.size(), Isa::new(self.kernel)?, Budget(self.memory));
        Ok(match (work.split, &self.device) {
            (None, Device::Cpu) => Box::new(CpuJoin::new(size, passes, isa, budget, crew)?),
            #[cfg(feature = "cuda")]
            (None, device) => Box::new(gpu::GpuJoin::new(size, passes, device, budget, crew)?),
            #[cfg(not(feature = "cuda"))]
            (None, _) => return Err(gpu::without_cuda()),
            (Some(split), Device::Cpu) => Box::new(RowSearch::new(&work.board, split, passes, isa, budget, crew)?),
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
        let (small, passes) = (Self::new().kernel(self.kernel), Pass::all(false));
        let plan = small.plan(&small.work(&Board::new(size)?, method, None), passes, crew)?;
        let found = Ledger::count_all(&*plan, crew)?.total(passes)?;
        published::TOTAL.prove(size, found, &format!("the {} kernel", Isa::new(self.kernel)?.kernel()))
    }
}
