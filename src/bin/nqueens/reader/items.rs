//! The notations: what the items of one line, or of one pair of brackets, may be.

pub const BRACKETS: [char; 6] = ['[', '(', '{', ']', ')', '}'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Items {
    /// Nothing but separators.
    Blank,
    Row(Row),
    List(List),
}

/// A row of a grid, or a divider that looks like one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// Every sign for a queen has become `Q`, and a 0 or a white square has become `.`.
    pub cells: Vec<char>,
    pub is_spaced: bool,
    /// Whether the cells were the numbers 0 and 1.
    pub is_bits: bool,
    /// Whether a number stood before it.
    pub is_numbered: bool,
}

/// A whole board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum List {
    /// The column of each row's queen, unless the row is open.
    Columns(Vec<Option<usize>>),
    /// Rows and columns.
    Pairs(Vec<[usize; 2]>),
    /// Such as `b4`.
    Squares(Vec<String>),
}

/// A black square.
pub const DARK: char = '■';

const BARS: [char; 3] = ['|', '│', '║'];

impl Items {
    /// `None` unless the whole text is in one notation.
    pub fn parse(text: &str) -> Result<Option<Self>, &'static str> {
        if let Some(items) = Self::as_listed(text.trim_ascii().trim_matches('"')) {
            return Ok(Some(items));
        }
        let boxed = boxed_cells(text);
        let is_boxed = boxed.as_ref().is_some_and(|cells| cells.len() > 1);
        let words = boxed.unwrap_or_else(|| words(text).collect());
        let items = if words.is_empty() {
            return Ok(Some(Self::Blank));
        } else if let Some(columns) = columns(&words) {
            Self::from_columns(columns)
        } else if are_marks(&words) {
            let cells = words.iter().flat_map(|word| word.chars()).map(cell).collect();
            let is_bits = text.contains('1');
            Self::Row(Row { cells, is_spaced: words.len() > 1, is_bits, is_numbered: false })
        } else if words.iter().all(|word| pattern!(r"^[a-zA-Z][0-9]{1,2}$").is_match(word)) {
            Self::List(List::Squares(words.iter().map(|&word| word.to_owned()).collect()))
        } else {
            return Ok(None);
        };
        if !is_boxed && has_empty_cells(text, &words) {
            return Err("some cells are empty: write . or 0 for an empty square");
        }
        Ok(Some(items))
    }

    /// A short cut for what `list` writes, of which a file may have millions of lines.
    pub fn as_listed(text: &str) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::Blank);
        } else if text.bytes().all(|byte| byte == b'.' || byte == b'Q') {
            return Some(Self::Row(Row { cells: text.bytes().map(char::from).collect(), ..Row::default() }));
        }
        let separator = if text.contains(',') { b',' } else { b' ' };
        let mut columns = Vec::with_capacity(text.len().div_ceil(2));
        for word in text.as_bytes().split(|&byte| byte == separator) {
            columns.push(Some(usize::from(match *word.trim_ascii() {
                [ones @ b'0'..=b'9'] => ones - b'0',
                [tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => (tens - b'0') * 10 + (ones - b'0'),
                _ => return None,
            })));
        }
        Some(Self::from_columns(columns))
    }

    fn from_columns(columns: Vec<Option<usize>>) -> Self {
        if !columns.iter().all(|column| matches!(column, Some(0 | 1))) {
            return Self::List(List::Columns(columns));
        }
        let cells = columns.iter().map(|&bit| if bit == Some(1) { 'Q' } else { '.' }).collect();
        Self::Row(Row { cells, is_spaced: true, is_bits: true, is_numbered: false })
    }

    /// The numbers, if the items are just that.
    pub fn numbers(&self) -> Option<Vec<usize>> {
        match self {
            Self::List(List::Columns(columns)) => columns.iter().copied().collect(),
            Self::Row(Row { cells, is_bits: true, is_spaced: true, .. }) => {
                Some(cells.iter().map(|&cell| usize::from(cell == 'Q')).collect())
            }
            _ => None,
        }
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Blank => 0,
            Self::Row(row) => row.cells.len(),
            Self::List(list) => list.len(),
        }
    }
}

impl List {
    pub fn len(&self) -> usize {
        match self {
            Self::Columns(columns) => columns.len(),
            Self::Pairs(pairs) => pairs.len(),
            Self::Squares(squares) => squares.len(),
        }
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_whitespace() || BARS.contains(&c) || ",;\"'\u{feff}\u{fe0f}\u{1a}".contains(c);
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// The cells of a row such as `|   | Q |   |`, where a blank is an empty square.
fn boxed_cells(text: &str) -> Option<Vec<&str>> {
    let framed = text.trim().strip_prefix(BARS).and_then(|text| text.strip_suffix(BARS));
    let cells: Vec<&str> = framed.unwrap_or(text).split(BARS).map(str::trim).collect();
    // A row that spells out its empty squares, or has columns, may be padded.
    let is_cell = |cell: &&str| cell.chars().count() <= 1 && !cell.contains(|c| matches!(c, '.' | '0' | '2'..='9'));
    let is_boxed = text.matches(BARS).count() > 1 && cells.iter().all(is_cell);
    is_boxed.then(|| cells.into_iter().map(|cell| if cell.is_empty() { " " } else { cell }).collect())
}

/// A column may be written as `3.0`, and a bit as `True`. More than two digits are bits, or no column.
fn columns(words: &[&str]) -> Option<Vec<Option<usize>>> {
    let column = |word: &&str| match word.to_ascii_lowercase().as_str() {
        "-1" | "-1." | "-1.0" | "none" | "null" if words.len() > 1 => Some(None),
        "false" => Some(Some(0)),
        "true" => Some(Some(1)),
        word if word.starts_with('.') || word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_digit()) => None,
        word => word.parse().ok().filter(|x: &f64| *x >= 0.0 && x.fract() == 0.0).map(|x| Some(x as usize)),
    };
    words.iter().map(column).collect()
}

fn are_marks(words: &[&str]) -> bool {
    match words {
        [bits] if bits.bytes().all(|bit| bit == b'0' || bit == b'1') => true,
        _ => {
            let is_mark = |c: char| "QqXxOo0".contains(c) || !c.is_alphanumeric() && !":()[]{}".contains(c);
            let has_letter = words.iter().any(|word| word.contains(char::is_alphanumeric));
            // Beside a letter, these end a label.
            let ends_label = |word: &&str| has_letter && word.contains(['=', '>']);
            let is_spaced = words.iter().all(|word| word.len() == 1);
            words.iter().all(|word| (*word == "1" && is_spaced || word.chars().all(is_mark)) && !ends_label(word))
        }
    }
}

fn cell(mark: char) -> char {
    match mark {
        'q' | '1' | '♛' | '♕' | '👑' => 'Q',
        '0' | '·' | '⬜' | '□' => '.',
        '⬛' => DARK,
        other => other,
    }
}

/// A spreadsheet may leave empty squares blank, and dropping those would shift the queens. Blanks at the ends of a row
/// that spells out its empty squares are only padding.
fn has_empty_cells(text: &str, words: &[&str]) -> bool {
    let Some(delimiter) = [',', ';', '\t'].into_iter().find(|&delimiter| text.contains(delimiter)) else {
        return false;
    };
    let is_padded = words.iter().any(|word| !["Q", "q", "1"].contains(word));
    let text = if is_padded { text.trim_matches([delimiter, ' ', '"', '\n']) } else { text };
    text.split(delimiter).any(|cell| cell.trim().trim_matches(['"', '\'', ' ']).is_empty())
}
