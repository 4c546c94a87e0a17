//! A lane for each thread, and a rectangle for each piece of its work.

use std::time::Duration;

use nqueens::Timeline;
use plotters::prelude::*;

use super::{AXIS_HEIGHT, Axis, COLOURS, Font, HEADROOM, Panel, chart, plain};
use crate::show::{percent, time, time_unit};

const IDLE: RGBColor = RGBColor(253, 214, 180);

/// Neighbours take these in turn, so that each can be seen.
const WORK: [RGBColor; 2] = [COLOURS[0], COLOURS[5]];

/// The lanes share about this height, each within these bounds.
const LANES_HEIGHT: usize = 768;
const LANE_HEIGHTS: (usize, usize) = (1, 32);

/// Enough for the name of the axis.
const LEAST_HEIGHT: usize = 96;

/// `what` names the count, and `piece` what a rectangle stands for.
pub fn draw_timeline<'a>(what: &str, piece: &str, timeline: &'a Timeline) -> Vec<Panel<'a>> {
    let lanes = timeline.lanes().len();
    let elapsed = timeline.elapsed().max(Duration::from_nanos(1));
    let spans = || timeline.lanes().flatten();
    let utilisation = spans().map(|span| span.busy().div_duration_f64(elapsed)).fold(0.0, |a, b| a + b) / lanes as f64;
    let lane = (LANES_HEIGHT / lanes).clamp(LANE_HEIGHTS.0, LANE_HEIGHTS.1).max(LEAST_HEIGHT / lanes) as i32;
    let plot = Panel::new(HEADROOM + lanes as i32 * lane + AXIS_HEIGHT, move |area| {
        let (unit, name) = time_unit(elapsed.as_secs_f64());
        let range = 0.0..elapsed.as_secs_f64() / unit;
        let x = Axis { name: &format!("time ({name})"), range, ticks: 10, label: &plain };
        let ground = chart(area, x, Axis::whole("thread", lanes as f64 + 0.5..0.5))?.plotting_area().strip_coord_spec();
        ground.fill(&IDLE)?;
        let width = ground.dim_in_pixel().0 as i32;
        let x = |at: Duration| (at.div_duration_f64(elapsed) * f64::from(width)).round() as i32;
        for (top, spans) in (0..).step_by(lane as usize).zip(timeline.lanes()) {
            for (span, colour) in spans.iter().zip(WORK.iter().cycle()) {
                let left = x(span.start()).min(width - 1);
                let length = span.end() - span.start();
                let filled = span.busy().div_duration_f64(length).min(1.0);
                let corners = [(left, top), (x(span.end()).max(left + 1), top + lane)];
                ground.draw(&Rectangle::new(corners, colour.mix((filled * 10.0).ceil() / 10.0).filled()))?;
            }
            if lane >= 6 && top > 0 {
                ground.draw(&PathElement::new([(0, top), (width, top)], WHITE.stroke_width(2)))?;
            }
        }
        Ok(())
    });
    let pieces = spans().map(|span| span.pieces()).sum::<usize>();
    let merged = if pieces > spans().count() { ", neighbours merged" } else { "" };
    vec![
        Panel::title(&format!("Thread utilisation {}", percent(utilisation))),
        Panel::text(what, Font::BODY, 2),
        plot,
        Panel::key(&format!("blue: {piece} ({pieces} in {}{merged}); orange: idle", time(elapsed.as_secs_f64()))),
    ]
}
