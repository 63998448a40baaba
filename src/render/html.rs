//! What every HTML page is made of.

use crate::{Cell, Pattern};

/// One HTML file that loads nothing else. `title` is text, and `body` is HTML.
pub fn page(title: &str, body: &str) -> String {
    format!(
        include_str!("page.html"),
        title = escaped(title),
        style = include_str!("page.css"),
        body = body
    )
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A picture of a small pattern, as an SVG element with a square for each cell.
pub fn cells_svg(cells: &Pattern, description: &str) -> String {
    const CELL_PIXELS: u128 = 8;
    const MOST_PIXELS: u128 = 160;
    let area = cells.bounds().unwrap_or(Cell::default().into());
    let [width, height, _] = area.size();
    let [pixels_across, pixels_down] =
        [width, height].map(|side| side * CELL_PIXELS.min(MOST_PIXELS / width.max(height)).max(1));
    let square = |Cell { x, y, .. }| format!("M{x} {y}h.9v.9h-.9z");
    let squares = String::from_iter(cells.iter().map(|cell| square(cell.minus(area.min()))));
    format!(
        "<svg role=\"img\" aria-label=\"{}\" viewBox=\"0 0 {width} {height}\" style=\"width: \
         {pixels_across}px; height: {pixels_down}px; min-width: 0; margin: 4px\"><path fill=\"#0072b2\" d=\"{squares}\"/></svg>",
        escaped(description)
    )
}
