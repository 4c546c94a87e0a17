//! Joins with tables of either width.
//!
//! The inner loops are fast only on narrow cells. A light join's counts should fit those up to N = 30, but from
//! N = 27 their weighted sums may not. So a wide table is only where sums are made: the light colour's counts are
//! copied into it, and it is cut into narrow digits for the heavy colour.

use super::joiner::{BandInputs, Digit, Joiner};
use crate::methods::join::geometry::unit::CellRange;
use crate::methods::join::lists::spec::Join;
use crate::methods::join::loops::band::STRIP;
use crate::methods::join::loops::buffer::at_least;
use crate::methods::join::loops::cell::Cell;
use crate::methods::join::loops::sparse::SparseCells;
use crate::methods::join::loops::table::{CellTable, Convert};
use crate::methods::join::tuning::Technique;
use crate::run::control::Stopped;
use crate::simd::Bits;

/// A joiner, and room for the narrow form of a wide table.
#[derive(Default)]
pub struct TableJoiner {
    joiner: Joiner,
    narrow: Vec<Bits>,
    /// The light joins that had to be made again, because a count did not fit a narrow cell.
    pub repeated_joins: usize,
}

/// The joins with a table of these cells.
pub trait Width: Cell {
    /// Whether a table can be multiplied, if its cells have no other bits than these.
    fn can_multiply(inputs: &BandInputs, bits: u64) -> bool;

    /// Fills a table with the light colour's counts.
    fn tabulate(
        own: &mut TableJoiner,
        inputs: &BandInputs,
        join: Join,
        table: &mut CellTable<Self>,
        range: CellRange,
    ) -> Result<(), Stopped>;

    /// The sum of the heavy colour's counts, each times its cell. The cells have no other `bits`.
    fn multiply(
        own: &mut TableJoiner,
        inputs: &BandInputs,
        join: Join,
        table: &CellTable<Self>,
        bits: u64,
    ) -> Result<u128, Stopped>;
}

impl Width for u16 {
    fn can_multiply(inputs: &BandInputs, bits: u64) -> bool {
        bits < limit(inputs).into()
    }

    fn tabulate(
        own: &mut TableJoiner,
        inputs: &BandInputs,
        join: Join,
        table: &mut CellTable<Self>,
        range: CellRange,
    ) -> Result<(), Stopped> {
        own.joiner.tabulate(inputs, join, table, range)
    }

    fn multiply(
        own: &mut TableJoiner,
        inputs: &BandInputs,
        join: Join,
        table: &CellTable<Self>,
        _: u64,
    ) -> Result<u128, Stopped> {
        if join.queries.technique == Technique::Sparse {
            let cells = SparseCells { narrow: table.cells.as_flattened(), limit: limit(inputs), wide: &[] };
            return own.joiner.look_up(inputs, join, cells);
        }
        let len = table.strip_len();
        own.joiner.multiply(inputs, join, |strip| [Digit { shift: 0, cells: &table.cells[strip * len..][..len] }])
    }
}

impl Width for u64 {
    fn can_multiply(_: &BandInputs, _: u64) -> bool {
        true
    }

    fn tabulate(
        own: &mut TableJoiner,
        inputs: &BandInputs,
        join: Join,
        table: &mut CellTable<Self>,
        range: CellRange,
    ) -> Result<(), Stopped> {
        let mut narrow = CellTable::<u16>::within(&mut own.narrow, table.band);
        own.joiner.tabulate(inputs, join, &mut narrow, range)?;
        let bits = inputs.isa.run(Convert(table.cells, narrow.cells, u64::from));
        if !u16::can_multiply(inputs, bits) {
            // A sum may have saturated.
            own.repeated_joins += 1;
            own.joiner.tabulate(inputs, join, table, range)?;
        }
        Ok(())
    }

    fn multiply(
        own: &mut TableJoiner,
        inputs: &BandInputs,
        join: Join,
        table: &CellTable<Self>,
        bits: u64,
    ) -> Result<u128, Stopped> {
        let limit = limit(inputs);
        if join.queries.technique == Technique::Sparse {
            let narrow = CellTable::<u16>::within(&mut own.narrow, table.band).cells;
            inputs.isa.run(Convert(narrow, table.cells, |cell: u64| cell.min(limit.into()) as u16));
            let cells = SparseCells { narrow: narrow.as_flattened(), limit, wide: table.cells.as_flattened() };
            return own.joiner.look_up(inputs, join, cells);
        }
        let shifts = (0..u64::BITS - bits.leading_zeros()).step_by(inputs.tuning.narrow_bits as usize);
        let room: &mut [[u16; STRIP]] =
            bytemuck::cast_slice_mut(at_least(&mut own.narrow, shifts.len() * table.cells.len()));
        let strips = table.cells.chunks_exact(table.strip_len()).enumerate();
        let wanted = shifts.flat_map(|shift| strips.clone().map(move |(strip, wide)| (strip, shift, wide)));
        let mut digits = vec![Vec::new(); strips.len()];
        for ((strip, shift, wide), cells) in wanted.zip(room.chunks_exact_mut(table.strip_len())) {
            let bits = inputs.isa.run(Convert(cells, wide, |cell: u64| (cell >> shift) as u16 & (limit - 1)));
            // Few strips have a cell so large that it needs a second digit.
            if bits != 0 {
                digits[strip].push(Digit { shift, cells });
            }
        }
        own.joiner.multiply(inputs, join, |strip| digits[strip].iter().copied())
    }
}

/// What every narrow cell must be below.
fn limit(inputs: &BandInputs) -> u16 {
    1 << inputs.tuning.narrow_bits
}
