//! The counting sort behind every list. It polls for a stop, as one list can take seconds.

use super::placements::Placement;
use crate::run::control::{Halt, Stopped};

/// Placements handled between polls.
pub const POLL_EVERY: usize = 1 << 16;

/// How many placements have each key below `keys`.
#[inline(always)]
pub fn histogram(
    placements: &[Placement],
    keys: usize,
    key: impl Fn(&Placement) -> usize,
    halt: &Halt,
) -> Result<Vec<u32>, Stopped> {
    let mut counts = vec![0; keys];
    for batch in placements.chunks(POLL_EVERY) {
        halt.check()?;
        batch.iter().for_each(|placement| counts[key(placement)] += 1);
    }
    Ok(counts)
}

/// Where each run of these lengths starts, and then where the last one ends. No list reaches 2^32:
/// the longest at N = 32 has about 10^9 placements.
pub fn starts(lengths: &[u32]) -> Vec<u32> {
    let mut end = 0;
    let ends = lengths.iter().map(|length| {
        end += length;
        end
    });
    std::iter::once(0).chain(ends).collect()
}

/// Hands `put` each placement with its position, given where each key's run starts.
#[inline(always)]
pub fn scatter(
    placements: &[Placement],
    starts: &[u32],
    key: impl Fn(&Placement) -> usize,
    mut put: impl FnMut(usize, &Placement),
    halt: &Halt,
) -> Result<(), Stopped> {
    let mut next = starts.to_vec();
    for batch in placements.chunks(POLL_EVERY) {
        halt.check()?;
        for placement in batch {
            let position = &mut next[key(placement)];
            put(*position as usize, placement);
            *position += 1;
        }
    }
    Ok(())
}

/// `len` zeroed values.
pub fn zeroed<T: bytemuck::Zeroable + Copy>(len: usize, halt: &Halt) -> Result<Vec<T>, Stopped> {
    let mut values = Vec::with_capacity(len);
    while values.len() < len {
        halt.check()?;
        values.resize(len.min(values.len() + (POLL_EVERY * 64).div_ceil(size_of::<T>())), T::zeroed());
    }
    Ok(values)
}
