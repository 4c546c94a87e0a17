//! Times against sizes, speed-ups against threads, and speed against time.

use std::collections::HashMap;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{AXIS_WIDTH, Axis, COLOURS, Chart, Font, GREY, MARGIN, Panel, WIDTH, chart, plain};
use crate::measure::burn_in::Speed;
use crate::measure::entry::Entry;
use crate::show::time_unit;

const CHART_HEIGHT: i32 = 420;
const MOST_MARKS: i32 = 9;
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
    let are_medians = all.iter().flat_map(|series| &series.entries).any(|entry| entry.timing.is_some());
    let (y_name, key) =
        if are_medians { ("median time (log scale)", WHISKERS) } else { ("time (log scale)", "one run of each size") };
    let plot = Panel::new(CHART_HEIGHT, move |area| {
        let decade = |power: &f64| {
            let seconds = 10f64.powf(power.round());
            let (unit, name) = time_unit(seconds.min(1.0) * 1.0001);
            format!("{} {name}", plain(&(seconds / unit)))
        };
        let y = Axis { label: &decade, ..Axis::whole(y_name, low - 0.05..high + 0.05) };
        draw_lines(&mut chart(area, Axis::whole("board size, N", first - 0.4..last + 0.4), y)?, &lines)
    });
    with_legend(title, plot, all.iter().map(|series| &*series.name), key)
}

/// Something that begins at a number of threads.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub threads: usize,
    pub name: &'static str,
    /// Among several machines, a series of its own, whose colour it takes.
    pub series: Option<usize>,
}

/// Speed-up against threads, beside its ceiling and the ideal line. Each series is in order of threads.
///
/// A baseline of b threads is drawn as a speed-up of b, so that every series has the same ideal.
pub fn speedups(title: &str, all: &[Series], marks: Vec<Mark>) -> Vec<Panel<'static>> {
    let speedups = |series: &Series| {
        let baseline = series.entries[0];
        points(series, |entry| entry.threads, |seconds| baseline.threads as f64 * baseline.seconds / seconds)
    };
    let ceiling = |series: &Series| {
        let baseline = series.entries[0].threads as f64;
        let point = |entry: &&Entry| Some((entry.threads as f64, baseline * entry.scaling.as_ref()?.ceiling?));
        Vec::from_iter(series.entries.iter().filter_map(point))
    };
    let lines: Vec<_> = all.iter().map(speedups).collect();
    let ceilings: Vec<_> = all.iter().map(ceiling).collect();
    let (fewest, most) = extent(lines.iter().flatten().map(|point| point.x));
    let heights = lines.iter().flatten().flat_map(|point| point.ends).chain(ceilings.iter().flatten().map(|at| at.1));
    let top = extent(heights).1.max(most) * 1.08;

    let keys = [
        Some("grey dashes: the ideal"),
        ceilings
            .iter()
            .any(|points| !points.is_empty())
            .then_some("thin line: the ceiling, which independent counts reach"),
        all.iter().any(|series| series.entries[0].threads > 1).then_some("a line's first point is taken as ideal"),
        marks.iter().any(|mark| mark.series.is_some()).then_some("a dotted line has its machine's colour"),
        Some(WHISKERS),
    ];
    let plot = Panel::new(CHART_HEIGHT, move |area| {
        let y = Axis { name: "speed-up", range: 0.0..top, ticks: 10, label: &plain };
        let mut chart = chart(area, Axis::whole("threads", 0.0..most * 1.06), y)?;
        chart.draw_series(DashedLineSeries::new([(fewest, fewest), (most, most)], 8, 6, GREY.stroke_width(2)))?;
        // The marks of many machines would fill the chart.
        for (row, mark) in (0..MOST_MARKS).zip(&marks) {
            draw_mark(&mut chart, mark, row, (most, top))?;
        }
        for (points, (colour, _)) in ceilings.iter().zip((0..).map(look)) {
            chart.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(1)))?;
            chart.draw_series(points.iter().map(|&at| Circle::new(at, 3, colour.stroke_width(1))))?;
        }
        draw_lines(&mut chart, &lines)
    });
    let key = keys.into_iter().flatten().collect::<Vec<_>>().join("; ");
    with_legend(title, plot, all.iter().map(|series| &*series.name), &key)
}

/// A dotted line just before its threads, and its name on the side that has more room.
fn draw_mark(chart: &mut Chart, mark: &Mark, row: i32, (most, top): (f64, f64)) -> Result<()> {
    let x = mark.threads as f64 - 0.5;
    // It ends at its own name, and so crosses none of those above.
    let (_, pixels) = chart.plotting_area().dim_in_pixel();
    let end = top * (1.0 - f64::from(row * Font::KEY.line_height()) / f64::from(pixels));
    let colour = mark.series.map_or(GREY, |series| look(series).0);
    chart.draw_series(DashedLineSeries::new([(x, 0.0), (x, end)], 2, 4, colour.stroke_width(2)))?;
    let (side, offset) = if x > most / 2.0 { (HPos::Right, -6) } else { (HPos::Left, 6) };
    let style = Font::KEY.style().pos(Pos::new(side, VPos::Top));
    let name = format!("{} from {}", mark.name, mark.threads);
    let name = plotters::element::Text::new(name, (offset, 4 + row * Font::KEY.line_height()), style);
    chart.draw_series([EmptyElement::at((x, top)) + name])?;
    Ok(())
}

/// The speed and the clock through a burn-in, each as a share of its best.
pub fn speeds(title: &str, speeds: &[Speed]) -> Vec<Panel<'static>> {
    let duration = extent(speeds.iter().map(|speed| speed.at_seconds)).1;
    let (unit, unit_name) = time_unit(duration);
    let line = |figure: fn(&Speed) -> Option<f64>| {
        let best = extent(speeds.iter().filter_map(figure)).1;
        let point = |speed| Some((speed, 100.0 * figure(speed)? / best));
        Vec::from_iter(speeds.iter().filter_map(point).map(|(speed, percent)| (speed.at_seconds / unit, percent)))
    };
    let lines = [line(|speed| Some(speed.counts_per_second)), line(|speed| speed.clock_mhz)];
    let plot = Panel::new(CHART_HEIGHT * 2 / 3, move |area| {
        let x = Axis { name: &format!("time ({unit_name})"), range: 0.0..duration / unit, ticks: 10, label: &plain };
        let mut chart = chart(area, x, Axis { name: "% of its best", range: 0.0..105.0, ticks: 6, label: &plain })?;
        for (points, (colour, marker)) in lines.iter().zip((0..).map(look)) {
            chart.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
            chart.draw_series(points.last().map(|&at| EmptyElement::at(at) + Polygon::new(marker, colour)))?;
        }
        Ok(())
    });
    let names = ["counts for each second of CPU time", "the clock, as the workers timed it"];
    with_legend(title, plot, names.into_iter(), "a fall in both is throttling")
}

/// The legend is below the chart, where names of any length cover no data.
fn with_legend<'a>(
    title: &str,
    plot: Panel<'static>,
    names: impl Iterator<Item = &'a str>,
    key: &str,
) -> Vec<Panel<'static>> {
    let left = MARGIN + AXIS_WIDTH;
    let entry = |(index, name): (usize, &str)| {
        let name = Font::BODY.set(name, WIDTH - left - MARGIN);
        let (colour, marker) = look(index);
        Panel::new(name.height() + 2, move |area| {
            area.draw(&PathElement::new([(left - 40, 8), (left - 10, 8)], colour.stroke_width(2)))?;
            area.draw(&(EmptyElement::at((left - 25, 8)) + Polygon::new(marker, colour)))?;
            name.draw(area, (left, 3))
        })
    };
    let legend = names.enumerate().map(entry);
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
