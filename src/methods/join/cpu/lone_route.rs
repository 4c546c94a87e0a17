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
    /// Has `build` make each of the route's lists, once.
    pub fn new(
        route: &Route,
        level: &'a Level,
        tuning: &'a Tuning,
        mut build: impl FnMut(ListSpec) -> Result<List, Stopped>,
        isa: Isa,
        halt: &'a Halt,
    ) -> Result<Self, Stopped> {
        let mut lists = FxHashMap::default();
        for spec in route.specs() {
            if let Entry::Vacant(place) = lists.entry(spec) {
                place.insert(build(spec)?);
            }
        }
        Ok(Self { level, tuning, lists, counter: BandCounter::default(), isa, halt })
    }

    /// The expected cost of building its lists.
    pub fn building_cost(&self) -> f64 {
        self.lists.keys().map(|spec| spec.cost(self.level, self.tuning)).sum()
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
