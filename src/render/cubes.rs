//! A scene in space: a box of cubes, drawn by following a ray through it from each pixel.
//!
//! The walk from cube to cube is that of Amanatides and Woo, "A Fast Voxel Traversal Algorithm for
//! Ray Tracing" (1987). The box has a limited size, so a pixel costs no more in a large universe.

use super::Canvas;
use super::ink::{self, Ink};
use super::orbit::{Orbit, Vector, combine, dot, focal_length, length};
use crate::error::Result;
use crate::life::{Area, Cell, Cells, Clipped, Outline};

/// Along each axis. A larger box of cells is drawn with cubes of 2^scale cells.
const MOST_CUBES: i128 = 130;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cube {
    Empty,
    Live,
    Born,
}

#[derive(Clone, Debug)]
pub struct Cubes {
    /// The cells that were looked at.
    area: Area,
    scale: u32,
    /// The least corner of the box, counted in cubes.
    first: [i64; 3],
    size: [usize; 3],
    cubes: Vec<Cube>,
}

/// Where a ray meets a cube.
struct Hit {
    cube: Cube,
    /// The axis that the face is across.
    axis: usize,
    /// How far along the ray, which is also the depth.
    time: f64,
}

impl Cubes {
    /// A cube is there if any of its cells is alive.
    pub fn of_cells(cells: &dyn Cells, area: Area) -> Result<Self> {
        let hull = Outline::measure(&Clipped(cells, area))?.hull.unwrap_or(area.min().into());
        let (min, max) = (hull.min().to_array(), hull.max().to_array());
        let size_at = |scale: u32| {
            [0, 1, 2]
                .map(|axis| i128::from(max[axis] >> scale) - i128::from(min[axis] >> scale) + 1)
        };
        let fits = |&scale: &u32| size_at(scale).iter().all(|&side| side <= MOST_CUBES);
        let scale = (0..63).find(fits).unwrap_or(63);
        let (first, size) = (min.map(|at| at >> scale), size_at(scale).map(|side| side as usize));
        let cubes = vec![Cube::Empty; size.iter().product()];
        let mut all = Self { area, scale, first, size, cubes };
        // Within a block, the rows and the columns of one cube are taken together.
        let side = 1 << scale.min(6);
        Clipped(cells, hull).blocks(hull, &mut |block| {
            for (y, rows) in (0..).step_by(side).zip(block.rows().chunks(side)) {
                let mut word = rows.iter().fold(0, |word, row| word | row);
                while word != 0 {
                    let x = word.trailing_zeros() & !(side as u32 - 1);
                    word &= u64::MAX.unbounded_shl(x + side as u32);
                    if let Some(index) = all.index(block.corner().plus(Cell::new(x.into(), y))) {
                        all.cubes[index] = Cube::Live;
                    }
                }
            }
            Ok(())
        })?;
        Ok(all)
    }

    pub fn bytes(&self) -> usize {
        self.cubes.len()
    }

    /// Only births are marked, because the cubes of the dead would hide the living.
    pub fn mark_changes(&mut self, earlier: &Self) {
        if self.scale > 0 || earlier.scale > 0 {
            return;
        }
        let last = [0, 1, 2].map(|axis| self.first[axis] + (self.size[axis] as i64 - 1));
        for (cell, cube) in Area::new(self.first, last).cells().zip(&mut self.cubes) {
            let was_dead = || earlier.index(cell).is_none_or(|at| earlier.cubes[at] == Cube::Empty);
            if *cube == Cube::Live && earlier.area.contains(cell) && was_dead() {
                *cube = Cube::Born;
            }
        }
    }

    pub fn draw(&self, orbit: &Orbit, screen: [usize; 2]) -> Canvas {
        // From here on, a cube's side is 1 and the box starts at the origin.
        let (anchor, from_anchor) = (orbit.anchor.to_array(), orbit.eye());
        let eye = [0, 1, 2].map(|axis| {
            let to_anchor = i128::from(anchor[axis]) - (i128::from(self.first[axis]) << self.scale);
            (to_anchor as f64 + from_anchor[axis]) / 2_f64.powi(self.scale as i32)
        });
        let half = self.size.map(|side| side as f64 / 2.0);
        let (axes, radius, focal) = (orbit.axes(), length(half), focal_length(screen));
        let middle = dot(half, axes[2]) - dot(eye, axes[2]);
        let nearest = (middle - radius).max(0.0);
        Canvas::paint(screen, |point| {
            let [x, y] = [0, 1].map(|axis| (point[axis] - screen[axis] as f64 / 2.0) / focal);
            let ray = combine(axes, [x, y, 1.0]);
            self.trace(eye, ray).map_or(ink::BACKGROUND, |hit| {
                let farness = (hit.time - nearest) / (2.0 * radius).max(8.0);
                hit.ink(eye, ray, farness.clamp(0.0, 1.0), hit.time / focal)
            })
        })
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        let cell = cell.to_array();
        self.index_in_box([0, 1, 2].map(|i| (cell[i] >> self.scale).wrapping_sub(self.first[i])))
    }

    fn index_in_box(&self, place: [i64; 3]) -> Option<usize> {
        let ([x, y, z], [width, height, depth]) = (place.map(|at| at as usize), self.size);
        (x < width && y < height && z < depth).then(|| (z * height + y) * width + x)
    }

    fn trace(&self, eye: Vector, ray: Vector) -> Option<Hit> {
        let (mut time, mut leaving, mut axis) = (0.0, f64::INFINITY, 0);
        for across in 0..3 {
            let [a, b] = [0.0, self.size[across] as f64].map(|at| (at - eye[across]) / ray[across]);
            if a.min(b) > time {
                (time, axis) = (a.min(b), across);
            }
            leaving = leaving.min(a.max(b));
        }
        if time >= leaving {
            return None;
        }
        let mut place =
            [0, 1, 2].map(|i| ((eye[i] + ray[i] * time) as i64).clamp(0, self.size[i] as i64 - 1));
        // When the ray next crosses a face across each axis.
        let mut crossings = [0, 1, 2].map(|i| match ray[i] {
            0.0 => f64::INFINITY,
            speed => ((place[i] + i64::from(speed > 0.0)) as f64 - eye[i]) / speed,
        });
        let between = ray.map(|speed| speed.recip().abs());
        loop {
            let cube = self.cubes[self.index_in_box(place)?];
            // The eye sees out of a cube that it is in.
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

impl Hit {
    /// Lit from above, dimmer with `farness`, and outlined if `pixel` is a small part of the face.
    fn ink(&self, eye: Vector, ray: Vector, farness: f64, pixel: f64) -> Ink {
        const LIGHT: [[f64; 2]; 3] = [[0.42, 0.42], [0.28, 1.0], [0.7, 0.7]];
        let light = LIGHT[self.axis][usize::from(ray[self.axis] > 0.0)];
        let is_at_edge = |axis: usize| {
            let at = eye[axis] + ray[axis] * self.time;
            axis != self.axis && (at - at.round()).abs() < 0.7 * pixel
        };
        let outline = if pixel < 0.1 && (0..3).any(is_at_edge) { 0.55 } else { 1.0 };
        let ramp = if self.cube == Cube::Born { ink::BORN } else { ink::LIVE };
        ramp.at(light * outline * (1.1 - 0.7 * farness))
    }
}
