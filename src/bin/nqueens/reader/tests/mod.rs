//! Boards as people save them.

mod properties;

use std::io::Read;

use nqueens::Square;

use nqueens::Board;

use super::*;

fn read(source: impl Read, purpose: Purpose) -> Result<Vec<(usize, Board)>> {
    let mut boards = Vec::new();
    let keep = |found: Found| {
        boards.push((found.line, found.board));
        Ok(())
    };
    read_boards(source, purpose, keep).map(|_| boards)
}

fn all(text: &str) -> Result<Vec<(usize, Board)>> {
    read(text.as_bytes(), Purpose::Check)
}

fn puzzle(text: &str) -> Result<Board> {
    read(text.as_bytes(), Purpose::Puzzle { size: None }).map(|mut boards| boards.remove(0).1)
}

/// The only board, if there is one.
fn read_board(source: impl Read) -> Result<Option<Board>> {
    let mut boards = read(source, Purpose::Check)?;
    assert!(boards.len() < 2, "{boards:?}");
    Ok(boards.pop().map(|(_, board)| board))
}

fn board(size: usize, queens: &[(usize, usize)], blocked: &[(usize, usize)]) -> Board {
    let mut board = Board::new(size).unwrap();
    queens.iter().for_each(|&(row, column)| board.place(Square { row, column }).unwrap());
    blocked.iter().for_each(|&(row, column)| board.block(Square { row, column }).unwrap());
    board
}

fn solved() -> Board {
    board(4, &[(0, 1), (1, 3), (2, 0), (3, 2)], &[])
}

const FORMS: [&str; 44] = [
    ".Q..\n...Q\nQ...\n..Q.\n",
    ". Q . .\n. . . Q\nQ . . .\n. . Q .\n",
    "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0\n",
    "0100\n0001\n1000\n0010\n",
    "\"0\",\"1\",\"0\",\"0\",\n0,0,0,1,\n,,,,\n1.0,0,0,0,\n0,0,1,0,\n",
    "+---------+\n|. Q . .|\n|. . . Q|\n|Q . . .|\n|. . Q .|\n+---------+\n",
    "2 4 1 3\n",
    "4\n2 4 1 3\n",
    "⬜♛⬜⬛\n⬛⬜⬛♛\n♛⬛⬜⬛\n⬛⬜♛⬜\n",
    "2E+00 4.000e+00 1e0 3\n",
    "4 4\n.Q..\n...Q\nQ...\n..Q.\n",
    "1 3 0 2 # from zero\n",
    "[2,4,1,3]\n",
    "[\".Q..\",\n\"...Q\",\n\"Q...\",\n\"..Q.\"]\n",
    "[[\".Q..\",\"...Q\",\"Q...\",\"..Q.\"]]\n",
    "[[0,1,0,0],\n[0,0,0,1],\n[1,0,0,0],\n[0,0,1,0]]\n",
    "[[[\".\",\"Q\",\".\",\".\"],[0,0,0,1],[\"Q...\"],[\"0010\"]]]\n",
    "letting n = 4\nletting init = [[0,1], [1,3],\n[2,0], [3,2],]\n",
    "[\n  [\n    2,\n    4,\n    1,\n    3\n  ]\n]\n",
    "[\"0 1 0 0\", \"0 0 0 1\",\n\"1 0 0 0\", \"0 0 1 0\"]\n",
    "{\n \"n\": 4,\n \"boards\": [[2,4,1,3]],\n \"count\": 1\n}\n",
    "Solution #1: 2 4 1 3\n",
    "a b c d\n4 . Q . . 4\n3 . . . Q 3\n2 Q . . . 2\n1 . . Q . 1\n",
    "[(0, 1), (1, 3), (2, 0), (3, 2)]\n",
    "0 1 0 0 0 0 0 1 1 0 0 0 0 0 1 0\n",
    "[[0, 1], [1, 3], [2, 0], [3, 2]]\n",
    "{\"queens\": [[1,2],\n[2,4], [3,1], [4,3]], \"seed\": 20261229, \"time\": 0.25, \"n\": 4}\n",
    "{\"n\": 4, \"queens\": \"2,4,1,3\"}\n",
    "Column 1,Column 2,Column 3,Column 4\n2,4,1,3\n",
    "[[\"0\", \"1\"], [1.0, 3.0], [2, 0], [3, 2]]\n",
    "array([1, 3, 0, 2], dtype=int64)\n",
    "[# Q # #]\n[# # # Q]\n[Q # # #]\n[# # Q #] // 1 2 3 4\n",
    "Answer: 1\nat(1,2) at(2,4) at(3,1) at(4,3)\nSATISFIABLE\n",
    "queen(1,2). queen(2,4). queen(3,1). queen(4,3).\n",
    "[np.int64(1), np.int64(3), np.int64(0), np.int64(2)]\n",
    ".*..\n...*\n*...\n..*.\n",
    ". X . .\n. . . X\nX . . .\n. . X .\n",
    "|   | 1 |   |   |\n|   |   |   | 1 |\n| 1 |   |   |   |\n|   |   | 1 |   |\n",
    "  0 1 2 3\n0 0 1 0 0\n1 0 0 0 1\n2 1 0 0 0\n3 0 0 1 0\n",
    ",1,2,3,4\n1,.,Q,.,.\n2,.,.,.,Q\n3,Q,.,.,.\n4,.,.,Q,.\n",
    "{\"queens\": [\"b4\", \"d3\", \"a2\", \"c1\"], \"id\": 123456, \"by\": [\"me\"], \"n\": 4}\n",
    "{'n': 4, 'queens': [1, 3, 0, 2], 'time': 0.25}\n",
    "{{0, 1, 0, 0},\n {0, 0, 0, 1},\n {1, 0, 0, 0},\n {0, 0, 1, 0}};\n",
    "array([1, 3,\n       0, 2])\n",
];

#[test]
fn every_form_survives_every_way_of_saving_it() {
    let changes: [fn(&str) -> String; 11] = [
        str::to_owned,
        str::to_lowercase,
        str::to_uppercase,
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace('\n', " \n\n"),
        |text| text.replace(' ', "\t"),
        |text| text.trim_end().to_owned(),
        |text| format!("\u{feff}{text}"),
        |text| format!("Board 1 of 2\n4x4\nBoard 4 x 4\n#Notes\nN = 4\n\n{text}"),
        |text| format!("# 1 2 3\r\n// Q\r\n$ x\r\n{text}"),
    ];
    for (form, change) in FORMS.iter().flat_map(|form| changes.map(|change| (form, change))) {
        assert_eq!(read_board(change(form).as_bytes()), Ok(Some(solved())), "{:?}", change(form));
    }
    for form in FORMS {
        let utf16: Vec<u8> = format!("\u{feff}{form}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_board(&utf16[..]), Ok(Some(solved())));
    }
    for separator in [",", ";", ", "] {
        assert_eq!(read_board(FORMS[1].replace(' ', separator).as_bytes()), Ok(Some(solved())));
        assert_eq!(read_board(FORMS[6].replace(' ', separator).as_bytes()), Ok(Some(solved())));
    }
}

#[test]
fn blocked_squares_are_read_from_grids_and_from_1_in_param_files() {
    let expected = Ok(board(2, &[], &[(0, 1), (1, 0)]));
    for text in [".x\nX.", "language ESSENCE' 1.0\nletting n be 2 $ size\nletting blocks = [[1, 2], [2, 1]]"] {
        assert_eq!(puzzle(text), expected);
    }
}

#[test]
fn a_square_of_bits_is_a_grid_and_a_lone_line_of_them_is_columns() {
    assert_eq!(all("[[0,1],[1,0]]"), Ok(vec![(1, board(2, &[(0, 1), (1, 0)], &[]))]));
    assert_eq!(all("1 1 1\n2 4 1 3"), Ok(vec![(1, board(3, &[(0, 0), (1, 0), (2, 0)], &[])), (2, solved())]));
}

#[test]
fn two_numbers_in_brackets_are_a_square_only_among_squares_or_where_n_is_known() {
    let last = |text| all(text).unwrap().pop().unwrap().1;
    assert_eq!(last("[[1,1]]"), board(2, &[(0, 0), (1, 0)], &[]));
    assert_eq!(last("[0,1] [1,3] [2,0] [3,2]"), solved());
    assert_eq!(puzzle("{\"n\": 8, \"queens\": [[4,2]]}"), Ok(board(8, &[(3, 1)], &[])));
}

#[test]
fn a_puzzle_takes_only_labels_and_marks_that_mean_queens() {
    let nauck = Ok(board(8, &[(4, 1), (3, 3)], &[]));
    for text in ["N = 8\nFixed queens: b4 d5", "8\nQueens:\nb4 d5", r#"{"queens": ["b4", "d5"], "holes": [], "n": 8}"#]
    {
        assert_eq!(puzzle(text), nauck, "{text}");
    }
    for text in [
        "Blocked squares: b4 d5",
        "Attacked by queens: b4 d5",
        "No queens: (5,2) (4,4)",
        "Pits:\nb4 d5",
        "These squares are forbidden\n\nb4 d5",
        "pit(5,2) pit(4,4)",
        "Q(5,2) X(4,4)",
        "# Blocked:\nb4 d5",
        "Queens: b4\nBlocked: center",
        "Queens: b4\nQueen: center",
        r#"{"queens": ["b4"], "blocked_row": 3}"#,
        r#"{"type": "blocked", "positions": ["b4", "d5"]}"#,
        r#"{"pits": {"positions": ["b4", "d5"]}}"#,
        "pits = [queen(5,2), queen(4,4)]",
        "[b4, d5] are out",
        r#"{"pits": [[5,2],[4,4]]}"#,
        r#"{"queens": ["b4"], "pit": "d5"}"#,
        r#"{"queens": ["b4"], "hole": {"row": 4, "column": 4}}"#,
        "N = 2\nmask = [[0,0], [0,1]]",
        "N = 3\nmask = [[0,0,0], [0,1,0], [0,0,0]]",
    ] {
        assert!(puzzle(&format!("N = 8\n{text}")).is_err_and(|error| error.cause.contains("--block")), "{text}");
    }
    for text in ["...\n.*.\n...", "...\n.⬛.\n...", "...\n.X.\n...", "---\n-o-\n---"] {
        assert!(puzzle(text).is_err_and(|error| error.cause.contains("write Q for a queen, or x")), "{text}");
    }
    for text in ["cols = [0,2]", "(5,2) 4", "(5,2) (4,4) 3", "[(5,2)], 4", "[b4, d5] 3"] {
        assert!(puzzle(&format!("N = 8\n{text}")).is_err(), "{text}");
    }
    assert_eq!(puzzle("XX\nX."), Ok(board(2, &[], &[(0, 0), (0, 1), (1, 0)])));
}

#[test]
fn what_stands_beside_a_list_is_passed_over() {
    for text in [
        "Qs = [2, 4, 1, 3] .",
        "solutions:\n- [1, 3, 0, 2]",
        "| 1 | **[1,3,0,2]** |",
        "n,solution\n4,\"[1, 3, 0, 2]\"",
        "(True, [1,3,0,2])",
        "[1,3,0,2],0.003",
        "[INFO] Solution: [1,3,0,2]",
        "#1 [1,3,0,2]",
        ">>> solve(4)\n[1, 3, 0, 2]",
        "In [1]: solve(4)\nOut[1]: [1, 3, 0, 2]",
        "[[1,3,0,2], // the first\n]",
    ] {
        assert_eq!(read_board(text.as_bytes()), Ok(Some(solved())), "{text}");
    }
}

#[test]
fn what_stands_in_the_place_of_a_board_is_not() {
    for text in [
        "[1. 3. 0. 2.]\n[nan nan nan nan]",
        "Answer: 1 (Time: 0.001s)\nq(1,2) q(2,4) q(3,1) q(4,3)\nAnswer: 2 (Time: 0.002s)\n",
        "Case #1:\n2 4 1 3\nCase #2:",
        "Solution:\n2 4 1 3\nSolution:",
        "1: 2 4 1 3\n2:",
        "[1, 3, 0, 2]\nnull",
        "Some([1, 3, 0, 2])\nNone",
        "array([1, 3, 0, 2])\narray([], dtype=float64)",
        "[\"2 4 1 3\",\"\"]",
        "((1, 3, 0, 2), (1,))",
        "((1, 3, 0, 2), None)",
        "[[1, 3, 0, 2], failed]",
        "{\"board\": [1,3,0,2], \"n\": 8.0}",
    ] {
        assert!(!all(text).is_ok_and(|boards| boards.iter().all(|(_, board)| board.check().is_ok())), "{text}");
    }
}

#[test]
fn sizes_may_grow_and_shrink_only_where_that_is_stated() {
    for text in [
        "2 4 1 3\n1 3 5 2 4",
        "1 3 5 2 4\nN = 4\n2 4 1 3",
        "5\n1 3 5 2 4\n4\n2 4 1 3",
        "2 4 1 3\nN = 4: 1 solution\n1 3 5 2 4\nN = 5: 1 solution",
        "N = 1: [1]\nN = 2: []\nN = 3: no solution\nN = 4: [1, 3, 0, 2]",
        "{\"queens\": [1,3,5,2,4], \"n\": 5}\n{\"queens\": null, \"n\": 3}\n{\"queens\": [2,4,1,3], \"n\": 4}",
        "2 4 1 3\nSolution 1\n3 1 4 2\nSolution 2",
    ] {
        assert_eq!(
            all(text).map(|boards| boards.iter().map(|(_, board)| board.check()).collect()),
            Ok(vec![Ok(()); 2]),
            "{text}"
        );
    }
}

#[test]
fn a_comment_starts_only_outside_brackets() {
    for mark in ["#", "//", "%", "$"] {
        let object = format!("{{\"boards\": [[2,4,1,3]], \"path\": \"a {mark} b\", \"more\": \"1 2 3 4\"}}");
        assert!(!all(&object).is_ok_and(|boards| boards.iter().all(|(_, board)| board.check().is_ok())), "{object}");
        assert_eq!(all(&format!("[\n[2,4,1,3]\n] {mark} not [1,2,3,4]")), Ok(vec![(2, solved())]));
    }
}

#[test]
fn titles_totals_and_rules_are_skipped() {
    for title in [
        "Solutions: 1",
        "Total: 14,772,512",
        "Iterations: 1000",
        "Q(8) = 92",
        "N = 4, solutions = 2, time = 0.1",
        "Solution 1 of 2 for 4 x 4",
        "Run of 2026-12-25 10:11:12",
        "[INFO] solving (this may take a while",
        "Found 14200 solutions in 0.52 s",
        "=== Solution 1 ===",
        "Lösung Nr. 7",
        "Solution 2680:",
        "Sheet1",
        "Population size: 100",
        "No solution for n = 3",
        "Solution 1/1199",
        "Queen placement 1:",
        "第1种解法",
        "errors: []",
        "The 2nd solver, v1.0",
        "|:--|:--|",
        "+--+--+",
        "Q marks a queen.",
        "Loading...",
        "# [2,4,1,3]",
        "# ------",
        "- - - -",
        "####",
        "==========",
    ] {
        for form in [FORMS[0], FORMS[6], FORMS[11]] {
            for text in [format!("{title}\n{form}"), format!("{form}{title}\n")] {
                assert_eq!(read_board(text.as_bytes()), Ok(Some(solved())), "{text}");
            }
        }
    }
}

#[test]
fn a_row_with_no_queen_is_a_row_whatever_marks_its_squares() {
    for text in ["_ _ _\n_ Q _\n_ _ _", "| | | |\n| |Q| |\n| | | |", "###\n#Q#\n###", "---\n-Q-\n---"] {
        assert_eq!(puzzle(text), Ok(board(3, &[(1, 1)], &[])), "{text}");
    }
}

#[test]
fn each_board_comes_with_its_line() {
    let lines = |text| all(text).unwrap().into_iter().map(|(line, _)| line).collect::<Vec<_>>();
    assert_eq!(lines("Solution 1:\n.Q\nQ.\n\nSolution 2:\nQ.\n.Q\n2 1\n"), [2, 6, 8]);
    assert_eq!(lines("Title\n[\n[2,1,3],\n\n[1,2,3]\n]\n[2,3,1]\n"), [3, 5, 7]);
    // These are the squares of one board.
    assert_eq!(lines("Title\n[\n[2,1],\n\n[1,2]\n]\n[2,1]\n"), [3, 7]);
    assert_eq!(lines("4 . Q . .\n3 . . . Q\n2 Q . . .\n1 . . Q .\n  a b c d\n"), [1]);
    assert_eq!(
        lines("{\"q\": [2,4,1,3], \"n\": 4, \"ok\": 1}\n{\"n\": 5, \"by\": [\"me\"], \"q\": [1,3,5,2,4]}"),
        [1, 2]
    );
    assert_eq!(lines("nothing here\n\n"), [0; 0]);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, line, cause) in [
        (".Q..\n...Q\nQ..\n..Q.", 3, "3 squares"),
        ("\n.Q..\n...Q\nQ...\n", 2, "not square"),
        (".Q..\n...Q\nQ...\n\n..Q.\nQ...\n...Q\n.Q..\n", 1, "not square"),
        ("2 4 1 3\n2 4 l 3", 2, "\"l\""),
        ("2 4 one 3", 1, "\"one\""),
        ("2,4,1,3\nNaN,1,4,2", 2, "\"NaN\""),
        ("#DIV/0!,1,4,2", 1, "DIV"),
        ("Solution 1 2 4 1 3", 1, "\"Solution\""),
        ("2 4 1 3\nBest: 1 3 5 4 2 after 9 steps", 2, "could be part of a board"),
        ("2 4 1 3\n{0: 1, 1: 3, 2: 0, 3: 3}", 2, "could be part of a board"),
        ("2 4 1 3\nQueen 1: row 1, column 2", 2, "could be part of a board"),
        ("Q\n  Q\n    Q", 2, "one cell to a line"),
        ("1 2 3 4\n.Q..\n...Q\nQ...\n..Q.", 1, "number a grid's columns"),
        (".Q..\n...*\nQ...\n..Q.", 1, "two marks"),
        ("0 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0", 1, "flat matrix"),
        ("N = 4\n(0, 1)\n(1, 3)\n(2, 0)\n(3, 2)", 2, "one square to a line"),
        ("N = 4\nb4\nd3\na2\nc1", 2, "one square to a line"),
        ("b4 d5", 1, "list of N squares"),
        ("2\n4\n1\n3", 1, "a board should stand here"),
        ("2 4 1 3\n4\n3 1 4 2", 2, "cut short"),
        ("1 3 5 2 4\n2 4 1 3", 2, "put N = 4 before it"),
        ("N = 8, solution 1\n2 4 1 3", 2, "N is 8"),
        ("N = 4, solution 1 of 2\n1 3 5 2 4", 2, "N is 4"),
        ("N = 8: 92 solutions\n2 4 1 3", 2, "N is 8"),
        ("1 3 0 2\n2 4 1 3", 2, "columns 0 to 3"),
        ("N = 4\nb4 b4 d3 a2 c1", 2, "a square twice"),
        ("Solution 1\n\nSolution 2\n2 4 1 3", 1, "a board should stand here"),
        ("best = [1,3,0,2]\nbest = None", 2, "a board should stand here"),
        ("{\"queens\": [1,3,0,2]}\n{\"error\": \"timeout\"}", 2, "holds no board"),
        ("{\"queens\": [1,3,0,2]}\n{\"queens\": 3}", 2, "holds no board"),
        ("{\"n\": 4,\n\"queens\": [1 3 0 2]}", 2, "not JSON"),
        ("[]", 1, "an empty list"),
        ("[1,3,0,2)", 1, "not open"),
        (&"[".repeat(100_000), 1, "too deep"),
        (&("{\"a\":".repeat(10_000) + "1" + &"}".repeat(10_000)), 1, "too deep"),
        ("2 4 -2 3", 1, "\"-2\""),
        ("N = 8\n2 4 1 3", 2, "N is 8, but the board is 4 x 4"),
        ("{\"n\": 8,\n\"queens\": [2,4,1,3]}", 2, "N is 8"),
        ("{\"queens\": [2,4,1,3],\n\"size\": 8}", 1, "N is 8"),
        ("{\"board\": [2,4,1,3], \"n\": 8,\n\"valid\": true}", 1, "N is 8"),
        ("N = 8: 2 4 1 3", 1, "N is 8"),
        ("[[2,4,1,3],\n1234]", 2, "\"1234\""),
        ("2 4 1 3\n$1 = 1, 2, 3, 44", 2, "column 44"),
        ("5 x 5\n1 3 5 2 4\n2 4 1 3", 3, "N is 5"),
        ("[[],\n[2,4,1,3]]", 2, "empty list"),
        ("2 4 1 3\n\na b c d", 3, "no columns stand under it"),
        ("2 4 1 3\nat 1\nat 2\nat 3\nat 4", 5, "again and again"),
        (".Q..\n..lQ", 2, "\"..lQ\""),
        ("2 5 1 3", 1, "column 5"),
        ("0 4 1 3", 1, "column 4"),
        (",Q,,\n,,,Q\nQ,,,\n,,Q,", 1, "empty"),
        ("2,,1,3", 1, "empty"),
        (&".".repeat(33), 1, "too large"),
        ("title\n[[2,4,1,3],\n[2,4", 3, "never closes"),
        ("[[2,4,1,3],\nnull]", 2, "null"),
        ("letting n = 48", 1, "too large"),
        ("letting n = 4\nletting blocks = [[1,1],\n[0,1]]", 3, "counts from 1"),
        ("letting n = 4\nletting init = [[4,1]]", 2, "counts from 0"),
        ("letting n = 4\nletting init = [[1,1],\n[2,3]", 3, "pair"),
        ("letting init = []", 1, "letting n"),
    ] {
        let error = all(text).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{text:?}: {error}");
    }
    assert_eq!(read_board("1\n1".as_bytes()).unwrap_err().line, 2);
}

#[test]
fn endless_input_is_refused_but_a_long_file_of_boards_is_not() {
    for (start, filler) in [("", 0), ("", b'\n'), ("", b'Q'), ("[", b' '), ("[[\"", b'.'), ("letting n = 4\n", b' ')] {
        let error = read_board(start.as_bytes().chain(std::io::repeat(filler))).unwrap_err();
        assert!(error.cause.contains("1 MiB"), "{start:?}: {error}");
    }
    let numbered: String = (1..=1500).map(|serial| format!("Solution {serial}\n{serial}: [2,4,1,3]\n")).collect();
    assert_eq!(all(&numbered).unwrap().len(), 1500);
    assert_eq!(all(&format!("{numbered}Solution 1234")).unwrap_err().line, 3001);
    assert_eq!(all(&"2 4 1 3\n".repeat(150_000)).unwrap().len(), 150_000);
    assert_eq!(all(&format!("[{}[3,1,4,2]]", "[2,4,1,3],".repeat(150_000))).unwrap().len(), 150_001);
    assert_eq!(all(&format!("{{\"boards\": [{}[3,1,4,2]]}}", "[2,4,1,3],".repeat(150_000))).unwrap().len(), 150_001);
    assert_eq!(all(&format!("2 4 1 3\n{}", "[]".repeat(150_000))).unwrap().len(), 150_001);
}
