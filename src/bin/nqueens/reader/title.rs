//! The text that is known to hold no board: words, with at most a few small numbers among them.

use std::collections::{HashMap, HashSet};

/// One more could be the columns of the least board that has a solution.
const MOST_NUMBERS: usize = 3;

/// How often each word has stood beside a small number or a lone letter, in the titles since the last board.
#[derive(Default)]
pub struct Titles(pub HashMap<String, usize>);

impl Titles {
    /// Fails once they could be a board with a line for each queen.
    pub fn add(&mut self, title: &str) -> Result<(), String> {
        let title = without_figures(title);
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
    pattern!(r"\d+|\b\pL\b").find_iter(text).count()
}

/// Whether it may stand before a list, or after it.
pub fn is_label(text: &str) -> bool {
    let text = without_figures(text);
    let stray = pattern!(
        r"(?x) \d{4}                                # a long number
        | (?:^|\PL)\pL{1,3}\d | \d\pL               # Qa1, or 2Q5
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
    !stray.is_match(&text)
        && small_numbers(&text) <= MOST_NUMBERS
        && text.to_lowercase().split(|letter: char| !letter.is_alphabetic()).all(is_word)
        && !is_row(super::line::words(tail).into_iter().map(String::from))
}

/// Whether it may stand alone. A board can have a line for each queen, so that takes more.
pub fn is_title(text: &str) -> bool {
    let words = without_figures(text);
    // Or it is a label such as `7:`, or the rule of a table in Markdown.
    let is_worded = pattern!(r"\pL{2}|:\s*$|^[\s|:=-]*$").is_match(&words);
    let names_a_place = pattern!(r"(?i)\b(?:queen|row|col|column|rank)(?:\PL\D*)?\d").is_match(&words);
    is_worded && !names_a_place && is_label(text)
}

/// The N of `N = 8`, `"size": 8` or `8 x 8`. Among other figures it may be a summary of boards that have gone by.
pub fn stated_size(text: &str) -> Option<usize> {
    let statement = pattern!(r"(?i)^\D*(?:\b(?:n|(?:board_?)?size)\W?\s*[:=]\W*(\d+)|(\d+) ?[x×] ?\d+)\D*$");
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

/// With a word for each figure that says what it is, and a 0 for each other that is plainly one number.
fn without_figures(text: &str) -> String {
    let named = pattern!(
        r"(?xi) \d{4}-\d\d-\d\d (?:.\d\d:\d\d:\d\d [.\d]* Z?)? | \bQ\(\d+\) | \d+\ ?[x×]\ ?\d+ | \bdtype=\w+
        | \b(?:n|\w*(?:size|total|count|solutions|iterations|nodes|steps|seed|time|elapsed)\w*) \W{1,4}
          \d+(?:,\d{3})*(?:\.\d+)?(?:[nµum]?s\b)?
        | \d+(?:,\d{3})*(?:\.\d+)? [\ -]? (?:solutions?|queens|iterations|nodes|steps|seconds|[nµum]?s)\b"
    );
    let plain = pattern!(
        r"(?xi) \d\d?:\d\d:\d\d | v?\d+(?:\.\d+){1,2} | \d{1,3}(?:,\d{3})+ | \d+(?:st|nd|rd|th)\b | \b\d{4,}(?<colon>:\W*$)
        | \b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten)\b"
    );
    plain.replace_all(&named.replace_all(text, " figure "), "0$colon").into_owned()
}

/// `None D None None` and `FTFF` have only two kinds of cell.
fn is_row(cells: impl Iterator<Item = String> + Clone) -> bool {
    cells.clone().count() > MOST_NUMBERS && cells.collect::<HashSet<_>>().len() <= 2
}
