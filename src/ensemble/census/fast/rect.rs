//! Boxes of cells, in a form that is quick to compare.

use std::array::from_fn;

use crate::{Area, Cell};

/// A box of cells. It stores how far it reaches left, up, right and down from the origin. So all
/// four numbers are treated alike, and most operations are one vector instruction.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(16))]
pub struct Rect([i32; 4]);

impl Rect {
    /// `end` is just beyond the box.
    #[inline(always)]
    pub const fn new(start: [i32; 2], end: [i32; 2]) -> Self {
        Self([-start[0], -start[1], end[0], end[1]])
    }

    /// The box of the set bits of `columns` and `rows`, whose bits 0 are at `origin`.
    #[inline(always)]
    pub fn of_bits(origin: [i32; 2], columns: u64, rows: u64) -> Self {
        let start = [columns.trailing_zeros() as i32, rows.trailing_zeros() as i32];
        Self::new(start, [64 - columns.leading_zeros() as i32, 64 - rows.leading_zeros() as i32])
            .moved(origin)
    }

    #[inline(always)]
    pub fn start(self) -> [i32; 2] {
        [-self.0[0], -self.0[1]]
    }

    #[inline(always)]
    pub fn end(self) -> [i32; 2] {
        [self.0[2], self.0[3]]
    }

    #[inline(always)]
    pub fn size(self) -> [i32; 2] {
        [self.0[0] + self.0[2], self.0[1] + self.0[3]]
    }

    /// Moves the left, top, right and bottom sides outwards.
    #[inline(always)]
    pub fn grown(self, by: [i32; 4]) -> Self {
        Self(from_fn(|side| self.0[side] + by[side]))
    }

    #[inline(always)]
    pub fn padded(self, by: i32) -> Self {
        self.grown([by; 4])
    }

    #[inline(always)]
    pub fn moved(self, [x, y]: [i32; 2]) -> Self {
        self.grown([-x, -y, x, y])
    }

    #[inline(always)]
    pub fn hull(self, other: Self) -> Self {
        Self(from_fn(|side| self.0[side].max(other.0[side])))
    }

    /// The cells that are in both. If there are none, its size is not positive.
    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        Self(from_fn(|side| self.0[side].min(other.0[side])))
    }

    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        (0..4).fold(true, |all, side| all & (self.0[side] + other.0[side ^ 2] > 0))
    }

    #[inline(always)]
    pub fn encloses(self, other: Self) -> bool {
        (0..4).fold(true, |all, side| all & (self.0[side] >= other.0[side]))
    }

    /// Which of the 64 columns from `first` on are in the box.
    #[inline(always)]
    pub fn columns(self, first: i32) -> u64 {
        bits_between(self.start()[0] - first, self.end()[0] - first)
    }

    pub fn area(self) -> Area {
        let cell = |[x, y]: [i32; 2]| Cell::new(x.into(), y.into());
        Area::new(cell(self.start()), cell(self.padded(-1).end()))
    }
}

/// A word with the bits from `start` up to `end` set, as far as it has them.
#[inline(always)]
pub fn bits_between(start: i32, end: i32) -> u64 {
    let from = |bit: i32| u64::MAX.unbounded_shl(bit.max(0) as u32);
    from(start) & !from(end)
}
