//! Gathering lanes into blocks, within each of which they all take the same central diagonal.
//!
//! A lane holds up to eight placements of one column set, and a set has only a few lanes. So there is little to choose
//! from, but most blocks can share one long diagonal, and that spares them a third of the queries.

use std::ops::Range;

use super::partition::bring_forward;
use super::placements::Placement;
use crate::methods::join::geometry::diagonals::central;
use crate::run::control::{Halt, Stopped};

/// The slots in a lane: one byte of a block.
pub const LANE: usize = 8;

/// Few placements are left that take any diagonal but this many of the longest. Sharing two at once gained nothing.
pub const FILTERS: u32 = 12;

/// Lanes whose placements all take one central diagonal, or else the rest.
pub struct LaneRun {
    pub common: u32,
    /// Each is a range of the placements.
    pub lanes: Vec<Range<usize>>,
}

/// Reorders the placements within each of `sets`, which are the ranges of the column sets. Every run but the last fills
/// whole blocks of `in_block` lanes, and there are no more lanes than the sets need in any case.
pub fn gather_lanes(
    placements: &mut [Placement],
    mut sets: Vec<Range<usize>>,
    in_block: usize,
    filters: u32,
    halt: &Halt,
) -> Result<Vec<LaneRun>, Stopped> {
    let mut runs = Vec::new();
    for common in (0..filters).map(|place| 1 << (u32::BITS - 1 - place)) {
        halt.check()?;
        let takes = |placement: &Placement| central(placement.diagonals) & common != 0;
        let spare = |set: &Range<usize>| {
            spare_lanes(placements[set.clone()].iter().filter(|own| takes(own)).count(), set.len())
        };
        let available: Vec<usize> = sets.iter().map(spare).collect();
        let mut missing = available.iter().sum::<usize>() / in_block * in_block;
        let mut lanes = Vec::with_capacity(missing);
        for (set, available) in sets.iter_mut().zip(available) {
            let count = available.min(missing);
            if count == 0 {
                continue;
            }
            let takers = bring_forward(&mut placements[set.clone()], takes, halt)?;
            let end = set.start + takers.min(count * LANE);
            lanes.extend(lanes_of(set.start..end));
            set.start = end;
            missing -= count;
        }
        if !lanes.is_empty() {
            runs.push(LaneRun { common, lanes });
        }
    }
    runs.push(LaneRun { common: 0, lanes: sets.into_iter().flat_map(lanes_of).collect() });
    Ok(runs)
}

/// The lanes that `takers` of a set's `len` placements can have to themselves, without its needing one more.
fn spare_lanes(takers: usize, len: usize) -> usize {
    takers / LANE + usize::from((1..=takers % LANE).contains(&(len % LANE)))
}

fn lanes_of(set: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    set.clone().step_by(LANE).map(move |start| start..set.end.min(start + LANE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::join::geometry::diagonals::Diagonals;

    #[test]
    fn lanes_keep_to_their_sets_and_their_diagonals_and_are_no_more_than_before() {
        let mut rng = fastrand::Rng::with_seed(8);
        let mut placements = Vec::new();
        let mut sets = Vec::new();
        for column_set in 0..300 {
            let start = placements.len();
            let len = rng.usize(..70);
            let draw = |_| Placement { diagonals: Diagonals(rng.u64(..) & rng.u64(..)), column_set, pairs: [0; 6] };
            placements.extend((0..len).map(draw));
            sets.push(start..start + len);
        }
        let fewest_lanes: usize = sets.iter().map(|set| set.len().div_ceil(LANE)).sum();
        let mut expected = Vec::from_iter(placements.iter().map(|own| (own.column_set, own.diagonals.0)));

        let runs = gather_lanes(&mut placements, sets, 64, FILTERS, &Halt::default()).unwrap();
        let (rest, filtered) = runs.split_last().unwrap();
        assert!(filtered.iter().all(|run| run.lanes.len() % 64 == 0) && rest.lanes.len() < fewest_lanes / 2);
        assert_eq!(runs.iter().map(|run| run.lanes.len()).sum::<usize>(), fewest_lanes);
        let mut found = Vec::new();
        for (common, lane) in runs.iter().flat_map(|run| run.lanes.iter().map(|lane| (run.common, lane))) {
            let lane = &placements[lane.clone()];
            assert!(lane.len() <= LANE && lane.iter().all(|own| own.column_set == lane[0].column_set));
            assert!(lane.iter().all(|own| central(own.diagonals) & common == common));
            found.extend(lane.iter().map(|own| (own.column_set, own.diagonals.0)));
        }
        expected.sort_unstable();
        found.sort_unstable();
        assert!(found == expected);
    }
}
