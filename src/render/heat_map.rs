//! The distances on a grid as a picture.

use std::io::{self, Write};
use std::path::Path;

use crate::error::Result;
use crate::files;
use crate::graph::{Arcs, Distance, Distances, Grid, Vertex};

/// The first colours of the palette. The rest are the ramp.
const OBSTACLE: u8 = 0;
const UNREACHED: u8 = 1;
const SOURCE: u8 = 2;
const FIXED: [[u8; 3]; 3] = [[0, 0, 0], [150, 150, 150], [255, 255, 255]];
const SHADES: usize = 256 - FIXED.len();
/// From near to far. It darkens steadily, so it reads in grey and to the colour-blind.
const RAMP: [[u8; 3]; 5] =
    [[255, 236, 130], [250, 160, 50], [215, 75, 80], [135, 40, 130], [45, 35, 120]];

/// Writes a PNG with a pixel for each cell. Sources are white, and distances run from yellow through
/// red to dark blue. Obstacles are black, and free cells that were not reached are grey.
pub fn heat_map<D: Distance>(grid: &Grid, found: &Distances<D>, output: impl Write) -> Result<()> {
    let farthest = i128::from(found.totals().max.max(1));
    let colour = |cell: Vertex| match found.distance(cell).map(Into::<i64>::into) {
        _ if !grid.is_free(cell) => OBSTACLE,
        None => UNREACHED,
        Some(..=0) => SOURCE,
        Some(distance) => {
            SOURCE + 1 + (i128::from(distance) * (SHADES as i128 - 1) / farthest) as u8
        }
    };
    let pixels = Vec::from_iter((0..grid.vertex_count() as Vertex).map(colour));
    let mut encoder = png::Encoder::new(output, grid.width() as u32, grid.height() as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(Vec::from_iter(FIXED.into_iter().chain((0..SHADES).map(shade)).flatten()));
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&pixels)?;
        writer.finish()
    });
    written.map_err(|error| match error {
        png::EncodingError::IoError(error) => error.into(),
        other => io::Error::other(other).into(),
    })
}

/// Saves a [`heat_map`] whole or not at all.
pub fn save_heat_map<D: Distance>(grid: &Grid, found: &Distances<D>, path: &Path) -> Result<()> {
    files::save(path, |file| heat_map(grid, found, file))
}

fn shade(index: usize) -> [u8; 3] {
    let place = (index * (RAMP.len() - 1)) as f64 / (SHADES - 1) as f64;
    let (near, far) = (RAMP[place.floor() as usize], RAMP[place.ceil() as usize]);
    let blend =
        |near: u8, far: u8| f64::from(near) + (f64::from(far) - f64::from(near)) * place.fract();
    [0, 1, 2].map(|channel| blend(near[channel], far[channel]).round() as u8)
}
