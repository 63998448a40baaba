//! The bitmap that holds one soup, and boxes on it.

use std::ops::Range;

use crate::common::bits::set_bits;
use crate::kernel::Vector;
use crate::{Area, Cell};

/// A box of cells. `end` is just beyond it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rect {
    pub start: [i32; 2],
    pub end: [i32; 2],
}

impl Rect {
    /// The box of the set bits of `columns` and `rows`, whose bits 0 are at `origin`.
    #[inline(always)]
    pub fn of_bits([x, y]: [i32; 2], columns: u64, rows: u64) -> Self {
        let start = [x + columns.trailing_zeros() as i32, y + rows.trailing_zeros() as i32];
        Self {
            start,
            end: [x + 64 - columns.leading_zeros() as i32, y + 64 - rows.leading_zeros() as i32],
        }
    }

    #[inline(always)]
    pub fn size(self) -> [i32; 2] {
        [self.end[0] - self.start[0], self.end[1] - self.start[1]]
    }

    #[inline(always)]
    pub fn padded(self, by: i32) -> Self {
        Self {
            start: [self.start[0] - by, self.start[1] - by],
            end: [self.end[0] + by, self.end[1] + by],
        }
    }

    #[inline(always)]
    pub fn moved(self, [x, y]: [i32; 2]) -> Self {
        Self {
            start: [self.start[0] + x, self.start[1] + y],
            end: [self.end[0] + x, self.end[1] + y],
        }
    }

    #[inline(always)]
    pub fn hull(self, Self { start, end }: Self) -> Self {
        let start = [self.start[0].min(start[0]), self.start[1].min(start[1])];
        Self { start, end: [self.end[0].max(end[0]), self.end[1].max(end[1])] }
    }

    /// The cells that are in both. It may be empty, with its end before its start.
    #[inline(always)]
    pub fn intersection(self, Self { start, end }: Self) -> Self {
        let start = [self.start[0].max(start[0]), self.start[1].max(start[1])];
        Self { start, end: [self.end[0].min(end[0]), self.end[1].min(end[1])] }
    }

    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        let [width, height] = self.intersection(other).size();
        width.min(height) > 0
    }

    /// Which of the 64 columns from `first` on are in the box, or which of the rows if `axis` is 1.
    #[inline(always)]
    pub fn bits(self, axis: usize, first: i32) -> u64 {
        let from = |at: i32| u64::MAX.unbounded_shl((at - first).max(0) as u32);
        from(self.start[axis]) & !from(self.end[axis])
    }

    pub fn area(self) -> Area {
        let cell = |[x, y]: [i32; 2]| Cell::new(x.into(), y.into());
        Area::new(cell(self.start), cell([self.end[0] - 1, self.end[1] - 1]))
    }
}

/// Only one soup in thousands spreads further, ships aside.
const SIDE: i32 = 1024;
/// The words of a strip. The spare ones keep neighbouring strips out of each other's cache sets.
const PITCH: usize = SIDE as usize + 72;

/// A bit for each cell. It is stored in *strips* that are 64 columns wide, with a word for each row.
/// So eight rows are one vector.
pub struct Board {
    words: Vec<u64>,
}

impl Board {
    /// The cells that may be used. The border leaves room for any window that holds one of them.
    pub const USABLE: Rect = Rect { start: [128; 2], end: [SIDE - 128; 2] };
    /// Where a soup starts. It is in the middle of a strip.
    pub const ORIGIN: [i32; 2] = [SIDE / 2 + 24, SIDE / 2];

    pub fn new() -> Self {
        Self { words: vec![0; SIDE as usize / 64 * PITCH] }
    }

    /// The index of the word that holds a cell.
    #[inline(always)]
    fn index(x: i32, y: i32) -> usize {
        x as usize / 64 * PITCH + y as usize
    }

    /// The 64 cells from `x` on, in each of the rows from `y` on that `V` has lanes for.
    #[inline(always)]
    pub fn read<V: Vector>(&self, x: i32, y: i32) -> V {
        let (words, shift) = (&self.words[Self::index(x, y)..][..PITCH + V::LANES], x as u32 % 64);
        V::read(words).shr(shift).or(V::read(&words[PITCH..]).shl(1).shl(63 - shift))
    }

    /// Inverts the cells that are set in `flips`, which is laid out as for [`Self::read`].
    #[inline(always)]
    pub fn flip<V: Vector>(&mut self, x: i32, y: i32, flips: V) {
        let (words, shift) =
            (&mut self.words[Self::index(x, y)..][..PITCH + V::LANES], x as u32 % 64);
        V::read(words).xor(flips.shl(shift)).write(words);
        V::read(&words[PITCH..]).xor(flips.shr(1).shr(63 - shift)).write(&mut words[PITCH..]);
    }

    /// The words of the strip that starts at column `x`, for the rows `ys`.
    #[inline(always)]
    pub fn strip(&self, x: i32, ys: Range<i32>) -> &[u64] {
        &self.words[Self::index(x, ys.start)..][..ys.len()]
    }

    #[inline(always)]
    pub fn strip_mut(&mut self, x: i32, ys: Range<i32>) -> &mut [u64] {
        &mut self.words[Self::index(x, ys.start)..][..ys.len()]
    }

    /// The first column of each strip that overlaps `rect`.
    #[inline(always)]
    pub fn strips(rect: Rect) -> impl Iterator<Item = i32> + Clone {
        (rect.start[0] >> 6..(rect.end[0] + 63) >> 6).map(|strip| strip << 6)
    }

    #[inline(always)]
    pub fn is_empty(&self, rect: Rect) -> bool {
        let mut live = 0;
        for x in Self::strips(rect) {
            let rows = self.strip(x, rect.start[1]..rect.end[1]);
            live |= rows.iter().fold(0, |all, row| all | row) & rect.bits(0, x);
        }
        live == 0
    }

    /// Clears at least `rect`.
    pub fn clear(&mut self, rect: Rect) {
        for x in Self::strips(rect) {
            self.words[Self::index(x, rect.start[1])..Self::index(x, rect.end[1])].fill(0);
        }
    }

    /// The live cells of the strips that overlap `rect`, in its rows.
    pub fn cells(&self, rect: Rect) -> impl Iterator<Item = Cell> {
        let rows = move |x| {
            (rect.start[1]..rect.end[1]).map(move |y| (x, y, self.words[Self::index(x, y)]))
        };
        Self::strips(rect).flat_map(rows).flat_map(|(x, y, row)| cells_of_row([x, y], row))
    }
}

/// The live cells of a `row` whose bit 0 is at `[x, y]`.
pub fn cells_of_row([x, y]: [i32; 2], row: u64) -> impl Iterator<Item = Cell> {
    set_bits(row).map(move |bit| Cell::new(i64::from(x) + i64::from(bit), y.into()))
}
