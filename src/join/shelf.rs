//! Building a tile's lists, and holding them while its units are counted.

use std::collections::HashMap;
use std::sync::Mutex;

use super::lattice::Lattice;
use super::layout::Layout;
use super::list::{List, Shape};
use super::tile::{ListKey, Tile};
use crate::Error;
use crate::run::Crew;

/// The lists in memory, shared by all threads.
#[derive(Default)]
pub struct Shelf(HashMap<ListKey, List>);

impl Shelf {
    /// Makes these the tile's lists: drops the others first, then builds those that are missing,
    /// as many at once as `spare` bytes allow.
    pub fn stock(&mut self, tile: &Tile, layout: &Layout, shape: Shape, spare: u64, crew: &Crew) -> Result<(), Error> {
        let mut old = std::mem::take(&mut self.0);
        self.0 = tile.lists.iter().filter_map(|(key, _)| old.remove_entry(key)).collect();
        Self(old).clear(crew)?;
        let missing: Vec<_> = tile.lists.iter().filter(|(key, _)| !self.0.contains_key(key)).collect();
        let built = crew.map(missing.len(), tile.builders(spare, crew), |i| {
            let key = missing[i].0;
            Ok((key, key.lattice.build(&layout.levels[key.level], shape, crew.halt())?))
        })?;
        self.0.extend(built);
        Ok(())
    }

    /// Frees the lists on all threads: on a large machine, one thread would hold up the rest.
    pub fn clear(self, crew: &Crew) -> Result<(), Error> {
        let lists: Vec<_> = self.0.into_values().map(|list| Mutex::new(Some(list))).collect();
        crew.share(lists.len(), crew.threads(), |(): &mut (), i| {
            *lists[i].lock().expect("no worker panics") = None;
            Ok(())
        })
    }

    pub fn list(&self, level: usize, lattice: Lattice) -> &List {
        &self.0[&ListKey { level, lattice }]
    }
}
