//! Plots as SVG. They have their own white ground, so they read the same on light and dark pages.
//!
//! A sheet is a stack of panels, each as tall as it needs. All text is monospaced: its width is then
//! known without the reader's fonts, so it can be wrapped to cover nothing and to stay on the sheet.

pub mod bars;
pub mod heat;
pub mod lines;
pub mod losses;
pub mod timeline;

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::show::{one_line, wrapped};

const WIDTH: i32 = 800;
const MARGIN: i32 = 16;
const GREY: RGBColor = RGBColor(100, 100, 100);

/// What a chart takes beside its data: on the left and below for the axes, and above.
const AXIS_WIDTH: i32 = 96;
const AXIS_HEIGHT: i32 = 48;
const HEADROOM: i32 = 10;

/// More numbers than this along an axis could touch.
const MOST_TICKS: usize = 13;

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

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Draw<'a> = Box<dyn Fn(&Area) -> Result<()> + 'a>;

/// A strip of a sheet.
pub struct Panel<'a> {
    height: i32,
    draw: Draw<'a>,
}

impl<'a> Panel<'a> {
    fn new(height: i32, draw: impl Fn(&Area) -> Result<()> + 'a) -> Self {
        Self { height, draw: Box::new(draw) }
    }

    /// Text across the sheet, with some space above it.
    fn text(words: &str, font: Font, above: i32) -> Self {
        let text = font.set(words, WIDTH - 2 * MARGIN);
        Self::new(above + text.height(), move |area| text.draw(area, (MARGIN, above)))
    }

    fn title(words: &str) -> Self {
        Self::text(words, Font::TITLE, MARGIN)
    }

    /// Says how to read what is above it.
    pub fn key(words: &str) -> Self {
        Self::text(words, Font::KEY, 6)
    }

    /// Says why not to trust it.
    pub fn caveat(words: &str) -> Self {
        Self::text(words, Font { colour: RGBColor(160, 60, 0), ..Font::KEY }, 6)
    }
}

pub fn sheet<'a, 'b: 'a>(panels: impl IntoIterator<Item = &'a Panel<'b>>) -> Result<String> {
    let panels = Vec::from_iter(panels);
    let mut svg = String::new();
    let height = panels.iter().map(|panel| panel.height).sum::<i32>() + MARGIN;
    let root = SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32)).into_drawing_area();
    root.fill(&WHITE)?;
    let mut top = 0;
    for &Panel { height, ref draw } in panels {
        draw(&root.clone().shrink((0, top), (WIDTH, height)))?;
        top += height;
    }
    root.present()?;
    drop(root);
    Ok(svg)
}

#[derive(Clone, Copy)]
struct Font {
    pixels: f64,
    colour: RGBColor,
}

impl Font {
    const TITLE: Self = Self { pixels: 16.0, colour: BLACK };
    const BODY: Self = Self { pixels: 13.0, colour: BLACK };
    const KEY: Self = Self { pixels: 12.0, colour: GREY };

    fn style(self) -> TextStyle<'static> {
        // Plotters takes a size as the height of a line, and divides it by this.
        ("monospace", self.pixels * 1.24).into_font().color(&self.colour)
    }

    fn line_height(self) -> i32 {
        (self.pixels * 1.4) as i32
    }

    /// Wraps words to a width in pixels.
    fn set(self, words: &str, width: i32) -> Text {
        /// Over the font's size, for the widest of the common monospaced fonts.
        const LETTER: f64 = 0.61;
        Text { lines: wrapped(&one_line(words), (f64::from(width) / (self.pixels * LETTER)) as usize), font: self }
    }
}

struct Text {
    lines: Vec<String>,
    font: Font,
}

impl Text {
    fn height(&self) -> i32 {
        self.lines.len() as i32 * self.font.line_height()
    }

    fn draw(&self, area: &Area, (left, top): (i32, i32)) -> Result<()> {
        let mut lines = (0..).zip(&self.lines);
        Ok(lines.try_for_each(|(i, line)| {
            area.draw_text(line, &self.font.style(), (left, top + i * self.font.line_height()))
        })?)
    }
}

struct Axis<'a> {
    name: &'a str,
    range: Range<f64>,
    /// At most.
    ticks: usize,
    label: &'a dyn Fn(&f64) -> String,
}

impl<'a> Axis<'a> {
    /// For threads or sizes. A step of less than 1 would give more ticks than it allows.
    fn whole(name: &'a str, range: Range<f64>) -> Self {
        fn label(tick: &f64) -> String {
            if (tick - tick.round()).abs() < 1e-6 { plain(tick) } else { String::new() }
        }
        Self { name, ticks: (range.end - range.start).abs() as usize + 1, range, label: &label }
    }
}

/// A tick's value, without the errors of its arithmetic.
fn plain(tick: &f64) -> String {
    if *tick >= 1e6 { format!("{tick:.1e}") } else { format!("{}", (tick.abs() * 1000.0).round() / 1000.0) }
}

fn chart<'a, 'b>(area: &'a Area<'b>, x: Axis, y: Axis) -> Result<Chart<'a, 'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin_left(MARGIN).margin_right(2 * MARGIN).margin_top(HEADROOM);
    builder.x_label_area_size(AXIS_HEIGHT).y_label_area_size(AXIS_WIDTH);
    let mut chart = builder.build_cartesian_2d(x.range, y.range)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x.name).x_labels(x.ticks.min(MOST_TICKS)).x_label_formatter(x.label);
    mesh.y_desc(y.name).y_labels(y.ticks.min(MOST_TICKS)).y_label_formatter(y.label);
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.1));
    mesh.label_style(Font::BODY.style()).axis_desc_style(Font::BODY.style()).draw()?;
    Ok(chart)
}
