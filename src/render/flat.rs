//! Views of one plane of squares or hexagons.
//!
//! A [`Viewport`] maps between cells and pixels, and a [`FlatScene`] holds a colour for each *tile*
//! in view. Zoomed in, a tile is one cell. Zoomed out, it is a square with a side of 2^scale cells
//! that gets one pixel.
//!
//! Positions are measured from one cell near the view, the *anchor*. Only those small offsets are
//! floats, so every 64-bit coordinate can be shown exactly.

use std::borrow::Cow;

use super::Canvas;
use super::palette::{self, Colour};
use crate::common::error::Result;
use crate::graph::{Distances, Grid, Vertex};
use crate::life::{Area, Cell, Cells, Density, Raster};

/// The width of a cell in pixels at each zoom from 0. Even sizes fill whole characters.
const CELL_SIZES: [usize; 11] = [1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64];
const MIN_ZOOM: i32 = -(Density::MOST_SCALE as i32);
/// The distance between rows of regular hexagons, as a fraction of their width: √3 / 2.
const ROW_PITCH: f64 = 0.866_025_403_784_438_6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub size: [usize; 2],
    /// The cell that positions are measured from. Its z is the plane that is shown.
    pub anchor: Cell,
    /// Where the centre of the anchor's tile is on the screen, in pixels.
    middle: [f64; 2],
    /// From 0 up, an index into `CELL_SIZES`. Below 0, the negated scale.
    zoom: i32,
    is_hexagonal: bool,
}

/// What is at a point of the screen.
pub struct Hit {
    /// The top-left cell of the tile, unless it is beyond 64 bits.
    pub cell: Option<Cell>,
    /// Whether the point is on the grid line between two cells.
    pub is_on_line: bool,
}

impl Viewport {
    pub fn new(size: [usize; 2], is_hexagonal: bool) -> Self {
        let middle = size.map(|side| side as f64 / 2.0);
        Self { size, anchor: Cell::default(), middle, zoom: 0, is_hexagonal }
    }

    pub fn scale(&self) -> u32 {
        self.zoom.min(0).unsigned_abs()
    }

    pub fn cell_size(&self) -> usize {
        CELL_SIZES[self.zoom.max(0) as usize]
    }

    pub fn has_lines(&self) -> bool {
        self.cell_size() >= 4
    }

    pub fn centre(&self) -> [f64; 2] {
        self.size.map(|side| side as f64 / 2.0)
    }

    pub fn resize(&mut self, size: [usize; 2]) {
        let before = self.centre();
        self.size = size;
        self.middle = [0, 1].map(|axis| self.middle[axis] + self.centre()[axis] - before[axis]);
    }

    /// Moves the view, so the cells go the other way.
    pub fn pan(&mut self, pixels: [f64; 2]) {
        self.middle = [0, 1].map(|axis| self.middle[axis] - pixels[axis]);
        self.anchor_at(self.centre());
    }

    /// Zooms in by `steps`, and keeps what is at `point` in place.
    pub fn zoom(&mut self, steps: i32, point: [f64; 2]) {
        self.anchor_at(point);
        let before = self.pitch();
        self.zoom = self.zoom.saturating_add(steps).clamp(MIN_ZOOM, CELL_SIZES.len() as i32 - 1);
        let after = self.pitch();
        self.middle = [0, 1].map(|axis| {
            point[axis] + (self.middle[axis] - point[axis]) * after[axis] / before[axis]
        });
    }

    /// Shows all of `area`, and returns the pixels that it takes.
    pub fn fit(&mut self, area: Area, largest_cell: usize) -> [usize; 2] {
        self.zoom = CELL_SIZES.iter().rposition(|&size| size <= largest_cell).unwrap_or(0) as i32;
        let fits = |needed: [f64; 2], size: [usize; 2]| (0..2).all(|i| needed[i] <= size[i] as f64);
        while self.zoom > MIN_ZOOM && !fits(self.pixels_for(area), self.size) {
            self.zoom -= 1;
        }
        self.anchor = area.min().zip(area.max(), i64::midpoint);
        let [first, last] = [area.min(), area.max()].map(|corner| self.tiles_to(corner));
        let to_middle = self.pixels([0, 1].map(|axis| (first[axis] + last[axis]) / 2.0));
        self.middle = [0, 1].map(|axis| self.centre()[axis] - to_middle[axis]);
        self.pixels_for(area).map(|side| side.ceil() as usize)
    }

    /// The cells that can be seen, and a few more.
    pub fn area(&self) -> Area {
        let [width, height] = self.size.map(|side| side as f64);
        // The slant of a hexagonal lattice puts the extremes in these two corners as well.
        let [first, last] = [([0.0, 0.0], -2.0), ([width, height], 2.0)].map(|(corner, more)| {
            let tiles = self.tiles([0, 1].map(|axis| corner[axis] - self.middle[axis]));
            self.nearest_cell(tiles.map(|tiles| tiles + more))
        });
        Area::new(first, last)
    }

    /// Returns a function that finds the tile at any point of the screen.
    pub fn hit_tester(&self) -> impl Fn([f64; 2]) -> Hit + Sync {
        let (pitch, scale, has_lines) = (self.pitch(), self.scale(), self.has_lines());
        // A tile starts on a whole pixel, or a whole character, so that all tiles look alike.
        let grain = self.cell_size().min(2) as f64;
        let mut middle = [0, 1].map(|axis| {
            ((self.middle[axis] - pitch[axis] / 2.0) / grain).floor() * grain + pitch[axis] / 2.0
        });
        let (anchor, slant) = (self.anchor, self.slant());
        let draws_hexagons = self.is_hexagonal && self.cell_size() > 1;
        if draws_hexagons && has_lines {
            // The line between two hexagons of a row then runs through the middle of a pixel.
            middle[0] -= 0.5;
        }
        move |point| {
            let [x, y] = [0, 1].map(|axis| (point[axis] - middle[axis]) / pitch[axis]);
            let ([column, row], to_edge) =
                if draws_hexagons { nearest_hexagon(x, y) } else { nearest_square(x, y, slant) };
            let along = |at: i64, tiles: f64| {
                (at >> scale).checked_add(tiles as i64)?.checked_mul(1 << scale)
            };
            let cell = along(anchor.x, column).zip(along(anchor.y, row));
            // A square draws a line one pixel wide on two sides. A hexagon draws half that width on
            // every side.
            let line = if draws_hexagons { 0.499 } else { 1.0 };
            Hit {
                cell: cell.map(|(x, y)| Cell { x, y, z: anchor.z }),
                is_on_line: has_lines && to_edge * pitch[0] < line,
            }
        }
    }

    /// The distances in pixels from a tile to the next in its row, and from a row to the next.
    fn pitch(&self) -> [f64; 2] {
        match self.cell_size() as f64 {
            width if !self.is_hexagonal => [width; 2],
            // No row may be thinner than a pixel, or some would be left out.
            1.0 => [1.0 / ROW_PITCH, 1.0],
            width => [width, (width * ROW_PITCH).round()],
        }
    }

    /// How far each row lies to the left of the one above, in tiles.
    fn slant(&self) -> f64 {
        if self.is_hexagonal { 0.5 } else { 0.0 }
    }

    fn pixels(&self, [columns, rows]: [f64; 2]) -> [f64; 2] {
        [(columns - self.slant() * rows) * self.pitch()[0], rows * self.pitch()[1]]
    }

    fn tiles(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let rows = y / self.pitch()[1];
        [x / self.pitch()[0] + self.slant() * rows, rows]
    }

    fn tiles_to(&self, cell: Cell) -> [f64; 2] {
        let tile = |at: i64| i128::from(at >> self.scale());
        [tile(cell.x) - tile(self.anchor.x), tile(cell.y) - tile(self.anchor.y)].map(|n| n as f64)
    }

    fn pixels_for(&self, area: Area) -> [f64; 2] {
        let [first, last] = [area.min(), area.max()].map(|corner| self.tiles_to(corner));
        let [columns, rows] = [0, 1].map(|axis| last[axis] - first[axis] + 1.0);
        let [width, height] = self.pitch();
        let points = if self.is_hexagonal && self.has_lines() { 2.0 / 3.0 } else { 0.0 };
        [(columns + self.slant() * (rows - 1.0)) * width, (rows + points) * height]
    }

    /// The cell that is `columns` and `rows` tiles from the anchor, clamped to 64-bit coordinates.
    fn nearest_cell(&self, [columns, rows]: [f64; 2]) -> Cell {
        let along = |at: i64, tiles: f64| {
            let moved = i128::from(at) + (i128::from(tiles.round() as i64) << self.scale());
            moved.clamp(i64::MIN.into(), i64::MAX.into()) as i64
        };
        Cell { x: along(self.anchor.x, columns), y: along(self.anchor.y, rows), ..self.anchor }
    }

    /// Moves the anchor to the tile at `point`. An anchor that is already near stays, so that
    /// zooming out and in again ends where it began.
    fn anchor_at(&mut self, point: [f64; 2]) {
        let away = [0, 1].map(|axis| point[axis] - self.middle[axis]);
        if (0..2).any(|axis| away[axis].abs() > self.pitch()[axis]) {
            let tiles = self.tiles(away).map(f64::round);
            self.anchor = self.nearest_cell(tiles);
            self.middle = [0, 1].map(|axis| self.middle[axis] + self.pixels(tiles)[axis]);
        }
    }
}

/// The column and row of the square at `x, y`, and the distance to its right or bottom edge.
fn nearest_square(x: f64, y: f64, slant: f64) -> ([f64; 2], f64) {
    let row = (y + 0.5).floor();
    let column = (x + slant * row + 0.5).floor();
    ([column, row], (column + 0.5 - x).min(row + 0.5 - y))
}

/// The column and row of the hexagon at `x, y`, and the distance to its nearest edge.
fn nearest_hexagon(x: f64, y: f64) -> ([f64; 2], f64) {
    let [upper, lower] = [y.floor(), y.floor() + 1.0].map(|row| {
        let column = (x + row / 2.0 + 0.5).floor();
        let (across, down) = ((x + row / 2.0 - column).abs(), (y - row).abs() * ROW_PITCH);
        ([column, row], 0.5 - across.max(across / 2.0 + down * ROW_PITCH))
    });
    if upper.1 >= lower.1 { upper } else { lower }
}

/// A grid with two kinds of agent on it. It is all that a picture of the zombie game needs.
pub(crate) struct AgentMap<'a> {
    pub grid: &'a Grid,
    /// The distances by which to shade the free cells, if any.
    pub distances: Option<&'a Distances<u32>>,
    pub humans: &'a [Vertex],
    pub zombies: &'a [Vertex],
}

/// The cells of `grid`, with its top-left cell at the origin.
pub(crate) fn grid_area(grid: &Grid) -> Area {
    Area::new((0, 0), (grid.width() as i64 - 1, grid.height() as i64 - 1))
}

/// A colour for each tile that is in view.
#[derive(Clone, Debug)]
pub struct FlatScene {
    colours: Raster<Colour>,
    /// The whole grid. Cells beyond it are drawn as outside.
    grid: Area,
}

impl FlatScene {
    /// A tile's brightness grows with its live cells, relative to the fullest tile in view. A
    /// single cell is enough to make it visible.
    pub fn of_cells(cells: &dyn Cells, grid: Area, viewport: &Viewport) -> Result<Self> {
        const DIMMEST: f64 = 0.15;
        let density = cells.density(viewport.area(), viewport.scale())?;
        let fullest = density.counts().iter().copied().fold(0.0, f64::max);
        let colours = density.counts.map(|&count| match count {
            0.0 => palette::BACKGROUND,
            _ => palette::LIVE.at(DIMMEST + (1.0 - DIMMEST) * (count / fullest).sqrt()),
        });
        Ok(Self { colours, grid })
    }

    /// A tile takes its obstacle or its distance from its top-left cell, but shows every agent in
    /// it.
    pub fn of_agents(map: &AgentMap<'_>, viewport: &Viewport) -> Result<Self> {
        let mut colours = Raster::<Colour>::new(viewport.area(), viewport.scale())?;
        let vertices = Vec::from_iter((0..colours.values.len()).map(|index| {
            let Cell { x, y, .. } = colours.corner(index);
            map.grid.vertex(x.try_into().ok()?, y.try_into().ok()?)
        }));
        if let Some(field) = map.distances {
            let distances = vertices.iter().map(|&vertex| field.distance(vertex?));
            let farthest = f64::from(distances.clone().flatten().max().unwrap_or(0).max(1));
            let shade =
                |distance: u32| palette::FIELD.at(1.0 - (f64::from(distance) / farthest).sqrt());
            colours.values =
                distances.map(|distance| distance.map_or(palette::BACKGROUND, shade)).collect();
        }
        for (colour, vertex) in colours.values.iter_mut().zip(vertices) {
            if vertex.is_some_and(|vertex| !map.grid.is_free(vertex)) {
                *colour = palette::OBSTACLE;
            }
        }
        for (agents, alone) in [(map.humans, palette::HUMAN), (map.zombies, palette::ZOMBIE)] {
            for (x, y) in agents.iter().map(|&agent| map.grid.cell(agent)) {
                let Some(index) = colours.index(Cell::new(x as i64, y as i64)) else { continue };
                let colour = &mut colours.values[index];
                *colour = if *colour >= palette::HUMAN && *colour != alone {
                    palette::BOTH
                } else {
                    alone
                };
            }
        }
        Ok(Self { colours, grid: grid_area(map.grid) })
    }

    pub fn bytes(&self) -> usize {
        self.colours.values.len()
    }

    pub fn mark_changes(&mut self, Self { colours: earlier, .. }: &Self) {
        let colours = &mut self.colours;
        if colours.scale > 0 || earlier.scale > 0 || colours.area.zs() != earlier.area.zs() {
            return;
        }
        for index in 0..colours.values.len() {
            let Some(before) = earlier.index(colours.corner(index)) else { continue };
            match (
                palette::is_live(earlier.values[before]),
                palette::is_live(colours.values[index]),
            ) {
                (false, true) => colours.values[index] = palette::BORN.at(1.0),
                (true, false) => colours.values[index] = palette::DIED,
                _ => {}
            }
        }
    }

    pub fn draw(&self, viewport: &Viewport) -> Canvas {
        let (colours, find) = (self.at_scale(viewport.scale()), viewport.hit_tester());
        let empty = if viewport.has_lines() { palette::EMPTY } else { palette::BACKGROUND };
        let within = (1 << viewport.scale()) - 1;
        let exists = |cell: &Cell| {
            let last = Cell { x: cell.x | within, y: cell.y | within, z: cell.z };
            Area::new(*cell, last).intersection(self.grid).is_some()
        };
        Canvas::paint(viewport.size, |point| {
            let hit = find(point);
            let Some(cell) = hit.cell.filter(exists) else { return palette::OUTSIDE };
            // If the camera has moved to another plane, this plane is shown until a new scene
            // comes.
            match colours
                .index(Cell { z: colours.area.min().z, ..cell })
                .map(|index| colours.values[index])
            {
                _ if hit.is_on_line => palette::BACKGROUND,
                None | Some(palette::BACKGROUND) => empty,
                Some(colour) => colour,
            }
        })
    }

    /// The colours at `scale`. If the camera has zoomed out since the scene was captured, tiles are
    /// merged, so that none is lost between two pixels.
    fn at_scale(&self, scale: u32) -> Cow<'_, Raster<Colour>> {
        let fine = &self.colours;
        if scale <= fine.scale {
            return Cow::Borrowed(fine);
        }
        let mut coarse =
            Raster::new(fine.area, scale).expect("there are no more tiles than before");
        for (index, &colour) in fine.values.iter().enumerate().filter(|&(_, &colour)| colour != 0) {
            let index = coarse.index(fine.corner(index)).expect("it covers the same cells");
            coarse.values[index] = colour.max(coarse.values[index]);
        }
        Cow::Owned(coarse)
    }
}
