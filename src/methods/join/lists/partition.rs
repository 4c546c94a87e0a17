//! Bringing some items of a slice to its front, in place.

use super::sort::POLL_EVERY;
use crate::run::control::{Halt, Stopped};
use crate::run::helpers::Helpers;

/// The items that one helper takes at a time.
const PART: usize = 1 << 18;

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

/// The same as [`bring_forward`], for a slice that is long enough to share.
pub fn bring_forward_together<T: Send>(
    items: &mut [T],
    is_wanted: impl Fn(&T) -> bool + Send + Sync,
    helpers: Helpers,
    halt: &Halt,
) -> Result<usize, Stopped> {
    let parts = helpers.map(items.chunks_mut(PART).collect(), |items| {
        let wanted = bring_forward(items, &is_wanted, halt)?;
        Ok(Part { items, wanted })
    });
    close_ranks(parts.into_iter().collect::<Result<_, _>>()?, helpers, halt)
}

/// A run of a slice, with its wanted items at its own front.
pub struct Part<'a, T> {
    pub items: &'a mut [T],
    pub wanted: usize,
}

/// Brings the wanted items of neighbouring parts to the front of them all, and says how many there are. If all the
/// parts' lengths are multiples of some number, items move in whole runs of that many.
pub fn close_ranks<T: Send>(parts: Vec<Part<T>>, helpers: Helpers, halt: &Halt) -> Result<usize, Stopped> {
    let total: usize = parts.iter().map(|part| part.wanted).sum();
    // Unwanted items before the boundary are holes, and wanted ones after it are strays.
    let mut holes = Vec::new();
    let mut strays = Vec::new();
    let mut start = 0;
    for Part { items, wanted } in parts {
        let before_boundary = total.saturating_sub(start).min(items.len());
        start += items.len();
        if wanted < before_boundary {
            holes.push(&mut items[wanted..before_boundary]);
        } else if wanted > before_boundary {
            strays.push(&mut items[before_boundary..wanted]);
        }
    }

    let mut swaps = Vec::new();
    while let (Some(hole), Some(stray)) = (holes.pop(), strays.pop()) {
        let len = hole.len().min(stray.len());
        let (hole, rest_of_hole) = hole.split_at_mut(len);
        let (stray, rest_of_stray) = stray.split_at_mut(len);
        swaps.push((hole, stray));
        holes.extend(Some(rest_of_hole).filter(|rest| !rest.is_empty()));
        strays.extend(Some(rest_of_stray).filter(|rest| !rest.is_empty()));
    }
    let swapped = helpers.map(swaps, |(hole, stray)| halt.check().map(|()| hole.swap_with_slice(stray)));
    swapped.into_iter().collect::<Result<(), _>>().map(|()| total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closing_ranks_keeps_every_item_and_every_run_whole() {
        const RUN: usize = 3;
        let mut rng = fastrand::Rng::with_seed(21);
        for _ in 0..200 {
            let lengths: Vec<usize> = (0..rng.usize(..8)).map(|_| RUN * rng.usize(..6)).collect();
            let mut items: Vec<usize> = (0..lengths.iter().sum()).collect();
            let mut rest = &mut items[..];
            let mut parts = Vec::new();
            let mut expected = Vec::new();
            for len in lengths {
                let items = rest.split_off_mut(..len).unwrap();
                let wanted = RUN * rng.usize(..=len / RUN);
                expected.extend_from_slice(&items[..wanted]);
                parts.push(Part { items, wanted });
            }
            let wanted = close_ranks(parts, Helpers::NONE, &Halt::default()).unwrap();
            assert!(items.chunks(RUN).all(|run| run == [run[0], run[0] + 1, run[0] + 2]));
            items[..wanted].sort_unstable();
            assert_eq!(items[..wanted], expected);
            items.sort_unstable();
            assert!(items.iter().copied().eq(0..items.len()));
        }
    }
}
