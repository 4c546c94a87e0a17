//! Timing a random part of a route, for estimates.

use cpu_time::ThreadTime;

use super::lone_route::LoneRoute;
use crate::methods::join::geometry::circle::HeavyPattern;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::spec::{Join, List, ListSpec};
use crate::methods::join::schedule::route::{Joins, Route, RouteUnit};
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::run::control::Stopped;

/// A real count pays for the first touch of its buffers only once. A sample this long hardly notices it.
const WARM_SECONDS: f64 = 0.1;

/// What a random part of a route suggests about the whole of it.
pub struct Sample {
    pub count: f64,
    /// The time to count it, without building the lists.
    pub seconds: f64,
    /// The seconds that building takes for each unit of its cost.
    pub building_pace: f64,
    /// The time of all that it counted, once over and not scaled up.
    pub own_seconds: f64,
    /// The groups in its band, and the row sets in its heavy tree.
    pub groups: usize,
    pub row_sets: usize,
    /// Whether narrow cells were too small, so that something was counted twice.
    pub was_repeated: bool,
}

impl Sample {
    /// What it suggests about `factor` times as much work.
    pub fn times(self, factor: f64) -> Self {
        Self { count: self.count * factor, seconds: self.seconds * factor, ..self }
    }
}

/// Counts one band of one heavy pattern. Each is drawn in proportion to its size, and scaled up by the
/// inverse of that chance.
pub fn take_sample(
    mut route: Route,
    level: &Level,
    strategy: &LevelStrategy,
    lone: &mut LoneRoute,
    build: impl FnMut(ListSpec) -> Result<List, Stopped>,
    rng: &mut fastrand::Rng,
) -> Result<Sample, Stopped> {
    let groups = strategy.band_groups(&route.whole, 1);
    let drawn_group = rng.usize(route.whole.groups.clone());
    let band = route.whole.cut(groups).nth(drawn_group / groups).expect("each group has a band");
    let band_chance = band.groups.len() as f64 / route.whole.groups.len() as f64;
    let pattern_chance = match &mut route.joins {
        Joins::Circle { unit, patterns } => keep_one_pattern(unit, patterns, level, rng),
        Joins::Rows { .. } | Joins::BySquare { .. } => 1.0,
    };
    let scale = 1.0 / (band_chance * pattern_chance);

    let began = ThreadTime::now();
    let building_cost = lone.load(&route, build)?;
    let building_pace = if building_cost > 0.0 { began.elapsed().as_secs_f64() / building_cost } else { 0.0 };

    let mut timed = |route: &Route| {
        let began = ThreadTime::now();
        lone.count(route, band.clone()).map(|count| (count, began.elapsed().as_secs_f64()))
    };
    let (count, mut seconds) = timed(&route)?;
    if seconds < WARM_SECONDS {
        (_, seconds) = timed(&route)?;
    }
    let mut own_seconds = seconds;
    if let Joins::Circle { unit, patterns } = &mut route.joins
        && patterns[0].lights.last() != Some(&unit.first_light)
    {
        // The time of the first light join belongs to an earlier pattern.
        patterns.clear();
        let (_, first_light) = timed(&route)?;
        own_seconds += first_light;
        seconds -= first_light.min(seconds);
    }
    Ok(Sample {
        count: count as f64 * scale / level.window_count() as f64,
        seconds: seconds * scale,
        building_pace,
        own_seconds,
        groups: band.groups.len(),
        row_sets: band.units,
        was_repeated: lone.repeats() > 0,
    })
}

/// Cuts a circle down to one of its heavy patterns, and says what chance that one had.
fn keep_one_pattern(
    circle: &mut RouteUnit,
    patterns: &mut Vec<HeavyPattern<Join>>,
    level: &Level,
    rng: &mut fastrand::Rng,
) -> f64 {
    let pairs = |join: &Join| join.specs().iter().map(|spec| spec.lattice.expected_placements(level)).product::<f64>();
    let size = |pattern: &HeavyPattern<Join>| 1.0 + pattern.lights.iter().chain(&pattern.heavy).map(pairs).sum::<f64>();
    let sizes: Vec<f64> = patterns.iter().map(size).collect();
    let all: f64 = sizes.iter().sum();
    let mut point = rng.f64() * all;
    let is_drawn = |size: &f64| {
        point -= size;
        point < 0.0
    };
    let drawn = sizes.iter().position(is_drawn).unwrap_or(0);

    if let Some(&light) = patterns[..drawn].iter().flat_map(|pattern| &pattern.lights).last() {
        circle.first_light = light;
    }
    *patterns = vec![patterns.swap_remove(drawn)];
    sizes[drawn] / all
}
