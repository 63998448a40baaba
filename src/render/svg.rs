//! The canvas that every plot is drawn on.

use plotters::coord::Shift;
use plotters::prelude::*;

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
