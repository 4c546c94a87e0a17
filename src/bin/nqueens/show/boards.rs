//! Solutions, in the formats of `list`.

use std::io::{self, Write};

use clap::ValueEnum;
use nqueens::{Board, Solution, Square};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum BoardFormat {
    /// Rows of Q and ., with a blank line between boards
    Board,
    /// The same, as 0 1 0 0
    Matrix,
    /// One line: the column of each row's queen, from 1
    Columns,
    /// An array of boards, each an array of rows
    Json,
    /// A sheet of drawn boards, at most 1,000 unless --limit says more
    Svg,
}

/// Writes solutions one at a time. Only a sheet is held back: its size depends on their number.
pub struct BoardWriter<'a> {
    format: BoardFormat,
    board: &'a Board,
    out: &'a mut dyn Write,
    /// For each column, the text of a row whose queen stands there.
    rows: Vec<String>,
    text: Vec<u8>,
    sheet: Vec<Solution>,
    pub written: usize,
}

impl<'a> BoardWriter<'a> {
    pub fn new(format: BoardFormat, board: &'a Board, out: &'a mut dyn Write) -> Self {
        let size = board.size();
        let row = |queen: usize| {
            let cells = |empty, full| {
                (0..size).map(move |column| if column == queen { full } else { empty }).collect::<Vec<_>>()
            };
            match format {
                BoardFormat::Board | BoardFormat::Svg => cells(".", "Q").concat() + "\n",
                BoardFormat::Matrix => cells("0", "1").join(" ") + "\n",
                BoardFormat::Columns => format!("{} ", queen + 1),
                BoardFormat::Json => format!("\"{}\",", cells(".", "Q").concat()),
            }
        };
        Self { format, board, out, rows: (0..size).map(row).collect(), text: Vec::new(), sheet: Vec::new(), written: 0 }
    }

    pub fn write(&mut self, solution: Solution) -> io::Result<()> {
        self.written += 1;
        let (before, after) = match (self.format, self.written) {
            (BoardFormat::Svg, _) => {
                self.sheet.push(solution);
                return Ok(());
            }
            (BoardFormat::Json, 1) => ("[[", b']'),
            (BoardFormat::Json, _) => (",\n[", b']'),
            (BoardFormat::Columns, _) | (_, 1) => ("", b'\n'),
            _ => ("\n", b'\n'),
        };
        self.text.clear();
        self.text.extend(before.bytes());
        for &column in solution.columns() {
            self.text.extend_from_slice(self.rows[usize::from(column)].as_bytes());
        }
        // The last row's separator gives way to the board's end.
        self.text.truncate(self.text.len() - usize::from(!self.rows.is_empty()));
        self.text.push(after);
        self.out.write_all(&self.text)
    }

    pub fn finish(self) -> io::Result<()> {
        match self.format {
            BoardFormat::Json => self.out.write_all(if self.written == 0 { b"[]\n" } else { b"]\n" }),
            BoardFormat::Svg => write_sheet(&self.sheet, self.board, self.out),
            _ => Ok(()),
        }
    }
}

/// One unit is a square. The queen is a path, so the sheet needs no font. Given queens are blue on a white disc, and
/// blocked squares are crossed out.
fn write_sheet(solutions: &[Solution], board: &Board, out: &mut dyn Write) -> io::Result<()> {
    const PIXELS_PER_SQUARE: usize = 20;
    const CROWN: &str = "M.22 .82h.56l.1-.56l-.22 .26l-.16-.36l-.16 .36l-.22-.26z";
    let size = board.size();
    let pitch = size + 1;
    let across = (56 / pitch).clamp(1, solutions.len().max(1));
    let width = across * pitch + 1;
    let height = solutions.len().div_ceil(across) * pitch + 1;
    let pixels = [width, height].map(|squares| squares * PIXELS_PER_SQUARE);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {width} {height}">"#,
        pixels[0], pixels[1]
    )?;
    // The bottom left square is dark.
    let dark = (0..size * size).map(|i| (i % size, i / size)).filter(|(x, y)| (x + y + size) % 2 == 1);
    let dark: String = dark.map(|(x, y)| format!("M{x} {y}h1v1h-1z")).collect();
    let cross = |Square { row, column }| format!("M{column}.2 {row}.2l.6 .6m0-.6l-.6 .6");
    let crosses = board.blocked().map(cross).reduce(|all, cross| all + &cross);
    let blocked =
        crosses.map(|crosses| format!(r##"<path id="blocked" d="{crosses}" stroke="#9b1c1c" stroke-width=".12"/>"##));
    let blocked = blocked.unwrap_or_default();
    let given = board.queens().next().map(|_| {
        format!(
            r##"<g id="given"><circle cx=".5" cy=".5" r=".48" fill="#fff"/><path d="{CROWN}" fill="#0058a8"/></g>"##
        )
    });
    let given = given.unwrap_or_default();
    writeln!(
        out,
        r##"<defs><path id="queen" d="{CROWN}" fill="#1b1b1b"/><g id="board"><rect width="{size}" height="{size}" fill="#f3e3c3" stroke="#7a5c3e" stroke-width=".12"/><path d="{dark}" fill="#c79f73"/>{blocked}</g>{given}</defs>"##
    )?;
    for (i, solution) in solutions.iter().enumerate() {
        write!(
            out,
            r##"<g transform="translate({} {})"><use href="#board"/>"##,
            i % across * pitch + 1,
            i / across * pitch + 1
        )?;
        for (row, column) in solution.columns().iter().enumerate() {
            let kind = if board.queens().any(|queen| queen.row == row) { "given" } else { "queen" };
            write!(out, r##"<use href="#{kind}" x="{column}" y="{row}"/>"##)?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}
