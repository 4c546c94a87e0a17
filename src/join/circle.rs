//! Sliding rows: the circles of scheme 2.
//!
//! Moving a colour's queens down together changes none of their attacks. So repeat a set of rows with
//! period N, and slide a window of N rows along it. Each step drops a row and adds one of the same
//! colour, and only that colour's table changes: the N windows take N joins, not 2N.
//!
//! Checkpoints depend on the weights here.

use super::lattice::Lattice;
use super::level::{Colour, Level, Unit};
use super::lines::Parity;

/// The windows in which the heavy colour keeps its pattern.
#[derive(Clone)]
pub struct Stretch<Join> {
    /// The light colour's patterns after the one that it has on entering.
    pub lights: Vec<Join>,
    /// `None` if the pattern is too narrow for any solution.
    pub heavy: Option<Join>,
}

impl Level {
    /// The window after one more step, whose first row is the last of this one.
    fn slide(&self, unit: Unit) -> Unit {
        Unit { even: self.family(Parity::Odd).rotated(unit.odd), odd: unit.even }
    }

    /// The row sets whose counts add up to this unit's: itself, or the N windows of its circle.
    pub fn windows(&self, unit: Unit) -> impl Iterator<Item = Unit> {
        std::iter::successors(Some(unit), |&window| Some(self.slide(window))).take(self.window_count())
    }

    pub fn window_count(&self) -> usize {
        if self.slides { self.size } else { 1 }
    }

    /// How many row sets a circle stands for; 0 unless the unit is the greatest of them.
    pub(super) fn circle_weight(&self, unit: Unit) -> u32 {
        let (family, is_middle) = (self.family(Parity::Odd), 4 * self.k == self.size);
        let turned = Unit { even: family.reversed(unit.odd), odd: family.reversed(unit.even) };
        let swap = |unit: Unit| Unit { even: family.complement(unit.even), odd: family.complement(unit.odd) };
        let circles = [unit, turned].into_iter().flat_map(|unit| [Some(unit), is_middle.then(|| swap(unit))]);
        let (mut images, mut same) = (0, 0);
        for image in circles.flatten().flat_map(|first| self.windows(first)) {
            if image > unit {
                return 0;
            }
            (images, same) = (images + 1, same + u32::from(image == unit));
        }
        // Outside the middle level, the mirror images are in level N/2 - k.
        images / same * if is_middle { 1 } else { 2 }
    }

    /// The joins of a circle: the light colour's first pattern, and then each of the heavy colour's.
    /// The last light pattern is the first again.
    pub fn stretches(&self, unit: Unit) -> ([Lattice; 2], Vec<Stretch<[Lattice; 2]>>) {
        debug_assert!(self.slides && self.heavy == Colour::Black);
        let mut windows: Vec<(Unit, bool)> = self.windows(unit).zip([false, true].into_iter().cycle()).collect();
        let brings_heavy = |(window, _): &(Unit, bool)| self.family(Parity::Even).set(window.even).0 & 1 == 1;
        let opens = |&i: &usize| brings_heavy(&windows[i]) && !brings_heavy(&windows[(i + self.size - 1) % self.size]);
        let first = (0..self.size).find(opens).expect("a level that slides has both colours");
        windows.rotate_left(first);

        let light = |&(window, slid): &(Unit, bool)| self.lattices(Colour::White, window, slid);
        let stretches = windows.chunk_by(|_, next| !brings_heavy(next)).map(|windows| {
            let (window, slid) = windows[0];
            let heavy = self.can_spread(window).then(|| self.lattices(Colour::Black, window, slid));
            Stretch { lights: windows[1..].iter().map(light).collect(), heavy }
        });
        (light(&windows[self.size - 1]), stretches.collect())
    }
}
