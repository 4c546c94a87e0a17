//! A tile on the GPUs. Each has an arena for it, laid out alike: the levels' weights, room for a batch, and the lists.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;
use rustc_hash::FxHashMap;

use super::driver::{Arena, Gpu, Queue};
use super::layout::MirrorRows;
use super::threads::on_every_gpu;
use crate::error::Error;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::spec::List;
use crate::methods::join::lists::squares::QuerySquares;
use crate::methods::join::schedule::plan::{JoinPlan, ListId};
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::run::control::Halt;

/// The bytes that are copied between two looks for a stop.
const BYTES_BETWEEN_POLLS: usize = 64 << 20;

/// The part of an arena that an array takes. Each starts on a cache line.
pub fn taken_by(bytes: usize) -> u64 {
    (bytes as u64).next_multiple_of(128)
}

/// A list's arrays, in the order of [`Resident::arrays`].
fn arrays(list: &List) -> Vec<&[u8]> {
    match list {
        List::Steps(list) => vec![cast_slice(&list.groups), cast_slice(&list.pairs), cast_slice(&list.chunks)],
        List::Bunches(list) => vec![cast_slice(&list.common), cast_slice(&list.queries), cast_slice(&list.filters)],
        List::Tree(tree) => vec![cast_slice(&tree.blocks)],
        List::Queries(_) => unreachable!("a GPU's tuning has them in steps or bunches"),
    }
}

/// What a list takes on a GPU.
pub fn bytes_of(list: &List) -> u64 {
    arrays(list).iter().map(|array| taken_by(array.len())).sum()
}

/// A level's [`MirrorRows`], and whether each group has an image.
fn weights(level: &Level, strategy: &LevelStrategy) -> [Vec<u8>; 2] {
    let frame = strategy.frame(level);
    let rows = frame.rows(level.light()).iter().zip(frame.rows(level.heavy())).zip(level.odd_columns());
    let mirror_rows: Vec<MirrorRows> =
        rows.map(|((&light, &heavy), odd)| MirrorRows { light, heavy, mirrors: odd.mirrors }).collect();
    [cast_slice(&mirror_rows).to_vec(), cast_slice(&frame.has_image).to_vec()]
}

/// What a level's weights take.
pub fn weight_bytes(level: &Level, strategy: &LevelStrategy) -> u64 {
    weights(level, strategy).iter().map(|array| taken_by(array.len())).sum()
}

/// What the host keeps of a list, to write orders for it.
pub enum ListOutline {
    Queries {
        squares: Box<QuerySquares>,
        /// Roughly the queries in a group.
        mean_queries: f64,
        /// If they are in bunches, where each band's start.
        band_starts: Option<Vec<u32>>,
    },
    Tree {
        /// For each block, the central diagonals that all its placements take.
        common: Vec<u32>,
    },
}

impl ListOutline {
    fn of(ListId { spec, .. }: ListId, list: &List) -> Self {
        let queries = |squares: &QuerySquares, len: usize, band_starts| Self::Queries {
            squares: Box::new(squares.clone()),
            mean_queries: len as f64 / f64::from(spec.column_sets),
            band_starts,
        };
        match list {
            List::Steps(list) => queries(&list.squares, list.pairs.len(), None),
            List::Bunches(list) => {
                queries(&list.squares, list.queries.as_flattened().len(), Some(list.band_starts.clone()))
            }
            List::Tree(tree) => {
                let common = tree.nodes.iter().flat_map(|node| node.blocks.clone().map(|_| node.common));
                Self::Tree { common: common.collect() }
            }
            List::Queries(_) => unreachable!("a GPU's tuning has them in steps or bunches"),
        }
    }
}

/// A list on the GPUs.
pub struct Resident {
    span: Range<u64>,
    /// Where its arrays are: a tree's blocks, or a `QueryList`'s groups or common diagonals, pairs and chunks.
    pub arrays: Vec<u64>,
    pub outline: Arc<ListOutline>,
}

/// Where things are in an arena.
pub struct Directory {
    /// For each level, a `WeighOrder`'s `mirror_rows` and `has_image`.
    pub weights: Vec<[u64; 2]>,
    pub scratch: Range<u64>,
    pub lists: FxHashMap<ListId, Resident>,
    end: u64,
}

impl Directory {
    fn take(&mut self, bytes: usize) -> u64 {
        let at = self.end;
        self.end += taken_by(bytes);
        at
    }
}

pub struct Loaded<'a> {
    gpus: &'a [Gpu],
    /// One for each GPU.
    pub arenas: Vec<Arena>,
    pub directory: Directory,
}

impl<'a> Loaded<'a> {
    /// A tile with no lists yet, but room for `list_bytes` of them. It takes over the arenas of a tile that is done with,
    /// if they are large enough.
    pub fn new(
        gpus: &'a [Gpu],
        done_with: Option<Self>,
        plan: &JoinPlan,
        list_bytes: u64,
        scratch_bytes: u64,
        halt: &Halt,
    ) -> Result<Self, Error> {
        let weights: Vec<[Vec<u8>; 2]> = plan.levels().map(|(level, strategy)| weights(level, strategy)).collect();
        let mut directory = Directory { weights: Vec::new(), scratch: 0..0, lists: FxHashMap::default(), end: 0 };
        directory.weights = weights.iter().map(|both| both.each_ref().map(|own| directory.take(own.len()))).collect();
        directory.scratch = directory.take(scratch_bytes as usize)..directory.end;

        let bytes = directory.end + list_bytes;
        let spare = done_with.map(|tile| tile.arenas).filter(|arenas| arenas.iter().all(|own| own.bytes() >= bytes));
        let arenas = match spare {
            Some(arenas) => arenas,
            None => on_every_gpu(gpus.len(), halt, |gpu| gpus[gpu].allocate(bytes), || Ok(()))?,
        };
        let loaded = Self { gpus, arenas, directory };
        let places = loaded.directory.weights.as_flattened().iter().copied();
        loaded.write(&places.zip(weights.as_flattened().iter().map(Vec::as_slice)).collect::<Vec<_>>(), halt)?;
        Ok(loaded)
    }

    /// Copies those of these lists that another tile has, within each GPU. That tile may be counted meanwhile.
    pub fn take_over(&mut self, other: &Loaded, ids: &[ListId], halt: &Halt) -> Result<(), Error> {
        let mut copies = Vec::new();
        for (&id, there) in ids.iter().filter_map(|id| other.directory.lists.get_key_value(id)) {
            let at = self.directory.take((there.span.end - there.span.start) as usize);
            let arrays = there.arrays.iter().map(|array| array - there.span.start + at).collect();
            let here = Resident { span: at..self.directory.end, arrays, outline: there.outline.clone() };
            self.directory.lists.insert(id, here);
            copies.extend(Some((at, there.span.clone())).filter(|(_, span)| !span.is_empty()));
        }
        self.copy_on_every_gpu(halt, |gpu, queue| {
            copies.iter().try_for_each(|(at, span)| queue.copy(*at, &other.arenas[gpu], span.clone()))
        })
    }

    /// Copies some lists from the host.
    pub fn add(&mut self, lists: &[(ListId, List)], halt: &Halt) -> Result<(), Error> {
        let mut writes = Vec::new();
        for &(id, ref list) in lists {
            let first = self.directory.end;
            let own = arrays(list);
            let arrays: Vec<u64> = own.iter().map(|array| self.directory.take(array.len())).collect();
            writes.extend(arrays.iter().copied().zip(own));
            let outline = Arc::new(ListOutline::of(id, list));
            self.directory.lists.insert(id, Resident { span: first..self.directory.end, arrays, outline });
        }
        self.write(&writes, halt)
    }

    fn write(&self, arrays: &[(u64, &[u8])], halt: &Halt) -> Result<(), Error> {
        self.copy_on_every_gpu(halt, |_, queue| {
            for &(first, array) in arrays {
                for (at, part) in (first..).step_by(BYTES_BETWEEN_POLLS).zip(array.chunks(BYTES_BETWEEN_POLLS)) {
                    halt.check()?;
                    queue.write(at, part)?;
                }
            }
            Ok(())
        })
    }

    /// Has `ask` put copies in each GPU's queue, and waits once for them all.
    fn copy_on_every_gpu<'q>(
        &'q self,
        halt: &Halt,
        ask: impl Fn(usize, &mut Queue<'q>) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let copy = |gpu: usize| {
            let mut queue = self.gpus[gpu].copying(&self.arenas[gpu]);
            ask(gpu, &mut queue)?;
            queue.wait()
        };
        on_every_gpu(self.gpus.len(), halt, copy, || Ok(())).map(drop)
    }
}
