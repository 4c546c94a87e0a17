//! The grammar of one piece: an optional label, then cells, columns or squares.

use super::title;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    /// Nothing but separators, or a comment.
    Blank,
    Title,
    /// The names of so many columns.
    Heading(usize),
    /// `Q`, `x`, and the marks for empty squares. With only marks, it may be a rule instead.
    Row(Vec<char>),
    /// The column of each row's queen, or a row if all are 0 or 1.
    Numbers(Vec<usize>),
    /// Columns, where some rows are open.
    Partial(Vec<Option<usize>>),
    /// Rows and columns.
    Pairs(Vec<[usize; 2]>),
    /// Such as `b4`.
    Squares(Vec<String>),
}

const BARS: [char; 3] = ['|', '│', '║'];

impl Line {
    pub fn parse(whole: &str) -> Result<Self, String> {
        if let Some(line) = Self::as_listed(whole.trim_ascii().trim_matches('"')) {
            return Ok(line);
        } else if let Some(line) = title::after_serial(whole).and_then(Self::as_listed).filter(|line| line.width() != 1)
        {
            return Ok(if line == Self::Blank { Self::Title } else { line });
        }
        let text = without_comment(whole);
        if let Some(line) = cells(without_number(text))? {
            return Ok(line);
        } else if title::is_title(whole) {
            return Ok(Self::Title);
        }
        let labelled =
            text.rfind([':', '=', '>']).map(|end| text.split_at(end + 1)).filter(|(label, _)| title::is_label(label));
        let list = labelled.and_then(|(_, rest)| cells(rest).ok()?).filter(|line| line.width() > 1);
        list.or_else(|| title::heading_width(text).map(Self::Heading)).ok_or_else(|| {
            let is_odd = |word: &&str| !matches!(cells(word), Ok(Some(Self::Numbers(_) | Self::Row(_))));
            let odd: String = words(whole).into_iter().find(is_odd).unwrap_or(whole.trim()).chars().take(40).collect();
            format!("this could be part of a board, but {odd:?} is no square or column; start a remark with \"# \"")
        })
    }

    /// A short cut for the commonest forms, of which a file may have millions.
    pub fn as_listed(text: &str) -> Option<Self> {
        if text.bytes().all(|byte| byte == b'.' || byte == b'Q') {
            return Some(if text.is_empty() { Self::Blank } else { Self::Row(text.bytes().map(char::from).collect()) });
        }
        let separator = if text.contains(',') { b',' } else { b' ' };
        let mut columns = Vec::with_capacity(text.len().div_ceil(2));
        for word in text.as_bytes().split(|&byte| byte == separator) {
            columns.push(usize::from(match *word.trim_ascii() {
                [ones @ b'0'..=b'9'] => ones - b'0',
                [tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => (tens - b'0') * 10 + (ones - b'0'),
                _ => return None,
            }));
        }
        Some(Self::Numbers(columns))
    }

    /// Its cells, columns or squares.
    pub fn width(&self) -> usize {
        match self {
            Self::Blank | Self::Title => 0,
            Self::Heading(width) => *width,
            Self::Row(cells) => cells.len(),
            Self::Numbers(numbers) => numbers.len(),
            Self::Partial(columns) => columns.len(),
            Self::Pairs(pairs) => pairs.len(),
            Self::Squares(squares) => squares.len(),
        }
    }
}

/// Where a comment starts. `#1` is a label, and `#N/A` a bad cell.
pub fn comment_start(text: &str) -> Option<usize> {
    let opening = pattern!(r#"(?:^|[\s"])([#%$]$|#[^0-9A-Z(]|[%$][^0-9]|//)"#);
    text.contains(['#', '%', '$', '/']).then(|| Some(opening.captures(text)?.get(1)?.start()))?
}

fn without_comment(text: &str) -> &str {
    let Some((before, comment)) = comment_start(text).map(|start| text.split_at(start)) else { return text };
    // In `Q # # #` and `1: # Q # #` the marks are squares.
    let row = &text[before.rfind([':', '|']).filter(|&end| !before[..end].contains(['Q', 'q'])).unwrap_or(0)..];
    let is_row = !row.contains(|c: char| c == '/' || c.is_alphanumeric() && !"QqXx".contains(c))
        && (!text.contains('.') || text.contains(['Q', 'q']) && comment.matches(&comment[..1]).count() > 1);
    if is_row || comment.contains('\n') { text } else { before }
}

/// Without `1)`, `1.`, `[1]` or `1 |` before its cells, or a rank beside its marks.
fn without_number(text: &str) -> &str {
    let numbered = pattern!(
        r"^\s*\d+\s(\D{3,}?)(?:\s\d+)?\s*$|^\s*[\[(]?\d+(?:[)\]]|[.:]\s| -\s)([^\[\]]*\S)\s*$|^\s*\d+\s+(\|.*)$"
    );
    // These cells only look like such numbers: `1. 3. 0. 2.`, `2 | 4 | 1 | 3` and `1 None None None`.
    let alike = pattern!(r"(?i)^\W*\d+[.)]\W+\d+[.)]|^\s*\d+\s+\|\s*\d+\s*\||^\s*\d+\s+(?:none|null)");
    let rest = numbered.captures(text).and_then(|parts| parts.iter().skip(1).flatten().next());
    rest.filter(|_| !alike.is_match(text)).map_or(text, |rest| rest.as_str())
}

pub fn words(text: &str) -> Vec<&str> {
    let is_separator = |c: char| c.is_whitespace() || ",;|│║\"'()[]{}\u{feff}\u{fe0f}\u{1a}".contains(c);
    text.split(is_separator).filter(|word| !word.is_empty()).collect()
}

/// A whole number, which may be written as `3.0` or `True`.
fn number(word: &str) -> Option<usize> {
    let whole = word.parse().ok().filter(|x: &f64| *x >= 0.0 && x.fract() == 0.0 && !word.starts_with('.'));
    whole.map(|x| x as usize).or_else(|| ["false", "true"].iter().position(|name| word.eq_ignore_ascii_case(name)))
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
    let is_open = |word: &str| ["-1", "-1.0", "none", "null"].iter().any(|open| word.eq_ignore_ascii_case(open));
    let pairs = text.matches('(').count().max(Some(text.matches('[').count()).filter(|&count| count > 1).unwrap_or(0));
    let line = match (&words[..], words.iter().map(|word| number(word)).collect::<Option<Vec<_>>>()) {
        ([], _) => return Ok(Some(Line::Blank)),
        ([bits], _) if bits.len() > 1 && bits.chars().all(|c| "01".contains(c)) => Line::Row(marks.collect()),
        (_, Some(all)) if all.len() == 2 * pairs => Line::Pairs(all.as_chunks().0.to_vec()),
        (_, Some(all)) => Line::Numbers(all),
        ([_, _, ..], _) if words.iter().all(|word| is_open(word) || number(word).is_some()) => {
            Line::Partial(words.iter().map(|word| number(word)).collect())
        }
        _ if pattern!(r"^[^\pL\pN:]+$|^(?:[QqXxOo0]|[^\pL\pN:=>])+$").is_match(text) => Line::Row(marks.collect()),
        _ if words.iter().all(|word| pattern!(r"^[a-zA-Z][0-9]{1,2}$").is_match(word)) => {
            Line::Squares(words.iter().map(|&word| word.to_owned()).collect())
        }
        _ => return Ok(None),
    };
    // A spreadsheet may leave empty squares blank, and dropping those would shift the queens. Blanks
    // at the ends of a row that spells out its empty squares are only padding.
    if let Some(delimiter) = [',', ';', '\t'].into_iter().find(|&delimiter| text.contains(delimiter)) {
        let is_padded = words.iter().any(|word| !["Q", "q", "1"].contains(word));
        let text = if is_padded { text.trim_matches([delimiter, ' ', '"', '\n']) } else { text };
        if text.split(delimiter).any(|cell| cell.trim().trim_matches(['"', '\'', ' ']).is_empty()) {
            return Err("some cells are empty: write . or 0 for an empty square".to_owned());
        }
    }
    Ok(Some(line))
}
