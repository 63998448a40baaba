//! The canvas that every plot is drawn on, and turning a plot into PNG.

use std::fmt::Display;

use plotters::coord::Shift;
use plotters::prelude::*;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

use crate::common::error::{Error, Result};

pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), Box<dyn std::error::Error>>;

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
