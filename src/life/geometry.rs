//! Positions and boxes on the lattice.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

/// A position: x grows to the right, y downwards, and z is 0 on the 2D lattices.
///
/// Cells sort in reading order: by plane, then by row, then by column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    /// The plane.
    pub z: i64,
    /// The row.
    pub y: i64,
    /// The column.
    pub x: i64,
}

/// The backends that use hash tables spend much of their time here. A fast hasher takes `x` and `y`
/// together in one multiplication, and a 2D cell needs no more.
impl Hash for Cell {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from(self.y as u64) << 64 | u128::from(self.x as u64));
        if self.z != 0 {
            state.write_i64(self.z);
        }
    }
}

impl Cell {
    /// A cell of a 2D lattice.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y, z: 0 }
    }

    /// A cell of a 3D lattice.
    pub const fn new_3d(x: i64, y: i64, z: i64) -> Self {
        Self { x, y, z }
    }

    /// The coordinates as `[x, y, z]`.
    pub const fn to_array(self) -> [i64; 3] {
        [self.x, self.y, self.z]
    }

    /// The cell moved by `offset`, or `None` if a coordinate would pass 64 bits.
    pub fn checked_add(self, offset: Self) -> Option<Self> {
        Some(Self {
            x: self.x.checked_add(offset.x)?,
            y: self.y.checked_add(offset.y)?,
            z: self.z.checked_add(offset.z)?,
        })
    }

    /// Adds `offset`. The caller must know that the sum fits in 64 bits.
    pub(crate) fn plus(self, offset: Self) -> Self {
        self.zip(offset, |a, b| a + b)
    }

    /// Subtracts `offset`. The caller must know that the difference fits in 64 bits.
    pub(crate) fn minus(self, offset: Self) -> Self {
        self.zip(offset, |a, b| a - b)
    }

    /// Applies `combine` to the two cells' coordinates along each axis.
    #[inline]
    pub(crate) fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self {
            x: combine(self.x, other.x),
            y: combine(self.y, other.y),
            z: combine(self.z, other.z),
        }
    }
}

impl From<(i64, i64)> for Cell {
    fn from((x, y): (i64, i64)) -> Self {
        Self::new(x, y)
    }
}

impl From<(i64, i64, i64)> for Cell {
    fn from((x, y, z): (i64, i64, i64)) -> Self {
        Self { x, y, z }
    }
}

impl From<[i64; 3]> for Cell {
    fn from([x, y, z]: [i64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.z {
            0 => write!(f, "({}, {})", self.x, self.y),
            z => write!(f, "({}, {}, {z})", self.x, self.y),
        }
    }
}

/// A box of cells that includes both of its corners, and so is never empty.
///
/// ```
/// use lifebench::{Area, Cell};
///
/// let area = Area::new((-1, 0), (1, 4));
/// assert_eq!(area.size(), [3, 5, 1]);
/// assert!(area.contains(Cell::new(1, 4)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area {
    min: Cell,
    max: Cell,
}

impl Area {
    /// Every cell that 64-bit coordinates can name.
    pub const EVERYWHERE: Self = Self {
        min: Cell::new_3d(i64::MIN, i64::MIN, i64::MIN),
        max: Cell::new_3d(i64::MAX, i64::MAX, i64::MAX),
    };

    /// The box between two opposite corners, given in either order.
    pub fn new(corner: impl Into<Cell>, opposite: impl Into<Cell>) -> Self {
        let (corner, opposite) = (corner.into(), opposite.into());
        Self { min: corner.zip(opposite, i64::min), max: corner.zip(opposite, i64::max) }
    }

    /// The corner with the least coordinates.
    pub const fn min(self) -> Cell {
        self.min
    }

    /// The corner with the greatest coordinates.
    pub const fn max(self) -> Cell {
        self.max
    }

    /// The width, height and depth in cells.
    pub fn size(self) -> [u128; 3] {
        let (min, max) = (self.min.to_array(), self.max.to_array());
        [0, 1, 2].map(|axis| u128::from(max[axis].abs_diff(min[axis])) + 1)
    }

    /// The number of cells, saturating at `u128::MAX`.
    pub fn volume(self) -> u128 {
        self.size().into_iter().fold(1, u128::saturating_mul)
    }

    /// Whether `cell` is in the box.
    pub fn contains(self, cell: Cell) -> bool {
        self.xs().contains(&cell.x) && self.ys().contains(&cell.y) && self.zs().contains(&cell.z)
    }

    /// The cells that are in both boxes, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.zip(other.min, i64::max), self.max.zip(other.max, i64::min));
        (min.x <= max.x && min.y <= max.y && min.z <= max.z).then_some(Self { min, max })
    }

    /// The smallest box that contains both boxes.
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, i64::min), max: self.max.zip(other.max, i64::max) }
    }

    pub(crate) fn encloses(self, other: Self) -> bool {
        self.contains(other.min) && self.contains(other.max)
    }

    /// The box with `margin` more cells on each side, cut off at the limits of 64-bit coordinates.
    pub(crate) fn padded(self, margin: Cell) -> Self {
        Self {
            min: self.min.zip(margin, i64::saturating_sub),
            max: self.max.zip(margin, i64::saturating_add),
        }
    }

    /// Grows `hull` to contain this box. A `hull` of `None` is empty.
    pub(crate) fn add_to(self, hull: &mut Option<Self>) {
        *hull = Some(hull.map_or(self, |so_far| so_far.hull(self)));
    }

    /// The same box on a coarser lattice, on which each cell stands for 2^`scales[axis]` cells
    /// along each axis.
    pub(crate) fn coarsened(self, scales: [u32; 3]) -> Self {
        let scales = Cell::from(scales.map(i64::from));
        let [min, max] = [self.min(), self.max()].map(|cell| cell.zip(scales, |at, by| at >> by));
        Self::new(min, max)
    }

    /// Cuts the box along `axis` into `count` nearly equal slices, and returns the one at `index`.
    /// Returns `None` if that slice is empty.
    pub(crate) fn slice(self, axis: usize, index: usize, count: usize) -> Option<Self> {
        let (mut min, mut max) = (self.min().to_array(), self.max().to_array());
        let [start, end] = [index, index + 1].map(|cut| {
            i128::from(min[axis]) + (self.size()[axis] * cut as u128 / count as u128) as i128
        });
        (min[axis], max[axis]) = (start as i64, (end - 1) as i64);
        (start < end).then(|| Self::new(min, max))
    }

    pub(crate) fn xs(self) -> RangeInclusive<i64> {
        self.min.x..=self.max.x
    }

    pub(crate) fn ys(self) -> RangeInclusive<i64> {
        self.min.y..=self.max.y
    }

    pub(crate) fn zs(self) -> RangeInclusive<i64> {
        self.min.z..=self.max.z
    }

    /// Every cell of the box, in reading order.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.zs().flat_map(move |z| {
            self.ys().flat_map(move |y| self.xs().map(move |x| Cell { x, y, z }))
        })
    }
}

impl From<Cell> for Area {
    fn from(cell: Cell) -> Self {
        Self { min: cell, max: cell }
    }
}
