//! Placements on odd columns, as a tree of blocks.
//!
//! Everything under a node takes some central diagonals, and a query that takes any of those clashes
//! with all of it. The longer the list, the deeper the tree, and the fewer queries a block sees.

use std::ops::Range;

use bytemuck::Zeroable;

use super::block::Block;
use super::cluster::{best_diagonal, cluster, common_to};
use super::partition::bring_forward;
use super::placements::Placement;
use super::sort::{histogram, scatter, starts};
use crate::run::control::{Halt, Stopped};
use crate::run::helpers::Helpers;
use crate::simd::Bits;

/// The slots in a lane: one byte of a block.
pub const LANE: usize = 8;

/// A filter that serves fewer leaves costs more than it saves them.
const FEWEST_LEAVES: usize = 3;

const LEAVES_BETWEEN_POLLS: usize = 4096;

/// A step of the walk down the tree.
pub struct Node {
    /// The filters that its queries have passed on their way here.
    pub depth: usize,
    /// The diagonals of one more filter, or 0.
    pub diagonals: u32,
    /// The diagonals of all its filters together.
    pub common: u32,
    /// The blocks of a leaf. A branch has none, and the nodes below it come next.
    pub blocks: Range<usize>,
}

pub struct Tree {
    /// Each node comes before those below it.
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
}

/// The placements of one block.
struct Leaf<'a> {
    placements: &'a [Placement],
    common: u32,
}

impl Tree {
    /// A tree with `leaf` placements to a block, whatever their column sets.
    pub fn of_slots(
        placements: &mut [Placement],
        leaf: usize,
        size: usize,
        helpers: Helpers,
        halt: &Halt,
    ) -> Result<Self, Stopped> {
        cluster(placements, leaf, size, helpers, halt)?;
        let runs: Vec<&[Placement]> = placements.chunks(leaf).collect();
        let mut leaves = Vec::with_capacity(runs.len());
        for runs in runs.chunks(LEAVES_BETWEEN_POLLS) {
            halt.check()?;
            helpers.extend(&mut leaves, runs, |&placements| Leaf { placements, common: common_to(placements) });
        }
        let mut tree = Self { nodes: Vec::with_capacity(2 * leaves.len()), blocks: Vec::with_capacity(leaves.len()) };
        // This leaves them in the order of their nodes.
        tree.grow(&mut leaves, 0, 0, size, halt)?;
        for leaves in leaves.chunks(LEAVES_BETWEEN_POLLS) {
            halt.check()?;
            helpers.extend(&mut tree.blocks, leaves, |leaf| Block::of(leaf.placements));
        }
        Ok(tree)
    }

    /// Adds the nodes of a subtree, whose queries have passed `depth` filters for the diagonals `filtered`.
    fn grow(
        &mut self,
        mut rest: &mut [Leaf],
        depth: usize,
        filtered: u32,
        size: usize,
        halt: &Halt,
    ) -> Result<(), Stopped> {
        while let Some(diagonal) = best_diagonal(rest.iter().map(|leaf| leaf.common & !filtered), FEWEST_LEAVES, size) {
            let count = bring_forward(rest, |leaf| leaf.common & diagonal != 0, halt)?;
            let (takers, others) = rest.split_at_mut(count);
            let common = takers.iter().fold(u32::MAX, |common, leaf| common & leaf.common);
            let block = self.next_block();
            self.nodes.push(Node { depth, diagonals: common & !filtered, common, blocks: block..block });
            self.grow(takers, depth + 1, common, size, halt)?;
            rest = others;
        }
        for &mut Leaf { common, .. } in rest {
            let block = self.next_block();
            self.nodes.push(Node { depth, diagonals: common & !filtered, common, blocks: block..block + 1 });
        }
        Ok(())
    }

    fn next_block(&self) -> usize {
        self.nodes.last().map_or(0, |node| node.blocks.end)
    }

    /// A tree of one leaf, in lanes of one column set each, in order.
    pub fn of_lanes(placements: &[Placement], column_sets: usize, halt: &Halt) -> Result<Self, Stopped> {
        let key = |placement: &Placement| usize::from(placement.column_set);
        let mut slots = histogram(placements, column_sets, key, halt)?;
        slots.iter_mut().for_each(|slots| *slots = slots.next_multiple_of(LANE as u32));
        let starts = starts(&slots);
        let mut blocks = vec![Block::zeroed(); (starts[column_sets] as usize).div_ceil(Bits::LEN)];
        let put = |slot: usize, own: &Placement| blocks[slot / Bits::LEN].put(slot % Bits::LEN, own);
        scatter(placements, &starts, key, put, halt)?;
        blocks.iter_mut().for_each(Block::seal);
        Ok(Self { nodes: vec![Node { depth: 0, diagonals: 0, common: 0, blocks: 0..blocks.len() }], blocks })
    }
}
