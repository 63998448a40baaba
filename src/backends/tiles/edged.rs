//! The layout for twisted or infinite edges, and for large grids that are nearly empty.
//!
//! The grid is laid on the unbounded [`Plane`], which runs at full speed while no live cell is near
//! an edge. Otherwise it takes one generation at a time. Before each, the positions just outside
//! the grid get *ghosts*: copies of the cells that they are joined to. After it, every cell outside
//! the grid is removed.

use super::Layout;
use super::plane::{HALO, Plane};
use crate::common::bits::set_bits;
use crate::life::WrapsCells;
use crate::{Area, Cell, Cells, Result, Topology};

pub struct Edged {
    plane: Plane,
    topology: Topology,
}

impl Edged {
    pub fn new(plane: Plane, topology: Topology) -> Self {
        Self { plane, topology }
    }

    /// How many cells lie between `area` and the nearest edge. It is negative outside the grid.
    fn clearance(&self, area: Area) -> i64 {
        let grid = self.topology.area();
        let before = area.min().zip(grid.min(), i64::saturating_sub).to_array();
        let after = grid.max().zip(area.max(), i64::saturating_sub).to_array();
        let finite = (0..2).filter(|&axis| self.topology.sides()[axis] != 0);
        finite.map(|axis| before[axis].min(after[axis])).min().unwrap_or(i64::MAX)
    }

    /// The live cells whose clearance is less than `distance`.
    fn cells_within(&self, distance: i64) -> impl Iterator<Item = Cell> {
        let tiles = self.plane.tiles().filter(move |&(area, _)| self.clearance(area) < distance);
        let cells = tiles.flat_map(|(area, rows)| {
            (0..).zip(rows).flat_map(move |(y, row)| {
                set_bits(row).map(move |x| area.min().plus(Cell::new(x.into(), y)))
            })
        });
        cells.filter(move |&cell| self.clearance(cell.into()) < distance)
    }

    fn step_with_ghosts(&mut self) -> Result<()> {
        let mut ghosts = Vec::new();
        self.cells_within(1).for_each(|cell| self.topology.add_ghosts(cell, &mut ghosts));
        let stepped = (ghosts.into_iter().try_for_each(|ghost| self.plane.toggle(ghost)))
            .and_then(|()| self.plane.pass(1));
        let outside: Vec<Cell> = self.cells_within(0).collect();
        outside.into_iter().try_for_each(|cell| self.plane.toggle(cell))?;
        stepped.map(drop)
    }
}

impl Layout for Edged {
    fn stride(&mut self, most: u64) -> Result<u64> {
        if self.cells_within(HALO.into()).next().is_some() {
            return self.step_with_ghosts().map(|()| 1);
        }
        // A pattern grows by at most one cell a generation, so it cannot reach an edge sooner.
        let nearest = self.plane.tiles().map(|(area, _)| self.clearance(area)).min();
        let safe = nearest.unwrap_or(i64::MAX).max(HALO.into()) as u64;
        self.plane.stride_at_most(most, safe)
    }

    fn sparse_bytes(&self) -> Option<u64> {
        Some(self.plane.map.bytes_in_use())
    }
}

impl WrapsCells for Edged {
    fn inner(&self) -> &dyn Cells {
        &self.plane
    }
}
