//! Views of a 3D universe in perspective.
//!
//! An [`Orbit`] is an eye that looks at a point in space. As on a plane, x is to the right and y is
//! down. A [`CubeScene`] is a box of cubes, which is drawn by following a ray through it from each
//! pixel.
//!
//! The walk from cube to cube is that of Amanatides and Woo, "A Fast Voxel Traversal Algorithm for
//! Ray Tracing" (1987). The box has a limited size, so a pixel costs no more in a large universe.

use std::f64::consts::FRAC_PI_2;

use super::Canvas;
use super::palette::{self, Colour};
use crate::common::error::Result;
use crate::life::{Area, Cell, Cells, Density, Raster};

/// From the eye to the screen, in lengths of the screen's shorter side: a view of about 45°.
const FOCAL_LENGTH: f64 = 1.2;
/// The most cubes along each axis. In a larger box, a cube has a side of 2^scale cells.
const MAX_CUBES: usize = 130;

type Vector = [f64; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The cell that positions are measured from. Only those small offsets are floats.
    pub anchor: Cell,
    /// The point that the eye looks at, relative to the anchor's lowest corner.
    focus: Vector,
    distance: f64,
    yaw: f64,
    pitch: f64,
}

/// From above and a little to one side, so that a cube shows three faces.
impl Default for Orbit {
    fn default() -> Self {
        Self { anchor: Cell::default(), focus: [0.5; 3], distance: 32.0, yaw: -0.55, pitch: 0.45 }
    }
}

impl Orbit {
    /// Comes as near as it can with all of `area` in view.
    pub fn fit(&mut self, area: Area, largest_cell: usize, screen: [usize; 2]) {
        self.anchor = area.min().zip(area.max(), i64::midpoint);
        let half = area.size().map(|side| side as f64 / 2.0);
        let before = Area::new(area.min(), self.anchor).size().map(|side| (side - 1) as f64);
        self.focus = [0, 1, 2].map(|axis| half[axis] - before[axis]);
        let focal = focal_length(screen);
        let needed = |corner: usize| {
            let corner = [0, 1, 2].map(|i| if corner >> i & 1 == 0 { half[i] } else { -half[i] });
            let [x, y, depth] = self.axes().map(|axis| dot(axis, corner));
            let room = screen.map(|side| side.max(1) as f64 / 2.0 / focal);
            (x.abs() / room[0]).max(y.abs() / room[1]) - depth
        };
        let least = (focal / largest_cell.max(1) as f64).max(1.5 * length(half));
        self.distance = (0..8).map(needed).fold(least, f64::max);
    }

    pub fn zoom(&mut self, steps: i32) {
        self.distance = (self.distance * 0.8_f64.powi(steps)).clamp(1.0, 2_f64.powi(66));
    }

    pub fn turn(&mut self, [yaw, pitch]: [f64; 2]) {
        self.yaw += yaw;
        self.pitch = (self.pitch + pitch).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Moves right, down and forward, in multiples of the distance to the focus.
    pub fn walk(&mut self, steps: Vector) {
        let moved = combine(self.axes(), steps.map(|step| step * self.distance));
        let focus = [0, 1, 2].map(|axis| self.focus[axis] + moved[axis]);
        self.anchor =
            self.anchor.zip(focus.map(|at| at.floor() as i64).into(), i64::saturating_add);
        self.focus = focus.map(|at| at - at.floor());
    }

    /// The cells that are drawn. Near a large universe that is a part of it, in more detail.
    pub fn area(&self) -> Area {
        const MIN_REACH: f64 = 60.0;
        let reach = self.distance.max(MIN_REACH) as i64;
        Area::from(self.anchor).padded([reach; 3].into())
    }

    /// The position of the eye, relative to the anchor's lowest corner.
    fn eye(&self) -> Vector {
        let back = combine(self.axes(), [0.0, 0.0, -self.distance]);
        [0, 1, 2].map(|axis| self.focus[axis] + back[axis])
    }

    /// The directions of right, down and forward.
    fn axes(&self) -> [Vector; 3] {
        let ((sin_yaw, cos_yaw), (sin, cos)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        [
            [cos_yaw, 0.0, -sin_yaw],
            [-sin_yaw * sin, cos, -cos_yaw * sin],
            [sin_yaw * cos, sin, cos_yaw * cos],
        ]
    }
}

/// The distance from the eye to the screen, in pixels.
fn focal_length([width, height]: [usize; 2]) -> f64 {
    FOCAL_LENGTH * width.min(height).max(1) as f64
}

/// The linear combination of three vectors with the coefficients `amounts`.
fn combine([a, b, c]: [Vector; 3], amounts: Vector) -> Vector {
    [0, 1, 2].map(|axis| a[axis] * amounts[0] + b[axis] * amounts[1] + c[axis] * amounts[2])
}

fn dot(a: Vector, b: Vector) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn length([x, y, z]: Vector) -> f64 {
    x.hypot(y).hypot(z)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Cube {
    #[default]
    Empty,
    Live,
    Born,
}

#[derive(Clone, Debug)]
pub struct CubeScene {
    /// The cells that were looked at.
    area: Area,
    /// The cubes in the bounding box of the live cells.
    cubes: Raster<Cube>,
}

/// Where a ray meets a cube.
struct Hit {
    cube: Cube,
    /// The axis that is perpendicular to the face that was hit.
    axis: usize,
    /// How far along the ray, which is also the depth.
    time: f64,
}

impl CubeScene {
    /// A cube is there if any of its cells is alive.
    pub fn of_cells(cells: &dyn Cells, area: Area, screen: [usize; 2]) -> Result<Self> {
        /// The cubes per axis of a first, coarse look that finds where the live cells are. They are
        /// small enough to reach little beyond the area.
        const SURVEYED_CUBES: usize = 32;
        let fits_as_cells = |area| scale_for(area, MAX_CUBES) == 0;
        let survey = cells.density(area, scale_for(area, SURVEYED_CUBES))?;
        let seen = survey.hull.and_then(|hull| hull.intersection(area));
        let hull = match seen.unwrap_or(area.min().into()) {
            hull if survey.is_exact() || !fits_as_cells(hull) => hull,
            // A sample may have missed the outermost cells, which must show if single cells do.
            _ if fits_as_cells(area) => area,
            hull => {
                let spare = hull.size().map(|side| (MAX_CUBES as i64 - side as i64) / 2);
                hull.padded(spare.into()).intersection(area).unwrap_or(hull)
            }
        };
        let max_distinct = (screen[0].min(screen[1]) / 2).clamp(MAX_CUBES / 2 + 1, MAX_CUBES);
        let scale = if fits_as_cells(hull) { 0 } else { scale_for(hull, max_distinct) };
        let counts = cells.density(hull, scale)?.counts;
        let cubes = counts.map(|&count| if count > 0.0 { Cube::Live } else { Cube::Empty });
        Ok(Self { area, cubes })
    }

    pub fn bytes(&self) -> usize {
        self.cubes.values.len()
    }

    /// Only births are marked, because the cubes of the dead would hide the living.
    pub fn mark_changes(&mut self, Self { area: seen, cubes: earlier }: &Self) {
        if self.cubes.scale > 0 || earlier.scale > 0 {
            return;
        }
        for (cell, cube) in self.cubes.area.cells().zip(&mut self.cubes.values) {
            let was_dead =
                || earlier.index(cell).is_none_or(|at| earlier.values[at] == Cube::Empty);
            if *cube == Cube::Live && seen.contains(cell) && was_dead() {
                *cube = Cube::Born;
            }
        }
    }

    pub fn draw(&self, orbit: &Orbit, screen: [usize; 2]) -> Canvas {
        // From here on, a cube's side is 1 and the box starts at the origin.
        let (anchor, from_anchor) = (orbit.anchor.to_array(), orbit.eye());
        let Raster { scale, size, area, .. } = self.cubes;
        let first = area.min().to_array().map(|at| at >> scale << scale);
        let eye = [0, 1, 2].map(|axis| {
            let to_anchor = i128::from(anchor[axis]) - i128::from(first[axis]);
            (to_anchor as f64 + from_anchor[axis]) / 2_f64.powi(scale as i32)
        });
        let half = size.map(|side| side as f64 / 2.0);
        let (axes, radius, focal) = (orbit.axes(), length(half), focal_length(screen));
        let middle = dot(half, axes[2]) - dot(eye, axes[2]);
        let nearest = (middle - radius).max(0.0);
        Canvas::paint(screen, |point| {
            let [x, y] = [0, 1].map(|axis| (point[axis] - screen[axis] as f64 / 2.0) / focal);
            let ray = combine(axes, [x, y, 1.0]);
            self.trace(eye, ray).map_or(palette::BACKGROUND, |hit| {
                let farness = (hit.time - nearest) / (2.0 * radius).max(8.0);
                hit.colour(eye, ray, farness.clamp(0.0, 1.0), hit.time / focal)
            })
        })
    }

    fn cube_at(&self, place: [i64; 3]) -> Option<Cube> {
        let ([x, y, z], [width, height, depth]) = (place.map(|at| at as usize), self.cubes.size);
        let is_inside = x < width && y < height && z < depth;
        is_inside.then(|| self.cubes.values[(z * height + y) * width + x])
    }

    fn trace(&self, eye: Vector, ray: Vector) -> Option<Hit> {
        let size = self.cubes.size;
        let (mut time, mut leaving, mut axis) = (0.0, f64::INFINITY, 0);
        for across in 0..3 {
            let [a, b] = [0.0, size[across] as f64].map(|at| (at - eye[across]) / ray[across]);
            if a.min(b) > time {
                (time, axis) = (a.min(b), across);
            }
            leaving = leaving.min(a.max(b));
        }
        if time >= leaving {
            return None;
        }
        let mut place =
            [0, 1, 2].map(|i| ((eye[i] + ray[i] * time) as i64).clamp(0, size[i] as i64 - 1));
        // When the ray next crosses a face across each axis.
        let mut crossings = [0, 1, 2].map(|i| match ray[i] {
            0.0 => f64::INFINITY,
            speed => ((place[i] + i64::from(speed > 0.0)) as f64 - eye[i]) / speed,
        });
        let between = ray.map(|speed| speed.recip().abs());
        loop {
            let cube = self.cube_at(place)?;
            // A cube that contains the eye is not drawn.
            if cube != Cube::Empty && time > 0.0 {
                return Some(Hit { cube, axis, time });
            }
            axis = usize::from(crossings[1] < crossings[0]);
            axis = if crossings[2] < crossings[axis] { 2 } else { axis };
            time = crossings[axis];
            crossings[axis] += between[axis];
            place[axis] += if ray[axis] > 0.0 { 1 } else { -1 };
        }
    }
}

/// The smallest scale at which `area` has at most `most` cubes along each axis.
fn scale_for(area: Area, most: usize) -> u32 {
    let fits = |&scale: &u32| area.coarsened([scale; 3]).size().iter().all(|&n| n <= most as u128);
    (0..Density::MOST_SCALE).find(fits).unwrap_or(Density::MOST_SCALE)
}

impl Hit {
    /// The colour of the face. It is lit from above and dims as `farness` goes from 0 to 1. `pixel`
    /// is the width of a pixel at the face, in cubes; a face that spans many pixels gets an
    /// outline.
    fn colour(&self, eye: Vector, ray: Vector, farness: f64, pixel: f64) -> Colour {
        const LIGHT: [[f64; 2]; 3] = [[0.42, 0.42], [0.28, 1.0], [0.7, 0.7]];
        let light = LIGHT[self.axis][usize::from(ray[self.axis] > 0.0)];
        let is_at_edge = |axis: usize| {
            let at = eye[axis] + ray[axis] * self.time;
            axis != self.axis && (at - at.round()).abs() < 0.7 * pixel
        };
        let outline = if pixel < 0.1 && (0..3).any(is_at_edge) { 0.55 } else { 1.0 };
        let ramp = if self.cube == Cube::Born { palette::BORN } else { palette::LIVE };
        ramp.at(light * outline * (1.1 - 0.7 * farness))
    }
}
