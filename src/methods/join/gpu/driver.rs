//! All contact with the CUDA driver, and so all of the GPU's `unsafe`.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUdevice_attribute, CUfunction_attribute, CUresult};
use cudarc::driver::{CudaContext, CudaFunction, CudaStream, DriverError, LaunchConfig, PushKernelArg, result};
use cudarc::nvrtc::Ptx;
use strum::VariantArray;

use super::card::{CardLimits, CardMemory};
use super::device::GpuInfo;
use super::kernel_set::{KernelSet, Program};
use crate::error::Error;

/// CUDA 11.2, as the driver numbers it. The kernels need only 9.0, but cudarc asks about memory pools.
const OLDEST_CUDA: i32 = 11_020;

/// CUDA 11.4, whose driver is the first to have `cuDeviceGetUuid_v2`.
const FIRST_TO_NAME_SLICES: i32 = 11_040;

/// What the PTX is built for.
const OLDEST_CAPABILITY: i32 = 7;

fn describe(error: DriverError) -> String {
    if error.0 == CUresult::CUDA_ERROR_LAUNCH_TIMEOUT {
        return "the watchdog of its display ended a kernel; use a card that drives no display".to_owned();
    }
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
}

fn failure(ordinal: usize, what: &'static str) -> impl Fn(DriverError) -> Error {
    move |error| Error::Gpu(format!("GPU {ordinal}: {what}: {}", describe(error)))
}

pub fn visible_gpus() -> Result<Vec<GpuInfo>, Error> {
    let unusable = |cause: &str| Error::Gpu(format!("no GPU can be used: {cause}"));
    let failure = |error: DriverError| match error.0 {
        CUresult::CUDA_ERROR_STUB_LIBRARY => {
            unusable("a CUDA toolkit's stub of libcuda hides the driver; take its folder out of LD_LIBRARY_PATH")
        }
        _ => unusable(&describe(error)),
    };
    // SAFETY: this loads the driver's library, whose initialisers ask nothing of their caller.
    // Every other call into cudarc would panic without that library, so this one comes first.
    if !unsafe { sys::is_culib_present() } {
        return Err(unusable("the NVIDIA driver (libcuda) is not installed"));
    }
    let count = CudaContext::device_count().map_err(failure)?;
    let mut version = 0;
    // SAFETY: it only writes to `version`.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().map_err(failure)?;
    if version < OLDEST_CUDA {
        let major = version / 1000;
        let minor = version % 1000 / 10;
        return Err(unusable(&format!(
            "the driver is for CUDA {major}.{minor}, but the oldest that works is 460, for CUDA 11.2"
        )));
    } else if count == 0 {
        return Err(unusable("the driver shows none"));
    }
    (0..count).map(|ordinal| info(ordinal, version)).collect::<Result<_, _>>().map_err(failure)
}

fn info(ordinal: i32, driver_version: i32) -> Result<GpuInfo, DriverError> {
    use CUdevice_attribute::*;
    let device = result::device::get(ordinal)?;
    // SAFETY: `device` is a handle that the driver has just returned.
    let attribute = |attribute| unsafe { result::device::get_attribute(device, attribute) };
    // SAFETY: as above.
    let memory_bytes = unsafe { result::device::total_mem(device) }? as u64;

    let major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let problem = if major < OLDEST_CAPABILITY {
        Some(format!("has compute capability {major}.{minor}, but the kernels need {OLDEST_CAPABILITY}.0"))
    } else if attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)? == sys::CUcomputemode::CU_COMPUTEMODE_PROHIBITED as i32 {
        Some("is in the compute mode \"prohibited\"".to_owned())
    } else {
        None
    };

    let pci_address = format!(
        "{:04x}:{:02x}:{:02x}.0",
        attribute(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID)?,
        attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)?,
        attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)?
    );
    let uuid = uuid(device, driver_version)?;
    Ok(GpuInfo { name: result::device::get_name(device)?, memory_bytes, pci_address, uuid, problem })
}

/// A slice of a card under MIG has a UUID of its own. The older call gives that of the whole card.
fn uuid(device: sys::CUdevice, driver_version: i32) -> Result<String, DriverError> {
    let card = result::device::get_uuid(device)?;
    let mut own = card;
    if driver_version >= FIRST_TO_NAME_SLICES {
        // SAFETY: this driver has the call, which only writes to `own`.
        unsafe { sys::cuDeviceGetUuid_v2(&mut own, device) }.result()?;
    }
    let kind = if own.bytes == card.bytes { "GPU" } else { "MIG" };
    let digits = format!("{:032x}", u128::from_be_bytes(bytemuck::cast(own.bytes)));
    Ok([kind, &digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-"))
}

/// One launch of a kernel.
#[derive(Clone, Copy)]
pub struct Launch {
    pub program: Program,
    /// Where the orders and their sums are in the arena.
    pub orders: u64,
    pub sums: u64,
    /// The most thread blocks that an order needs, and the number of orders.
    pub grid: (u32, u32),
    pub shared_bytes: usize,
}

/// A GPU with its kernels loaded. One thread may count on it while another copies to it.
pub struct Gpu {
    pub limits: CardLimits,
    /// Whether the system ends long kernels, as it does on a card that drives a display.
    pub has_watchdog: bool,
    /// Each runs at least one thread block at a time.
    pub multiprocessors: usize,
    counting: Arc<CudaStream>,
    copying: Arc<CudaStream>,
    /// Each program's function, with the threads in one of its blocks.
    functions: Vec<(CudaFunction, u32)>,
}

impl Gpu {
    /// `ordinal` is among the [`visible_gpus`].
    pub fn open(ordinal: usize, kernels: &KernelSet) -> Result<Self, Error> {
        let context = CudaContext::new(ordinal).map_err(failure(ordinal, "cannot be opened"))?;
        // SAFETY: the tracking serves only cudarc's own slices, and there are none. With it, a new stream would spin
        // until any other count on this GPU had finished its kernels.
        unsafe { context.disable_event_tracking() };
        let load = || {
            let shared =
                context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
            let module = context.load_module(Ptx::from_src(&*kernels.ptx))?;
            let function = |&program: &Program| {
                let function = module.load_function(&kernels.entry(program))?;
                function
                    .set_attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)?;
                Ok((function, kernels.block_threads(program) as u32))
            };
            let memory = match context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? {
                0 => CardMemory::Own { free_bytes: context.mem_get_info()?.0 as u64 },
                _ => CardMemory::Hosts,
            };
            Ok(Self {
                functions: Program::VARIANTS.iter().map(function).collect::<Result<_, DriverError>>()?,
                has_watchdog: context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)? != 0,
                multiprocessors: context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?
                    as usize,
                counting: context.new_stream()?,
                copying: context.new_stream()?,
                limits: CardLimits { ordinal, shared_bytes: shared as usize, memory },
            })
        };
        load().map_err(failure(ordinal, "cannot load the kernels"))
    }

    /// Its bytes may be anything.
    pub fn allocate(&self, bytes: u64) -> Result<Arena, Error> {
        let context = self.counting.context().clone();
        // SAFETY: the memory is the device's, and `Arena` frees it once. The driver refuses to allocate nothing.
        let address = context.bind_to_thread().and_then(|()| unsafe { result::malloc_sync(bytes.max(1) as usize) });
        let address = address.map_err(failure(self.limits.ordinal, "cannot allocate memory"))?;
        Ok(Arena { context, address, bytes })
    }

    /// For kernels, and what they need.
    pub fn counting<'a>(&'a self, arena: &'a Arena) -> Queue<'a> {
        Queue::new(self, &self.counting, arena)
    }

    /// For copies that go on beside the kernels.
    pub fn copying<'a>(&'a self, arena: &'a Arena) -> Queue<'a> {
        Queue::new(self, &self.copying, arena)
    }
}

/// One allocation, which holds everything that a launch reads and writes.
pub struct Arena {
    context: Arc<CudaContext>,
    address: sys::CUdeviceptr,
    bytes: u64,
}

impl Arena {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The device's address for some of its bytes.
    fn address_of(&self, at: u64, len: usize) -> Result<sys::CUdeviceptr, Error> {
        if at + len as u64 > self.bytes {
            let ordinal = self.context.ordinal();
            return Err(Error::Gpu(format!("GPU {ordinal}: the work outgrew the memory set aside for it")));
        }
        Ok(self.address + at)
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: this is its only release, and every `Queue` that borrowed it has waited for its work. If it fails,
        // the context has a fault that its other calls report.
        self.context.bind_to_thread().and_then(|()| unsafe { result::free_sync(self.address) }).ok();
    }
}

/// Work on one arena, which the device does in order while the host goes on. Dropping it waits for that work, so
/// whatever the work reads stays borrowed until then. It must not be leaked.
pub struct Queue<'a> {
    gpu: &'a Gpu,
    stream: &'a Arc<CudaStream>,
    arena: &'a Arena,
    is_busy: bool,
    /// Holds `'a` fixed, so that no shorter borrow can pass for it.
    borrowed: PhantomData<&'a mut &'a [u8]>,
}

impl<'a> Queue<'a> {
    fn new(gpu: &'a Gpu, stream: &'a Arc<CudaStream>, arena: &'a Arena) -> Self {
        assert!(Arc::ptr_eq(stream.context(), &arena.context), "the arena is another GPU's");
        Self { gpu, stream, arena, is_busy: false, borrowed: PhantomData }
    }

    fn enqueue(
        &mut self,
        what: &'static str,
        call: impl FnOnce(sys::CUstream) -> Result<(), DriverError>,
    ) -> Result<(), Error> {
        self.is_busy = true;
        let called = self.stream.context().bind_to_thread().and_then(|()| call(self.stream.cu_stream()));
        called.map_err(failure(self.gpu.limits.ordinal, what))
    }

    pub fn write(&mut self, at: u64, bytes: &'a [u8]) -> Result<(), Error> {
        if bytes.is_empty() {
            return Ok(());
        }
        let to = self.arena.address_of(at, bytes.len())?;
        // SAFETY: the target is within the arena, and `bytes` outlives the wait in `drop`.
        self.enqueue("cannot copy to it", |stream| unsafe { result::memcpy_htod_async(to, bytes, stream) })
    }

    /// From another arena of the same GPU.
    pub fn copy(&mut self, at: u64, source: &'a Arena, span: Range<u64>) -> Result<(), Error> {
        assert!(Arc::ptr_eq(&source.context, &self.arena.context), "the source is another GPU's");
        let len = (span.end - span.start) as usize;
        let from = source.address_of(span.start, len)?;
        let to = self.arena.address_of(at, len)?;
        // SAFETY: both are within their arenas, which outlive the wait in `drop`.
        self.enqueue("cannot copy within it", |stream| unsafe { result::memcpy_dtod_async(to, from, len, stream) })
    }

    pub fn clear(&mut self, span: Range<u64>) -> Result<(), Error> {
        let len = (span.end - span.start) as usize;
        let at = self.arena.address_of(span.start, len)?;
        // SAFETY: it is within the arena.
        self.enqueue("cannot clear its memory", |stream| unsafe { result::memset_d8_async(at, 0, len, stream) })
    }

    pub fn launch(&mut self, &Launch { program, orders, sums, grid, shared_bytes }: &Launch) -> Result<(), Error> {
        // The driver refuses an empty grid.
        if grid.0 == 0 || grid.1 == 0 {
            return Ok(());
        }
        let (function, threads) = &self.gpu.functions[program as usize];
        let config = LaunchConfig {
            grid_dim: (grid.0, grid.1, 1),
            block_dim: (*threads, 1, 1),
            shared_mem_bytes: shared_bytes as u32,
        };
        let mut arguments = self.stream.launch_builder(function);
        arguments.arg(&self.arena.address).arg(&orders).arg(&sums);
        // SAFETY: the arguments are those that every kernel declares. They touch only the arena, at
        // offsets that `write`, `copy` and `clear` have checked, and no host memory.
        self.enqueue("cannot launch a kernel", |_| unsafe { arguments.launch(config) }.map(drop))
    }

    /// Sleeps until the work so far is done, and reports a kernel that failed. Waiting for the stream would spin.
    pub fn wait(&mut self) -> Result<(), Error> {
        if !std::mem::take(&mut self.is_busy) {
            return Ok(());
        }
        let event = self.stream.record_event(Some(sys::CUevent_flags::CU_EVENT_BLOCKING_SYNC));
        // Without an event, the work must still have ended before its borrows do.
        let waited = event.map_or_else(|error| self.stream.synchronize().and(Err(error)), |event| event.synchronize());
        waited.map_err(failure(self.gpu.limits.ordinal, "a kernel failed"))
    }

    /// Waits for the kernels first, since a copy to pageable memory would spin until they end.
    pub fn read(&mut self, at: u64, bytes: &mut [u8]) -> Result<(), Error> {
        self.wait()?;
        let from = self.arena.address_of(at, bytes.len())?;
        // SAFETY: the source is within the arena, and the wait below ends before `bytes` is given back.
        let asked =
            self.enqueue("cannot copy from it", |stream| unsafe { result::memcpy_dtoh_async(bytes, from, stream) });
        asked.and(self.wait())
    }
}

impl Drop for Queue<'_> {
    fn drop(&mut self) {
        // Work is left only on the way out of an error, which has been reported.
        self.wait().ok();
    }
}
