//! Placements on odd columns, as a tree of blocks.
//!
//! Everything under a node takes some central diagonals, and a query that takes any of those clashes
//! with all of it. The longer the list, the deeper the tree, and the fewer queries a block sees.

use std::ops::Range;

use bytemuck::Zeroable;

use super::block::Block;
use super::cluster::{best_diagonal, cluster, common_to};
use super::lanes::{LANE, LaneRun, gather_lanes};
use super::partition::bring_forward;
use super::placements::Placement;
use super::sort::{histogram, scatter, starts};
use crate::run::control::{Halt, Stopped};
use crate::run::helpers::Helpers;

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

    /// A tree in lanes of one column set each. It has a leaf for each of the `filters` longest diagonals that whole
    /// blocks can share, and one for the rest, in order of column set. A block has up to `leaf` slots.
    pub fn of_lanes(
        placements: &[Placement],
        column_sets: usize,
        leaf: usize,
        filters: u32,
        halt: &Halt,
    ) -> Result<Self, Stopped> {
        let key = |placement: &Placement| usize::from(placement.column_set);
        let starts = starts(&histogram(placements, column_sets, key, halt)?);
        let mut sorted = vec![Placement::default(); placements.len()];
        scatter(placements, &starts, key, |position, &own| sorted[position] = own, halt)?;
        let sets = starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize).collect();
        let in_block = leaf / LANE;
        let runs = gather_lanes(&mut sorted, sets, in_block, filters, halt)?;

        let blocks = runs.iter().map(|run| run.lanes.len().div_ceil(in_block)).sum();
        let mut tree = Self { nodes: Vec::new(), blocks: vec![Block::zeroed(); blocks] };
        for LaneRun { common, lanes } in runs {
            let first = tree.next_block();
            for (block, lanes) in tree.blocks[first..].iter_mut().zip(lanes.chunks(in_block)) {
                for (first_slot, lane) in (0..).step_by(LANE).zip(lanes) {
                    (first_slot..).zip(&sorted[lane.clone()]).for_each(|(slot, own)| block.put(slot, own));
                }
                block.seal();
            }
            let blocks = first..first + lanes.len().div_ceil(in_block);
            tree.nodes.push(Node { depth: 0, diagonals: common, common, blocks });
        }
        Ok(tree)
    }
}
