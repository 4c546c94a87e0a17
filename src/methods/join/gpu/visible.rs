//! Finding GPUs, in a build that can use them and in one that cannot.

use super::device::GpuInfo;
use crate::error::Error;

/// The GPUs that this process can see, in the driver's order. With none, the error says why.
pub fn visible_gpus() -> Result<Vec<GpuInfo>, Error> {
    #[cfg(feature = "cuda")]
    return super::driver::visible_gpus();
    #[cfg(not(feature = "cuda"))]
    Err(without_cuda())
}

#[cfg(not(feature = "cuda"))]
pub fn without_cuda() -> Error {
    Error::Gpu("no GPU can be used: this build lacks the cuda feature".to_owned())
}
