//! Placements on odd columns, as a k-d tree of blocks.
//!
//! Everything under a node takes some central diagonals, and a query that takes any of those clashes
//! with all of it. The longer the list, the deeper the tree, and the fewer queries a block sees.

use std::ops::Range;

use bytemuck::Zeroable;

use super::block::Block;
use super::lattice::{Diagonals, Placement};
use super::queries::{CENTRAL, central};
use super::sort::{POLL_EVERY, histogram, scatter, starts};
use crate::run::{Halt, Stopped};
use crate::simd::Bits;

/// The slots in a lane.
pub const LANE: usize = 8;

/// The placements looked at to choose a diagonal.
const SAMPLE: usize = 128;

/// How placements are put in blocks.
#[derive(Clone, Copy, Debug)]
pub enum Packing {
    /// So many to a block, whatever their column sets.
    Slots { leaf: usize },
    /// In lanes of one column set, in order. A leaf has up to so many, and a quarter of that at least.
    Lanes { leaf: usize, column_sets: usize },
}

impl Packing {
    /// A bound on the blocks of so many placements.
    pub fn most_blocks(self, placements: f64) -> f64 {
        match self {
            Self::Slots { leaf } => placements / leaf as f64 + 1.0,
            Self::Lanes { leaf, column_sets } => {
                let leaves = if placements > leaf as f64 { placements / leaf.div_ceil(4) as f64 } else { 1.0 };
                (placements + leaves * (column_sets * (LANE - 1) + Bits::LEN) as f64) / Bits::LEN as f64
            }
        }
    }
}

/// A step of the walk down the tree.
pub struct Node {
    /// The filters that its queries have passed on their way here.
    pub depth: usize,
    /// The diagonals of one more filter, or 0.
    pub diagonals: u32,
    /// Those of all the filters together.
    pub common: u32,
    /// Empty if the nodes below come next.
    pub blocks: Range<usize>,
}

pub struct Tree {
    /// Each before those below it.
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
}

impl Tree {
    pub fn new(placements: &mut [Placement], size: usize, packing: Packing, halt: &Halt) -> Result<Self, Stopped> {
        let blocks = Vec::with_capacity(packing.most_blocks(placements.len() as f64) as usize);
        let mut grower = Grower { tree: Self { nodes: Vec::new(), blocks }, size, packing, halt };
        grower.grow(placements, 0, 0, 0)?;
        Ok(grower.tree)
    }
}

struct Grower<'a> {
    tree: Tree,
    size: usize,
    packing: Packing,
    halt: &'a Halt,
}

fn common(placements: &[Placement]) -> u32 {
    central(placements.iter().fold(Diagonals::ALL, |common, placement| common.and(placement.diagonals)))
}

impl Grower<'_> {
    /// Adds a subtree, whose queries have passed `depth` filters for the diagonals `filtered`. Those
    /// that are `spent` are no use to branch on.
    fn grow(&mut self, mut rest: &mut [Placement], depth: usize, filtered: u32, spent: u32) -> Result<(), Stopped> {
        let (Packing::Slots { leaf } | Packing::Lanes { leaf, .. }) = self.packing;
        if rest.len() <= leaf {
            return self.pack(rest, depth, filtered);
        }
        let shared = common(rest);
        self.tree.nodes.extend((shared != filtered).then_some(Node {
            depth,
            diagonals: shared & !filtered,
            common: shared,
            blocks: 0..0,
        }));
        let (depth, mut spent) = (depth + usize::from(shared != filtered), spent | shared);
        while rest.len() > leaf
            && let Some(diagonal) = self.best_diagonal(rest, spent)
        {
            spent |= diagonal;
            let takers = self.bring_forward(rest, diagonal)?;
            let cut = match self.packing {
                // Only a diagonal that a whole block takes is any use, so the few left over go on with the rest.
                Packing::Slots { .. } => takers - takers % leaf,
                Packing::Lanes { .. } if takers.min(rest.len() - takers) < leaf.div_ceil(4) => break,
                Packing::Lanes { .. } => takers,
            };
            let takers;
            (takers, rest) = rest.split_at_mut(cut);
            self.grow(takers, depth, shared, spent)?;
        }
        self.pack(rest, depth, shared)
    }

    /// The diagonal, outside `spent`, that a sample of the placements suggests would skip the most.
    fn best_diagonal(&self, placements: &[Placement], spent: u32) -> Option<u32> {
        let mut takers = [0u32; 32];
        for placement in placements.iter().step_by(placements.len().div_ceil(SAMPLE)) {
            let central = central(placement.diagonals) & !spent;
            for (bit, takers) in takers.iter_mut().enumerate() {
                *takers += u32::from(central & 1 << bit != 0);
            }
        }
        // Queries take a diagonal about in proportion to its length, which is N less half its place from the top.
        let length = |bit: u32| (2 * self.size as u32 + bit).saturating_sub(32).max(1);
        let best = (32 - CENTRAL..32).max_by_key(|&bit| takers[bit as usize] * length(bit))?;
        (takers[best as usize] > 0).then_some(1 << best)
    }

    /// Brings the takers of a diagonal to the front, and says how many there are.
    fn bring_forward(&self, placements: &mut [Placement], diagonal: u32) -> Result<usize, Stopped> {
        let mut takers = 0;
        for first in (0..placements.len()).step_by(POLL_EVERY) {
            self.halt.check()?;
            for i in first..placements.len().min(first + POLL_EVERY) {
                let takes = central(placements[i].diagonals) & diagonal != 0;
                placements.swap(takers, i);
                takers += usize::from(takes);
            }
        }
        Ok(takers)
    }

    /// Adds leaves.
    fn pack(&mut self, placements: &[Placement], depth: usize, filtered: u32) -> Result<(), Stopped> {
        let (Tree { nodes, blocks }, halt) = (&mut self.tree, self.halt);
        let per_leaf = if let Packing::Slots { leaf } = self.packing { leaf } else { usize::MAX };
        for leaf in placements.chunks(per_leaf) {
            halt.check()?;
            let first = blocks.len();
            if let Packing::Lanes { column_sets, .. } = self.packing {
                let key = |placement: &Placement| usize::from(placement.column_set);
                let mut slots = histogram(leaf, column_sets, key, halt)?;
                slots.iter_mut().for_each(|slots| *slots = slots.next_multiple_of(LANE as u32));
                let starts = starts(&slots);
                blocks.resize(first + (starts[column_sets] as usize).div_ceil(Bits::LEN), Block::zeroed());
                let put = |slot: usize, own: &Placement| blocks[first + slot / Bits::LEN].put(slot % Bits::LEN, own);
                scatter(leaf, &starts, key, put, halt)?;
            } else {
                blocks.push(Block::zeroed());
                leaf.iter().enumerate().for_each(|(slot, placement)| blocks[first].put(slot, placement));
            }
            blocks[first..].iter_mut().for_each(Block::seal);
            let common = common(leaf);
            nodes.push(Node { depth, diagonals: common & !filtered, common, blocks: first..blocks.len() });
        }
        Ok(())
    }
}
