//! The sets of lines that a level can use, numbered in the order that the symmetry rules need.

use super::allowed::LineRule;
use super::lines::{LineSet, Parity};
use crate::run::task::Pass;

/// A set's position in its [`Family`]. There are at most C(16, 8) = 12,870.
pub type Rank = u16;

/// All the sets of one parity that black's queens may take in a level, ordered by class.
pub struct Family {
    /// The lines to choose from.
    pub width: usize,
    pub sets: Vec<LineSet>,
    /// The class of each rank. They ascend.
    classes: Vec<u32>,
    /// The rank of each set, with its bits as the index.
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

/// A set of odd columns that is counted.
#[derive(Clone, Copy)]
pub struct OddColumns {
    pub rank: Rank,
    /// 2 if it stands for its mirror image too, and otherwise 1.
    pub mirrors: u32,
}

/// The even and the odd sets of one level. Each serves as rows and as columns.
pub struct Families {
    even: Family,
    odd: Family,
    /// Those that constraints leave open. An odd board that is its own mirror image counts one of each mirror pair.
    pub odd_columns: Vec<OddColumns>,
    /// What constraints ask of black's even and odd columns.
    column_rules: [LineRule; 2],
}

impl Families {
    pub fn new(even: Family, odd: Family, halves_columns: bool, column_rules: [LineRule; 2]) -> Self {
        let open = (0..odd.len() as Rank).filter(|&rank| column_rules[Parity::Odd as usize].admits(odd.set(rank)));
        let odd_columns = open.filter_map(|rank| match odd.reversed(rank) {
            mirror if !halves_columns || mirror == rank => Some(OddColumns { rank, mirrors: 1 }),
            mirror => (rank < mirror).then_some(OddColumns { rank, mirrors: 2 }),
        });
        Self { odd_columns: odd_columns.collect(), even, odd, column_rules }
    }

    /// Whether constraints let black take this set of columns.
    pub fn is_open(&self, columns: Parity, rank: Rank) -> bool {
        self.column_rules[columns as usize].admits(self.of(columns).set(rank))
    }

    /// The ranks of all such sets.
    pub fn open_columns(&self, columns: Parity) -> impl Iterator<Item = Rank> {
        (0..self.of(columns).len() as Rank).filter(move |&rank| self.is_open(columns, rank))
    }

    pub fn of(&self, parity: Parity) -> &Family {
        match parity {
            Parity::Even => &self.even,
            Parity::Odd => &self.odd,
        }
    }

    /// The greatest limit that a unit can have on the column sets of this parity.
    pub fn column_sets(&self, parity: Parity) -> usize {
        match parity {
            Parity::Even => self.even.len(),
            Parity::Odd => self.odd_columns.len(),
        }
    }
}
