//! Bars, in groups that each have their own scale.

use plotters::prelude::*;

use super::{COLOURS, Font, MARGIN, Panel, WIDTH};

/// The names are left of the bars, and the figures right of them.
const NAME_WIDTH: i32 = 290;
const FIGURE_WIDTH: i32 = 150;
pub(super) const BAR_HEIGHT: i32 = 16;
pub(super) const GAP: i32 = 8;

pub struct Bar {
    pub name: String,
    /// Bars with the same number have the same colour.
    pub colour: usize,
    /// Above zero.
    pub length: f64,
    /// The lengths of the worst and best runs, in either order.
    pub ends: [f64; 2],
    pub figure: String,
}

pub struct Group {
    pub name: String,
    pub bars: Vec<Bar>,
}

/// `meaning` says what the length of a bar stands for.
pub fn draw_bars(title: &str, groups: Vec<Group>, meaning: &str) -> Vec<Panel<'static>> {
    let scales = if groups.len() > 1 { "; each group has its own scale" } else { "" };
    let mut panels = vec![Panel::title(title)];
    for Group { name, bars } in groups {
        let longest = bars.iter().flat_map(|bar| [bar.length, bar.ends[0], bar.ends[1]]).fold(0.0, f64::max);
        panels.push(Panel::text(&name, Font::BODY, 12));
        panels.extend(bars.into_iter().map(|bar| draw(bar, longest)));
    }
    panels.push(Panel::key(&format!("{meaning}{scales}; whiskers: the worst and best runs")));
    panels
}

fn draw(bar: Bar, longest: f64) -> Panel<'static> {
    let name = Font::KEY.set(&bar.name, NAME_WIDTH - 2 * GAP);
    let figure = Font::BODY.set(&bar.figure, FIGURE_WIDTH - GAP);
    let left = MARGIN + NAME_WIDTH;
    let right = WIDTH - MARGIN - FIGURE_WIDTH;
    let reach = |length: f64| left + (length / longest * f64::from(right - left)).ceil() as i32;
    let end = reach(bar.length);
    let whisker = bar.ends.map(|end| (reach(end), BAR_HEIGHT / 2));
    Panel::new(name.height().max(figure.height()) + 4, move |area| {
        area.draw(&Rectangle::new([(left, 0), (end, BAR_HEIGHT)], COLOURS[bar.colour % COLOURS.len()].filled()))?;
        area.draw(&PathElement::new(whisker, BLACK.mix(0.7).stroke_width(2)))?;
        name.draw(area, (MARGIN + GAP, 3))?;
        figure.draw(area, (end.max(whisker[0].0).max(whisker[1].0) + GAP, 3))
    })
}
