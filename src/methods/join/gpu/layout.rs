//! The structures that the kernels read. `kernels/layout.cuh` describes them, and `layout_check.rs` holds these to it.

use bytemuck::{Pod, Zeroable};

use crate::methods::join::lists::squares::SquareBits;
use crate::methods::join::lists::steps::TEAM;

/// The threads in a block.
pub const THREADS: usize = 256;

/// The groups that a warp takes at once.
pub const STRIP: usize = 32 / TEAM;

/// The queries that a team's queue holds, in the trial kernels.
pub const QUEUE: usize = 96;

/// The trial kernels look up this many of a query's queens in pairs, and the rest alone.
pub const PAIRED_ROWS: usize = 8;

/// What the proven kernels keep in shared memory besides the pair tables: for each slot, its row.
pub const SHARED_BESIDE_TABLES: usize = 1024;

/// The same for the trial kernels, whose queues grow with their threads.
pub const TRIAL_SHARED_FIXED: usize = 2304;
pub const TRIAL_SHARED_PER_THREAD: usize = 49;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Squares {
    pub in_blocks: SquareBits,
    pub in_queries: SquareBits,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BunchRange {
    pub common: u64,
    pub first: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct QueryList {
    pub squares: u64,
    pub groups: u64,
    pub pairs: u64,
    pub chunks: u64,
    pub rows: u32,
    pub width: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BlockList {
    pub blocks: u64,
    pub common: u64,
    pub count: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DeviceTable {
    pub cells: u64,
    pub first_group: u32,
    pub groups: u32,
    pub rows: u32,
    pub unused: u32,
}

impl DeviceTable {
    pub fn bytes(groups: usize, rows: usize) -> usize {
        size_of::<u32>() * groups.next_multiple_of(STRIP) * rows
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct JoinOrder {
    pub queries: QueryList,
    pub blocks: BlockList,
    pub table: DeviceTable,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MirrorRows {
    pub light: [u16; 2],
    pub heavy: [u16; 2],
    pub mirrors: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WeighOrder {
    pub light: DeviceTable,
    pub heavy: DeviceTable,
    pub mirror_rows: u64,
    pub has_image: u64,
    pub first_row: u32,
    pub odd: u32,
    pub doubled_odd: u32,
    pub doubled_groups: u32,
    pub factor: u32,
    pub unused: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sum {
    pub low: u64,
    pub high: u64,
}

impl From<Sum> for u128 {
    fn from(Sum { low, high }: Sum) -> Self {
        Self::from(low) + (Self::from(high) << 32)
    }
}
