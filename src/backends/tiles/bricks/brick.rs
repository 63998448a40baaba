//! One brick of a 3D lattice, and its next generation.
//!
//! A brick is 16 layers of 64 x 64 cells. In a layer, row y is lane y / 8 of vector y % 8. A brick
//! at the far side of a grid is cut short, and its bits beyond the cut stay dead.

use bytemuck::Zeroable;

use crate::backends::tiles::low_bits;
use crate::kernel::adders::{add_three_digits, add_three_pairs, add2, add3};
use crate::kernel::{Lanes, Vector, each};
use crate::life::Cell;

pub const SIZE: Cell = Cell::new_3d(64, 64, 16);

pub type Layer = [Lanes; 8];
pub type Brick = [Layer; SIZE.z as usize];

#[inline(always)]
pub fn row(layer: &Layer, y: usize) -> u64 {
    layer[y % 8].0[y / 8]
}

/// What depends only on the size of a brick and of those before it.
pub struct Frame<V> {
    /// The brick's cells in a layer.
    pub inside: [V; 8],
    /// The row just below the brick, if it is cut short.
    row_below: [V; 8],
    width: u32,
    height: usize,
    /// The last column and row of the bricks to the west and north.
    west_column: u32,
    north_row: usize,
}

impl<V: Vector> Frame<V> {
    #[inline(always)]
    pub fn new(size: Cell, size_before: Cell) -> Self {
        let (width, height) = (size.x as u32, size.y as usize);
        let mut inside = [Lanes([low_bits(width); 8]); 8];
        (height..64).for_each(|y| inside[y % 8].0[y / 8] = 0);
        let mut row_below = Layer::zeroed();
        if height < 64 {
            row_below[height % 8].0[height / 8] = u64::MAX;
        }
        Self {
            inside: bytemuck::cast(inside),
            row_below: bytemuck::cast(row_below),
            width,
            height,
            west_column: size_before.x as u32 - 1,
            north_row: size_before.y as usize - 1,
        }
    }

    /// Each cell's west neighbour, the cell, and its east neighbour.
    #[inline(always)]
    fn across<W: Vector>(&self, [west, own, east]: [W; 3]) -> [W; 3] {
        let from_west = own.shl(1).or(west.shr(self.west_column));
        let from_east = own.shr(1).or(east.shl(63).shr(64 - self.width));
        [from_west, own, from_east]
    }

    /// `across` for one row of three layers side by side, in every lane.
    #[inline(always)]
    fn row_across(&self, layers: &[&Layer], y: usize) -> [V; 3] {
        let [west, own, east] = self.across([0, 1, 2].map(|x| row(layers[x], y)));
        [V::splat(west), V::splat(own), V::splat(east)]
    }

    /// A layer with all that it can see of the eight around it, which come in reading order.
    #[inline(always)]
    pub fn sheet(&self, layers: [&Layer; 9], sheet: &mut Sheet<V>) {
        let above = self.row_across(&layers[..3], self.north_row);
        let below = self.row_across(&layers[6..], 0);
        for j in 0..8 {
            let own = [V::load(layers[3][j]), V::load(layers[4][j]), V::load(layers[5][j])];
            sheet[j + 1] = self.across(own);
            if self.height < 64 {
                for x in 0..3 {
                    sheet[j + 1][x] = sheet[j + 1][x].or(below[x].and(self.row_below[j]));
                }
            }
        }
        for x in 0..3 {
            sheet[0][x] = sheet[8][x].previous_lanes(above[x]);
            sheet[9][x] = sheet[1][x].next_lanes(below[x]);
        }
    }
}

/// `sheet[j + dy + 1][dx + 1]` holds the cells that are (dx, dy) from those of vector j.
pub type Sheet<V> = [[V; 3]; 10];

/// For each vector of a layer, the sum of the 3 x 3 cells around each cell.
pub type Squares<V> = [[V; 4]; 8];

#[inline(always)]
pub fn squares<V: Vector>(sheet: &Sheet<V>) -> Squares<V> {
    let mut lines = [[V::zeroed(); 2]; 10];
    for (line, &[west, own, east]) in lines.iter_mut().zip(sheet) {
        *line = add3(west, own, east);
    }
    each(
        #[inline(always)]
        |j| add_three_pairs(lines[j], lines[j + 1], lines[j + 2]),
    )
}

/// The sum of the 27 cells around those of vector `j`.
#[inline(always)]
pub fn sum_of_cube<V: Vector>([below, level, above]: [&Squares<V>; 3], j: usize) -> [V; 5] {
    add_three_digits(&below[j], &level[j], &above[j])
}

/// The sum of the cells of vector `j` and an even number of their neighbours, at most 14.
/// An offset indexes the sheets, their rows and their columns.
#[inline(always)]
pub fn sum_of_listed<V: Vector>(
    sheets: [&Sheet<V>; 3],
    offsets: &[[usize; 3]],
    j: usize,
) -> [V; 5] {
    let mut sum = [V::zeroed(); 5];
    sum[0] = sheets[1][j + 1][1];
    for &[[x0, y0, z0], [x1, y1, z1]] in offsets.as_chunks().0 {
        let mut carry;
        [sum[0], carry] = add3(sum[0], sheets[z0][j + y0][x0], sheets[z1][j + y1][x1]);
        for digit in &mut sum[1..4] {
            [*digit, carry] = add2(*digit, carry);
        }
    }
    sum
}

/// Where in a brick some cells lie, as far as its neighbours care.
pub struct Extent<V> {
    rows: [V; 8],
    first_layer: bool,
    last_layer: bool,
}

impl<V: Vector> Extent<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { rows: Zeroable::zeroed(), first_layer: false, last_layer: false }
    }

    #[inline(always)]
    pub fn add(&mut self, cells: [V; 8], z: usize, size: Cell) {
        let mut any = V::zeroed();
        for (rows, cells) in self.rows.iter_mut().zip(cells) {
            (*rows, any) = (rows.or(cells), any.or(cells));
        }
        self.first_layer |= z == 0 && !any.is_zero();
        self.last_layer |= z + 1 == size.z as usize && !any.is_zero();
    }

    /// The directions of the bricks that may see any of the cells. One beyond an edge or a corner
    /// is counted when the cells touch each of the faces that meet there.
    #[inline(always)]
    pub fn directions(&self, size: Cell) -> u32 {
        let layer: Layer = bytemuck::cast(self.rows);
        let columns = layer.iter().flat_map(|lanes| lanes.0).fold(0, |all, row| all | row);
        let spread = |directions: u32, unit: u32, first: bool, last: bool| {
            (u32::from(first) | 1 << unit | u32::from(last) << (2 * unit)) * directions
        };
        let along_x =
            spread((columns != 0).into(), 1, columns & 1 == 1, columns >> (size.x - 1) == 1);
        let along_y =
            spread(along_x, 3, row(&layer, 0) != 0, row(&layer, size.y as usize - 1) != 0);
        spread(along_y, 9, self.first_layer, self.last_layer)
    }
}
