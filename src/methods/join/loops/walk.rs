//! The walk down a tree. Queries are filtered on the way, so a block sees only those that it cannot skip.

use std::ops::Range;

use super::buffer::at_least;
use super::pairs::{Fill, PairTables};
use crate::methods::join::geometry::diagonals::CENTRAL;
use crate::methods::join::geometry::home::RowMove;
use crate::methods::join::lists::block::Block;
use crate::methods::join::lists::queries::{LiveQueries, PAIR_COLUMNS, Queries};
use crate::methods::join::lists::renumbering::Renumbering;
use crate::methods::join::lists::tree::Tree;
use crate::run::control::{Halt, Stopped};
use crate::simd::kernel::Isa;
use crate::simd::{LANES, Routine, Vector, prefetch, window_mut};

/// The queries that have passed the filters down to one depth.
#[derive(Default)]
struct FilteredQueries {
    marks: Vec<u32>,
    pairs: [Vec<u32>; PAIR_COLUMNS],
    starts: Vec<u32>,
}

impl FilteredQueries {
    fn live(&self) -> LiveQueries<'_> {
        LiveQueries { marks: &self.marks, pairs: self.pairs.each_ref().map(Vec::as_slice), starts: &self.starts }
    }
}

/// One worker's buffers for a walk.
pub struct TreeWalker {
    /// Where each group of the band starts.
    band_starts: Vec<u32>,
    /// The queries at each depth. Each filter has a diagonal of its own, so no tree is deeper.
    depths: [FilteredQueries; CENTRAL as usize],
    verdicts: Verdicts,
    pair_tables: Box<PairTables>,
}

/// For each vector of queries, those that pass a filter, and how many have passed before.
#[derive(Default)]
struct Verdicts {
    keep: Vec<u16>,
    before: Vec<u32>,
}

impl Default for TreeWalker {
    fn default() -> Self {
        Self {
            band_starts: Vec::new(),
            depths: Default::default(),
            verdicts: Verdicts::default(),
            pair_tables: bytemuck::zeroed_box(),
        }
    }
}

/// A band of queries, and the tree that it meets.
pub struct Walk<'a> {
    pub queries: &'a Queries,
    pub groups: Range<usize>,
    /// Whether the blocks take the band as one group, and need its marks.
    pub is_sparse: bool,
    pub tree: &'a Tree,
    /// Takes the queries' rows to where they lie beside the tree's.
    pub to_tree: RowMove,
    /// A leaf ends at a block that starts with this column set or a later one.
    pub column_sets: usize,
}

impl TreeWalker {
    /// Hands `meet` each block, with its tables and the queries that reach it.
    pub fn walk(
        &mut self,
        Walk { queries, groups, is_sparse, tree, to_tree, column_sets }: Walk,
        isa: Isa,
        halt: &Halt,
        mut meet: impl FnMut(&Block, &PairTables, LiveQueries),
    ) -> Result<(), Stopped> {
        let band = queries.band(groups, is_sparse, &mut self.band_starts);
        let columns = queries.squares.lookups().div_ceil(4);
        let renumbering = Renumbering::new(&queries.squares, to_tree);
        for node in &tree.nodes {
            halt.check()?;
            let (above, below) = self.depths.split_at_mut(node.depth);
            let mut live = above.last().map_or(band, FilteredQueries::live);
            if node.diagonals != 0 {
                let out = &mut below[0];
                let verdicts = &mut self.verdicts;
                let with_marks = is_sparse || node.blocks.is_empty();
                let diagonals = renumbering.filter(node.diagonals);
                isa.run(Filter { live, diagonals, columns, with_marks, verdicts, out });
                live = below[0].live();
            }
            for (i, block) in node.blocks.clone().zip(&tree.blocks[node.blocks.clone()]) {
                if live.len() == 0 || usize::from(block.column_sets[0]) >= column_sets {
                    break;
                }
                isa.run(Fill {
                    tables: &mut self.pair_tables,
                    block,
                    squares: &queries.squares,
                    in_block: &renumbering.squares,
                    filtered: renumbering.filter(node.common),
                });
                if let Some(next) = tree.blocks.get(i + 1) {
                    // No square is on the diagonals that a smaller board lacks.
                    prefetch(&bytemuck::cast_slice(std::slice::from_ref(next))[64 - 2 * queries.squares.size..]);
                }
                meet(block, &self.pair_tables, live);
            }
        }
        Ok(())
    }
}

/// Keeps the queries that take none of some diagonals.
///
/// It goes in passes, so that no store's address waits for a test. Where speculative store bypass is
/// off, as on many virtual machines, such a store holds up every later load.
struct Filter<'a> {
    live: LiveQueries<'a>,
    diagonals: u32,
    /// How many columns of pairs the queries have.
    columns: usize,
    /// Whether the marks are still needed after this filter.
    with_marks: bool,
    verdicts: &'a mut Verdicts,
    out: &'a mut FilteredQueries,
}

impl Routine for Filter<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { live, diagonals, columns, with_marks, verdicts, out } = self;
        // The end of the last group must fall inside a vector too.
        let vectors = live.len() / LANES + 1;
        let keep = at_least(&mut verdicts.keep, vectors);
        let before = at_least(&mut verdicts.before, vectors);
        let diagonals = V::splat(diagonals);
        let mut kept = 0;
        for ((keep, before), marks) in keep.iter_mut().zip(&mut *before).zip(&live.marks.as_chunks().0[..vectors]) {
            let passed = !V::load(marks).and(diagonals).nonzero_lanes();
            *keep = passed;
            *before = kept;
            kept += passed.count_ones();
        }

        out.starts.resize(live.starts.len(), 0);
        for (out, &start) in out.starts.iter_mut().zip(live.starts) {
            let vector = start as usize / LANES;
            let lane = start as usize % LANES;
            *out = before[vector] + (u32::from(keep[vector]) & !(u32::MAX << lane)).count_ones();
        }

        let len = kept as usize + LANES;
        let [low, high] = &mut out.pairs;
        let low = (live.pairs[0], low);
        let high = (live.pairs[1], high);
        let marks = (live.marks, &mut out.marks);
        match (columns, with_marks) {
            (1, false) => compress::<V, 1>([low], keep, before, len),
            (1, true) => compress::<V, 2>([low, marks], keep, before, len),
            (_, false) => compress::<V, 2>([low, high], keep, before, len),
            (_, true) => compress::<V, 3>([low, high, marks], keep, before, len),
        }
    }
}

/// All the columns go together, because they share the work of decoding what to keep.
#[inline(always)]
fn compress<V: Vector, const COLUMNS: usize>(
    columns: [(&[u32], &mut Vec<u32>); COLUMNS],
    keep: &[u16],
    before: &[u32],
    len: usize,
) {
    let mut from = [&[][..]; COLUMNS];
    let mut to = [(); COLUMNS].map(|()| &mut [][..]);
    for (i, (source, target)) in columns.into_iter().enumerate() {
        from[i] = &source.as_chunks::<LANES>().0[..keep.len()];
        to[i] = at_least(target, len);
    }
    for (vector, (&keep, &before)) in keep.iter().zip(before).enumerate() {
        for (from, to) in from.iter().zip(&mut to) {
            V::load(&from[vector]).compress(keep, window_mut(to, before as usize));
        }
    }
}
