//! All eight symmetries, from the queens on the board's edges.
//!
//! Each edge holds exactly one queen, and a symmetry maps borders to borders. So it is enough to
//! search one border of each symmetric set, weighted by the size of the set. No solution is ever
//! inspected.

use super::position::Position;
use crate::board::square::Square;

/// The columns of the top and bottom rows' queens, and the rows of the left and right columns'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Border {
    top: usize,
    bottom: usize,
    left: usize,
    right: usize,
}

impl Border {
    /// The kept borders that start with these queens, in order, each with its weight. Some hold
    /// queens that attack each other.
    pub fn kept(size: usize, top: usize, bottom: usize) -> impl Iterator<Item = (Self, u8)> {
        let last = size - 1;
        // The most central top queen cuts the most from the first rows, where it saves the most.
        let off_centre = move |line: usize| (2 * line).abs_diff(last);
        let lines = (0..size)
            .filter(move |&line| off_centre(top) <= off_centre(line).min(off_centre(bottom)) && 2 * top <= last);
        let all = lines.clone().flat_map(move |left| lines.clone().map(move |right| Self { top, bottom, left, right }));
        all.filter_map(move |border| {
            let images = border.images(last);
            let is_kept = images.iter().all(|image| (off_centre(top), border) <= (off_centre(image.top), *image));
            is_kept.then(|| (border, (images.len() / images.iter().filter(|&&image| image == border).count()) as u8))
        })
    }

    fn images(self, last: usize) -> [Self; 8] {
        let mirror = |b: Self| Self { top: last - b.top, bottom: last - b.bottom, left: b.right, right: b.left };
        let mut image = self;
        // Alternate reflections walk round all eight.
        std::array::from_fn(|step| {
            image = if step % 2 == 0 { mirror(image) } else { image.transposed() };
            image
        })
    }

    pub fn transposed(self) -> Self {
        Self { top: self.left, bottom: self.right, left: self.top, right: self.bottom }
    }

    /// The board with these queens on it; `None` if they attack each other.
    pub fn position(self, size: usize) -> Option<Position> {
        let last = size - 1;
        let queens = [(0, self.top), (last, self.bottom), (self.left, 0), (self.right, last)];
        // A queen in a corner serves two edges.
        let mut distinct = (0..4).filter(|&i| !queens[..i].contains(&queens[i])).map(|i| queens[i]);
        distinct.try_fold(Position::empty(size), |position, (row, column)| position.try_with(Square { row, column }))
    }
}
