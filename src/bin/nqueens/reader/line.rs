//! The grammar of one piece: an optional label, then cells, columns or squares. The rest are titles.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $pattern:literal;)*) => {
        $($(#[$doc])* static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("a valid pattern"));)*
    };
}

patterns! {
    /// `1)`, `1.`, `[1]` or `1 |` before cells, or a rank beside a row of marks.
    NUMBERED = r"^\s*\d+\s(\D{3,}?)(?:\s\d+)?\s*$|^\s*[\[(]?\d+(?:[)\]]|[.:]\s| -\s)([^\[\]]*\S)\s*$|^\s*\d+\s+(\|.*)$";
    /// Cells that look like labels: `1. 3. 0. 2.` or `2 | 4 | 1 | 3`.
    NUMBERED_TWICE = r"^\W*\d+[.)]\W+\d+[.)]|^\s*\d+\s+\|\s*\d+\s*\|";
    ROW = r"^[^\pL\pN:]+$|^(?:[QqXxOo0]|[^\pL\pN:=>])+$";
    CHESS_SQUARE = r"^[a-zA-Z][0-9]{1,2}$";
    /// What no title has.
    BOARD_LIKE = r#"(?xi)
          (?:^|[\s,;|(\[:=]) (?:[a-z]?\d\d?[\s,;|'"]+){2} [a-z]?\d\d? (?:$|[\s,;|)\]'"])  # three columns or squares
        | (?:^|:) \W* \d\d?[\s,;]+ (?:\d\d?[\s,;]+\S+|\S+[\s,;]+\d\d?) [\s,;]+\d\d?\b     # 2 4 one 3
        | (?:\b\pL?\d\b\PL*){4}                                                           # 2-4-1-3, or Q1=2 Q2=4 ...
        | \bQ(?:[\s,|]*[._*0\#-]){3} | (?:[._*0\#-][\s,|]*){2}Q\b | [._]Q[._] | [._]{2}\SQ  # a queen among squares
        | \d:\W*Q\W*$                                                                     # a numbered row of blanks
        | ^(?:\W*queen\b\D*|\D*\b(?:row|col|column)\W*) \d+ (?:(?:\D+\d+){1,2}\D*|\W+Q\W*)$ # row 1, column 2
    "#;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    /// Nothing but separators, or a comment.
    Blank,
    Title,
    /// `Q`, `x`, and the marks for empty squares. With only marks, it may be a rule instead.
    Row(Vec<char>),
    /// The column of each row's queen, or a row if all are 0 or 1.
    Numbers(Vec<usize>),
    /// A whole board, as rows and columns from 0.
    Queens(Vec<[usize; 2]>),
}

const BARS: [char; 3] = ['|', '│', '║'];

/// Whether `rest` starts a comment, when it follows `before`. `#1` is a label, and `#N/A` a bad cell.
pub fn starts_comment(before: u8, rest: &[u8]) -> bool {
    matches!(rest, [b'#' | b'%' | b'$', ..] | [b'/', b'/', ..])
        && !matches!(rest, [b'#', b'0'..=b'9' | b'A'..=b'Z', ..])
        && (before.is_ascii_whitespace() || before == b'"')
}

impl Line {
    pub fn parse(whole: &str) -> Result<Self, String> {
        // The commonest form, of which a file may have millions.
        if !whole.is_empty() && whole.bytes().all(|byte| b".Q".contains(&byte)) {
            return Ok(Self::Row(whole.chars().collect()));
        }
        let text = without_comment(whole);
        let numbered = NUMBERED.is_match(text) && !NUMBERED_TWICE.is_match(text);
        let rest = numbered.then(|| NUMBERED.captures(text)?.iter().skip(1).flatten().next()).flatten();
        if let Some(line) = cells(rest.map_or(text, |rest| rest.as_str()))? {
            return Ok(line);
        }
        // After words, one number is a total, and so is `14,772,512`.
        let (label, rest) = text.rsplit_once([':', '=', '>']).unwrap_or_default();
        let is_labelled = number(rest.trim()).is_none() && !could_be_board(label);
        match cells(rest).unwrap_or(None).filter(|line| is_labelled && line.width() > 1) {
            Some(Self::Numbers(all)) if all.iter().any(|&number| number > if all.len() > 2 { 99 } else { 2 }) => {}
            Some(Self::Row(row)) if row.len() < 4 && !row.contains(&'Q') => {}
            Some(line) => return Ok(line),
            None => {}
        }
        if !could_be_board(whole) && whole.contains(|c: char| c.is_alphabetic() || ":=".contains(c)) {
            return Ok(Self::Title);
        }
        let odd = words(whole).into_iter().find(|word| number(word).is_none() && !ROW.is_match(word));
        let odd: String = odd.unwrap_or(whole.trim()).chars().take(40).collect();
        Err(format!("this could be part of a board, but {odd:?} is no square, column or label that ends in ':'"))
    }

    /// Its cells, columns or squares.
    pub fn width(&self) -> usize {
        match self {
            Self::Row(cells) => cells.len(),
            Self::Numbers(numbers) => numbers.len(),
            Self::Queens(queens) => queens.len(),
            Self::Blank | Self::Title => 0,
        }
    }
}

fn without_comment(text: &str) -> &str {
    let bytes = text.as_bytes();
    let start = (0..bytes.len()).find(|&i| starts_comment(if i == 0 { b' ' } else { bytes[i - 1] }, &bytes[i..]));
    let Some((before, comment)) = start.map(|start| text.split_at(start)) else { return text };
    // In `Q # # #` and `1: # Q # #` the marks are squares.
    let row = &text[before.rfind([':', '|']).filter(|&end| !before[..end].contains(['Q', 'q'])).unwrap_or(0)..];
    let is_row = !row.contains(|c: char| c == '/' || c.is_alphanumeric() && !"Qq".contains(c))
        && (!text.contains('.') || text.contains(['Q', 'q']) && comment.matches(&comment[..1]).count() > 1);
    if is_row || comment.contains('\n') { text } else { before }
}

fn words(text: &str) -> Vec<&str> {
    let is_separator = |c: char| c.is_whitespace() || ",;|│║\"'()[]{}\u{feff}\u{fe0f}\u{1a}".contains(c);
    text.split(is_separator).filter(|word| !word.is_empty()).collect()
}

/// A whole number, which may be written as `3.0` or `True`.
fn number(word: &str) -> Option<usize> {
    let whole = || word.parse().ok().filter(|x: &f64| *x >= 0.0 && x.fract() == 0.0 && !word.starts_with('.'));
    let truth = || ["false", "true"].iter().position(|name| word.eq_ignore_ascii_case(name));
    word.parse().ok().or_else(|| whole().map(|x| x as usize)).or_else(truth)
}

/// The text as cells, columns or squares; `None` unless it is all one of those.
fn cells(text: &str) -> Result<Option<Line>, String> {
    let mut words = words(text);
    // Between bars a blank is an empty square, unless the row spells those out.
    if text.matches(BARS).count() > 1 && words.iter().all(|word| word.chars().count() == 1 && !".0".contains(word)) {
        let inner = text.trim().strip_prefix(BARS).and_then(|text| text.strip_suffix(BARS)).unwrap_or(text);
        let boxed = inner.split(BARS).map(|cell| if cell.trim().is_empty() { " " } else { cell.trim() });
        words = if boxed.clone().all(|cell| cell.chars().count() == 1) { boxed.collect() } else { words };
    }
    let marks = words.iter().flat_map(|word| word.chars()).map(|mark| match mark {
        'q' | '1' | '♛' | '♕' | '👑' => 'Q',
        '0' | '⬜' | '⬛' | '□' | '■' => '.',
        'X' => 'x',
        other => other,
    });
    let line = match (&words[..], words.iter().map(|word| number(word)).collect::<Option<Vec<_>>>()) {
        ([], _) => return Ok(Some(Line::Blank)),
        ([bits], _) if bits.len() > 1 && bits.chars().all(|c| "01".contains(c)) => Line::Row(marks.collect()),
        (_, Some(all)) if text.matches('(').count() * 2 == all.len() => {
            let first = usize::from(!all.contains(&0));
            Line::Queens(all.chunks(2).map(|pair| [pair[0] - first, pair[1] - first]).collect())
        }
        (_, Some(all)) => Line::Numbers(all),
        _ if ROW.is_match(text) => Line::Row(marks.collect()),
        _ if words.iter().all(|word| CHESS_SQUARE.is_match(word)) => {
            let file = |word: &str| usize::from(word.as_bytes()[0].to_ascii_lowercase() - b'a');
            let row = |word: &str| words.len().wrapping_sub(word[1..].parse().expect("two digits"));
            Line::Queens(words.iter().map(|word| [row(word), file(word)]).collect())
        }
        _ => return Ok(None),
    };
    // A spreadsheet may leave empty squares blank, and dropping those would shift the queens. Blanks
    // at the ends of a row that spells out its empty squares are only padding.
    if let Some(delimiter) = [',', ';', '\t'].into_iter().find(|&delimiter| text.contains(delimiter)) {
        let is_padded = words.iter().any(|word| !["Q", "q", "1"].contains(word));
        let text = if is_padded { text.trim_matches([delimiter, ' ', '"']) } else { text };
        if text.split(delimiter).any(|cell| cell.trim().trim_matches(['"', '\'', ' ']).is_empty()) {
            return Err("some cells are empty: write . or 0 for an empty square".to_owned());
        }
    }
    Ok(Some(line))
}

/// Whether skipping this text might hide a board. `None D None None` and `FTFF` have only two kinds of cell.
fn could_be_board(text: &str) -> bool {
    let mut words = words(text.rsplit_once(':').map_or(text, |(_, rest)| rest));
    words.drain(..words.iter().take_while(|word| word.starts_with(|c: char| c.is_ascii_digit())).count());
    let cells = if let [word] = words[..] { word.split_inclusive(|_| true).collect() } else { words };
    cells.len() >= 4 && HashSet::<&str>::from_iter(cells).len() <= 2 || BOARD_LIKE.is_match(text)
}
