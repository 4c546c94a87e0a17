//! Boards in notations that are drawn at random, right and wrong.

use nqueens::Board;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{FORMS, all};

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_slip_anywhere_gives_boards_or_an_error_on_a_real_line(form in 0..FORMS.len(), at in 0..80usize, slip in "[\\]\\[{}\",;#Qx.0-9\r\n é-]{0,3}") {
        let mut text = FORMS[form].to_owned();
        let (at, lost) = text.char_indices().cycle().nth(at).unwrap();
        text.replace_range(at..at + lost.len_utf8(), &slip);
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

/// How a program prints each of its boards: the text before, between and after the rows, and one row.
struct Style {
    before: &'static str,
    between: &'static str,
    after: &'static str,
    row: Row,
}

enum Row {
    /// The marks for a queen and an empty square, and what stands between two.
    Squares([&'static str; 3]),
    /// The text for each queen: `R` and `C` count from 0, `r` and `c` from 1, and `F` and `K` are file and rank.
    Queens(&'static str),
}

impl Style {
    fn print(&self, rows: &[Vec<usize>], size: usize, serial: usize) -> String {
        let mut parts = Vec::new();
        for (row, queens) in rows.iter().enumerate() {
            let spell = |column: usize, letter| match letter {
                'R' | 'r' => (row + usize::from(letter == 'r')).to_string(),
                'C' | 'c' => (column + usize::from(letter == 'c')).to_string(),
                'F' => char::from(b'a' + column as u8).to_string(),
                'K' => (size - row).to_string(),
                other => other.to_string(),
            };
            match self.row {
                Row::Squares([queen, empty, gap]) => {
                    let marks: Vec<_> =
                        (0..size).map(|column| if queens.contains(&column) { queen } else { empty }).collect();
                    parts.push(marks.join(gap));
                }
                Row::Queens(form) => parts
                    .extend(queens.iter().map(|&column| form.chars().map(|letter| spell(column, letter)).collect())),
            }
        }
        let text = format!("{}{}{}", self.before, parts.join(self.between), self.after);
        text.replace('@', &serial.to_string()).replace('$', &size.to_string())
    }
}

fn styles() -> Vec<Style> {
    let mut styles = Vec::new();
    let grid_frames = [
        ["", "\n", "\n\n"],
        ["Solution @:\n", "\n", "\n"],
        ["+-+-+\n|", "|\n+-+-+\n|", "|\n+-+-+\n\n"],
        ["[[", "],\n [", "]]\n"],
        ["[\"", "\",\"", "\"]\n"],
        ["{\"board\": [\"", "\", \"", "\"]}\n"],
    ];
    for [before, between, after] in grid_frames {
        let marks = [
            ["Q", ".", ""],
            ["Q", ".", " "],
            ["1", "0", " "],
            ["Q", "_", " "],
            ["Q", "-", ""],
            ["Q", "#", " "],
            ["*", ".", ""],
        ];
        let boxed = [["Q", " ", "|"], [" 1 ", "   ", "|"]].into_iter().filter(|_| before.ends_with('|'));
        styles.extend(marks.into_iter().chain(boxed).map(|marks| Style {
            before,
            between,
            after,
            row: Row::Squares(marks),
        }));
    }
    let list_frames = [
        ["", " ", "\n"],
        ["$\n", " ", "\n"],
        ["@) ", ",", "\n"],
        ["Solution @: ", " ", "\n"],
        ["Answer: @\n", " ", "\n"],
        ["[", ", ", "]\n"],
        ["best = [", ", ", "];\n"],
        ["N = $, solution @\n(", ", ", ")\n"],
        ["{'n': $, 'q': [", ", ", "]}\n"],
    ];
    for [before, between, after] in list_frames {
        let forms = ["C", "c", "FK", "(R, C)", "[r,c]", "at(r,c)", "np.int64(C)"];
        styles.extend(forms.map(|form| Style { before, between, after, row: Row::Queens(form) }));
    }
    for [before, between, after] in
        [["{\"queens\": [", ",", "], \"n\": $}\n"], ["{\n \"q\": [\n  ", ",\n  ", "\n ]\n}\n"]]
    {
        styles.extend(["C", "\"FK\"", "[R, C]"].map(|form| Style { before, between, after, row: Row::Queens(form) }));
    }
    styles
}

fn passes(text: &str) -> Option<usize> {
    let boards = all(text).ok().filter(|boards| boards.iter().all(|(_, board)| board.check().is_ok()))?;
    Some(boards.len()).filter(|&count| count > 0)
}

#[test]
fn a_board_that_is_emptied_shortened_cut_or_given_a_second_queen_never_passes() {
    let mut rng = fastrand::Rng::with_seed(34);
    let mut misread = Vec::new();
    for (style, size) in styles().iter().flat_map(|style| [4, 5, 8, 11].map(|size| (style, size))) {
        let solution = Board::new(size).unwrap().solutions().nth(rng.usize(..2)).unwrap();
        let rows: Vec<Vec<usize>> = solution.columns().iter().map(|&column| vec![column.into()]).collect();
        let [first, second, third] = [1, 2, 3].map(|serial| style.print(&rows, size, serial));
        assert_eq!(passes(&format!("{first}{second}{third}")), Some(3), "{first}");

        let mut faulty: Vec<_> = (1..size).map(|length| rows[..length].to_vec()).collect();
        faulty.push(vec![Vec::new(); size]);
        for row in 0..size {
            faulty.push(rows.clone());
            faulty.last_mut().unwrap()[row].push((rows[row][0] + rng.usize(1..size)) % size);
        }
        for rows in faulty {
            // Nothing is left of a list that has no brackets or label. Before any other, a short one may be a smaller board.
            let is_emptied = rows.iter().all(Vec::is_empty);
            let is_short = rows.len() < size;
            let [as_first, as_second] = [1, 2].map(|serial| style.print(&rows, size, serial));
            let texts =
                [format!("{first}{as_second}"), format!("{first}{as_second}{third}"), format!("{as_first}{second}")];
            let is_gone = is_emptied && as_first.trim().is_empty();
            misread.extend(
                texts
                    .into_iter()
                    .take(if is_gone { 0 } else { 3 - usize::from(is_short) })
                    .filter(|text| passes(text).is_some()),
            );
        }

        // A cut may leave whole boards: the first and none of the second's squares, or all of both.
        let squares = style.print(&[], size, 2).len() - style.after.replace('$', &size.to_string()).len();
        let end = second.len() - style.after.replace('$', &size.to_string()).len();
        for cut in 0..second.len() {
            let text = format!("{first}{}", &second[..cut]);
            let has_no_square = cut <= squares || "np.int64".starts_with(second[squares..cut].trim());
            let whole_boards = if has_no_square { Some(1) } else { (cut >= end).then_some(2) };
            if passes(&text).is_some_and(|boards| Some(boards) != whole_boards) {
                misread.push(text);
            }
        }
    }
    misread.sort_by_key(String::len);
    assert!(misread.is_empty(), "{} passed, such as {:#?}", misread.len(), &misread[..misread.len().min(25)]);
}
