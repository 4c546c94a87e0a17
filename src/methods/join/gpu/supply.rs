//! When the host builds which lists.
//!
//! It builds them in rounds, on a thread of its own, one round ahead of the copying. On the largest boards a tile
//! brings only a dozen new lists, which would leave most cores idle. So a round runs on into later tiles.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use super::fit::Fit;
use super::threads::alongside;
use crate::error::Error;
use crate::methods::join::lists::footprint::Footprint;
use crate::methods::join::lists::spec::List;
use crate::methods::join::schedule::cache::build_lists;
use crate::methods::join::schedule::plan::ListId;
use crate::methods::join::schedule::tile::Tile;
use crate::run::pool::Pool;

/// The tiles that are cut before their turn, at most.
const MOST_AHEAD: usize = 32;

/// Lists that the host holds at once.
#[derive(Default)]
pub struct Round {
    pub lists: Vec<ListId>,
    pub footprint: Footprint,
    /// The bytes of the round before, if that may still be held while this one is built. Otherwise this one waits.
    pub beside: Option<u64>,
}

impl Round {
    /// What is left of the host's room for the building itself.
    pub fn spare(&self, room: u64) -> u64 {
        room.saturating_sub(self.footprint.kept + self.beside.unwrap_or(0))
    }
}

/// What the builder hands over. Either is taken only once the round before has been used up.
enum Handover {
    Round(Vec<(ListId, List)>),
    /// The builder waits for that, because the host has no room for both rounds.
    Barrier,
}

/// Tiles and their fresh lists, as the host makes them.
pub struct Supplied {
    tiles: Receiver<Tile>,
    rounds: Receiver<Handover>,
    /// What is left of the last round.
    built: Vec<(ListId, List)>,
}

impl Supplied {
    /// There is none after the last, or after a failure, which [`supply`] reports.
    pub fn next_tile(&self) -> Option<Tile> {
        self.tiles.recv().ok()
    }

    /// The next fresh lists: at least one, and at most `wanted`.
    pub fn next_lists(&mut self, wanted: usize) -> Result<Vec<(ListId, List)>, Error> {
        while self.built.is_empty() {
            match self.rounds.recv().map_err(|_| Error::Cancelled)? {
                Handover::Round(lists) => self.built = lists,
                Handover::Barrier => {}
            }
        }
        Ok(self.built.drain(..wanted.min(self.built.len())).collect())
    }
}

/// Cuts some tasks into tiles and builds their lists, while `consume` takes them. It tells `built` how long each took.
pub fn supply(
    fit: &Fit,
    tasks: &[usize],
    pool: &Pool,
    built: impl Fn(ListId, Duration) + Sync,
    consume: impl FnOnce(Supplied) -> Result<(), Error>,
) -> Result<(), Error> {
    let (tile_sender, tiles) = sync_channel(MOST_AHEAD);
    // With no room in this channel, a round is handed over only when the one before has been used up.
    let (round_sender, rounds) = sync_channel(0);
    let built = &built;
    let produce = move || {
        for delivery in deliveries(fit, tasks, pool) {
            let Delivery { tile, rounds } = delivery?;
            tile_sender.send(tile).map_err(|_| Error::Cancelled)?;
            for round in rounds {
                if round.beside.is_none() {
                    round_sender.send(Handover::Barrier).map_err(|_| Error::Cancelled)?;
                }
                let lists = build_lists(&fit.plan, &round.lists, round.spare(fit.room), pool, built)?;
                round_sender.send(Handover::Round(lists)).map_err(|_| Error::Cancelled)?;
            }
        }
        Ok(())
    };
    let consume = || consume(Supplied { tiles, rounds, built: Vec::new() }).inspect_err(|_| pool.halt().fail());
    alongside([produce], pool.halt(), consume).map(drop)
}

/// A tile, and the rounds that begin with one of its fresh lists. Earlier rounds may have built its first ones.
pub struct Delivery {
    pub tile: Tile,
    pub rounds: Vec<Round>,
}

/// The deliveries of some tasks, in order. The rounds' lists, end to end, are the tiles' fresh lists, end to end.
pub fn deliveries<'a>(
    fit: &'a Fit,
    tasks: &[usize],
    pool: &'a Pool,
) -> impl Iterator<Item = Result<Delivery, Error>> + use<'a> {
    let mut supply = Supply {
        fit,
        threads: pool.threads(),
        tiles: fit.limits.tiles(&fit.plan, tasks, pool),
        ahead: VecDeque::new(),
        unbuilt: VecDeque::new(),
        undelivered: 0,
        last_round_bytes: 0,
    };
    std::iter::from_fn(move || supply.next_delivery().transpose())
}

struct Supply<'a, Tiles> {
    fit: &'a Fit,
    threads: usize,
    tiles: Tiles,
    /// The tiles that are cut but not delivered.
    ahead: VecDeque<Tile>,
    /// Their fresh lists that are in no round yet.
    unbuilt: VecDeque<ListId>,
    /// The lists in rounds so far that belong to those tiles.
    undelivered: usize,
    last_round_bytes: u64,
}

impl<Tiles: Iterator<Item = Result<Tile, Error>>> Supply<'_, Tiles> {
    /// Says whether there was another.
    fn cut_tile(&mut self) -> Result<bool, Error> {
        let Some(mut tile) = self.tiles.next().transpose()? else { return Ok(false) };
        if !self.fit.holds_two_tiles {
            // The tile before is gone by the time that this one is loaded.
            tile.fresh = self.fit.plan.slowest_first(tile.lists.iter().copied());
        }
        self.unbuilt.extend(&tile.fresh);
        self.ahead.push_back(tile);
        Ok(true)
    }

    fn next_delivery(&mut self) -> Result<Option<Delivery>, Error> {
        if self.ahead.is_empty() {
            self.cut_tile()?;
        }
        let Some(tile) = self.ahead.pop_front() else { return Ok(None) };
        let mut rounds = Vec::new();
        while self.undelivered < tile.fresh.len() {
            let round = self.next_round(tile.fresh.len() - self.undelivered)?;
            self.undelivered += round.lists.len();
            rounds.push(round);
        }
        self.undelivered -= tile.fresh.len();
        Ok(Some(Delivery { tile, rounds }))
    }

    /// A round with the `needed` lists, as far as the memory allows, and more while some thread would have nothing to do.
    fn next_round(&mut self, needed: usize) -> Result<Round, Error> {
        let Fit { plan, room, .. } = self.fit;
        let mut round = Round::default();
        let mut cost = 0.0;
        let mut slowest: f64 = 0.0;
        while round.lists.len() < needed || cost < slowest * self.threads as f64 / 2.0 {
            while self.unbuilt.is_empty() && self.ahead.len() < MOST_AHEAD && self.cut_tile()? {}
            let Some(&id) = self.unbuilt.front() else { break };
            let grown = round.footprint.and(plan.footprint(id));
            if let Some(first) = round.lists.first() {
                // Two rounds take two thirds of the room, and leave the rest for the building. Wide trees need so
                // much of that that few can be built at once, so they go by themselves.
                let fits = 2 * grown.kept + grown.building.max(grown.kept) <= *room
                    && id.spec.is_wide() == first.spec.is_wide();
                let would_delay = round.lists.len() >= needed && plan.building_cost(id) > 2.0 * slowest;
                if !fits || would_delay {
                    break;
                }
            }
            if round.lists.len() < needed {
                slowest = slowest.max(plan.building_cost(id));
            }
            cost += plan.building_cost(id);
            round.footprint = grown;
            round.lists.extend(self.unbuilt.pop_front());
        }
        let Footprint { kept, building } = round.footprint;
        round.beside = Some(self.last_round_bytes).filter(|earlier| earlier + kept + building <= *room);
        self.last_round_bytes = kept;
        Ok(round)
    }
}
