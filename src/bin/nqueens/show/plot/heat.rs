//! A heat map of a board's squares.

use plotters::prelude::*;

use super::{Font, MARGIN, Panel, WIDTH};

/// The room for the numbers of the rows.
const LABEL_WIDTH: i32 = 32;
const LARGEST_SQUARE: i32 = 64;

/// The colours of the least and the greatest count. The shade alone tells them apart, so any reader can.
const PALEST: [f64; 3] = [239.0, 246.0, 252.0];
const DARKEST: [f64; 3] = [8.0, 48.0, 107.0];

/// Each row has its number from 0, and a count for each column.
pub fn heat_map<'a>(title: &str, rows: &[(usize, &'a [u128])]) -> Vec<Panel<'a>> {
    let counts = || rows.iter().flat_map(|(_, counts)| counts.iter().copied());
    let least = counts().min().unwrap_or(0);
    let most = counts().max().unwrap_or(0);
    let columns = rows.first().map_or(0, |(_, counts)| counts.len()) as i32;
    let side = ((WIDTH - 2 * MARGIN - LABEL_WIDTH) / columns.max(1)).min(LARGEST_SQUARE);
    let left = move |column: i32| MARGIN + LABEL_WIDTH + column * side;

    let headings = Panel::new(2 * Font::KEY.line_height(), move |area| {
        let top = Font::KEY.line_height();
        (0..columns).try_for_each(|column| number(column as usize).draw(area, (left(column) + side / 2 - 6, top)))
    });
    let mut panels = vec![Panel::title(title), headings];
    panels.extend(rows.iter().map(|&(row, counts)| {
        Panel::new(side, move |area| {
            for (column, &count) in (0..).zip(counts) {
                let colour = shade((count - least) as f64 / (most - least).max(1) as f64);
                area.draw(&Rectangle::new([(left(column), 0), (left(column + 1) - 1, side - 1)], colour.filled()))?;
            }
            number(row).draw(area, (MARGIN, side / 2 - 6))
        })
    }));
    panels.push(Panel::key(&format!("palest: {least}; darkest: {most}; the shades between are in proportion")));
    panels
}

/// A row's or a column's, from 1.
fn number(line: usize) -> super::Text {
    Font::KEY.set(&(line + 1).to_string(), LABEL_WIDTH)
}

/// From 0 for the palest to 1.
fn shade(depth: f64) -> RGBColor {
    let [red, green, blue] = [0, 1, 2].map(|i| (PALEST[i] + depth * (DARKEST[i] - PALEST[i])).round() as u8);
    RGBColor(red, green, blue)
}
