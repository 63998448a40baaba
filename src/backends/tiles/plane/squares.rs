//! Sets of the 8 x 8 squares of a tile's window, which say where a tile has changed.
//!
//! The squares of the outer ring are the *rim*. Each is half halo, and is also a square of a
//! neighbour's window: this tile's last column of squares is the first of the tile to the east.

use crate::kernel::Vector;

/// Bit `8y + x` is the square in column x and row y.
#[derive(Clone, Copy)]
pub struct Squares(pub u64);

/// A rough set of squares: those that are in one of the columns of its low byte, and in one of the
/// rows of its high byte.
pub type Dirty = u16;

const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// For each direction, the squares that the tile there shares.
const SHARED: [u64; 9] = {
    let (columns, rows) =
        ([FIRST_COLUMN, u64::MAX, FIRST_COLUMN << 7], [0xff, u64::MAX, 0xff << 56]);
    let (mut shared, mut direction) = ([0; 9], 0);
    while direction < 9 {
        shared[direction] = columns[direction % 3] & rows[direction / 3];
        direction += 1;
    }
    shared
};

impl Squares {
    /// The set of directions whose tiles have any of these squares.
    #[inline(always)]
    pub fn directions(self) -> u32 {
        (0..9).map(|direction| u32::from(self.0 & SHARED[direction] != 0) << direction).sum()
    }

    #[inline(always)]
    pub fn dirty(self) -> Dirty {
        let columns = [32, 16, 8].into_iter().fold(self.0, |all, shift| all | all >> shift) as u8;
        u16::from_le_bytes([columns, self.0.nonzero_bytes() as u8])
    }
}

/// What a tile's own `dirty` squares are to the tile in `direction`, which shares some of them.
#[inline(always)]
pub fn as_seen_from(direction: usize, dirty: Dirty) -> Dirty {
    const KEPT: [Dirty; 9] = [0, 0x00ff, 0, 0xff00, 0xffff, 0xff00, 0, 0x00ff, 0];
    const FACING: [Dirty; 9] = [0x8080, 0x8000, 0x8001, 0x0080, 0, 0x0001, 0x0180, 0x0100, 0x0101];
    dirty & KEPT[direction] | FACING[direction]
}

#[inline(always)]
pub fn touches_rim(dirty: Dirty) -> bool {
    dirty & 0x8181 != 0
}

/// The first of four adjacent columns of squares that are enough to step the `dirty` ones, and the
/// same for the rows. They must reach one square further on each side, unless the window ends there.
#[inline(always)]
pub fn enough_for(dirty: Dirty) -> [Option<usize>; 2] {
    let along = |bits: u8| {
        let needed = bits | bits << 1 | bits >> 1;
        let first = needed.trailing_zeros().min(4);
        (needed >> first < 1 << 4).then_some(first as usize)
    };
    [along(dirty as u8), along((dirty >> 8) as u8)]
}
