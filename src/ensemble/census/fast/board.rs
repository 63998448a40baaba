//! The bitmap that holds one soup.

use std::ops::Range;

use super::rect::Rect;
use crate::Cell;
use crate::common::bits::set_bits;
use crate::kernel::{Vector, each};

/// Only one soup in thousands spreads further, ships aside.
const SIDE: i32 = 1024;
/// The words of a strip. The spare ones keep neighbouring strips out of each other's cache sets.
const PITCH: usize = SIDE as usize + 72;

/// A bit for each cell. It is stored in *strips* that are 64 columns wide, with a word for each
/// row. So eight rows are one vector.
pub struct Board {
    words: Vec<u64>,
}

impl Board {
    /// The cells that may be used. The border leaves room for any window that holds one of them.
    pub const USABLE: Rect = Rect::new([128; 2], [SIDE - 136; 2]);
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
        self.read_rows::<V, 1>(x, y)[0]
    }

    /// [`Self::read`] for `N` vectors, one below the other.
    #[inline(always)]
    pub fn read_rows<V: Vector, const N: usize>(&self, x: i32, y: i32) -> [V; N] {
        let (words, shift) =
            (&self.words[Self::index(x, y)..][..PITCH + N * V::LANES], x as u32 % 64);
        each(
            #[inline(always)]
            |j| {
                let (left, right) =
                    (V::read(&words[j * V::LANES..]), V::read(&words[PITCH + j * V::LANES..]));
                left.shr(shift).or(right.shl(1).shl(63 - shift))
            },
        )
    }

    /// Inverts the cells that are set in `flips`, which is laid out as for [`Self::read_rows`].
    #[inline(always)]
    pub fn flip<V: Vector>(&mut self, x: i32, y: i32, flips: &[V]) {
        let (left, right) = self.words[Self::index(x, y)..].split_at_mut(PITCH);
        let (rows, shift) =
            (left.chunks_exact_mut(V::LANES).zip(right.chunks_exact_mut(V::LANES)), x as u32 % 64);
        for (flips, (left, right)) in flips.iter().zip(rows) {
            V::read(left).xor(flips.shl(shift)).write(left);
            V::read(right).xor(flips.shr(1).shr(63 - shift)).write(right);
        }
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
        (rect.start()[0] >> 6..(rect.end()[0] + 63) >> 6).map(|strip| strip << 6)
    }

    #[inline(always)]
    pub fn is_empty(&self, rect: Rect) -> bool {
        let mut live = 0;
        for x in Self::strips(rect) {
            let rows = self.strip(x, rect.start()[1]..rect.end()[1]);
            live |= rows.iter().fold(0, |all, row| all | row) & rect.columns(x);
        }
        live == 0
    }

    /// Clears at least `rect`.
    pub fn clear(&mut self, rect: Rect) {
        for x in Self::strips(rect) {
            self.words[Self::index(x, rect.start()[1])..Self::index(x, rect.end()[1])].fill(0);
        }
    }

    /// The live cells of the strips that overlap `rect`, in its rows.
    pub fn cells(&self, rect: Rect) -> impl Iterator<Item = Cell> {
        let rows = move |x| {
            (rect.start()[1]..rect.end()[1]).map(move |y| (x, y, self.words[Self::index(x, y)]))
        };
        Self::strips(rect).flat_map(rows).flat_map(|(x, y, row)| cells_of_row([x, y], row))
    }
}

/// The live cells of a `row` whose bit 0 is at `[x, y]`.
pub fn cells_of_row([x, y]: [i32; 2], row: u64) -> impl Iterator<Item = Cell> {
    set_bits(row).map(move |bit| Cell::new(i64::from(x) + i64::from(bit), y.into()))
}
