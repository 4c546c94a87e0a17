//! Boards as people save them.

use std::io::Read;

use nqueens::Square;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn all(text: &str) -> Result<Vec<(usize, Board)>, ReadError> {
    let mut boards = Vec::new();
    let keep = |line, board| {
        boards.push((line, board));
        Ok(())
    };
    read_boards(text.as_bytes(), None, keep).map(|_| boards)
}

/// The only board, if there is one.
fn read_board(source: impl Read) -> Result<Option<Board>, ReadError> {
    let mut only = None;
    read_boards(source, None, |_, board| only.replace(board).map_or(Ok(()), |_| Err("a second".to_owned())))?;
    Ok(only)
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

const FORMS: [&str; 30] = [
    ".Q..\n...Q\nQ...\n..Q.\n",
    ". Q . .\n. . . Q\nQ . . .\n. . Q .\n",
    "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0\n",
    "0100\n0001\n1000\n0010\n",
    "\"0\",\"1\",\"0\",\"0\",\n0,0,0,1,\n,,,,\n1.0,0,0,0,\n0,0,1,0,\n",
    "+---------+\n|. Q . .|\n|. . . Q|\n|Q . . .|\n|. . Q .|\n+---------+\n",
    "2 4 1 3\n",
    "4\n2 4 1 3\n",
    "4 4\n.Q..\n...Q\nQ...\n..Q.\n",
    "1 3 0 2 # from zero\n",
    "[2,4,1,3]\n",
    "[\".Q..\",\n\"...Q\",\n\"Q...\",\n\"..Q.\"]\n",
    "[[\".Q..\",\"...Q\",\"Q...\",\"..Q.\"]]\n",
    "[[0,1,0,0],\n[0,0,0,1],\n[1,0,0,0],\n[0,0,1,0]]\n",
    "[[[\".\",\"Q\",\".\",\".\"],[0,0,0,1],\"Q...\",\"0010\"]]\n",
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
    let expected = Ok(Some(board(2, &[], &[(0, 1), (1, 0)])));
    for text in [".x\nX.", "language ESSENCE' 1.0\nletting n be 2 $ size\nletting blocks = [[1, 2], [2, 1]]"] {
        assert_eq!(read_board(text.as_bytes()), expected);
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
    assert_eq!(last("2 4 1 3\n[[1,1]]"), board(2, &[(0, 0), (1, 0)], &[]));
    assert_eq!(last("[[2,4,1,3],[2,1]]"), board(2, &[(0, 1), (1, 0)], &[]));
    assert_eq!(last("[[2,1],[2,4,1,3]]"), solved());
    assert_eq!(last("[0,1] [1,3] [2,0] [3,2]"), solved());
    assert_eq!(last("{\"n\": 8, \"queens\": [[4,2]]}"), board(8, &[(3, 1)], &[]));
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
        "N = 8, solutions = 92, time = 0.1",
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
        "[]",
        "{\"n\": 4, \"errors\": []}",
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
            assert_eq!(read_board(format!("{title}\n{form}{title}\n").as_bytes()), Ok(Some(solved())), "{title}");
        }
    }
}

#[test]
fn a_row_with_no_queen_is_a_row_whatever_marks_its_squares() {
    for text in ["_ _ _\n_ Q _\n_ _ _", "| | | |\n| |Q| |\n| | | |", "###\n#Q#\n###", "---\n-Q-\n---"] {
        assert_eq!(read_board(text.as_bytes()), Ok(Some(board(3, &[(1, 1)], &[]))), "{text}");
    }
}

#[test]
fn each_board_comes_with_its_line() {
    let lines = |text| all(text).unwrap().into_iter().map(|(line, _)| line).collect::<Vec<_>>();
    assert_eq!(lines("Solution 1:\n.Q\nQ.\n\nSolution 2:\nQ.\n.Q\n2 1\n"), [2, 6, 8]);
    assert_eq!(lines("Title\n[\n[2,1,3],\n\n[1,2,3]\n]\n[2,1]\n"), [3, 5, 7]);
    // These are the squares of one board.
    assert_eq!(lines("Title\n[\n[2,1],\n\n[1,2]\n]\n[2,1]\n"), [3, 7]);
    assert_eq!(lines("4 . Q . .\n3 . . . Q\n2 Q . . .\n1 . . Q .\n  a b c d\n"), [1]);
    assert_eq!(
        lines("{\"q\": [2,4,1,3], \"n\": 4, \"ok\": 1}\n{\"n\": 5, \"by\": [\"me\"], \"q\": [1,3,5,2,4]}"),
        [1, 2]
    );
    assert_eq!(lines("nothing here\n\n[]"), [0; 0]);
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
        (".*..\n...*\n*...\n..*.", 1, "two marks"),
        ("0 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0", 1, "flat matrix"),
        ("N = 4\n(0, 1)\n(1, 3)\n(2, 0)\n(3, 2)", 3, "one square to a line"),
        ("N = 4\nb4\nd3\na2\nc1", 3, "one square to a line"),
        ("b4 d5", 1, "list of N squares"),
        ("2\n4\n1\n3", 1, "each line of numbers is one board"),
        ("8", 1, "column 8"),
        ("2 4 -2 3", 1, "\"-2\""),
        ("N = 8\n2 4 1 3", 2, "N is 8, but the board is 4 x 4"),
        ("{\"n\": 8,\n\"queens\": [2,4,1,3]}", 2, "N is 8"),
        ("{\"queens\": [2,4,1,3],\n\"size\": 8}", 2, "N is 8"),
        ("{\"board\": [2,4,1,3], \"n\": 8,\n\"valid\": true}", 1, "N is 8"),
        ("N = 8: 2 4 1 3", 1, "N is 8"),
        ("[[2,4,1,3],\n1234]", 2, "column 1234"),
        ("2 4 1 3\n$1 = 1, 2, 3, 44", 2, "column 44"),
        ("5 x 5\n1 3 5 2 4\n2 4 1 3", 3, "N is 5"),
        ("[[2,4,1,3],\n[]]", 2, "empty list"),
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
    assert_eq!(all(&format!("[{}[2,1]]", "[2,4,1,3],".repeat(150_000))).unwrap().len(), 150_001);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_slip_anywhere_gives_boards_or_an_error_on_a_real_line(form in 0..FORMS.len(), at in 0..80usize, slip in "[\\]\\[{}\",;#Qx.0-9\r\n é-]{0,3}") {
        let at = at % FORMS[form].len();
        let text = format!("{}{slip}{}", &FORMS[form][..at], &FORMS[form][at + 1..]);
        if let Err(error) = all(&text) {
            prop_assert!((1..=text.split(['\r', '\n']).count()).contains(&error.line), "{:?}: {}", text, error);
        }
    }
}

/// A board, given as the queens of each row, in one of many printed forms. `None` if the form cannot show it.
fn printed(rows: &[Vec<usize>], rng: &mut fastrand::Rng) -> Option<String> {
    let mut pick = |choices: &[&'static str]| *rng.choice(choices).unwrap();
    let label = pick(&["", "", "", "1) ", "2. ", "[1] ", "#3: ", "Solution 7: ", "Best = ", "q -> ", "found "]);
    let [open, close] = [0, 1].map({
        let pair = pick(&["", "", "", "[]", "()", "{}", "||"]);
        move |side| pair.get(side..side + 1).unwrap_or_default()
    });
    let size = rows.len();
    if pick(&["grid", "grid", "list"]) == "list" {
        let form = pick(&["0", "1", "chess", "pair", "named"]);
        let separator = pick(&[" ", ",", ", ", ";", "\t", "-"]);
        let item = |(row, queens): (usize, &Vec<usize>)| match (form, &queens[..]) {
            ("0", [column]) => Some(column.to_string()),
            ("1", [column]) => Some((column + 1).to_string()),
            ("chess", [column]) => Some(format!("{}{}", (b'a' + *column as u8) as char, size - row)),
            ("pair", [column]) => Some(format!("({row}, {column})")),
            ("named", [column]) => Some(format!("Q{}={}", row + 1, column + 1)),
            _ => None,
        };
        // With no queen in the first column, counting from 0 would spell another board.
        let items: Vec<String> = rows.iter().enumerate().map(item).collect::<Option<_>>()?;
        let is_plain = form != "0" || rows.contains(&vec![0]);
        let remark = pick(&["", "", ";", " after 9 steps", " # best"]);
        return is_plain.then(|| format!("{label}{open}{}{close}{remark}\n", items.join(separator)));
    }
    let marks = ["Q.", "Q.", "10", "Q_", "Q-", "Q#", "Q*", "Qo", "Q0", "Qx", "Q ", "♛·", "*.", "D.", "TF", "#-", "Q%"];
    let marks: Vec<char> = pick(&marks).chars().collect();
    let separator = pick(&["", " ", " ", ",", ", ", ";", "\t", "|", " | "]);
    let quote = pick(&["", "", "", "'", "\""]);
    let rule = pick(&["", "", "", "\n", "+-+-+-+-+-+-+-+\n", "----\n"]);
    let row_label = pick(&["", "", "", "", "{}: ", "Row {}: ", "{} | "]);
    let row = |(row, queens): (usize, &Vec<usize>)| {
        let cell = |column| format!("{quote}{}{quote}", marks[usize::from(!queens.contains(&column))]);
        let cells: Vec<String> = (0..size).map(cell).collect();
        format!("{}{open}{}{close}\n{rule}", row_label.replace("{}", &row.to_string()), cells.join(separator))
    };
    // Two bars with a blank between them would spell one more square.
    let is_plain = marks[1] != ' ' || !row_label.contains('|');
    is_plain.then(|| format!("{rule}{}", rows.iter().enumerate().map(row).collect::<String>()))
}

/// A board as some program might print it, whether or not the reader knows the form.
fn printed_somehow(columns: &[usize], rng: &mut fastrand::Rng) -> String {
    const ITEMS: [&str; 26] = [
        "C",
        "C.0",
        "F",
        "FK",
        "QFK",
        "♛FK",
        "q(R,C)",
        "queen(R, C).",
        "np.int64(C)",
        "Some(C)",
        "R:C",
        "R -> C",
        "R/C",
        "(R, C)",
        "[R, C]",
        "<R C>",
        "{\"row\": R, \"col\": C}",
        "{\"x\": C, \"y\": R}",
        "Point(x=C, y=R)",
        "xR = C",
        "pos[R] = C",
        "row R column C",
        "Dame R steht in Spalte C",
        "position C",
        "E",
        "W ",
    ];
    const WORDS: [&str; 12] =
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"];
    let first = if columns.contains(&0) { rng.usize(..2) } else { 1 };
    let mut pick = |choices: &[&'static str]| *rng.choice(choices).unwrap();
    let form = pick(&ITEMS);
    let size = columns.len();
    let item = |(row, &column): (usize, &usize)| {
        let gap = |squares: usize| if squares == 0 { String::new() } else { squares.to_string() };
        let spell = |letter| match letter {
            'R' => (row + first).to_string(),
            'C' => (column + first).to_string(),
            'F' => char::from(b'a' + column as u8).to_string(),
            'K' => (size - row).to_string(),
            'E' => format!("{}Q{}", gap(column), gap(size - 1 - column)),
            'W' => WORDS[column + first].to_owned(),
            other => other.to_string(),
        };
        form.chars().map(spell).collect::<String>()
    };
    let items: Vec<String> = columns.iter().enumerate().map(item).collect();
    let separator =
        pick(&["", " ", " ", ", ", ",", ";", "/", "-", ".", " | ", "\t", "\n", "\n", ",\n", "\n\n", " and "]);
    let label = pick(&[
        "",
        "",
        "Solution 2: ",
        "Solution 2\n",
        "2) ",
        "queens = ",
        "Found ",
        "Answer #2 is ",
        "Solution # 2: ",
        "N = 4: ",
    ]);
    let (open, close) =
        pick(&[" ", " ", " ", "[ ]", "( )", "{ }", "\" \"", "{\"board\":[ ]}"]).split_once(' ').unwrap();
    format!("{label}{open}{}{close}{}\n", items.join(separator), pick(&["", "", ".", " in 12 ms", " (valid)"]))
}

#[test]
fn no_wrong_board_in_any_form_passes_after_a_right_one() {
    let mut rng = fastrand::Rng::with_seed(22);
    let mut passed = Vec::new();
    let mut failed = 0;
    for _ in 0..60_000 {
        let size = rng.usize(4..=11);
        let mut columns: Vec<usize> = (0..size).collect();
        match rng.u8(..3) {
            0 => rng.shuffle(&mut columns),
            1 => columns.fill_with(|| rng.usize(..size)),
            _ => {}
        }
        if is_solution(&columns.iter().map(|&column| vec![column]).collect::<Vec<_>>()) {
            continue;
        }
        let right = rng.choice(["2 4 1 3\n", "[1, 3, 0, 2]\n", ".Q..\n...Q\nQ...\n..Q.\n\n"]).unwrap();
        let text = format!("{right}{}", printed_somehow(&columns, &mut rng));
        match all(&text) {
            Ok(boards) if boards.iter().all(|(_, board)| board.check().is_ok()) => passed.push(text),
            Ok(_) => failed += 1,
            Err(_) => {}
        }
    }
    passed.sort_by_key(String::len);
    assert!(passed.is_empty(), "{} passed, such as {:#?}", passed.len(), &passed[..passed.len().min(25)]);
    assert!(failed > 1000, "only {failed} were read at all");
}

/// The oracle: it shares nothing with the product.
fn is_solution(rows: &[Vec<usize>]) -> bool {
    let apart = |a: usize, b: usize| ![0, b - a].contains(&rows[a][0].abs_diff(rows[b][0]));
    rows.iter().all(|queens| queens.len() == 1) && (0..rows.len()).all(|b| (0..b).all(|a| apart(a, b)))
}

#[test]
fn in_any_printed_form_a_wrong_board_never_passes_and_a_right_one_never_fails() {
    let mut rng = fastrand::Rng::with_seed(10);
    let mut verdicts = [0; 3];
    let mut misread = Vec::new();
    let solutions: Vec<_> = (4..=11).flat_map(|size| Board::new(size).unwrap().solutions().take(6)).collect();
    for _ in 0..60_000 {
        let solution = rng.choice(&solutions).unwrap();
        let mut rows: Vec<Vec<usize>> = solution.columns().iter().map(|&column| vec![column.into()]).collect();
        let [a, b] = [(); 2].map(|()| rng.usize(..rows.len()));
        match rng.u8(..8) {
            0 => rows.swap(a, b),
            1 => rows[a] = vec![b],
            2 => rows[a].clear(),
            3 if rows[a] != [b] => rows[a].push(b),
            _ => {}
        }
        let Some(text) = printed(&rows, &mut rng) else { continue };
        let before = rng.choice(["", "2 4 1 3\n", "[1, 3, 0, 2]\n", ".Q..\n...Q\nQ...\n..Q.\n\n"]).unwrap();
        let text = format!("{before}{text}");
        match all(&text) {
            Ok(boards) if !boards.is_empty() => {
                let passes = boards.iter().all(|(_, board)| board.check().is_ok());
                if passes != is_solution(&rows) || passes && boards.len() != 1 + usize::from(!before.is_empty()) {
                    misread.push(text);
                }
                verdicts[usize::from(passes)] += 1;
            }
            _ => verdicts[2] += 1,
        }
    }
    misread.sort_by_key(String::len);
    assert!(misread.is_empty(), "{} misread, such as {:#?}", misread.len(), &misread[..misread.len().min(9)]);
    assert!(verdicts.iter().all(|&count| count > 10_000), "failed, passed and refused: {verdicts:?}");
}
