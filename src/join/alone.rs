//! Counting one route by itself, with lists of its own: to time a sample, or to check a GPU.

use std::collections::hash_map::Entry;
use std::ops::Add;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::circle::Stretch;
use super::level::Level;
use super::list::{List, Recipe};
use super::route::{Join, Route, Tactics};
use super::table::Band;
use super::tuning::Tuning;
use super::workbench::{Piece, Workbench};
use crate::run::{Halt, Helpers, Stopped};
use crate::simd::Isa;

/// A real count pays for the first touch of its buffers only once. A sample this long hardly notices it.
const WARM_SECONDS: f64 = 0.1;

/// A route with its lists.
struct Alone<'a> {
    level: &'a Level,
    tuning: &'a Tuning,
    lists: FxHashMap<Recipe, List>,
    bench: Workbench,
    isa: Isa,
    halt: &'a Halt,
}

impl<'a> Alone<'a> {
    fn new(
        route: &Route,
        level: &'a Level,
        tuning: &'a Tuning,
        mut build: impl FnMut(Recipe) -> Result<List, Stopped>,
        isa: Isa,
        halt: &'a Halt,
    ) -> Result<Self, Stopped> {
        let mut lists = FxHashMap::default();
        for recipe in route.recipes() {
            if let Entry::Vacant(place) = lists.entry(recipe) {
                place.insert(build(recipe)?);
            }
        }
        Ok(Self { level, tuning, lists, bench: Workbench::default(), isa, halt })
    }

    /// The band's count, and the seconds that it took.
    fn count(&mut self, route: &Route, band: Band) -> Result<(u128, f64), Stopped> {
        let (began, &mut Self { level, tuning, ref lists, ref mut bench, isa, halt }) = (Instant::now(), self);
        let count = bench.count(&Piece { level, tuning, route, band, list: &|recipe| &lists[&recipe], isa, halt })?;
        Ok((count, began.elapsed().as_secs_f64()))
    }
}

/// The count of some groups of a route, from the lists that `build` makes.
#[cfg(feature = "cuda")]
pub fn count_alone(
    route: &Route,
    groups: std::ops::Range<usize>,
    level: &Level,
    tuning: &Tuning,
    build: impl FnMut(Recipe) -> Result<List, Stopped>,
    isa: Isa,
    halt: &Halt,
) -> Result<u128, Stopped> {
    Ok(Alone::new(route, level, tuning, build, isa, halt)?.count(route, Band { groups, ..route.whole })?.0)
}

/// What a random part of a route suggests about the whole of it.
pub struct Sample {
    pub count: f64,
    /// Without building the lists.
    pub seconds: f64,
    /// The seconds that building takes for each unit of its cost.
    pub building_pace: f64,
}

/// Counts one band of one stretch. Each is drawn in proportion to its size, and scaled up by the
/// inverse of that chance.
pub fn sample(
    mut route: Route,
    level: &Level,
    tactics: &Tactics,
    rng: &mut fastrand::Rng,
    isa: Isa,
    halt: &Halt,
) -> Result<Sample, Stopped> {
    let groups = tactics.band_groups(&route.whole, 1);
    let band =
        route.whole.cut(groups).nth(rng.usize(route.whole.groups.clone()) / groups).expect("each group has a band");
    let pairs =
        |join: &Join| join.recipes().iter().map(|recipe| recipe.lattice.expected_placements(level)).product::<f64>();
    let size = |stretch: &Stretch<Join>| stretch.lights.iter().chain(&stretch.heavy).map(pairs).fold(1.0, f64::add);
    let all: f64 = route.stretches.iter().map(size).sum();
    let mut point = rng.f64() * all;
    let is_drawn = |stretch| {
        point -= size(stretch);
        point < 0.0
    };
    let drawn = route.stretches.iter().position(is_drawn).unwrap_or(0);
    let scale = route.whole.groups.len() as f64 / band.groups.len() as f64 * all / size(&route.stretches[drawn]);
    if let Some(&light) = route.stretches[..drawn].iter().flat_map(|stretch| &stretch.lights).last() {
        route.members[0].opening = light;
    }
    route.stretches = vec![route.stretches.swap_remove(drawn)];

    let began = Instant::now();
    let build = |recipe: Recipe| recipe.build(level, &tactics.tuning, Helpers::NONE, halt);
    let mut alone = Alone::new(&route, level, &tactics.tuning, build, isa, halt)?;
    let building_pace = began.elapsed().as_secs_f64()
        / alone.lists.keys().map(|recipe| recipe.cost(level, &tactics.tuning)).sum::<f64>();
    let (count, mut seconds) = alone.count(&route, band.clone())?;
    if seconds < WARM_SECONDS {
        seconds = alone.count(&route, band.clone())?.1;
    }
    if tactics.slides && route.stretches[0].lights.last() != Some(&route.members[0].opening) {
        // The opening belongs to an earlier stretch.
        seconds -= alone.count(&Route { stretches: Vec::new(), ..route }, band)?.1.min(seconds);
    }
    Ok(Sample { count: count as f64 * scale / level.window_count() as f64, seconds: seconds * scale, building_pace })
}
