//! The free neighbours of every cell, a byte each, so that an agent finds them in one look.

use rayon::prelude::*;

use crate::graph::{Arcs, Grid, Vertex};
use crate::kernel::prefetch;

const FEWEST_CELLS: usize = 1 << 14;

#[derive(Clone)]
pub struct Exits {
    width: usize,
    bytes: Vec<u8>,
}

impl Exits {
    pub fn new(grid: &Grid) -> Self {
        let cells = (0..grid.vertex_count() as Vertex).into_par_iter().with_min_len(FEWEST_CELLS);
        Self { width: grid.width(), bytes: cells.map(|cell| packed(grid, cell)).collect() }
    }

    /// Follows a change to one cell of the grid.
    pub fn update(&mut self, grid: &Grid, changed: Vertex) {
        let (x, y) = grid.cell(changed);
        for row in y.saturating_sub(1)..=y + 1 {
            for cell in (x.saturating_sub(1)..=x + 1).filter_map(|column| grid.vertex(column, row))
            {
                self.bytes[cell as usize] = packed(grid, cell);
            }
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Which of the 3 x 3 cells around a free one are free: a bit each, in reading order.
    #[inline]
    pub fn of(&self, cell: Vertex) -> u32 {
        let byte = u32::from(self.bytes[cell as usize]);
        byte & 0x0f | 0x10 | (byte & 0xf0) << 1
    }

    #[inline]
    pub fn prefetch(&self, cell: Vertex) {
        prefetch(&self.bytes[cell as usize]);
    }
}

/// Leaves out the middle.
fn packed(grid: &Grid, cell: Vertex) -> u8 {
    let free = grid.free_around(cell);
    (free & 0x0f | free >> 1 & 0xf0) as u8
}
