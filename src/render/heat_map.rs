//! A picture of the distances on a grid.

use std::io::Write;

use super::film::write_png;
use super::palette::shade;
use crate::common::error::Result;
use crate::graph::{Arcs, Distance, Distances, Grid, Vertex};

/// The first colours of the palette. The rest are the ramp.
const OBSTACLE: u8 = 0;
const UNREACHED: u8 = 1;
const SOURCE: u8 = 2;
const ROUTE: u8 = 3;
const FIXED: [[u8; 3]; 4] = [[0, 0, 0], [150, 150, 150], [255, 255, 255], [0, 220, 190]];
const SHADES: usize = 256 - FIXED.len();
/// The stops of the ramp, from near to far. It darkens steadily, so it can be read in greyscale and
/// by colour-blind people.
const RAMP: [[u8; 3]; 5] =
    [[255, 236, 130], [250, 160, 50], [215, 75, 80], [135, 40, 130], [45, 35, 120]];

/// Writes a PNG with a pixel for each cell. Sources are white, and distances run from yellow
/// through red to dark blue. Obstacles are black, and free cells that were not reached are grey.
pub fn heat_map<D: Distance>(grid: &Grid, found: &Distances<D>, output: impl Write) -> Result<()> {
    heat_map_with_routes(grid, found, &[], output)
}

/// Writes a [`heat_map`] on which the cells of `routes` are turquoise, apart from the sources.
pub fn heat_map_with_routes<D: Distance>(
    grid: &Grid,
    found: &Distances<D>,
    routes: &[Vec<Vertex>],
    output: impl Write,
) -> Result<()> {
    let farthest = i128::from(found.totals().max.max(1));
    let colour = |cell: Vertex| match found.distance(cell).map(Into::<i64>::into) {
        _ if !grid.is_free(cell) => OBSTACLE,
        None => UNREACHED,
        Some(..=0) => SOURCE,
        Some(distance) => {
            ROUTE + 1 + (i128::from(distance) * (SHADES as i128 - 1) / farthest) as u8
        }
    };
    let mut pixels = Vec::from_iter((0..grid.vertex_count() as Vertex).map(colour));
    for &cell in routes.iter().flatten() {
        pixels
            .get_mut(cell as usize)
            .into_iter()
            .filter(|it| **it != SOURCE)
            .for_each(|it| *it = ROUTE);
    }
    let ramp = (0..SHADES).map(|index| shade(&RAMP, index, SHADES));
    write_png([grid.width(), grid.height()], FIXED.into_iter().chain(ramp), &pixels, output)
}
