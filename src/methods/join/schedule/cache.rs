//! Building a tile's lists, and holding them while its work is done.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::plan::{JoinPlan, ListId};
use super::tile::Tile;
use crate::error::Error;
use crate::methods::join::lists::spec::List;
use crate::run::pool::Pool;

/// The lists in memory, shared by all threads.
#[derive(Default)]
pub struct ListCache(FxHashMap<ListId, List>);

impl ListCache {
    /// Drops the lists that a tile does not need, and then builds those that it lacks. It tells `built` how long each took.
    pub fn switch_to(
        &mut self,
        plan: &JoinPlan,
        tile: &Tile,
        room: u64,
        pool: &Pool,
        built: impl Fn(ListId, Duration) + Sync,
    ) -> Result<(), Error> {
        let mut old = std::mem::take(&mut self.0);
        self.0 = tile.lists.iter().filter_map(|id| old.remove_entry(id)).collect();
        Self(old).clear(pool)?;
        let missing: Vec<ListId> = tile.fresh.iter().copied().filter(|id| !self.0.contains_key(id)).collect();
        self.add(build_lists(plan, &missing, room - tile.footprint.kept, pool, built)?);
        Ok(())
    }

    pub fn add(&mut self, lists: Vec<(ListId, List)>) {
        self.0.extend(lists);
    }

    /// Frees the lists on all threads: on a large machine, one thread would hold up the rest.
    pub fn clear(self, pool: &Pool) -> Result<(), Error> {
        let lists: Vec<_> = self.0.into_values().map(|list| Mutex::new(Some(list))).collect();
        pool.share(lists.len(), pool.threads(), |(): &mut (), i| {
            *lists[i].lock().expect("no worker panics") = None;
            Ok(())
        })
    }

    pub fn list(&self, id: ListId) -> &List {
        &self.0[&id]
    }
}

/// Builds some lists, as many at once as `spare` bytes allow. It tells `built` how long each took.
pub fn build_lists(
    plan: &JoinPlan,
    ids: &[ListId],
    spare: u64,
    pool: &Pool,
    built: impl Fn(ListId, Duration) + Sync,
) -> Result<Vec<(ListId, List)>, Error> {
    let building = ids.iter().map(|&id| plan.footprint(id).building).fold(1, u64::max);
    pool.map(ids.len(), (spare / building) as usize, |i| {
        let began = Instant::now();
        let list = plan.build(ids[i], pool.helpers(), pool)?;
        built(ids[i], began.elapsed());
        Ok((ids[i], list))
    })
}
