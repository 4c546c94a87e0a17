//! Sets of rows or columns of one parity, in the order that the symmetry rules need.

use crate::board::{low_bits, set_bits};
use crate::run::Pass;

/// Whether rows or columns are the even or the odd ones, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parity {
    Even = 0,
    Odd = 1,
}

impl Parity {
    pub fn other(self) -> Self {
        match self {
            Self::Even => Self::Odd,
            Self::Odd => Self::Even,
        }
    }

    /// How many lines of a board have this parity.
    pub fn lines(self, size: usize) -> usize {
        (size + 1 - self as usize) / 2
    }

    /// The board's number for line `index` of this parity.
    pub fn line(self, index: usize) -> usize {
        2 * index + self as usize
    }
}

/// Lines of one parity: bit i is the i-th of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineSet(pub u32);

impl LineSet {
    pub fn indices(self) -> impl Iterator<Item = usize> + Clone {
        set_bits(self.0)
    }

    pub fn reversed(self, width: usize) -> Self {
        Self((u64::from(self.0.reverse_bits()) >> (32 - width)) as u32)
    }

    /// Each line moved on by one, and the last made the first.
    pub fn rotated(self, width: usize) -> Self {
        Self(self.0 << 1 & low_bits(width) | self.0 << 1 >> width)
    }

    pub fn complement(self, width: usize) -> Self {
        Self(!self.0 & low_bits(width))
    }
}

/// A set's position in its [`Family`]. There are at most C(16, 8) = 12,870.
pub type Rank = u16;

/// All the sets of one parity that black's queens may take in a level, ordered by class.
pub struct Family {
    /// The lines to choose from.
    pub width: usize,
    pub sets: Vec<LineSet>,
    /// By rank, ascending.
    classes: Vec<u32>,
    /// By set.
    ranks: Vec<Rank>,
}

impl Family {
    /// The sets of `len` lines. A set's class is the least of it and its reverse and, if asked, of
    /// their complements and of the rotations of all those. The second pass orders classes the other
    /// way round.
    pub fn new(width: usize, len: usize, with_complements: bool, with_rotations: bool, pass: Pass) -> Self {
        let least_rotation = |set: LineSet| {
            let rotations = std::iter::successors(Some(set), |set| Some(set.rotated(width)));
            rotations.take(if with_rotations { width } else { 1 }).fold(set, LineSet::min)
        };
        let class = |set: LineSet| {
            let least = |set: LineSet| least_rotation(set).min(least_rotation(set.reversed(width)));
            let class = if with_complements { least(set).min(least(set.complement(width))) } else { least(set) };
            if pass == Pass::First { class.0 } else { !class.0 }
        };
        let all = (0..1u32 << width).filter(|set| set.count_ones() as usize == len).map(LineSet);
        let mut ordered: Vec<(u32, LineSet)> = all.map(|set| (class(set), set)).collect();
        // The rotations of a set are kept together, because their circles share lists.
        ordered.sort_by_cached_key(|&(class, set)| (class, least_rotation(set), set));
        let mut ranks = vec![Rank::MAX; 1 << width];
        for (rank, (_, set)) in (0..).zip(&ordered) {
            ranks[set.0 as usize] = rank;
        }
        let (classes, sets) = ordered.into_iter().unzip();
        Self { width, sets, classes, ranks }
    }

    pub fn len(&self) -> usize {
        self.sets.len()
    }

    pub fn set(&self, rank: Rank) -> LineSet {
        self.sets[usize::from(rank)]
    }

    pub fn rank(&self, set: LineSet) -> Rank {
        self.ranks[set.0 as usize]
    }

    pub fn reversed(&self, rank: Rank) -> Rank {
        self.rank(self.set(rank).reversed(self.width))
    }

    pub fn rotated(&self, rank: Rank) -> Rank {
        self.rank(self.set(rank).rotated(self.width))
    }

    pub fn complement(&self, rank: Rank) -> Rank {
        self.rank(self.set(rank).complement(self.width))
    }

    /// The ranks of all the sets in the same class as this one.
    pub fn classmates(&self, rank: Rank) -> std::ops::Range<usize> {
        let rank = usize::from(rank);
        let same = |class: &&u32| **class == self.classes[rank];
        rank - self.classes[..rank].iter().rev().take_while(same).count()
            ..rank + self.classes[rank..].iter().take_while(same).count()
    }
}
