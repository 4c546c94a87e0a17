//! The structures that the kernels read, as `join.cu` declares them. Pointers are arena offsets.

use bytemuck::{Pod, Zeroable};

/// The threads in a block.
pub const THREADS: u32 = 512;

/// Shared memory beside the tables: each warp's queue of 64 queries, and the cells of 1024 slots.
pub const SHARED_BESIDE_TABLES: usize = THREADS as usize / 32 * 64 * 16 + 1024 * 2;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct QueryList {
    pub squares: u64,
    pub places: u64,
    pub cells: u64,
    pub free: u64,
    pub common: u64,
    pub chunks: u32,
    pub rows: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct BlockList {
    pub blocks: u64,
    pub common: u64,
    pub count: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Side {
    pub queries: QueryList,
    pub blocks: BlockList,
}

/// One unit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Order {
    /// Light, then heavy.
    pub sides: [Side; 2],
    pub table: u64,
    pub mirrors: u64,
    pub sum: u64,
    pub even: u32,
    pub odd: u32,
    pub doubled_even: u32,
    pub doubled_odd: u32,
    pub width: u32,
    pub unused: u32,
}
