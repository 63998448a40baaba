//! What part of a universe is looked at, and on how many pixels.

use super::Canvas;
use super::cubes::{CubeScene, Orbit};
use super::flat::{AgentMap, FlatScene, Viewport};
use crate::common::error::{ErrorKind, Result};
use crate::life::{Area, Cell, Cells, Neighbourhood, Rule};

/// Looks straight at a plane of squares or hexagons, or at cubes in perspective.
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
        self.viewport.hit_tester()(point).cell.filter(|_| self.is_flat())
    }
}

/// A copy of what a camera sees, in no more detail than it sees it.
///
/// Its size follows the screen and not the universe. It can be drawn while the universe steps on,
/// and through a camera that has since moved, which finds nothing where the first did not look.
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
    /// Squares, hexagons or cubes. Where many cells share a pixel, it shows their
    /// [density](Cells::density).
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

    /// Colours the cells that were born or have died since `earlier`, where both show single cells.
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

/// What a camera should fit to show these cells: their bounds, as far as 64 bits reach, or all of a
/// finite grid in which they would not be lost.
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
