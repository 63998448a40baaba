//! The geometry of a grid that is cut into tiles of one size.

use crate::life::{Area, Cell, Edge, Topology};

/// Converts between cells and *places*. A tile's place is its position, counted in tiles.
///
/// Along a finite axis the tiles start at the grid's edge, and the last one may be cut short.
#[derive(Clone, Copy)]
pub struct Tiling {
    /// The width, height and depth of a whole tile.
    pub tile: Cell,
    origin: Cell,
    /// The length of the grid along each axis, or 0 where it is infinite.
    sides: Cell,
    /// The number of tiles along each axis, or 0 where it is infinite.
    counts: Cell,
    /// The places whose tiles, and the tiles around them, have coordinates that fit 64 bits.
    nameable: Area,
    wraps: bool,
}

impl Tiling {
    /// `topology` is unbounded, a box or a plain torus.
    pub fn new(tile: Cell, topology: &Topology) -> Self {
        let mut sides = [1; 3];
        sides[..topology.sides().len()].copy_from_slice(topology.sides());
        let sides = Cell::from(sides);
        let origin = topology.area().min().zip(sides, |min, side| if side == 0 { 0 } else { min });
        let counts = sides.zip(tile, |side, length| (side + length - 1) / length);
        let nameable =
            Area::from(Cell::default()).padded(tile.zip(tile, |length, _| i64::MAX / length - 2));
        Self { tile, origin, sides, counts, nameable, wraps: topology.edge() == Edge::Torus }
    }

    /// The places of the tiles that meet `area`, which is inside the grid.
    pub fn places(&self, area: Area) -> Area {
        let place = |cell: Cell| cell.minus(self.origin).zip(self.tile, i64::div_euclid);
        Area::new(place(area.min()), place(area.max()))
    }

    /// Whether the tile at `place`, and the tiles around it, have coordinates that fit 64 bits.
    pub fn has_coordinates(&self, place: Cell) -> bool {
        self.nameable.contains(place)
    }

    /// The width, height and depth of the tile at `place`, which may be cut short.
    #[inline]
    pub fn size(&self, place: Cell) -> Cell {
        let start = place.zip(self.tile, |place, length| place * length);
        let left = self.sides.zip(start, |side, at| if side == 0 { i64::MAX } else { side - at });
        left.zip(self.tile, i64::min)
    }

    /// Along each axis, the length of the tile before the one at `place`. On a torus, the tile
    /// before the first is the last.
    #[inline]
    pub fn size_before(&self, place: Cell) -> Cell {
        let last = self.sides.zip(self.tile, |side, length| (side - 1).rem_euclid(length) + 1);
        let is_first = place.zip(place, |at, _| (at == 0).into());
        self.tile.minus(self.tile.minus(last).zip(is_first, |cut, first| cut * first))
    }

    /// The cells that the tile at `place` covers.
    pub fn area(&self, place: Cell) -> Area {
        let corner = place.zip(self.tile, |place, length| place * length).plus(self.origin);
        Area::new(corner, corner.zip(self.size(place), |start, length| start + length - 1))
    }

    /// The place that is `step` away, or `None` beyond a dead edge.
    #[inline]
    pub fn beside(&self, place: Cell, step: Cell) -> Option<Cell> {
        let moved = place.plus(step);
        let wrapped = moved.zip(self.counts, |at, count| match at {
            -1 => at + count,
            _ if at == count => 0,
            _ => at,
        });
        (self.wraps || wrapped == moved).then_some(wrapped)
    }
}
