//! Which wide trees are counted together.
//!
//! A wide tree takes as long to build as a hundred lists of queries. So units are counted in *sweeps*, in each of which
//! some trees meet all their queries. On the CPU a sweep has one square's trees. A GPU holds as many as it can, since
//! every sweep makes the host build and copy all the queries again.

use rustc_hash::FxHashMap;

use super::level::{Level, Unit};
use super::list::Recipe;
use super::route::Tactics;
use super::tile::Footprint;

/// Those of one level.
#[derive(Default)]
pub struct Sweeps {
    /// By tree, its sweep. It is empty if no trees are held together.
    of_tree: Vec<usize>,
    /// Closer bounds than the recipes' own, which on the largest boards are three to six times too high.
    sampled: FxHashMap<Recipe, Footprint>,
}

impl Sweeps {
    /// Each with as many trees as fit in `bytes`, and at least one.
    #[cfg(any(test, feature = "cuda"))]
    pub fn holding(
        bytes: u64,
        level: &Level,
        tactics: &Tactics,
        crew: &crate::run::Crew,
    ) -> Result<Self, crate::Error> {
        let trees = tactics.wide_trees(level);
        let mut footprints: Vec<Footprint> = trees.iter().map(|tree| tree.footprint(level, &tactics.tuning)).collect();
        if footprints.iter().map(|footprint| footprint.kept).sum::<u64>() > bytes {
            footprints =
                crew.map(trees.len(), crew.threads(), |i| Ok(trees[i].sampled_footprint(level, &tactics.tuning)))?;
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
    pub fn of(&self, level: &Level, tactics: &Tactics, unit: Unit) -> usize {
        let tree = tactics.key(level, unit).0;
        match self.of_tree.get(tree) {
            Some(&sweep) => sweep,
            None if tactics.width > 1 => tree * tactics.width / level.square().0 as usize,
            None => 0,
        }
    }

    pub fn footprint(&self, recipe: Recipe) -> Option<Footprint> {
        recipe.is_shared().then(|| self.sampled.get(&recipe).copied()).flatten()
    }
}
