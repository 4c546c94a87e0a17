//! One GPU at work: it holds a tile's lists, and counts batches of its units.

use std::collections::HashMap;

use bytemuck::Pod;

use super::GpuJoin;
use super::driver::{Gpu, Launch};
use super::layout::{BlockList, Order, QueryList, SHARED_BESIDE_TABLES, Side};
use super::lists::{DeviceList, ListKey, Places, keys};
use crate::Error;
use crate::join::block::Block;
use crate::join::layout::Layout;
use crate::join::level::{Level, Unit};
use crate::join::lines::Parity;
use crate::join::open::Fraction;
use crate::join::shelf::Shelf;
use crate::join::tile::Tile;
use crate::run::Halt;

/// A set of rows: a unit, or one window of a circle.
#[derive(Clone, Copy)]
pub struct Window {
    pub task: usize,
    pub rows: Unit,
    /// That of its unit.
    pub weight: u32,
    pub fraction: Fraction,
}

/// Every array starts on a cache line.
const ALIGNMENT: u64 = 128;

/// What a list takes on a device beyond its arrays: its squares, and the alignment of its arrays.
pub const LIST_OVERHEAD: u64 = 2048;

/// A bound on a level's weights for its odd column sets.
pub const LEVEL_OVERHEAD: u64 = 64 << 10;

/// The scratch space that a unit with these many cells takes.
pub fn unit_bytes(cells: crate::join::level::CellRange) -> u64 {
    (4 * cells.even * cells.odd + size_of::<Order>() + size_of::<u128>()) as u64 + 3 * ALIGNMENT
}

/// Sets of rows of one level that are launched together.
pub struct Batch {
    pub level: usize,
    pub windows: Vec<Window>,
    /// The scratch space that they take.
    pub bytes: u64,
}

pub struct Station {
    pub gpu: Gpu,
    /// The first free byte of the arena.
    used: u64,
    queries: HashMap<ListKey, QueryList>,
    blocks: HashMap<ListKey, BlockList>,
    /// By level.
    mirrors: Vec<u64>,
}

impl Station {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, used: 0, queries: HashMap::new(), blocks: HashMap::new(), mirrors: Vec::new() }
    }

    fn take(&mut self, bytes: usize) -> u64 {
        let at = self.used;
        self.used = (at + bytes as u64).next_multiple_of(ALIGNMENT);
        at
    }

    fn upload<T: Pod>(&mut self, values: &[T]) -> Result<u64, Error> {
        let at = self.take(size_of_val(values));
        self.gpu.write(at, bytemuck::cast_slice(values))?;
        Ok(at)
    }

    /// Replaces the lists on the device with the tile's, and leaves `scratch` bytes for batches.
    pub fn load(
        &mut self,
        tile: &Tile<GpuJoin>,
        layout: &Layout,
        shelf: &Shelf<GpuJoin>,
        scratch: u64,
        halt: &Halt,
    ) -> Result<(), Error> {
        let overhead = LEVEL_OVERHEAD * layout.levels.len() as u64;
        self.gpu.reserve(tile.footprint.kept + overhead + scratch)?;
        (self.used, self.queries, self.blocks) = Default::default();
        let weights =
            layout.levels.iter().map(|level| level.odd_columns.iter().map(|&(_, weight)| weight).collect::<Vec<u32>>());
        self.mirrors = weights.map(|weights| self.upload(&weights)).collect::<Result<_, _>>()?;
        for &key in &tile.lists {
            halt.check()?;
            match shelf.list(key) {
                DeviceList::DenseQueries(list) => {
                    let (cells, free) = (self.upload(&list.starts)?, self.upload(&list.free)?);
                    self.add_queries(key, &list.queries, QueryList { cells, free, ..QueryList::default() })?;
                }
                DeviceList::SparseQueries(list) => {
                    let (cells, free, common) =
                        (self.upload(&list.column_sets)?, self.upload(&list.chunks)?, self.upload(&list.common)?);
                    let chunks = list.chunks.len() as u32;
                    self.add_queries(
                        key,
                        &list.queries,
                        QueryList { cells, free, common, chunks, ..QueryList::default() },
                    )?;
                }
                DeviceList::DenseBlocks(list) => {
                    let common =
                        list.buckets.iter().flat_map(|bucket| bucket.blocks.clone().map(|_| bucket.common.into()));
                    self.add_blocks(key, &list.blocks, &common.collect::<Vec<u32>>())?;
                }
                DeviceList::SparseBlocks(list) => self.add_blocks(key, &list.blocks, &list.common)?,
            }
        }
        Ok(())
    }

    fn add_queries(&mut self, key: ListKey, queries: &Places, rest: QueryList) -> Result<(), Error> {
        let (squares, places) = (self.upload(&queries.squares.rows)?, self.upload(&queries.places)?);
        self.queries.insert(key, QueryList { squares, places, rows: queries.squares.rows.len() as u32, ..rest });
        Ok(())
    }

    fn add_blocks(&mut self, key: ListKey, blocks: &[Block], common: &[u32]) -> Result<(), Error> {
        let list = BlockList { blocks: self.upload(blocks)?, common: self.upload(common)?, count: blocks.len() as u64 };
        self.blocks.insert(key, list);
        Ok(())
    }

    /// Each unit's solutions, with its cells' weights but not its own.
    pub fn count(&mut self, batch: &Batch, level: &Level) -> Result<Vec<u128>, Error> {
        let lists_end = self.used;
        let sums = self.take(batch.windows.len() * size_of::<u128>());
        let orders = (0..).zip(&batch.windows).map(|(i, &Window { rows: unit, .. })| {
            let sides = keys(batch.level, level, unit)
                .map(|[queries, blocks]| Side { queries: self.queries[&queries], blocks: self.blocks[&blocks] });
            let cells = level.cells(unit);
            Order {
                sides,
                table: self.take(4 * cells.even * cells.odd),
                mirrors: self.mirrors[batch.level],
                sum: sums + i * size_of::<u128>() as u64,
                even: cells.even as u32,
                odd: cells.odd as u32,
                doubled_even: cells.doubled_even as u32,
                doubled_odd: cells.doubled_odd as u32,
                // The kernels divide by it, even for N = 0.
                width: level.family(Parity::Even).width.max(1) as u32,
                unused: 0,
            }
        });
        let orders: Vec<Order> = orders.collect();
        self.gpu.clear(sums, self.used - sums)?;
        let orders_at = self.upload(&orders)?;
        self.used = lists_end;

        for heavy in [false, true] {
            let side = |order: &Order| order.sides[usize::from(heavy)];
            let (together, shared_bytes) =
                self.width(side(&orders[0]).queries.rows as usize, orders[0].width as usize)?;
            self.gpu.launch(&Launch {
                sparse: heavy && level.is_sparse(level.heavy),
                heavy,
                orders: orders_at,
                order_count: orders.len() as u32,
                blocks: orders.iter().map(|order| side(order).blocks.count as u32).max().unwrap_or(0),
                together,
                shared_bytes,
            })?;
        }
        let mut counts = vec![0; orders.len()];
        self.gpu.read(sums, bytemuck::cast_slice_mut(&mut counts))?;
        Ok(counts)
    }

    /// How many blocks' tables fit in shared memory at once for queries of so many rows, and the
    /// shared memory that takes.
    pub fn width(&self, rows: usize, columns: usize) -> Result<(u32, usize), Error> {
        let table_rows = (rows / 2 * columns * columns + rows % 2 * columns).max(1);
        let bytes = |together: u32| table_rows * 64 * together as usize + SHARED_BESIDE_TABLES;
        let Gpu { ordinal, shared_bytes, .. } = self.gpu;
        let fitting =
            [2, 1].into_iter().map(|together| (together, bytes(together))).find(|&(_, bytes)| bytes <= shared_bytes);
        fitting.ok_or_else(|| {
            Error::Gpu(format!(
                "GPU {ordinal} has {shared_bytes} bytes of shared memory, but this board needs {}",
                bytes(1)
            ))
        })
    }
}
