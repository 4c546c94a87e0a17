//! Rule 3: no board is smaller than the one before, unless its size is stated. So one that is cut short shows.

use nqueens::Board;

#[derive(Default)]
pub struct Sizes {
    /// The size that is given or stated. It holds until another is.
    pub stated: Option<usize>,
    pub last: Option<usize>,
    /// A larger board may follow, since programs print N = 4, 5 and 6 in turn.
    least: usize,
}

/// What a label or a remark says of the size.
#[derive(Clone, Copy)]
pub enum Statement {
    Exactly(usize),
    /// Among results, as in `N = 8: 92 solutions`, it may sum up the boards that have gone by.
    AtLeast(usize),
}

impl Sizes {
    pub fn state(&mut self, statement: Statement) -> Result<(), String> {
        (self.stated, self.least) = match statement {
            Statement::Exactly(size) => (Some(Board::new(size).map_err(|error| error.to_string())?.size()), 0),
            Statement::AtLeast(size) => (self.stated.filter(|&stated| stated == size), size),
        };
        Ok(())
    }

    /// Takes the next board's size.
    pub fn admit(&mut self, size: usize) -> Result<(), String> {
        let least = std::mem::replace(&mut self.least, size);
        match (self.stated, self.last.replace(size)) {
            (Some(stated), _) if stated != size => Err(differs(stated, size)),
            // A board of 0 stands alone, and one of 1 comes once.
            (_, Some(last)) if last * size <= 1 => {
                Err("one cell to a line is no board, nor is an empty list: write . or 0 for the empty squares".into())
            }
            _ if size < least => Err(format!(
                "{}: it may be cut short. If it is meant to be smaller, put N = {size} before it",
                differs(least, size)
            )),
            _ => Ok(()),
        }
    }
}

pub fn differs(expected: usize, size: usize) -> String {
    format!("N is {expected}, but the board is {size} x {size}")
}

/// The size in `N = 8`, `size: 8` or `8 x 8`.
pub fn in_text(text: &str) -> Option<Statement> {
    let statement = pattern!(r"(?i)(?:(?:^|\W)(?:n|board.?size)|^\W*size)\W?\s*[:=]\W*(\d+)|(\d+) ?[x×] ?(\d+)");
    if !statement.is_match(text) {
        return None;
    }
    let numbers: Vec<&str> = statement.captures(text)?.iter().skip(1).flatten().map(|number| number.as_str()).collect();
    let size = numbers[0].parse().ok().filter(|_| numbers.first() == numbers.last())?;
    let rest = statement.replace_all(text, " ");
    let rest = pattern!(r"(?i)(?:solution|board|answer)\W*\d+(?: ?(?:of|/) ?\d+)?").replace(&rest, "");
    let has_results = rest.contains(|c: char| c.is_ascii_digit()) || rest.to_lowercase().contains("no solution");
    Some(if has_results { Statement::AtLeast(size) } else { Statement::Exactly(size) })
}

/// The size in a field of JSON.
pub fn in_field(name: &str, value: &str) -> Option<usize> {
    let size = value.trim_matches('"').trim_end_matches(".0").parse().ok()?;
    pattern!(r"(?i)^(?:n|(?:board.?)?size)$").is_match(name).then_some(size)
}
