//! Sets of even or of odd lines. Each is a number, with bit i for the i-th line of that parity.

use crate::run::task::Pass;

/// The sets of one parity that black may take in a level.
pub struct Sets {
    /// How many lines have this parity.
    width: usize,
    /// The sets, in order of rank.
    pub ranked: Vec<u32>,
    /// With a set as the index: its class, negated in the second pass so that the order is reversed.
    classes: Vec<i64>,
    /// With a set as the index: its rank.
    ranks: Vec<usize>,
}

impl Sets {
    /// The sets of `len` lines out of `width`.
    pub fn new(width: usize, len: usize, is_middle: bool, slides: bool, pass: Pass) -> Self {
        let mut sets = Self { width, ranked: Vec::new(), classes: vec![0; 1 << width], ranks: vec![0; 1 << width] };
        let rotations = if slides { width } else { 1 };
        let mut keys = Vec::new();
        for set in (0u32..1 << width).filter(|set| set.count_ones() as usize == len) {
            let least_rotation = |set| {
                let all = std::iter::successors(Some(set), |&set| Some(sets.rotated(set)));
                all.take(rotations).fold(set, u32::min)
            };
            let other = if is_middle { sets.complement(set) } else { set };
            let images = [set, sets.reversed(set), other, sets.reversed(other)];
            let least = i64::from(images.map(least_rotation).into_iter().fold(set, u32::min));
            let class = if pass == Pass::First { least } else { -least };
            keys.push((class, least_rotation(set), set));
        }
        keys.sort_unstable();
        for (rank, (class, _, set)) in keys.into_iter().enumerate() {
            sets.ranked.push(set);
            sets.classes[set as usize] = class;
            sets.ranks[set as usize] = rank;
        }
        sets
    }

    pub fn class(&self, set: u32) -> i64 {
        self.classes[set as usize]
    }

    pub fn rank(&self, set: u32) -> usize {
        self.ranks[set as usize]
    }

    pub fn reversed(&self, set: u32) -> u32 {
        (0..self.width).map(|line| (set >> line & 1) << (self.width - 1 - line)).sum()
    }

    pub fn complement(&self, set: u32) -> u32 {
        (1 << self.width) - 1 - set
    }

    /// Each line moves on by one, and the last becomes the first.
    pub fn rotated(&self, set: u32) -> u32 {
        let doubled = 2 * set;
        doubled % (1 << self.width) + doubled / (1 << self.width)
    }
}
