//! The canvas that every plot is drawn on, and turning a plot into PNG.

use std::fmt::Display;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

use crate::common::error::{Error, Result};

pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), Box<dyn std::error::Error>>;

pub const INK: RGBColor = RGBColor(34, 34, 34);
pub const GRID: RGBColor = RGBColor(225, 225, 225);
/// Okabe and Ito's colours, which the colour-blind can tell apart, without their pale yellow.
pub const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

pub fn font() -> TextStyle<'static> {
    ("sans-serif", 16).into_font().color(&INK)
}

/// The label of a tick, with no more digits than it needs.
pub fn tick(value: &f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(*value);
    if rounded == 0.0 || (1e-4..1e6).contains(&rounded) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

/// Cuts the middle out of `text`, if it has more than `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    let Some(extra) = text.chars().count().checked_sub(most + 1) else { return text.to_owned() };
    // The names of related workloads and rules differ at their ends.
    text.chars().take(6).chain(['…']).chain(text.chars().skip(extra + 8)).collect()
}

/// An axis whose ticks are at the given places. It serves for logarithms, because plotters' own log
/// axis has no tick unless it spans a power of ten.
pub struct Ticks {
    pub range: Range<f64>,
    pub ticks: Vec<f64>,
}

impl Ranged for Ticks {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(place, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

/// Calls `draw` on a white page of `size` pixels, and returns the page as SVG.
pub fn svg(size: (u32, u32), draw: impl FnOnce(&Canvas<'_>) -> Drawn) -> Result<String> {
    let mut svg = String::new();
    let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let paint = || -> Drawn {
        canvas.fill(&WHITE)?;
        draw(&canvas)?;
        Ok(canvas.present()?)
    };
    paint().map_err(|error| Error::invalid(format!("a plot cannot be drawn: {error}")))?;
    drop(canvas);
    Ok(svg)
}

/// Renders a page from [`svg`] at twice its size. The font is built in, so the result is the same
/// on every machine.
pub fn to_png(svg: &str) -> Result<Vec<u8>> {
    let failed = |error: &dyn Display| Error::invalid(format!("a plot cannot be drawn: {error}"));
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(dejavu::sans_condensed::regular().to_vec());
    fonts.set_sans_serif_family("DejaVu Sans");
    let resolvers =
        usvg::Resolvers { font: &usvg::FontdbResolver::new(|| fonts), ..Default::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers);
    let tree = tree.map_err(|error| failed(&error))?;
    let size = tree.size().to_int_size();
    let mut pixels = Pixmap::new(2 * size.width(), 2 * size.height())
        .ok_or_else(|| failed(&"it is too large"))?;
    resvg::render(&tree, Transform::from_scale(2.0, 2.0), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| failed(&error))
}
