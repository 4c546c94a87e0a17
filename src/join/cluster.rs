//! Gathering placements into leaves whose members all take the same central diagonals.
//!
//! A query that takes any of those clashes with the whole leaf, and is never tested against it. A k-d
//! tree would give each placement to the first branch that fits it, and the last leaves of every branch
//! would share little. Here a branch hands its last third back, and other branches choose from those
//! again. At N = 24 that leaves about a third fewer queries to test.

use super::lattice::Placement;
use super::queries::{CENTRAL, central};
use super::sort::POLL_EVERY;
use crate::run::{Halt, Stopped};

/// The placements looked at to choose a diagonal.
const SAMPLE: usize = 128;

/// Most leaves share only diagonals that are among so many of the longest.
const MOST_USED: u32 = 18;

/// Orders the placements so that each run of `leaf` shares diagonals.
pub fn cluster(placements: &mut [Placement], leaf: usize, size: usize, halt: &Halt) -> Result<(), Stopped> {
    Gatherer { leaf, size, halt }.gather(placements, 0).map(drop)
}

struct Gatherer<'a> {
    leaf: usize,
    size: usize,
    halt: &'a Halt,
}

impl Gatherer<'_> {
    /// Brings whole leaves to the front, and says how many placements they hold. All take `shared`.
    fn gather(&self, placements: &mut [Placement], shared: u32) -> Result<usize, Stopped> {
        let handed_back = if shared == 0 { 0 } else { placements.len() / 3 };
        let (mut gathered, mut spent) = (0, shared);
        while placements.len() - gathered >= self.leaf.max(handed_back) {
            let rest = &mut placements[gathered..];
            let sample = rest.iter().step_by(rest.len().div_ceil(SAMPLE)).map(|own| central(own.diagonals) & !spent);
            let least = (self.leaf * sample.len()).div_ceil(rest.len());
            let Some(diagonal) = best_diagonal(sample, least, self.size) else {
                if gathered == 0 {
                    // Those with more diagonals have better chances elsewhere.
                    rest.select_nth_unstable_by_key(self.leaf - 1, |own| own.diagonals.central(MOST_USED).count_ones());
                    gathered = self.leaf;
                }
                break;
            };
            let takers = bring_forward(rest, |own| central(own.diagonals) & diagonal != 0, self.halt)?;
            if takers < self.leaf {
                spent |= diagonal;
            } else {
                gathered += self.gather(&mut rest[..takers], shared | diagonal)?;
            }
        }
        Ok(gathered)
    }
}

/// Of the central diagonals that `least` of these masks have, the one that should skip the most queries.
pub fn best_diagonal(masks: impl Iterator<Item = u32>, least: usize, size: usize) -> Option<u32> {
    let mut takers = [0u32; 32];
    for mask in masks {
        for (bit, takers) in takers.iter_mut().enumerate() {
            *takers += u32::from(mask & 1 << bit != 0);
        }
    }
    // Queries take a diagonal about in proportion to its length, which is N less half its place from the top.
    let length = |bit: usize| (2 * size + bit).saturating_sub(32).max(1);
    let common = (32 - CENTRAL as usize..32).filter(|&bit| takers[bit] as usize >= least);
    common.max_by_key(|&bit| takers[bit] as usize * length(bit)).map(|bit| 1 << bit)
}

/// Brings the items that are wanted to the front, and says how many there are.
pub fn bring_forward<T>(items: &mut [T], is_wanted: impl Fn(&T) -> bool, halt: &Halt) -> Result<usize, Stopped> {
    let mut wanted = 0;
    for first in (0..items.len()).step_by(POLL_EVERY) {
        halt.check()?;
        for i in first..items.len().min(first + POLL_EVERY) {
            let step = usize::from(is_wanted(&items[i]));
            items.swap(wanted, i);
            wanted += step;
        }
    }
    Ok(wanted)
}
