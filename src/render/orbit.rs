//! An eye that looks at a point in space. As on a plane, x is to the right and y is down.

use std::f64::consts::FRAC_PI_2;

use crate::life::{Area, Cell};

pub type Vector = [f64; 3];

/// From the eye to the screen, in lengths of the screen's shorter side: a view of about 45°.
const FOCAL_LENGTH: f64 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// Only distances from this cell are floats.
    pub anchor: Cell,
    /// The point looked at, from the anchor's least corner.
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
        let moved = self.along_axes(steps.map(|step| step * self.distance));
        let focus = [0, 1, 2].map(|axis| self.focus[axis] + moved[axis]);
        self.anchor =
            self.anchor.zip(focus.map(|at| at.floor() as i64).into(), i64::saturating_add);
        self.focus = focus.map(|at| at - at.floor());
    }

    /// The cells that are drawn. Near a large universe that is a part of it, in more detail.
    pub fn area(&self) -> Area {
        const LEAST_REACH: f64 = 60.0;
        let reach = self.distance.max(LEAST_REACH) as i64;
        Area::from(self.anchor).padded([reach; 3].into())
    }

    /// From the anchor's least corner.
    pub fn eye(&self) -> Vector {
        let back = self.along_axes([0.0, 0.0, -self.distance]);
        [0, 1, 2].map(|axis| self.focus[axis] + back[axis])
    }

    /// The directions of right, down and forward.
    pub fn axes(&self) -> [Vector; 3] {
        let ((sin_yaw, cos_yaw), (sin, cos)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        [
            [cos_yaw, 0.0, -sin_yaw],
            [-sin_yaw * sin, cos, -cos_yaw * sin],
            [sin_yaw * cos, sin, cos_yaw * cos],
        ]
    }

    fn along_axes(&self, amounts: Vector) -> Vector {
        combine(self.axes(), amounts)
    }
}

/// In pixels.
pub fn focal_length([width, height]: [usize; 2]) -> f64 {
    FOCAL_LENGTH * width.min(height).max(1) as f64
}

/// The sum of so much of each vector.
pub fn combine([a, b, c]: [Vector; 3], amounts: Vector) -> Vector {
    [0, 1, 2].map(|axis| a[axis] * amounts[0] + b[axis] * amounts[1] + c[axis] * amounts[2])
}

pub fn dot(a: Vector, b: Vector) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

pub fn length([x, y, z]: Vector) -> f64 {
    x.hypot(y).hypot(z)
}
