//! Folded columns: how a join numbers its column sets, and which cells those stand for.
//!
//! Reflect one colour's queens in the middle of the even columns. They keep their colour and their
//! attacks, so a join needs only one of each mirror pair of even column sets. On an even board the last
//! odd column lands just outside, in column -1, so the odd lattice gets one more column.
//!
//! ```text
//! column    -1  0  1  2  3  4  5
//! queens        Q  Q  .  .  .  Q     even {0}, odd {1, 5}
//! image      Q  .  .  .  Q  Q        even {4}, odd {-1, 3}
//! ```
//!
//! That halves the queries. The tree grows by less than it doubles, and a larger tree skips more.

use super::families::{Families, Rank};
use super::lines::{Colour, LineSet, Parity};
use super::unit::CellRange;

/// The column sets of one lattice, in the order of their numbers.
pub struct Columns {
    /// The board's number for the first line. The others follow in steps of two.
    pub first: isize,
    pub width: usize,
    pub sets: Vec<LineSet>,
    /// For each limit on the column sets that a unit counts, how many of these it needs.
    within: Vec<u16>,
}

impl Columns {
    /// Numbers the images of each counted column set, in the order in which they first appear. A set that
    /// constraints rule out has none.
    fn new<const IMAGES: usize>(
        first: isize,
        width: usize,
        images: impl Iterator<Item = Option<[LineSet; IMAGES]>>,
    ) -> (Self, Vec<[u16; IMAGES]>) {
        let mut columns = Self { first, width, sets: Vec::new(), within: vec![0] };
        let mut number_of_set = vec![None; 1 << width];
        let mut numbered = Vec::new();
        for images in images {
            let mut number = |set: LineSet| {
                *number_of_set[set.0 as usize].get_or_insert_with(|| {
                    columns.sets.push(set);
                    columns.sets.len() as u16 - 1
                })
            };
            numbered.extend(images.map(|images| images.map(&mut number)));
            columns.within.push(columns.sets.len() as u16);
        }
        (columns, numbered)
    }

    /// How many of these sets a unit needs, if it counts the first `limit` column sets of the level.
    pub fn within(&self, limit: usize) -> usize {
        self.within[limit].into()
    }
}

/// One colour's part of a frame.
struct ColourFrame {
    even: Columns,
    odd: Columns,
    /// For each counted odd column set, its row in a table, and the row of its mirror image.
    rows: Vec<[u16; 2]>,
}

/// A level's column sets, as they are or folded.
pub struct Frame {
    colours: [ColourFrame; 2],
    /// For each group, whether it also stands for its mirror image.
    pub has_image: Vec<bool>,
}

impl Frame {
    pub fn new(size: usize, families: &Families, is_folded: bool) -> Self {
        let even = families.of(Parity::Even);
        let odd = families.of(Parity::Odd);
        let image = |rank| if is_folded { even.reversed(rank) } else { rank };
        let columns_outside = usize::from(is_folded && size.is_multiple_of(2));
        let colours = [Colour::Black, Colour::White].map(|colour| {
            let group = |rank: Rank| [colour.lines(even.set(rank.min(image(rank))), even.width)];
            let groups = (0..even.len() as Rank).map(|rank| families.is_open(Parity::Even, rank).then(|| group(rank)));
            let images = families.odd_columns.iter().map(|columns| {
                let set = colour.lines(odd.set(columns.rank), odd.width);
                [LineSet(set.0 << columns_outside), if is_folded { set.reversed(odd.width) } else { set }]
            });
            let first_odd_column = 1 - 2 * columns_outside as isize;
            let (odd, rows) = Columns::new(first_odd_column, odd.width + columns_outside, images.map(Some));
            let (even, _) = Columns::new(0, even.width, groups);
            ColourFrame { even, odd, rows }
        });
        let groups = families.open_columns(Parity::Even).filter(|&rank| rank <= image(rank));
        Self { colours, has_image: groups.map(|rank| rank < image(rank)).collect() }
    }

    pub fn columns(&self, colour: Colour, parity: Parity) -> &Columns {
        match parity {
            Parity::Even => &self.colours[colour as usize].even,
            Parity::Odd => &self.colours[colour as usize].odd,
        }
    }

    /// For each counted odd column set, its row in a colour's table, and the row of its mirror image.
    pub fn rows(&self, colour: Colour) -> &[[u16; 2]] {
        &self.colours[colour as usize].rows
    }

    /// The groups that stand for the first `limit` even column sets, which must be whole classes.
    pub fn groups(&self, limit: usize) -> usize {
        self.columns(Colour::Black, Parity::Even).within(limit)
    }

    pub fn all_groups(&self) -> usize {
        self.has_image.len()
    }

    /// The rows that a colour's table needs for these cells, without the spare one.
    pub fn table_rows(&self, colour: Colour, range: CellRange) -> usize {
        self.columns(colour, Parity::Odd).within(range.odd)
    }
}
