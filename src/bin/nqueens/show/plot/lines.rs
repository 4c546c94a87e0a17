//! Times against sizes, and speed-ups against threads.

use std::collections::HashMap;

use anyhow::Result;
use plotters::prelude::*;

use super::{AXIS_WIDTH, Axis, COLOURS, Chart, Font, GREY, MARGIN, Panel, WIDTH, chart, plain};
use crate::measure::entry::Entry;
use crate::show::{plural, time_unit};

const CHART_HEIGHT: i32 = 420;
const WHISKERS: &str = "whiskers: the fastest and slowest runs";

/// One line of a plot.
pub struct Series<'a> {
    pub name: String,
    pub entries: Vec<&'a Entry>,
}

impl<'a> Series<'a> {
    /// A series for each name, in order of first appearance.
    pub fn gather(entries: impl IntoIterator<Item = (String, &'a Entry)>) -> Vec<Self> {
        let mut all = Vec::new();
        let mut positions = HashMap::new();
        for (name, entry) in entries {
            let position = *positions.entry(name).or_insert_with_key(|name| {
                all.push(Self { name: name.clone(), entries: Vec::new() });
                all.len() - 1
            });
            all[position].entries.push(entry);
        }
        all
    }
}

/// A median, with the ends of its whiskers.
struct Point {
    x: f64,
    y: f64,
    ends: [f64; 2],
}

fn points(series: &Series, x: impl Fn(&Entry) -> usize, y: impl Fn(f64) -> f64) -> Vec<Point> {
    let point = |entry: &&Entry| Point { x: x(entry) as f64, y: y(entry.seconds), ends: entry.extremes().map(&y) };
    let mut points: Vec<Point> = series.entries.iter().map(point).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    points
}

/// The least and the greatest.
fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
}

/// Time against N, on a log axis.
pub fn times(title: &str, all: &[Series]) -> Vec<Panel<'static>> {
    let lines: Vec<_> = all.iter().map(|series| points(series, |entry| entry.n, f64::log10)).collect();
    let (first, last) = extent(lines.iter().flatten().map(|point| point.x));
    let (low, high) = extent(lines.iter().flatten().flat_map(|point| point.ends));
    let low = low.floor();
    let high = high.ceil();
    let plot = Panel::new(CHART_HEIGHT, move |area| {
        let decade = |power: &f64| {
            let seconds = 10f64.powf(power.round());
            let (unit, name) = time_unit(seconds.min(1.0) * 1.0001);
            format!("{} {name}", plain(&(seconds / unit)))
        };
        let y = Axis { label: &decade, ..Axis::whole("median time (log scale)", low - 0.05..high + 0.05) };
        draw_lines(&mut chart(area, Axis::whole("board size, N", first - 0.4..last + 0.4), y)?, &lines)
    });
    with_legend(title, plot, all, WHISKERS)
}

/// Speed-up against threads, beside the ideal line. `cores` marks where threads start to share them.
pub fn speedups(title: &str, all: &[Series], cores: Option<usize>) -> Vec<Panel<'static>> {
    let baselines: Vec<&Entry> =
        all.iter().filter_map(|series| series.entries.iter().copied().min_by_key(|entry| entry.threads)).collect();
    let speedup = |(series, baseline): (&Series, &&Entry)| {
        points(series, |entry| entry.threads, |seconds| baseline.seconds / seconds)
    };
    let lines: Vec<_> = all.iter().zip(&baselines).map(speedup).collect();
    let (fewest, most) = extent(lines.iter().flatten().map(|point| point.x));
    let top = extent(lines.iter().flatten().flat_map(|point| point.ends)).1.max(most / fewest) * 1.08;
    let cores = cores.map(|cores| cores as f64).filter(|&cores| cores < most);
    let has_one_baseline = baselines.iter().all(|entry| entry.threads as f64 == fewest);
    let over = if has_one_baseline { plural(fewest as usize, "thread") } else { "the fewest threads".to_owned() };
    let plot = Panel::new(CHART_HEIGHT, move |area| {
        let y = Axis { name: &format!("speed-up over {over}"), range: 0.0..top, ticks: 10, label: &plain };
        let mut chart = chart(area, Axis::whole("threads", 0.0..most * 1.06), y)?;
        chart.draw_series(DashedLineSeries::new([(fewest, 1.0), (most, most / fewest)], 8, 6, GREY.stroke_width(2)))?;
        if let Some(cores) = cores {
            chart.draw_series(DashedLineSeries::new([(cores, 0.0), (cores, top)], 2, 4, GREY.stroke_width(2)))?;
        }
        draw_lines(&mut chart, &lines)
    });
    let dotted = if cores.is_some() { "dotted: the physical cores; " } else { "" };
    with_legend(title, plot, all, &format!("dashed: ideal speed-up; {dotted}{WHISKERS}"))
}

/// The legend is below the chart, where names of any length cover no data.
fn with_legend(title: &str, plot: Panel<'static>, all: &[Series], key: &str) -> Vec<Panel<'static>> {
    let left = MARGIN + AXIS_WIDTH;
    let entry = |(index, series): (usize, &Series)| {
        let name = Font::BODY.set(&series.name, WIDTH - left - MARGIN);
        let (colour, marker) = look(index);
        Panel::new(name.height() + 2, move |area| {
            area.draw(&PathElement::new([(left - 40, 8), (left - 10, 8)], colour.stroke_width(2)))?;
            area.draw(&(EmptyElement::at((left - 25, 8)) + Polygon::new(marker, colour)))?;
            name.draw(area, (left, 3))
        })
    };
    let legend = all.iter().enumerate().map(entry);
    [Panel::title(title), plot].into_iter().chain(legend).chain([Panel::key(key)]).collect()
}

/// A series' colour, and the corners of its marker. The two repeat together only after 28.
fn look(index: usize) -> (RGBColor, &'static [(i32, i32)]) {
    const MARKERS: [&[(i32, i32)]; 4] = [
        &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
        &[(0, -6), (6, 0), (0, 6), (-6, 0)],
        &[(0, -6), (6, 4), (-6, 4)],
        &[(0, 6), (6, -4), (-6, -4)],
    ];
    (COLOURS[index % COLOURS.len()], MARKERS[index % MARKERS.len()])
}

fn draw_lines(chart: &mut Chart, lines: &[Vec<Point>]) -> Result<()> {
    for (points, (colour, marker)) in lines.iter().zip((0..).map(look)) {
        chart.draw_series(LineSeries::new(points.iter().map(|point| (point.x, point.y)), colour.stroke_width(2)))?;
        for &Point { x, y, ends: [a, b] } in points {
            chart.draw_series([ErrorBar::new_vertical(x, a.min(b), y, a.max(b), colour.filled(), 6)])?;
            chart.draw_series([EmptyElement::at((x, y)) + Polygon::new(marker, colour)])?;
        }
    }
    Ok(())
}
