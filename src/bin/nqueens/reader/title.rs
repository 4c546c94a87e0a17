//! The text that is known to hold no board: words, with at most a few small numbers among them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// One more could be the columns of the least board that has a solution.
const MOST_NUMBERS: usize = 3;

/// How often each word has stood beside a small number or a lone letter, in the titles since the last board.
#[derive(Default)]
pub struct Titles(pub HashMap<String, usize>);

impl Titles {
    /// Fails once they could be a board with a line for each queen.
    pub fn add(&mut self, title: &str) -> Result<(), String> {
        // The usual title stands before every board, so it is spared the patterns.
        let title = if after_serial(title) == Some("") { "solution 0".to_owned() } else { without_figures(title) };
        let words: HashSet<_> = pattern!(r"\pL{2,}").find_iter(&title).map(|word| word.as_str()).collect();
        for word in words.into_iter().filter(|_| small_numbers(&title) > 0) {
            if *self.0.entry(word.to_owned()).and_modify(|times| *times += 1).or_insert(1) > MOST_NUMBERS {
                return Err("such lines come again and again, so each may place a queen; start a remark with #".into());
            }
        }
        Ok(())
    }
}

/// A lone letter may name a column too.
fn small_numbers(text: &str) -> usize {
    pattern!(r"[0-9]+|\pL+")
        .find_iter(text)
        .filter(|found| found.len() == 1 || found.as_str().starts_with(char::is_numeric))
        .count()
}

/// What follows `Solution 1:`, which a file may have millions of times.
pub fn after_serial(text: &str) -> Option<&str> {
    pattern!(r"(?i-u)^(?:solution|board) #?[0-9]+:").find(text).map(|serial| text[serial.end()..].trim_ascii())
}

/// A title may end in the number of the board that follows, counted from 0 or from 1, however long that is.
pub fn with_short_serial(text: &str, boards_so_far: usize) -> Cow<'_, str> {
    if !text.starts_with(char::is_alphabetic) {
        return text.into();
    }
    let (words, number) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
    let is_serial =
        number.trim_ascii().parse().is_ok_and(|serial| (boards_so_far..=boards_so_far + 1).contains(&serial));
    if is_serial && boards_so_far >= 999 { format!("{words}1:").into() } else { text.into() }
}

/// Whether the bracket that it ends in should hold one board: as an item of an array, or by its label.
pub fn leads_to_a_board(text: &str) -> bool {
    pattern!(r"(?i)(?:[\[,]\s*|(?:queens|board|solution|positions?|columns)[\W0-9]*)\[$").is_match(text)
}

/// Whether it may stand before a list, or after it.
pub fn is_label(text: &str) -> bool {
    after_serial(text) == Some("[") || is_only_words(&without_figures(text))
}

fn is_only_words(text: &str) -> bool {
    let stray = pattern!(
        r"(?x) \d{4}                                # a long number
        | (?:^|\PL)[a-zA-Z]{1,2}\d | \d[a-zA-Z]     # Qa1, or 2Q5
        | (?i:block|forbid|exclud)\w*\W*[:=]        # squares that hold no queens
        | \d\PL*?[^\d\pL]\d                         # numbers with no word between
        | (?:^|\PL)[Qq](?:\PL*[._*\#-]){2}          # a queen before squares,
        | [._*\#-]\W*[._*\#-]\W*\pL?[Qq](?:$|\PL)   # after them,
        | [._]Q[._] | [♛♕👑]\W*$                    # or among them"
    );
    let is_word = |word: &str| {
        let spells_columns = word.bytes().all(|letter| usize::from(letter.wrapping_sub(b'a')) < word.len());
        word.len() <= MOST_NUMBERS || !spells_columns && !is_row(word.chars().map(String::from))
    };
    let tail = text.rsplit(':').next().unwrap_or_default();
    !stray.is_match(text)
        && small_numbers(text) <= MOST_NUMBERS
        && text.to_lowercase().split(|letter: char| !letter.is_alphabetic()).all(is_word)
        && !is_row(super::line::words(tail).into_iter().map(String::from))
}

/// Whether it may stand alone. A board can have a line for each queen, so that takes more.
pub fn is_title(text: &str) -> bool {
    let words = without_figures(text);
    // Or it is a label such as `7:`, or the rule of a table in Markdown.
    let is_worded = pattern!(r"\pL{2}|:\s*$|^[\s|:=-]*$").is_match(&words);
    let names_a_place = pattern!(r"(?i)(?:^|\PL)(?:queen|row|col|column|rank)\PL*\d").is_match(&words);
    is_worded && !names_a_place && is_only_words(&words)
}

/// The N of `N = 8`, `"size": 8` or `8 x 8`. Among other figures it may be a summary of boards that have gone by.
pub fn stated_size(text: &str) -> Option<usize> {
    let statement =
        pattern!(r"(?i)^(?:(?:(?:\D*\W)?(?:n|board.?size)|\W*size)\W?\s*[:=]\W*(\d+)|\D*(\d+) ?[x×] ?\d+)\D*$");
    if !statement.is_match(text) || pattern!(r"(?i)no solution").is_match(text) {
        return None;
    }
    statement.captures(text)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}

/// How many columns it names, if it is `a b c d` or `Column 1, Column 2, ...`.
pub fn heading_width(text: &str) -> Option<usize> {
    let letters = text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let name = letters.split(char::is_numeric).next().filter(|name| name.len() > 1)?;
    let numbered = |first: usize, width| (first..first + width).map(|i| format!("{name}{i}")).collect::<String>();
    let fits =
        |width: usize| [('a'..='z').take(width).collect(), numbered(0, width), numbered(1, width)].contains(&letters);
    (MOST_NUMBERS + 1..=nqueens::Board::MAX_SIZE).find(|&width| fits(width))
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
        r"(?xi) \d\d?:\d\d:\d\d | v?\d+(?:\.\d+){1,2} | \d{1,3}(?:,\d{3})+ | \d+(?:st|nd|rd|th)(?-u:\b) | (?-u:\b)\d{4,}(?<colon>:\W*$)
        | (?-u:\b)(?:zero|one|two|three|four|five|six|seven|eight|nine|ten)(?-u:\b)"
    );
    plain.replace_all(&named.replace_all(text, " figure "), "0$colon").into_owned()
}

/// `None D None None` and `FTFF` have only two kinds of cell.
fn is_row(cells: impl Iterator<Item = String> + Clone) -> bool {
    cells.clone().count() > MOST_NUMBERS && cells.collect::<HashSet<_>>().len() <= 2
}
