//! Tables for people, as plain text, Markdown or HTML.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, presets};
use maud::{Markup, html};
use textwrap::core::display_width;

use super::{COLUMNS, fitted, one_line};

/// Between columns.
const GAP: usize = 2;

/// A column's heading, and the side that its cells keep to.
#[derive(Clone, Copy)]
pub enum Column {
    Words(&'static str),
    Figures(&'static str),
}

/// A way to make text narrower, with the heading of the column that it changes.
#[derive(Clone, Copy)]
pub enum Squeeze {
    /// The cells that are too wide go under the table, and numbers take their place.
    Footnote(&'static str),
    /// The column is left to the other formats.
    Omit(&'static str),
}

/// Columns with nothing in them are left out.
#[derive(Clone)]
pub struct Table {
    /// A line above it.
    title: Option<String>,
    columns: Vec<Column>,
    rows: Vec<Vec<String>>,
    /// Lines under it.
    notes: Vec<String>,
    /// Lines that explain its columns. Text leaves them out.
    legend: Vec<String>,
    squeezes: &'static [Squeeze],
}

impl Table {
    pub fn new<const N: usize>(columns: [Column; N], rows: impl IntoIterator<Item = [String; N]>) -> Self {
        let rows: Vec<[String; N]> = rows.into_iter().collect();
        let used: Vec<usize> = (0..N).filter(|&i| rows.iter().any(|row| !row[i].is_empty())).collect();
        let rows = rows.iter().map(|row| used.iter().map(|&i| one_line(&row[i])).collect()).collect();
        Self {
            title: None,
            columns: used.iter().map(|&i| columns[i]).collect(),
            rows,
            notes: Vec::new(),
            legend: Vec::new(),
            squeezes: &[],
        }
    }

    pub fn with_title(self, title: &str) -> Self {
        Self { title: Some(one_line(title)).filter(|title| !title.is_empty()), ..self }
    }

    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes.into_iter().map(|note| one_line(&note)));
        self
    }

    pub fn with_legend(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.legend.extend(lines);
        self
    }

    /// What to do, in order, for as long as the text is too wide. After that, words are wrapped.
    pub fn squeezed_by(self, squeezes: &'static [Squeeze]) -> Self {
        Self { squeezes, ..self }
    }

    fn headings(&self) -> impl Iterator<Item = &'static str> {
        self.columns.iter().map(|(Column::Words(heading) | Column::Figures(heading))| *heading)
    }

    fn width(&self) -> usize {
        let widest = |(i, heading): (usize, &str)| {
            self.rows.iter().map(|row| display_width(&row[i])).fold(heading.len(), usize::max)
        };
        self.headings().enumerate().map(|column| widest(column) + GAP).sum::<usize>().saturating_sub(GAP)
    }

    pub fn text(&self) -> String {
        let mut table = self.clone();
        let mut footnotes = Vec::new();
        for &squeeze @ (Squeeze::Footnote(name) | Squeeze::Omit(name)) in self.squeezes {
            let column = table.headings().position(|heading| heading == name);
            match column.filter(|_| table.width() > COLUMNS).zip(Some(squeeze)) {
                Some((column, Squeeze::Footnote(_))) => table.footnote(column, &mut footnotes),
                Some((column, Squeeze::Omit(_))) => table.omit(column),
                None => {}
            }
        }
        let footnotes = (1..).zip(footnotes).map(|(number, words)| format!("[{number}] {words}"));
        let notes: String = footnotes.chain(self.notes.iter().cloned()).map(|note| fitted(&note) + "\n").collect();
        let title = self.title.iter().map(|title| fitted(title) + "\n").collect::<String>();
        title + &table.grid() + if notes.is_empty() { "\n" } else { "\n\n" } + &notes
    }

    fn footnote(&mut self, column: usize, footnotes: &mut Vec<String>) {
        let widths = self.rows.iter().map(|row| display_width(&row[column]));
        let room = widths.max().unwrap_or(0).saturating_sub(self.width() - COLUMNS).max("[1]".len());
        for cell in self.rows.iter_mut().map(|row| &mut row[column]).filter(|cell| display_width(cell) > room) {
            let known = footnotes.iter().position(|words| words == cell);
            let words = std::mem::replace(cell, format!("[{}]", known.unwrap_or(footnotes.len()) + 1));
            footnotes.extend(known.is_none().then_some(words));
        }
    }

    fn omit(&mut self, column: usize) {
        self.columns.remove(column);
        self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
    }

    fn grid(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(self.headings()).add_rows(&self.rows);
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width((COLUMNS + GAP) as u16);
        for (drawn, column) in table.column_iter_mut().zip(&self.columns) {
            drawn.set_padding((0, GAP as u16));
            if let Column::Figures(_) = column {
                drawn.set_constraint(ColumnConstraint::ContentWidth).set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt()
    }

    pub fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rules = self
            .columns
            .iter()
            .map(|column| if matches!(column, Column::Words(_)) { "---" } else { "---:" }.to_owned());
        let head = [self.headings().map(escape_markdown).collect(), rules.collect()];
        let rows = self.rows.iter().map(|row| row.iter().map(|cell| escape_markdown(cell)).collect());
        // A note starts with words of ours, so only what is inside a line needs escaping.
        let title = self.title.iter().map(|title| format!("**{}**\n\n", escape_markdown(title.trim())));
        title
            .chain(head.into_iter().chain(rows).map(line))
            .chain(self.notes.iter().chain(&self.legend).map(|note| format!("\n{}\n", escape_markdown(note))))
            .collect()
    }

    pub(super) fn html(&self) -> Markup {
        let is_figures = |column: &Column| matches!(column, Column::Figures(_));
        html! {
            @if let Some(title) = &self.title { h3 { (title) } }
            div.wide {
                table {
                    thead { tr {
                        @for (heading, column) in self.headings().zip(&self.columns) {
                            th.figures[is_figures(column)] { (heading) }
                        }
                    } }
                    @for row in &self.rows { tr {
                        @for (cell, column) in row.iter().zip(&self.columns) { td.figures[is_figures(column)] { (cell) } }
                    } }
                }
            }
            @for note in self.notes.iter().chain(&self.legend) { p.note { (note) } }
        }
    }
}

pub fn escape_markdown(text: &str) -> String {
    text.chars().flat_map(|c| ["\\`*_[]<>|&~$@".contains(c).then_some('\\'), Some(c)]).flatten().collect()
}
