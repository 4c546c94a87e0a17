//! One colour's queens, placed by backtracking: first those on even columns, and then those on odd ones.

use crate::board::set_bits;
use crate::run::control::{Halt, Stopped};

/// The lines that one colour must take, by the board's numbers.
pub struct Colour {
    rows_on_even_columns: Vec<usize>,
    rows_on_odd_columns: Vec<usize>,
    even_columns: u64,
}

impl Colour {
    /// Black's queens have a row and a column of the same parity.
    pub fn black(even_rows: u32, odd_rows: u32, even_columns: u32) -> Self {
        Self {
            rows_on_even_columns: lines(even_rows, 0).collect(),
            rows_on_odd_columns: lines(odd_rows, 1).collect(),
            even_columns: lines(even_columns, 0).map(|column| 1 << column).sum(),
        }
    }

    /// White's have one of each.
    pub fn white(even_rows: u32, odd_rows: u32, even_columns: u32) -> Self {
        let Self { rows_on_even_columns, rows_on_odd_columns, even_columns } =
            Self::black(even_rows, odd_rows, even_columns);
        Self { rows_on_even_columns: rows_on_odd_columns, rows_on_odd_columns: rows_on_even_columns, even_columns }
    }
}

/// The board's numbers for a set of even (0) or odd (1) lines.
fn lines(set: u32, parity: usize) -> impl Iterator<Item = usize> {
    set_bits(set).map(move |index| 2 * index + parity)
}

/// The lines that some queens take.
#[derive(Clone, Copy, Default)]
struct Taken {
    columns: u64,
    /// Bit row + column, for each queen.
    rising: u64,
    /// Bit 31 - row + column, for each queen.
    falling: u64,
    /// The odd columns again, as a set.
    odd_columns: usize,
}

impl Taken {
    /// The columns in which a queen in this row would be attacked.
    fn attacked(self, row: usize) -> u64 {
        self.columns | self.rising >> row | self.falling >> (31 - row)
    }

    fn with_queen(self, row: usize, column: usize) -> Self {
        Self {
            columns: self.columns | 1 << column,
            rising: self.rising | 1 << (row + column),
            falling: self.falling | 1 << (31 - row + column),
            odd_columns: self.odd_columns | (column % 2) << (column / 2),
        }
    }
}

/// Hands `found` every way to add a queen in each of the rows, on these columns and the squares that are allowed.
fn place(rows: &[usize], columns: u64, allowed: &[u64], taken: Taken, found: &mut impl FnMut(Taken)) {
    let Some((&row, later_rows)) = rows.split_first() else { return found(taken) };
    let mut free = columns & allowed[row] & !taken.attacked(row);
    while free != 0 {
        let taken = taken.with_queen(row, free.trailing_zeros() as usize);
        match later_rows {
            [] => found(taken),
            [next, ..] if columns & !taken.attacked(*next) == 0 => {}
            _ => place(later_rows, columns, allowed, taken, found),
        }
        free &= free - 1;
    }
}

/// For each set of odd columns, the ways in which the colour can take those and its other lines.
pub fn ways(allowed: &[u64], colour: Colour, halt: &Halt) -> Result<Vec<u64>, Stopped> {
    let Colour { rows_on_even_columns, mut rows_on_odd_columns, even_columns } = colour;
    let odd_columns: u64 = (1..allowed.len()).step_by(2).map(|column| 1 << column).sum();
    let mut ways = vec![0; 1 << (allowed.len() / 2)];
    place(&rows_on_even_columns, even_columns, allowed, Taken::default(), &mut |half_way| {
        if halt.check().is_ok() {
            // Any order of the rows gives the same ways, and the most crowded first gives the fewest dead ends.
            rows_on_odd_columns.sort_unstable_by_key(|&row| (odd_columns & !half_way.attacked(row)).count_ones());
            place(&rows_on_odd_columns, odd_columns, allowed, half_way, &mut |whole| ways[whole.odd_columns] += 1);
        }
    });
    halt.check().map(|()| ways)
}
