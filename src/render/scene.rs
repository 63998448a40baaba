//! The camera, and the scene that it captures.
//!
//! Each is a thin layer over two implementations: `flat` for squares, hexagons and single planes of
//! a 3D universe, and `cubes` for 3D in perspective.

use super::Canvas;
use super::cubes::{CubeScene, Orbit};
use super::flat::{AgentMap, FlatScene, Viewport};
use crate::common::error::{ErrorKind, Result};
use crate::life::{Area, Cell, Cells, Neighbourhood, Rule};

/// The part of a universe that is in view, and the size of the screen. It looks straight at a plane
/// of squares or hexagons, or at cubes in perspective.
///
/// A point of the screen is `[x, y]` in pixels from its top-left corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    viewport: Viewport,
    orbit: Orbit,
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

    /// Changes the screen's size in pixels, and keeps the same point at its centre.
    pub fn resize(&mut self, size: [usize; 2]) {
        self.viewport.resize(size);
    }

    /// Moves and zooms to show all of `area`, with cells no wider than `largest_cell` pixels.
    /// Returns the width and height in pixels that the area takes up.
    pub fn fit(&mut self, area: Area, largest_cell: usize) -> [usize; 2] {
        let (slice, size) = (self.slice(), self.size());
        let taken = self.viewport.fit(area, largest_cell);
        self.orbit.fit(area, largest_cell, size);
        self.set_slice(slice);
        if self.is_flat() { taken } else { size }
    }

    /// Zooms in by `steps`, or out if that is negative. On a plane, what is at `point` stays there.
    pub fn zoom(&mut self, steps: i32, point: [f64; 2]) {
        if self.is_flat() { self.viewport.zoom(steps, point) } else { self.orbit.zoom(steps) }
    }

    /// Moves over a plane by `pixels`, which are right and down.
    pub fn pan(&mut self, pixels: [f64; 2]) {
        self.viewport.pan(pixels);
    }

    /// Moves among cubes by `steps`, which are right, down and forward. Their unit is the distance
    /// from the eye to the point that it looks at.
    pub fn walk(&mut self, steps: [f64; 3]) {
        self.orbit.walk(steps);
    }

    /// Orbits the point that it looks at by `angles`, which are radians to the left and upwards.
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

    /// The zoom on a plane as `[pixels, cells]`: `pixels` pixels are as wide as `cells` cells. At
    /// least one of the two is 1.
    pub fn magnification(&self) -> [u64; 2] {
        [self.viewport.cell_size() as u64, 1 << self.viewport.scale()]
    }

    /// The cell at `point`, or one of them if several share the pixel. It is `None` in a view of
    /// cubes, and beyond 64-bit coordinates.
    pub fn cell_at(&self, point: [f64; 2]) -> Option<Cell> {
        self.viewport.hit_tester()(point).cell.filter(|_| self.is_flat())
    }
}

/// A copy of what a camera sees, in no more detail than it sees it.
///
/// Its size depends on the screen, not on the universe. It can be drawn while the universe goes on
/// stepping. It can also be drawn through a camera that has moved since, which shows as empty
/// whatever the first camera did not see.
///
/// ```
/// use lifebench::render::{Camera, Scene, extent};
/// use lifebench::{Pattern, Rule};
///
/// let (cells, rule) = (Pattern::from_iter([(0, 0), (2, 0)]), Rule::life());
/// let mut camera = Camera::new(&rule, [3, 1]);
/// camera.fit(extent(&cells, &rule)?, 1);
/// let canvas = Scene::of_cells(&cells, &rule, &camera)?.draw(&camera);
/// assert_eq!([0, 1, 2].map(|x| canvas.symbol([x, 0])), ['█', ' ', '█']);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene(SceneKind);

#[derive(Clone, Debug)]
enum SceneKind {
    Flat(FlatScene),
    Cubes(CubeScene),
}

impl Scene {
    /// Captures what `camera` sees of `cells`, as squares, hexagons or cubes according to `rule`.
    /// Where many cells share a pixel, the scene shows their [density](Cells::density).
    pub fn of_cells(cells: &dyn Cells, rule: &Rule, camera: &Camera) -> Result<Self> {
        Ok(Self(match camera.is_flat() {
            true => SceneKind::Flat(FlatScene::of_cells(
                cells,
                rule.topology().area(),
                &camera.viewport,
            )?),
            false => {
                SceneKind::Cubes(CubeScene::of_cells(cells, camera.orbit.area(), camera.size())?)
            }
        }))
    }

    pub(crate) fn of_agents(map: &AgentMap<'_>, camera: &Camera) -> Result<Self> {
        Ok(Self(SceneKind::Flat(FlatScene::of_agents(map, &camera.viewport)?)))
    }

    /// Colours the cells that were born or have died since `earlier`. It does nothing unless both
    /// scenes show single cells.
    pub fn mark_changes(&mut self, earlier: &Self) {
        match (&mut self.0, &earlier.0) {
            (SceneKind::Flat(flat), SceneKind::Flat(earlier)) => flat.mark_changes(earlier),
            (SceneKind::Cubes(cubes), SceneKind::Cubes(earlier)) => cubes.mark_changes(earlier),
            _ => {}
        }
    }

    /// Paints each of the camera's pixels.
    pub fn draw(&self, camera: &Camera) -> Canvas {
        match &self.0 {
            SceneKind::Flat(flat) => flat.draw(&camera.viewport),
            SceneKind::Cubes(cubes) => cubes.draw(&camera.orbit, camera.size()),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.0 {
            SceneKind::Flat(flat) => flat.bytes(),
            SceneKind::Cubes(cubes) => cubes.bytes(),
        }
    }
}

/// The area that a camera should fit to show `cells`. That is their bounding box, cut to 64-bit
/// coordinates. On a finite grid it is the whole grid, unless the cells would be a tiny part of it.
pub fn extent(cells: &dyn Cells, rule: &Rule) -> Result<Area> {
    let (topology, is_3d) = (rule.topology(), rule.dimensions() == 3);
    let hull = match cells.outline() {
        Ok(outline) => outline.hull.unwrap_or(Cell::default().into()),
        Err(error) if error.kind() == ErrorKind::Limit => topology.area(),
        Err(error) => return Err(error),
    };
    let longest = |area: Area| area.size().into_iter().max().unwrap_or(1);
    let always_shown = if is_3d { 0 } else { 256 };
    let most = (longest(hull) * if is_3d { 2 } else { 8 }).max(always_shown);
    let shows_grid = topology.is_finite() && longest(topology.area()) <= most;
    Ok(if shows_grid { topology.area() } else { hull })
}
