//! All contact with the CUDA driver, and so all of the GPU's `unsafe`.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUdevice_attribute, CUfunction_attribute};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DriverError, LaunchConfig, PushKernelArg, result,
};
use cudarc::nvrtc::Ptx;

use super::GpuInfo;
use super::layout::THREADS;
use crate::Error;

const PTX: &str = include_str!("join.ptx");

fn describe(error: DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
}

pub fn visible_gpus() -> Result<Vec<GpuInfo>, Error> {
    // SAFETY: this loads the driver's library, whose initialisers ask nothing of their caller.
    // Every other call into cudarc would panic without that library, so this one comes first.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::Gpu("no GPU can be used: the NVIDIA driver (libcuda) is not installed".to_owned()));
    }
    let info = |ordinal| {
        let device = result::device::get(ordinal)?;
        // SAFETY: `device` is a handle that the driver has just returned.
        let memory_bytes = unsafe { result::device::total_mem(device) }? as u64;
        Ok(GpuInfo { name: result::device::get_name(device)?, memory_bytes })
    };
    match CudaContext::device_count().and_then(|count| (0..count).map(info).collect::<Result<Vec<_>, _>>()) {
        Ok(gpus) if gpus.is_empty() => Err(Error::Gpu("no GPU can be used: the driver shows none".to_owned())),
        gpus => gpus.map_err(|error| Error::Gpu(format!("no GPU can be used: {}", describe(error)))),
    }
}

/// One launch of a join kernel.
pub struct Launch {
    pub sparse: bool,
    pub heavy: bool,
    /// Where the orders are in the arena, and how many.
    pub orders: u64,
    pub order_count: u32,
    /// The most blocks of placements in any order, and how many a thread block takes.
    pub blocks: u32,
    pub together: u32,
    pub shared_bytes: usize,
}

/// A GPU with the kernels loaded, and one allocation that holds everything they read and write.
pub struct Gpu {
    pub ordinal: usize,
    /// The most shared memory that a thread block may have.
    pub shared_bytes: usize,
    pub free_bytes: u64,
    stream: Arc<CudaStream>,
    dense: CudaFunction,
    sparse: CudaFunction,
    arena: Option<CudaSlice<u8>>,
}

impl Gpu {
    /// `ordinal` is among the [`visible_gpus`].
    pub fn open(ordinal: usize) -> Result<Self, Error> {
        let open = || {
            let context = CudaContext::new(ordinal)?;
            let shared =
                context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
            let module = context.load_module(Ptx::from_src(PTX))?;
            let (dense, sparse) = (module.load_function("dense_join")?, module.load_function("sparse_join")?);
            for kernel in [&dense, &sparse] {
                kernel.set_attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)?;
            }
            let (free_bytes, stream) = (context.mem_get_info()?.0 as u64, context.default_stream());
            Ok(Self { ordinal, shared_bytes: shared as usize, free_bytes, stream, dense, sparse, arena: None })
        };
        open().map_err(failure(ordinal, "cannot load the kernels"))
    }

    /// Makes the arena at least this large. What it held may be lost.
    pub fn reserve(&mut self, bytes: u64) -> Result<(), Error> {
        if self.arena.as_ref().is_none_or(|arena| (arena.len() as u64) < bytes) {
            self.arena = None;
            self.arena =
                Some(self.stream.alloc_zeros(bytes as usize).map_err(failure(self.ordinal, "cannot allocate memory"))?);
        }
        Ok(())
    }

    fn span(&mut self, at: u64, len: usize) -> Result<(&mut CudaSlice<u8>, Range<usize>), Error> {
        let (ordinal, range) = (self.ordinal, at as usize..at as usize + len);
        let arena = self.arena.as_mut().filter(|arena| range.end <= arena.len());
        Ok((
            arena
                .ok_or_else(|| Error::Gpu(format!("GPU {ordinal}: the lists outgrew the memory set aside for them")))?,
            range,
        ))
    }

    pub fn write(&mut self, at: u64, bytes: &[u8]) -> Result<(), Error> {
        let (stream, failure) = (self.stream.clone(), failure(self.ordinal, "cannot copy to it"));
        let (arena, range) = self.span(at, bytes.len())?;
        if bytes.is_empty() { Ok(()) } else { stream.memcpy_htod(bytes, &mut arena.slice_mut(range)).map_err(failure) }
    }

    pub fn clear(&mut self, at: u64, len: u64) -> Result<(), Error> {
        let (stream, failure) = (self.stream.clone(), failure(self.ordinal, "cannot clear its memory"));
        let (arena, range) = self.span(at, len as usize)?;
        stream.memset_zeros(&mut arena.slice_mut(range)).map_err(failure)
    }

    /// Waits for the kernels, and reports any that failed.
    pub fn read(&mut self, at: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let (stream, failure) = (self.stream.clone(), failure(self.ordinal, "a kernel failed"));
        let (arena, range) = self.span(at, bytes.len())?;
        stream.memcpy_dtoh(&arena.slice(range), bytes).and_then(|()| stream.synchronize()).map_err(failure)
    }

    pub fn launch(&mut self, launch: &Launch) -> Result<(), Error> {
        let config = LaunchConfig {
            grid_dim: (launch.blocks.div_ceil(launch.together).max(1), launch.order_count, 1),
            block_dim: (THREADS, 1, 1),
            shared_mem_bytes: launch.shared_bytes as u32,
        };
        let heavy = u32::from(launch.heavy);
        let mut arguments = self.stream.launch_builder(if launch.sparse { &self.sparse } else { &self.dense });
        let arena = self.arena.as_mut().expect("the orders were written to it");
        arguments.arg(arena).arg(&launch.orders).arg(&heavy).arg(&launch.together);
        // SAFETY: the arguments are those that both kernels declare. They touch only the arena, at
        // offsets that `write` and `clear` have checked, and no host memory.
        unsafe { arguments.launch(config) }.map(drop).map_err(failure(self.ordinal, "cannot launch a kernel"))
    }
}

fn failure(ordinal: usize, what: &'static str) -> impl Fn(DriverError) -> Error {
    move |error| Error::Gpu(format!("GPU {ordinal}: {what}: {}", describe(error)))
}
