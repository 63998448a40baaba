//! Which cells count as neighbours, on each lattice.

use super::{Area, Cell};

/// The cells around a cell that its rule looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Neighbourhood {
    /// The 8 cells around a square.
    Moore,
    /// North, west, east and south.
    VonNeumann,
    /// The 6 cells around a hexagon, sheared onto squares so that NE and SW are not neighbours.
    Hexagonal,
    /// The 26 cells around a cube.
    Moore3d,
    /// The 6 cubes that share a face.
    Faces,
    /// The 8 cubes that share only a corner.
    Corners,
    /// The 12 cubes that share only an edge.
    Edges,
    /// 12 packed spheres: the 6 faces and the 6 orderings of (1, -1, 0).
    Spheres,
}

impl Neighbourhood {
    /// The number of dimensions of the lattice, which is 2 or 3.
    pub fn dimensions(self) -> usize {
        match self {
            Self::Moore | Self::VonNeumann | Self::Hexagonal => 2,
            Self::Moore3d | Self::Faces | Self::Corners | Self::Edges | Self::Spheres => 3,
        }
    }

    /// Where the neighbours are, relative to the cell, in reading order.
    pub fn offsets(self) -> impl Iterator<Item = Cell> {
        let around = Area::from(Cell::default()).padded(self.reach());
        around.cells().filter(move |&Cell { x, y, z }| {
            let axes_moved = x.abs() + y.abs() + z.abs();
            match self {
                Self::Moore | Self::Moore3d => axes_moved > 0,
                Self::VonNeumann | Self::Faces => axes_moved == 1,
                Self::Hexagonal => axes_moved == 1 || (axes_moved == 2 && x == y),
                Self::Edges => axes_moved == 2,
                Self::Corners => axes_moved == 3,
                Self::Spheres => axes_moved == 1 || (axes_moved == 2 && x + y + z == 0),
            }
        })
    }

    /// The number of neighbours.
    pub fn size(self) -> usize {
        self.offsets().count()
    }

    /// The greatest distance to a neighbour along each axis.
    pub(crate) fn reach(self) -> Cell {
        Cell::new_3d(1, 1, (self.dimensions() == 3).into())
    }

    /// The letter that ends a rule of this neighbourhood.
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::Moore | Self::Moore3d => "",
            Self::VonNeumann => "V",
            Self::Hexagonal | Self::Spheres => "H",
            Self::Faces => "F",
            Self::Corners => "C",
            Self::Edges => "E",
        }
    }
}
