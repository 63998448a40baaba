//! Cube and axial coordinates of hexagons.
//!
//! The rest of the library stores a hexagon as a [`Cell`] of a sheared square grid, with x = q + r
//! and y = r.

use super::Cell;
use crate::common::error::{Error, Result};

/// A hexagon in cube coordinates. The sum q + r + s is the same for every hexagon of a lattice.
///
/// A step to a neighbour adds 1 to one coordinate and subtracts 1 from another. The conversions
/// fail if a coordinate would not fit in 64 bits.
///
/// ```
/// use lifebench::{Cell, hex::Cube};
///
/// let cube = Cube { q: 2, r: 1, s: 1 };
/// assert_eq!(cube.to_cell()?, Cell::new(3, 1));
/// assert_eq!(Cube::from_cell(Cell::new(3, 1), cube.sum()?)?, cube);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cube {
    /// Grows to the right along a row.
    pub q: i64,
    /// The row.
    pub r: i64,
    /// Grows to the left along a row.
    pub s: i64,
}

/// A hexagon in axial coordinates: those of a [`Cube`] without s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Axial {
    /// Grows to the right along a row.
    pub q: i64,
    /// The row.
    pub r: i64,
}

impl Cube {
    /// The coordinates of `cell` that add up to `sum`.
    pub fn from_cell(cell: Cell, sum: i64) -> Result<Self> {
        let Axial { q, r } = Axial::from_cell(cell)?;
        Ok(Self { q, r, s: sum.checked_sub(cell.x).ok_or_else(too_large)? })
    }

    /// The cell at which backends and the square formats store this hexagon.
    pub fn to_cell(self) -> Result<Cell> {
        Axial { q: self.q, r: self.r }.to_cell()
    }

    /// The sum q + r + s.
    pub fn sum(self) -> Result<i64> {
        self.to_cell()?.x.checked_add(self.s).ok_or_else(too_large)
    }
}

impl Axial {
    /// The coordinates of `cell`.
    pub fn from_cell(cell: Cell) -> Result<Self> {
        Ok(Self { q: cell.x.checked_sub(cell.y).ok_or_else(too_large)?, r: cell.y })
    }

    /// The cell at which backends and the square formats store this hexagon.
    pub fn to_cell(self) -> Result<Cell> {
        Ok(Cell::new(self.q.checked_add(self.r).ok_or_else(too_large)?, self.r))
    }
}

fn too_large() -> Error {
    Error::invalid("a hexagon's coordinates do not fit in 64 bits")
}
