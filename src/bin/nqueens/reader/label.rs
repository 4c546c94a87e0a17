//! Rule 5: a puzzle takes a label only if it says that queens follow. This file knows what words mean.

use nqueens::Board;

use super::error::{Result, at};
use super::found::Purpose;

/// The labels since the last board. They matter to lists and bits, which do not say what they mark.
pub struct Labels {
    purpose: Purpose,
    /// One that does not allow queens, and its line.
    other: Option<(usize, String)>,
}

impl Labels {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, other: None }
    }

    pub fn add_label(&mut self, line: usize, text: &str) {
        if !allows_queens(text, self.purpose) {
            self.other = Some((line, text.to_owned()));
        }
    }

    /// A title that ends in a colon is a label for the next line. A puzzle must not lose `Blocked: center`.
    pub fn add_remark(&mut self, line: usize, text: &str) -> Result<()> {
        let (label, rest) = split(text);
        let has_square = pattern!(r"(?i)^\s*(?:none)?[\d\s]*$").find(rest).is_none();
        if self.purpose != Purpose::Check && has_square && (says_blocked(label) || says_queens(label)) {
            return Err(at(line)(format!("{:?} is not read here: give it with --queen or --block", rest.trim())));
        } else if text.trim_end().ends_with(':') {
            self.add_label(line, text);
        }
        self.add_comment(line, text);
        Ok(())
    }

    /// In a puzzle, any text that speaks of blocked squares casts doubt on the next list.
    pub fn add_comment(&mut self, line: usize, text: &str) {
        if self.purpose != Purpose::Check && says_blocked(text) {
            self.add_label(line, text);
        }
    }

    /// Fails unless what comes now may be taken for queens.
    pub fn check(&self) -> Result<()> {
        self.other.as_ref().map_or(Ok(()), |(line, text)| Err(at(*line)(not_queens(text))))
    }

    /// The same for words that come after their list.
    pub fn check_afterword(&self, line: usize, text: &str) -> Result<()> {
        if allows_queens(text, self.purpose) { Ok(()) } else { Err(at(line)(not_queens(text))) }
    }

    pub fn clear(&mut self) {
        self.other = None;
    }
}

/// The label of a line, which may be empty, and the rest.
pub fn split(text: &str) -> (&str, &str) {
    text.split_at(text.rfind([':', '=', '>']).map_or(0, |end| end + 1))
}

/// Whether what stands under the label may be taken for queens.
fn allows_queens(label: &str, purpose: Purpose) -> bool {
    let harmless = pattern!(
        r"(?xi)^(?: queens? | boards? | solutions? | answer | positions? | columns? | cols | rows? | grid | matrix | puzzle
        | placed | placements? | preplaced | pre | fixed | given | init | initial | start | partial | best
        | q | at | on | the | of | n | size | none | null | array | np | int )$"
    );
    let label = &pattern!(r"\d ?x ?\d").replace(label, "");
    let mut words = label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    if purpose == Purpose::Check { !says_blocked(label) } else { words.all(|word| harmless.is_match(word)) }
}

pub fn says_blocked(text: &str) -> bool {
    pattern!(r"(?i)block|forbid|exclud|obstacle|avoid|no queens? on|(?:^|\PL)(?:holes?|walls?)(?:\PL|$)").is_match(text)
}

fn says_queens(label: &str) -> bool {
    pattern!(r"(?i)queens?\PL*$").is_match(label)
}

/// The error for squares under a label that does not allow queens.
pub fn not_queens(label: &str) -> String {
    let label: String = label.trim().chars().take(40).collect();
    format!("{label:?} does not say that queens follow: label them \"queens\", or give blocked squares with --block")
}

/// Whether it is a label, or the name of a field, under which a board must stand.
pub fn names_boards(text: &str) -> bool {
    pattern!(r"(?i)(?:^|\PL)(?:queens?|boards?|solutions?|positions?|columns|n ?= ?\d+)\PL*$").is_match(text)
}

/// Whether it has such a label with nothing under it, as in `Solution: None`, or is only `null`.
pub fn says_there_is_nothing(text: &str) -> bool {
    let mut nothings = pattern!(r"(?i)[:=]\s*(?:none|null|nil|\[\s*\])\s*(?:[,;]|$)").find_iter(text);
    pattern!(r"^[\s,]*(?:None|null|nil)[\s,]*$").is_match(text)
        || nothings.any(|nothing| names_boards(&text[..nothing.start()]))
}

/// How many columns it names, if it is `a b c d` or `Column 1, Column 2, ...`.
pub fn names_of_columns(text: &str) -> Option<usize> {
    let letters = text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let name = letters.split(char::is_numeric).next().filter(|name| name.len() > 1)?;
    let numbers: Vec<&str> = letters.split(name).skip(1).collect();
    let count_from = |first| (first..).zip(&numbers).all(|(expected, number)| number.parse() == Ok(expected));
    let are_files = letters.chars().eq(('a'..='z').take(letters.len()));
    let width =
        if are_files { letters.len() } else { (count_from(0_usize) || count_from(1)).then_some(numbers.len())? };
    (4..=Board::MAX_SIZE).contains(&width).then_some(width)
}
