//! What a count runs on, and laying out work for that.

use std::time::SystemTime;

use super::setup::{NO_KERNEL, Setup};
use crate::board::Board;
use crate::board::published;
use crate::checkpoint::provenance::Provenance;
use crate::error::Error;
use crate::limits::MAX_THREADS;
use crate::machine::cpus::{cpu_name, default_threads};
use crate::methods::classic::Classic;
use crate::methods::join::cpu::plan::CpuJoin;
use crate::methods::join::cpu::proof;
use crate::methods::join::cpu::squares::SquaresJoin;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::gpu;
use crate::methods::join::gpu::device::Device;
use crate::methods::join::tuning::Tuning;
use crate::methods::method::Method;
use crate::methods::search::plan::{RowSearch, Split};
use crate::methods::work::{Division, Work};
use crate::run::budget::Budget;
use crate::run::control::Control;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::schedule::Schedule;
use crate::run::task::Pass;
use crate::simd::kernel::{Isa, Kernel};

/// The threads, the kernel and the devices. No task and no count depends on any of it.
#[derive(Clone, Debug, Default)]
pub struct Engine {
    pub threads: Option<usize>,
    pub pins: Vec<usize>,
    pub measures_clock: bool,
    pub schedule: Option<Schedule>,
    pub kernel: Kernel,
    pub device: Device,
    pub trial_kernels: bool,
    pub memory: Option<u64>,
    pub control: Control,
}

impl Engine {
    pub fn validate(&self) -> Result<(), Error> {
        Isa::new(self.kernel)?;
        match self.threads {
            Some(threads) if !(1..=MAX_THREADS).contains(&threads) => Err(Error::BadThreadCount(threads)),
            _ => Ok(()),
        }
    }

    pub fn threads(&self) -> usize {
        self.threads.unwrap_or_else(default_threads)
    }

    pub fn is_on_gpu(&self) -> bool {
        self.device != Device::Cpu
    }

    pub fn textbook_setup(&self, method: Method) -> Setup {
        Setup {
            method,
            kernel: NO_KERNEL.to_owned(),
            is_on_gpu: false,
            threads: 1,
            cpus: self.pins.iter().copied().take(1).collect(),
            branching: None,
            split_depth: None,
            schedule: None,
            scheme: None,
        }
    }

    pub fn setup(&self, work: &Work) -> Result<Setup, Error> {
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
            is_on_gpu: self.is_on_gpu(),
            threads: self.threads(),
            cpus: self.pins.iter().copied().take(self.threads()).collect(),
            branching: work.division.branching(),
            split_depth: work.division.depth(),
            schedule: is_classic.then(|| self.schedule.unwrap_or_default()),
            scheme: Some(work.scheme.number()),
        })
    }

    /// How a run that starts now describes itself in a checkpoint.
    pub fn provenance(&self, work: &Work, label: Option<&str>) -> Result<Provenance, Error> {
        let gpus = |is_used: &dyn Fn(usize) -> bool| {
            let used = (0..).zip(gpu::visible::visible_gpus()?).filter(|(ordinal, _)| is_used(*ordinal));
            Ok::<_, Error>(used.map(|(_, gpu)| gpu.name().to_owned()).collect::<Vec<_>>().join(" + "))
        };
        let processor = match &self.device {
            Device::Cpu => cpu_name(),
            Device::AllGpus => gpus(&|_| true)?,
            Device::Gpus(ordinals) => gpus(&|ordinal| ordinals.contains(&ordinal))?,
        };
        Ok(Provenance {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            date: humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string(),
            processor,
            kernel: self.setup(work)?.kernel,
            threads: self.threads(),
            label: label.map(str::to_owned),
            ..Provenance::default()
        })
    }

    pub fn pool(&self) -> Result<Pool, Error> {
        let mut pool = Pool::new(self.threads(), &self.pins, self.control.clone())?;
        pool.meter.measures_clock = self.measures_clock;
        Ok(pool)
    }

    pub fn plan(&self, work: &Work, passes: &[Pass], pool: &Pool) -> Result<Box<dyn Plan>, Error> {
        let size = work.board.size();
        let isa = Isa::new(self.kernel)?;
        let budget = Budget::new(size, self.memory);
        let tuning = || Tuning::for_this_cpu(size, pool.threads(), self.kernel);
        let levels = || Level::of_board(&work.board, passes, work.scheme);
        Ok(match (work.division, &self.device) {
            (Division::Join, Device::Cpu) => Box::new(CpuJoin::new(levels(), tuning(), isa, budget, pool)?),
            (Division::Squares { row }, Device::Cpu) => {
                let rows = row.map_or_else(|| (0..size.div_ceil(2)).collect(), |row| vec![row]);
                Box::new(SquaresJoin::new(size, &rows, tuning(), isa, budget, pool)?)
            }
            #[cfg(feature = "cuda")]
            (Division::Join, _) => Box::new(self.gpu_join(work, passes, pool)?),
            #[cfg(not(feature = "cuda"))]
            (Division::Join, _) => return Err(gpu::visible::without_cuda()),
            (Division::Search(split), Device::Cpu) => {
                Box::new(RowSearch::new(&work.board, split, passes, isa, budget, pool)?)
            }
            (Division::Classic { depth }, Device::Cpu) => {
                Box::new(Classic::new(&work.board, depth, passes, self.schedule.unwrap_or_default(), budget, pool)?)
            }
            _ => return Err(Error::Unsupported(not_on_a_gpu(work.method()))),
        })
    }

    #[cfg(feature = "cuda")]
    pub fn gpu_join(&self, work: &Work, passes: &[Pass], pool: &Pool) -> Result<gpu::plan::GpuJoin, Error> {
        use gpu::kernel_set::KernelSet;

        let kernels = if self.trial_kernels { KernelSet::TRIAL } else { KernelSet::PROVEN };
        let levels = Level::of_board(&work.board, passes, work.scheme);
        gpu::plan::GpuJoin::new(levels, &self.device, &kernels, Budget::new(work.board.size(), self.memory), pool)
    }

    /// Has the CPU's kernel count a small board whose answer is known. GPUs do so as they are opened.
    pub fn prove_kernel(&self, work: &Work, pool: &Pool) -> Result<(), Error> {
        /// The least board that fills the search's vectors.
        const SEARCHED: usize = 9;
        let isa = Isa::new(self.kernel)?;
        let name = format!("the {} kernel", isa.kernel());
        match (work.method(), &self.device) {
            (Method::Join, Device::Cpu) => proof::prove(work.board.size(), work.scheme, isa, pool, &name),
            (Method::Search, Device::Cpu) => {
                let board = Board::new(SEARCHED)?;
                let split = Split::choose(&board, None, None);
                let search = RowSearch::new(&board, split, &[Pass::First], isa, Budget::new(SEARCHED, None), pool)?;
                published::TOTAL.prove(SEARCHED, search.count_all(pool)?.total(&[])?, &name)
            }
            _ => Ok(()),
        }
    }
}

pub fn not_on_a_gpu(method: Method) -> String {
    format!("{method} does not run on a GPU: only the join does")
}
