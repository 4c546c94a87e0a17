use super::diagonals::Diagonals;
use crate::limits::MAX_SIZE;

#[test]
fn a_queen_left_of_the_board_attacks_just_its_diagonals() {
    for (size, row) in (2..=MAX_SIZE).step_by(2).flat_map(|size| (0..size).map(move |row| (size, row))) {
        let outside = Diagonals::through(size, row, -1);
        let squares = (0..size).flat_map(|r| (0..size).map(move |c| (r, c))).filter(|(r, c)| (r + c + row) % 2 == 1);
        for (r, c) in squares {
            let clashes = outside.and(Diagonals::through(size, r, c as isize)).0 != 0;
            assert_eq!(clashes, r.abs_diff(row) == c + 1, "N = {size}: row {row} and ({r}, {c})");
        }
    }
}
