//! Where each cell is stored in the column layout.
//!
//! The grid is cut into equal *patches*, one for each bit of a register: up to 64 across, and one
//! down for each lane. A register holds the same cell of every patch. So the whole grid is stored
//! like one small patch, whose "cells" are registers.
//!
//! This is a grid of 6 x 4 cells, on a processor with two lanes and three bits in a lane. Each
//! letter is a register:
//!
//! ```text
//!           bit 0   bit 1   bit 2             stored, with ghosts (.) around
//! lane 0    a  c  | a  c  | a  c                    . . . .
//!           b  d  | b  d  | b  d                    . a c .
//!          -------+-------+------                   . b d .
//! lane 1    a  c  | a  c  | a  c                    . . . .
//!           b  d  | b  d  | b  d
//! ```
//!
//! The registers lie in memory column by column. If the patches do not divide the grid, the last
//! ones reach beyond it, and hold garbage there.

use crate::backends::tiles::low_bits;
use crate::kernel::{BATCH, Lanes};
use crate::life::Orientation;
use crate::{Area, Cell, Topology};

/// A grid of more bytes is stepped in place. Two copies would not fit a last-level cache.
const LARGEST_CACHED: u128 = 6 << 20;

#[derive(Clone, Copy)]
pub struct Shape {
    pub topology: Topology,
    /// Whether x and y have changed places, as they do if the grid is tall and thin.
    pub is_transposed: bool,
    /// The size of the grid as it is stored.
    pub width: usize,
    pub height: usize,
    /// The size of a patch.
    pub columns: usize,
    pub rows: usize,
    /// The number of lanes in a register.
    pub lanes: usize,
    /// Whether there is only one copy of the grid.
    pub is_in_place: bool,
    /// Whether each lane holds a whole grid of its own, instead of a band of one grid.
    pub has_grid_in_each_lane: bool,
}

/// A bit in the array of all lanes of all registers.
#[derive(Clone, Copy)]
pub struct Position {
    pub word: usize,
    pub bit: u32,
}

impl Shape {
    pub fn new(topology: &Topology, is_transposed: bool, lanes: usize) -> Self {
        let side = |axis: usize| topology.sides()[axis ^ usize::from(is_transposed)] as usize;
        let (width, height) = (side(0), side(1));
        let (columns, rows) = (width.div_ceil(64), height.div_ceil(lanes));
        let is_in_place = width as u128 * height as u128 / 8 > LARGEST_CACHED;
        Self {
            topology: *topology,
            is_transposed,
            width,
            height,
            columns,
            rows,
            lanes,
            is_in_place,
            has_grid_in_each_lane: false,
        }
    }

    /// The shape for as many grids like this one as a register has lanes.
    pub fn with_grid_in_each_lane(self) -> Self {
        Self { rows: self.height, has_grid_in_each_lane: true, ..self }
    }

    pub fn orientation(&self) -> Orientation {
        if self.is_transposed { Orientation::TRANSPOSED } else { Orientation::default() }
    }

    /// The cells of `area` in the stored orientation, or the other way round.
    pub fn oriented(&self, area: Area) -> Area {
        Area::new(self.orientation().apply(area.min()), self.orientation().apply(area.max()))
    }

    /// The grid's first cell, in the stored orientation.
    pub fn origin(&self) -> Cell {
        self.oriented(self.topology.area()).min()
    }

    /// The number of registers in a column, with its two ghosts.
    pub fn pitch(&self) -> usize {
        self.rows + 2
    }

    /// The number of registers from the first that is not a ghost to the last.
    pub fn span(&self) -> usize {
        self.columns * self.pitch() - 2
    }

    /// The size of one copy of the grid.
    pub fn bytes(&self) -> u128 {
        // The last batch of a walk may overshoot.
        let registers = (self.columns + 2) as u128 * self.pitch() as u128 + BATCH as u128;
        (registers * 8 * self.lanes as u128).next_multiple_of(size_of::<Lanes>() as u128)
    }

    /// The index of a lane of a register. `column` and `row` count the ghosts too.
    pub fn word(&self, column: usize, row: usize, lane: usize) -> usize {
        (column * self.pitch() + row) * self.lanes + lane
    }

    /// The column and the bit of the cells that lie `x` from the left edge.
    pub fn column_and_bit(&self, x: usize) -> (usize, u32) {
        (x % self.columns + 1, (x / self.columns) as u32)
    }

    /// The bits of column `x` that are cells of the grid. `x` does not count the ghosts.
    #[inline]
    pub fn cell_mask(&self, x: usize) -> u64 {
        low_bits((self.width - x).div_ceil(self.columns) as u32)
    }

    /// The row and the lane of the cells that lie `y` from the top edge.
    pub fn row_and_lane(&self, y: usize) -> (usize, usize) {
        (y % self.rows + 1, y / self.rows)
    }

    /// Where a cell of the grid is stored.
    pub fn position(&self, cell: Cell) -> Position {
        let Cell { x, y, .. } = self.orientation().apply(cell).minus(self.origin());
        let ((column, bit), (row, lane)) =
            (self.column_and_bit(x as usize), self.row_and_lane(y as usize));
        Position { word: self.word(column, row, lane), bit }
    }
}
