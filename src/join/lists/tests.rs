use super::placements::MAX_ROW_PAIRS;
use crate::board::MAX_SIZE;
use crate::join::geometry::families::Rank;
use crate::join::geometry::lattice::Lattice;
use crate::join::geometry::lines::{Colour, Parity};
use crate::join::testing::{level, levels};
use crate::run::{Halt, Helpers, Scheme};

#[test]
fn placements_number_the_ways_to_put_k_queens_on_a_lattice() {
    // OEIS A348129, for lattices of 8 x 8 and 10 x 10.
    for (size, k, expected) in
        [(16, 4, 34_568), (16, 5, 46_736), (16, 6, 22_708), (20, 5, 1_535_440), (20, 7, 2_119_176)]
    {
        let level = level(size, k);
        let mut found = Vec::new();
        let sets = level.column_sets(Parity::Even);
        for rows in 0..sets as Rank {
            let lattice = Lattice { colour: Colour::Black, columns: Parity::Even, rows, slid: rows % 2 == 1 };
            lattice
                .add_placements(&level, (level.frame(false), sets), None, &mut found, Helpers::NONE, &Halt::default())
                .unwrap();
        }
        assert_eq!(found.len(), expected);
    }
}

#[test]
fn no_lattice_has_more_rows_than_a_query_holds() {
    for level in (0..=MAX_SIZE).flat_map(|size| levels(size, Scheme::Fixed)) {
        assert!(level.queens(level.heavy).div_ceil(2) <= 2 * MAX_ROW_PAIRS, "N = {}", level.size);
    }
}
