//! What is drawn, whichever lattice or game it comes from.

use super::chart::Chart;
use super::cubes::Cubes;
use super::{Camera, Canvas};
use crate::common::error::{ErrorKind, Result};
use crate::games::zombies::{Kind, Pursuit};
use crate::life::{Area, Cell, Cells, Rule};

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
pub struct Scene(Stage);

#[derive(Clone, Debug)]
enum Stage {
    Flat(Chart),
    Solid(Cubes),
}

impl Scene {
    /// Squares, hexagons or cubes. Where many cells share a pixel, it shows their
    /// [density](Cells::density).
    pub fn of_cells(cells: &dyn Cells, rule: &Rule, camera: &Camera) -> Result<Self> {
        Ok(Self(match camera.is_flat() {
            true => Stage::Flat(Chart::of_cells(cells, rule.topology().area(), &camera.viewport)?),
            false => Stage::Solid(Cubes::of_cells(cells, camera.orbit.area(), camera.size())?),
        }))
    }

    /// Obstacles, humans and zombies, over the distances to the kind that `field` names.
    pub fn of_pursuit(pursuit: &mut Pursuit, field: Option<Kind>, camera: &Camera) -> Result<Self> {
        Chart::of_pursuit(pursuit, field, &camera.viewport).map(|chart| Self(Stage::Flat(chart)))
    }

    /// Colours the cells that were born or have died since `earlier`, where both show single cells.
    pub fn mark_changes(&mut self, earlier: &Self) {
        match (&mut self.0, &earlier.0) {
            (Stage::Flat(chart), Stage::Flat(earlier)) => chart.mark_changes(earlier),
            (Stage::Solid(cubes), Stage::Solid(earlier)) => cubes.mark_changes(earlier),
            _ => {}
        }
    }

    /// Paints each of the camera's pixels.
    pub fn draw(&self, camera: &Camera) -> Canvas {
        match &self.0 {
            Stage::Flat(chart) => chart.draw(&camera.viewport),
            Stage::Solid(cubes) => cubes.draw(&camera.orbit, camera.size()),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.0 {
            Stage::Flat(chart) => chart.bytes(),
            Stage::Solid(cubes) => cubes.bytes(),
        }
    }
}

/// What a camera should fit to show a pursuit: its grid.
pub fn pursuit_extent(pursuit: &Pursuit) -> Area {
    let grid = pursuit.grid();
    Area::new((0, 0), (grid.width() as i64 - 1, grid.height() as i64 - 1))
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
