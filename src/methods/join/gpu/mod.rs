//! The colour join on NVIDIA GPUs.
//!
//! The host builds the CPU join's lists for the same tasks, and the kernels in `kernels/` count its routes. The
//! driver is loaded at run time and the PTX is embedded, so building needs no CUDA. `docs/gpu.md` says what has
//! and has not been run.
//!
//! | Files | Job |
//! | --- | --- |
//! | `device`, `visible`, `driver`, `threads` | Naming GPUs, and reaching them. |
//! | `layout`, `layout_check`, `kernel_set` | What the kernels read, and what each set of them asks for. |
//! | `card`, `fit`, `supply`, `loaded` | How large tiles may be, when their lists are built, and putting one on the GPUs. |
//! | `batch`, `launcher`, `watchdog` | Orders for the kernels, and running them. |
//! | `plan`, `proof`, `spot_check`, `watch`, `part` | A whole count, and the checks before and during it. |
//! | `measure` | What the benchmarks see of that. |

pub mod device;
pub mod visible;

#[cfg(feature = "cuda")]
mod batch;
#[cfg(feature = "cuda")]
mod card;
#[cfg(feature = "cuda")]
mod driver;
#[cfg(feature = "cuda")]
mod fit;
#[cfg(feature = "cuda")]
pub mod kernel_set;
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
pub mod plan;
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
