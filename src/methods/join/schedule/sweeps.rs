//! Which wide trees are counted together.
//!
//! A wide tree takes as long to build as a hundred lists of queries. So units are counted in *sweeps*, in each of which
//! some trees meet all their queries. On the CPU a sweep has one patch's trees. A GPU holds as many as it can, since
//! every sweep makes the host build and copy all the queries again.

use rustc_hash::FxHashMap;

use super::strategy::LevelStrategy;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::unit::Unit;
use crate::methods::join::lists::footprint::Footprint;
use crate::methods::join::lists::spec::ListSpec;

/// The sweeps of one level.
#[derive(Default)]
pub struct Sweeps {
    /// The sweep of each tree. It is empty if no trees are held together.
    of_tree: Vec<usize>,
    /// Closer bounds than the usual ones, which on the largest boards are three to six times too high.
    sampled: FxHashMap<ListSpec, Footprint>,
}

impl Sweeps {
    /// Sweeps that each have as many trees as fit in `bytes`, and at least one.
    #[cfg(any(test, feature = "cuda"))]
    pub fn holding(
        bytes: u64,
        level: &Level,
        strategy: &LevelStrategy,
        pool: &crate::run::pool::Pool,
    ) -> Result<Self, crate::error::Error> {
        let trees = strategy.wide_trees(level);
        let mut footprints: Vec<Footprint> = trees.iter().map(|tree| tree.footprint(level, &strategy.tuning)).collect();
        if footprints.iter().map(|footprint| footprint.kept).sum::<u64>() > bytes {
            footprints =
                pool.map(trees.len(), pool.threads(), |i| Ok(trees[i].sampled_footprint(level, &strategy.tuning)))?;
        }
        let mut of_tree = Vec::new();
        let mut sweep = 0;
        let mut held = 0;
        for footprint in &footprints {
            if held > 0 && held + footprint.kept > bytes {
                sweep += 1;
                held = 0;
            }
            held += footprint.kept;
            of_tree.push(sweep);
        }
        Ok(Self { of_tree, sampled: trees.into_iter().zip(footprints).collect() })
    }

    /// Whether a sweep's trees stay in memory from its start to its end.
    pub fn holds_trees(&self) -> bool {
        !self.of_tree.is_empty()
    }

    /// A unit's sweep; 0 in a level without wide trees.
    pub fn of(&self, level: &Level, strategy: &LevelStrategy, unit: Unit) -> usize {
        let tree = strategy.heavy_lists(level, unit).tree;
        match self.of_tree.get(tree) {
            Some(&sweep) => sweep,
            None if strategy.width > 1 => tree * strategy.width / level.patch().side as usize,
            None => 0,
        }
    }

    /// The closer bound on a wide tree, if it has one.
    pub fn footprint(&self, spec: ListSpec) -> Option<Footprint> {
        spec.is_wide().then(|| self.sampled.get(&spec).copied()).flatten()
    }
}
