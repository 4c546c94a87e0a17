//! How wide each heavy tree is on the CPU: as wide as the memory, the cache and the time to build it allow.

use crate::error::Error;
use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::footprint::Footprint;
use crate::methods::join::lists::queries::Queries;
use crate::methods::join::schedule::sampled::{SampledLengths, heavy_queries};
use crate::methods::join::schedule::strategy::LevelStrategy;
use crate::methods::join::tuning::Tuning;
use crate::run::pool::Pool;

/// What one route of a level needs.
#[derive(Clone, Copy)]
pub struct RouteNeeds {
    lists: u64,
    /// What a worker takes besides, to build those lists or to count them.
    worker: u64,
}

impl RouteNeeds {
    /// By the usual bounds.
    pub fn of(level: &Level, strategy: &LevelStrategy) -> Self {
        Self::with_lists(strategy.route_footprint(level), level, strategy)
    }

    fn with_lists(footprint: Footprint, level: &Level, strategy: &LevelStrategy) -> Self {
        Self { lists: footprint.kept, worker: footprint.building.max(strategy.worker_bytes(level)) }
    }

    pub fn total(&self) -> u64 {
        self.lists + self.worker
    }

    /// The part of `room` that a tile's lists get. The threads get what they can use of half the slack, and one
    /// always fits.
    pub fn tile_bytes(&self, room: u64, threads: usize) -> u64 {
        room - ((room - self.lists) / 2).clamp(self.worker, self.worker * threads as u64)
    }
}

/// A level's strategy, with the bounds that it keeps to.
pub struct LevelFit {
    pub strategy: LevelStrategy,
    pub lengths: SampledLengths,
    pub needs: RouteNeeds,
}

impl LevelFit {
    /// The fastest strategy that fits the room, and whose trees cost no more than `slowest_tree`.
    pub fn new(level: &Level, mut tuning: Tuning, room: u64, slowest_tree: f64, pool: &Pool) -> Result<Self, Error> {
        let mut fastest = LevelStrategy::new(level, tuning, |_| true);
        while fastest.width > 1 && (fastest.tree_cost(level) > slowest_tree || !fastest.fits_the_cache(level)) {
            tuning.widest = fastest.width / 2;
            fastest = LevelStrategy::new(level, tuning, |_| true);
        }
        // A wide tree leaves half for the lists of neighbouring routes, and for more workers.
        let routes_room = if level.slides { room } else { room / 2 };
        let strategy = LevelStrategy::new(level, tuning, |own| RouteNeeds::of(level, own).total() <= routes_room);
        if strategy.width < fastest.width
            && !level.is_constrained()
            && let Some(sampled) = Self::by_own_rows(level, fastest, room, pool)?
        {
            return Ok(sampled);
        }
        Ok(Self { needs: RouteNeeds::of(level, &strategy), strategy, lengths: SampledLengths::default() })
    }

    /// Halves each tree until a sample of its own placements shows that it fits. `None` if some tree never does.
    fn by_own_rows(level: &Level, mut strategy: LevelStrategy, room: u64, pool: &Pool) -> Result<Option<Self>, Error> {
        let lengths = SampledLengths::new(level, &strategy, pool)?;
        let all_queries = heavy_queries(level, &strategy).map(|spec| lengths.footprint(spec, level, &strategy));
        let queries = all_queries.fold(Footprint::default(), Footprint::or);
        let each = Queries::bytes_each(level.queens(level.heavy()).div_ceil(2));
        let in_group = (queries.kept / each as u64) as f64 / strategy.frame(level).all_groups() as f64;
        strategy.most_in_group = strategy.most_in_group.min(2.0 * in_group);

        // The other threads need room to count, or to build the queries that come next.
        let for_one = (queries.kept + queries.building).max(strategy.worker_bytes(level));
        let routes_room = room - (for_one * (pool.threads() as u64 - 1)).clamp(room / 16, room / 2);

        let row_sets = level.family(level.query_rows().other()).len();
        strategy.own_widths = vec![strategy.width as u8; row_sets];
        let mut largest_route = Footprint::default();
        let mut first = 0;
        while let Some(&width) = strategy.own_widths.get(first) {
            let tree = strategy.heavy_tree(level, first as Rank);
            let mut route = queries.and(strategy.light_footprint(level, tree.lattices(level).count()));
            for tree in strategy.twin_of(level, tree).into_iter().chain([tree]) {
                route = route.and(lengths.footprint(tree, level, &strategy));
            }
            if RouteNeeds::with_lists(route, level, &strategy).total() <= routes_room {
                largest_route = largest_route.or(route);
                first += usize::from(width);
            } else if width > 1 {
                strategy.own_widths[first..].iter_mut().take(width.into()).for_each(|own| *own = width / 2);
            } else {
                return Ok(None);
            }
        }
        // One tree may keep the most, and another need the most for building.
        let needs = RouteNeeds::with_lists(largest_route, level, &strategy);
        Ok((needs.total() <= room).then_some(Self { strategy, lengths, needs }))
    }
}
