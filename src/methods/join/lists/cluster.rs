//! Gathering placements into leaves, within each of which they all take the same central diagonals.
//!
//! A query that takes any of those clashes with the whole leaf, and is never tested against it. A k-d
//! tree would give each placement to the first branch that fits it, and the last leaves of every branch
//! would share little. Here a branch hands its last third back, and other branches choose from those
//! again. At N = 24 that leaves about a third fewer queries to test.
//!
//! That goes one branch after another. So a list of very many leaves is first cut into branches as a k-d tree would,
//! which helpers can gather side by side, and what those hand back is cut again.

use super::partition::{Part, bring_forward, bring_forward_together, close_ranks};
use super::placements::Placement;
use crate::methods::join::geometry::diagonals::{CENTRAL, Diagonals, central};
use crate::run::control::{Halt, Stopped};
use crate::run::helpers::Helpers;

/// The placements looked at to choose a diagonal.
const SAMPLE: usize = 128;

/// Most leaves share only diagonals that are among this many of the longest.
const MOST_USED: u32 = 18;

/// From this many leaves, a list is shared with helpers. It is cut until no branch has more than a sixteenth of it, or
/// 512 leaves. At N = 26 that leaves up to 3% more queries to test than one thread would, and finer cuts up to 10%.
const SHARED_FROM: usize = 4096;
const BRANCHES: usize = 16;
const SMALL_BRANCH: usize = 512;

/// Orders the placements so that each run of `leaf` shares diagonals.
pub fn cluster(
    mut placements: &mut [Placement],
    leaf: usize,
    size: usize,
    helpers: Helpers,
    halt: &Halt,
) -> Result<(), Stopped> {
    let gatherer = Gatherer { leaf, size, helpers, halt };
    while helpers.are_there() && placements.len() >= SHARED_FROM * leaf {
        let gathered = gatherer.gather_side_by_side(placements)?;
        if gathered == 0 {
            break;
        }
        placements = &mut placements[gathered..];
    }
    gatherer.gather(placements, 0, 0).map(drop)
}

struct Gatherer<'a> {
    leaf: usize,
    size: usize,
    helpers: Helpers<'a>,
    halt: &'a Halt,
}

/// Placements that all take the diagonals `shared`.
struct Branch<'a> {
    placements: &'a mut [Placement],
    shared: u32,
}

impl Gatherer<'_> {
    /// One round of gathering by helpers. It brings whole leaves to the front, and says how many placements they hold.
    fn gather_side_by_side(&self, placements: &mut [Placement]) -> Result<usize, Stopped> {
        let largest = (placements.len() / BRANCHES).max(SMALL_BRANCH * self.leaf);
        let branches = self.cut(Branch { placements, shared: 0 }, largest)?;
        let parts = self.helpers.map(branches, |Branch { placements, shared }| {
            // Placements that share nothing yet have better chances in the next round.
            let wanted = if shared == 0 { 0 } else { self.gather(placements, shared, placements.len() / 3)? };
            Ok(Part { items: placements, wanted })
        });
        close_ranks(parts.into_iter().collect::<Result<_, _>>()?, self.helpers, self.halt)
    }

    /// Cuts a branch until none is larger than `largest`. Every cut is between two leaves.
    fn cut<'a>(&self, branch: Branch<'a>, largest: usize) -> Result<Vec<Branch<'a>>, Stopped> {
        let Branch { placements, shared } = branch;
        if placements.len() <= largest {
            return Ok(vec![Branch { placements, shared }]);
        }
        let diagonal = best_diagonal(sample(placements, shared), SAMPLE / 8, self.size).unwrap_or(0);
        let takes = |own: &Placement| central(own.diagonals) & diagonal != 0;
        let takers = bring_forward_together(placements, takes, self.helpers, self.halt)?;
        let takers = takers - takers % self.leaf;
        if takers == 0 {
            return Ok(vec![Branch { placements, shared }]);
        }
        let (takers, others) = placements.split_at_mut(takers);
        let halves =
            vec![Branch { placements: takers, shared: shared | diagonal }, Branch { placements: others, shared }];
        let halves = self.helpers.map(halves, |half| self.cut(half, largest));
        Ok(halves.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// Brings whole leaves to the front, until about `handed_back` placements are left, and says how many the leaves
    /// hold. All take `shared`.
    fn gather(&self, placements: &mut [Placement], shared: u32, handed_back: usize) -> Result<usize, Stopped> {
        let mut gathered = 0;
        let mut spent = shared;
        while placements.len() - gathered >= self.leaf.max(handed_back) {
            let rest = &mut placements[gathered..];
            let sample = sample(rest, spent);
            let least = (self.leaf * sample.len()).div_ceil(rest.len());
            let Some(diagonal) = best_diagonal(sample, least, self.size) else {
                if gathered == 0 {
                    // Placements with more diagonals have better chances elsewhere.
                    rest.select_nth_unstable_by_key(self.leaf - 1, |own| own.diagonals.central(MOST_USED).count_ones());
                    gathered = self.leaf;
                }
                break;
            };
            let takers = bring_forward(rest, |own| central(own.diagonals) & diagonal != 0, self.halt)?;
            if takers < self.leaf {
                spent |= diagonal;
            } else {
                gathered += self.gather(&mut rest[..takers], shared | diagonal, takers / 3)?;
            }
        }
        Ok(gathered)
    }
}

/// The central diagonals that all these placements take.
pub fn common_to(placements: &[Placement]) -> u32 {
    central(placements.iter().fold(Diagonals::ALL, |common, placement| common.and(placement.diagonals)))
}

/// The central diagonals of evenly spaced placements, less some.
fn sample(placements: &[Placement], spent: u32) -> impl ExactSizeIterator<Item = u32> {
    placements.iter().step_by(placements.len().div_ceil(SAMPLE)).map(move |own| central(own.diagonals) & !spent)
}

/// For each bit, how many of these masks have it. It counts eight bits at once, in the bytes of a word.
fn count_takers(mut masks: impl ExactSizeIterator<Item = u32>) -> [u32; 32] {
    /// Byte i of an entry is bit i of its index.
    const SPREAD: [u64; 256] = {
        let mut table = [0; 256];
        let mut index = 1;
        while index < 256 {
            table[index] = table[index / 2] << 8 | index as u64 & 1;
            index += 1;
        }
        table
    };
    let mut takers = [0; 32];
    while masks.len() > 0 {
        let mut counts = [0u64; 4];
        // No more than a byte can count.
        for mask in masks.by_ref().take(u8::MAX.into()) {
            counts.iter_mut().zip(mask.to_le_bytes()).for_each(|(counts, byte)| *counts += SPREAD[usize::from(byte)]);
        }
        takers.iter_mut().zip(bytemuck::cast::<_, [u8; 32]>(counts)).for_each(|(sum, count)| *sum += u32::from(count));
    }
    takers
}

/// Of the central diagonals that `least` of these masks have, the one that should skip the most queries.
pub fn best_diagonal(masks: impl ExactSizeIterator<Item = u32>, least: usize, size: usize) -> Option<u32> {
    let takers = count_takers(masks);
    // Queries take a diagonal about in proportion to its length, which is N less half its place from the top.
    let length = |bit: usize| (2 * size + bit).saturating_sub(32).max(1);
    let common = (32 - CENTRAL as usize..32).filter(|&bit| takers[bit] as usize >= least);
    common.max_by_key(|&bit| takers[bit] as usize * length(bit)).map(|bit| 1 << bit)
}
