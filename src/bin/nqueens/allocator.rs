//! The allocator: the system's, but held to the memory budget.
//!
//! glibc gives threads heaps of their own, and each keeps what it has freed. Workers take turns at building lists, so
//! with many of them the heaps would hold several times what is ever in use. So freed bytes are counted, and whenever
//! they reach a share of the budget, every heap gives its free pages back.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use nqueens::host;

use crate::exit::Exit;

/// The heaps may keep this part of the budget within them, and as much again at their ends. The library leaves a
/// fifth for them.
const KEPT_SHARE: u64 = 16;

/// Smaller blocks are soon used again, and too many to count in one place.
const LEAST_COUNTED: usize = 4 << 10;

/// The bytes that have been freed since pages were last given back, and how many may be.
static FREED: AtomicUsize = AtomicUsize::new(0);
static MOST_FREED: AtomicUsize = AtomicUsize::new(usize::MAX);

/// The system's allocator, but running out ends the process with a message instead of an abort.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        // Nothing here allocates.
        static HAS_RUN_OUT: AtomicBool = AtomicBool::new(false);
        while HAS_RUN_OUT.swap(true, Relaxed) {
            // Another thread is saying so, and will end the process.
            std::thread::yield_now();
        }
        let message = b"error: out of memory: give a smaller --memory or fewer --threads; any checkpoint is sound\n";
        std::io::stderr().write_all(message).ok();
        signal_hook::low_level::exit(Exit::Refused as c_int);
    }
    memory
}

// SAFETY: every call goes to the system's allocator unchanged, and returns what that did.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        let moved = granted(unsafe { System.realloc(memory, layout, size) });
        note_freed(if moved == memory { layout.size().saturating_sub(size) } else { layout.size() });
        moved
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) };
        note_freed(layout.size());
    }
}

fn note_freed(bytes: usize) {
    if bytes < LEAST_COUNTED || FREED.fetch_add(bytes, Relaxed).saturating_add(bytes) < MOST_FREED.load(Relaxed) {
        return;
    }
    FREED.store(0, Relaxed);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes a number, locks each heap itself, and touches only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Bounds what the heaps of `threads` threads keep, so that a count stays within this budget. It holds for the whole
/// process, so a command calls it once, before it counts. `None` stands for a count's default.
pub fn fit_budget(bytes: Option<u64>, threads: Option<usize>) {
    let bytes = bytes.unwrap_or_else(host::default_memory);
    let threads = threads.unwrap_or_else(host::default_threads);
    let kept = usize::try_from(bytes / KEPT_SHARE).unwrap_or(usize::MAX);
    MOST_FREED.store(kept, Relaxed);
    keep_at_each_end(kept / threads);
}

/// Trimming leaves the ends of the threads' heaps alone. Each gives its end back once that passes a threshold.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_at_each_end(bytes: usize) {
    /// Left to itself, glibc comes to map only blocks above this size, and to keep twice as much at each end. Setting
    /// either threshold stops the other from rising.
    const MAPPED_FROM: usize = 32 << 20;
    // SAFETY: each call takes two numbers, and locks the heap itself.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, bytes.min(2 * MAPPED_FROM) as c_int);
        libc::mallopt(libc::M_MMAP_THRESHOLD, MAPPED_FROM as c_int);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn keep_at_each_end(_: usize) {}

/// glibc reserves 64 MiB of address space for each thread's heap, which a limit on that space
/// counts in full. Under one, the threads share a heap. Call this before there are any.
pub fn fit_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        // SAFETY: it takes two numbers, and no other thread is allocating.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
