//! Indices whose bounds are checked once, for loops that use them many times.

/// Positions in slices of one length.
pub struct Picks<const N: usize> {
    /// Each is below `len`.
    positions: [u16; N],
    len: usize,
}

impl<const N: usize> Picks<N> {
    /// Any position past `last` is taken as that.
    #[inline(always)]
    pub fn up_to(last: u16, wanted: &[u16; N]) -> Self {
        let mut positions = *wanted;
        for position in &mut positions {
            *position = last.min(*position);
        }
        Self { positions, len: usize::from(last) + 1 }
    }

    /// The item that each pick finds in a slice, which must reach to the last position.
    #[inline(always)]
    pub fn within<'a, T>(&'a self, items: &'a [T]) -> impl Fn(usize) -> &'a T + Copy {
        let items = &items[..self.len];
        // SAFETY: every position is below `len`, which is the length of `items`.
        move |pick| unsafe { items.get_unchecked(usize::from(self.positions[pick])) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_past_the_last_position_find_the_last_item() {
        let picks = Picks::up_to(2, &[1, 2, 3, u16::MAX, 0]);
        assert_eq!([0, 1, 2, 3, 4].map(picks.within(b"abcd")), b"bccca".each_ref());
    }

    #[test]
    #[should_panic(expected = "out of range")]
    fn a_slice_that_ends_before_the_last_position_is_refused() {
        let _ = Picks::up_to(2, &[0]).within(b"ab");
    }
}
