//! Building a tile's lists, and holding them while its work is done.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::bundle::{Key, Routes};
use super::list::List;
use super::tile::Tile;
use crate::Error;
use crate::run::Crew;

/// The lists in memory, shared by all threads.
#[derive(Default)]
pub struct Shelf(FxHashMap<Key, List>);

impl Shelf {
    /// Makes these the lists of the next tile: drops the others first, then builds those that are missing.
    pub fn stock(
        &mut self,
        routes: &Routes,
        tile: &Tile,
        room: u64,
        crew: &Crew,
        built: impl Fn(Key, Duration) + Sync,
    ) -> Result<(), Error> {
        let mut old = std::mem::take(&mut self.0);
        self.0 = tile.lists.iter().filter_map(|key| old.remove_entry(key)).collect();
        Self(old).clear(crew)?;
        let missing: Vec<Key> = tile.fresh.iter().copied().filter(|key| !self.0.contains_key(key)).collect();
        self.add(build_lists(routes, &missing, room - tile.footprint.kept, crew, built)?);
        Ok(())
    }

    pub fn add(&mut self, lists: Vec<(Key, List)>) {
        self.0.extend(lists);
    }

    /// Frees the lists on all threads: on a large machine, one thread would hold up the rest.
    pub fn clear(self, crew: &Crew) -> Result<(), Error> {
        let lists: Vec<_> = self.0.into_values().map(|list| Mutex::new(Some(list))).collect();
        crew.share(lists.len(), crew.threads(), |(): &mut (), i| {
            *lists[i].lock().expect("no worker panics") = None;
            Ok(())
        })
    }

    pub fn list(&self, key: Key) -> &List {
        &self.0[&key]
    }
}

/// Builds as many at once as `spare` bytes allow. It tells `built` how long each took.
pub fn build_lists(
    routes: &Routes,
    keys: &[Key],
    spare: u64,
    crew: &Crew,
    built: impl Fn(Key, Duration) + Sync,
) -> Result<Vec<(Key, List)>, Error> {
    let building = keys.iter().map(|&key| routes.footprint(key).building).fold(1, u64::max);
    crew.map(keys.len(), (spare / building) as usize, |i| {
        let began = Instant::now();
        let list = routes.build(keys[i], crew)?;
        built(keys[i], began.elapsed());
        Ok((keys[i], list))
    })
}
