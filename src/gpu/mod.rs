//! The colour join on NVIDIA GPUs.
//!
//! The host builds the CPU join's lists for the same tasks, and the kernels in `kernels/` count its routes. The
//! driver is loaded at run time and the PTX is embedded, so building needs no CUDA. `docs/gpu.md` says what has
//! and has not been run.
//!
//! | Files | Job |
//! | --- | --- |
//! | `device`, `driver`, `threads` | Naming GPUs, and reaching them. |
//! | `layout`, `layout_check`, `kernel_set` | What the kernels read, and what each set of them asks for. |
//! | `fit`, `supply`, `loaded` | How large tiles may be, when their lists are built, and putting one on the GPUs. |
//! | `batch`, `launcher`, `watchdog` | Orders for the kernels, and running them. |
//! | `plan`, `proof`, `spot_check`, `watch`, `part` | A whole count, and the checks before and during it. |
//! | `measure` | What the benchmarks see of that. |

mod device;

pub use device::{Device, GpuInfo};

#[cfg(feature = "cuda")]
mod batch;
#[cfg(feature = "cuda")]
mod driver;
#[cfg(feature = "cuda")]
mod fit;
#[cfg(feature = "cuda")]
mod kernel_set;
#[cfg(feature = "cuda")]
mod launcher;
#[cfg(feature = "cuda")]
mod layout;
#[cfg(feature = "cuda")]
mod layout_check;
#[cfg(feature = "cuda")]
mod loaded;
#[cfg(feature = "cuda")]
pub mod measure;
#[cfg(feature = "cuda")]
mod part;
#[cfg(feature = "cuda")]
mod plan;
#[cfg(feature = "cuda")]
mod proof;
#[cfg(feature = "cuda")]
mod spot_check;
#[cfg(feature = "cuda")]
mod supply;
#[cfg(all(test, feature = "cuda"))]
mod tests;
#[cfg(feature = "cuda")]
mod threads;
#[cfg(feature = "cuda")]
mod watch;
#[cfg(feature = "cuda")]
mod watchdog;

#[cfg(feature = "cuda")]
pub use kernel_set::KernelSet;
#[cfg(feature = "cuda")]
pub use plan::GpuJoin;

/// The GPUs that this process can see, in the driver's order. With none, the error says why.
pub fn visible_gpus() -> Result<Vec<GpuInfo>, crate::Error> {
    #[cfg(feature = "cuda")]
    return driver::visible_gpus();
    #[cfg(not(feature = "cuda"))]
    Err(without_cuda())
}

#[cfg(not(feature = "cuda"))]
pub fn without_cuda() -> crate::Error {
    crate::Error::Gpu("no GPU can be used: this build lacks the cuda feature".to_owned())
}
