//! What may stand beside a line's items: a number before them, and a comment after.

use super::items::{BRACKETS, Items, words};

/// A comment starts with `#`, `//`, `%` or `$`, on a line of its own or after items. But `#1` is a label, `#N/A` a bad
/// cell, and `Q # # #` a row.
pub fn without_comment(text: &str) -> &str {
    if !text.contains(['#', '/', '%', '$']) {
        return text;
    }
    let opening = pattern!(r#"(?:^|[\s"])([#%$]$|#[^0-9A-Z(]|[%$][^0-9]|//)"#);
    let Some(start) = opening.captures(text).and_then(|found| found.get(1)) else { return text };
    let (before, comment) = text.split_at(start.start());
    let row = &text[before.rfind([':', '|']).filter(|&end| !before[..end].contains(['Q', 'q'])).unwrap_or(0)..];
    let has_only_marks = !row.contains(|c: char| c == '/' || c.is_alphanumeric() && !"QqXx".contains(c));
    let is_repeated = comment.matches(&comment[..1]).count() > 1;
    let is_row = has_only_marks && (!text.contains('.') || text.contains(['Q', 'q']) && is_repeated);
    let is_items = |word: &str| word.ends_with(BRACKETS) || matches!(Items::parse(word), Ok(Some(_)));
    let follows_words = words(before).last().is_some_and(|word| !is_items(word));
    if is_row || follows_words { text } else { before }
}

/// The text without `1)`, `1.` or `1 |` before its items, or a rank beside its marks, and whether it had such a number.
/// In a table of `table_width` numbered columns, a row's number needs nothing to set it off.
pub fn without_number(text: &str, table_width: Option<usize>) -> (bool, &str) {
    let rest = |pattern: &regex::Regex| Some(pattern.captures(text)?.iter().skip(1).flatten().next()?.as_str());
    let is_row =
        |rest: &&str| matches!(Items::parse(rest), Ok(Some(Items::Row(row))) if Some(row.cells.len()) == table_width);
    let in_table = table_width.and_then(|_| rest(pattern!(r"^[\s|]*\d+[\s,;](.*)"))).filter(is_row);
    let set_off = pattern!(
        r"(?x) ^\s* \d+ \s (\D{3,}?) (?:\s\d+)? \s*$                          # a rank, on one side or both
        | ^\s* [\[(]? \d+ (?: [)\]] | [.:]\s | \ -\s ) ([^\[\]]*\S) \s*$   # 1), [1], 1. or 1 -
        | ^\s* \d+ \s+ (\|.*)$                                             # a number before a bar"
    );
    // These items only look so: `1. 3. 0. 2.`, `2 | 4 | 1 | 3` and `1 None None None`.
    let alike = pattern!(r"(?i)^\W*\d+[.)]\W+\d+[.)]|^\s*\d+\s+\|\s*\d+\s*\||^\s*\d+\s+(?:none|null)");
    in_table.or_else(|| rest(set_off).filter(|_| !alike.is_match(text))).map_or((false, text), |rest| (true, rest))
}
