//! Closer bounds on a level's long heavy lists. On the largest boards, the usual ones are three to six times too high.

use rustc_hash::FxHashMap;

use super::strategy::{HeavyLists, LevelStrategy};
use crate::error::Error;
use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::lattice::Lattice;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::lists::footprint::Footprint;
use crate::methods::join::lists::placements::Guess;
use crate::methods::join::lists::spec::ListSpec;
use crate::run::pool::Pool;

/// A sample of the placements of each heavy lattice, in a level whose rows do not slide. By default there is none.
#[derive(Default)]
pub struct SampledLengths {
    /// The key is the lattice, and the column sets that are listed.
    guesses: FxHashMap<(Lattice, usize), Guess>,
}

impl SampledLengths {
    /// It takes a fraction of a millisecond for each set of rows.
    pub fn new(level: &Level, strategy: &LevelStrategy, pool: &Pool) -> Result<Self, Error> {
        let row_sets = 0..level.family(level.query_rows().other()).len() as Rank;
        let narrow = strategy.single();
        let narrow_trees = row_sets.map(|rows| narrow.heavy_tree(level, rows));
        let specs = strategy.wide_trees(level).into_iter().chain(narrow_trees).chain(heavy_queries(level, strategy));
        let keys = |spec: ListSpec| spec.lattices(level).map(move |own| (own, spec.column_sets_of(own, level)));
        let keys = Vec::from_iter(rustc_hash::FxHashSet::from_iter(specs.flat_map(keys)));
        let guesses = pool.map(keys.len(), pool.threads(), |i| {
            let (lattice, column_sets) = keys[i];
            Ok(lattice.guess(level, strategy.frame(level), column_sets))
        })?;
        Ok(Self { guesses: keys.into_iter().zip(guesses).collect() })
    }

    /// The closest bound that is known.
    pub fn footprint(&self, spec: ListSpec, level: &Level, strategy: &LevelStrategy) -> Footprint {
        match self.guesses(spec, level) {
            Some(guesses) => spec.sampled_footprint(&guesses, level, &strategy.tuning),
            None => spec.footprint(level, &strategy.tuning),
        }
    }

    /// The bound on its placements which that goes by.
    pub fn most_placements(&self, spec: ListSpec, level: &Level) -> f64 {
        let most = spec.most_placements(level);
        self.guesses(spec, level).map_or(most, |guesses| Guess::bound(&guesses, most))
    }

    fn guesses(&self, spec: ListSpec, level: &Level) -> Option<Vec<Guess>> {
        let guess = |lattice| self.guesses.get(&(lattice, spec.column_sets_of(lattice, level))).copied();
        spec.lattices(level).map(guess).collect()
    }
}

/// The heavy queries of each set of rows. They may repeat.
pub fn heavy_queries(level: &Level, strategy: &LevelStrategy) -> impl Iterator<Item = ListSpec> {
    (0..level.family(level.query_rows()).len() as Rank).map(|rows| {
        let lists = HeavyLists { tree: 0, has_images: false, queries: rows };
        strategy.heavy_join(level, lists, level.column_sets(Parity::Odd)).queries
    })
}
