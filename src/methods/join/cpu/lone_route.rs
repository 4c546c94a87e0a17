//! Counting one route by itself, with lists of its own: to time a sample, or to check a GPU.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::band_counter::BandCounter;
use super::joiner::BandInputs;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::spec::{List, ListSpec};
use crate::methods::join::loops::band::Band;
use crate::methods::join::schedule::route::Route;
use crate::methods::join::tuning::Tuning;
use crate::run::control::{Halt, Stopped};
use crate::simd::kernel::Isa;

/// The lists of one route, and the buffers to count it.
pub struct LoneRoute<'a> {
    level: &'a Level,
    tuning: &'a Tuning,
    lists: FxHashMap<ListSpec, List>,
    counter: BandCounter,
    isa: Isa,
    halt: &'a Halt,
}

impl<'a> LoneRoute<'a> {
    pub fn new(level: &'a Level, tuning: &'a Tuning, isa: Isa, halt: &'a Halt) -> Self {
        Self { level, tuning, lists: FxHashMap::default(), counter: BandCounter::default(), isa, halt }
    }

    /// Drops the lists that a route does not need, and has `build` make those that it lacks. It gives their expected cost.
    pub fn load(
        &mut self,
        route: &Route,
        mut build: impl FnMut(ListSpec) -> Result<List, Stopped>,
    ) -> Result<f64, Stopped> {
        self.lists.retain(|&spec, _| route.specs().any(|needed| needed == spec));
        // The budget has room for either a worker's buffers or building.
        self.counter = BandCounter::default();
        let mut cost = 0.0;
        for spec in route.specs() {
            if let Entry::Vacant(place) = self.lists.entry(spec) {
                place.insert(build(spec)?);
                cost += spec.cost(self.level, self.tuning);
            }
        }
        Ok(cost)
    }

    /// See [`BandCounter::repeats`].
    pub fn repeats(&self) -> usize {
        self.counter.repeats()
    }

    /// Counts a band of the route, or of a part of it.
    pub fn count(&mut self, route: &Route, band: Band) -> Result<u128, Stopped> {
        let Self { level, tuning, ref lists, ref mut counter, isa, halt } = *self;
        let sums = counter.count(&BandInputs { level, tuning, route, band, list: &|spec| &lists[&spec], isa, halt })?;
        Ok(sums.into_iter().sum())
    }
}
