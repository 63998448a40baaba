//! What part of a universe is looked at, and on how many pixels.

use super::orbit::Orbit;
use super::viewport::Viewport;
use crate::life::{Area, Cell, Neighbourhood, Rule};

/// Looks straight at a plane of squares or hexagons, or at cubes in perspective.
///
/// A point of the screen is `[x, y]` in pixels from its top-left corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    pub(super) viewport: Viewport,
    pub(super) orbit: Orbit,
    is_3d: bool,
    is_slicing: bool,
}

impl Camera {
    /// A camera for the lattice of `rule`, that looks at the origin.
    pub fn new(rule: &Rule, size: [usize; 2]) -> Self {
        let viewport = Viewport::new(size, rule.neighbourhood() == Neighbourhood::Hexagonal);
        Self { viewport, orbit: Orbit::default(), is_3d: rule.dimensions() == 3, is_slicing: false }
    }

    /// The screen's width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.viewport.size
    }

    /// Changes the screen, and keeps what is in its middle there.
    pub fn resize(&mut self, size: [usize; 2]) {
        self.viewport.resize(size);
    }

    /// Shows all of `area`, with cells no wider than `largest_cell` pixels, and returns how many
    /// pixels of the screen that takes.
    pub fn fit(&mut self, area: Area, largest_cell: usize) -> [usize; 2] {
        let (slice, size) = (self.slice(), self.size());
        let taken = self.viewport.fit(area, largest_cell);
        self.orbit.fit(area, largest_cell, size);
        self.set_slice(slice);
        if self.is_flat() { taken } else { size }
    }

    /// Zooms in by so many steps, or out. On a plane, what is at `point` stays there.
    pub fn zoom(&mut self, steps: i32, point: [f64; 2]) {
        if self.is_flat() { self.viewport.zoom(steps, point) } else { self.orbit.zoom(steps) }
    }

    /// Moves over a plane by so many pixels right and down.
    pub fn pan(&mut self, pixels: [f64; 2]) {
        self.viewport.pan(pixels);
    }

    /// Moves in space right, down and forward, in multiples of the way to the point looked at.
    pub fn walk(&mut self, steps: [f64; 3]) {
        self.orbit.walk(steps);
    }

    /// Goes round the point looked at, by so many radians to the left and upwards.
    pub fn turn(&mut self, angles: [f64; 2]) {
        self.orbit.turn(angles);
    }

    /// Whether it looks straight at a plane.
    pub fn is_flat(&self) -> bool {
        !self.is_3d || self.is_slicing
    }

    /// The z of the one plane of a 3D universe that is shown, if it shows only one.
    pub fn slice(&self) -> Option<i64> {
        self.is_slicing.then_some(self.viewport.anchor.z)
    }

    /// Shows one plane of a 3D universe, or with `None` its cubes. In 2D it does nothing.
    pub fn set_slice(&mut self, plane: Option<i64>) {
        let plane = plane.filter(|_| self.is_3d);
        self.is_slicing = plane.is_some();
        self.viewport.anchor.z = plane.unwrap_or(self.viewport.anchor.z);
    }

    /// The cell that it looks at.
    pub fn focus(&self) -> Cell {
        let mut viewport = self.viewport;
        viewport.pan([0.0; 2]);
        if self.is_flat() { viewport.anchor } else { self.orbit.anchor }
    }

    /// On a plane, so many pixels are as wide as so many cells. One of the two numbers is 1.
    pub fn magnification(&self) -> [u64; 2] {
        [self.viewport.cell_size() as u64, 1 << self.viewport.scale()]
    }

    /// The cell of the plane at a point, or one of them. There is none among cubes, or past 64 bits.
    pub fn cell_at(&self, point: [f64; 2]) -> Option<Cell> {
        self.viewport.finder()(point).cell.filter(|_| self.is_flat())
    }
}
