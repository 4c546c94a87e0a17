//! For each thread count, a bar of its efficiency, with what each factor took from it stacked after that.

use plotters::prelude::*;

use super::bars::{BAR_HEIGHT, GAP};
use super::lines::Series;
use super::{COLOURS, Font, MARGIN, Panel, WIDTH};
use crate::measure::entry::Entry;
use crate::measure::factors::Factor;
use crate::show::{plural, whole_percent};

/// The threads are left of the bars, and the efficiency and its limit right of them.
const THREADS_WIDTH: i32 = 110;
const FIGURE_WIDTH: i32 = 170;

const KEPT: RGBColor = RGBColor(205, 205, 205);

/// It is empty if none of them has factors.
pub fn draw_losses(all: &[Series]) -> Vec<Panel<'static>> {
    let mut panels = Vec::new();
    for series in all {
        let bars: Vec<Panel> = series.entries.iter().filter_map(|entry| bar(entry)).collect();
        panels.extend((!bars.is_empty()).then(|| Panel::text(&series.name, Font::BODY, 12)));
        panels.extend(bars);
    }
    if !panels.is_empty() {
        panels.insert(0, Panel::title("Where the efficiency goes"));
        panels.push(legend());
    }
    panels
}

fn bar(entry: &Entry) -> Option<Panel<'static>> {
    let scaling = entry.scaling.as_ref()?;
    let parts =
        [(scaling.efficiency.min(1.0), KEPT)].into_iter().chain(scaling.factors?.losses().into_iter().zip(COLOURS));
    let parts: Vec<(f64, RGBColor)> = parts.collect();
    let threads = Font::KEY.set(&plural(entry.threads, "thread"), THREADS_WIDTH - GAP);
    let limit = scaling.limited_by.map(|factor| format!(", {}", factor.words())).unwrap_or_default();
    let figure = Font::BODY.set(&(whole_percent(scaling.efficiency) + &limit), FIGURE_WIDTH - GAP);
    let left = MARGIN + THREADS_WIDTH;
    let right = WIDTH - MARGIN - FIGURE_WIDTH;
    let reach = move |share: f64| left + (share * f64::from(right - left)).round() as i32;
    Some(Panel::new(figure.height() + 4, move |area| {
        let mut before = 0.0;
        for &(share, colour) in parts.iter().filter(|(share, _)| *share > 0.0) {
            area.draw(&Rectangle::new([(reach(before), 0), (reach(before + share), BAR_HEIGHT)], colour.filled()))?;
            before += share;
        }
        threads.draw(area, (MARGIN + GAP, 3))?;
        figure.draw(area, (right + GAP, 3))
    }))
}

fn legend() -> Panel<'static> {
    const ITEM_WIDTH: i32 = (WIDTH - 2 * MARGIN) / 6;
    const SWATCH: i32 = 12;
    Panel::new(GAP + Font::KEY.line_height(), |area| {
        let items = [("efficiency", KEPT)].into_iter().chain(Factor::ALL.map(Factor::words).into_iter().zip(COLOURS));
        for (left, (name, colour)) in (MARGIN..).step_by(ITEM_WIDTH as usize).zip(items) {
            area.draw(&Rectangle::new([(left, GAP), (left + SWATCH, GAP + SWATCH)], colour.filled()))?;
            Font::KEY.set(name, ITEM_WIDTH - SWATCH).draw(area, (left + SWATCH + 4, GAP + 1))?;
        }
        Ok(())
    })
}
