//! The copies of a grid that tile the plane around it.
//!
//! A cell near a joined edge sees the same neighbours as it would on a plane that is tiled with
//! copies of the grid. Each copy is an *image*. These are the images around a Klein bottle whose
//! top and bottom are joined in reverse:
//!
//! ```text
//!   q | q | q
//!  ---+---+---
//!   p | p | p      the grid is in the middle
//!  ---+---+---
//!   q | q | q
//! ```
//!
//! [`Topology::resolve`] reaches one cell beyond an edge. Images reach any number of cells, so a
//! backend can use them to take several generations at once. That is only right if the rule does
//! not tell an image from the grid: a hexagonal rule, for one, differs from its mirror image.

use super::{Area, Cell, Edge, Topology};

/// One of the eight ways to lay a square onto itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Orientation {
    /// Whether x and y change places. That happens first.
    pub is_transposed: bool,
    /// Whether x is then reversed, and whether y is.
    pub flips: [bool; 2],
}

impl Orientation {
    pub const TRANSPOSED: Self = Self { is_transposed: true, flips: [false; 2] };
    pub const UPSIDE_DOWN: Self = Self { is_transposed: false, flips: [false, true] };

    pub fn apply(self, Cell { x, y, .. }: Cell) -> Cell {
        let [x, y] = if self.is_transposed { [y, x] } else { [x, y] };
        let flipped = |at: i64, axis: usize| if self.flips[axis] { at.wrapping_neg() } else { at };
        Cell::new(flipped(x, 0), flipped(y, 1))
    }
}

/// The part of a copy of the grid that lies near the grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Image {
    /// The cells of the grid that this part shows.
    pub source: Area,
    pub orientation: Orientation,
    offset: Cell,
}

impl Image {
    /// Where a cell of [`Self::source`] is shown.
    pub fn position_of(&self, cell: Cell) -> Cell {
        self.orientation.apply(cell).zip(self.offset, i64::wrapping_add)
    }
}

impl Topology {
    /// The images that fill the `depth` cells around a 2D grid. There are none beyond a dead edge.
    pub(crate) fn images(&self, depth: i64) -> Vec<Image> {
        // A shift can bring one more copy into reach.
        let reach = |axis: usize| match self.sides()[axis] {
            side if side == 0 || self.edge() == Edge::Dead => 0,
            side => (depth - 1) / side + 2,
        };
        let copies = Area::new((-reach(0), -reach(1)), (reach(0), reach(1))).cells();
        let others = copies.filter(|&copy| copy != Cell::default());
        others.filter_map(|copy| self.image([copy.x, copy.y], depth)).collect()
    }

    /// The copy that lies `copy` grids to the right and down, if it is within `depth` of the grid.
    fn image(&self, copy: [i64; 2], depth: i64) -> Option<Image> {
        let is_odd = copy.map(|count| count % 2 != 0);
        let (mut orientation, mut shift) = (Orientation::default(), [0; 2]);
        match self.edge() {
            Edge::Dead | Edge::Torus => {}
            Edge::Shifted { axis, by } => {
                shift[axis] = -i128::from(copy[1 - axis]) * i128::from(by);
            }
            Edge::Klein { axis, shifted } => {
                orientation.flips[axis] = is_odd[1 - axis];
                shift[axis] = -i128::from(shifted && is_odd[1 - axis]);
            }
            Edge::CrossSurface => orientation.flips = [is_odd[1], is_odd[0]],
            Edge::Sphere => {
                orientation = Orientation { is_transposed: is_odd[0] != is_odd[1], flips: is_odd };
            }
        }

        let [mut min, mut max] = [self.area().min(), self.area().max()].map(Cell::to_array);
        let mut offset = [0; 3];
        for axis in (0..2).filter(|&axis| self.sides()[axis] != 0) {
            // Sums of sides can pass 64 bits.
            let [side, depth] = [self.sides()[axis], depth].map(i128::from);
            let (origin, last) = (i128::from(min[axis]), side - 1);
            let moved = i128::from(copy[axis]) * side + shift[axis] % side;
            let ends = [(-depth - moved).max(0), (last + depth - moved).min(last)];
            if ends[0] > ends[1] {
                return None;
            }
            let is_flipped = orientation.flips[axis];
            let source_of = |at: i128| (origin + if is_flipped { last - at } else { at }) as i64;
            [min[axis], max[axis]] = ends.map(source_of);
            offset[axis] = (moved + if is_flipped { 2 * origin + last } else { 0 }) as i64;
        }
        if orientation.is_transposed {
            min.swap(0, 1);
            max.swap(0, 1);
        }
        Some(Image { source: Area::new(min, max), orientation, offset: offset.into() })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::life::topology::tests::every_small_grid;

    /// In the tiled plane, each position has the same neighbours as the cell that it shows.
    #[test]
    fn images_continue_the_grid_as_its_edges_are_joined() {
        const DEPTH: i64 = 4;
        let has_images = |grid: &Topology| {
            grid.is_finite() && grid.sides().len() == 2 && grid.edge() != Edge::Dead
        };
        for grid in every_small_grid().into_iter().filter(has_images) {
            let mut shown = BTreeMap::from_iter(
                grid.area().cells().map(|cell| (cell, (cell, Orientation::default()))),
            );
            for image in grid.images(DEPTH) {
                for cell in image.source.cells() {
                    let earlier = shown.insert(image.position_of(cell), (cell, image.orientation));
                    assert_eq!(earlier, None, "two images overlap on {grid}");
                }
            }
            let ring = grid.area().padded(Cell::new(DEPTH, DEPTH));
            assert!(shown.keys().copied().eq(ring.cells()), "{grid}");

            for position in grid.area().padded(Cell::new(DEPTH - 1, DEPTH - 1)).cells() {
                let (cell, orientation) = shown[&position];
                for step in Area::new((-1, -1), (1, 1)).cells() {
                    let beside = shown[&position.plus(orientation.apply(step))].0;
                    assert_eq!(Some(beside), grid.resolve(cell.plus(step)), "{cell} on {grid}");
                }
            }
        }
    }
}
