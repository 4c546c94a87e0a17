//! Rule 4: a remark has a word, is too small to hold a board, and does not stand in the place of one.
//!
//! The measure is the least board that has a solution, of four rows, in any notation at all. So a board that the reader
//! does not know is refused, and never skipped.

use std::collections::{BTreeMap, BTreeSet};

use super::error::{Result, at};
use super::items::BRACKETS;
use super::items::words;
use super::label;

/// One more could be the columns of a board.
const MOST_COLUMNS: usize = 3;

/// Whether the text could not hold a board. That is all that is asked of a label.
pub fn is_small(text: &str) -> bool {
    holds_no_board(&without_figures(text))
}

/// Whether the text may stand on a line by itself, after `boards` boards.
fn is_remark(text: &str, boards: usize) -> bool {
    // The number of the next board is no list of digits, however long it is.
    let is_next = |number: &str| number.trim().parse().is_ok_and(|number| (boards..=boards + 1).contains(&number));
    let text = match text.find(|c: char| c.is_ascii_digit()) {
        Some(start) if boards >= 999 && is_next(&text[start..]) => without_figures(&text[..start]),
        _ => without_figures(text),
    };
    // Or it is a title such as `7:`, or the rule of a table in Markdown.
    let has_word = pattern!(r"\pL{2}|:\s*$|^[\s|:=-]*$").is_match(&text);
    let places_a_queen = pattern!(r"(?i)(?:^|\PL)(?:queen|row|col|column|rank)\PL*\d").is_match(&text);
    has_word && !places_a_queen && holds_no_board(&text)
}

fn holds_no_board(text: &str) -> bool {
    let part_of_a_board = pattern!(
        r"(?x) \d{4}                                # a digit for each row
        | \d\PL*?[^\d\pL]\d                         # numbers with no word between
        | (?:^|\PL)[a-zA-Z]{1,2}\d | \d[a-zA-Z]     # Qa1, or 2Q5
        | (?:^|\PL)[Qq](?:\PL*[._*\#-]){2}          # a queen before squares,
        | [._*\#-]\W*[._*\#-]\W*\pL?[Qq](?:$|\PL)   # after them,
        | [._]Q[._] | [♛♕👑]\W*$                    # or among them"
    );
    // `bdac` has a letter for each row, and `FTFF` one for each square.
    let spells_a_board = |word: &str| {
        let has_only_files = word.bytes().all(|letter| usize::from(letter.wrapping_sub(b'a')) < word.len());
        word.len() > MOST_COLUMNS && (has_only_files || is_row(word.chars().collect()))
    };
    !part_of_a_board.is_match(text)
        && columns(text) <= MOST_COLUMNS
        && !text.to_lowercase().split(|c: char| !c.is_alphabetic()).any(spells_a_board)
        && !is_row(words(&text.rsplit(':').next().unwrap_or_default().replace(BRACKETS, " ")).collect())
}

/// How many numbers and lone letters it has.
fn columns(text: &str) -> usize {
    let is_column = |word: &regex::Match| word.len() == 1 || word.as_str().starts_with(char::is_numeric);
    pattern!(r"[0-9]+|\pL+").find_iter(text).filter(is_column).count()
}

/// A row has only two kinds of cell.
fn is_row<T: Ord>(cells: Vec<T>) -> bool {
    cells.len() > MOST_COLUMNS && BTreeSet::from_iter(cells).len() <= 2
}

/// The text with a word for each figure that says what it is, and a 0 for each other that is plainly one number.
fn without_figures(text: &str) -> String {
    let named = pattern!(
        r"(?xi) \d{4}-\d\d-\d\d (?:.\d\d:\d\d:\d\d [.\d]* Z?)? | (?-u:\b)Q\(\d+\) | \d+\ ?[x×]\ ?\d+ | (?-u:\b)dtype=\w+
        | (?:solution|board)\W*\d+ \ ?(?:of|/)\ ? \d+
        | (?-u:\b)(?:n|\w*(?:size|total|count|solutions|iterations|nodes|steps|seed|time|elapsed)\w*) \W{1,4}
          \d+(?:,\d{3})*(?:\.\d+)?(?:[nµum]?s(?-u:\b))?
        | \d+(?:,\d{3})*(?:\.\d+)? [\ -]? (?:solutions?|queens|iterations|nodes|steps|seconds|[nµum]?s)(?-u:\b)"
    );
    let plain = pattern!(
        r"(?xi) \d\d?:\d\d:\d\d | v?\d+(?:\.\d+){1,2} | \d{1,3}(?:,\d{3})+ | \d+(?:st|nd|rd|th)(?-u:\b)
        | (?-u:\b)\d{4,}(?<colon>:\W*$) | (?-u:\b)(?:zero|one|two|three|four|five|six|seven|eight|nine|ten)(?-u:\b)"
    );
    plain.replace_all(&named.replace_all(text, " figure "), "0$colon").into_owned()
}

/// Whether it promises a board, as `Solution 2`, `Solution:` and `2:` do.
fn is_title(text: &str) -> bool {
    pattern!(
        r"(?xi) (?:solution|board|answer|case) [\s\#:]* \d+ (?: \s*$ | \s*[^\sx×\d] )
        | ^\W* (?:solution|board|answer) \s*:\s*$ | ^[\s\#]* \d+ \W*$"
    )
    .is_match(text)
}

/// What stays the same from one board's label or title to the next one's.
fn outline(text: &str) -> String {
    let text: String = text.chars().filter(|&c| c.is_alphabetic() || ":=>".contains(c)).collect();
    text.trim_end_matches("None").trim_end_matches("null").to_owned()
}

/// The remarks since the last board. Each is small, but together they may be a board, or show that one is missing.
#[derive(Default)]
pub struct Remarks {
    /// The line of each, by its outline.
    lines: BTreeMap<String, usize>,
    /// The same for titles that promise a board, such as `Solution 2`.
    titles: BTreeMap<String, usize>,
    /// How often each word has stood beside something that could be a column.
    words: BTreeMap<String, usize>,
    /// The outlines of the first board's titles, once it has come.
    first_titles: Option<BTreeSet<String>>,
    /// The outlines of the labels so far.
    labels: BTreeSet<String>,
}

/// The outline of a size that stands alone, as a board's title.
const SIZE: &str = "(size)";

const MISSING: &str = "a board should stand here, but there is none";

impl Remarks {
    /// Says whether the line, after `boards` boards, is a remark.
    pub fn add(&mut self, line: usize, text: &str, boards: usize) -> Result<bool> {
        if !is_remark(text, boards) {
            return Ok(false);
        }
        // Under a label such as `Solution 2:`, whatever follows stands in a board's place.
        let label = Some(label::split(text).0).filter(|label| is_title(label) && label.contains(char::is_numeric));
        let outline = outline(text);
        if self.labels.contains(&outline) || label.is_some_and(|label| self.was_label(label)) {
            return Err(at(line)(MISSING));
        }
        if is_title(text) {
            self.add_title(line, outline.clone())?;
        }
        self.lines.insert(outline, line);

        let text = without_figures(text);
        if columns(&text) > 0 {
            for word in BTreeSet::from_iter(text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1)) {
                let times = self.words.entry(word.to_owned()).or_default();
                *times += 1;
                if *times > MOST_COLUMNS {
                    return Err(at(line)(
                        "such lines come again and again, so each may place a queen; start a remark with #",
                    ));
                }
            }
        }
        Ok(true)
    }

    /// Says whether a lone number is a size. It is, if the first board has one; otherwise it is a board cut short.
    pub fn add_size(&mut self, line: usize) -> Result<bool> {
        let is_size = self.first_titles.as_ref().is_none_or(|titles| titles.contains(SIZE));
        if is_size {
            self.add_title(line, SIZE.to_owned())?;
        }
        Ok(is_size)
    }

    fn add_title(&mut self, line: usize, outline: String) -> Result<()> {
        self.titles.insert(outline, line).map_or(Ok(()), |earlier| Err(at(earlier)(MISSING)))
    }

    /// An earlier remark that looks like this label has lost its board.
    pub fn add_label(&mut self, label: &str) -> Result<()> {
        let outline = outline(label);
        if let Some(&line) = self.lines.get(&outline) {
            return Err(at(line)(MISSING));
        }
        self.labels.insert(outline);
        Ok(())
    }

    pub fn was_label(&self, text: &str) -> bool {
        self.labels.contains(&outline(text))
    }

    pub fn add_board(&mut self) {
        let titles = std::mem::take(&mut self.titles);
        self.first_titles.get_or_insert_with(|| titles.into_keys().collect());
        self.lines.clear();
        self.words.clear();
    }

    /// The last title needs its board too, unless the titles of this file come after their boards.
    pub fn finish(&self) -> Result<()> {
        let left = self.first_titles.iter().flatten().find_map(|title| self.titles.get(title));
        left.map_or(Ok(()), |&line| Err(at(line)(MISSING)))
    }
}
