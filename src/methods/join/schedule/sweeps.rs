//! Which wide trees are counted together.
//!
//! A wide tree takes as long to build as a hundred lists of queries. So units are counted in *sweeps*, in each of which
//! some trees meet all their queries. On the CPU a sweep has one patch's trees. A GPU holds as many as it can, since
//! every sweep makes the host build and copy all the queries again.

use rustc_hash::FxHashMap;

use super::strategy::LevelStrategy;
use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::unit::Unit;

/// The sweeps of one level.
#[derive(Default)]
pub struct Sweeps {
    /// The sweep of each tree, by its first row set. It is empty if no trees are held together.
    of_tree: FxHashMap<Rank, usize>,
}

impl Sweeps {
    /// Whether a sweep's trees stay in memory from its start to its end.
    pub fn holds_trees(&self) -> bool {
        !self.of_tree.is_empty()
    }

    /// A unit's sweep; 0 in a level without wide trees.
    pub fn of(&self, level: &Level, strategy: &LevelStrategy, unit: Unit) -> usize {
        let tree = strategy.heavy_lists(level, unit).tree;
        match self.of_tree.get(&tree) {
            Some(&sweep) => sweep,
            None if strategy.width > 1 => usize::from(tree) / level.patch().side as usize,
            None => 0,
        }
    }
}

#[cfg(any(test, feature = "cuda"))]
impl Sweeps {
    /// Sweeps that each have as many trees as fit in `bytes`, and at least one. If not all fit by the usual bounds,
    /// they come with the closer ones that they go by.
    pub fn holding(
        bytes: u64,
        level: &Level,
        strategy: &LevelStrategy,
        pool: &crate::run::pool::Pool,
    ) -> Result<(Self, super::sampled::SampledLengths), crate::error::Error> {
        use super::sampled::SampledLengths;

        let trees = strategy.wide_trees(level);
        let kept = |lengths: &SampledLengths| -> Vec<u64> {
            trees.iter().map(|&tree| lengths.footprint(tree, level, strategy).kept).collect()
        };
        let mut lengths = SampledLengths::default();
        if kept(&lengths).iter().sum::<u64>() > bytes {
            lengths = SampledLengths::new(level, strategy, pool)?;
        }
        let mut of_tree = FxHashMap::default();
        let mut sweep = 0;
        let mut held = 0;
        for (tree, kept) in trees.iter().zip(kept(&lengths)) {
            if held > 0 && held + kept > bytes {
                sweep += 1;
                held = 0;
            }
            held += kept;
            of_tree.insert(tree.lattice.rows, sweep);
        }
        Ok((Self { of_tree }, lengths))
    }
}
