//! Plots as SVG. They have their own white ground, so they read the same on light and dark pages.

use std::collections::HashMap;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::{one_line, time};
use crate::measure::Entry;

const WIDTH: u32 = 800;
const CHART_HEIGHT: u32 = 460;
const LEGEND_LINE: u32 = 22;
const FONT: &str = "sans-serif";
const GREY: RGBColor = RGBColor(110, 110, 110);

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// One line of a plot.
pub struct Series<'a> {
    pub name: String,
    pub entries: Vec<&'a Entry>,
}

impl<'a> Series<'a> {
    /// A series for each name, in order of first appearance.
    pub fn gather(entries: impl IntoIterator<Item = (String, &'a Entry)>) -> Vec<Self> {
        let (mut all, mut positions) = (Vec::new(), HashMap::new());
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

/// A median, with the ends of its error bar.
struct Point {
    x: f64,
    y: f64,
    ends: [f64; 2],
}

fn points(series: &Series, x: impl Fn(&Entry) -> usize, y: impl Fn(f64) -> f64) -> Vec<Point> {
    let point = |entry: &&Entry| {
        let samples = entry.timing.iter().flat_map(|timing| &timing.samples);
        let ends = [f64::min, f64::max].map(|extreme| y(samples.clone().copied().fold(entry.seconds, extreme)));
        Point { x: x(entry) as f64, y: y(entry.seconds), ends }
    };
    let mut points: Vec<Point> = series.entries.iter().map(point).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    points
}

/// The least and the greatest.
fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
}

/// Time against N, on a log axis.
pub fn times(title: &str, all: &[Series]) -> Result<String> {
    let lines: Vec<_> = all.iter().map(|series| points(series, |entry| entry.n, f64::log10)).collect();
    let (first, last) = extent(lines.iter().flatten().map(|point| point.x));
    let (low, high) = extent(lines.iter().flatten().flat_map(|point| point.ends));
    sheet(all, &[], |area| {
        let mut chart = frame(area, title, first - 0.5..last + 0.5, low.floor() - 0.05..high.ceil() + 0.05)?;
        let decade = |y: &f64| {
            if *y >= 0.0 {
                format!("{} s", 10f64.powf(*y).round())
            } else {
                time(10f64.powf(*y) * 1.0001).replace(".00 ", " ").replace(".0 ", " ")
            }
        };
        let ticks = [(last - first) as usize + 1, (high.ceil() - low.floor()) as usize + 1];
        axes(&mut chart, ["board size, N", "median time (log scale)"], ticks, &decade)?;
        draw_lines(&mut chart, &lines)
    })
}

/// Speed-up against threads, beside the ideal line. `cores` marks where threads start to share them.
pub fn speedups(title: &str, all: &[Series], cores: Option<usize>) -> Result<String> {
    let baselines: Vec<&Entry> =
        all.iter().filter_map(|series| series.entries.iter().copied().min_by_key(|entry| entry.threads)).collect();
    let speedup = |(series, baseline): (&Series, &&Entry)| {
        points(series, |entry| entry.threads, |seconds| baseline.seconds / seconds)
    };
    let lines: Vec<_> = all.iter().zip(&baselines).map(speedup).collect();
    let fewest = baselines.iter().map(|entry| entry.threads).min().unwrap_or(1) as f64;
    let most = extent(lines.iter().flatten().map(|point| point.x)).1;
    let top = extent(lines.iter().flatten().flat_map(|point| point.ends)).1.max(most / fewest) * 1.08;
    let cores = cores.map(|cores| cores as f64).filter(|&cores| cores < most);
    let guides = [Some("dashed: ideal speed-up"), cores.map(|_| "dotted: the physical cores")];
    sheet(all, &guides.into_iter().flatten().collect::<Vec<_>>(), |area| {
        let mut chart = frame(area, title, 0.0..most * 1.06, 0.0..top)?;
        let over = if baselines.iter().all(|entry| entry.threads as f64 == fewest) {
            super::plural(fewest as usize, "thread")
        } else {
            "the fewest threads".to_owned()
        };
        let label = |y: &f64| format!("{}", (y * 100.0).round() / 100.0);
        axes(&mut chart, ["threads", &format!("speed-up over {over}")], [(most as usize + 1).min(17), 10], &label)?;
        chart.draw_series(DashedLineSeries::new([(fewest, 1.0), (most, most / fewest)], 8, 6, GREY.stroke_width(2)))?;
        if let Some(cores) = cores {
            chart.draw_series(DashedLineSeries::new([(cores, 0.0), (cores, top)], 2, 4, GREY.stroke_width(2)))?;
        }
        draw_lines(&mut chart, &lines)
    })
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// The chart, with its legend below it, where names of any length cover no data.
fn sheet(all: &[Series], guides: &[&str], chart: impl FnOnce(&Area) -> Result<()>) -> Result<String> {
    let mut svg = String::new();
    let height = CHART_HEIGHT + LEGEND_LINE * (all.len() as u32 + 1) + 12;
    let root = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    root.fill(&WHITE)?;
    let (above, legend) = root.split_vertically(CHART_HEIGHT);
    chart(&above)?;
    let middle = |line: usize| (line as u32 * LEGEND_LINE + 10) as i32;
    for (line, (series, colour)) in all.iter().zip(COLOURS.iter().cycle()).enumerate() {
        legend.draw(&PathElement::new([(90, middle(line)), (120, middle(line))], colour.stroke_width(2)))?;
        legend.draw(&Circle::new((105, middle(line)), 4, colour.filled()))?;
        legend.draw_text(&one_line(&series.name), &(FONT, 17).into(), (130, middle(line) - 6))?;
    }
    let key = [guides, &["bars: the fastest and slowest runs"]].concat().join("; ");
    legend.draw_text(&key, &(FONT, 16).into_font().color(&GREY), (90, middle(all.len()) - 5))?;
    root.present()?;
    drop((root, above, legend));
    Ok(svg)
}

fn frame<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    x: std::ops::Range<f64>,
    y: std::ops::Range<f64>,
) -> Result<Chart<'a, 'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.caption(one_line(title), (FONT, 21)).margin(14).x_label_area_size(48).y_label_area_size(84);
    Ok(builder.build_cartesian_2d(x, y)?)
}

fn axes(chart: &mut Chart, [x, y]: [&str; 2], ticks: [usize; 2], y_label: &dyn Fn(&f64) -> String) -> Result<()> {
    let whole = |x: &f64| if x.fract() == 0.0 { format!("{x}") } else { String::new() };
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x).y_desc(y).x_labels(ticks[0]).y_labels(ticks[1]).x_label_formatter(&whole).y_label_formatter(y_label);
    Ok(mesh
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style((FONT, 17))
        .axis_desc_style((FONT, 18))
        .draw()?)
}

fn draw_lines(chart: &mut Chart, lines: &[Vec<Point>]) -> Result<()> {
    for (points, colour) in lines.iter().zip(COLOURS.iter().cycle()) {
        chart.draw_series(LineSeries::new(points.iter().map(|point| (point.x, point.y)), colour.stroke_width(2)))?;
        let bar = |&Point { x, y, ends: [a, b] }: &Point| {
            ErrorBar::new_vertical(x, a.min(b), y, a.max(b), colour.filled(), 7)
        };
        chart.draw_series(points.iter().map(bar))?;
    }
    Ok(())
}
