use super::placements::MAX_ROW_PAIRS;
use crate::board::square::Square;
use crate::limits::MAX_SIZE;
use crate::methods::join::geometry::families::Rank;
use crate::methods::join::geometry::lattice::Lattice;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::{Colour, Parity};
use crate::methods::join::testing::{level, levels, random_board};
use crate::run::control::Halt;
use crate::run::helpers::Helpers;
use crate::run::task::{Pass, Scheme};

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
        assert!(level.queens(level.heavy()).div_ceil(2) <= 2 * MAX_ROW_PAIRS, "N = {}", level.size);
    }
}

#[test]
fn constraints_leave_no_list_longer_than_its_bound() {
    let mut rng = fastrand::Rng::with_seed(33);
    for kind in 0..30 {
        let mut board = random_board(12 + kind % 5, kind, &mut rng);
        for _ in 0..kind * 8 {
            board.block(Square { row: rng.usize(..board.size()), column: rng.usize(..board.size()) }).unwrap();
        }
        for level in Level::of_board(&board, Pass::all(false), Scheme::Fixed) {
            for (colour, columns) in
                [Colour::Black, Colour::White].map(|own| [(own, Parity::Even), (own, Parity::Odd)]).concat()
            {
                let frame = level.frame(false);
                let sets = frame.columns(colour, columns).sets.len();
                let most = level.roomiest(colour, columns).most_placements(&level);
                for rows in level.open_rows(colour.rows_meeting(columns)) {
                    let lattice = Lattice { colour, columns, rows, slid: false };
                    let mut found = Vec::new();
                    lattice
                        .add_placements(&level, (frame, sets), None, &mut found, Helpers::NONE, &Halt::default())
                        .unwrap();
                    let bound = lattice.most_placements(&level);
                    assert!(found.len() as f64 <= bound && bound <= most, "{board:?}");
                }
            }
        }
    }
}
