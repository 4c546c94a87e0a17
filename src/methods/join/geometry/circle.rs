//! Sliding rows: the circles of scheme 2.
//!
//! Moving a colour's queens down together changes none of their attacks. So repeat a set of rows with
//! period N, and slide a window of N rows along it. Each step drops a row and adds one of the same
//! colour, and only that colour's table changes: the N windows take N joins, not 2N.

use super::lattice::Lattice;
use super::level::Level;
use super::lines::{Colour, Parity};
use super::unit::Unit;

/// One pattern of the heavy colour's rows, and the light ones that it meets in the windows for which it lasts.
#[derive(Clone)]
pub struct HeavyPattern<Join> {
    /// The light colour's patterns after the first, which is left from the heavy pattern before.
    pub lights: Vec<Join>,
    /// `None` if the pattern is too narrow for any solution.
    pub heavy: Option<Join>,
}

/// One position of the window on a circle.
struct Window {
    rows: Unit,
    /// Whether it is an odd number of steps from the unit.
    slid: bool,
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

    /// N for a circle, and 1 in a level that does not slide.
    pub fn window_count(&self) -> usize {
        if self.slides { self.size } else { 1 }
    }

    /// The joins of a circle: the light colour's first pattern, and then each of the heavy colour's.
    /// The last light pattern is the first again.
    pub fn circle_joins(&self, unit: Unit) -> ([Lattice; 2], Vec<HeavyPattern<[Lattice; 2]>>) {
        debug_assert!(self.slides && self.heavy() == Colour::Black);
        let is_odd_step = [false, true].into_iter().cycle();
        let mut windows: Vec<Window> =
            self.windows(unit).zip(is_odd_step).map(|(rows, slid)| Window { rows, slid }).collect();

        // The row that a step brings in is the window's first. Start where a heavy row follows a light one.
        let brings_heavy = |window: &Window| self.family(Parity::Even).set(window.rows.even).0 & 1 == 1;
        let before = |index: usize| &windows[(index + self.size - 1) % self.size];
        let start = (0..self.size).find(|&index| brings_heavy(&windows[index]) && !brings_heavy(before(index)));
        windows.rotate_left(start.expect("a level that slides has both colours"));

        let lattices = |colour, window: &Window| self.lattices(colour, window.rows, window.slid);
        let patterns = windows.chunk_by(|_, next| !brings_heavy(next)).map(|windows| HeavyPattern {
            lights: windows[1..].iter().map(|window| lattices(Colour::White, window)).collect(),
            heavy: self.can_spread(windows[0].rows).then(|| lattices(Colour::Black, &windows[0])),
        });
        (lattices(Colour::White, &windows[self.size - 1]), patterns.collect())
    }
}
