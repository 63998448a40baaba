//! Where an object will be, for telling whether two will ever meet.

use crate::{Area, Cell};

/// A box that moves at a steady speed.
#[derive(Clone, Copy)]
pub struct Path {
    /// Its least and its greatest x and y at generation 0.
    corners: [[f64; 2]; 2],
    /// In cells a generation.
    velocity: [f64; 2],
}

impl Path {
    pub fn new(area: Area, velocity: [f64; 2]) -> Self {
        let corners = [area.min(), area.max()].map(|corner| [corner.x as f64, corner.y as f64]);
        Self { corners, velocity }
    }

    pub fn is_moving(self) -> bool {
        self.velocity != [0.0; 2]
    }

    pub fn moved(self, by: Cell) -> Self {
        self.shifted([by.x as f64, by.y as f64])
    }

    /// The same path, with generation 0 moved to `generations`.
    pub fn after(self, generations: f64) -> Self {
        self.shifted(self.velocity.map(|speed| speed * generations))
    }

    fn shifted(self, [right, down]: [f64; 2]) -> Self {
        Self { corners: self.corners.map(|[x, y]| [x + right, y + down]), ..self }
    }

    /// Whether the two come near enough to affect each other, now or later. Two that move alike
    /// never come nearer, so for them it is false.
    pub fn meets(self, other: Self) -> bool {
        /// Cells that are further apart have no neighbour in common.
        const REACH: f64 = 2.0;
        let (mut first, mut last) = (0.0_f64, f64::INFINITY);
        for axis in 0..2 {
            // They are near along this axis while `speed` times the generation is in this range.
            let least = other.corners[0][axis] - self.corners[1][axis] - REACH;
            let most = other.corners[1][axis] - self.corners[0][axis] + REACH;
            let speed = self.velocity[axis] - other.velocity[axis];
            if speed != 0.0 {
                let (a, b) = (least / speed, most / speed);
                (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
            } else if least > 0.0 || most < 0.0 {
                return false;
            }
        }
        first <= last && self.velocity != other.velocity
    }
}
